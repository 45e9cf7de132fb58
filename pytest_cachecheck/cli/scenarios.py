"""`run --scenarios`: starts a command for each scenario, and reports each cause once."""

import argparse
import os
import re
import shlex
import subprocess
from collections.abc import Iterator
from tempfile import TemporaryFile
from uuid import uuid4

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from ..builders.seeds import seed_that_reorders
from ..config import Settings
from ..engine.audit import audit
from ..errors import InputError
from ..facts import FACTS
from ..model import Finding, Report
from ..processes import Supervision, find_program, run_to_the_end
from ..provider.environment import client_variables
from ..provider.server import Transcript
from ..render import Extras
from ..scenarios import MODE, SCENARIOS, Scenario
from ..scenarios.application import USUAL_MODEL
from ..scenarios.outcomes import NO_TOOLS, Outcome, by_cause, cause_of, outcome_of
from . import common, console, serve
from .command_baseline import CommandBaseline

_DECIDED_BY_SCENARIOS = ("tool_turns", "parallel_calls", "thinking", "latency", "min_hit_ratio")
_LAST_LINES = 30
_PLAIN_WORD = re.compile(r"(?:[\w.:/@=-]|\{\w+\})+")


class _Ending(Struct):
    """How the last start of the command that failed in a scenario ended."""

    status: int = 0
    output: str = ""
    models: list[str] = []
    """The models for which the command failed, where each start has another model."""
    restarted_at: int | None = None


def run(args: argparse.Namespace, settings: Settings) -> int:
    chosen = [SCENARIOS[name] for name in dict.fromkeys(args.scenario or SCENARIOS)]
    for option in _DECIDED_BY_SCENARIOS:
        if vars(args)[option] is not None:
            raise InputError(f"--{option.replace('_', '-')} does not go with scenarios, which each have their own")
    if args.record and len(chosen) > 1:
        raise InputError("--record takes the requests of one scenario, which --scenario NAME picks")
    args.no_minimum_sizes = not MODE.sizes
    scenarios = _Scenarios(args, settings)
    for scenario in chosen:
        if not scenarios.play(scenario):
            break
    return scenarios.conclude()


