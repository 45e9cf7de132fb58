"""A parameter that is part of the cache key changes within a conversation.

A change to `tool_choice`, the thinking mode or budget, the effort, the output format or the task
budget loses the cached messages; a change of `container.skills` loses the system prompt too, and one
of `speed` everything. Spelling out the model's own default is no change. It is a warning where the
effect is not established: `context_management`, betas named in the body, `tool_choice` to or from
`none`, and starting or ceasing to spell out adaptive thinking or an effort on a model whose defaults
are unknown.

On OpenAI, everything is lost by a change to the effort, the verbosity, the output format,
`parallel_tool_calls` or `service_tier`, and nothing by one to `tool_choice`. A change to a stored
`prompt` is a warning.

Keep these the same for a whole conversation. Newer models take a change of effort as an appended
system message, or from GPT-6 on a `configuration_update` item.
"""

from collections.abc import Iterator

from ..facts import ModelFacts
from ..model import Parameter, readable
from ._changes import changes_cache_key, changes_in, loss_from
from ._raised import Grounds, Loss
from ._row import Row, loss_for_reason
from ._turn import Turn

EFFECT = "miss"
NEEDS = ("parameters",)
TAGS = ("prefix",)

# The others can hold a schema or instructions, which are the user's text.
_SAFE_TO_SHOW = ("thinking", "effort", "speed", "verbosity", "service_tier")


def check(turn: Turn) -> Iterator[Loss]:
    for change, _ in changes_in(turn, "parameters"):
        if changes_cache_key(change):
            continue
        name = next(parameter.name for parameter in change.parameters if parameter)
        is_disputed = _is_disputed(name, change.parameters, turn.prompt.route.facts)
        yield loss_from(
            turn,
            change,
            f"`{readable(change.diagnosis.pointer)}` changed",
            f"keep {name} the same for the whole conversation",
            at_most=Grounds.UNPROVEN if is_disputed else Grounds.CERTAIN,
            fault=name,
            details=(" became ".join(map(_shown, change.parameters)),) if name in _SAFE_TO_SHOW else (),
        )


def check_row(row: Row) -> Iterator[Loss]:
    fix = "keep thinking the same for the whole conversation"
    return loss_for_reason(row, "parameters_changed", "the level of thinking changed", fix)


def _is_disputed(name: str, parameters: tuple[Parameter | None, Parameter | None], facts: ModelFacts) -> bool:
    given = [parameter.value for parameter in parameters if parameter]
    if name == "tool_choice":
        return [value for value in given if value] in (['"none"'], ['{"type":"none"}'])
    if facts.default_effort is None and not facts.legacy and given in (['"medium"'], ['{"type":"adaptive"}']):
        return True
    if name == "effort" and facts.default_effort is None and given == ['"none"']:
        return True
    # A chat gateway may take these to mean that `thinking` is left out.
    is_turned_off = name == "thinking" and given in (['"none"'], ['{"effort":"none"}'], ['{"enabled":false}'])
    return is_turned_off or name in ("context_management", "betas", "prompt")


def _shown(parameter: Parameter | None) -> str:
    return parameter.value[:80] if parameter and parameter.value else "the default"
