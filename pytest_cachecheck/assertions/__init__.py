"""The assertions. Each takes a body (a dict, JSON text, bytes or an SDK's arguments), several in order, or Paths."""

import os
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from msgspec.structs import replace

from ..config import Settings
from ..engine.project import current_settings
from ..errors import InputError, unknown
from ..facts import FACTS, openai_version
from ..model import Finding, Report
from ..render.failure import assertion_error
from ..render.layout import render_layout
from ..rules import Mode, Turn, tagged
from ..words import count
from .inputs import Inputs, RequestBody, Requests

if TYPE_CHECKING:
    from ..builders.command import Command
    from ..replay.result import Result

__all__ = [
    "assert_cacheable",
    "assert_final_message_marked",
    "assert_max_breakpoints",
    "assert_replay",
    "assert_stable_prefix",
    "check",
    "layout_of",
]

__tracebackhide__ = True

_UNMARKED = "final-message-unmarked"
_TOO_MANY = "too-many-breakpoints"
_EVERY_DEMAND = {"demands_marker": True, "demands_prefix": True, "one_test": True}


class AssertionOptions(TypedDict, total=False):
    url: str
    """Where the bodies would be sent. It gives the platform, and on Bedrock and Vertex the model."""
    ignore: str | Iterable[str]
    strict: bool
    """Fail on warnings too."""
    check_minimum_size: bool


def check(requests: Requests, **options: Unpack[AssertionOptions]) -> Report:
    """Judge bodies as `assert_cacheable` does, or recordings as the command does. Only unusable input raises."""
    given = Inputs(requests, options.get("url", ""))
    report = given.report(*_asked(options, **({} if given.paths else _EVERY_DEMAND)))
    if report.problems:
        problem = report.problems[0]
        raise InputError(problem.message, problem.file, problem.line)
    return report


def assert_cacheable(requests: Requests, **options: Unpack[AssertionOptions]) -> Report:
    """Every rule: the provider accepts each request, its final message is marked, and it reuses the one before."""
    settings, mode = _asked(options, **_EVERY_DEMAND)
    return _passed(Inputs(requests, options.get("url", "")).report(settings, mode), settings)


def assert_final_message_marked(requests: Requests, **options: Unpack[AssertionOptions]) -> Report:
    """The last eligible block of each request's final message is marked, or automatic caching is on."""
    # A marker that the provider refuses marks nothing.
    settings, mode = _asked(options, demands_marker=True, select=(_UNMARKED, "malformed-marker", "unmarkable-block"))
    return _passed(Inputs(requests, options.get("url", "")).report(_insisting(settings, _UNMARKED), mode), settings)


def assert_max_breakpoints(requests: Requests, limit: int | None = None, **options: Unpack[AssertionOptions]) -> Report:
    """No request has more than `limit` breakpoints, the top-level one and nested ones included.

    By default it is Claude's limit, and OpenAI's models have none.
    """
    settings, mode = _asked(options, select=(_TOO_MANY,))
    report = Inputs(requests, options.get("url", "")).report(_insisting(settings, _TOO_MANY), mode)
    if _TOO_MANY not in mode.ignore:
        report.findings = _over_limit(report, limit)
    return _passed(report, settings)


def assert_stable_prefix(requests: Requests, *later: RequestBody, **options: Unpack[AssertionOptions]) -> Report:
    """Each request continues the one before, and starts with all that it cached. A warning fails too."""
    settings, mode = _asked(
        {"strict": True, **options},
        demands_prefix=True,
        one_conversation=True,
        select=(*tagged("prefix"), "marker-dropped"),
    )
    mode = replace(mode, ignore=mode.ignore + settings.ignore)  # selecting a rule would otherwise turn it back on
    given = Inputs([requests, *later] if later else requests, options.get("url", ""))
    report = _passed(given.spare().report(settings, mode), settings)
    if reason := _nothing_compared(given.turns(settings, mode)):
        raise AssertionError(f"no prefix was shown to be stable: {reason}")
    return report


