"""What the `cache_scenario` fixture gives a test. Apart from the fixture, which the idle plugin imports."""

import json
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NoReturn
from urllib.parse import urlsplit

import pytest
from msgspec.structs import asdict, replace

from ..builders.seeds import seed_that_reorders
from ..errors import InputError, unknown
from ..jsonio import dumps
from ..model import Report
from ..paths import shortened
from ..provider.script import MAX_TURNS, Script
from ..provider.server import CacheServer
from ..render import Extras
from ..render.failure import assertion_error
from ..scenarios import MODE, SCENARIOS
from ..scenarios.application import Application
from ..scenarios.conversing import Conversing, Unreached
from ..scenarios.outcomes import NO_TOOLS, by_cause, cause_of, outcome_of
from . import restart
from .markers import read_markers
from .scenario_summary import ScenarioNotes
from .settings import settings_of
from .verdict import fail_with

_MAX_TURNS = 100
"""The kit asks the questions here, so it knows that no conversation is meant to be as long as this."""


class CacheScenario:
    def __init__(self, request: pytest.FixtureRequest, server: CacheServer) -> None:
        if request.param not in SCENARIOS:
            fail_with(unknown("scenario", str(request.param), SCENARIOS))
        self._scenario = SCENARIOS[request.param]
        self.name = self._scenario.name
        self.about = self._scenario.about
        self._item = request.node
        self._server = server
        self._mode = MODE
        self.notes = ScenarioNotes(self._item, self.name)

    def assert_cached(
        self,
        start: Callable[..., object],
        *,
        tools: Sequence[str] | Mapping[str, Mapping[str, Any] | str | None] | None = None,
        ignore: str | Iterable[str] = (),
        strict: bool | None = None,
    ) -> None:
        """Put the application through this scenario, and fail if it loses the cache. Its tools really run.

        `start` is called for each conversation, with `user` and `model` if it has those parameters, and returns a
        function that takes what the user says, or yields it and then cleans up. Either may be async. `tools` names the
        harmless ones to call, or maps them to arguments; by default the first is called, and with `[]` none is.
        """
        __tracebackhide__ = True
        try:
            rules = (*([ignore] if isinstance(ignore, str) else ignore), *read_markers(self._item).ignore)
            self._mode = replace(self._mode, ignore=rules)
            conversing = self._prepare(Application(start), tools)
            self._play(conversing)
            report = self._server.review(self._server.judged(self._mode))
        except Unreached as error:
            self.notes.stop_test(str(error))
            raise pytest.fail.Exception(str(error), pytrace=False) from error.__cause__
        except InputError as error:
            self._fail(str(error))
        self._conclude(report, conversing, settings_of(self._item.config).strict if strict is None else strict)

    def _prepare(self, application: Application, tools: object) -> Conversing:
        if reason := self.notes.why_stopped():
            self._fail(reason)
        player, has_tools = self._server.provider.player, tools is None or bool(tools)
        if self._scenario.needs_tools and not has_tools:
            self._skip(NO_TOOLS)
        if self._scenario.differ_in == "model" and not application.models():
            self._skip("to try each Claude model, let the function that starts a conversation take one as `model`")
        own = Script.parse(asdict(player.script) | ({"tools": tools} if tools else {}))
        own = replace(own, max_turns=_MAX_TURNS) if own.max_turns == MAX_TURNS else own
        player.load(self._scenario.script(own, has_tools=has_tools, asks_questions=True))
        self._server.minimum_sizes = False
        return Conversing(self._scenario, application, self._server)

    def _play(self, conversing: Conversing) -> None:
        if restart.question_for(self._item):
            conversing.open()
            restart.answer(self._item, {"requests": self._sent(), "places": self._places()})
        conversing.play()
        if self._scenario.differ_in == "process" and conversing.gave_up is None:
            self._serve_child()

    def _serve_child(self) -> None:
        """The child has a provider of its own, as its fixtures expect. This one is then sent the same requests."""
        exchanges = self._server.request_log.exchanges
        try:
            child = restart.ask_restarted(self._item, True, hash_seed=seed_that_reorders(exchanges))
        except restart.RestartFailed as error:
            self._skip(str(error))
        self._mode = replace(self._mode, restarted_at=exchanges[-1].request + 1)
        for path, betas, body in child["requests"]:
            for theirs, ours in zip(child["places"], self._places(), strict=True):
                body = body.replace(theirs, ours)
            self._server.take(path, {"anthropic-beta": betas}, body.encode())

    def _sent(self) -> list[tuple[str, str, str]]:
        return [
            (urlsplit(it.url).path, ",".join(it.caller.betas if it.caller else ()), dumps(it.body).decode())
            for it in self._server.request_log.exchanges
        ]

    def _places(self) -> list[str]:
        """What pytest makes anew for a child, where production would have the same as before, spelled as in JSON."""
        fixtures = self._item.funcargs
        base = fixtures["tmp_path_factory"].getbasetemp() if "tmp_path_factory" in fixtures else None
        folders = filter(None, (fixtures.get("tmp_path"), base))
        return [*(json.dumps(str(folder))[1:-1] for folder in folders), self._server.url]

    def _conclude(self, report: Report, conversing: Conversing, strict: bool) -> None:
        __tracebackhide__ = True
        scenario, provider, error = self._scenario, self._server.provider, conversing.gave_up
        if provider.runaway.reason:
            self.notes.stop_test(provider.runaway.reason)
            fail_with(provider.runaway.reason)
        if scenario.may_give_up:
            report.problems.clear()  # a request that is malformed only here, such as a prefill, is a way to give up
        report.findings = by_cause(scenario, report)
        if causes := [cause_of(it, report) for it in report.failures(strict)] + [it.message for it in report.problems]:
            self.notes.failed(causes)
            extras = Extras(text=self._server.request_log.totals(), notes=(f"to repeat it: {self._rerun()}",))
            raise assertion_error(report, extras)
        report.findings = [it for it in report.findings if self.notes.is_new_warning(cause_of(it, report))]
        outcome = outcome_of(scenario, provider, self._server.request_log, conversing.how_it_gave_up)
        if outcome.outcome == "skipped":
            self._skip(outcome.reason)
        if error:
            self.notes.failed([f"{type(error).__name__} {error}"])
            error.add_note(f"in scenario {self.name}: {self.about}")
            if provider.player.has_called_tools:
                error.add_note("to choose the tools that are called, and their arguments, pass tools={name: arguments}")
            raise error
        if outcome.outcome == "failed":
            self._fail(outcome.reason)

    def _rerun(self) -> str:
        file = shortened(self._item.path, self._item.config.invocation_params.dir)
        return shlex.join(["pytest", f"{file}::{self._item.nodeid.partition('::')[2]}"])

    def _fail(self, message: str) -> NoReturn:
        self.notes.failed([message])
        fail_with(message)

    def _skip(self, reason: str) -> NoReturn:
        __tracebackhide__ = True
        self.notes.skipped(reason)
        pytest.skip(reason)

    def __repr__(self) -> str:
        return f"<scenario {self.name}>"
