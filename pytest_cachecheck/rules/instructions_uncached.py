"""Fixed guidance is in `instructions`, which this model never caches.

From GPT-6.2 on, `instructions` is placed after `input`, behind every breakpoint, so it is billed in
full on each request. The same request was healthy on GPT-6.1. Instructions that are short, or that
change with each request, are where they belong.

Send fixed guidance as a developer message at the start of `input`.
"""

from collections.abc import Iterator

from ..conversations.matching import shared_tokens
from ..costs.repairs.setup import CacheInstructions
from ..model import Finding
from ..model.estimate import FEW_DOZEN, about
from ._raised import Grounds, Loss
from ._turn import Turn

EFFECT = "miss"
NEEDS = ("trailing",)


def check(turn: Turn) -> Iterator[Loss]:
    prompt, parent = turn.prompt, turn.parent
    earlier = parent or turn.place.same_instructions
    if earlier is None or not turn.outcome.marks or turn.is_another_tenant(earlier):
        return
    own = list(prompt.segments[1].blocks)
    tokens = turn.scaled(shared_tokens(list(parent.prompt.segments[1].blocks), own) if parent else prompt.trailing)
    # A conversation would cache them along with its history, and strangers with nothing but their setup.
    cached = tokens + turn.size(len(prompt.blocks) - 1 if parent else prompt.messages_start - 1)
    if tokens <= FEW_DOZEN or (cached < (prompt.route.cache.minimum or 0) and not turn.mode.demands_marker):
        return
    finding = Finding(
        pointer=prompt.pointer(prompt.system_start),
        message=f"{about(tokens)} of fixed instructions are billed in full each time: this model never caches them",
        fix="send them as a developer message at the start of `input`" + ("" if parent else ", and mark it"),
    )
    grounds = Grounds.CERTAIN if parent else Grounds.GUESS
    yield Loss(finding, CacheInstructions(tokens), grounds, least=1 if parent else 2, is_trade_off=True)
