"""One cache's worth of traffic: a file, or several that share the cache. Each request passes through once."""

from sys import intern
from typing import TYPE_CHECKING

from msgspec.structs import replace

from .. import dialects
from ..cache.pricing import charges
from ..config import Settings
from ..jsonio import dumps, thaw
from ..model import Exchange, RequestRecord
from ..readers import value_at
from ..rules import Turn, tagged
from .account import HourPremiums
from .comparing import Comparer, Pair
from .layout import Layout
from .money import NOTHING, Bill
from .policies import POLICIES
from .prediction import Predictor
from .recording import Recording
from .result import NO_VALUE, BilledRequest, Result
from .simulation import SideBySide, Sized
from .sizes import carry_over
from .spool import Spool

if TYPE_CHECKING:
    from . import Options
    from .rebuilding import Rebuilder

_NOT_BILLED = Bill()


class Session:
    def __init__(self, settings: Settings, options: "Options", rebuilder: "Rebuilder | None", spool: Spool) -> None:
        self._spool = spool
        self._settings = settings
        self._options = options
        self._rebuilder = rebuilder
        self._predictor = Predictor()
        self._side_by_side = SideBySide() if options.side_by_side else None
        self._comparer = Comparer(keep_minimums=settings.check_minimum_size) if options.candidate else None
        self._hours = HourPremiums()
        self._rejected = 0
        self._accepted_faults: set[tuple[str, str]] = set()

    def add(self, recording: Recording, exchange: Exchange) -> None:
        turn = recording.judge(recording.audits.recorded, exchange)
        if turn is None:
            if exchange.usage_only:
                self._add_usage_row(recording, exchange)
            return
        prompt, route = turn.prompt, turn.prompt.route
        recorded = exchange.reply.usage if exchange.reply else None
        file = recording.file_of(exchange)
        record = RequestRecord(
            file, exchange.request, exchange.line, route.model, prompt.marker_count, recorded, NOTHING
        )
        call = BilledRequest(
            record,
            recording.name,
            turn.own.conversation.number,
            route.facts.id or "(no model)",
            self._group(exchange, turn.own.agent.name),
            _NOT_BILLED,
        )
        recording.calls.append(call)
        if self._options.page:
            call.layout = _layout(turn)
        if route.counts_tokens or exchange.failed:
            return
        # The comparisons keep a request that would be rejected: mending it must not look like a new expense.
        if turn.rejections and self._would_be_rejected(turn, accepted=bool(exchange.status or recorded)):
            ruler = self._predictor.ruler(turn)
        else:
            record.predicted, call.difference, ruler = self._predictor.predict(turn)
            charged = charges(route.tariff, exchange.reply, prompt) if exchange.reply else None
            call.bill = Bill.recorded(charged) if charged else Bill.of(record.predicted, route.tariff)
            self._hours.add(turn, record, call.bill.usage)
        if (self._side_by_side or self._comparer) and not prompt.partial:
            self._compare(recording, call, turn, Sized(prompt, ruler.table(), ruler.tail))

    def finish(self, recordings: list[Recording]) -> Result:
        result, through_builder = Result(self._options), self._rebuilder is not None
        if self._side_by_side:
            result.what_ifs = self._side_by_side.finish()
        if self._comparer:
            result.comparison = self._comparer.finish(through_builder=through_builder)
            result.comparison.rejected = self._rejected
        for recording in recordings:
            recording.add_to(result)
        result.wasted_hours = self._hours.wasted()
        return result

    def _add_usage_row(self, recording: Recording, exchange: Exchange) -> None:
        route = dialects.route_of_model(exchange.model, self._settings)
        usage = exchange.reply.usage if exchange.reply else None
        if route is None:
            return
        rows = recording.usage_rows
        record = RequestRecord(recording.file_of(exchange), exchange.request, exchange.line, exchange.model, 0, usage)
        conversation, group = rows.conversation_of(exchange), self._group(exchange, "unknown")
        call = BilledRequest(record, recording.name, conversation, route.facts.id, group, _NOT_BILLED)
        recording.calls.append(call)
        if exchange.reply and usage and not exchange.failed:
            call.bill = Bill.recorded(charges(route.tariff, exchange.reply))
            call.response_id = exchange.reply.id
            call.omits_cache = exchange.reply.omits_cache
            call.collapse = rows.add(exchange, route, record, usage)

    def _group(self, exchange: Exchange, agent: str) -> str:
        if self._options.by is None:
            return intern(f"agent {agent}")
        value = thaw(value_at(exchange.entry or {}, self._options.by))
        return NO_VALUE if value is None else intern(value if isinstance(value, str) else dumps(value).decode())

    def _would_be_rejected(self, turn: Turn, *, accepted: bool) -> bool:
        """A provider that was seen to accept a fault outranks the rules."""
        faults = {(finding.rule, finding.fault) for finding in turn.rejections}
        if accepted:
            self._accepted_faults |= faults
        return not faults <= self._accepted_faults

    def _compare(self, recording: Recording, call: BilledRequest, turn: Turn, request: Sized) -> None:
        if self._side_by_side:
            self._side_by_side.add(turn, request)
        if self._comparer is None:
            return
        if self._rebuilder:
            pair = self._through_builder(self._rebuilder, recording, call, turn, request)
        else:
            policy = POLICIES[str(self._options.policy)]
            self._rejected += not policy.offered(request.prompt)
            pair = Pair(call, turn, request, request.under(policy))
        if pair:
            self._comparer.add(pair)

    def _through_builder(
        self, rebuilder: "Rebuilder", recording: Recording, call: BilledRequest, turn: Turn, request: Sized
    ) -> Pair | None:
        from ..conformance.builders import BuilderError
        from .rebuilding import Skipped

        try:
            built = rebuilder.rebuild(turn, call.record.file)
            # An audit keeps in memory every prompt that it could not read again.
            rebuilt = recording.judge(recording.audits.rebuilt, replace(built, reread=self._spool.add(built)))
            if rebuilt is None:
                error = BuilderError("the builder's request is not one for Claude")
                raise rebuilder.fail(error, turn.exchange, call.record.file)
        except Skipped as skipped:
            recording.skip(str(skipped))
            return None
        if self._options.max_cost_increase is not None:
            recording.judge(recording.audits.unanswered, replace(turn.exchange, reply=None, caller=None))
        # Every other rejection is about markers, and the builder gets a request without any.
        excused = {finding.rule for finding in turn.rejections}.intersection(tagged("content"))
        self._rejected += any(finding.rule not in excused for finding in rebuilt.rejections)
        if self._options.page:
            call.layout = _layout(rebuilt)
        known = {finding.rule for finding in turn.findings}
        after = Sized(rebuilt.prompt, carry_over(request.prompt, request.sizes, rebuilt.prompt), request.tail)
        new_findings = [finding for finding in rebuilt.findings if finding.rule not in known]
        return Pair(call, turn, request, after, new_findings)


def _layout(turn: Turn) -> Layout:
    return Layout.of(turn.prompt, turn.change.after if turn.change else None)
