"""Where a request first departs from an earlier one, in cache order, and the likely cause."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from ..jsonio import dumps
from ..model import Block, Clue, Parameter, Prompt, Tier, last_markable
from ..model.pointer import keys, step
from ..model.prompt import first_kept_thinking
from .matching import asked_until, extends, keeps_its_ending, last_reply, prose
from .text import cause_of, common_start, excerpt, is_like

ACCIDENTS = ("clock", "uuid", "list-order", "key-order", "regenerated-ids")
"""Nobody makes these changes on purpose, and each is a fault of its own."""

_FEWEST_COMPACTED_MESSAGES = 3
_EDITED_NOT_REPLACED = 0.9
_ID_KEYS = ("id", "tool_use_id", "toolUseId", "tool_call_id", "call_id")
_LONGEST_PLACEHOLDER = 200
_ABSENT = ...


class Diagnosis(Struct, frozen=True, gc=False):
    pointer: str
    """Into the later request."""
    cause: str | None = None
    character: int | None = None
    versions: tuple[str, str] | None = None
    """Short excerpts of the user's text, before and after."""
    clue: Clue | None = None

    def quoted(self, before: str, after: str) -> tuple[tuple[str, str], ...]:
        return ((before, self.versions[0]), (after, self.versions[1])) if self.versions else ()


def diagnose(earlier: Prompt, later: Prompt, before: range, after: range) -> Diagnosis:
    """`before` and `after` are what is left of one tier in each request, from the first difference on."""
    old = [earlier.blocks[index] for index in before if index not in earlier.hidden]
    new = [later.blocks[index] for index in after if index not in later.hidden]
    pointer = later.pointer(after.start) if new else _list_pointer(later, old[0])
    in_history = before.start >= earlier.messages_start and bool(old)
    if old and new and old[0].loads != new[0].loads and (old[0].gist, old[0].ref) == (new[0].gist, new[0].ref):
        return Diagnosis(pointer, "loaded-tool")
    if in_history and _is_compaction(earlier, later, old, new):
        cause: str | None = "compaction"
    elif in_history and _is_throwaway(earlier, later, before.start, old, new):
        cause = "throwaway"
        if old[0].kind in ("image", "document") and any(block.digest == old[0].digest for block in new):
            cause, pointer = "moved", earlier.pointer(before.start).rpartition("/")[0]
        elif earlier.implicit and earlier.locate(before.start)[1]:
            # There is no marker to look for: the breakpoint was the end of this message, which has moved.
            pointer = earlier.pointer(before.start).rpartition("/")[0]
    else:
        cause = _rearrangement(old, new)
    if cause is None:
        diagnosis = diagnose_edit(old[0], new[0], pointer)
        if (
            in_history
            and diagnosis.cause in (None, "truncation")
            and (cause := _purpose(earlier, before.start, new[0]))
        ):
            return replace(diagnosis, cause=cause)
        return diagnosis
    return Diagnosis(pointer, cause, versions=(_glimpse(old), _glimpse(new)), clue=_whole_block_clue(cause, old, new))


def _whole_block_clue(cause: str, old: list[Block], new: list[Block]) -> Clue | None:
    """In a history, only a passing note is the application's own text. The rest is the user's or the model's."""
    block = old[0] if cause in ("removed", "throwaway") or not new else new[0]
    if block.kind == "tool":
        return Clue(tool=block.ref or "")
    return Clue.at(0, "", block.text) if block.text and (block.role == "system" or cause == "throwaway") else None


def _purpose(earlier: Prompt, index: int, new: Block) -> str | None:
    """What an edit that shortens a block was for."""
    old = earlier.blocks[index]
    was, now = prose(old).strip(), prose(new).strip()
    if len(now) >= len(was):
        return None
    if now and now in was:
        is_newest = index >= last_reply(earlier, asked_until(earlier)).stop
        return "context-stripped" if is_newest and old.kind == "text" else None
    is_placeholder = len(now) < _LONGEST_PLACEHOLDER and 2 * common_start(was, now) < len(now)
    return "cleared" if is_placeholder and old.kind != "text" else None


def _list_pointer(prompt: Prompt, missing: Block) -> str:
    if missing.kind == "tool":
        return prompt.route.dialect.tools_pointer
    if missing.role == "system" and not missing.path:  # it was the whole of its field
        return f"/{prompt.route.dialect.system_key}"
    return prompt.route.dialect.system_pointer if missing.role == "system" else f"/{prompt.route.dialect.history_key}"


