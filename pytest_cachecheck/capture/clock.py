"""Whether a prompt's cached prefix holds a given time, and the warning that a live run makes of it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from time import gmtime, localtime

from msgspec.structs import replace

from ..jsonio import dumps
from ..model import Block, Clue, Finding, Prompt, Tier
from ..rules import Turn
from .times import TIME, may_be_between

RULE = "clock-in-prefix"

_SECONDS_TO_SEND = 5
_NEAR = 48
_DATE = re.compile(r"(\d{4}[-/]\d\d[-/]\d\d)[T, ]+\Z")
_HALF_OF_DAY = re.compile(r"(?i)(?::\d\d)?\s?([ap])\.?m\b")
_SAYS_NOW = re.compile(r"(?i)\b(?:now|current(?:ly)?|today|it is|it's|timestamp)(?![a-z])")
_WIDEST_ZONE, _ZONE_STEP = timedelta(hours=14), timedelta(minutes=15)


def find_time(prompt: Prompt, moment: float, through: Tier = Tier.MESSAGES) -> tuple[int, int] | None:
    """The first cached block that gives this moment to the minute, and the character at which it does."""
    for index, block in _cached(prompt, through):
        if (position := _position(_text_of(block), moment)) is not None:
            return index, position
    return None


def _cached(prompt: Prompt, through: Tier) -> Iterator[tuple[int, Block]]:
    end = min(prompt.last_marked + 1, prompt.span(through).stop)
    return ((index, block) for index, block in enumerate(prompt.blocks[:end]) if index not in prompt.hidden)


def _text_of(block: Block) -> str:
    return block.text if block.text is not None else dumps(block.value).decode(errors="replace")


def _position(text: str, moment: float) -> int | None:
    times = list(TIME.finditer(text))
    alone = sum(time["mark"] == ":" for time in times) == 1
    for time in times:
        if may_be_between(time, moment - 60, moment + 60) and (
            time["epoch"] or any(_shows_the_present(time, alone, at) for at in (moment, moment - _SECONDS_TO_SEND))
        ):
            return time.start()
    return None


def _shows_the_present(time: re.Match[str], alone: bool, moment: float) -> bool:
    """A timetable or opening hours show the present once a day, and here no second request can tell them apart."""
    text, hour, minute = time.string, int(time["hour"]), int(time["minute"])
    before = text[max(time.start() - _NEAR, 0) : time.start()]
    if half := _HALF_OF_DAY.match(text, time.end()):
        hour = hour % 12 + 12 * (half[1].lower() == "p")
    if date := _DATE.search(before):  # no fixed text has today's date, so any time zone will do
        with suppress(ValueError):
            day = datetime.fromisoformat(date[1].replace("/", "-"))
            offset = day.replace(hour=hour, minute=minute, tzinfo=UTC) - datetime.fromtimestamp(moment // 60 * 60, UTC)
            return abs(offset) <= _WIDEST_ZONE and not offset % _ZONE_STEP
        return False
    if time["mark"] != ":" or before.endswith(("+", "-")):  # a price, a zone's offset or the end of a range
        return False
    around = before + text[time.start() : time.end() + _NEAR]
    return any(
        (now.tm_hour, now.tm_min) == (hour, minute)
        and bool((alone and minute % 5) or str(now.tm_year) in around or _SAYS_NOW.search(around))
        for now in (localtime(moment), gmtime(moment))
    )


class ClockCheck:
    """Looks at tools and system prompts only: a time in a message is harmless for as long as it stays there."""

    def __init__(self) -> None:
        self._looked_at: set[tuple[int, int]] = set()
        self._minute = 0
        self._suspects: dict[int, Finding] = {}
        """A finding for each place that held the time, by the digest of its block."""

    def add(self, turn: Turn, moments: Sequence[float]) -> None:
        """`moments` are what the sender's clock may have said."""
        prompt, minute = turn.prompt, int(moments[0] // 60)
        if minute != self._minute:
            self._minute, self._looked_at = minute, set()
        setup = (prompt.setup, min(prompt.last_marked, prompt.messages_start))
        if setup in self._looked_at or prompt.route.counts_tokens:
            return
        self._looked_at.add(setup)
        for _, block in _cached(prompt, Tier.SYSTEM):
            if block.digest in self._suspects and all(_position(_text_of(block), at) is None for at in moments):
                del self._suspects[block.digest]  # it has outlived its minute, so it is no clock
        found = next(filter(None, (find_time(prompt, moment, Tier.SYSTEM) for moment in moments)), None)
        if found and all(prompt.pointer(found[0]) != it.pointer for it in self._suspects.values()):
            self._suspects.setdefault(prompt.blocks[found[0]].digest, _finding(turn, *found))

    def findings(self, reported: Sequence[Finding]) -> list[Finding]:
        """The suspected clocks, except those that a finding in `reported` has already shown to change."""
        proven = [f"{finding.pointer}/" for finding in reported if finding.cause == "clock"]
        return [it for it in self._suspects.values() if not any(at.startswith(f"{it.pointer}/") for at in proven)]


def _finding(turn: Turn, index: int, position: int) -> Finding:
    block, tier = turn.prompt.blocks[index], turn.prompt.tier(index)
    text = _text_of(block)
    part = "a tool's definition" if tier == Tier.TOOLS else "the system prompt"
    finding = Finding(
        rule=RULE,
        severity="warning",
        request=turn.exchange.request,
        origin=turn.exchange.origin,
        pointer=turn.prompt.pointer(index),
        message=f"{part} holds the present time, so the cache is lost each time that it moves on",
        fix="give the date alone, or put the time in the newest user message and leave it there",
        fault=tier.name.lower(),
        cause="clock",
        quotes=(("sent", text[max(position - _NEAR // 2, 0) : position + _NEAR // 2]),),
        clue=replace(Clue.at(position, text, text), tool=block.ref or ""),
    )
    return finding if block.text is None else replace(finding, character=position)
