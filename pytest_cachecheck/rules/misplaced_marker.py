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
from ._raised import Grounds, Loss
from ._turn import Turn

EFFECT = "rejected"
NEEDS = ("flaws",)


def check(turn: Turn) -> Iterator[Finding | Loss]:
    fix = turn.prompt.route.vendor.fixes.marker_place(turn.prompt)
    for finding in flawed(turn, "misplaced", "a marker is {}", fix):
        if finding.severity == "error":
            yield finding
        else:
            yield Loss(replace(finding, message=f"{finding.message}, where it may be ignored"), None, Grounds.UNPROVEN)
    if not turn.cache_unasked:
        for finding in flawed(turn, "dropped", "a marker is {}", fix):
            yield Loss(finding, None, Grounds.CERTAIN if finding.severity == "error" else Grounds.UNPROVEN)
