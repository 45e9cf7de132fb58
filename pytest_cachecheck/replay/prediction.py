"""What the provider should answer, given the responses to earlier requests and never to the request itself."""

from msgspec import Struct

from ..cache.models import Size
from ..cache.simulator import Cache, Outcome, usage
from ..model import Breakpoint, Prompt, Usage
from ..rules import Turn
from .result import Difference
from .sizes import Ruler, Sizes


class ServerTurns(Struct, frozen=True):
    """A response during which the server ran tools."""

    time: float | None
    usage: Usage
    first_read: int
    """What its first turn is predicted to have read."""
    thought: bool
    blocks: int
    """How many its request had."""
    marked: int
    """The last that it marked."""

    def enter(self, prompt: Prompt, cache: Cache, sizes: Sizes) -> int:
        """Put the server's entry in the cache, now that `prompt` holds the answer. Its index, or -1."""
        answer = range(self.blocks, len(prompt.blocks))
        results = [index for index in answer if prompt.blocks[index].is_server_result]
        if not results:
            return -1
        # Each token is written once, and the second turn reads what the first marked.
        end, second_read = self.first_read + self.usage.cache_write, self.usage.cache_read - self.first_read
        if len(results) == 1 and 0 < second_read < end and self.marked >= 0:
            sizes.note(prompt, self.marked, second_read)
        # The entry covers the answer as it was generated, so a client that drops the thinking cannot read it.
        if self.thought and not any(prompt.blocks[index].is_thinking for index in answer):
            return -1
        # No turn reads past the end. If the sum says so, the recording started warm and the size stays unknown.
        if end * len(results) >= self.usage.cache_read:
            sizes.note(prompt, results[-1], end)
        cache.commit(prompt, self.time, Outcome(-1, (), (Breakpoint(results[-1]),)))
        return results[-1]


class Predictor:
    def __init__(self) -> None:
        self._cache = Cache()
        self._sizes = Sizes()
        self._server_turns: dict[int, ServerTurns] = {}
        self._smallest_cached: dict[str, int] = {}
        self._holds_unaudited = False
        """The cache has an entry for a prefix that is in no audit's index."""

    def predict(self, turn: Turn, sent: int | None) -> tuple[Usage, Difference | None, Ruler]:
        """Predict the response; then take in the real one, if it was recorded, as the ruler does too.

        `sent` is as for `Cache.peek`, as far as the audit knows.
        """
        prompt, exchange, difference = turn.prompt, turn.exchange, None
        ruler = self.ruler(turn)
        self._holds_unaudited |= prompt.partial
        if self._holds_unaudited:
            sent = None
        if self._sizes.has_measured:
            outcome = self._cache.peek(prompt, exchange.time, self._against_minimum(ruler), sent)
            self._sizes.recall(ruler, [outcome.hit])
            predicted = usage(prompt, outcome, ruler, ruler.total)
        else:
            estimate = prompt.sizes.__getitem__
            outcome = self._cache.peek(prompt, exchange.time, estimate, sent)
            predicted = usage(prompt, outcome, estimate, prompt.tokens)
        if (reply := exchange.reply) and reply.usage:
            difference = self._explain(turn, outcome, predicted, reply.usage)
            if not reply.iterated:
                outcome = self._learn(ruler, outcome, prompt.route.cache.implied(reply.usage), exchange.time)
            elif reply.usage.cache_write and prompt.blocks:
                self._server_turns[prompt.keys[-1]] = ServerTurns(
                    exchange.time,
                    reply.usage,
                    predicted.cache_read,
                    reply.thought,
                    len(prompt.blocks),
                    prompt.last_marked,
                )
                # The server's own tools are larger than any estimate, so the write outranks the minimum.
                outcome = self._cache.peek(prompt, exchange.time)
        self._cache.commit(prompt, exchange.time, outcome, exchange.ready)
        return predicted, difference, ruler

    def ruler(self, turn: Turn) -> Ruler:
        if (parent := turn.place.parent) is None:
            return self._sizes.ruler(turn.prompt, ())
        landmarks = [parent.last_marked, turn.place.sent_before]
        if parent.server_wrote and not turn.change and (server := self._server_turns.pop(parent.end, None)):
            self._holds_unaudited = True
            landmarks.append(server.enter(turn.prompt, self._cache, self._sizes))
        return self._sizes.ruler(turn.prompt, landmarks)

    def _learn(self, ruler: Ruler, expected: Outcome, recorded: Usage, time: float | None) -> Outcome:
        """What the provider evidently did."""
        cached, model = recorded.cache_read + recorded.cache_write, ruler.prompt.route.model
        self._sizes.learn(ruler, recorded, expected.hit)
        if not cached:
            return Outcome(-1, ())
        self._smallest_cached[model] = min(cached, self._smallest_cached.get(model, cached))
        if len(expected.marks) == len(ruler.prompt.breakpoints) == 1:
            return expected  # its only marker was cached, whatever the sizes are
        return self._cache.peek(ruler.prompt, time, size=self._against_minimum(ruler))

    def _against_minimum(self, ruler: Ruler) -> Size:
        """A provider that was seen to cache less than the documented minimum is believed."""
        route = ruler.prompt.route
        minimum = route.cache.minimum or 0
        slack = minimum - self._smallest_cached.get(route.model, minimum)
        return (lambda index: ruler(index) + slack) if slack > 0 else ruler

    def _explain(self, turn: Turn, outcome: Outcome, predicted: Usage, recorded: Usage) -> Difference | None:
        """Why the read was not as predicted. The size of what is new is always an estimate, and needs no remark."""
        if recorded.cache_read == predicted.cache_read and bool(recorded.cache_write) == bool(predicted.cache_write):
            return None
        if turn.exchange.reply and turn.exchange.reply.iterated:
            return "server-tools"
        if turn.cache_unasked:
            return "cached-unasked"
        if not recorded.cache_read and not recorded.cache_write:
            return "not-cached"
        guessed = outcome.hit >= 0 and not self._sizes.is_measured(turn.prompt, outcome.hit)
        if recorded.cache_read == predicted.cache_read or (guessed and recorded.cache_read):
            return "size-estimated"
        if any(block.is_server_result for block in turn.prompt.blocks[: outcome.hit + 1]):
            return "server-tools"
        return "started-warm" if recorded.cache_read > predicted.cache_read else "not-served"
