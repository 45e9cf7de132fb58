"""Replays the traffic that shared one cache. Each request passes through once."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ..config import Settings
from ..costs.bill import NOTHING, Bill, price_of_missing
from ..costs.charges import charges
from ..costs.policies import POLICIES
from ..costs.what_ifs import SideBySide, Sized
from ..engine.log_fields import values_at
from ..engine.lookahead import in_runs, parsed_alone
from ..engine.spool import Spool
from ..errors import InputError
from ..model import Exchange
from ..readers.damage import EXHAUSTED
from ..rules import Mode, Row, Turn
from .caveats import caveat_of
from .comparing import Comparer, Pair, Recorded
from .options import Options
from .outline import outline_of
from .prediction import Predictor
from .recording import Recording
from .result import NO_VALUE, BilledRequest, Collapse, Result

if TYPE_CHECKING:
    from .rebuilding import Rebuilder

_NOT_BILLED = Bill()


class UsageMissing(Exception):
    """A call has to be predicted, and so do all before it, since its prediction builds on theirs."""


class Session:
    def __init__(
        self, name: str, settings: Settings, mode: Mode, options: Options, rebuilder: "Rebuilder | None", spool: Spool
    ) -> None:
        self._settings = settings
        self._options = options
        self._rebuilder = rebuilder
        self._spool = spool
        self._recording = Recording(name, settings, mode, options.by)
        self._result = Result(options)
        self._predictor = Predictor() if options.needs_predictions else None
        self._side_by_side = SideBySide() if options.side_by_side else None
        self._comparer = Comparer(keep_minimums=settings.check_minimum_size) if options.candidate else None
        self._at_worst = Comparer(keep_minimums=settings.check_minimum_size) if rebuilder else None
        self._accepted_faults: set[tuple[str, str]] = set()
        self._opening_files: dict[int, str] = {}
        """By a conversation's number."""

    def replay(self, exchanges: Iterable[Exchange]) -> Result:
        """What cannot be read becomes a problem, and the rest is still replayed."""
        try:
            for run in in_runs(exchanges):
                self._add(run)
        except InputError as error:
            self._recording.note(error)
        return self._finish()

    def _add(self, run: list[Exchange]) -> None:
        """Each stage takes the whole run before the next begins, for the reason in `engine.lookahead`."""
        recording, to_compare = self._recording, []
        prompts = [parsed_alone(exchange, self._settings) for exchange in run]
        judged = [recording.judge(recording.recorded_audit, *pair) for pair in zip(run, prompts, strict=True)]
        for call in filter(None, judged):
            try:
                if isinstance(call, Row):
                    self._bill_row(call)
                elif recorded := self._bill(call):
                    to_compare.append(recorded)
            except EXHAUSTED as error:
                recording.note_exhausted(error, call.exchange)
        if self._side_by_side:
            self._side_by_side.add([(recorded.call.group, recorded.request) for recorded in to_compare])
        if self._comparer:
            for pair in self._pairs(to_compare):
                self._comparer.add(pair)
                if self._at_worst:
                    self._at_worst.add(replace(pair, after=pair.at_worst or pair.after))

    def _finish(self) -> Result:
        """With a builder, the report's findings are about the builder's requests."""
        result, recording = self._result, self._recording
        if self._side_by_side:
            result.what_ifs_by_group = self._side_by_side.finish()
        if self._at_worst:  # first, since each call keeps the bill that it is given last
            result.at_worst = self._at_worst.finish(through_builder=True)
        if self._comparer:
            result.comparison = self._comparer.finish(through_builder=self._rebuilder is not None)
        result.report = recording.recorded_audit.report()
        result.recorded_findings = list(result.report.findings)
        if self._rebuilder:
            rebuilt = recording.rebuilt_audit.report()
            result.report.findings, result.report.ignored = rebuilt.findings, rebuilt.ignored
            if self._options.max_cost_increase is not None:
                result.comparison.new_errors = recording.new_errors(rebuilt)
        result.report.extend(recording.report)
        return result

    def _new_call(self, judged: Turn | Row, conversation: int, agent: str, model: str) -> BilledRequest:
        exchange, record, by = judged.exchange, judged.record, self._options.by
        group = _group_of(values_at(exchange.entry, by)) if by else agent
        opening_file = self._opening_files.setdefault(conversation, record.file)
        traffic = next(iter(self._opening_files.values()))
        call = BilledRequest(record, traffic, opening_file, conversation, model, group, _NOT_BILLED, exchange.time)
        self._result.calls.append(call)
        return call

    def _bill(self, turn: Turn) -> Recorded | None:
        """Add the call to the result. Gives the request too, if it is to be compared."""
        exchange, prompt, record, route = turn.exchange, turn.prompt, turn.record, turn.prompt.route
        record.predicted = NOTHING
        call = self._new_call(turn, turn.own.conversation.number, turn.own.agent.name, route.facts.id or "(no model)")
        if self._options.page:
            call.outline = outline_of(turn)
        if route.counts_tokens or exchange.failed:
            return None
        predictor, ruler, is_whole = self._predictor, None, not (prompt.partial or exchange.hides_system)
        # The comparisons keep a request that would be rejected: mending it must not look like a new expense.
        if turn.rejections and self._would_be_rejected(turn, accepted=bool(exchange.status or record.recorded)):
            ruler = predictor and predictor.ruler(turn)
        else:
            charged = charges(route.tariff, exchange.reply, prompt) if exchange.reply else None
            if not (charged or predictor):
                if call is not self._result.calls[0]:
                    raise UsageMissing
                self._predictor = predictor = Predictor()
            if predictor:
                record.predicted, call.difference, ruler = predictor.predict(turn)
            call.bill = Bill.recorded(charged) if charged else Bill.of(record.predicted, route.tariff)
            call.caveat = caveat_of(exchange, route.facts, call.bill)
            call.is_judged, call.is_iterated = is_whole, bool(exchange.reply and exchange.reply.iterated)
        if not (ruler and (self._side_by_side or self._comparer) and is_whole):
            return None
        request = replace(turn.request, sizes=ruler.table(), tokens=ruler.total)
        return Recorded(self._recording, call, turn, Sized(prompt, request))

    def _bill_row(self, row: Row) -> None:
        exchange, route, own, parent = row.exchange, row.route, row.place.own, row.place.parent
        # Each row without a session would otherwise be listed as a conversation of its own.
        conversation = own.conversation.number if exchange.session else -1
        call = self._new_call(row, conversation, own.agent.name, route.facts.id)
        call.is_judged = False
        if exchange.reply and not exchange.failed:
            call.bill = Bill.recorded(charges(route.tariff, exchange.reply, row.prompt))
            call.caveat = caveat_of(exchange, route.facts, call.bill)
            call.omits_cache = exchange.reply.omits_cache
        if parent and row.is_collapse:
            idle = None if own.time is None or parent.time is None else own.time - parent.time
            dollars = price_of_missing(row.lost, row.used, route.tariff)
            collapse = Collapse(own.file, own.line, own.request, row.lost, dollars, idle, row.reason or None)
            self._result.collapses.append(collapse)

    def _would_be_rejected(self, turn: Turn, *, accepted: bool) -> bool:
        """A provider that was seen to accept a fault outranks the rules."""
        faults = {(finding.rule, finding.fault) for finding in turn.rejections}
        if accepted:
            self._accepted_faults |= faults
        return not faults <= self._accepted_faults

    def _pairs(self, run: list[Recorded]) -> list[Pair]:
        if self._rebuilder:
            return self._rebuilder.pairs(run, self._spool)
        policy = POLICIES[str(self._options.policy)]
        return [
            Pair(it, it.request.with_prompt(policy.apply(it.turn.prompt)), not policy.offered(it.turn.prompt))
            for it in run
        ]


@lru_cache(maxsize=1024)
def _group_of(values: tuple[str | None, ...]) -> str:
    return ", ".join(NO_VALUE if value is None else value for value in values)
