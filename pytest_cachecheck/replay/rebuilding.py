"""Recorded requests, through today's builder."""

from contextlib import suppress
from datetime import datetime
from typing import TypeAlias

from msgspec.structs import replace

from .. import dialects
from ..config import Settings
from ..conformance.builders import Builder, BuilderError, BuilderInput, Built, Unsupported
from ..conformance.builders.additions import restores, without_repeats
from ..conformance.minutes import build_on_the_clock
from ..engine.lookahead import parsed_alone
from ..jsonio import Json, slice_value, thaw
from ..model import Exchange, Finding, Prompt
from ..readers.damage import EXHAUSTED
from ..rules import Turn, tagged
from .comparing import Pair, Recorded
from .options import Options
from .outline import outline_of
from .reshaping import Skipped, as_builder_input, as_taken, destination, whole
from .simulation import Sized
from .sizes import carry_over
from .spool import Spool

_CLOCK_STEP, _CLOCK_STEPS = 61, 10
_LINES_OF_OUTPUT = 12

_Answer: TypeAlias = tuple[Exchange, Prompt | None]


class Rebuilder:
    def __init__(self, builder: Builder, settings: Settings, options: Options) -> None:
        self.failure: Finding | None = None
        """The first decides the gate, so the builder is not asked again."""
        self._builder = builder
        self._settings = settings
        self._options = options
        self._noon = datetime.now().replace(hour=12, minute=0, second=0).timestamp()

    def pairs(self, run: list[Recorded], spool: Spool) -> list[Pair]:
        """Recorded requests with the builder's versions. One that has none is counted in its recording's report."""
        pairs = []
        for recorded in run:
            try:
                pairs.append(self._judge(spool, recorded, self._build(recorded.turn)))
            except Skipped as skipped:
                recorded.recording.skip(str(skipped))
            except Unsupported:
                recorded.recording.skip("a request that the builder does not support")
            except BuilderError as error:
                self.failure = self.failure or _failure(error, recorded)
                recorded.recording.skip("a request on which the builder failed")
            except EXHAUSTED as error:
                recorded.recording.note_exhausted(error, recorded.turn.exchange)
        return pairs

    def _build(self, turn: Turn) -> _Answer:
        """If the recorded text is what the builder makes of less, then that less is what it was given."""
        if self.failure:
            raise Skipped("a request after the builder's failure")
        request, exchange = as_builder_input(turn), turn.exchange
        # Tests record their turns within one minute, where a clock in the prompt would look stable.
        clock = (exchange.time or self._noon) + exchange.request % _CLOCK_STEPS * _CLOCK_STEP
        interface = self._builder.load(clock)
        call = BuilderInput(as_taken(request, interface), 0, clock, interface.input == "messages")
        built = build_on_the_clock(self._builder, call)
        _, prompt = answer = self._answer(built, request, turn)
        if prompt and prompt.keys == turn.prompt.keys:
            return answer
        given = thaw(call.request)
        if plain := without_repeats(given, thaw(built.body)):
            with suppress(BuilderError, Unsupported):  # the input is a guess, so failing on it is no fault
                again = build_on_the_clock(self._builder, BuilderInput(plain, clock=call.clock))
                if restores(given, plain, again.body):
                    return self._answer(again, request, turn)
        return answer

    def _answer(self, built: Built, request: Json, turn: Turn) -> _Answer:
        if not dialects.is_model_request(built.body):
            raise BuilderError("what the builder returned has no list of messages")
        interface, sent = self._builder.interface, turn.exchange
        built = whole(built, request, turn, interface)
        body = slice_value(built.body)
        url = destination(Built(body, built.url), sent.url, turn.prompt.route, interface)
        exchange = Exchange(body, url, sent.request, sent.line, sent.time, session=sent.session)
        prompt = parsed_alone(exchange, self._settings)
        if prompt is None and dialects.route(url, body, self._settings) is None:
            raise BuilderError("the builder's request is not one for Claude")
        return exchange, prompt

    def _judge(self, spool: Spool, recorded: Recorded, answer: _Answer) -> Pair:
        recording, turn, before, (exchange, prompt) = recorded.recording, recorded.turn, recorded.request, answer
        # An audit keeps in memory every prompt that it could not read again.
        rebuilt = recording.judge(recording.audits.rebuilt, replace(exchange, reread=spool.add(exchange)), prompt)
        if rebuilt is None:
            raise BuilderError("the builder's request cannot be read")
        if self._options.max_cost_increase is not None:
            recording.audits.given.append(turn.exchange.reread or spool.add(turn.exchange))
        if self._options.page:
            recorded.call.outline = outline_of(rebuilt)
        sizes = carry_over(before.prompt, before.sizes, rebuilt.prompt)
        total = before.total - sum(before.sizes[-1:]) + sum(sizes[-1:])
        after = Sized(
            rebuilt.prompt,
            sizes,
            total,
            before.time,
            before.ready,
            None if before.sent is None else rebuilt.sent_at_most,
        )
        if not (rebuilt.rejections or rebuilt.findings):
            return Pair(recorded, after, False)
        # Every other rejection is about markers, and the builder gets a request without any.
        excused = {finding.rule for finding in turn.rejections}.intersection(tagged("content"))
        is_rejected = any(finding.rule not in excused for finding in rebuilt.rejections)
        known = {finding.rule for finding in turn.findings}
        return Pair(
            recorded, after, is_rejected, [finding for finding in rebuilt.findings if finding.rule not in known]
        )


def _failure(error: BuilderError, recorded: Recorded) -> Finding:
    record = recorded.call.record
    return Finding(
        rule="builder-failed",
        severity="error",
        effect="rejected",
        file=record.file,
        line=record.line,
        request=record.request,
        message=error.message,
        fix=error.fix,
        quotes=tuple(("builder", line) for line in error.output.splitlines()[-_LINES_OF_OUTPUT:]),
    )
