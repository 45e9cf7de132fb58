"""The provider at work: a request that could be read is judged, billed and answered."""

import time as clock
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from ..bounded import keep
from ..capture.clock import ClockCheck
from ..capture.judging import add_findings
from ..config import RuleChoices, Settings
from ..conversations.changes import compare
from ..costs.simulator import Cache, usage
from ..engine.audit import Audit
from ..jsonio import Body, dumps, thaw
from ..model import CacheRequest, Caller, Exchange, Prompt, Reply, Report, Usage
from ..rules import Mode
from .apis import bedrock, messages
from .endpoints import ServedEndpoint
from .rejections import refuse_prefill, rejection
from .request_log import RequestLog
from .script import Script, ToolTurns
from .terms import Answer, Refusal, RequestOptions, Response, json_response

_MOST_THREADS = 1024
_MOST_PROMPTS = 256
_BYTES_PER_TOKEN = 4


def thread_not_found() -> Refusal:
    return Refusal("thread.previous_message_id: no thread is held for this id", 404, "thread_not_found")


class Memory:
    """Bounded, like the provider's: the SDK replays a thread that was forgotten, and diagnostics say so."""

    def __init__(self) -> None:
        self._continued: dict[str, bool] = {}
        self._prompts: dict[str, Prompt] = {}

    def check_thread(self, options: RequestOptions) -> None:
        if options.follows is not None and options.follows not in self._continued:
            raise Refusal(
                f"Previous response with id '{options.follows}' not found.", code="previous_response_not_found"
            )
        if options.continues is None:
            return
        if options.continues not in self._continued:
            raise thread_not_found()
        if self._continued[options.continues]:
            message = "thread.previous_message_id: this response has already been continued"
            raise Refusal(message, code="thread_already_continued")

    def cache_miss_reason(self, options: RequestOptions, prompt: Prompt) -> dict[str, Any] | None:
        """How the request differs from the one that it names, whether or not the cache was hit."""
        if options.compare_with is None:
            return None
        if (earlier := self._prompts.get(options.compare_with)) is None:
            return {"type": "previous_message_not_found"}
        if (change := compare(earlier, prompt)) is None:
            return None
        if change.reason == "parameters_changed":
            return {"type": "unavailable"}
        return {"type": change.reason, "cache_missed_input_tokens": change.tokens_lost}

    def remember(self, id: str, options: RequestOptions, prompt: Prompt | None) -> None:
        if options.continues:
            self._continued[options.continues] = True
        if options.stores or (options.thread and prompt):
            keep(self._continued, id, False, _MOST_THREADS)
        if options.diagnostics and prompt:
            keep(self._prompts, id, prompt, _MOST_PROMPTS)


class Provider:
    """It judges one request at a time. What a cold one writes is kept back until its response begins."""

    def __init__(
        self,
        settings: Settings,
        mode: Mode,
        request_log: RequestLog,
        senders_clocks: Callable[[], Sequence[float]] = lambda: [clock.time()],
    ) -> None:
        self.script = Script()
        self.minimum_sizes = mode.sizes
        self.request_log = request_log
        self.audit = Audit(settings, replace(mode, refuses=True))
        self._settings = settings
        self._cache = Cache()
        self._memory = Memory()
        self._tool_turns = ToolTurns()
        self._mode = mode
        self._senders_clocks = senders_clocks
        self._clock_check = ClockCheck()

    def complete(self, report: Report, ignore: tuple[str, ...] = ()) -> Report:
        """The engine's report on these requests, with what only a live run can know."""
        choices = self._settings.then(RuleChoices(self._mode.select, self._mode.ignore + ignore))
        add_findings(report, self._clock_check.findings(report.findings), choices)
        return self.request_log.complete(report)

    def unplayed(self) -> list[str]:
        """Why the run fails for not having done what its script asked, if it does."""
        return self._tool_turns.shortfall(self.script)

    def serve(self, endpoint: ServedEndpoint, body: Body, number: int, time: float, caller: Caller) -> Response:
        """A rejection is answered here, since a finding accounts for it. Any other error is raised as a Refusal."""
        if endpoint.count_field and endpoint.api is bedrock.CONVERSE:
            return json_response({endpoint.count_field: self._count_for_bedrock(endpoint, body)})
        options = endpoint.options(body)
        self._memory.check_thread(options)
        exchange = Exchange(body, endpoint.url_for(options.model), number, time=time, caller=caller)
        turn = self.audit.add(exchange)
        prompt = turn.prompt if turn else None
        if turn:
            self.request_log.found(turn.findings)
            self.request_log.suspected(turn.losses, self.audit.report)
            self._clock_check.add(turn, self._senders_clocks())
            if turn.rejections:
                self.request_log.rejected(turn.rejections)
                self.request_log.finished(replace(exchange, status=400))
                return endpoint.api.error(rejection(turn.rejections, turn.prompt))
        if endpoint.count_field:
            self.request_log.finished(exchange)
            return json_response({endpoint.count_field: prompt.tokens if prompt else _estimate(body)})

        answer, on_start = self._answer(endpoint, options, exchange, prompt, time)
        reply = Reply(answer.usage if turn else None, id=answer.id, content=messages.content(answer.speech))
        if turn:
            self.audit.answered(turn, reply)
        self._memory.remember(answer.id, options, prompt)
        self.request_log.finished(replace(exchange, status=200, reply=reply))
        stream = options.stream if endpoint.stream is None else endpoint.stream
        return replace((endpoint.api.stream if stream else endpoint.api.whole)(answer), on_start=on_start)

    def _answer(
        self, endpoint: ServedEndpoint, options: RequestOptions, exchange: Exchange, prompt: Prompt | None, time: float
    ) -> tuple[Answer, Callable[[], None] | None]:
        """`prompt` is None for another vendor's model, which is answered only so that the caller can go on."""
        serial, on_start = exchange.request + 1, None
        speech = self.script.play(prompt, options, endpoint.api.input_schema, serial)
        if prompt is None:
            model, billed, miss_reason = options.model, Usage(_estimate(exchange.body)), None
        else:
            if prompt.partial:
                raise thread_not_found()
            if not (options.resumes or options.compacts):
                refuse_prefill(prompt)
            self._tool_turns.note(self.script, prompt, speech)
            request = CacheRequest.of(prompt, time)
            outcome = self._cache.peek(request, request.size if self.minimum_sizes else None)
            if outcome.hit < 0 and outcome.writes and self.script.latency:
                on_start = partial(self._cache.commit, request, outcome)
            else:
                self._cache.commit(request, outcome)
            model, billed = prompt.route.model, usage(request, outcome)
            miss_reason = self._memory.cache_miss_reason(options, prompt)
        said = Usage(output=_estimate(messages.content(speech)))
        return Answer(f"{endpoint.api.answer_id}{serial:06}", model, time, speech, billed + said, miss_reason), on_start

    def _count_for_bedrock(self, endpoint: ServedEndpoint, body: Body) -> int:
        """CountTokens wraps a whole other request. That is judged apart, since it belongs to no conversation."""
        operation, inner = bedrock.to_be_counted(body)
        turn = Audit(self._settings).add(Exchange(inner, endpoint.url.removesuffix("count-tokens") + operation))
        if turn is None:
            raise Refusal("messages: Field required")
        if turn.rejections:
            raise rejection(turn.rejections, turn.prompt)
        self.request_log.other_traffic += 1
        return turn.prompt.tokens


def _estimate(value: object) -> int:
    """Tokens in what the engine does not measure."""
    return len(dumps(thaw(value))) // _BYTES_PER_TOKEN
