"""The verdict on what a builder sent in one case: the engine's findings, less those that the input brought."""

from functools import cached_property

from msgspec.structs import replace

from ..audit import Audit, Mode
from ..config import Settings
from ..dialects import strip_markers
from ..errors import InputError
from ..facts import PLATFORMS, model_facts
from ..model import Finding, Prompt, Report
from .builder import BuilderError, Built, Json
from .cases import Case
from .raw import decode_blocks
from .survival import Survival

_MODE = Mode(outright=True, one_conversation=True, sizes=False)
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
# Whatever markers the input has or lacks, these are the builder's job.
_NEVER_THE_INPUTS = frozenset({"too-many-breakpoints", "lookback-overrun"})


class Judge:
    """Give it each turn of one case, in order."""

    def __init__(self, case: Case, settings: Settings) -> None:
        self._case = case
        self._settings = settings
        self._audit = Audit(settings, _MODE)
        self._turn = -1

    def findings(self, request: Json, built: Built) -> list[Finding]:
        """Raises BuilderError if what was built is no request to Claude."""
        self._turn += 1
        if self._turn == 0 and (alias := _alias(built.body, self._settings)) is not None:
            models = self._settings.models | {alias: {"family": "claude"}}
            self._audit = Audit(replace(self._settings, models=models), _MODE)
        try:
            turn = self._audit.add(built.exchange(request=self._turn))
        except InputError as error:
            raise BuilderError(f"the builder's request cannot be read: {error.message}") from None
        if turn is None or turn.prompt.route.facts.family == "other":
            raise BuilderError("the builder gave no request to Claude in a dialect that the kit reads")

        survival = Survival(request, built.body, turn.prompt)
        findings = [
            self._weighed(finding)
            for finding in turn.findings
            if not self._is_excused(finding, request, turn.prompt, survival)
        ]
        return [*(replace(finding, request=self._turn) for finding in survival.findings()), *findings]

    def report(self) -> Report:
        return self._audit.report()

    def _weighed(self, finding: Finding) -> Finding:
        is_certain = finding.rule in _CERTAIN_IN_A_CASE and finding.rule not in self._settings.severity
        return replace(finding, severity="error") if is_certain else finding

    def _is_excused(self, finding: Finding, request: Json, prompt: Prompt, survival: Survival) -> bool:
        if finding.rule in ("final-message-unmarked", "marker-dropped"):
            return not _can_be_marked(request, self._settings)
        if finding.rule == "invalid-block":
            if finding.pointer in survival.kept():
                return True
            # Each dialect has its own way for emptiness to be invalid.
            if survival.has_blanks and not _is_in_invalid_block(finding.pointer, prompt):
                return True
        return finding.rule not in _NEVER_THE_INPUTS and _identity(finding) in self._brought[self._turn]

    @cached_property
    def _brought(self) -> list[set[tuple[str, str]]]:
        """For each turn, the faults of the input itself: as it stands, and with automatic caching for its markers."""
        requests = [_without_malformed(request) for request in self._case.requests()]
        automatic = [strip_markers(request) | {"cache_control": {"type": "ephemeral"}} for request in requests]
        brought: list[set[tuple[str, str]]] = [set() for _ in requests]
        for bodies in (requests, automatic):
            audit = Audit(self._settings, _MODE)
            for number, body in enumerate(bodies):
                turn = audit.add(Built(body).exchange(request=number))
                brought[number].update(map(_identity, turn.findings if turn else ()))
        return brought


def _alias(body: Json, settings: Settings) -> str | None:
    """A gateway's own name for the model. In recorded traffic it could be any model, but a case asks for Claude."""
    model = body.get("model")
    is_alias = isinstance(model, str) and model_facts(model, PLATFORMS["gateway"], settings.models).family == "unknown"
    return model if is_alias else None


def _identity(finding: Finding) -> tuple[str, str]:
    """Pointers differ between dialects, so a fault is known by its rule; an invalid block, by its words too."""
    return finding.rule, finding.message if finding.rule == "invalid-block" else ""


def _without_malformed(request: Json) -> Json:
    messages = [
        message | {"content": [item for item in message["content"] if not isinstance(item, str)]}
        if isinstance(message["content"], list)
        else message
        for message in decode_blocks(request)["messages"]
    ]
    return request | {"messages": messages}


def _can_be_marked(request: Json, settings: Settings) -> bool:
    """Whether the input's final message has an eligible block, with no malformed one after it."""
    turn = Audit(settings, _MODE).add(Built(decode_blocks(request)).exchange())
    if turn is None or not request["messages"]:
        return False
    blocks = turn.prompt.blocks[len(turn.prompt.blocks) - len(turn.prompt.segments[-1].blocks) :]
    deciding = (block for block in reversed(blocks) if block.kind == "invalid" or not block.unmarkable)
    return next((block.kind != "invalid" for block in deciding), False)


def _is_in_invalid_block(pointer: str, prompt: Prompt) -> bool:
    invalid = (prompt.pointer(index) for index, block in enumerate(prompt.blocks) if block.kind == "invalid")
    return any(f"{pointer}/".startswith(f"{block}/") for block in invalid)
