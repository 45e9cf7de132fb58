"""The fake provider as a test sees it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self

from msgspec.structs import replace

from ..capture.sent import SentBody
from ..config import Settings
from ..engine.audit import audit
from ..model import Exchange, Finding, Report, Usage
from ..render import Extras
from ..render.failure import assertion_error
from ..render.text import render_finding, render_problem
from ..rules import Mode
from ..wall_clock import AppClock, shown_time
from .app import App
from .core import Provider
from .environment import client_variables
from .listener import Listener
from .request_log import RequestLog, check_ratio
from .script import LATENCY, MAX_TURNS, Script


class Transcript(RequestLog):
    def __init__(self) -> None:
        super().__init__()
        self.exchanges: list[Exchange] = []
        self._rejections: dict[tuple[str, str], Finding] = {}

    def rejected(self, findings: tuple[Finding, ...]) -> None:
        for finding in findings:
            self._rejections.setdefault((finding.rule, finding.fault), finding)

    def refusals(self) -> str:
        """Why requests were refused, if any were."""
        findings = map(render_finding, self._rejections.copy().values())
        return "\n\n".join((*findings, *map(render_problem, self._problems.copy().values())))

    def finished(self, exchange: Exchange) -> None:
        super().finished(exchange)
        self.exchanges.append(exchange)


_ONE_SHOTS = "if these questions are never followed up, pass one_shots=True"


class CacheServer:
    """A provider on loopback, with an empty cache and a clock that stands still. Use it as a context manager."""

    def __init__(
        self,
        settings: Settings = Settings(),
        *,
        review: Callable[[Report], Report] = lambda report: report,
        port: int = 0,
    ) -> None:
        """`review` turns each report into the one that an assertion goes by. `port` is used if it is free."""
        self._settings = settings
        self.review = review
        self.request_log = Transcript()
        self._app_clock = AppClock()
        mode = Mode(sizes=settings.check_minimum_size)
        self.provider = Provider(settings, mode, self.request_log, self._app_clock.readings)
        self.provider.runaway.is_one_test = True
        started = float(int(shown_time()))
        self._app = App(self.provider, clock=lambda: started)
        try:
            self._listener = Listener(self._app, port)
        except OSError:
            self._listener = Listener(self._app, port=0)
        self.port = self._listener.port
        self.url = self._listener.url

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.stop()
        self._app_clock.close()

    @property
    def env(self) -> dict[str, str]:
        """The variables that point clients here, with dummy keys. Add them to a subprocess's environment."""
        return client_variables(self.url)

    @property
    def minimum_sizes(self) -> bool:
        """Whether a prefix under the model's minimum goes uncached. Test prompts are tiny, so it is off unless set."""
        return self.provider.minimum_sizes

    @minimum_sizes.setter
    def minimum_sizes(self, applied: bool) -> None:
        self.provider.minimum_sizes = applied

    def script(
        self,
        tool_turns: int = 0,
        *,
        parallel_calls: int = 1,
        thinking: bool = False,
        tools: Sequence[str] | Mapping[str, Mapping[str, Any] | str | None] = (),
        text: str | None = None,
        latency: float = LATENCY,
        steps: Sequence[str | Mapping[str, Any]] = (),
        rules: Sequence[Mapping[str, Any]] = (),
        max_turns: int = MAX_TURNS,
    ) -> None:
        """Answer each question with `tool_turns` turns of tool calls, and then with `text`, or made-up words.

        The request's first tool is called, with arguments made up from its schema. `tools` names others to call in
        rotation, or maps names to arguments. Cold requests within `latency` seconds of each other all write.
        `steps` say what happens to the next requests, one by one, and `rules` what happens to every request of a kind.
        A conversation is stopped once it has gone `max_turns` turns beyond its tool turns.
        """
        script = Script.parse(
            {"tool_turns": tool_turns, "parallel_calls": parallel_calls, "thinking": thinking, "tools": tools}
            | {"text": text, "latency": latency, "steps": steps, "rules": rules, "max_turns": max_turns}
        )
        with self._app.lock:
            self.provider.player.load(script)

    def advance(self, seconds: float, *, app_clock: bool = True) -> None:
        """Move the provider's clock on, so that entries age, and with it the one that code in this process reads."""
        self._app.advance(seconds)
        if app_clock:
            self._app_clock.advance(seconds)

    @property
    def requests(self) -> list[SentBody]:
        """The bodies that were served or rejected, in order."""
        return [SentBody(exchange) for exchange in self.request_log.exchanges.copy()]

    @property
    def usage(self) -> Usage:
        """The sum of every answer's."""
        return self.request_log.usage

    def report(self, *, ignore: str | Iterable[str] = (), one_shots: bool = False) -> Report:
        """The findings so far. The arguments are those of `assert_cached`."""
        rules = (ignore,) if isinstance(ignore, str) else tuple(ignore)
        # A question may go unmarked behind a shared prefix, and only a read shows that one is shared.
        one_shots = one_shots and bool(self.usage.cache_read)
        return self.judged(Mode(demands_marker=True, one_shots=one_shots, sizes=self.minimum_sizes, ignore=rules))

    def judged(self, mode: Mode) -> Report:
        with self._app.lock:
            report = audit(self.request_log.exchanges, self._settings, replace(mode, one_test=True))
            return self.provider.complete(report, mode.ignore)

    def take(self, path: str, headers: Mapping[str, str], body: bytes) -> None:
        """Serve a request that was sent to another process."""
        self._app.respond("POST", path, headers, body)

    def assert_cached(
        self,
        min_hit_ratio: float | None = None,
        *,
        ignore: str | Iterable[str] = (),
        one_shots: bool = False,
        strict: bool | None = None,
    ) -> Report:
        """Fail for an error finding, a refused request, no request at all, or a hit ratio under `min_hit_ratio`.

        Every final message must be marked, unless `one_shots` allows questions that are never followed up.
        """
        __tracebackhide__ = True
        check_ratio(min_hit_ratio)
        report = self.review(self.report(ignore=ignore, one_shots=one_shots))
        failures = self._shortfalls(min_hit_ratio) if report.requests else ()
        if failures or report.exit_code(self._settings.strict if strict is None else strict):
            notes = (_ONE_SHOTS,) if report.errors and not self.report(ignore=ignore, one_shots=True).errors else ()
            raise assertion_error(report, Extras(failures=failures, notes=notes, text=self.request_log.totals()))
        return report

    def _shortfalls(self, min_hit_ratio: float | None) -> tuple[str, ...]:
        """Why the run fails, other than for a finding."""
        if not any(exchange.reply and exchange.reply.usage for exchange in self.request_log.exchanges):
            return ("no request was answered, so nothing was cached",)
        return *self.request_log.shortfall(min_hit_ratio), *self.provider.shortfall()