def _rearrangement(old: list[Block], new: list[Block]) -> str | None:
    """How whole blocks came, went or moved; None if the first one was edited in place."""
    if not old or not new:
        return "removed" if old else "added"
    if old[0].is_thinking and not new[0].is_thinking:
        return "thinking-dropped"
    if old[0].ref and old[0].ref == new[0].ref:
        return None
    was, now = [block.digest for block in old], [block.digest for block in new]
    survives, existed = was[0] in now, now[0] in was
    if survives and existed:
        length = max(now.index(was[0]), was.index(now[0])) + 1
        if any(block.role != old[0].role for block in old[:length]):
            return "removed"  # it moved to another message
        if sorted(was) == sorted(now[: len(was)]) or sorted(was[:length]) == sorted(now[:length]):
            return "list-order"
    if existed:
        return "dropped-turns" if len({block.role for block in old[: was.index(now[0])]}) > 1 else "removed"
    if survives:
        return "added"
    if old[0].kind == "tool" and old[0].ref != new[0].ref:
        return "added" if len(new) > len(old) else "removed"
    return None


def _is_throwaway(earlier: Prompt, later: Prompt, start: int, old: list[Block], new: list[Block]) -> bool:
    """The earlier request's last words are gone, and the reply follows what came before them."""
    asked = asked_until(earlier)
    if start > asked:
        # A prefill comes back as the start of the reply.
        return bool(new and old[0].text and (new[0].text or "").startswith(old[0].text))
    answer = last_reply(earlier, asked)
    if start == answer.stop and not old[0].ref and keeps_its_ending(earlier, later):
        return not any(block.digest == old[0].digest for block in new[:-1])
    return start > max(answer.stop, earlier.messages_start) and bool(new) and new[0].role == "assistant"


def _is_compaction(earlier: Prompt, later: Prompt, old: list[Block], new: list[Block]) -> bool:
    """Several turns are gone, and new text stands in their place."""
    if not new or new[0].text is None or is_like(old[0].text or "", new[0].text, _EDITED_NOT_REPLACED):
        return False
    if any(block.digest == new[0].digest for block in old):
        return False
    now = {block.digest for block in new}
    gone = next((index for index, block in enumerate(old) if block.digest in now), len(old))
    turns = 1 + sum(old[index].role != old[index - 1].role for index in range(1, gone))
    return turns >= _FEWEST_COMPACTED_MESSAGES and len(later.segments) <= len(earlier.segments)


def diagnose_edit(old: Block, new: Block, pointer: str) -> Diagnosis:
    diagnosis = _first_edit(old, new, pointer)
    if new.kind == "tool":
        return replace(diagnosis, clue=replace(diagnosis.clue or Clue(), tool=new.ref or ""))
    if diagnosis.clue and new.role != "system":
        return replace(diagnosis, clue=replace(diagnosis.clue, may_be_data=True))
    return diagnosis


def _first_edit(old: Block, new: Block, pointer: str) -> Diagnosis:
    if old.text is not None and new.text is not None and str in (type(old.value), type(new.value)):
        differences: Iterator[tuple[str, Any, Any]] = iter(
            [("" if isinstance(new.value, str) else "/text", old.text, new.text)]
        )
    else:
        differences = _differences(old.value, new.value)
    for path, was, now in differences:
        if isinstance(was, dict) and isinstance(now, dict):
            if new.ordered is None or not path.startswith(new.ordered):
                continue
            return Diagnosis(pointer + path, "key-order", versions=(excerpt(", ".join(was)), excerpt(", ".join(now))))
        if isinstance(was, str) and isinstance(now, str):
            if was == now:
                break
            at = common_start(was, now)
            is_id = keys(path)[-1:] in ([key] for key in _ID_KEYS) and new.ref == now
            cause = "regenerated-ids" if is_id else cause_of(was, now, at)
            return Diagnosis(pointer + path, cause, at, (excerpt(was, at), excerpt(now, at)), Clue.at(at, was, now))
        place = path.rpartition("/")[0] if now is _ABSENT else path
        return Diagnosis(pointer + place, _cause_of_values(was, now), versions=(_shown(was), _shown(now)))
    return Diagnosis(pointer, versions=(f"{old.role}: {_glimpse([old])}", f"{new.role}: {_glimpse([new])}"))


