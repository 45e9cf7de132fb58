"""A replayed turn lacks what its response held, so what the provider cached with it cannot be read.

While it runs its own tools, such as web search, the provider caches each result as part of the
answer. A history that keeps only the answer's text, or drops its thinking, never finds that entry,
and the model may have to search again. This is a warning, since dropping the results may be meant.

Store the response's content whole, and send it back as it came.
"""

from collections.abc import Iterator

from ..model import Finding
from ._raised import Grounds, Loss
from ._turn import Turn

EFFECT = "miss"
NEEDS = ("answer",)


def check(turn: Turn) -> Iterator[Loss]:
    parent, prompt, reply = turn.parent, turn.prompt, turn.place.reply
    if parent is None or not (parent.server_wrote and turn.answered and prompt.breakpoints) or turn.changes:
        return
    said = parent.answer
    last = max((index for index, block in enumerate(said) if block.is_server_result), default=-1)
    keeps_thinking = prompt.thinking_turns != 0
    cached = [block for block in said[: last + 1] if keeps_thinking or not block.is_thinking]
    replayed = {(block.kind, block.ref) for block in prompt.blocks[reply.start :]}
    missing = [block for block in cached if (block.kind, block.ref) not in replayed and block.kind != "text"]
    if missing:
        finding = Finding(
            pointer=prompt.pointer(reply.start),
            message=f"a `{missing[0].kind}` block that was cached with response {parent.request + 1} is missing",
            fix="store the response's content whole, and send it back as it came",
            tokens_lost=min(turn.scaled(sum(block.tokens for block in cached)), parent.server_wrote),
        )
        # The fix spares the model another search, which no simulation of these requests can show.
        yield Loss(finding, None, Grounds.UNPROVEN)
