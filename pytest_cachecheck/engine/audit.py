"""The pipeline from Exchange to Report: parse, place in its conversation, simulate, judge."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial
from itertools import count

from .. import dialects
from ..config import RuleChoices, Settings
from ..conversations.past import Agent, Content
from ..conversations.tracking import Tracker
from ..costs.ledger import Ledger
from ..costs.sent import SentRequest
from ..costs.simulator import Cache
from ..errors import InputError, unknown
from ..model import Exchange, Problem, Prompt, Reply, Report, RequestRecord, Vendor
from ..readers.damage import UNUSABLE, explain
from ..rules import Mode, Turn, rule_named, rules_for, situations_of
from ..vendors import VENDORS
from .evidence import note_evidence, note_place
from .findings import RuleRunner
from .lookahead import parsed_ahead
from .weighing import Weighing

USAGE_ONLY = "markers, since the log holds usage but no request bodies"


def check_rule_names(settings: Settings, mode: Mode = Mode()) -> None:
    """Raise InputError for a mistyped rule or provider, which would otherwise turn nothing off, or everything."""
    for name in settings.providers or ():
        if name not in VENDORS:
            raise InputError(f"[tool.cachecheck]: {unknown('provider', name, VENDORS)}", settings.source)
    for slug in settings.named():
        rule_named(slug, settings.source)
    for slug in (*(mode.select or ()), *mode.ignore):
        rule_named(slug)


def audit(exchanges: Iterable[Exchange], settings: Settings, mode: Mode = Mode(), file: str = "") -> Report:
    """Judge one source's traffic. What cannot be read becomes a problem, and the rest is still judged."""
    running = Audit(settings, mode, file)
    problems: list[InputError] = []
    try:
        for exchange, prompt in parsed_ahead(exchanges, settings):
            try:
                running.add(exchange, prompt)
            except InputError as error:
                problems.append(error)
    except InputError as error:
        problems.append(error)
    report = running.report()
    report.problems += [Problem.of(error, file) for error in problems]
    return report


