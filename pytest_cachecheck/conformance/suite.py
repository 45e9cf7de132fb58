"""Runs one case through a builder, turn by turn, and says how it went."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from ..builders import Builder, BuilderError, BuilderInput, Built, Unsupported
from ..builders.interface import FIELDS, Interface, listed
from ..builders.minutes import build_on_the_clock
from ..builders.seeds import seed_that_reorders
from ..config import Settings
from ..jsonio import Json
from ..model import Finding, Report
from ..rules import rule_named
from ..wall_clock import shown_time
from .cases import Case
from .judging import CaseCheck
from .needs import NEEDS, check_needs, needs_of

CaseStatus: TypeAlias = Literal["passed", "wrong", "errored", "skipped"]

_HOUR, _DAY = 3600, 86400


class SuiteOptions(Struct, frozen=True, kw_only=True):
    never: tuple[str, ...] = ()
    """Kinds of input that the builder is not given, besides those in the settings."""
    clock: bool = True
    """Move the wall clock between turns."""
    restart: bool = True
    """Restart the builder's process in the cases that ask for it."""

    def __post_init__(self) -> None:
        check_needs(self.never)

    def ruled_out(self, settings: Settings) -> list[str]:
        return list(dict.fromkeys([*settings.never, *self.never]))


def never_given(never: str | Iterable[str], *, takes_raw: bool) -> tuple[str, ...]:
    """`SuiteOptions.never`, from a user's arguments."""
    return listed(never) if takes_raw else (*listed(never), "raw")


class CaseResult(Struct, frozen=True):
    case: Case
    outcome: CaseStatus
    findings: tuple[Finding, ...] = ()
    """Why the case failed; or, if it passed, its warnings."""
    request: Json | None = None
    """The input of the turn that failed."""
    body: Json | None = None
    """What came out for it, if anything did."""
    output: str = ""
    """The builder's traceback or stderr, or its reason for a skip. If it passed: what could not be judged."""
    audited: Report | None = None
    needs: tuple[str, ...] = ()
    """The kinds of input in what the builder takes of the case."""

    @property
    def failed(self) -> bool:
        return self.outcome in ("wrong", "errored")


def ignoring(settings: Settings, rules: str | Iterable[str]) -> Settings:
    """The settings, with more rules turned off."""
    slugs = tuple(rule_named(slug).slug for slug in listed(rules))
    return replace(settings, ignore=settings.ignore + slugs)


def run_case(
    case: Case,
    builder: Builder,
    settings: Settings,
    options: SuiteOptions,
    checker: Callable[[Case, Settings], CaseCheck] = CaseCheck,
) -> CaseResult:
    """Stops at the first turn that fails. Raises InputError if the builder cannot be started."""
    check_needs(settings.never, settings.source)
    start = _just_before_an_hour() if options.clock else None
    try:
        interface = builder.load(start)
    except BuilderError as error:
        return CaseResult(case, "errored", (error.finding(0),), output=error.output)
    taken = replace(case, request=interface.narrowed(case.request))
    needs = needs_of(taken, interface.input)
    if ruled_out := next((name for name in needs if name in options.ruled_out(settings)), None):
        result = CaseResult(case, "skipped", output=f"never {ruled_out}: the builder takes no {NEEDS[ruled_out].noun}")
    elif case.models and "model" not in (interface.takes or FIELDS):
        result = CaseResult(case, "skipped", output="the builder takes no `model`")
    else:
        restart = case.restart and options.restart
        result = _run_turns(taken, builder, checker(taken, settings), start, restart=restart, strict=settings.strict)
    if case.models and result.outcome == "errored":  # to refuse a model is no fault of caching
        result = CaseResult(case, "skipped", output=f"with this model, {result.findings[0].message}")
    return replace(result, case=case, needs=needs)


def _run_turns(
    case: Case, builder: Builder, check: CaseCheck, start: float | None, *, restart: bool, strict: bool
) -> CaseResult:
    try:
        turns = [(request, builder.interface.given(request)) for request in case.requests()]
    except ValueError as reason:
        return CaseResult(case, "skipped", output=str(reason))
    warnings = list[Finding]()
    # One request cannot show a clock, so it is worth no wait.
    build = partial(build_on_the_clock, builder) if case.turns else builder.build
    continues, first_seed = 0, 0
    for turn, (request, given) in enumerate(turns):
        if turn and restart:
            builder.restart(hash_seed=first_seed + turn - 1)
        body = None
        try:
            built = build(BuilderInput(given, continues, start and start + turn * case.pause))
            body = built.body
            findings = check.findings(*_expected_and_sent(request, built, builder.interface))
        except Unsupported as reason:
            return CaseResult(case, "skipped", output=str(reason) or "the builder does not support it")
        except BuilderError as error:
            return CaseResult(case, "errored", (error.finding(turn),), given, body, error.output)
        if failures := [finding for finding in findings if strict or finding.severity == "error"]:
            return CaseResult(case, "wrong", tuple(failures), given, body, audited=check.report())
        warnings += findings
        continues = len(given["messages"])
        if restart and turn == 0:
            first_seed = seed_that_reorders([built.exchange()])
    return CaseResult(case, "passed", tuple(warnings), audited=check.report())


def _expected_and_sent(request: Json, built: Built, interface: Interface) -> tuple[Json, Built]:
    """A builder that gives only messages answers for nothing else."""
    if built.only_messages:
        kept = ["messages", *(["system"] if interface.has_system_message else [])]
        request = {key: value for key, value in request.items() if key in ("model", *kept)}
    return request, built.completed(request.get("model", "claude"), interface)


def _just_before_an_hour() -> float:
    """A time today, so that the next turn changes the hour too; but not the date, here or in UTC."""
    today = shown_time() // _DAY * _DAY
    hours = (today + 12 * _HOUR, today + 15 * _HOUR)
    return next(hour for hour in hours if 0 < time.localtime(hour).tm_hour < 23) - 30
