"""A cache option is one that this model or platform refuses.

| Request | Refused by |
|---|---|
| Another API's cache field, such as `prompt_cache_key` | Claude, unless a gateway translates; OpenAI (a warning) |
| A `prompt-caching` beta | Bedrock, Vertex (a warning, unless the 400 is recorded) |
| A `ttl` other than `30m` or `12h`, or an unknown `mode`, in `prompt_cache_options` | OpenAI |
| `prompt_cache_retention: "in_memory"` | GPT-5.5 and later |
| A retention other than `in_memory` or `24h`, such as `in-memory` | OpenAI |
| `prompt_cache_options` or `prompt_cache_retention` | The ChatGPT backend, which Codex uses |

Through a gateway it is a warning, and a recording that shows the request accepted clears it. Reports
disagree on options for a model before GPT-5.6, on retention beside options, and on `12h` on Azure,
so those pass.

Choose the options for the model that the request goes to.
"""

import re
from collections.abc import Iterator

from ..model import Finding
from ._markers import flawed
from ._raised import Refusal
from ._turn import Turn

EFFECT = "rejected"
NEEDS = ("flaws", "betas", "refused")

_CACHING_BETA = r"prompt-caching-[a-z\d-]+"


def check(turn: Turn) -> Iterator[Refusal]:
    fix = "send a value that this route takes, or leave the option out"
    yield from map(Refusal, flawed(turn, "option", "{}", fix))
    exchange, platform = turn.exchange, turn.prompt.route.platform
    if not platform.takes_scope and (beta := re.search(_CACHING_BETA, " ".join(turn.betas))):
        finding = Finding(
            severity="error" if "beta" in exchange.error else "warning",
            message=f"{platform.name} does not take the beta `{beta[0]}`",
            fix="leave the beta out on this route; caching needs none",
            fault=beta[0],
        )
        yield Refusal(finding)
