"""Judges what a builder made of each turn of a case, and excuses the faults that the case itself brought."""

from functools import cached_property, partial
from itertools import filterfalse

from msgspec.structs import replace

from ..builders import BuilderError, Built
from ..builders.raw import decode_blocks
from ..config import Settings
from ..dialects import strip_markers
from ..engine.audit import Audit
from ..engine.choices import choose
from ..errors import InputError
from ..facts import PLATFORMS, model_facts
from ..jsonio import Json
from ..model import Block, Dialect, Finding, Prompt, Report
from ..rules import Mode, Turn, tagged
from .blocks import Input
from .cases import Case
from .content import ContentCheck

MODE = Mode(demands_marker=True, demands_prefix=True, one_conversation=True, sizes=False)


class InputFaults:
    def __init__(self, case: Case, settings: Settings) -> None:
        self._case = case
        self._settings = settings

    def excuse(self, finding: Finding, *, turn: int, given: Input, prompt: Prompt, kept: set[str]) -> bool:
        """`prompt` is what the builder sent, and `kept` points to the malformed blocks in it."""
        if finding.rule in tagged("unmarked"):
            return self._needs_no_other_marker(given.request, prompt)
        if finding.rule == "invalid-block":
            # Each dialect has its own way for emptiness to be invalid.
            is_emptiness = given.has_blanks and not _is_in_invalid_block(finding.pointer, prompt)
            if is_emptiness or finding.pointer in kept:
                return True
        return finding.rule not in tagged("placement") and _identity(finding) in self._brought[turn]

    def _needs_no_other_marker(self, request: Json, sent: Prompt) -> bool:
        turn = Audit(self._settings, MODE).add(Built(decode_blocks(request)).exchange())
        if turn is None or not request["messages"]:
            return True
        hidden_calls = 0
        for block in reversed(turn.prompt.blocks[len(turn.prompt.blocks) - len(turn.prompt.segments[-1].blocks) :]):
            if block.kind == "invalid":
                return True
            if not block.unmarkable:
                if _has_only_additions_behind(block, turn.prompt, sent):
                    return True
                # Other dialects cannot say that code execution made a call, so it looks eligible once translated.
                is_translated = sent.route.dialect.translated and hidden_calls > 0
                return is_translated and sent.last_marked == len(sent.blocks) - 1 - hidden_calls
            hidden_calls += block.kind in ("tool_use", "tool_result")
        return True

    @cached_property
    def _brought(self) -> list[set[tuple[str, str]]]:
        """For each turn, the faults of the input itself: as it stands, and with automatic caching for its markers."""
        requests = [_without_malformed(request) for request in self._case.requests()]
        automatic = [strip_markers(request) | {"cache_control": {"type": "ephemeral"}} for request in requests]
        brought: list[set[tuple[str, str]]] = [set() for _ in requests]
        for bodies in (requests, automatic):
            audit = Audit(self._settings, MODE)
            for number, body in enumerate(bodies):
                turn = audit.add(Built(body).exchange(request=number))
                brought[number].update(map(_identity, turn.findings if turn else ()))
        return brought


def _has_only_additions_behind(newest: Block, given: Prompt, sent: Prompt) -> bool:
    """Whether the last marker is on the input's newest block, and the builder itself added all that follows."""
    own = {block.across_dialects for block in given.blocks}
    return (
        sent.marks_history
        and sent.blocks[sent.last_marked].across_dialects == newest.across_dialects
        and not any(block.across_dialects in own for block in sent.blocks[sent.last_marked + 1 :])
    )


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


def _is_in_invalid_block(pointer: str, prompt: Prompt) -> bool:
    invalid = (prompt.pointer(index) for index, block in enumerate(prompt.blocks) if block.kind == "invalid")
    return any(f"{pointer}/".startswith(f"{block}/") for block in invalid)


class CaseCheck:
    """Give it each turn of one case, in order."""

    def __init__(self, case: Case, settings: Settings, carried_in: Dialect | None = None) -> None:
        self._carried_in = carried_in
        self._input_faults = InputFaults(case, settings)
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
        raised = self.raised(request, built.body, self._audited(built))
        chosen, ignored = choose(self._settings, [replace(it, request=self._turn) for it in raised])
        self._ignored += len(ignored)
        return chosen

    def _audited(self, built: Built) -> Turn:
        try:
            turn = self._audit.add(built.exchange(request=self._turn, caller=built.caller))
        except InputError as error:
            raise BuilderError(f"the builder's request cannot be read: {error.message}") from None
        if turn is None or turn.prompt.route.facts.family in ("openai", "other") or turn.prompt.route.dialect.continues:
            raise BuilderError("the builder gave no request to Claude in a dialect that the kit reads")
        return turn

    def raised(self, request: Json, body: Json, turn: Turn) -> list[Finding]:
        """The turn's findings, before the settings turn any off or change their severity."""
        given = Input(request)
        content = ContentCheck(given, body, turn.prompt, self._carried_in)
        excused = partial(
            self._input_faults.excuse, turn=self._turn, given=given, prompt=turn.prompt, kept=content.kept
        )
        # In recorded traffic a changed prefix may rest on a guess. A case only appends, so here it is certain.
        raised = [
            replace(it, severity="error") if it.rule in tagged("prefix") else it
            for it in filterfalse(excused, turn.findings)
        ]
        return [*content.findings(), *raised]

    def report(self) -> Report:
        report = self._audit.report()
        report.ignored += self._ignored
        return report


def _alias(body: Json, settings: Settings) -> str | None:
    """A gateway's own name for the model. In recorded traffic it could be any model, but a case asks for Claude."""
    model = body.get("model")
    is_alias = isinstance(model, str) and model_facts(model, PLATFORMS["gateway"], settings.models).family == "unknown"
    return model if is_alias else None
