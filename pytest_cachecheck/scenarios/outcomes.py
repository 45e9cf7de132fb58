"""What a scenario came to: whether it applied, and which of its findings other scenarios have shown already."""

from collections.abc import Hashable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ..conversations.changes import ACCIDENTS
from ..model import Finding, Report
from ..model.estimate import about
from ..model.pointer import keys
from ..provider.core import Provider
from ..provider.player import Player
from ..provider.server import Transcript
from ..rules import tagged
from . import Scenario

NO_TOOLS = "no tool may be called"
_LEAST_SHARE_OF_REQUESTS = 2 / 3


class Outcome(Struct, frozen=True):
    """As the JSON report has it."""

    name: str
    outcome: Literal["passed", "failed", "skipped"]
    reason: str = ""


def outcome_of(scenario: Scenario, provider: Provider, log: Transcript, gave_up: str) -> Outcome:
    """Apart from any findings. `gave_up` says how the application failed, if it did."""
    player = provider.player
    if provider.runaway.reason:
        return Outcome(scenario.name, "failed", provider.runaway.reason)
    if player.refused and not log.refusals():
        history = player.refused.tokens - player.refused.size(player.refused.messages_start - 1)
        advice = f"If it can compact, have it keep less than this history of {about(history)}"
        what = f"{gave_up}, and sent" if gave_up else "the application sent"
        return Outcome(scenario.name, "skipped", f"{what} no shorter prompt. {advice}")
    # A command may get over a failure, finish its work, and still report the failure in its exit status.
    if gave_up and not (player.failures and player.turns >= scenario.requests):
        has_met_it = scenario.may_give_up and (player.turns > 0 or scenario.differ_in == "model")
        # A refused request is a finding, which the baseline or `ignore` may well excuse.
        return Outcome(scenario.name, "skipped" if has_met_it or log.refusals() else "failed", gave_up)
    if scenario.needs_tools and player.script.tools and not (player.has_called_tools or log.refusals()):
        return Outcome(scenario.name, "failed", f"no request offered a tool named {' or '.join(player.script.tools)}")
    reason = _why_unplayed(scenario, player)
    return Outcome(scenario.name, "skipped" if reason else "passed", reason)


def _why_unplayed(scenario: Scenario, player: Player) -> str:
    """Why the application never met what the scenario is about; empty if it did."""
    if scenario.needs_tools and not player.has_called_tools:
        return "no request offered a tool that could be called"
    if scenario.parallel_calls > 1 and player.most_calls < scenario.parallel_calls:
        return "the application's requests forbid parallel calls"
    if scenario.pause and not player.follow_ups:
        return "no request followed up on an answer"
    if scenario.failure and not player.failures:
        return f"the conversation ended before request {scenario.after + 1}, which was to fail"
    if scenario.failure and player.turns <= scenario.after + 1:
        return "the application sent nothing after the failure"
    if scenario.needs_length and player.turns < scenario.requests * _LEAST_SHARE_OF_REQUESTS:
        return f"the conversation ended after request {player.turns}"
    return ""


def cause_of(finding: Finding, report: Report) -> str:
    """The same for one thing to mend, whichever scenario and rule show it."""
    if finding.cause in ACCIDENTS:
        return " ".join([*keys(finding.pointer)[:1], finding.cause])
    is_bare = not any(record.breakpoints for record in report.requests if record.request == finding.request)
    if finding.rule in tagged("unmarked") or (is_bare and finding.rule == "shared-prefix-uncached"):
        return "unmarked"
    return f"{finding.rule} {finding.fault}"


def by_cause(scenario: Scenario, report: Report) -> list[Finding]:
    """The findings, each with its scenario. One that several models share is shown once, with their names."""
    model_of = {record.request: record.model for record in report.requests}
    groups: dict[Hashable, list[Finding]] = {}
    for number, finding in enumerate(report.findings):
        groups.setdefault(cause_of(finding, report) if scenario.differ_in == "model" else number, []).append(finding)
    findings = []
    for worst, *others in groups.values():
        details = [f"scenario {scenario.name}: {scenario.about}"]
        if scenario.differ_in == "model":
            struck = sorted(request for it in (worst, *others) for request in (it.request, *it.also))
            details.append(f"models: {', '.join(dict.fromkeys(model_of[request] for request in struck))}")
        findings.append(replace(worst, details=(*details, *worst.details)))
    return findings
