"""Generated conversations, for the `hypothesis` extra: strategies, and one call that throws them at a builder.

Everything drawn is a request that the provider would take, apart from malformed raw blocks and blank text.
"""

import json
from base64 import b64encode
from contextlib import suppress
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

from msgspec.structs import replace

try:
    import hypothesis
    from hypothesis import strategies as st
    from hypothesis.errors import Flaky, NoSuchExample
except ImportError as error:
    raise ImportError("generated conversations need Hypothesis: install pytest-cachecheck[hypothesis]") from error

from .conformance.builder import Json
from .conformance.builders import Target, open_builder
from .conformance.cases import REQUIRED_FIELDS, Case, save
from .conformance.display import described
from .conformance.raw import RawType
from .conformance.suite import Options, Result, run_case
from .project import current_settings
from .render.text import render_finding

__all__ = ["assert_conforms_on_generated", "conversations", "requests", "texts", "tool_inputs"]

_MOST_HANGS = 5
_PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC"
_IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": _PIXEL}}
_MALFORMED = ("<<not json>>", "", "null", "4711", '{"type":"text","text":"Half a blo')
_KEYS = ("zone", "code", "cache_control", "type", "é")


def texts() -> st.SearchStrategy[str]:
    """Text that is not blank, with the whitespace, quotes and non-ASCII that trip builders."""
    edge = st.text(' \n\t"\\{}<&é包📦\u2028ab', max_size=4)
    return st.tuples(edge, st.sampled_from("xyz"), edge).map("".join)


def tool_inputs() -> st.SearchStrategy[Json]:
    """Objects with keys in any order, integers of up to 64 bits, and keys that a marker also has."""
    integers = st.integers(-(2**63), 2**63 - 1) | st.just(2**53 + 1)
    leaves = st.one_of(st.none(), st.booleans(), integers, texts())
    keys = st.sampled_from(_KEYS)
    values = st.one_of(leaves, st.lists(leaves, max_size=2), st.dictionaries(keys, leaves, max_size=2))
    return st.dictionaries(keys, values, max_size=3)


def requests(*, raw: bool = True, markers: bool = True) -> st.SearchStrategy[Json]:
    """One request with some history, as a builder takes it."""
    return conversations(raw=raw, markers=markers).map(lambda case: json.loads(json.dumps([*case.requests()][-1])))


@st.composite
def conversations(draw: st.DrawFn, *, raw: bool = True, markers: bool = True, max_turns: int = 5) -> Case:
    """A case, whose `requests()` yields each turn. `raw` allows raw blocks, and `markers` the caller's own markers."""
    names = draw(st.lists(st.sampled_from(("find", "book", "quote")), unique=True, min_size=1))
    system = draw(
        st.none() | texts().map(str.strip) | st.lists(texts().map(str.strip).map(_text), min_size=1, max_size=5)
    )
    request = REQUIRED_FIELDS | ({"system": system} if system else {}) | {"tools": [_tool(name) for name in names]}

    author = _Author(draw, names[0], raw, markers)
    opening = [author.question()]
    later = draw(st.integers(0, max_turns - 1))
    return Case(name="generated", request=request | {"messages": opening}, turns=[author.turn() for _ in range(later)])


class _Author:
    """Draws the messages of one conversation. Each turn adds few enough blocks to stay in the lookback window."""

    def __init__(self, draw: st.DrawFn, tool: str, raw: bool, markers: bool) -> None:
        self._draw = draw
        self._tool = tool
        self._raw = raw
        self._markers = markers
        self._numbers = count(1)
        self._opening = True

    def question(self) -> Json:
        if self._one_in(3):
            self._opening = False
            return {"role": "user", "content": self._draw(texts())}
        blocks = [_text(text) for text in self._draw(st.lists(texts(), min_size=1, max_size=3))]
        # A conversation's first image changes its cache key, which would be no fault of the builder's.
        blocks += [dict(_IMAGE)] * (self._opening and self._one_in(4))
        self._opening = False
        return self._message("user", blocks + [_text("")] * self._one_in(8))

    def turn(self) -> list[Json]:
        reply: list[Json] = []
        if self._one_in(3):
            signature = b64encode(b"signature %d" % next(self._numbers)).decode()
            reply.append({"type": "thinking", "thinking": self._draw(texts()), "signature": signature})
        ids = [f"toolu_{next(self._numbers):02}" for _ in range(self._draw(st.integers(0, 3)))]
        if not ids or self._one_in(2):
            reply.append(_text(self._draw(texts())))
        reply += [{"type": "tool_use", "id": id, "name": self._tool, "input": self._draw(tool_inputs())} for id in ids]
        results = [{"type": "tool_result", "tool_use_id": id, "content": self._draw(texts())} for id in ids]
        return [self._message("assistant", reply), self._message("user", results) if ids else self.question()]

    def _message(self, role: str, blocks: list[Json]) -> Json:
        if self._markers and blocks[-1].get("text") != "" and self._one_in(4):
            blocks[-1]["cache_control"] = {"type": "ephemeral"}
        content: list[Any] = blocks
        if self._raw and self._one_in(3):
            content = [json.dumps(block, ensure_ascii=False) for block in blocks]
            if len(content) > 1 and blocks[-1].get("text") and self._one_in(3):
                content.insert(-1, self._draw(st.sampled_from(_MALFORMED)))
        return {"role": role, "content": content}

    def _one_in(self, odds: int) -> bool:
        """Shrinks to false."""
        return self._draw(st.sampled_from([False] * (odds - 1) + [True]))


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _tool(name: str) -> Json:
    return {"name": name, "description": f"The {name} tool.", "input_schema": {"type": "object", "properties": {}}}


def assert_conforms_on_generated(
    builder: Target,
    *,
    raw: RawType = str,
    cases: st.SearchStrategy[Case] | None = None,
    max_examples: int = 100,
    save_in: str | PathLike[str] = "cachecheck-cases",
    timeout: float | None = None,
) -> None:
    """Run generated conversations through a builder. A failure is shrunk, and saved in `save_in` as a case file.

    Every run tries the same conversations. `cases` replaces the default strategy, `conversations()`.
    """
    __tracebackhide__ = True
    settings, options = current_settings(), Options(takes_raw=raw is not None)
    failure: Result | None = None
    judged = 0

    def fails(case: Case) -> bool:
        nonlocal failure, judged
        if opened.patience.hangs >= _MOST_HANGS:  # shrinking on would take minutes
            return False
        result = run_case(case, opened, settings, options)
        judged += result.outcome != "skipped"
        failure = result if result.failed else failure
        return result.failed

    search = hypothesis.settings(max_examples=max_examples, derandomize=True, database=None, deadline=None)
    # A builder that fails only now and then has still failed, so its last failure stands.
    with open_builder(builder, raw=raw, timeout=timeout) as opened, suppress(NoSuchExample, Flaky):
        hypothesis.find(conversations(raw=raw is not None) if cases is None else cases, fails, settings=search)

    if failure:
        saved = save(failure.case, Path(save_in))
        findings = described(replace(failure, case=saved), opened.source, rerun="")
        hint = f"saved as {saved.file}; list its folder as `cases` in [tool.cachecheck] to run it with the suite"
        raise AssertionError("\n\n".join([*map(render_finding, findings), hint]))
    if not judged:
        raise AssertionError("nothing was checked: the builder supports none of the generated conversations")
