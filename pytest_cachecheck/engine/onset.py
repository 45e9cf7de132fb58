"""When a fault in a log began, what changed with it, and what it costs a day."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from ..costs.serving import Served
from ..words import dollars, moment
from .log_fields import only_change
from .profiles import Profile, Sample

_DAY, _HOUR = 86_400, 3600
_BEYOND_CHANCE = 5
"""Strikes that a stretch of traffic would have had at the fault's usual rate. If it had none, the fault was absent."""
_COMPARED_ENTRIES = 8


def onset(struck: Sequence[int], served: Served, profile: Profile, saves: float | None) -> str:
    """`struck` numbers the requests that show the fault, in order. Empty if the log is too short to say anything."""
    start, stop = bisect_left(served.numbers, struck[0]), bisect_right(served.numbers, struck[-1])
    times, requests = served.times, len(served.numbers)
    if len(struck) < _BEYOND_CHANCE or len(times) < requests:
        return ""
    rate = len(struck) / max(stop - start, 1)
    began, ended = start * rate >= _BEYOND_CHANCE, (requests - stop) * rate >= _BEYOND_CHANCE
    seconds = times[-1] - times[start if began else 0]
    figures = [f"hit ratio {served.hit_ratio(0, start):.0%} to {served.hit_ratio(start, stop):.0%}"] if began else []
    if saves and seconds >= _HOUR and not ended:
        figures.append(f"{dollars(saves * _DAY / seconds)} a day")
    if not (figures or ended):
        return ""
    period = f"{'from' if ended else 'since'} {moment(times[start])}" if began else "from the log's start"
    if began and (change := _changed_field(struck, profile.samples)):
        period += f", when `{change[0]}` became {change[1]}"
    if ended:
        period += f", until {moment(times[stop - 1])}"
    return ": ".join(filter(None, (f"{profile.name}, {period}", ", ".join(figures))))


def _changed_field(struck: Sequence[int], samples: list[Sample]) -> tuple[str, str] | None:
    numbers, before = set(struck), [sample for sample in samples if sample.number < struck[0]]
    # The requests just before the first strike may have changed already, with nothing yet to lose.
    usual, faulty = before[len(before) // 2 :], [sample for sample in samples if sample.number in numbers]
    return only_change(*([sample.read() for sample in _spread(some)] for some in (usual, faulty)))


def _spread(samples: list[Sample]) -> list[Sample]:
    return samples[:: len(samples) // _COMPARED_ENTRIES + 1]
