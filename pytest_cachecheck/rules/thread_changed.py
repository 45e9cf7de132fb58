"""A request changes a setting that its thread has fixed.

The request that creates a thread fixes `model`, `tool_choice`, `thinking`, `mcp_servers`,
`context_management`, `output_config`, `container.skills`, the top-level `cache_control` and the set
of betas. A continuation with another value gets a 400, `thread_fingerprint_mismatch`. Threads are in
beta, so a recording that shows the request accepted clears it.

Send the same settings on every turn. To change one, send the whole conversation as a new thread;
the SDK's `tool_runner` does without a thread under `thread=False`.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from ._markers import flawed
from ._raised import Refusal
from ._turn import Turn

EFFECT = "rejected"
NEEDS = ("flaws",)
TAGS = ("content",)


def check(turn: Turn) -> Iterator[Refusal]:
    for finding in flawed(turn, "thread", "{} is not what the thread was created with", "send the same on every turn"):
        reason = "model_changed" if finding.pointer == "/model" else "parameters_changed"
        yield Refusal(replace(finding, reason=reason))
