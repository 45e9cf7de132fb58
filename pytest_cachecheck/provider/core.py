"""The provider at work: a request that could be read is judged, billed and answered."""

import time as clock
from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from ..capture.clock import ClockCheck
from ..capture.judging import add_findings
from ..config import RuleChoices, Settings
from ..costs.simulator import Cache, usage
from ..engine.audit import Audit
from ..jsonio import Body
from ..model import CacheRequest, Caller, Exchange, Prompt, Reply, Report, Usage
from ..rules import Mode, Turn
from .apis import bedrock, messages
from .apis.common import Api, estimate
from .endpoints import ServedEndpoint
from .memory import Memory, thread_not_found
from .player import Player
from .rejections import refuse_prefill, rejection
from .request_log import RequestLog
from .runaway import Runaway
from .script import Failure, Step
from .speech import speak
from .terms import Answer, Refusal, RequestOptions, Response, Speech, json_response

_CONTEXT_WINDOW = 200_000


class Provider:
    """Judges one request at a time. What a cold request writes is kept back until its response begins."""

    def __init__(
        self,
        settings: Settings,
        mode: Mode,
        request_log: RequestLog,
        senders_clocks: Callable[[], Sequence[float]] = lambda: [clock.time()],
    ) -> None:
        self.player = Player()
        self.runaway = Runaway()
        self.minimum_sizes = mode.sizes
        self.request_log = request_log
        self.audit = Audit(settings, replace(mode, refuses=True))
        self._settings = settings
        self._cache = Cache()
        self._memory = Memory()
        self._mode = mode
        self._senders_clocks = senders_clocks
        self._clock_check = ClockCheck()

    def complete(self, report: Report, ignore: tuple[str, ...] = ()) -> Report:
        """The engine's report on these requests, with what only a live run can know."""
        choices = self._settings.then(RuleChoices(self._mode.select, self._mode.ignore + ignore))
        add_findings(report, self._clock_check.findings(report.findings), choices)
        return self.request_log.complete(report)

    def shortfall(self) -> list[str]:
        """Why the run fails for not having gone as its script said, if it does."""
        return [self.runaway.reason] if self.runaway.reason else self.player.shortfall()

    def serve(self, endpoint: ServedEndpoint, body: Body, number: int, time: float, caller: Caller) -> Response:
        """A rejection is answered here, since a finding accounts for it. Any other error is raised as a Refusal."""
        if endpoint.count_field and endpoint.api is bedrock.CONVERSE:
            return json_response({endpoint.count_field: self._count_for_bedrock(endpoint, body)})
        api, options = endpoint.api, endpoint.options(body)
        self._memory.check_thread(options)
        exchange = Exchange(body, endpoint.url_for(options.model), number, time=time, caller=caller)
        prompt = self.audit.parse(exchange)
        tools = api.tools(prompt) if prompt else []
        step = self.player.step_for(prompt, options, tools) if prompt else Step()
        exchange = replace(exchange, status=_status_of(step.fail, api))
        turn = self._judge(exchange, prompt) if prompt else None
        if turn and turn.rejections:
            self.request_log.finished(replace(exchange, status=400))
            return api.error(rejection(turn.rejections, turn.prompt))
        if endpoint.count_field:
            self.request_log.finished(exchange)
            return json_response({endpoint.count_field: prompt.tokens if prompt else estimate(body)})

        stream = options.stream if endpoint.stream is None else endpoint.stream
        if turn:
            _refuse_unanswerable(turn.prompt, options)
            self.runaway.count(turn, self.player.script)
        speech = speak(self.player.script, step, prompt, options, tools, number + 1)
        if prompt:
            self.player.played(step, prompt, tools, speech)
        if prompt and exchange.status:
            self.request_log.finished(exchange)
            return _too_long(api, prompt, stream) if step.fail == "too-long" else _overloaded(api, step.fail)

        answer, on_start = self._bill(api, options, exchange, prompt, speech)
        if step.fail != "cut-stream":
            reply = Reply(answer.usage if turn else None, id=answer.id, content=messages.content(speech))
            exchange = replace(exchange, status=200, reply=reply)
            if turn:
                self.audit.answered(turn, reply)
            self._memory.remember(answer.id, options, prompt)
        self.request_log.finished(exchange)
        response = (api.stream if stream else api.whole)(answer)
        return replace(response, on_start=on_start, is_cut=step.fail == "cut-stream")

    def _judge(self, exchange: Exchange, prompt: Prompt) -> Turn | None:
        if turn := self.audit.add(exchange, prompt):
            self.request_log.found(turn.findings)
            self.request_log.suspected(turn.losses, self.audit.report)
            self._clock_check.add(turn, self._senders_clocks())
            if turn.rejections:
                self.request_log.rejected(turn.rejections)
        return turn

    def _bill(
        self, api: Api, options: RequestOptions, exchange: Exchange, prompt: Prompt | None, speech: Speech
    ) -> tuple[Answer, Callable[[], None] | None]:
        """`prompt` is None for another vendor's model, which is answered only so that the caller can go on."""
        time, on_start = exchange.time or 0.0, None
        if prompt is None:
            model, billed, miss_reason = options.model, Usage(estimate(exchange.body)), None
        else:
            if self.request_log.meter:
                self.request_log.meter.add(prompt)
            request = CacheRequest.of(prompt, time)
            outcome = self._cache.peek(request, request.size if self.minimum_sizes else None)
            if outcome.hit < 0 and outcome.writes and self.player.script.latency:
                on_start = partial(self._cache.commit, request, outcome)
            else:
                self._cache.commit(request, outcome)
            model, billed = prompt.route.model, usage(request, outcome)
            miss_reason = self._memory.cache_miss_reason(options, prompt)
        said, id = Usage(output=estimate(messages.content(speech))), f"{api.answer_id}{exchange.request + 1:06}"
        return Answer(id, model, time, speech, billed + said, miss_reason), on_start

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


def _refuse_unanswerable(prompt: Prompt, options: RequestOptions) -> None:
    if prompt.partial:
        raise thread_not_found()
    if not (options.resumes or options.compacts):
        refuse_prefill(prompt)


def _status_of(failure: Failure | None, api: Api) -> int | None:
    """As an Exchange has it. The audit must know before it judges, since a request that fails has no next turn."""
    statuses = {"overload": api.overload.status, "outage": api.overload.status, "too-long": 400, "cut-stream": 0}
    return statuses.get(failure or "")


def _overloaded(api: Api, failure: Failure | None) -> Response:
    """The SDKs obey both headers. An outage outlasts their own retries, so that the application has to handle it."""
    response = api.error(api.overload)
    advice = ("x-should-retry", "false") if failure == "outage" else ("retry-after-ms", "1")
    return replace(response, headers=(*response.headers, advice))


def _too_long(api: Api, prompt: Prompt, stream: bool) -> Response:
    """Agents learn their limit from the message, so it names a real one, which a quarter of the history overruns."""
    history = prompt.tokens - prompt.size(prompt.messages_start - 1)
    return api.too_long(_CONTEXT_WINDOW + history // 4 + 1, _CONTEXT_WINDOW, stream)
