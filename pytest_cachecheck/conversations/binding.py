"""Whether replayed thinking still has the prefix that its signature is bound to. This check is looser than the cache.

It ignores the order of keys and of tools, blank text blocks, whitespace at the edges of a text, and a link that was
only signed again. Thinking may be dropped oldest first, but not from the middle.
"""

from itertools import zip_longest
from typing import Any

from ..model import Block, Prompt, Tier
from .text import is_signed_afresh


def unbinding_edit(earlier: Prompt, later: Prompt) -> tuple[Tier, int] | None:
    """The first edit that has thinking behind it: its tier, and its place in `later`."""
    history = _bound(later, Tier.MESSAGES)
    thinking = [index for index in history if later.blocks[index].is_thinking]
    if not thinking:
        return None
    old, new = (_tools(prompt) for prompt in (earlier, later))
    if len(old) != len(new) or not all(map(_is_same, old, new)):
        return Tier.TOOLS, 0
    ours, theirs = (_bound(prompt, Tier.SYSTEM) for prompt in (earlier, later))
    if (index := _first_edit(earlier, later, ours, theirs, later.messages_start)) is not None:
        return Tier.SYSTEM, index
    if earlier.compaction != later.compaction:
        return None  # the provider's own
    ours = _from_oldest_kept(earlier, {later.blocks[index].digest for index in thinking})
    index = _first_edit(earlier, later, ours, history[: len(ours)], len(later.blocks))
    return (Tier.MESSAGES, index) if index is not None and index <= thinking[-1] else None


def _bound(prompt: Prompt, tier: Tier) -> list[int]:
    return [index for index in prompt.span(tier) if index not in prompt.hidden and not _is_blank(prompt.blocks[index])]


def _is_blank(block: Block) -> bool:
    return block.kind == "text" and not (block.text or "").strip()


def _tools(prompt: Prompt) -> list[Block]:
    return sorted((prompt.blocks[index] for index in _bound(prompt, Tier.TOOLS)), key=lambda it: it.ref or "")


def _from_oldest_kept(earlier: Prompt, kept: set[int]) -> list[int]:
    """The history, less the thinking that is older than any that comes back."""
    blocks, history = earlier.blocks, _bound(earlier, Tier.MESSAGES)
    oldest = next((index for index in history if blocks[index].digest in kept), len(blocks))
    return [index for index in history if index >= oldest or not blocks[index].is_thinking]


def _first_edit(earlier: Prompt, later: Prompt, ours: list[int], theirs: list[int], end: int) -> int | None:
    for before, after in zip_longest(ours, theirs):
        if before is None or after is None or not _is_same(earlier.blocks[before], later.blocks[after]):
            return end if after is None else after
    return None


def _is_same(old: Block, new: Block) -> bool:
    if old.digest == new.digest:
        return True
    if (old.role, old.kind, old.loads) != (new.role, new.kind, new.loads):
        return False
    if old.kind == "text":
        return (old.text or "").strip() == (new.text or "").strip()
    return _is_alike(old.value, new.value)


def _is_alike(old: Any, new: Any, key: str = "") -> bool:
    if key == "content":
        old, new = ([{"type": "text", "text": it}] if isinstance(it, str) else it for it in (old, new))
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(_is_alike(old[name], new[name], name) for name in old)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_is_alike, old, new))
    if old != new and isinstance(old, str) and isinstance(new, str):
        return is_signed_afresh(old, new) if key == "url" else key == "text" and old.strip() == new.strip()
    return bool(old == new)
