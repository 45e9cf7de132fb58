"""What the provider has seen besides findings. `serve` and `CacheServer` each add what they need to it."""

from ..model import Exchange, Finding, Problem, Report, Usage
from .terms import Refusal

_MOST_PROBLEMS = 100


class RequestLog:
    def __init__(self) -> None:
        self.usage = Usage()
        self.other_traffic = 0
        self._problems: dict[str, Problem] = {}

    def found(self, findings: tuple[Finding, ...]) -> None:
        """A request raised these. The audit keeps them."""

    def finished(self, exchange: Exchange) -> None:
        if exchange.reply and exchange.reply.usage:
            self.usage += exchange.reply.usage

    def refused(self, number: int, refusal: Refusal) -> Problem | None:
        """No finding accounts for this refusal, and yet it must not leave the run green. Gives the problem, if new."""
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
        return report

    def totals(self) -> str:
        used = self.usage
        counts = f"{used.cache_read:,} read, {used.cache_write:,} written, {used.input:,} fresh"
        return f"hit ratio {used.hit_ratio:.1%} (estimated tokens: {counts})" if used.prompt else ""
