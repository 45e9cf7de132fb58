"""Whether one request carries on from another although it does not start with it.

The test is that the later request holds an answer to what the earlier one asked last. A fork has no such answer,
and neither has a separate conversation, however much of its start it shares.
"""

from collections.abc import Iterator
from itertools import groupby, islice
from typing import TypeAlias

from ..jsonio import dumps
from ..model import Block, Prompt
from .text import likeness, same_words

Speech: TypeAlias = list[Block]
"""Consecutive blocks from one side: the assistant's, or everybody else's."""

_REPLIES_SEARCHED = 3
_BLOCKS_COMPARED = 4
_DISTINCTIVE_TOKENS = 40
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


def answers(earlier: Prompt, later: Prompt) -> bool:
    """Whether `later` holds a reply to the final turn of `earlier`."""
    question, context = _last_two(earlier)
    if not question:
        return False
    asked = asked_until(earlier) - earlier.messages_start
    reply = last_reply(later, asked_until(later))
    for _ in range(_REPLIES_SEARCHED):
        if reply.start <= later.messages_start:
            break
        candidate, preceding = _last_two(later, reply.start - 1)
        reply = last_reply(later, reply.start - 1)
        lead = reply.stop - later.messages_start
        same_lead = not lead or (lead <= asked and _trail_at(earlier, lead - 1) == _trail_at(later, lead - 1))
        in_place = same_lead and lead == last_reply(earlier, asked_until(earlier)).stop - earlier.messages_start
        if in_place:
            if _resembles(question, candidate, loosely=True):
                return True
        elif _is_early_turn_of(earlier, later, lead + len(candidate)):
            break  # such as an example that both requests start with
        elif context and preceding and _resembles(context, preceding):
            if _resembles(question, candidate):
                return True
        elif (kept := _kept(question, candidate)) and (
            not preceding or kept.tokens >= _DISTINCTIVE_TOKENS or _same_opening(earlier, later)
        ):
            return True
    return False


def repeats(earlier: Prompt, later: Prompt) -> bool:
    """Whether `later` asks the same thing at the same point of the same conversation."""
    ours, theirs = _last_two(earlier), _last_two(later)
    same_ending = all(mine and _resembles(mine, yours) for mine, yours in zip(ours, theirs, strict=True))
    return same_ending and _digests(ours[0]) == _digests(theirs[0]) and _same_opening(earlier, later)


def replaces_system(earlier: Prompt, later: Prompt) -> bool:
    """Whether the system prompts have next to nothing in common."""
    old, new = (prompt.blocks[prompt.system_start : prompt.messages_start] for prompt in (earlier, later))
    if _digests(old) == _digests(new):
        return False
    was, now = ("\n".join(block.text or "" for block in blocks) for blocks in (old, new))
    return likeness(was, now) < _RELATED and not same_words(was, now)


def is_side_call(earlier: Prompt, later: Prompt) -> bool:
    """Whether `later` borrows the conversation for another job, such as a title or a summary."""
    if earlier.seeds == later.seeds:
        return False
    old, new = ({block.ref for block in prompt.blocks[: prompt.system_start]} for prompt in (earlier, later))
    differences = (
        replaces_system(earlier, later),
        earlier.route.facts.id != later.route.facts.id,
        old != new and len(old & new) < _RELATED * max(len(old), len(new)),
    )
    return sum(differences) + (any(differences) and not later.breakpoints) >= 2


def _last_two(prompt: Prompt, end: int | None = None) -> tuple[Speech, Speech]:
    """The turn that ends at this index (by default the final one), and the reply before it."""
    indices = range(asked_until(prompt) if end is None else end, prompt.messages_start - 1, -1)
    runs = groupby(map(prompt.blocks.__getitem__, indices), lambda block: block.role == "assistant")
    speeches: Iterator[Speech] = (list(run)[::-1] for _, run in islice(runs, 2))
    return next(speeches, []), next(speeches, [])


def _trail_at(prompt: Prompt, offset: int) -> int:
    return prompt.trail[prompt.messages_start + offset]


def _is_early_turn_of(earlier: Prompt, later: Prompt, length: int) -> bool:
    fits = earlier.messages_start + length < len(earlier.blocks)
    return fits and _trail_at(earlier, length - 1) == _trail_at(later, length - 1)


def _same_opening(earlier: Prompt, later: Prompt) -> bool:
    return _alike(earlier.blocks[earlier.messages_start], later.blocks[later.messages_start], loosely=False)


def _digests(speech: Speech) -> list[int]:
    return [block.digest for block in speech]


def _kept(old: Speech, new: Speech) -> Block | None:
    """The largest block that is in both, unchanged or as the same call's."""
    digests, refs = set(_digests(new)), {block.ref for block in new if block.ref}
    kept = [block for block in old if block.digest in digests or block.ref in refs]
    return max(kept, key=lambda block: block.tokens, default=None)


def _resembles(old: Speech, new: Speech, *, loosely: bool = False) -> bool:
    if _kept(old, new):
        return True
    ours, theirs = ([block for block in speech if not block.is_thinking][:_BLOCKS_COMPARED] for speech in (old, new))
    return any(_alike(mine, yours, loosely=loosely) for mine in ours for yours in theirs)


def _alike(old: Block, new: Block, *, loosely: bool) -> bool:
    if old.digest == new.digest:
        return True
    if old.kind != new.kind:
        return False
    if old.text is None or new.text is None:
        # Calls and results match by all but their ids, which a translator may mint afresh.
        return _anonymous(old) == _anonymous(new)
    if same_words(old.text, new.text):
        return True
    return loosely and old.tokens >= _DISTINCTIVE_TOKENS and likeness(old.text, new.text) >= _NEARLY_SAME


def _anonymous(block: Block) -> bytes:
    return dumps(block.value, sort_keys=True).replace(dumps(block.ref), b"")
