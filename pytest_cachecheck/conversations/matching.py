"""Whether one request carries on from another although it does not start with it.

Two things must hold. The later request has an answer to what the earlier one asked last, which a fork has not. And they
share something that chance cannot give: anybody can say "ok".
"""

from collections import deque
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import groupby, islice
from typing import TypeAlias

from ..model import Block, Prompt
from .text import is_like, same_words, shared_characters

Run: TypeAlias = list[Block]
"""Consecutive blocks from one side: the assistant's, or everybody else's."""

_REPLIES_SEARCHED = 3
_BLOCKS_COMPARED = 4
_TELLING_ID = 16
"""Characters. A shorter id, such as `call_1`, is a count."""
_TELLING_TEXT, _TELLING_AGAINST_ODDS = 24, 120
"""Characters that two histories must share: if nothing sets them apart, and if something does."""
_SHORTEST_STUMP = 8
_SHORTEST_COMPARABLE_TEXT = 50
_RELATED, _NEARLY_SAME = 0.5, 0.8


def asked_until(prompt: Prompt) -> int:
    """Index of the last block before any prefill; below `messages_start` if there is none."""
    index = len(prompt.blocks) - 1
    while index >= prompt.messages_start and prompt.blocks[index].role == "assistant":
        index -= 1
    return index


def last_reply(prompt: Prompt, before: int) -> range:
    """The assistant's last run of blocks up to this index; empty if there is none."""
    blocks, start, end = prompt.blocks, prompt.messages_start, before
    while end >= start and blocks[end].role != "assistant":
        end -= 1
    first = end
    while first >= start and blocks[first].role == "assistant":
        first -= 1
    return range(first + 1, end + 1)


def answered_at(earlier: Prompt, later: Prompt, *, same_session: bool = False) -> int | None:
    """Index of the reply in `later` to the final turn of `earlier`, if it holds one.

    What comes before that turn must be alike too, unless a session ties the two. A compaction leaves none of it.
    """
    question, context = _last_two(earlier)
    own_lead = last_reply(earlier, asked_until(earlier)).stop - earlier.messages_start
    reply = last_reply(later, asked_until(later))
    for _ in range(_REPLIES_SEARCHED):
        if (answer := reply.start) <= later.messages_start:
            break
        candidate, preceding = _last_two(later, answer - 1)
        reply = last_reply(later, answer - 1)
        lead = reply.stop - later.messages_start  # how many blocks of history come before the candidate
        if lead == own_lead and _start_alike(earlier, later, lead):
            if _resembles(question, candidate, loosely=True):
                return answer
        elif _start_alike(earlier, later, lead + len(candidate)):
            break  # an early turn of both, such as a shared example
        elif _resembles(question, candidate) and (
            same_session or not preceding or _resembles(context, preceding) or _open_alike(earlier, later)
        ):
            return answer
    return None


def keeps_its_ending(earlier: Prompt, later: Prompt) -> bool:
    """Whether `later` has the history of `earlier` and more turns, and then the same last words: a judge's question."""
    lead = last_reply(earlier, asked_until(earlier)).stop - earlier.messages_start
    if lead <= 0 or last_reply(later, asked_until(later)).start <= later.messages_start + lead:
        return False
    return _start_alike(earlier, later, lead) and _alike(earlier.blocks[-1], later.blocks[-1], loosely=True)


def is_beyond_chance(old: list[Block], new: list[Block], own: int, common: Container[int], *, trusting: bool) -> bool:
    """Whether two histories, up to the same point, are one. `old[:own]` is a start that others share too."""
    own = min(
        own, next((at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0].gist != pair[1].gist), own)
    )
    known, by_gist, by_ref = (
        {it.gist for it in old},
        {it.gist: it for it in old[own:]},
        {it.ref: it for it in old[own:]},
    )
    counterparts = dict(zip(range(len(new) - 1, -1, -1), reversed(old), strict=False))
    shared: dict[int, int] = {}
    differs = False
    for position, block in enumerate(new):
        if block.ref and len(block.ref) >= _TELLING_ID and block.ref in by_ref:
            return True
        if block.gist in known:
            twin = by_gist.get(block.gist)
        else:
            nearby = [*filter(None, [counterparts.get(position)]), *old[position : position + 1]]
            twin = next((it for it in nearby if _alike(it, block, loosely=True) or _is_cut(it, block)), None)
            differs |= twin is None and not (block.ref and block.ref in by_ref)
        if twin:
            length = min(_length(twin), _length(block))
            shared[block.gist] = length if length >= _TELLING_AGAINST_ODDS or block.gist not in common else 0
    if not differs and any(block.ref and block.ref in by_ref for block in new):
        return True  # the same calls, with nothing to set the two apart
    return sum(shared.values()) >= (_TELLING_AGAINST_ODDS if differs else 0 if trusting else _TELLING_TEXT)


def _is_cut(old: Block, new: Block) -> bool:
    """Whether `new` is the start of `old`, but for a mark that says so."""
    kept = (new.text or "").rstrip(".… ")
    return len(kept) >= _SHORTEST_STUMP and (old.text or "").startswith(kept)


def _length(block: Block) -> int:
    return len(block.text) if block.text is not None else len(prose(block))


