"""Recorded requests, through today's builder."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from itertools import zip_longest
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from .. import dialects
from ..builders import Builder, BuilderError, BuilderInput, Built, Unsupported
from ..builders.additions import restores, without_repeats, without_tools
from ..builders.minutes import build_on_the_clock
from ..config import Settings
from ..costs.what_ifs import Sized
from ..engine.lookahead import parsed_alone
from ..engine.spool import Spool
from ..jsonio import Json, slice_value, thaw
from ..model import Exchange, Finding, Prompt
from ..readers.damage import EXHAUSTED
from ..rules import Turn, tagged
from .comparing import Pair, Recorded
from .options import Options
from .outline import outline_of
from .reshaping import Skipped, as_builder_input, as_taken, destination, with_recorded_rest
from .sizes import carry_over

_CLOCK_STEP, _CLOCK_STEPS = 61, 10
_LINES_OF_OUTPUT = 12
_ANY_TEXT = ("",)
_In = TypeVar("_In")
_Out = TypeVar("_Out")


class _Answer(NamedTuple):
    exchange: Exchange
    prompt: Prompt | None


class _Question(NamedTuple):
    request: Json
    call: BuilderInput


class _Asked(NamedTuple):
    request: Json
    call: BuilderInput
    built: Built


class Rebuilder:
    def __init__(self, builder: Builder, settings: Settings, options: Options) -> None:
        self.failure: Finding | None = None
        """The builder's first failure decides the gate, so no later request is compared."""
        self._builder = builder
        self._settings = settings
        self._options = options
        self._noon = datetime.now().replace(hour=12, minute=0, second=0).timestamp()

    def pairs(self, run: list[Recorded], spool: Spool) -> list[Pair]:
        """Recorded requests with the builder's versions. One that has none is counted in its recording's report."""
        pairs = []
        for recorded, asked in zip_longest(run, [] if self.failure else self._ask_each(run)):
            try:
                if self.failure:
                    raise Skipped("a request after the builder's failure")
                if isinstance(asked, BaseException):
                    raise asked
                pairs.append(self._pair(spool, recorded, asked))
            except Skipped as skipped:
                recorded.recording.skip(str(skipped))
            except Unsupported:
                recorded.recording.skip("a request that the builder does not support")
            except BuilderError as error:
                self.failure = _failure(error, recorded)
                recorded.recording.skip("a request on which the builder failed")
            except EXHAUSTED as error:
                recorded.recording.note_exhausted(error, recorded.turn.exchange)
        return pairs

    def _ask_each(self, run: list[Recorded]) -> list[_Asked | BaseException]:
        """Up to the builder's failure. All are asked before any is judged, for the reason in `engine.lookahead`."""
        questions = _outcomes(self._question, [recorded.turn for recorded in run])
        self._builder.announce(it.call for it in questions if isinstance(it, _Question))
        return _outcomes(self._ask, questions)

    def _question(self, turn: Turn) -> _Question:
        request, exchange = as_builder_input(turn), turn.exchange
        # Tests record their turns within one minute, where a clock in the prompt would look stable.
        clock = (exchange.time or self._noon) + exchange.request % _CLOCK_STEPS * _CLOCK_STEP
        interface = self._builder.load(clock)
        return _Question(request, BuilderInput(as_taken(request, interface), 0, clock, interface.input == "messages"))

    def _ask(self, question: _Question | BaseException) -> _Asked:
        if isinstance(question, BaseException):
            raise question
        return _Asked(*question, build_on_the_clock(self._builder, question.call))

    def _pair(self, spool: Spool, recorded: Recorded, asked: _Asked) -> Pair:
        answer, at_worst = self._build(recorded.turn, asked)
        pair = self._judge(spool, recorded, answer)
        if at_worst is answer:
            return pair
        if at_worst.prompt is None:
            raise BuilderError("the builder's request cannot be read")
        return replace(pair, at_worst=_sized(at_worst.prompt, recorded.request))

    def _build(self, turn: Turn, asked: _Asked) -> tuple[_Answer, _Answer]:
        """The builder's answer, and its answer at worst.

        If the builder adds text that the recording already has, nothing tells whether the builder or the application
        put it there. The first answer is to an input without all such text; the second, without what the user named.
        A tool is never in doubt: the provider refuses two of one name, so no application gives the builder its own.
        """
        request, call, built = asked
        as_given = self._answer(built, request, turn)
        if as_given.prompt and as_given.prompt.keys == turn.prompt.keys:
            return as_given, as_given
        if own_tools := {name for name, count in _tools_of(as_given.prompt).items() if count > 1}:
            with suppress(BuilderError, Unsupported):  # the input is a guess, so failing on it is no fault
                fewer = replace(call, request=without_tools(call.request, own_tools))
                again = build_on_the_clock(self._builder, fewer)
                if own_tools <= _tools_of((answer := self._answer(again, request, turn)).prompt).keys():
                    call, built, as_given = fewer, again, answer
        given, sent = thaw(call.request), thaw(built.body)
        if (plain := without_repeats(given, sent, _ANY_TEXT)) is None:
            return as_given, as_given

        def answer_to(shortened: Json | None) -> _Answer:
            if shortened is None:
                return as_given
            with suppress(BuilderError, Unsupported):
                again = build_on_the_clock(self._builder, BuilderInput(shortened, clock=call.clock))
                if restores(given, shortened, again.body):
                    return self._answer(again, request, turn)
            return as_given

        answer, without_named = answer_to(plain), without_repeats(given, sent, self._options.builder_adds)
        return answer, answer if without_named == plain else answer_to(without_named)

    def _answer(self, built: Built, request: Json, turn: Turn) -> _Answer:
        if not dialects.is_model_request(built.body):
            raise BuilderError("what the builder returned has no list of messages")
        interface, sent = self._builder.interface, turn.exchange
        built = with_recorded_rest(built, request, turn, interface)
        body = slice_value(built.body)
        url = destination(Built(body, built.url), sent.url, turn.prompt.route, interface)
        exchange = Exchange(body, url, sent.request, sent.line, sent.time, session=sent.certain_session, file=sent.file)
        prompt = parsed_alone(exchange, self._settings)
        if prompt is None and dialects.route(url, body, self._settings) is None:
            raise BuilderError("the builder's request is not one for Claude")
        return _Answer(exchange, prompt)

    def _judge(self, spool: Spool, recorded: Recorded, answer: _Answer) -> Pair:
        recording, turn, before, (exchange, prompt) = recorded.recording, recorded.turn, recorded.request, answer
        # An audit keeps in memory every prompt that it could not read again.
        rebuilt = recording.judge(recording.rebuilt_audit, replace(exchange, reread=spool.add(exchange)), prompt)
        if not isinstance(rebuilt, Turn):
            raise BuilderError("the builder's request cannot be read")
        if self._options.max_cost_increase is not None:
            recording.given.append(turn.exchange.reread or spool.add(turn.exchange))
        if self._options.page:
            recorded.call.outline = outline_of(rebuilt)
        after = _sized(rebuilt.prompt, before)
        # Every other rejection is about markers, and the builder gets a request without any.
        excused = {finding.rule for finding in turn.rejections}.intersection(tagged("content"))
        is_rejected = any(finding.rule not in excused for finding in rebuilt.rejections)
        known = {finding.rule for finding in turn.findings + turn.losses}
        new = [finding for finding in rebuilt.findings + rebuilt.losses if finding.rule not in known]
        return Pair(recorded, after, is_rejected, new)


def _outcomes(step: Callable[[_In], _Out], items: Iterable[_In]) -> list[_Out | BaseException]:
    """What the step gives or raises for each item, up to the builder's failure."""
    outcomes: list[_Out | BaseException] = []
    for item in items:
        try:
            outcomes.append(step(item))
        except BuilderError as error:
            return [*outcomes, error]
        except (Skipped, Unsupported, *EXHAUSTED) as error:
            outcomes.append(error)
    return outcomes


def _tools_of(prompt: Prompt | None) -> Counter[str]:
    return Counter(tool.ref for tool in prompt.blocks[: prompt.system_start] if tool.ref) if prompt else Counter()


def _sized(prompt: Prompt, recorded: Sized) -> Sized:
    return recorded.with_prompt(prompt, carry_over(recorded.prompt, recorded.request.sizes, prompt))


def _failure(error: BuilderError, recorded: Recorded) -> Finding:
    record = recorded.call.record
    quotes = tuple(("builder", line) for line in error.output.splitlines()[-_LINES_OF_OUTPUT:])
    return replace(error.finding(record.request), file=record.file, line=record.line, quotes=quotes)
