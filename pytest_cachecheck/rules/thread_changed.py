"""A request changes a setting that its thread has fixed.

The request that creates a thread fixes `model`, `tool_choice`, `thinking`, `mcp_servers`,
`context_management`, `output_config`, `container.skills`, the top-level `cache_control` and the set
of betas. A continuation with another value gets a 400, `thread_fingerprint_mismatch`. The SDK then
sends the whole conversation again, as a new thread.

Send the same settings on every turn of a thread.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from ..model import Finding
from ._markers import flawed
from ._turn import Turn

EFFECT = "rejected"
NEEDS = ("flaws",)
TAGS = ("content",)


def check(turn: Turn) -> Iterator[Finding]:
    for finding in flawed(turn, "thread", "{} is not what the thread was created with", "send the same on every turn"):
        yield replace(finding, reason="model_changed" if finding.pointer == "/model" else "parameters_changed")
