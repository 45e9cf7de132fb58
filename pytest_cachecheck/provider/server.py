"""The fake provider as a test sees it."""

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from ..audit import Mode, audit
from ..config import Settings
from ..errors import InputError
from ..jsonio import thaw
from ..model import Exchange, Report, Usage
from .core import Provider
from .desk import Desk
from .environment import client_variables
from .ledger import Ledger
from .listener import Listener
from .script import Script


class _Recording(Ledger):
    def __init__(self) -> None:
        super().__init__()
        self.exchanges: list[Exchange] = []

    def finished(self, exchange: Exchange) -> None:
        super().finished(exchange)
        self.exchanges.append(exchange)


class CacheServer:
    """A provider on loopback, with an empty cache and a clock that stands still. Use it as a context manager."""

    def __init__(self, settings: Settings = Settings()) -> None:
        self._settings = settings
        self._ledger = _Recording()
        self._provider = Provider(settings, Mode(sizes=settings.check_minimum_size), self._ledger)
        started = float(int(time.time()))
        self._desk = Desk(self._provider, clock=lambda: started)
        self._listener = Listener(self._desk, port=0)
        self.port = self._listener.port
        self.url = self._listener.url

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.stop()

    @property
    def env(self) -> dict[str, str]:
        """The variables that point clients here, with dummy keys. Add them to a subprocess's environment."""
        return client_variables(self.url)

    @property
    def minimum_sizes(self) -> bool:
        """Whether a prefix under the model's minimum goes uncached. Test prompts are tiny, so it is off unless set."""
        return self._provider.minimum_sizes

    @minimum_sizes.setter
    def minimum_sizes(self, applied: bool) -> None:
        self._provider.minimum_sizes = applied

    def script(
        self,
        tool_turns: int = 0,
        *,
        parallel_calls: int = 1,
        thinking: bool = False,
        tools: Sequence[str] | Mapping[str, Mapping[str, Any] | None] = (),
        text: str = "Done.",
    ) -> None:
        """Answer each question with `tool_turns` turns of tool calls, and then with `text`.

        The request's first tool is called, with arguments made up from its schema. `tools` names others to call in
        rotation, or maps names to arguments.
        """
        self._provider.script = Script.parse(
            {"tool_turns": tool_turns, "parallel_calls": parallel_calls, "thinking": thinking}
            | {"tools": tools, "text": text}
        )

    def advance(self, seconds: float) -> None:
        """Move the provider's clock on, so that entries age."""
        self._desk.advance(seconds)

    @property
    def requests(self) -> list[dict[str, Any]]:
        """The bodies that were served or rejected, in order."""
        return [thaw(exchange.body) for exchange in self._ledger.exchanges.copy()]

    @property
    def usage(self) -> Usage:
        """The sum of every answer's."""
        return self._ledger.usage

    def report(self, *, ignore: Iterable[str] = ()) -> Report:
        """The findings so far.

        A request may leave its last message unmarked on purpose, as one of many behind a shared prefix. Only
        cache reads can show that, so without any, every final message must be marked.
        """
        with self._desk.lock:
            rules = (ignore,) if isinstance(ignore, str) else tuple(ignore)
            mode = Mode(outright=not self.usage.cache_read, sizes=self.minimum_sizes, ignore=rules)
            return self._ledger.complete(audit(self._ledger.exchanges, self._settings, mode))

    def assert_cached(
        self, min_hit_ratio: float | None = None, *, ignore: Iterable[str] = (), strict: bool | None = None
    ) -> Report:
        """Fail for an error finding, a refused request, no request at all, or a hit ratio under `min_hit_ratio`."""
        __tracebackhide__ = True
        from ..render import Extras
        from ..render.text import render_report

        if min_hit_ratio is not None and not 0 <= min_hit_ratio <= 1:
            raise InputError("min_hit_ratio is a share of the prompt's tokens, from 0 to 1")
        report = self.report(ignore=ignore)
        failures = tuple(self._shortfalls(min_hit_ratio)) if report.requests else ()
        if failures or report.exit_code(self._settings.strict if strict is None else strict):
            raise AssertionError(render_report(report, Extras(failures=failures, text=self._ledger.totals())))
        return report

    def _shortfalls(self, min_hit_ratio: float | None) -> Iterable[str]:
        answers = [exchange.reply for exchange in self._ledger.exchanges if exchange.reply and exchange.reply.usage]
        if not answers:
            yield "no request was answered, so nothing was cached"
            return
        if min_hit_ratio and self.usage.hit_ratio < min_hit_ratio:
            yield f"the hit ratio is {self.usage.hit_ratio:.1%}, under the required {min_hit_ratio:.1%}"
        called = any(block["type"] == "tool_use" for reply in answers for block in reply.content or ())
        if self._provider.script.tool_turns and not called:
            yield "the script has tool turns, but no request offered a tool that it could call"
