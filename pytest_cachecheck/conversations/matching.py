"""Whether one request carries on from another although it does not start with it.

The test is that the later request holds an answer to what the earlier one asked last. A fork has no such answer,
and neither has a separate conversation, however much of its start it shares.
"""

from collections.abc import Iterator
from itertools import groupby, islice
from typing import TypeAlias

from ..model import Block, Prompt
from .text import is_like, same_words

Speech: TypeAlias = list[Block]
"""Consecutive blocks from one side: the assistant's, or everybody else's."""

_REPLIES_SEARCHED = 3
_BLOCKS_COMPARED = 4
_BLOCKS_BY_CHANCE = 2
_DISTINCTIVE_TOKENS = 40
_SHORTEST_OWN_QUESTION = 30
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


def answers(earlier: Prompt, later: Prompt) -> bool:
    """Whether `later` holds a reply to the final turn of `earlier`."""
    question, context = _last_two(earlier)
    if not question:
        return False
    own_lead = last_reply(earlier, asked_until(earlier)).stop - earlier.messages_start
    reply = last_reply(later, asked_until(later))
    for _ in range(_REPLIES_SEARCHED):
        if reply.start <= later.messages_start:
            break
        candidate, preceding = _last_two(later, reply.start - 1)
        reply = last_reply(later, reply.start - 1)
        lead = reply.stop - later.messages_start  # how many blocks of history come before the candidate
        if lead == own_lead and _start_alike(earlier, later, lead):
            if _resembles(question, candidate, loosely=True):
                return True
        elif _start_alike(earlier, later, lead + len(candidate)):
            break  # an early turn of both, such as a shared example
        elif _resembles(question, candidate) and _backed_up(
            earlier, later, (question, context), (candidate, preceding)
        ):
            return True
    return False


def _backed_up(earlier: Prompt, later: Prompt, ours: tuple[Speech, Speech], theirs: tuple[Speech, Speech]) -> bool:
    """Whether more than one like turn ties two histories that differ before it. Anybody can say "yes"."""
    (question, context), (candidate, preceding) = ours, theirs
    kept = not set(_digests(question)).isdisjoint(_digests(candidate))
    if not preceding:
        return kept  # `later` starts there
    same_reply = bool(context) and _resembles(context, preceding)
    old, new = earlier.blocks[earlier.messages_start :], later.blocks[later.messages_start :]
    if _alike(old[0], new[0], loosely=True) or new[0].digest in _digests(old):
        return same_reply or kept or any(_alike(mine, yours) for mine in question for yours in candidate)
    digests = set(_digests(new))
    shared = [block for block in old if block.digest in digests]
    is_distinctive = len(shared) > _BLOCKS_BY_CHANCE or sum(block.tokens for block in shared) >= _DISTINCTIVE_TOKENS
    if same_reply and any(
        block.digest in digests and len(block.text or "") >= _SHORTEST_OWN_QUESTION for block in question
    ):
        return True
    return is_distinctive and (same_reply or (bool(context) and _digests(question) == _digests(candidate)))


def repeats(earlier: Prompt, later: Prompt) -> bool:
    """Whether `later` asks the same thing at the same point of the same conversation."""
    ours, theirs = _last_two(earlier), _last_two(later)
    if not all(_resembles(mine, yours) for mine, yours in zip(ours, theirs, strict=True)):
        return False
    same_opening = _alike(earlier.blocks[earlier.messages_start], later.blocks[later.messages_start])
    return same_opening and _digests(ours[0]) == _digests(theirs[0])


def replaces_system(earlier: Prompt, later: Prompt) -> bool:
    """Whether the system prompts have next to nothing in common."""
    old, new = (prompt.blocks[prompt.system_start : prompt.messages_start] for prompt in (earlier, later))
    if _digests(old) == _digests(new):
        return False
    was, now = ("\n".join(block.text or "" for block in blocks) for blocks in (old, new))
    return not is_like(was, now, _RELATED) and not same_words(was, now)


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
    stops_marking = not later.breakpoints or (earlier.marks_history and not later.marks_history)
    return sum(differences) + (any(differences) and stops_marking) >= 2


def extends(earlier: Prompt, later: Prompt) -> bool:
    """Whether the history of `later` starts with all of that of `earlier`."""
    count = len(earlier.blocks) - earlier.messages_start
    end = later.messages_start + count - 1
    return count == 0 or (end < len(later.trail) and later.trail[end] == earlier.trail[-1])


def _last_two(prompt: Prompt, end: int | None = None) -> tuple[Speech, Speech]:
    """The turn that ends at this index (by default the final one), and the reply before it."""
    indices = range(asked_until(prompt) if end is None else end, prompt.messages_start - 1, -1)
    runs = groupby(map(prompt.blocks.__getitem__, indices), lambda block: block.role == "assistant")
    speeches: Iterator[Speech] = (list(run)[::-1] for _, run in islice(runs, 2))
    return next(speeches, []), next(speeches, [])


def _start_alike(earlier: Prompt, later: Prompt, blocks: int) -> bool:
    """Whether the first `blocks` blocks of the two histories are the same, and `earlier` goes on past them."""
    ours, theirs = earlier.messages_start + blocks - 1, later.messages_start + blocks - 1
    return not blocks or (ours < len(earlier.blocks) - 1 and earlier.trail[ours] == later.trail[theirs])


def _digests(speech: Speech) -> list[int]:
    return [block.digest for block in speech]


def _resembles(old: Speech, new: Speech, *, loosely: bool = False) -> bool:
    gists, refs = {block.gist for block in new}, {block.ref for block in new if block.ref}
    if any(block.gist in gists or block.ref in refs for block in old):
        return True
    ours, theirs = ([block for block in speech if block.kind == "text"][:_BLOCKS_COMPARED] for speech in (old, new))
    return any(_alike(mine, yours, loosely=loosely) for mine in ours for yours in theirs)


def _alike(old: Block, new: Block, *, loosely: bool = False) -> bool:
    if old.gist == new.gist or old.text is None or new.text is None:
        return old.gist == new.gist
    if same_words(old.text, new.text):
        return True
    return loosely and len(old.text) >= _SHORTEST_COMPARABLE_TEXT and is_like(old.text, new.text, _NEARLY_SAME)