def assert_replay(
    *paths: str | os.PathLike[str],
    builder: "Callable[..., object] | Command | None" = None,
    policy: str | None = None,
    min_hit_ratio: float | None = None,
    max_cost_increase: float | None = None,
    shared_cache: bool | None = None,
    takes: str | list[str] | None = None,
    input: str | None = None,
    builder_adds: str | Iterable[str] = (),
) -> "Result":
    """Replay recordings as the `replay` command does, and fail where it would. `max_cost_increase` is a percentage."""
    from ..builders import Declared
    from ..replay import Options as ReplayOptions
    from ..replay import Reading, replay
    from ..replay.report import extras

    if builder is None and min_hit_ratio is None and max_cost_increase is None:
        raise InputError("assert_replay has nothing to assert: give it a builder, min_hit_ratio or max_cost_increase")
    options = ReplayOptions(
        builder=None if builder is None else Declared(builder, takes, input),
        builder_adds=(builder_adds,) if isinstance(builder_adds, str) else tuple(builder_adds),
        policy=policy,
        min_hit_ratio=min_hit_ratio,
        max_cost_increase=max_cost_increase,
    )
    result = replay(paths, current_settings(), options, reading=Reading(shared_cache=shared_cache))
    if result.exit_code:
        raise assertion_error(result.report, extras(result, {"text"}))
    return result


def layout_of(requests: Requests) -> str:
    """Where the requests put their breakpoints, as `cache_snapshot` stores it."""
    turns = Inputs(requests).turns(current_settings(), Mode())
    if not turns:
        raise InputError("there is no layout: found no request to Claude or GPT")
    return render_layout(turn.prompt for turn in turns)


def _passed(report: Report, settings: Settings) -> Report:
    """Raise AssertionError if the report has a failure or unusable input, or saw no request."""
    if report.exit_code(settings.strict):
        raise assertion_error(report)
    return report


def _asked(options: AssertionOptions, **how: Any) -> tuple[Settings, Mode]:
    for name in options.keys() - AssertionOptions.__optional_keys__:
        raise TypeError(unknown("argument", name, AssertionOptions.__optional_keys__))
    settings, ignore = current_settings(), options.get("ignore", ())
    mode = Mode(
        sizes=options.get("check_minimum_size", settings.check_minimum_size),
        ignore=(ignore,) if isinstance(ignore, str) else tuple(ignore),
        **how,
    )
    return replace(settings, strict=options.get("strict", settings.strict)), mode


def _insisting(settings: Settings, rule: str) -> Settings:
    """An assertion that is named after one rule must be able to fail, whatever the project makes of that rule."""
    return replace(settings, severity=settings.severity | {rule: "error"}, per_path={})


def _over_limit(report: Report, asked: int | None) -> list[Finding]:
    """One finding for each file with requests over `limit`. At the provider's own limit, the rule says it better."""
    limit = FACTS.max_breakpoints if asked is None else asked
    if report.findings and limit == FACTS.max_breakpoints:
        return report.findings
    over = [record for record in report.requests if record.breakpoints > limit]
    over = [record for record in over if asked is not None or not openai_version(record.model)]
    return [
        Finding(
            rule=_TOO_MANY,
            effect="rejected"
            if first.breakpoints > FACTS.max_breakpoints and not openai_version(first.model)
            else "miss",
            file=first.file,
            line=first.line,
            request=first.request,
            also=tuple(record.request for record in others),
            message=f"{count(first.breakpoints, 'breakpoint')}, the test allows {limit}",
            fix="a marker caches everything before it; drop the earlier ones",
        )
        for _, (first, *others) in groupby(over, key=lambda record: record.file)
    ]


def _nothing_compared(turns: list[Turn]) -> str | None:
    """Why having no finding does not show that the prefix is stable."""
    for turn in turns:
        if turn.prompt.partial:
            return f"request {turn.exchange.request + 1} continues a thread whose history is unknown"
        if turn.parent and turn.parent.last_marked < 0:
            return f"request {turn.parent.request + 1} has no breakpoint, so it cached nothing"
    return None if any(turn.parent for turn in turns) else "it takes two requests to compare"