class Audit:
    """One source's traffic, judged as it comes. The cache starts empty."""

    def __init__(self, settings: Settings, mode: Mode = Mode(), file: str = "") -> None:
        check_rule_names(settings, mode)
        self._settings = settings
        self._mode = mode
        self._file = file
        self._threads = dialects.Threads()
        self._stored = dialects.StoredResponses(one_conversation=mode.one_conversation)
        read, numbers = partial(_content_of, settings), count()
        # One for each vendor. Nobody moves a conversation between them by accident, or expects a cache to follow it.
        self._trackers = defaultdict[Vendor, Tracker](
            partial(Tracker, read, numbers, one_conversation=mode.one_conversation, one_test=mode.one_test)
        )
        self._cache = Cache()
        self._ledger = Ledger()
        self._paying_again: dict[Agent, None] = {}
        """The agents with a request that may have paid again for something, whether or not a rule knows why."""
        self._choices = settings.choices_for(file).then(RuleChoices(mode.select, mode.ignore))
        self._rules = RuleRunner(self._choices, file)
        self._records: list[RequestRecord] = []
        self._not_judged: Counter[str] = Counter()
        self._other_traffic = 0

    def add(self, exchange: Exchange, prompt: Prompt | None = None) -> Turn | None:
        """Judge the next exchange; None if it is not a request to a model. Raises InputError."""
        prompt = prompt or self.parse(exchange)
        try:
            return None if prompt is None else self._take(exchange, prompt)
        except RecursionError as error:  # nesting that could just be parsed may be too deep to compare
            raise self._unusable(exchange, explain(error)) from None

    def parse(self, exchange: Exchange) -> Prompt | None:
        """For a caller that needs the prompt ahead of `add`. None is counted here, and needs no `add`."""
        try:
            return self._parse(exchange)
        except UNUSABLE as error:
            raise self._unusable(exchange, explain(error)) from None

    def answered(self, turn: Turn, reply: Reply) -> None:
        """Take the latest request's reply, which may come after `add`. The next request may build on it."""
        turn.record.recorded = reply.usage
        if turn.prompt.route.dialect.continues and not turn.exchange.failed:
            self._stored.remember(turn.prompt, turn.exchange.body or {}, reply)
        if reply.content is None or turn.exchange.body is None:
            return
        if turn.own.content:
            turn.own.content = _content(turn.prompt, reply)
        if "thread" in turn.exchange.body:
            self._threads.remember(
                turn.prompt, turn.exchange.body, turn.exchange.caller, reply.id, dialects.parse_answer(reply.content)
            )

    def report(self, *, with_shares: bool = False) -> Report:
        """`with_shares` also works out each request's part in the account."""
        weighing = Weighing(self._ledger, self._choices, lifted=not self._mode.sizes)
        report = weighing.report(
            self._rules.causes.values(), self._records, self._paying_again if with_shares else None
        )
        report.requests, report.not_judged = list(self._records), self._not_judged.copy()
        report.other_traffic = self._other_traffic
        return report

    def _parse(self, exchange: Exchange) -> Prompt | None:
        body = exchange.body
        if body is None and exchange.usage_only and dialects.route_of_model(exchange.model, self._settings):
            self._not_judged[USAGE_ONLY] += 1
            return None
        if body is None and not exchange.usage_only and dialects.names_model_endpoint(exchange.url, exchange.model):
            if exchange.unreadable:
                raise self._unusable(exchange, exchange.unreadable)
            self._not_judged["a request recorded without its body"] += 1
            return None
        if body is None or (route := dialects.route(exchange.url, body, self._settings)) is None:
            self._other_traffic += 1
            return None
        if route.dialect.continues:
            return self._stored.parse(route, body)
        return self._threads.parse(route, body, exchange.caller) if "thread" in body else dialects.parse(route, body)

    def _unusable(self, exchange: Exchange, why: str) -> InputError:
        return InputError(f"the request's body is {why}", self._file, exchange.line)

    def _take(self, exchange: Exchange, prompt: Prompt) -> Turn:
        route = prompt.route
        tracker = self._trackers[route.vendor]
        place, own = tracker.place(exchange, prompt, len(self._records))
        request, reply = SentRequest.of(prompt, exchange.time, exchange.ready), exchange.reply
        outcome = self._cache.peek(request)
        record = RequestRecord(self._file, exchange.request, exchange.line, route.model, prompt.marker_count, None)
        turn = Turn(
            exchange, prompt, self._mode, place, own, request, outcome, self._cache, tracker.deployments, record
        )
        note_place(request, turn)
        if situations := situations_of(turn):
            tracker.load_neighbours(place)
            note_evidence(request, turn)
            self._rules.run(turn, rules_for(situations))
            if request.was_missed or outcome.lapse or (place.parent and "unread" in situations):
                self._paying_again[own.agent] = None
        self._records.append(record)
        self._count_unjudged(turn, tracker)
        failed = exchange.failed or (self._mode.refuses and turn.rejections)
        if failed:
            tracker.note_failure(place, prompt, exchange.status)
        elif not prompt.stands_alone:
            self._cache.commit(request, outcome, exchange.request)
            self._ledger.add(own.agent, request)
            tracker.remember(own, place, prompt)
        if reply:
            self.answered(turn, reply)
        elif route.dialect.continues and not (failed or self._mode.refuses):  # or else its answer is to come
            self._stored.remember(prompt, exchange.body or {}, None)
        return turn

    def _count_unjudged(self, turn: Turn, tracker: Tracker) -> None:
        exchange, prompt, route = turn.exchange, turn.prompt, turn.prompt.route
        if exchange.reply and exchange.reply.unknown_count:
            self._not_judged[f"usage, since the count `{exchange.reply.unknown_count}` is not known"] += 1
        if prompt.partial:
            self._not_judged["a thread's unseen history"] += 1
        if prompt.inherited and prompt.hides_history:
            self._not_judged["a history that the server stores"] += 1
        if exchange.keys_sorted and turn.parent:
            self._not_judged["key order, which the recorder sorted"] += 1
        if route.cache.minimum is None and route.facts.family != "other":
            self._not_judged["size, for an unknown model"] += 1
        if tracker.index.has_forgotten and turn.parent is None and turn.place.has_new_reply:
            self._not_judged["a history whose earlier requests are too far back"] += 1


def _content_of(settings: Settings, exchange: Exchange) -> Content:
    """Of a request that was judged before, and has been read again."""
    body = exchange.body or {}
    route = dialects.route(exchange.url, body, settings)
    if route is None:
        raise InputError("the file changed while it was being read", line=exchange.line)
    return _content(dialects.parse(route, body), exchange.reply)


def _content(prompt: Prompt, reply: Reply | None) -> Content:
    return Content(prompt, partial(dialects.parse_answer, reply.content) if reply and reply.content else None)
