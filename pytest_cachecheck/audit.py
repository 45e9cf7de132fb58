"""The road from Exchange to Report: parse, place in its conversation, simulate, run the rules, fold."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from . import dialects
from .cache.change import Change, changes
from .cache.lineage import Fate, Frontier, Kin, Lineage, Visit
from .cache.simulator import Cache
from .config import RuleChoices, Settings
from .errors import InputError
from .folding import Folds, accounts_for
from .model import Exchange, Finding, Problem, Prompt, Reply, Report, RequestRecord
from .readers.damage import UNUSABLE, explain
from .rules import RULES, Claim, Mode, Rule, Turn, rule_named

__all__ = ["Audit", "Mode", "Turn", "audit", "check_rule_names"]

_RULES_FOR = {
    (flaws, change): [
        (rule, rule.check)
        for rule in RULES.values()
        if rule.check and {None: True, "flaws": flaws, "change": change}[rule.needs]
    ]
    for flaws in (False, True)
    for change in (False, True)
}
_ALONE = Kin(None)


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
        self._choices = settings.choices_for(file).then(RuleChoices(mode.select, mode.ignore))
        self._threads = dialects.Threads()
        self._lineage = Lineage(one_conversation=mode.one_conversation)
        self._cache = Cache()
        self._folds = Folds()
        self._ignored = Folds()
        self._records: list[RequestRecord] = []
        self._not_judged: Counter[str] = Counter()
        self._other_traffic = 0
        self._latest: Visit | None = None

    def add(self, exchange: Exchange) -> Turn | None:
        """Judge the next exchange; None if it is not a request to a model."""
        try:
            prompt = self._parse(exchange)
        except UNUSABLE as error:
            raise InputError(f"the request's body is {explain(error)}", self._file, exchange.line) from None
        if prompt is None:
            return None
        reply = exchange.reply
        model, breakpoints = prompt.route.model, len(prompt.breakpoints)
        self._records.append(RequestRecord(self._file, exchange.request, exchange.line, model, breakpoints, None))

        stands_alone = prompt.partial or prompt.route.counts_tokens
        kin = _ALONE if stands_alone else self._lineage.find(prompt)
        parent = kin.parent
        conversation = parent.conversation if parent else self._lineage.start_conversation(prompt)
        changed = list(changes(parent.prompt, prompt)) if parent else []
        turn = Turn(
            exchange,
            prompt,
            self._mode,
            None if reply is None or reply.iterated else reply.usage,
            conversation,
            parent,
            kin.answered,
            changed[0] if changed else None,
            parent.frontier.within(prompt) if parent and parent.frontier else None,
            self._cache.peek(prompt, exchange.time),
            self._cache,
            self._lineage,
        )
        self._judge(turn, changed)
        self._count_unjudged(turn)
        # A request that failed left nothing behind for a later one to lose.
        failed = (exchange.status or 200) >= 400 or (self._mode.refuses and turn.rejections)
        if not (stands_alone or failed):
            self._remember(turn, kin, changed)
        if reply:
            self.answered(turn, reply)
        return turn

    def answered(self, turn: Turn, reply: Reply) -> None:
        """Take the latest request's reply, which may come after `add`. The next request may build on it."""
        self._records[-1].recorded = reply.usage
        if reply.content is None or turn.exchange.body is None:
            return
        answer = dialects.parse_answer(reply.content)
        if "thread" in turn.exchange.body:
            self._threads.remember(turn.prompt, reply.id, answer)
        if self._latest and self._latest.prompt is turn.prompt:
            self._latest.thoughts = tuple(block for block in answer.blocks if block.kind == "thinking")

    def report(self) -> Report:
        return Report(
            findings=self._folds.findings(),
            requests=list(self._records),
            not_judged=self._not_judged.copy(),
            other_traffic=self._other_traffic,
            ignored=len(self._ignored.findings()),
        )

    def _parse(self, exchange: Exchange) -> Prompt | None:
        body = exchange.body
        if body is None and dialects.names_model_endpoint(exchange.url):
            if exchange.unreadable:
                raise InputError(f"the request's body is {exchange.unreadable}", self._file, exchange.line)
            self._not_judged["a request recorded without its body"] += 1
            return None
        if body is None or (route := dialects.route(exchange.url, body, self._settings)) is None:
            self._other_traffic += 1
            return None
        return self._threads.parse(route, body) if "thread" in body else dialects.parse(route, body)

    def _judge(self, turn: Turn, changed: list[Change]) -> None:
        rules = _RULES_FOR[bool(turn.prompt.flaws), turn.change is not None]
        raised = [(rule, claim) for rule, check in rules for claim in check(turn)]
        # Changes that begin together have one root cause, which the first names. An old one must not hide a new one.
        if turn.parent and len(changed) > 1 and self._is_known(changed[0], turn.parent):
            for change in [it for it in changed if it.part not in turn.parent.changed][:1]:
                hidden = replace(turn, change=change)
                raised += [(rule, claim) for rule, check in rules if rule.needs == "change" for claim in check(hidden)]
        if not raised:
            return
        claims = [(rule, it if isinstance(it, Claim) else Claim(it)) for rule, it in raised]
        placed = [self._placed(claim, rule, turn.exchange) for rule, claim in claims]
        allowed = [finding for finding in placed if self._choices.allows(finding.rule)]
        for (rule, claim), finding in zip(claims, placed, strict=True):
            if finding.effect == "rejected" and finding.severity == "error" and not (claim.unless and claim.unless()):
                turn.rejections += (finding,)
            causes = claim.about.findings if claim.about else allowed
            if any(cause.rule in rule.yields_to and accounts_for(cause, finding) for cause in causes):
                continue
            if self._choices.allows(rule.slug):
                finding = replace(finding, severity=self._choices.severity.get(rule.slug, finding.severity))
                turn.findings += (finding,)
                self._folds.add(finding, claim.unless)
            elif rule.slug in self._choices.ignore:
                self._ignored.add(finding, claim.unless)

    def _is_known(self, change: Change, parent: Visit) -> bool:
        """Reported before, or meant. A new model brings other changes with it, which are then meant too."""
        is_meant = change.part != "model" and not self._choices.allows(f"{change.part}-changed")
        return is_meant or change.part in parent.changed

    def _placed(self, claim: Claim, rule: Rule, exchange: Exchange) -> Finding:
        place, finding = claim.about or exchange, claim.finding
        return replace(
            finding,
            rule=rule.slug,
            effect=claim.effect or rule.effect,
            file=self._file,
            request=place.request,
            line=place.line,
            origin=place.origin,
        )

    def _count_unjudged(self, turn: Turn) -> None:
        prompt = turn.prompt
        if prompt.partial:
            self._not_judged["a thread's unseen history"] += 1
        if turn.exchange.keys_sorted and turn.parent:
            self._not_judged["key order, which the recorder sorted"] += 1
        if prompt.route.facts.minimum is None and prompt.route.facts.family != "other":
            self._not_judged["size, for an unknown model"] += 1
        if turn.parent is None and self._lineage.has_forgotten and prompt.message_count > 2:
            self._not_judged["a history whose earlier requests are too far back"] += 1

    def _remember(self, turn: Turn, kin: Kin, changed: list[Change]) -> None:
        exchange, prompt, frontier = turn.exchange, turn.prompt, turn.reusable
        self._cache.commit(prompt, exchange.time, turn.outcome, writer=exchange.request)
        if turn.outcome.marks:
            turn.conversation.marked = True
            last = turn.outcome.marks[-1].index
            if frontier is None or last > frontier.index:
                frontier = Frontier(last, prompt.key(last), exchange.request)
        self._latest = visit = Visit(
            exchange.request,
            exchange.line,
            exchange.origin,
            prompt,
            turn.recorded,
            turn.conversation,
            kin.parent is None or (kin.parent.opens and not kin.answered),
            Fate(),
            frontier,
            {change.part: change.diagnosis.cause for change in changed},
        )
        if turn.findings:
            visit.findings = tuple(finding for finding in turn.findings if finding.request == exchange.request)
        self._lineage.remember(visit, kin)
