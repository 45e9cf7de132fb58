"""Runs one case through a builder, turn by turn, and says how it went."""

import time
from typing import Literal, TypeAlias

from msgspec import Struct

from ..config import Settings
from ..model import Finding, Report
from .builder import Builder, BuilderError, Call, Json, Unsupported
from .cases import Case
from .judge import Judge

BUILDER_FAILED = "builder-failed"

Outcome: TypeAlias = Literal["passed", "wrong", "errored", "skipped"]

_HOUR, _DAY = 3600, 86400


class Options(Struct, frozen=True, kw_only=True):
    takes_raw: bool = True
    clock: bool = True
    """Move a Python builder's wall clock between turns."""
    restart: bool = True
    """Restart the builder's process in the cases that ask for it."""


class Result(Struct, frozen=True):
    case: Case
    outcome: Outcome
    findings: tuple[Finding, ...] = ()
    """Why the case failed; or, if it passed, its warnings."""
    request: Json | None = None
    """The input of the turn that failed."""
    body: Json | None = None
    """What came out for it, if anything did."""
    output: str = ""
    """The builder's traceback or stderr, or its reason for a skip."""
    audited: Report | None = None

    @property
    def failed(self) -> bool:
        return self.outcome in ("wrong", "errored")


def run_case(case: Case, builder: Builder, settings: Settings, options: Options) -> Result:
    """Stops at the first turn that fails. Raises InputError if the builder cannot be started."""
    if not options.takes_raw and case.has_raw_blocks:
        return Result(case, "skipped", output="the builder takes no raw blocks")
    judge, warnings = Judge(case, settings), list[Finding]()
    start = _just_before_an_hour() if options.clock else None
    continues = 0
    for turn, request in enumerate(case.requests()):
        if turn and case.restart and options.restart:
            builder.restart(hash_seed=turn + 1)
        body = None
        try:
            built = builder.build(Call(request, continues, start and start + turn * case.pause))
            body = built.body
            findings = judge.findings(request, built)
        except Unsupported as reason:
            return Result(case, "skipped", output=str(reason) or "the builder does not support it")
        except BuilderError as error:
            return Result(case, "errored", (_failure(error, turn),), request, body, error.output)
        if failures := [finding for finding in findings if settings.strict or finding.severity == "error"]:
            return Result(case, "wrong", tuple(failures), request, body, audited=judge.report())
        warnings += findings
        continues = len(request["messages"])
    return Result(case, "passed", tuple(warnings), audited=judge.report())


def _just_before_an_hour() -> float:
    """A time today, so that the next turn changes the hour too; but not the date, here or in UTC."""
    today = time.time() // _DAY * _DAY
    hours = (today + 12 * _HOUR, today + 15 * _HOUR)
    return next(hour for hour in hours if 0 < time.localtime(hour).tm_hour < 23) - 30


def _failure(error: BuilderError, turn: int) -> Finding:
    return Finding(
        rule=BUILDER_FAILED,
        severity="error",
        effect="rejected",
        request=turn,
        message=error.message,
        fix=error.fix,
    )
