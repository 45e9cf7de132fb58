"""A ledger that keeps every exchange, so that a test can have them judged in more ways than one."""

from collections.abc import Iterator

from msgspec.structs import replace

from ..audit import Mode, audit
from ..config import Settings
from ..model import Exchange, Report
from .ledger import Ledger
from .script import Script


class Transcript(Ledger):
    def __init__(self) -> None:
        super().__init__()
        self.exchanges: list[Exchange] = []

    def finished(self, exchange: Exchange) -> None:
        super().finished(exchange)
        self.exchanges.append(exchange)

    def report(self, settings: Settings, mode: Mode, one_shots: bool) -> Report:
        # A question may go unmarked behind a shared prefix, and only a read shows that one is shared.
        outright = not (one_shots and self.usage.cache_read)
        return self.complete(audit(self.exchanges, settings, replace(mode, outright=outright)))

    def shortfalls(self, script: Script, min_hit_ratio: float | None) -> Iterator[str]:
        """Why the run fails, other than for a finding."""
        answers = [exchange.reply for exchange in self.exchanges if exchange.reply and exchange.reply.usage]
        if not answers:
            yield "no request was answered, so nothing was cached"
            return
        if min_hit_ratio and self.usage.hit_ratio < min_hit_ratio:
            yield f"the hit ratio is {self.usage.hit_ratio:.1%}, under the required {min_hit_ratio:.1%}"
        called = any(block["type"] == "tool_use" for reply in answers for block in reply.content or ())
        if script.tool_turns and not called:
            yield "the script has tool turns, but no request offered a tool that it could call"