def prose(block: Block) -> str:
    """The block's text; or for a result, a call or a document, the longest string in it."""
    if block.text is not None:
        return block.text
    longest, pending = "", [block.value]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            longest = value if len(value) > len(longest) and value not in (block.ref, block.kind) else longest
        elif isinstance(value, dict | list):
            pending += value.values() if isinstance(value, dict) else value
    return longest


def shared_tokens(old: list[Block], new: list[Block]) -> int:
    """About how many tokens of `new` are in `old` too: in whole blocks, or in blocks that were edited."""
    was, now = {block.gist for block in old}, {block.gist for block in new}
    shared = sum([block.tokens for block in new if block.gist in was])
    gone = [block for block in old if block.gist not in now]
    by_ref, texts = {block.ref: block for block in gone if block.ref}, deque(block for block in gone if not block.ref)
    for block in new if gone else ():
        twin = None if block.gist in was else by_ref.get(block.ref) if block.ref else _take_twin(texts, block)
        if twin and (block.text is None or twin.text is None):
            shared += min(twin.tokens, block.tokens) if block.ref or prose(twin) == prose(block) else 0
        elif twin and twin.text and block.text:
            shared += block.tokens * shared_characters(twin.text, block.text) // len(block.text)
    return shared


def _take_twin(gone: deque[Block], block: Block) -> Block | None:
    """The next one, unless one a little further on is plainly it: a window drops some blocks as it edits others."""
    if len(gone) > 1:
        for position, old in enumerate(islice(gone, _BLOCKS_COMPARED)):
            if _alike(old, block, loosely=True):
                del gone[position]
                return old
    return gone.popleft() if gone else None


def system_text(prompt: Prompt) -> str:
    return "\n".join(
        [it.text for it in prompt.blocks[prompt.system_start : prompt.messages_start] if it.text and it.rendered]
    )


def tool_names(prompt: Prompt) -> set[str]:
    return {block.ref or "" for block in prompt.blocks[: prompt.system_start]}


def replaces_system(earlier: Prompt, later: Prompt) -> bool:
    """Whether the system prompts have next to nothing in common."""
    return _are_unrelated(system_text(earlier), system_text(later))


@lru_cache(maxsize=8)  # several rules ask about one pair
def _are_unrelated(was: str, now: str) -> bool:
    return was != now and not is_like(was, now, _RELATED) and not same_words(was, now)


def is_side_call(earlier: Prompt, later: Prompt) -> bool:
    """Whether `later` borrows the conversation for another job, such as a title or a summary."""
    if earlier.seeds == later.seeds:
        return False
    old, new = tool_names(earlier), tool_names(later)
    differences = (
        replaces_system(earlier, later),
        earlier.route.facts.id != later.route.facts.id,
        old != new and len(old & new) < _RELATED * max(len(old), len(new)),
    )
    stops_marking = not later.breakpoints or (earlier.marks_history and not later.marks_history)
    return sum(differences) + (any(differences) and stops_marking) >= 2


def extends(earlier: Prompt, later: Prompt) -> bool:
    """Whether the history of `later` starts with all of that of `earlier`."""
    count = len(earlier.blocks) - earlier.messages_start
    end = later.messages_start + count - 1
    return count == 0 or (end < len(later.blocks) and later.content_digest(end) == earlier.history_digest)


def _last_two(prompt: Prompt, end: int | None = None) -> tuple[Run, Run]:
    """The turn that ends at this index (by default the final one), and the reply before it."""
    indices = range(asked_until(prompt) if end is None else end, prompt.messages_start - 1, -1)
    runs = groupby(map(prompt.blocks.__getitem__, indices), lambda block: block.role == "assistant")
    found: Iterator[Run] = (list(run)[::-1] for _, run in islice(runs, 2))
    return next(found, []), next(found, [])


def _start_alike(earlier: Prompt, later: Prompt, blocks: int) -> bool:
    """Whether the first `blocks` blocks of the two histories are the same, and `earlier` goes on past them."""
    ours, theirs = earlier.messages_start + blocks - 1, later.messages_start + blocks - 1
    return not blocks or (
        ours < len(earlier.blocks) - 1 and earlier.content_digest(ours) == later.content_digest(theirs)
    )


def _open_alike(earlier: Prompt, later: Prompt) -> bool:
    old, first = earlier.blocks[earlier.messages_start :], later.blocks[later.messages_start]
    return _alike(old[0], first, loosely=True) or any(block.digest == first.digest for block in old)


def _resembles(old: Run, new: Run, *, loosely: bool = False) -> bool:
    gists, refs = {block.gist for block in new}, {block.ref for block in new if block.ref}
    if any(block.gist in gists or block.ref in refs for block in old):
        return True
    ours, theirs = ([block for block in run if block.kind == "text"][:_BLOCKS_COMPARED] for run in (old, new))
    return any(_alike(mine, yours, loosely=loosely) for mine in ours for yours in theirs)


def _alike(old: Block, new: Block, *, loosely: bool = False) -> bool:
    if old.gist == new.gist or old.text is None or new.text is None:
        return old.gist == new.gist
    is_cut = loosely and new.text.strip() and (old.text.startswith(new.text) or old.text.endswith(new.text))
    is_edited = loosely and len(old.text) >= _SHORTEST_COMPARABLE_TEXT and is_like(old.text, new.text, _NEARLY_SAME)
    return bool(is_cut or is_edited) or same_words(old.text, new.text)
