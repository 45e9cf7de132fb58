"""The kinds of input that an application may never have, and which of them a case needs.

They are read off the case itself, so a user's own cases and generated ones have them too.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from ..builders.interface import Interface
from ..builders.raw import as_blocks, decode_blocks
from ..errors import InputError, unknown
from ..jsonio import Json, parts_of
from .blocks import MEDIA, is_blank, kind_of
from .cases import Case

_COMMON_BLOCKS = ("text", "image", "document", "tool_use", "tool_result", "thinking", "redacted_thinking")
_LARGEST_EXACT_DOUBLE = 2**53


class _Contents:
    """All that a case gives a builder, over all its turns."""

    def __init__(self, case: Case, input: str) -> None:
        self.case = case
        self.input = input
        *_, last = case.requests()
        self.request = request = decode_blocks(last)
        self.messages: list[Json] = request["messages"]
        self.tools: list[Json] = request.get("tools", [])
        self.blocks = list(_blocks_in(request.get("system", [])))
        self.blocks += (block for message in self.messages for block in _blocks_in(message["content"]))
        self.kinds = {str(kind_of(block)) for block in self.blocks}


def _blocks_in(content: object) -> Iterator[Json]:
    """With those inside results and documents. A call's arguments are data, whatever they look like."""
    for block in as_blocks(content) if isinstance(content, str | list) else [content]:
        if isinstance(block, dict):
            yield block
            source = block.get("source")
            yield from _blocks_in((source if isinstance(source, dict) else block).get("content"))
            yield from _blocks_in(block.get("tool_references"))


def _ends_in_a_reply(it: _Contents) -> bool:
    return any(turn and turn[-1]["role"] == "assistant" for turn in (it.case.request["messages"], *it.case.turns))


def _has_empty(it: _Contents) -> bool:
    results = (block for block in it.blocks if kind_of(block) == "tool_result")
    has_no_content = not all(holder.get("content") for holder in (*it.messages, *results))
    has_empty_list = [] in (it.messages, it.request.get("system"), it.request.get("tools"))
    return has_no_content or has_empty_list or any(map(is_blank, it.blocks))


def _has_outer_whitespace(it: _Contents) -> bool:
    texts = (block["text"] for block in it.blocks if isinstance(block.get("text"), str))
    return any(text.strip() not in ("", text) for text in texts)


def _has_big_integers(it: _Contents) -> bool:
    return any(isinstance(part, int) and abs(part) > _LARGEST_EXACT_DOUBLE for part in parts_of(it.request))


def _has_thinking(it: _Contents) -> bool:
    return "thinking" in it.request or not it.kinds.isdisjoint(("thinking", "redacted_thinking"))


def _has_calls(it: _Contents) -> bool:
    return any(kind.endswith(("tool_use", "tool_result")) for kind in it.kinds)


def _has_server_tools(it: _Contents) -> bool:
    has_special_tool = any(
        "input_schema" not in tool or tool.get("defer_loading") or tool.get("allowed_callers") for tool in it.tools
    )
    has_special_field = any(block.get("caller") or block.get("citations") for block in it.blocks)
    return "mcp_servers" in it.request or has_special_tool or has_special_field or not it.kinds.issubset(_COMMON_BLOCKS)


def _has_lists(it: _Contents) -> bool:
    """As the builder gets it: chat says calls and results without any."""
    messages = it.messages
    with suppress(ValueError):  # then the case is skipped anyway
        messages = Interface(input=it.input).given({"messages": messages})["messages"]
    return any(isinstance(message["content"], list) for message in messages)


class Need(NamedTuple):
    noun: str
    is_in: Callable[[_Contents], bool]
    unusual: bool = True
    """False for what most applications have. It can be ruled out, but the summary never suggests that."""


NEEDS = {
    "raw": Need("raw blocks", lambda it: it.case.has_raw_blocks),
    "prefill": Need("final message from the assistant", _ends_in_a_reply),
    "caller-markers": Need(
        "input that has markers",
        lambda it: any("cache_control" in holder for holder in (it.request, *it.tools, *it.messages, *it.blocks)),
    ),
    "empty": Need("empty or blank content", _has_empty),
    "media": Need("images or documents", lambda it: not it.kinds.isdisjoint(MEDIA)),
    "thinking": Need("thinking", _has_thinking),
    "server-tools": Need("server tools, deferred tools or citations", _has_server_tools),
    "system-blocks": Need("system prompt in blocks", lambda it: isinstance(it.request.get("system"), list)),
    "same-role": Need(
        "two messages in a row from one role", lambda it: any(a["role"] == b["role"] for a, b in pairwise(it.messages))
    ),
    "whitespace": Need("whitespace at the edges of a text", _has_outer_whitespace),
    "big-integers": Need("integers above 2^53", _has_big_integers),
    "other-models": Need("other model than its usual one", lambda it: bool(it.case.models)),
    "tool-calls": Need("tool calls", _has_calls, unusual=False),
    "blocks": Need("content that is a list", _has_lists, unusual=False),
}


def needs_of(case: Case, input: str = "messages") -> tuple[str, ...]:
    """`input` is the dialect that the builder takes."""
    contents = _Contents(case, input)
    return tuple(name for name, need in NEEDS.items() if need.is_in(contents))


def unusual(needs: Iterable[str]) -> list[str]:
    return [name for name in needs if NEEDS[name].unusual]


def check_needs(names: Iterable[str], source: str | None = None) -> None:
    for name in names:
        if name not in NEEDS:
            raise InputError(f"never: {unknown('kind of input', name, NEEDS)}", source)
