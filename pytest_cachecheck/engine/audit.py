"""The pipeline from Exchange to Report: parse, place in its conversation, simulate, judge."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import count

from .. import dialects
from ..cache.estimate import may_be_cached, prompt_size
from ..cache.simulator import Cache
from ..config import RuleChoices, Settings
from ..conversations.changes import changes, route_difference
from ..conversations.past import Content, PastRequest
from ..conversations.sharing import LARGE
from ..conversations.tracking import Tracker
from ..errors import InputError
from ..model import Exchange, Problem, Prompt, Reply, Report, RequestRecord
from ..readers.damage import UNUSABLE, explain
from ..rules import Mode, Situation, Turn, rule_named
from .findings import RuleRunner
from .lookahead import parsed_ahead

_USUAL_READ_DISCOUNT = 0.9
USAGE_ONLY = "markers, since the log holds usage but no request bodies"


def check_rule_names(settings: Settings, mode: Mode = Mode()) -> None:
    """Raise InputError for a mistyped rule, which would otherwise turn nothing off, or everything."""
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
        self._trackers = [
            Tracker(read, numbers, one_conversation=mode.one_conversation, one_test=mode.any_size) for _ in range(2)
        ]
        self._cache = Cache()
        self._rules = RuleRunner(settings.choices_for(file).then(RuleChoices(mode.select, mode.ignore)), file)
        self._records: list[RequestRecord] = []
        self._not_judged: Counter[str] = Counter()
        self._other_traffic = 0

    def add(self, exchange: Exchange, prompt: Prompt | None = None) -> Turn | None:
        """Judge the next exchange; None if it is not a request to a model. Raises InputError."""
        try:
            prompt = prompt or self._parse(exchange)
        except UNUSABLE as error:
            raise self._unusable(exchange, explain(error)) from None
        try:
            return None if prompt is None else self._take(exchange, prompt)
        except RecursionError as error:  # nesting that could just be parsed may be too deep to compare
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

    def report(self) -> Report:
        report = self._rules.report()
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
        tracker = self._trackers[route.reading.for_openai]
        place, own = tracker.place(exchange, prompt)
        outcome, reply = self._cache.peek(prompt, exchange.time, None, place.sent_before), exchange.reply
        record = RequestRecord(self._file, exchange.request, exchange.line, route.model, prompt.marker_count, None)
        turn = Turn(exchange, prompt, self._mode, place, own, outcome, self._cache, record)
        if reply:
            _note_reply(own, prompt, reply)
        if situations := self._situations(turn, tracker):
            self._rules.run(turn, situations)
        self._records.append(record)
        self._count_unjudged(turn, tracker)
        # A request that failed left nothing behind for a later one to lose.
        failed = exchange.failed or (self._mode.refuses and turn.rejections)
        if not (failed or prompt.stands_alone):
            self._cache.commit(prompt, exchange.time, outcome, exchange.ready, exchange.request)
            _add_to_totals(turn)
            tracker.remember(own, place, prompt)
        elif failed:
            tracker.note_failure(prompt)
        if reply:
            self.answered(turn, reply)
        elif route.dialect.continues and not (failed or self._mode.refuses):  # or else its answer is to come
            self._stored.remember(prompt, exchange.body or {}, None)
        return turn

    def _situations(self, turn: Turn, tracker: Tracker) -> tuple[Situation, ...]:
        """What about this request calls for rules, with whatever they need at hand. Usually nothing does."""
        prompt, place, own, outcome = turn.prompt, turn.place, turn.own, turn.outcome
        parent, sent, conversation = place.parent, place.sent_before, own.conversation
        found: list[Situation] = []
        if prompt.flaws:
            found.append("flaws")
        if not prompt.route.cache.is_plain(prompt):
            found.append("markers")
        if prompt.trailing:
            found.append("trailing")
        if self._mode.any_size:
            found.append("any_size")
        if outcome.marks and not conversation.cacheable:
            conversation.cacheable = may_be_cached(prompt, outcome.marks[-1].index, own.recorded)
            if not conversation.cacheable or (place.new_setup and own.agent.setups == 1):
                found.append("short")
        if parent and not place.extends_parent:
            turn.changes = tuple(changes(tracker.index.load(parent), prompt))
        if turn.changes:
            turn.change = turn.changes[0]
            own.is_retry = prompt.history_digest in tracker.failures
            own.changed = {change.part: change.diagnosis.cause for change in turn.changes}
            found += ("change", "unread")
        elif outcome.lapse or (sent > outcome.hit and (parent or own.tokens >= LARGE)):
            found.append("unread")
        if place.similar or place.quoted or (place.large_blocks and outcome.writes):
            found.append("opening")
        earlier = parent or place.source
        has_evidence = earlier and (own.recorded or own.caller or earlier.url is not own.url)
        if earlier and has_evidence and outcome.hit >= 0 and _casts_doubt(earlier, own):
            found.append("evidence")
        if parent and (parent.server_wrote or "thinking" in prompt.traits):
            found.append("answer")
        if found:
            for past in filter(None, (parent, place.similar, place.quoted)):
                tracker.index.load(past)
        return tuple(found)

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
        if tracker.index.has_forgotten:
            turn.after_forgetting = True
            if turn.parent is None and turn.place.has_new_reply:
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


def _note_reply(own: PastRequest, prompt: Prompt, reply: Reply) -> None:
    own.upstream = reply.upstream
    if reply.usage and reply.iterated:
        own.server_wrote = reply.usage.cache_write
    elif reply.usage and (reply.usage.cached or prompt_size(prompt, reply.usage)[1]):  # or else a mock made it up
        own.recorded = prompt.route.cache.implied(reply.usage)


def _casts_doubt(earlier: PastRequest, later: PastRequest) -> bool:
    """Whether a hit that the simulator finds may not have happened."""
    if later.recorded:
        return not (earlier.recorded and 0 < earlier.recorded.cached <= later.recorded.cache_read)
    return route_difference(earlier, later) is not None


def _add_to_totals(turn: Turn) -> None:
    """What the price of a fix needs to know of the agent's requests, the healthy ones too."""
    prompt, own, outcome, parent = turn.prompt, turn.own, turn.outcome, turn.place.parent
    agent, tokens = own.agent, own.tokens
    sent = turn.place.sent_before
    known = parent.tokens if parent else prompt.size(sent)
    read = known if outcome.hit == sent and not turn.changes else prompt.size(outcome.hit)
    marked = tokens if own.last_marked == len(prompt.blocks) - 1 else prompt.size(own.last_marked)
    agent.bill += tokens - _USUAL_READ_DISCOUNT * read
    agent.last_new = tokens - known if tokens > known else 0
    if outcome.marks:
        own.conversation.marked = True
    if marked < tokens and (own.conversation.marked or tokens >= (prompt.route.cache.minimum or 0)):
        agent.unmarked += max(tokens - max(marked, known), 0)
    if own.time is not None:
        agent.time = own.time
        if outcome.writes and outcome.writes[-1].ttl == (short := prompt.route.cache.short_ttl):
            start = turn.reached
            for point in outcome.writes:
                if point.ttl != short and point.index > start:
                    start = point.index
            agent.written += max(marked - prompt.size(start), 0)
