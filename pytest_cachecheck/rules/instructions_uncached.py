"""Fixed guidance is in `instructions`, which this model never caches.

From GPT-6.2 on, `instructions` is placed after `input`, behind every breakpoint, so it is billed in
full on each request. The same request was healthy on GPT-6.1. Instructions that are short, or that
change with each request, are where they belong. It is an error once they are as long as the model's
minimum.

Send fixed guidance as a developer message at the start of `input`.
"""

from collections.abc import Iterator

from ..cache.account import FEW_DOZEN, Loss
from ..cache.estimate import about
from ..conversations.matching import shared_tokens
from ..model import Finding
from ._turn import PendingFinding, Turn

EFFECT = "miss"
NEEDS = ("trailing",)


def check(turn: Turn) -> Iterator[PendingFinding]:
    prompt, account, parent = turn.prompt, turn.account, turn.parent
    earlier = parent or turn.place.same_trailer
    if earlier is None or not turn.outcome.marks or not turn.is_warm(earlier) or turn.is_another_tenant(earlier):
        return
    own = list(prompt.segments[1].blocks)
    fixed = shared_tokens(list(parent.prompt.segments[1].blocks), own) if parent else prompt.trailing
    tokens, minimum = account.scaled(fixed), prompt.route.cache.minimum or 0
    # A conversation would cache them along with its history, and strangers with nothing but their setup.
    cached = account.usage.prompt if parent else tokens + account.size(prompt.messages_start - 1)
    if tokens <= FEW_DOZEN or (cached < minimum and not (parent and turn.mode.any_size)):
        return
    finding = Finding(
        severity="error" if tokens >= minimum or turn.mode.any_size else "warning",
        pointer=prompt.pointer(prompt.system_start),
        message=f"{about(tokens)} of fixed instructions are billed in full each time: this model never caches them",
        fix="send them as a developer message at the start of `input`" + ("" if parent else ", and mark it"),
    )
    rates = account.rates
    first_write = rates.write_premium * tokens * (not earlier.has_shown("instructions-uncached"))
    yield PendingFinding(
        finding,
        Loss(tokens, tokens * (rates.input - rates.read) - first_write, cached >= minimum),
        breaks=parent is not None and finding.severity == "error",
        least=1 if parent else 2,
    )
