"""The pipeline from Exchange to Report: parse, place in its conversation, simulate, judge."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, partial
from itertools import count

from msgspec.structs import replace

from .. import dialects
from ..config import RuleChoices, Settings
from ..conversations.past import Agent, Content, PastRequest
from ..conversations.rows import PastRow, RowTracker
from ..conversations.tracking import Tracker
from ..costs.ledger import Ledger
from ..costs.sent import SentRequest
from ..costs.simulator import Cache
from ..errors import InputError, unknown
from ..model import Exchange, Problem, Prompt, Reply, Report, RequestRecord, Route, Usage, Vendor
from ..model.estimate import USUAL_MINIMUM, at_most
from ..model.report import USAGE_ONLY
from ..readers.damage import UNUSABLE, explain
from ..readers.layouts import is_timed_log
from ..rules import Mode, Row, Turn, rule_named, rules_for, situations_of
from ..vendors import VENDORS
from .evidence import note_evidence, note_place
from .findings import RuleRunner
from .log_fields import service_in, values_at
from .lookahead import parsed_ahead
from .profiles import Profile
from .rows import request_of
from .unlogged_system import UnloggedSystems
from .weighing import Weighing

SAMPLED = "turns that the log lacks, as if it was sampled, which makes every price too low"
_BODY_CUT = "markers, since the logged body is far smaller than what was billed"
_DENSEST_TEXT = 3
"""How many times its estimate a text can come to, as hexadecimal digits and some scripts do."""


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
                running.add_call(exchange, prompt)
            except InputError as error:
                problems.append(error)
    except InputError as error:
        problems.append(error)
    report = running.report()
    report.problems += [Problem.of(error, file) for error in problems]
    return report


class Audit:
    """One source's traffic, judged as it comes. The cache starts empty."""

    def __init__(
        self, settings: Settings, mode: Mode = Mode(), file: str = "", *, account_by: tuple[str, ...] | None = None
    ) -> None:
        """With `account_by`, which may be empty, the report has all that a bill needs. Its fields tell agents apart."""
        check_rule_names(settings, mode)
        self._settings = settings
        self._mode = mode
        self._file = file
        self._account_by = account_by
        self._threads = dialects.Threads()
        self._stored = dialects.StoredResponses(one_conversation=mode.one_conversation)
        read, numbers = partial(_content_of, settings), count()
        # One for each vendor. Nobody moves a conversation between them by accident, or expects a cache to follow it.
        self._trackers = defaultdict[Vendor, Tracker](
            partial(Tracker, read, numbers, one_conversation=mode.one_conversation, one_test=mode.one_test)
        )
        self._rows = RowTracker(numbers)
        self._cache = Cache()
        self._ledger = Ledger()
        self._paying_again: dict[Agent, None] = {}
        """The agents with a request that may have paid again for something, whether or not a rule knows why."""
        self._with_gaps: set[Agent] = set()
        self._profiles: dict[str, Profile] = {}
        self._cut_setups: set[int] = set()
        """The setups of the bodies that a logger is known to have left something out of."""
        self._unlogged_systems = UnloggedSystems()
        self._choices = cache(lambda file: settings.choices_for(file).then(RuleChoices(mode.select, mode.ignore)))
        self._rules = RuleRunner(self._choices)
        self._calls = count()
        self._records: list[RequestRecord] = []
        self._not_judged: Counter[str] = Counter()
        self._other_traffic = 0

    def add(self, exchange: Exchange, prompt: Prompt | None = None) -> Turn | None:
        """Judge the next exchange; None unless it shows a request to a model. Raises InputError."""
        return turn if isinstance(turn := self.add_call(exchange, prompt), Turn) else None

    def add_call(self, exchange: Exchange, prompt: Prompt | None = None) -> Turn | Row | None:
        """As `add`, and gives a call that is known only by its usage too."""
        if exchange.usage_only and (route := dialects.route_of_model(exchange.model, self._settings)):
            return self._take_row(exchange, route, None)
        prompt = prompt or self.parse(exchange)
        if prompt and exchange.hides_system:
            prompt = self._unlogged_systems.filled_in(prompt, (exchange.reply and exchange.reply.usage) or Usage())
        elif prompt and exchange.reply and self._was_cut(exchange, prompt):
            return self._take_row(exchange, prompt.route, prompt)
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

    def report(self) -> Report:
        is_account = self._account_by is not None
        weighing = Weighing(self._ledger, self._choices, self._profiles, lifted=not self._mode.sizes)
        report = weighing.report(self._rules.causes.values(), self._records, self._paying_again if is_account else None)
        report.requests, report.not_judged = list(self._records), self._not_judged.copy()
        if gaps := sum(agent.gaps for agent in self._with_gaps if agent.is_sampled):
            report.not_judged[SAMPLED] = gaps
        report.other_traffic = self._other_traffic
        named = self._profiles.keys() if is_account else self._profiles.keys() & {it.agent for it in report.findings}
        report.agents = {agent: self._profiles[agent].name for agent in named}
        return report

    def _is_productions(self, exchange: Exchange) -> bool:
        return is_timed_log(exchange) and not (self._mode.one_test or self._mode.refuses)

    def _was_cut(self, exchange: Exchange, prompt: Prompt) -> bool:
        """Whether the provider billed far more than the body holds, as when a logger redacts it or drops a part."""
        reply = exchange.reply
        if not (reply and reply.usage) or reply.usage.prompt < prompt.tokens + USUAL_MINIMUM:
            return False
        # A test recorder may put a placeholder for a long text, which leaves every marker and every change in sight.
        if reply.iterated or prompt.hides_history or not self._is_productions(exchange):
            return False
        most = at_most(prompt, len(prompt.blocks) - 1)
        if reply.usage.prompt > most * _DENSEST_TEXT + USUAL_MINIMUM:
            self._cut_setups.add(prompt.setup)
        return prompt.setup in self._cut_setups and reply.usage.prompt > most

    def _parse(self, exchange: Exchange) -> Prompt | None:
        body = exchange.body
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
        return InputError(f"the request's body is {why}", exchange.file or self._file, exchange.line)

    def _take(self, exchange: Exchange, prompt: Prompt) -> Turn:
        route, file = prompt.route, exchange.file or self._file
        tracker = self._trackers[route.vendor]
        place, own = tracker.place(exchange, prompt, next(self._calls), file)
        request, reply = SentRequest.of(prompt, exchange.time, exchange.ready), exchange.reply
        outcome = self._cache.peek(request)
        record = RequestRecord(file, exchange.request, exchange.line, route.model, prompt.marker_count, None)
        turn = Turn(
            exchange,
            prompt,
            self._mode,
            place,
            own,
            request,
            outcome,
            self._cache,
            tracker.deployments,
            record,
            place.parent,
            place.changes,
            own.recorded,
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
        self._add_to_profile(exchange, own, route, prompt.system_start)
        failed = exchange.failed or (self._mode.refuses and turn.rejections)
        if failed:
            tracker.note_failure(place, prompt, exchange.status)
        elif not prompt.stands_alone:
            self._cache.commit(request, outcome, exchange.request)
            self._ledger.add(own.agent, request)
            tracker.remember(own, place, prompt)
            if own.agent.gaps and self._is_productions(exchange):
                self._with_gaps.add(own.agent)
        if reply:
            self.answered(turn, reply)
        elif route.dialect.continues and not (failed or self._mode.refuses):  # or else its answer is to come
            self._stored.remember(prompt, exchange.body or {}, None)
        return turn

    def _take_row(self, exchange: Exchange, route: Route, prompt: Prompt | None) -> Row:
        """With a `prompt`, that is too small a part of what was sent to judge by."""
        reply, file, by = exchange.reply or Reply(), exchange.file or self._file, self._account_by
        used, tariff = reply.usage or Usage(), route.tariff.as_served(reply)
        service = str(values_at(exchange.entry, by)) if by else service_in(exchange.entry)
        place = self._rows.add(exchange, used, next(self._calls), file, route.facts.id, service)
        model, markers = (route.model, prompt.marker_count) if prompt else (exchange.model, 0)
        record = RequestRecord(file, exchange.request, exchange.line, model, markers, reply.usage)
        row = Row(exchange, route if tariff is route.tariff else replace(route, tariff=tariff), record, place, prompt)
        self._not_judged[_BODY_CUT if prompt else USAGE_ONLY] += 1
        if prompt or self._account_by is not None:
            self._records.append(record)
        self._add_to_profile(exchange, place.own, route, None)
        is_of_one_prompt = used.prompt and not (reply.summed or reply.iterated or reply.unknown_count)
        promises_hits = route.cache.takes_markers and not (route.cache.best_effort or tariff.batch)
        if is_of_one_prompt and promises_hits and not (reply.omits_cache or reply.omits_writes or exchange.failed):
            self._judge_row(row)
        return row

    def _judge_row(self, row: Row) -> None:
        request = request_of(row.place, row.route, row.exchange)
        row.is_telling, row.sizes, row.outcome = True, request.sizes, self._cache.serve(request, minimums=False)
        if (expected := request.size(row.outcome.hit)) > row.used.cache_read:
            request.unserved = expected
        self._ledger.add(row.place.own.agent, request)
        if not row.is_healthy:
            self._rules.run_on_row(row)
            if row.lost:
                self._paying_again[row.place.own.agent] = None

    def _add_to_profile(self, exchange: Exchange, own: PastRequest | PastRow, route: Route, tools: int | None) -> None:
        if self._account_by is None and not self._is_productions(exchange):
            return
        if (profile := self._profiles.get(own.agent.name)) is None:
            profile = self._profiles[own.agent.name] = Profile(route.facts.id, tools, service_in(exchange.entry))
        profile.add(exchange, own.number)

    def _count_unjudged(self, turn: Turn, tracker: Tracker) -> None:
        exchange, prompt, route = turn.exchange, turn.prompt, turn.prompt.route
        if exchange.reply and exchange.reply.unknown_count:
            self._not_judged[f"usage, since the count `{exchange.reply.unknown_count}` is not known"] += 1
        if exchange.hides_system:
            self._not_judged["the system prompt, which LiteLLM does not log if it is a list"] += 1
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
    """The content of a request that was judged before, and has been read again."""
    body = exchange.body or {}
    route = dialects.route(exchange.url, body, settings)
    if route is None:
        raise InputError("the file changed while it was being read", line=exchange.line)
    return _content(dialects.parse(route, body), exchange.reply)


def _content(prompt: Prompt, reply: Reply | None) -> Content:
    return Content(prompt, partial(dialects.parse_answer, reply.content) if reply and reply.content else None)
