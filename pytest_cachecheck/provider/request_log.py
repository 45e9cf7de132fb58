"""What the provider has seen besides findings. `serve` and `CacheServer` each add what they need to it."""

from collections.abc import Callable, Mapping

from ..engine.meter import Meter
from ..errors import InputError
from ..model import Exchange, Finding, Problem, Report, Usage
from ..words import percent_rounded_down
from .recorder import Recorder
from .terms import Abandoned, Refusal

_MOST_PROBLEMS = 100


def check_ratio(min_hit_ratio: float | None) -> None:
    if min_hit_ratio is not None and not 0 <= min_hit_ratio <= 1:
        raise InputError("the least hit ratio is a share of the prompt's tokens, from 0 to 1")


class RequestLog:
    def __init__(self) -> None:
        self.usage = Usage()
        self.other_traffic = 0
        self._problems: dict[str, Problem] = {}
        self._abandoned = 0
        self.recorder: Recorder | None = None
        self.meter: Meter | None = None

    def arrived(self, target: str, headers: Mapping[str, str]) -> None:
        if self.recorder:
            self.recorder.note_credentials(target, headers)

    def rejected(self, findings: tuple[Finding, ...]) -> None:
        """A request got a 400 for these, whatever the settings ignore."""

    def found(self, findings: tuple[Finding, ...]) -> None:
        """A request raised these. The audit keeps them."""

    def suspected(self, losses: tuple[Finding, ...], report: Callable[[], Report]) -> None:
        """A request raised these, which only their price can make findings. `report` prices the run so far."""

    def finished(self, exchange: Exchange) -> None:
        if exchange.reply and exchange.reply.usage:
            self.usage += exchange.reply.usage
        if self.recorder:
            self.recorder.write(exchange)

    def stop_recording(self) -> None:
        recorder, self.recorder = self.recorder, None
        try:
            if recorder:
                recorder.close()
        except InputError as error:
            self._problems[error.message] = Problem.of(error)

    def refused(self, number: int, refusal: Refusal) -> Problem | None:
        """No finding accounts for this refusal, and yet it must not leave the run green. Gives the problem, if new."""
        if isinstance(refusal, Abandoned):
            self._abandoned += 1
            return None
        # Clients recover from an error that has a code, by design.
        if refusal.code or refusal.message in self._problems or len(self._problems) >= _MOST_PROBLEMS:
            return None
        problem = Problem(f"request {number + 1} got a {refusal.status}: {refusal.message}")
        self._problems[refusal.message] = problem
        return problem

    def complete(self, report: Report) -> Report:
        """The engine's report, with what never reached the engine."""
        report.problems += self._problems.values()
        report.other_traffic += self.other_traffic
        if self._abandoned:
            report.not_judged["an upload that its client gave up"] += self._abandoned
        return report

    def shortfall(self, min_hit_ratio: float | None) -> list[str]:
        if min_hit_ratio and self.usage.hit_ratio < min_hit_ratio:
            ratio = percent_rounded_down(self.usage.hit_ratio)
            return [f"the hit ratio is {ratio}, under the required {min_hit_ratio:.1%}"]
        return []

    def totals(self) -> str:
        used = self.usage
        counts = f"{used.cache_read:,} read, {used.cache_write:,} written, {used.input:,} fresh"
        return f"hit ratio {used.hit_ratio:.1%} (estimated tokens: {counts})" if used.prompt else ""
