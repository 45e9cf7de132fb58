"""A marker is valid elsewhere, but not for this platform or model.

| Request | Refused by |
|---|---|
| A marker with `scope`, or the `diagnostics` field | Bedrock, Vertex |
| The top-level marker | Bedrock InvokeModel, on models before Opus 4.7 |
| A cache point in the tool list | Amazon Nova |
| `"ttl": "1h"` | Bedrock, on 3.7 Sonnet and 3.5 Sonnet (a warning: it may fail) |

Anthropic's own OpenAI-compatible endpoint refuses nothing, but ignores every marker.

Choose markers for the route that the request takes.
"""

from collections.abc import Iterator

from ..model import Finding
from ._markers import flawed
from ._turn import PendingFinding, Turn

EFFECT = "rejected"


def check(turn: Turn) -> Iterator[Finding | PendingFinding]:
    prompt = turn.prompt
    platform, facts = prompt.route.platform, prompt.route.facts
    if not platform.takes_scope:
        yield from flawed(turn, "scope", f"{platform.name} does not take {{}}", "remove `scope` on this route")
    if not platform.takes_diagnostics:
        yield from flawed(
            turn, "diagnostics", f"{platform.name} does not take {{}}", "remove `diagnostics` on this route"
        )
    if prompt.breakpoints and (platform.name, prompt.route.dialect.name) == ("anthropic", "chat"):
        message = "Anthropic's OpenAI-compatible endpoint does not cache, and ignores markers"
        finding = Finding(pointer=prompt.breakpoints[0].pointer, message=message, fix="use /v1/messages", fault="chat")
        yield PendingFinding(finding, effect="miss")
    if platform.legacy_automatic:
        return  # the rest concerns Bedrock's own API
    for point in prompt.breakpoints:
        if point.automatic and facts.legacy:
            message = f"{platform.name} does not take the top-level marker for {facts.id}"
            yield Finding(pointer=point.pointer, message=message, fix="mark the last block instead", fault="automatic")
        if (
            facts.family == "nova"
            and point.index < prompt.system_start
            and point.pointer.startswith(prompt.route.dialect.tools_pointer)
        ):
            fix = "for this model, mark only the system prompt and the messages"
            yield Finding(
                pointer=point.pointer, message="Nova takes no cache point in its tools", fix=fix, fault="tools"
            )
        if point.ttl == "1h" and facts.bedrock_five_minutes_only:
            message = f"{platform.name} caches {facts.id} for five minutes only"
            yield Finding(
                severity="warning", pointer=f"{point.pointer}/ttl", message=message, fix="drop `ttl`", fault="ttl"
            )
