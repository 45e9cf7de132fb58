"""A marker is somewhere that the provider does not take one.

The Messages API answers 400 for a marker on a message itself, on a citation, inside a `source` or
inside a toolset's `configs`. Converse does so for a cache point that shares a block with content,
or has nothing before it in its list.

In OpenAI-style chat, gateways differ on a marker beside a message's `content`: some honour it and
some silently drop it. That is a warning, except on gateways known to honour it and on tool
messages. LiteLLM honours it beside a string and drops it beside a list, which is an error.

In a Responses request for Claude, OpenRouter drops `cache_control` anywhere but at the top level.
OpenAI's marker belongs on a content part; on a tool or a whole item it is a warning.

Put the marker on a content block. String content has to become a list of one text block first.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from ..model import Finding
from ._markers import flawed
from ._turn import PendingFinding, Turn

EFFECT = "rejected"
NEEDS = ("flaws",)


def check(turn: Turn) -> Iterator[Finding | PendingFinding]:
    fix = turn.prompt.route.cache.fixes.marker_place or turn.prompt.route.dialect.marker_place
    for finding in flawed(turn, "misplaced", "a marker is {}", fix):
        if finding.severity == "error":
            yield finding
        else:
            yield PendingFinding(replace(finding, message=f"{finding.message}, where it may be ignored"), effect="miss")
    if not turn.cache_unasked:
        yield from (PendingFinding(it, effect="miss") for it in flawed(turn, "dropped", "a marker is {}", fix))