def _differences(old: object, new: object) -> Iterator[tuple[str, Any, Any]]:
    """Differing values in document order, then objects whose keys are merely in another order."""
    reordered = []
    pending: list[tuple[str, Any, Any]] = [("", old, new)]
    while pending:
        path, was, now = pending.pop()
        if isinstance(was, str) != isinstance(now, str):
            was, now = _as_string(was), _as_string(now)
        if isinstance(was, dict) and isinstance(now, dict):
            if was.keys() == now.keys() and list(was) != list(now):
                reordered.append((path, was, now))
            pending += [(path + step(key), was.get(key, _ABSENT), now.get(key, _ABSENT)) for key in reversed(now | was)]
        elif isinstance(was, list) and isinstance(now, list) and len(was) == len(now) and not _is_shuffle(was, now):
            pending += [(f"{path}/{index}", was[index], now[index]) for index in reversed(range(len(was)))]
        elif type(was) is not type(now) or was != now:
            yield path, was, now
    yield from reordered


def _as_string(content: object) -> object:
    """A list of one text block is another spelling of a string."""
    only = content[0] if isinstance(content, list) and len(content) == 1 else None
    return only["text"] if isinstance(only, dict) and isinstance(only.get("text"), str) else content


def _is_shuffle(was: list[Any], now: list[Any]) -> bool:
    if len(was) < 2 or was == now:
        return False
    old, new = (sorted(dumps(item, sort_keys=True) for item in items) for items in (was, now))
    return old == new


def _cause_of_values(was: object, now: object) -> str | None:
    if isinstance(was, list) and isinstance(now, list):
        return "list-order" if _is_shuffle(was, now) else "truncation" if len(now) < len(was) else None
    if {type(was), type(now)} == {int, float} and was == now:
        return "number-format"
    return "counter" if type(was) is type(now) is int else None


def _shown(value: object) -> str:
    return "(nothing)" if value is _ABSENT else excerpt(dumps(value).decode())


def _glimpse(blocks: list[Block]) -> str:
    if not blocks:
        return "(nothing)"
    first = blocks[0]
    return excerpt(first.text) if first.text is not None else f"{first.kind} {first.ref or ''}"[:64].strip()


_PARTS: tuple[Literal["tools", "system", "messages"], ...] = ("tools", "system", "messages")


class Change(Struct, frozen=True, gc=False):
    part: Literal["model", "tools", "system", "parameters", "messages"]
    before: int
    """Index of the earlier request's first block that cannot be reused."""
    after: int
    """The same place in the later request; its length if it ends there."""
    tokens_lost: int
    """An estimate of what the earlier request had cached from there on; 0 if it had cached none of it."""
    diagnosis: Diagnosis
    parameters: tuple[Parameter | None, Parameter | None] = (None, None)
    is_at_end: bool = False
    """The change is in the earlier request's newest turn, which came after the assistant's last reply."""
    passing_blocks: int = 0
    """How many blocks behind the change ended that newest turn, and are not in the later history."""

    @property
    def may_be_deployed(self) -> bool:
        return self.part != "messages" and self.diagnosis.cause not in ACCIDENTS

    @property
    def reason(self) -> str:
        """In the words of the provider's cache diagnostics, which count a change of speed as one of model."""
        is_speed = any(parameter and parameter.name == "speed" for parameter in self.parameters)
        return "model_changed" if is_speed else f"{self.part}_changed"


def compare(earlier: Prompt, later: Prompt) -> Change | None:
    """None if `later` starts with all of `earlier`, or differs only by the provider's own doing."""
    return next(changes(earlier, later), None)


def changes(earlier: Prompt, later: Prompt) -> Iterator[Change]:
    """The first change in each part, in cache order."""
    yield from setup_changes(earlier, later)
    if not extends(earlier, later):
        yield from _changed_blocks(earlier, later, Tier.MESSAGES)


def setup_changes(earlier: Prompt, later: Prompt) -> Iterator[Change]:
    if earlier.seeds != later.seeds:
        old, new = earlier.route, later.route
        if (old.facts.id, old.platform.name) != (new.facts.id, new.platform.name):
            yield Change("model", 0, 0, _lost(earlier, 0), Diagnosis(new.dialect.model_pointer))
        for tier in Tier:
            if earlier.bases[tier] != later.bases[tier] and (changed := _changed_parameter(earlier, later, tier)):
                before, after = earlier.span(tier).start, later.span(tier).start
                pointer = next(parameter.pointer for parameter in reversed(changed) if parameter)
                yield Change("parameters", before, after, _lost(earlier, before), Diagnosis(pointer), changed)
            if tier != Tier.MESSAGES and earlier.seeds[tier + 1] != later.seeds[tier + 1]:
                yield from _changed_blocks(earlier, later, tier)


