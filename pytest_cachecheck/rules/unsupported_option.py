"""A cache option is one that this model or platform refuses.

| Request | Refused by |
|---|---|
| A `ttl` other than `30m` or `12h`, or an unknown `mode`, in `prompt_cache_options` | OpenAI |
| `prompt_cache_retention: "in_memory"` | GPT-5.5 and later |
| A retention other than `in_memory` or `24h`, such as `in-memory` | OpenAI |
| `prompt_cache_options` or `prompt_cache_retention` | The ChatGPT backend, which Codex uses |

Through a gateway it is a warning, and a recording that shows the request accepted clears it. Reports
disagree on options for a model before GPT-5.6, on retention beside options, and on `12h` on Azure,
so those pass.

Choose the options for the model that the request goes to.
"""

from collections.abc import Iterator

from ._markers import flawed
from ._turn import PendingFinding, Turn

EFFECT = "rejected"
NEEDS = ("flaws",)


def check(turn: Turn) -> Iterator[PendingFinding]:
    fix = "send a value that this route takes, or leave the option out"
    return (PendingFinding(it, disputed=True) for it in flawed(turn, "option", "{}", fix))
