"""The engine's findings in the provider's own words, where those are known, and else in the finding's."""

import re
from collections.abc import Callable

from ..dialects.converse import CONVERSE
from ..model import Finding, Prompt
from ..model.pointer import keys
from .terms import Refusal

_EXTRA = "Extra inputs are not permitted"
_THREAD_CODES = {"thread-changed": "thread_fingerprint_mismatch", "too-many-breakpoints": "thread_unsupported_request"}
_BAD_SIGNATURE = "Invalid `signature` in `thinking` block."


def rejection(findings: tuple[Finding, ...], prompt: Prompt) -> Refusal:
    """The provider names one fault: a fault of shape before one of the request as a whole."""
    order = list(_WORDING)
    finding = min(findings, key=lambda it: order.index(it.rule) if it.rule in order else -1)
    wording = _WORDING.get(finding.rule)
    message = (wording and wording(finding, prompt)) or f"{_dotted(finding.pointer)}: {finding.message}"
    return Refusal(message, code=_THREAD_CODES.get(finding.rule) if prompt.inherited else None)


def _dotted(pointer: str) -> str:
    return ".".join(keys(pointer))


def _misplaced(finding: Finding, prompt: Prompt) -> str | None:
    if prompt.route.dialect is not CONVERSE:
        return f"{_dotted(finding.pointer)}: {_EXTRA}"
    return "There is nothing available to cache." if "nothing before" in finding.fault else None


def _unsupported(finding: Finding, prompt: Prompt) -> str | None:
    return f"{_dotted(finding.pointer)}: {_EXTRA}" if prompt.route.reading.takes_cache_control else None


def _nested(finding: Finding, _: Prompt) -> str | None:
    place = re.fullmatch(r"(messages\.\d+\.content\.\d+)\.(content\..+)", _dotted(finding.pointer))
    return place and (
        f"{place[1]}.tool_result.{place[2]}: cache_control may not be specified within `tool_result.content`. "
        "Instead, place it directly on `tool_result`"
    )


def _unmarkable(finding: Finding, prompt: Prompt) -> str | None:
    index = next(point.index for point in prompt.breakpoints if point.pointer == finding.pointer)
    block, place = prompt.blocks[index], _dotted(prompt.pointer(index))
    if block.is_thinking:
        if prompt.route.dialect is CONVERSE:
            return "Cache point cannot be inserted after reasoning block."
        return f"{place}.{block.kind}.cache_control: {_EXTRA}"
    if block.kind == "tool":
        return (
            f"Tool '{block.ref}' cannot have both defer_loading=true and cache_control set. "
            "Tools with defer_loading cannot use prompt caching."
        )
    if "empty text" in finding.fault:
        return (
            f"{place}{'' if place.startswith('system') else '.text'}: cache_control cannot be set for empty text blocks"
        )
    if "blank text" in finding.fault:
        return f"{place.partition('.')[0]}: text content blocks must contain non-whitespace text"
    if "code execution" in finding.fault:
        return (
            f"Tool use result for {block.ref} called by code execution cannot have cache_control. "
            "These blocks are not rendered in Claude's context."
        )
    return None


def _too_many(_: Finding, prompt: Prompt) -> str:
    found = len(prompt.breakpoints)
    return f"A maximum of {prompt.route.cache.limit} blocks with cache_control may be provided. Found {found}."


def _ttl_clash(_: Finding, prompt: Prompt) -> str:
    top = prompt.breakpoints[-1]
    other = next(point.ttl for point in prompt.breakpoints if point.index == top.index and point.ttl != top.ttl)
    return (
        f"Top-level cache_control has ttl='{top.ttl}' but the target block already has cache_control with "
        f"ttl='{other}'. When both are specified on the same block, they must have matching TTLs."
    )


def _ttl_order(finding: Finding, _: Prompt) -> str:
    return (
        f"{_dotted(finding.pointer)}: a ttl='1h' cache_control block must not come after a ttl='5m' cache_control "
        "block. Note that blocks are processed in the following order: `tools`, `system`, `messages`."
    )


_WORDING: dict[str, Callable[[Finding, Prompt], str | None]] = {
    "misplaced-marker": _misplaced,
    "unsupported-marker": _unsupported,
    "unsupported-option": _unsupported,
    "nested-marker": _nested,
    "unmarkable-block": _unmarkable,
    "too-many-breakpoints": _too_many,
    "ttl-clash": _ttl_clash,
    "ttl-order": _ttl_order,
    "thinking-altered": lambda finding, _: f"{_dotted(finding.pointer)}: {_BAD_SIGNATURE}",
    "thinking-unbound": lambda *_: f"{_BAD_SIGNATURE} The block is bound to a different conversation.",
}


def refuse_prefill(prompt: Prompt) -> None:
    """Not a fault of caching, so no rule's. A paused turn, which may be resumed, does not end in text."""
    last = prompt.blocks[-1] if prompt.blocks else None
    if last and (last.role, last.kind) == ("assistant", "text") and not prompt.route.facts.takes_prefill:
        raise Refusal(
            "This model does not support assistant message prefill. The conversation must end with a user message."
        )
