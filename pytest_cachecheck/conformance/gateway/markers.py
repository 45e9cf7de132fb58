"""Whether each of a client's markers reached the provider, closing the same content for at least as long."""

from collections.abc import Iterator

from ...model import Block, Breakpoint, Finding, Prompt, readable
from ..blocks import MEDIA

MARKER_NOT_FORWARDED = "marker-not-forwarded"

_NOUNS = {"tool": "a tool", "tool_use": "a tool call", "tool_result": "a tool's result", "image": "an image"}


def lost_markers(sent: Prompt, arrived: Prompt) -> list[Finding]:
    """At most one finding: the first."""
    # A gateway's marker is on a copy of the client's block, or on what the gateway added behind that copy.
    last_held, found = _alignment(sent.blocks, arrived.blocks)
    is_full = arrived.marker_count >= arrived.route.cache.limit
    for marker in sent.breakpoints:
        if marker.index not in found and arrived.marks_history:  # a changed block has a finding of its own
            continue
        if sent.route.dialect.translated and sent.blocks[marker.index].kind == "tool_use":  # gateways do not agree
            continue
        lifetimes = {point.ttl for point in arrived.breakpoints if last_held[point.index] == marker.index}
        made_room = is_full and marker.index != sent.last_marked
        if not lifetimes and not made_room:
            return [_lost(marker, sent, arrived)]
        if lifetimes and marker.ttl == "1h" and "1h" not in lifetimes:
            message = "a marker that asked for an hour arrived asking for five minutes"
            return [_finding(message, "pass `cache_control` on whole, with its `ttl`", marker)]
    return []


def _alignment(sent: list[Block], arrived: list[Block]) -> tuple[list[int], set[int]]:
    """For each block that arrived, the index of the client's last block so far; and those of all that were found."""
    last_held, found, last = [], set[int](), -1
    for block in arrived:
        held = list(_held_by(block, sent, last + 1))
        found.update(held)
        last_held.append(last := max(held, default=last))
    return last_held, found


def _held_by(block: Block, sent: list[Block], start: int) -> Iterator[int]:
    """The indices of the client's blocks that `block` stands for. It may join texts, and add to them."""
    rest, is_joining = block.text or "", False
    for index, given in enumerate(sent[start:], start):
        if given.kind == block.kind == "text" and given.role == block.role:
            if not (text := (given.text or "").strip()):
                continue
            if text in rest:
                rest, is_joining = rest.partition(text)[2], True
                yield index
                continue
        elif not is_joining and _is_same(given, block):
            yield index
            return
        if is_joining:
            return


def _is_same(given: Block, block: Block) -> bool:
    """Compares blocks other than texts. Some gateways send a document as an image."""
    if given.kind in MEDIA:
        return block.kind in MEDIA
    return given.kind != "text" and (given.kind, given.ref) == (block.kind, block.ref)


def _lost(marker: Breakpoint, sent: Prompt, arrived: Prompt) -> Finding:
    if marker.automatic:
        fix = "pass the request's own `cache_control` on, or mark the last block in its place"
        return _finding("the top-level marker did not arrive", fix, marker)
    if not arrived.breakpoints:
        return _finding("no marker arrived", "keep `cache_control` on tools, system blocks and content blocks", marker)
    block = sent.blocks[marker.index]
    noun = _NOUNS.get(block.kind) or {"system": "a system block", "assistant": "the assistant's text"}.get(block.role)
    message = f"the marker on {noun or f'a {block.kind} block'} did not arrive there"
    return _finding(
        message, "keep each `cache_control` on its block, and keep a marked block apart from the next", marker
    )


def _finding(message: str, fix: str, marker: Breakpoint) -> Finding:
    details = (f"the client sent it at {readable(marker.pointer)}",)
    return Finding(rule=MARKER_NOT_FORWARDED, message=message, fix=fix, details=details)