class _Scenarios:
    def __init__(self, args: argparse.Namespace, settings: Settings) -> None:
        self._args = args
        self._settings = settings
        self._argv = find_program(args.command)
        self._own_script = serve.script_of(args)
        self._report = Report()
        self._baseline = CommandBaseline(args, settings)
        self._reviews: list[Extras] = []
        self._failures: tuple[str, ...] = ()
        self._notes: tuple[str, ...] = ()
        self._outcomes: list[Outcome] = []
        self._first_with: dict[tuple[str, str], str] = {}
        """The scenario that showed each cause, at each severity."""
        self._status = 0

    def play(self, scenario: Scenario) -> bool:
        """Whether the other scenarios are worth playing."""
        if reason := self._why_inapplicable(scenario):
            self._note(Outcome(scenario.name, "skipped", reason))
            return True
        log = Transcript()
        log.meter = self._baseline.new_meter()
        service = serve.Service(self._args, self._settings, log)
        provider = service.provider
        provider.player.load(scenario.script(self._own_script, has_tools=not self._args.no_tools, asks_questions=False))
        with service:
            ending = self._run_command(scenario, service, log)
        chosen = common.mode_of(self._args)
        mode = replace(MODE, select=chosen.select, ignore=chosen.ignore, restarted_at=ending.restarted_at)
        report = provider.complete(audit(log.exchanges, self._settings, mode))
        if scenario.may_give_up:
            report.problems.clear()  # a request that is malformed only here, such as a prefill, is a way to give up
        models = f" for {', '.join(ending.models)}" if ending.models else ""
        gave_up = f"the command exited with status {ending.status}{models}" if ending.status else ""
        outcome = outcome_of(scenario, provider, log, gave_up)
        if not (report.requests or report.problems or gave_up):
            return self._stop(scenario, serve.NOTHING_CAME, 3)
        report, reviewed = self._baseline.review(
            report, log.meter, whole=outcome.outcome != "failed", part=scenario.name
        )
        self._reviews.append(reviewed)
        faults = self._add_findings(scenario, report) + ["cost-increase"] * bool(reviewed.failures)
        if provider.runaway.reason:
            return self._stop(scenario, outcome.reason, 1)
        if outcome.outcome == "failed" or (ending.status and self._args.scenario):
            console.write(ending.output, error=True)
        elif ending.status and outcome.outcome == "skipped":
            self._notes = ("to see why the command exited in a scenario, pass --scenario NAME",)
        if outcome.outcome == "failed":
            return self._stop(scenario, outcome.reason, ending.status or 1)
        self._note(Outcome(scenario.name, "failed", ", ".join(faults)) if faults else outcome)
        return True

    def _why_inapplicable(self, scenario: Scenario) -> str:
        if scenario.needs_tools and self._args.no_tools:
            return NO_TOOLS
        if scenario.differ_in == "model" and _filled(self._argv, "model", "") == self._argv:
            return "the command has no argument {model}"
        return ""

    def _run_command(self, scenario: Scenario, service: serve.Service, log: Transcript) -> _Ending:
        ending, supervision = _Ending(), Supervision()
        service.provider.runaway.interrupt = supervision.must_end.set
        for model, seed in _starts(scenario, log):
            if seed != 1 and log.exchanges and ending.restarted_at is None:
                ending.restarted_at = log.exchanges[-1].request + 1
            argv = _filled(_filled(self._argv, "model", model), "user", str(uuid4()))
            env = os.environ | client_variables(service.url) | {"PYTHONHASHSEED": str(seed)}
            with TemporaryFile() as output:
                streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
                status = run_to_the_end(argv, env, supervision, **streams)
                output.seek(0)
                last_lines = output.read().decode(errors="replace").splitlines()[-_LAST_LINES:]
            if supervision.was_told_to_end:
                raise KeyboardInterrupt
            if status:
                ending.status, ending.output = status, "\n".join(last_lines)
                if scenario.differ_in != "model":
                    break
                ending.models.append(model)
        return ending

    def _add_findings(self, scenario: Scenario, report: Report) -> list[str]:
        """Keep the findings whose cause is new, and name those for which the scenario fails."""
        findings, failing = by_cause(scenario, report), []
        repeat = shlex.join(["pytest-cachecheck", "run", *self._options(scenario), "--", *self._args.command])
        report.findings = []
        for finding in findings:
            cause = cause_of(finding, report)
            first = self._first_with.get((cause, "error")) or self._first_with.setdefault(
                (cause, finding.severity), scenario.name
            )
            if first == scenario.name:  # a command line may hold a prompt, so it is among what only terminals show
                report.findings.append(replace(finding, quotes=(*finding.quotes, ("to repeat", repeat))))
            if finding.severity == "error" or self._settings.strict:
                failing.append(finding.rule if first == scenario.name else f"as in {first}")
        self._report.extend(report)
        return list(dict.fromkeys(failing + [problem.message for problem in report.problems]))

    def _options(self, scenario: Scenario) -> list[str]:
        """The options that a repeat needs, above all so that it calls no other tools."""
        args = self._args
        options = [f"--scenario={scenario.name}", *(f"--tool={name}" for name in args.tools or ())]
        return options + [f"--script={args.script}"] * bool(args.script) + ["--no-tools"] * args.no_tools

    def _note(self, outcome: Outcome) -> None:
        self._outcomes.append(outcome)
        line = f"{outcome.name:<11}{outcome.outcome}{outcome.reason and ': '}{outcome.reason}"
        console.write(line, error=self._args.format != "text")

    def _stop(self, scenario: Scenario, reason: str, status: int) -> bool:
        self._outcomes.append(Outcome(scenario.name, "failed", reason))
        self._failures = (f"in scenario {scenario.name}, {reason}",)
        self._status = status
        return False

    def conclude(self) -> int:
        report, skipped = self._report, [it for it in self._outcomes if it.outcome == "skipped"]
        report.findings.sort(key=Finding.rank)
        is_text = self._args.format == "text"
        # In text, each outcome has had its line already.
        left_out = tuple(f"skipped: scenario {it.name}, since {it.reason}" for it in skipped if not is_text)
        if any(SCENARIOS[it.name].pause for it in self._outcomes):
            left_out += ("not judged: a clock that shows only the hour, since a command's clock cannot be moved",)
        outcomes = {"scenarios": to_builtins(self._outcomes)}
        extras = Extras(failures=self._failures, notes=self._notes, left_out=left_out, json=outcomes)
        extras += self._baseline.combined(self._reviews)
        common.emit(self._args, report, extras)
        return self._status or report.exit_code(self._settings.strict) or int(bool(extras.failures))


def _starts(scenario: Scenario, log: Transcript) -> Iterator[tuple[str, int]]:
    """The model and the hash seed for each start of the command."""
    if scenario.differ_in == "model":
        yield from ((model, 1) for model in FACTS.current_models)
    else:
        yield from [(USUAL_MODEL, 1)] * scenario.conversations
    if scenario.differ_in == "process":
        seed = seed_that_reorders(log.exchanges)
        yield from ((USUAL_MODEL, seed), (USUAL_MODEL, seed + 1))


def _filled(argv: list[str], name: str, value: str) -> list[str]:
    """Braces are common in programs and JSON, so only a plain word, such as `vendor/{model}`, holds a placeholder."""
    placeholder = f"{{{name}}}"
    return [word.replace(placeholder, value) if _PLAIN_WORD.fullmatch(word) else word for word in argv]
