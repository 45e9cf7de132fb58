"""`serve`: the fake provider as a process, for clients in any language."""

import argparse
import signal
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Self

from msgspec.structs import asdict

from ..config import Settings
from ..errors import InputError
from ..model import Finding, Problem, Report
from ..provider.app import App
from ..provider.core import Provider
from ..provider.listener import Listener
from ..provider.recorder import Recorder
from ..provider.request_log import RequestLog, check_ratio
from ..provider.script import LATENCY, Script
from ..provider.terms import Refusal
from ..render import NO_EXTRAS, Extras, text
from . import common, console

# Ctrl-Break is the one that a parent process can send on Windows.
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGBREAK") if hasattr(signal, name)]
NOTHING_CAME = (
    "no request reached the fake provider. The command's client must take its base URL from the environment, "
    "such as ANTHROPIC_BASE_URL, and its tests must not be skipped or answered from a cache"
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=0, metavar="N", help="0 picks a free one (default)")
    parser.add_argument("--min-hit-ratio", type=float, metavar="R", help="fail below this share, from 0 to 1")
    parser.add_argument("--record", metavar="FILE", help="write the requests to a log that `check` and `replay` read")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    parser.add_argument(
        "--no-minimum-sizes", action="store_true", help="cache a prefix even if it is under the model's minimum"
    )
    common.add_rule_options(parser)
    common.add_output_options(parser)
    script = parser.add_argument_group("script", "How each question is answered.")
    script.add_argument("--script", metavar="FILE", help="a JSON file of steps and rules, which these options amend")
    script.add_argument("--tool-turns", type=int, metavar="N", help="turns of tool calls before the answer")
    script.add_argument("--parallel-calls", type=int, metavar="N", help="calls in each of those turns")
    script.add_argument(
        "--thinking", action="store_true", default=None, help="start each turn with a signed thinking block"
    )
    script.add_argument(
        "--tool",
        action="append",
        dest="tools",
        metavar="NAME",
        help="a tool to call; may be repeated (default: the request's first)",
    )
    script.add_argument(
        "--latency",
        type=float,
        metavar="SECONDS",
        help=f"how long a cold request waits for others that started with it (default: {LATENCY})",
    )


def script_of(args: argparse.Namespace) -> Script:
    script = Script.load(args.script) if args.script else Script()
    names = ("tool_turns", "parallel_calls", "thinking", "tools", "latency")
    return Script.parse(asdict(script) | {name: vars(args)[name] for name in names if vars(args)[name] is not None})


class _PrintingLog(RequestLog):
    """Prints each fault when it first shows. Later requests can still clear one, so the report has the last word."""

    def __init__(self, args: argparse.Namespace) -> None:
        super().__init__()
        self._quotes = args.quotes is not False
        self._to_stderr = args.format != "text"
        self._shown: set[tuple[str, str, str]] = set()
        self._losses: Counter[str] = Counter()

    def found(self, findings: tuple[Finding, ...]) -> None:
        for finding in findings:
            if (fault := (finding.rule, finding.fault, finding.severity)) not in self._shown:
                self._shown.add(fault)
                console.write(text.render_finding(finding, self._quotes) + "\n", error=self._to_stderr, colour=True)

    def suspected(self, losses: tuple[Finding, ...], report: Callable[[], Report]) -> None:
        """Pricing serves the whole run again, so it is done only when a rule's count of losses has doubled."""
        rules = {loss.rule for loss in losses}
        self._losses.update(rules)
        if any(self._losses[rule].bit_count() == 1 for rule in rules):
            self.found(tuple(report().findings))

    def refused(self, number: int, refusal: Refusal) -> Problem | None:
        if problem := super().refused(number, refusal):
            console.write(text.render_problem(problem), error=True)
        return problem


class Service:
    """The provider that the options describe. It listens until its `with` block ends. `run` uses it too."""

    def __init__(
        self, args: argparse.Namespace, settings: Settings, request_log: RequestLog, *, records_live: bool = False
    ) -> None:
        check_ratio(args.min_hit_ratio)
        self._args = args
        self._strict = settings.strict
        self._log = request_log
        self._records_live = records_live
        self.provider = Provider(settings, common.mode_of(args, sizes=not args.no_minimum_sizes), request_log)
        self.provider.player.load(script_of(args))
        self._app = App(self.provider)

    def __enter__(self) -> Self:
        with self._app.lock:  # the port comes first, so that a run that cannot start keeps the earlier recording
            try:
                self._listener = Listener(self._app, self._args.port)
            except (OSError, OverflowError) as error:
                raise InputError(f"cannot listen on port {self._args.port}: {error}") from None
            self._log.recorder = Recorder(self._args.record, live=self._records_live) if self._args.record else None
        self.url = self._listener.url
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.stop()
        with self._app.lock:
            self._log.stop_recording()

    def report(self) -> Report:
        with self._app.lock:
            return self.provider.complete(self.provider.audit.report())

    def conclude(
        self, report: Report, failures: Sequence[str] = (), notes: Sequence[str] = (), more: Extras = NO_EXTRAS
    ) -> int:
        """Print and save the report, and give the exit code."""
        shortfall = self._log.shortfall(self._args.min_hit_ratio) if report.requests else []
        unplayed = self.provider.shortfall() if report.requests else []
        notes = (*notes, *(_why_low(report) if shortfall else ()))
        extras = Extras(failures=(*failures, *shortfall, *unplayed), notes=notes, text=self._log.totals()) + more
        common.emit(self._args, report, extras)
        return report.exit_code(self._strict) or int(bool(extras.failures))


def _why_low(report: Report) -> list[str]:
    """Tests are shorter than production, which lowers a hit ratio without any fault."""
    if any(finding.rule == "too-short-to-cache" for finding in report.findings):
        return ["if only your tests' prompts are too short to cache, pass --no-minimum-sizes"]
    if not report.findings:
        return ["no fault was found; what is sent for the first time cannot be read, so few turns give a low ratio"]
    return []


def run(args: argparse.Namespace, settings: Settings) -> int:
    with Service(args, settings, _PrintingLog(args), records_live=True) as service:
        _announce_and_wait(service.url)
    report = service.report()
    if (report.findings or report.problems) and args.format == "text":
        console.write("Stopped. Over the whole run:\n")
    return service.conclude(report)


def _announce_and_wait(url: str) -> None:
    """Whoever reads the URL may send a signal at once, so the handlers come first."""
    with suppress(KeyboardInterrupt):
        for number in _STOP_SIGNALS:
            signal.signal(number, _stop)
        console.write(url)
        while True:
            time.sleep(0.2)  # a signal that another thread receives does not end a sleep


def _stop(*_: object) -> None:
    # A second signal, as when a wrapper forwards one that the whole group got, must not cost the report.
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda *_: None)
    raise KeyboardInterrupt
