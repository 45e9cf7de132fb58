"""The verdict on what a builder sent in one case: the engine's findings, less those that the input brought."""

from functools import partial
from itertools import filterfalse

from msgspec.structs import replace

from ..audit import Audit
from ..config import Settings
from ..errors import InputError
from ..facts import PLATFORMS, model_facts
from ..model import Finding, Report
from .builder import BuilderError, Built, Json
from .cases import Case
from .contents import Input
from .excuses import MODE, Excuses
from .survival import Survival

# In recorded traffic these may rest on a guess about intent or timing. A case only ever appends to its history, so
# here each is the builder's doing, and a certain loss.
_CERTAIN_IN_A_CASE = frozenset(
    {
        "model-changed",
        "tools-changed",
        "system-changed",
        "parameters-changed",
        "history-changed",
        "throwaway-marked",
        "thinking-altered",
        "thinking-unbound",
        "lookback-overrun",
    }
)


class Judge:
    """Give it each turn of one case, in order."""

    def __init__(self, case: Case, settings: Settings) -> None:
        self._excuses = Excuses(case, settings)
        self._settings = settings
        self._audit = Audit(settings, MODE)
        self._turn = -1
        self._ignored = 0

    def findings(self, request: Json, built: Built) -> list[Finding]:
        """Raises BuilderError if what was built is no request to Claude."""
        self._turn += 1
        if self._turn == 0 and (alias := _alias(built.body, self._settings)) is not None:
            models = self._settings.models | {alias: {"family": "claude"}}
            self._audit = Audit(replace(self._settings, models=models), MODE)
        try:
            turn = self._audit.add(built.exchange(request=self._turn))
        except InputError as error:
            raise BuilderError(f"the builder's request cannot be read: {error.message}") from None
        if turn is None or turn.prompt.route.facts.family == "other":
            raise BuilderError("the builder gave no request to Claude in a dialect that the kit reads")

        given = Input(request)
        survival = Survival(given, built.body, turn.prompt)
        excused = partial(self._excuses.cover, turn=self._turn, given=given, prompt=turn.prompt, kept=survival.kept)
        losses = [replace(finding, request=self._turn) for finding in survival.findings()]
        allowed = [finding for finding in losses if self._settings.allows(finding.rule)]
        self._ignored += sum(finding.rule in self._settings.ignore for finding in losses)
        return [self._weighed(finding) for finding in (*allowed, *filterfalse(excused, turn.findings))]

    def report(self) -> Report:
        report = self._audit.report()
        report.ignored += self._ignored
        return report

    def _weighed(self, finding: Finding) -> Finding:
        usual = "error" if finding.rule in _CERTAIN_IN_A_CASE else finding.severity
        return replace(finding, severity=self._settings.severity.get(finding.rule, usual))


def _alias(body: Json, settings: Settings) -> str | None:
    """A gateway's own name for the model. In recorded traffic it could be any model, but a case asks for Claude."""
    model = body.get("model")
    is_alias = isinstance(model, str) and model_facts(model, PLATFORMS["gateway"], settings.models).family == "unknown"
    return model if is_alias else None
