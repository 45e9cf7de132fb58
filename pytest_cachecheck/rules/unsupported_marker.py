"""A marker is valid elsewhere, but not for this platform or model.

| Request | Refused by |
|---|---|
| A marker with `scope`, or the `diagnostics` field | Bedrock, Vertex |
| The top-level marker | Bedrock InvokeModel, on models before Opus 4.7 other than Opus 4.6 |
| A cache point in the tool list | Amazon Nova |
| `"ttl": "1h"` | Bedrock, on 3.7 Sonnet and 3.5 Sonnet (a warning: it may fail) |
| `prompt_cache_breakpoint` | Claude, OpenAI's models before GPT-5.6, and the ChatGPT backend |
| `cache_control` in a Responses request | OpenAI's models |

Anthropic's own OpenAI-compatible endpoint refuses nothing, but ignores every marker. OpenAI's
refusals are warnings through a gateway, which may convert the marker, and where they depend on the
model behind an Azure deployment.

Choose markers for the route that the request takes.
"""

from collections.abc import Iterator

from ..model import Finding, Severity
from ._raised import Loss, Refusal
from ._turn import Turn

EFFECT = "rejected"
NEEDS = ("markers", "flaws")


def check(turn: Turn) -> Iterator[Finding | Refusal | Loss]:
    for limit in turn.prompt.route.vendor.unsupported(turn.prompt):
        severity: Severity = "error" if limit.certain else "warning"
        finding = Finding(
            severity=severity, pointer=limit.pointer, message=limit.message, fix=limit.fix, fault=limit.name
        )
        yield Loss(finding, None) if limit.effect == "miss" else Refusal(finding) if limit.disputed else finding
