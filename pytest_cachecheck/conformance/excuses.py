"""Which of the engine's findings are the doing of a case's input, and not of the builder."""

from functools import cached_property

from ..audit import Audit, Mode
from ..config import Settings
from ..dialects import strip_markers
from ..model import Finding, Prompt
from .builder import Built, Json
from .cases import Case
from .contents import Input
from .raw import decode_blocks

MODE = Mode(outright=True, one_conversation=True, sizes=False)
# Whatever markers the input has or lacks, these are the builder's job.
_NEVER_THE_INPUTS = frozenset({"too-many-breakpoints", "lookback-overrun"})


class Excuses:
    def __init__(self, case: Case, settings: Settings) -> None:
        self._case = case
        self._settings = settings

    def cover(self, finding: Finding, *, turn: int, given: Input, prompt: Prompt, kept: set[str]) -> bool:
        """`prompt` is what the builder sent, and `kept` points to the malformed blocks in it."""
        if finding.rule in ("final-message-unmarked", "marker-dropped"):
            return self._needs_no_other_marker(given.request, prompt)
        if finding.rule == "invalid-block":
            # Each dialect has its own way for emptiness to be invalid.
            is_emptiness = given.has_blanks and not _is_in_invalid_block(finding.pointer, prompt)
            if is_emptiness or finding.pointer in kept:
                return True
        return finding.rule not in _NEVER_THE_INPUTS and _identity(finding) in self._brought[turn]

    def _needs_no_other_marker(self, request: Json, sent: Prompt) -> bool:
        turn = Audit(self._settings, MODE).add(Built(decode_blocks(request)).exchange())
        if turn is None or not request["messages"]:
            return True
        hidden_calls = 0
        for block in reversed(turn.prompt.blocks[len(turn.prompt.blocks) - len(turn.prompt.segments[-1].blocks) :]):
            if block.kind == "invalid":
                return True
            if not block.unmarkable:
                # Other dialects cannot say that code execution made a call, so it looks eligible once translated.
                is_translated = sent.route.dialect != "messages" and hidden_calls > 0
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
