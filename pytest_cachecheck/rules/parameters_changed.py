"""A parameter that is part of the cache key changes within a conversation.

A change to `tool_choice`, the thinking mode or budget, the effort, the output format or the task
budget loses the cached messages; a change of `speed` loses everything. Spelling out a default is no
change. It is a warning where the effect is not established: `context_management`, betas named in
the body, `tool_choice` to or from `none`, and starting or ceasing to spell out adaptive thinking or
medium effort on a newer model, where either may be the default.

Keep these the same for a whole conversation. Newer models take a change of effort as an appended
system message.
"""

from collections.abc import Iterator

from ..facts import ModelFacts
from ..model import Setting, readable
from ._changes import changed
from ._turn import Claim, Turn

EFFECT = "miss"
NEEDS = "change"

# The others can hold a schema or instructions, which are the user's text.
_SAFE_TO_SHOW = ("thinking", "effort", "speed")


def check(turn: Turn) -> Iterator[Claim]:
    if turn.change is None or turn.change.part != "parameters":
        return
    settings = turn.change.settings
    name = next(setting.name for setting in settings if setting)
    yield from changed(
        turn,
        "parameters",
        f"`{readable(turn.change.diagnosis.pointer)}` changed",
        f"keep {name} the same for the whole conversation",
        severity="warning" if _is_disputed(name, settings, turn.prompt.route.facts) else "error",
        fault=name,
        details=(" became ".join(map(_shown, settings)),) if name in _SAFE_TO_SHOW else (),
    )


def _is_disputed(name: str, settings: tuple[Setting | None, Setting | None], facts: ModelFacts) -> bool:
    given = [setting.value for setting in settings if setting]
    if name == "tool_choice":
        return [value for value in given if value] in (['"none"'], ['{"type":"none"}'])
    could_be_default = given in (['"medium"'], ['{"type":"adaptive"}'])
    return name in ("context_management", "betas") or (could_be_default and not facts.legacy)


def _shown(setting: Setting | None) -> str:
    return setting.value[:80] if setting and setting.value else "the default"
