"""The pipeline from Exchange to Report: parse, place in its conversation, simulate, judge."""

from collections import Counter
from collections.abc import Iterable

from .. import dialects
from ..cache.simulator import Cache
from ..config import RuleChoices, Settings
from ..conversations.changes import Change, changes
from ..conversations.tracking import FollowUp, Frontier, ParentMatch, PastRequest, Tracker
from ..errors import InputError
from ..model import Exchange, Problem, Prompt, Reply, Report, RequestRecord
from ..readers.damage import UNUSABLE, explain
from ..rules import Mode, Turn, rule_named
from .findings import RuleRunner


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
        for exchange in exchanges:
            try:
                running.add(exchange)
            except InputError as error:
                problems.append(error)
    except InputError as error:
        problems.append(error)
    report = running.report()
    report.problems += [Problem(error.message, error.file or file, error.line) for error in problems]
    return report


class Audit:
    """One source's traffic, judged as it comes. The cache starts empty."""

    def __init__(self, settings: Settings, mode: Mode = Mode(), file: str = "") -> None:
        check_rule_names(settings, mode)
        self._settings = settings
        self._mode = mode
        self._file = file
        self._threads = dialects.Threads()
        self._tracker = Tracker(one_conversation=mode.one_conversation)
        self._cache = Cache()
        self._rules = RuleRunner(settings.choices_for(file).then(RuleChoices(mode.select, mode.ignore)), file)
        self._records: list[RequestRecord] = []
        self._not_judged: Counter[str] = Counter()
        self._other_traffic = 0

    def add(self, exchange: Exchange) -> Turn | None:
        """Judge the next exchange; None if it is not a request to a model. Raises InputError."""
        try:
            prompt = self._parse(exchange)
        except UNUSABLE as error:
            raise self._unusable(exchange, explain(error)) from None
        try:
            return None if prompt is None else self._take(exchange, prompt)
        except RecursionError as error:  # nesting that could just be parsed may be too deep to compare
            raise self._unusable(exchange, explain(error)) from None

    def answered(self, turn: Turn, reply: Reply) -> None:
        """Take the latest request's reply, which may come after `add`. The next request may build on it."""
        self._records[-1].recorded = reply.usage
        if reply.content is None or turn.exchange.body is None:
            return
        answer, past = dialects.parse_answer(reply.content), self._tracker.recent.latest
        if "thread" in turn.exchange.body:
            self._threads.remember(turn.prompt, reply.id, answer)
        if past and past.prompt is turn.prompt:
            past.thoughts = tuple(block for block in answer.blocks if block.kind == "thinking")

    def report(self) -> Report:
        return Report(
            findings=self._rules.found.findings(),
            requests=list(self._records),
            not_judged=self._not_judged.copy(),
            other_traffic=self._other_traffic,
            ignored=len(self._rules.ignored.findings()),
        )

    def _parse(self, exchange: Exchange) -> Prompt | None:
        body = exchange.body
        if body is None and dialects.names_model_endpoint(exchange.url, exchange.model):
            if exchange.unreadable:
                raise self._unusable(exchange, exchange.unreadable)
            self._not_judged["a request recorded without its body"] += 1
            return None
        if body is None or (route := dialects.route(exchange.url, body, self._settings)) is None:
            self._other_traffic += 1
            return None
        return self._threads.parse(route, body) if "thread" in body else dialects.parse(route, body)

    def _unusable(self, exchange: Exchange, why: str) -> InputError:
        return InputError(f"the request's body is {why}", self._file, exchange.line)

    def _take(self, exchange: Exchange, prompt: Prompt) -> Turn:
        match, reply = self._tracker.find(prompt), exchange.reply
        parent = match.parent
        changed = list(changes(parent.prompt, prompt)) if parent else []
        turn = Turn(
            exchange=exchange,
            prompt=prompt,
            mode=self._mode,
            recorded=None if reply is None or reply.iterated else reply.usage,
            conversation=self._tracker.conversation_of(prompt, match),
            parent=parent,
            answered=match.answered,
            change=changed[0] if changed else None,
            reusable=parent.frontier.within(prompt) if parent and parent.frontier else None,
            outcome=self._cache.peek(prompt, exchange.time),
            cache=self._cache,
            tracker=self._tracker,
        )
        self._rules.run(turn, changed)
        self._count(turn)
        # A request that failed left nothing behind for a later one to lose.
        failed = (exchange.status or 200) >= 400 or (self._mode.refuses and turn.rejections)
        if not (prompt.stands_alone or failed):
            self._remember(turn, match, changed)
        if reply:
            self.answered(turn, reply)
        return turn

    def _count(self, turn: Turn) -> None:
        exchange, prompt, facts = turn.exchange, turn.prompt, turn.prompt.route.facts
        model, breakpoints = prompt.route.model, len(prompt.breakpoints)
        self._records.append(RequestRecord(self._file, exchange.request, exchange.line, model, breakpoints, None))
        if prompt.partial:
            self._not_judged["a thread's unseen history"] += 1
        if exchange.keys_sorted and turn.parent:
            self._not_judged["key order, which the recorder sorted"] += 1
        if facts.minimum is None and facts.family != "other":
            self._not_judged["size, for an unknown model"] += 1
        if turn.parent is None and self._tracker.may_have_forgotten(prompt):
            self._not_judged["a history whose earlier requests are too far back"] += 1

    def _remember(self, turn: Turn, match: ParentMatch, changed: list[Change]) -> None:
        exchange, prompt, frontier = turn.exchange, turn.prompt, turn.reusable
        self._cache.commit(prompt, exchange.time, turn.outcome, writer=exchange.request)
        if turn.outcome.marks:
            turn.conversation.marked = True
            last = turn.outcome.marks[-1].index
            if frontier is None or last > frontier.index:
                frontier = Frontier(last, prompt.key(last), exchange.request)
        past = PastRequest(
            request=exchange.request,
            line=exchange.line,
            origin=exchange.origin,
            prompt=prompt,
            recorded=turn.recorded,
            conversation=turn.conversation,
            opens=match.parent is None or (match.parent.opens and not match.answered),
            follow_up=FollowUp(),
            frontier=frontier,
            changed={change.part: change.diagnosis.cause for change in changed},
            findings=tuple([finding for finding in turn.findings if finding.request == exchange.request]),
        )
        self._tracker.remember(past, match)
