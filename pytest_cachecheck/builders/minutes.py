"""Exposes a clock in the prompt of a builder whose clock cannot be set: a command.

A suite or a replay ends within a minute, so such a clock looks like fixed text. The first time that a cached prefix
holds the present time, the builder is asked again once the minute has turned. If the time has moved, it is a clock,
and from then on it is made to show what a Python builder's would. So there is one wait, and the verdict on a
conversation does not depend on whether it was the one that waited.
"""

import re
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from msgspec.structs import replace

from .. import dialects
from ..capture.times import TIME, may_be_between
from ..jsonio import Json, parts_of, slice_value, thaw
from ..wall_clock import real_time
from . import Builder, BuilderInput, Built


def build_on_the_clock(builder: Builder, call: BuilderInput) -> Built:
    """As `builder.build`, and a clock in the cached prefix shows `call.clock` even if the builder is a command."""
    if builder.follows_clock or call.clock is None or builder.shows_minutes is False:
        return builder.build(call)
    built, times = _ask(builder, call)
    if not times.in_prefix(built):
        return built
    if builder.shows_minutes is None:
        first = built
        _wait_for_the_next_minute()
        built, times = _ask(builder, call)
        builder.shows_minutes = times.in_prefix(built) and _prefix(first) != _prefix(built)
    return times.moved(built, call.clock) if builder.shows_minutes else built


def _ask(builder: Builder, call: BuilderInput) -> tuple[Built, "_PresentTimes"]:
    asked = real_time()
    built = builder.build(call)
    return built, _PresentTimes(asked, real_time(), thaw(call.request))


def _wait_for_the_next_minute() -> None:
    seconds = 60 - real_time() % 60
    print(f"the cached prefix holds the present time; asking again in {seconds:.0f} s", file=sys.stderr, flush=True)
    time.sleep(seconds + 0.1)


class _PresentTimes:
    """Finds the times in an answer that were the present while it was built."""

    def __init__(self, start: float, end: float, request: Json) -> None:
        self._start, self._end = start, end
        self._request = request

    def in_prefix(self, built: Built) -> bool:
        """Whether the builder added one, and the cached prefix has one. Nearly every answer is spared the parsing."""
        given, sent = Counter(_strings(self._request)), Counter(_strings(built.body))
        added = self._count((sent - given).elements()) - self._count((given - sent).elements())
        return added > 0 and self._count(_prefix(built)) > 0

    def moved(self, built: Built, clock: float) -> Built:
        def move(match: re.Match[str]) -> str:
            if not self._is_present(match):
                return match[0]
            return str(int(clock)) if match["epoch"] else time.strftime(f"%H{match['mark']}%M", time.gmtime(clock))

        return replace(built, body=_with_strings(built.body, lambda text: TIME.sub(move, text)))

    def _count(self, texts: Iterable[str]) -> int:
        return sum(self._is_present(match) for text in texts for match in TIME.finditer(text))

    def _is_present(self, match: re.Match[str]) -> bool:
        return may_be_between(match, self._start, self._end)


def _prefix(built: Built) -> list[str]:
    """The strings of every block up to the last breakpoint."""
    body = slice_value(built.body | {"model": "claude"})
    if (route := dialects.route(built.url, body)) is None:
        return []
    prompt = dialects.parse(route, body)
    return [text for block in prompt.blocks[: prompt.last_marked + 1] for text in _strings(block.value)]


def _strings(value: object) -> Iterator[str]:
    return (part for part in parts_of(value) if isinstance(part, str))


def _with_strings(value: Any, convert: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _with_strings(field, convert) for key, field in value.items()}
    if isinstance(value, list):
        return [_with_strings(item, convert) for item in value]
    return convert(value) if isinstance(value, str) else value
