"""One cache's worth of traffic: a file, or several that share the cache. Each request passes through once."""

from functools import lru_cache
from sys import intern
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from .. import dialects
from ..config import Settings
from ..costs.bill import NOTHING, Bill
from ..costs.charges import charges
from ..costs.policies import POLICIES
from ..costs.what_ifs import SideBySide, Sized
from ..jsonio import dumps, thaw
from ..model import Exchange, RequestRecord
from ..readers import value_at
from ..readers.damage import EXHAUSTED
from ..rules import Turn
from .caveats import caveat_of
from .comparing import Comparer, Pair, Recorded
from .options import Options
from .outline import outline_of
from .prediction import Predictor
from .recording import Recording
from .result import NO_VALUE, BilledRequest, Result
from .spool import Spool

if TYPE_CHECKING:
    from .rebuilding import Rebuilder

_NOT_BILLED = Bill()


class Arrival(Struct, gc=False):
    """An exchange that has been judged."""

    recording: Recording
    exchange: Exchange | None = None
    """None after the recording's last."""
    turn: Turn | None = None
    size: int = 1


class Session:
    def __init__(self, settings: Settings, options: Options, rebuilder: "Rebuilder | None", spool: Spool) -> None:
        self._settings = settings
        self._options = options
        self._rebuilder = rebuilder
        self._spool = spool
        self._predictor = Predictor()
        self._side_by_side = SideBySide() if options.side_by_side else None
        self._comparer = Comparer(keep_minimums=settings.check_minimum_size) if options.candidate else None
        self._at_worst = Comparer(keep_minimums=settings.check_minimum_size) if rebuilder else None
        self._accepted_faults: set[tuple[str, str]] = set()

    def add(self, run: list[Arrival]) -> None:
        """Each stage takes the whole run before the next begins, for the reason in `engine.lookahead`."""
        to_compare, ended = [], []
        for arrival in run:
            recording, exchange = arrival.recording, arrival.exchange
            if exchange is None:
                ended.append(recording)
                continue
            try:
                if arrival.turn and (recorded := self._bill(recording, arrival.turn)):
                    to_compare.append(recorded)
                elif exchange.usage_only:
                    self._bill_usage_row(recording, exchange)
            except EXHAUSTED as error:
                recording.note_exhausted(error, exchange)
        if self._side_by_side:
            self._side_by_side.add([recorded.request for recorded in to_compare])
        if self._comparer:
            for pair in self._pairs(to_compare):
                self._comparer.add(pair)
                if self._at_worst:
                    self._at_worst.add(replace(pair, after=pair.at_worst or pair.after))
        for recording in ended:
            recording.close()

    def finish(self, recordings: list[Recording]) -> Result:
        result, through_builder = Result(self._options), self._rebuilder is not None
        if self._side_by_side:
            result.what_ifs = self._side_by_side.finish()
        if self._at_worst:  # first, since each call keeps the bill that it is given last
            result.at_worst = self._at_worst.finish(through_builder=True)
        if self._comparer:
            result.comparison = self._comparer.finish(through_builder=through_builder)
        for recording in recordings:
            recording.add_to(result)
        return result

    def _bill(self, recording: Recording, turn: Turn) -> Recorded | None:
        """Gives the request if it is to be compared."""
        exchange, prompt, record, route = turn.exchange, turn.prompt, turn.record, turn.prompt.route
        record.file, record.predicted = recording.file_of(exchange), NOTHING
        model, group = route.facts.id or "(no model)", self._group(exchange, turn.own.agent.name)
        call = BilledRequest(record, recording.name, turn.own.conversation.number, model, group, _NOT_BILLED)
        recording.calls.append(call)
        if self._options.page:
            call.outline = outline_of(turn)
        if route.counts_tokens or exchange.failed:
            return None
        # The comparisons keep a request that would be rejected: mending it must not look like a new expense.
        if turn.rejections and self._would_be_rejected(turn, accepted=bool(exchange.status or record.recorded)):
            ruler = self._predictor.ruler(turn)
        else:
            record.predicted, call.difference, ruler = self._predictor.predict(turn)
            charged = charges(route.tariff, exchange.reply, prompt) if exchange.reply else None
            call.bill = Bill.recorded(charged) if charged else Bill.of(record.predicted, route.tariff)
            call.caveat = caveat_of(exchange, route.facts, call.bill)
            call.is_judged, call.is_iterated = not prompt.partial, bool(exchange.reply and exchange.reply.iterated)
        if not (self._side_by_side or self._comparer) or prompt.partial:
            return None
        sizes = ruler.table()
        total = sizes[-1] + ruler.tail if sizes else ruler.tail
        return Recorded(recording, call, turn, Sized(prompt, replace(turn.request, sizes=sizes, tokens=total)))

    def _bill_usage_row(self, recording: Recording, exchange: Exchange) -> None:
        route = dialects.route_of_model(exchange.model, self._settings)
        usage = exchange.reply.usage if exchange.reply else None
        if route is None:
            return
        rows = recording.usage_rows
        record = RequestRecord(recording.file_of(exchange), exchange.request, exchange.line, exchange.model, 0, usage)
        conversation, group = rows.conversation_of(exchange), self._group(exchange, "unknown")
        call = BilledRequest(record, recording.name, conversation, route.facts.id, group, _NOT_BILLED, is_judged=False)
        recording.calls.append(call)
        if exchange.reply and usage and not exchange.failed:
            call.bill = Bill.recorded(charges(route.tariff, exchange.reply))
            call.caveat = caveat_of(exchange, route.facts, call.bill)
            call.omits_cache = exchange.reply.omits_cache
            call.collapse = rows.add(exchange, route, record, usage)

    def _group(self, exchange: Exchange, agent: str) -> str:
        if self._options.by is None:
            return _agent_group(agent)
        value = thaw(value_at(exchange.entry or {}, self._options.by))
        return NO_VALUE if value is None else intern(value if isinstance(value, str) else dumps(value).decode())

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
def _agent_group(agent: str) -> str:
    return f"agent {agent}"