def _changed_blocks(earlier: Prompt, later: Prompt, tier: Tier) -> Iterator[Change]:
    if place := _first_difference(earlier, later, tier):
        before, after = range(place[0], earlier.span(tier).stop), range(place[1], later.span(tier).stop)
        diagnosis = diagnose(earlier, later, before, after)
        change = Change(_PARTS[tier], *place, _lost(earlier, before.start), diagnosis)
        if tier == Tier.MESSAGES:
            newest_turn = last_reply(earlier, asked_until(earlier)).stop
            if before.start >= newest_turn:
                resent = last_reply(later, asked_until(later)).start - after.start
                is_cut_short = diagnosis.cause in ACCIDENTS and 0 < resent < len(before)
                change = replace(change, is_at_end=True, passing_blocks=len(before) - resent if is_cut_short else 0)
            else:
                change = replace(change, passing_blocks=_passing_blocks(earlier.blocks[newest_turn:], later))
        yield change


def _passing_blocks(newest_turn: list[Block], later: Prompt) -> int:
    """If none of the turn comes back as it was, then it was edited, and not cut short."""
    if len(newest_turn) < 2:
        return 0
    resent = {it.gist for it in later.blocks[later.messages_start : last_reply(later, asked_until(later)).start]}
    return next((count for count, block in enumerate(reversed(newest_turn)) if block.ref or block.gist in resent), 0)


def _changed_parameter(earlier: Prompt, later: Prompt, tier: Tier) -> tuple[Parameter | None, Parameter | None] | None:
    # A parameter without a pointer comes from content, such as a first image. Sending that is no fault.
    old, new = (
        {it.name: it for it in prompt.parameters if it.tier == tier and it.pointer} for prompt in (earlier, later)
    )
    for name in sorted(old.keys() | new.keys()):
        was, now = old.get(name), new.get(name)
        if (was.value if was else "") != (now.value if now else ""):
            return was, now
    return None


def _first_difference(earlier: Prompt, later: Prompt, tier: Tier) -> tuple[int, int] | None:
    old, new = earlier.span(tier), later.span(tier)
    ours = [index for index in old if index not in earlier.hidden]
    theirs = [index for index in new if index not in later.hidden]
    if tier == Tier.MESSAGES:
        if later.compaction != earlier.compaction:
            return None
        if "thinking" in earlier.traits and (kept := first_kept_thinking(later.blocks, later.thinking_turns or 0)):
            stripped_turns = sum(block.starts_turn for block in later.blocks[:kept])
            ours, theirs = _less_thinking(earlier, ours, stripped_turns), _less_thinking(later, theirs, stripped_turns)
        theirs = theirs[: len(ours)]
    for before, after in zip_longest(ours, theirs):
        if before is None or after is None or earlier.blocks[before].digest != later.blocks[after].digest:
            return old.stop if before is None else before, new.stop if after is None else after
    return None


def _less_thinking(prompt: Prompt, history: list[int], turns: int) -> list[int]:
    """Without the thinking that the provider strips anyway: that which answers the user's first `turns` blocks."""
    starts = [index for index, block in enumerate(prompt.blocks) if block.starts_turn]
    kept = starts[turns] if turns < len(starts) else len(prompt.blocks)
    return [index for index in history if index >= kept or not prompt.blocks[index].is_thinking]


def _lost(earlier: Prompt, start: int) -> int:
    """Tokens between the last breakpoint that survives and the last one of all."""
    if earlier.last_marked < start:
        return 0
    kept = max([point.index for point in earlier.breakpoints if point.index < start], default=-1)
    return max(earlier.size(earlier.last_marked) - earlier.size(kept), 1)


def rewrites_history(change: Change) -> bool:
    """Whether no marker ahead of this change can help, since it moves with every turn or is nobody's intent."""
    is_deep = change.part == "messages" and not change.is_at_end
    return is_deep and change.diagnosis.cause in ("dropped-turns", *ACCIDENTS)


def last_that_stays(earlier: Prompt, changes: Sequence[Change]) -> int:
    """The last block of a request's history that can be marked, and that its next turn starts with or should."""
    stop = len(earlier.blocks)
    for change in changes:
        if change.part == "messages":
            stop = stop - change.passing_blocks if rewrites_history(change) else change.before
    return last_markable(earlier.blocks, earlier.messages_start, stop)
