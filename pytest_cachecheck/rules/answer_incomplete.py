"""A replayed turn lacks what its response held, so what the provider cached with it cannot be read.

While it runs its own tools, such as web search, the provider caches each result as part of the
answer. A history that keeps only the answer's text, or drops its thinking, never finds that entry,
and the model may have to search again. This is a warning, since dropping the results may be meant.

Store the response's content whole, and send it back as it came.
"""

from collections.abc import Iterator

from ..cache.account import Loss
from ..model import Finding
from ._turn import PendingFinding, Turn

EFFECT = "miss"
NEEDS = ("answer",)
YIELDS_TO = ("thinking-altered",)


def check(turn: Turn) -> Iterator[PendingFinding]:
    parent, prompt, reply = turn.parent, turn.prompt, turn.place.reply
    if parent is None or not (parent.server_wrote and turn.answered and prompt.breakpoints) or turn.change:
        return
    said = parent.answer
    last = max((index for index, block in enumerate(said) if block.is_server_result), default=-1)
    keeps_thinking = prompt.thinking_turns != 0
    cached = [block for block in said[: last + 1] if keeps_thinking or not block.is_thinking]
    replayed = {(block.kind, block.ref) for block in prompt.blocks[reply.start :]}
    missing = [block for block in cached if (block.kind, block.ref) not in replayed and block.kind != "text"]
    if not missing:
        return
    # Only what comes back is paid for again. The rest was written in vain, which no fix here can spare.
    account, start = turn.account, turn.account.size(reply.start - 1)
    written = min(account.scaled(sum(block.tokens for block in cached)), parent.server_wrote)
    again = account.loss(
        start, start + min(written, account.scaled(sum(it.tokens for it in cached if it not in missing)))
    )
    finding = Finding(
        severity="warning",
        pointer=prompt.pointer(reply.start),
        message=f"a `{missing[0].kind}` block that was cached with response {parent.request + 1} is missing",
        fix="store the response's content whole, and send it back as it came",
    )
    yield PendingFinding(finding, Loss(written, again.saves), accidental=True)
