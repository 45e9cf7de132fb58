"""A builder that is a server. The kit stands on both sides of it:

    case -> client -> the user's gateway -> fake provider

What arrives is judged as any builder's request is. Besides that, the client's markers must arrive, and the
provider's usage must come back.
"""

from functools import partial

from msgspec.structs import replace

from ...config import Settings
from ...conversations.routes import route_difference
from ...jsonio import Json
from ...model import Finding
from ...rules import Turn, tagged
from ..cases import Case
from ..judging import CaseCheck
from ..needs import needs_of
from ..suite import CaseResult, SuiteOptions, run_case
from .client import Gateway, Manner
from .markers import MARKER_NOT_FORWARDED, lost_markers
from .usage import misreported_usage

__all__ = ["Gateway", "run_through"]

_ROUTE_CHANGED = "route-changed"
_FILLER = "This sentence makes the prompt long enough for any model to cache. " * 400


def run_through(case: Case, gateway: Gateway, settings: Settings, options: SuiteOptions) -> CaseResult:
    """As `run_case`. A stream takes other code in a gateway, so a case that passes is sent again for a stream."""
    if case.models and gateway.model:
        return CaseResult(case, "skipped", output="--model names the only model to send")
    is_bare = "caller-markers" in options.ruled_out(settings)
    manner = Manner("none" if is_bare else "the case's" if "caller-markers" in needs_of(case) else "placed")
    plain = _run_fairly(case, gateway, manner, settings, options)
    if plain.outcome != "passed":
        return plain
    streamed = _run_fairly(case, gateway, replace(manner, streams=True), settings, replace(options, restart=False))
    if streamed.outcome == "skipped":
        return replace(plain, output=f"streams, since {streamed.output}")
    if streamed.failed or (streamed.findings and not plain.findings):
        noted = (replace(it, details=("only when the answer is streamed", *it.details)) for it in streamed.findings)
        return replace(streamed, findings=tuple(noted))
    return plain


def _run_fairly(case: Case, gateway: Gateway, manner: Manner, settings: Settings, options: SuiteOptions) -> CaseResult:
    """Two choices that a gateway is free to make look like a missing marker, until the case is sent another way."""
    run = partial(_run, gateway=gateway, settings=settings, options=options)
    result = run(case, manner)
    broken = {finding.rule for finding in result.findings}
    if manner.markers == "none" and not broken.isdisjoint(tagged("unmarked")):
        # The gateway may mark only what is long enough to cache.
        return replace(run(_lengthened(case), manner), case=case, needs=result.needs)
    if MARKER_NOT_FORWARDED in broken and gateway.dialect.translated:  # chat has two places for a result's marker
        respelled = run(case, replace(manner, marks_result_parts=True))
        return result if respelled.failed else respelled
    return result


def _run(case: Case, manner: Manner, gateway: Gateway, settings: Settings, options: SuiteOptions) -> CaseResult:
    gateway.begin(manner)
    result = run_case(case, gateway, settings, options, partial(_GatewayCheck, gateway))
    # Markers are a gateway's ordinary input, so the summary must never advise ruling them out.
    needs = tuple(name for name in result.needs if name != "caller-markers")
    return replace(result, request=result.request and gateway.sent, needs=needs)


def _lengthened(case: Case) -> Case:
    """With a long opening to its first message, whose shape stays as it is."""
    messages = [*case.request["messages"]]
    for first in messages[:1]:
        opening = _FILLER if isinstance(first["content"], str) else [{"type": "text", "text": _FILLER.strip()}]
        messages[0] = first | {"content": opening + first["content"]}
    return replace(case, request=case.request | {"messages": messages})


class _GatewayCheck(CaseCheck):
    def __init__(self, gateway: Gateway, case: Case, settings: Settings) -> None:
        super().__init__(case, settings, carried_in=gateway.dialect)
        self._gateway = gateway

    def raised(self, request: Json, body: Json, turn: Turn) -> list[Finding]:
        call, findings = self._gateway.last_call, super().raised(request, body, turn)
        if self._gateway.manner.markers != "none":
            # The gateway was not asked to add a marker, and one that it lost has a finding that says so.
            findings = [finding for finding in findings if finding.rule not in tagged("unmarked")]
        if turn.parent and route_difference(turn.parent, turn.own):  # only the whole conversation can show a habit
            findings += [finding for finding in self.report().findings if finding.rule == _ROUTE_CHANGED]
        return [*findings, *lost_markers(call.prompt, turn.prompt), *misreported_usage(call, turn.prompt.route.dialect)]
