"""What the provider should answer, given the responses to earlier requests and never to the request itself."""

from msgspec import Struct
from msgspec.structs import replace

from ..costs.ruler import Ruler
from ..costs.simulator import Cache, Outcome, usage
from ..model import Breakpoint, CacheRequest, Prompt, Usage
from ..model.cache import Size
from ..rules import Turn
from .result import Difference
from .sizes import Sizes


class ServerTurns(Struct, frozen=True):
    """A response during which the server ran tools."""

    time: float | None
    usage: Usage
    first_read: int
    """What its first turn is predicted to have read."""
    thought: bool
    blocks: int
    """How many blocks its request had."""
    marked: int
    """The last block that its request marked."""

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
        cache.commit(CacheRequest.of(prompt, self.time), Outcome(-1, (Breakpoint(results[-1]),)))
        return results[-1]


class Predictor:
    def __init__(self) -> None:
        self._cache = Cache()
        self._sizes = Sizes()
        self._server_turns: dict[int, ServerTurns] = {}
        self._smallest_cached: dict[str, int] = {}

    def predict(self, turn: Turn) -> tuple[Usage, Difference | None, Ruler]:
        """Predict the response, and only then learn from the recorded one. The ruler has the sizes that were learnt."""
        prompt, request, reply, difference = turn.prompt, turn.request, turn.exchange.reply, None
        ruler = self.ruler(turn)
        if self._sizes.has_measured:
            outcome = self._cache.peek(request, self._against_minimum(prompt, ruler))
            self._sizes.recall(prompt, ruler, [outcome.hit])
            request = replace(request, sizes=ruler.table(), tokens=ruler.total)
        else:
            outcome = self._cache.peek(request, request.size)
        predicted = usage(request, outcome, max(request.size(outcome.hit), request.matched_within))
        if reply and reply.usage:
            difference = self._explain(turn, outcome, predicted, reply.usage)
            if not reply.iterated:
                outcome = self._learn(turn, ruler, outcome, prompt.route.cache.implied(reply.usage))
            elif reply.usage.cache_write and prompt.blocks:
                self._server_turns[prompt.keys[-1]] = ServerTurns(
                    request.time,
                    reply.usage,
                    predicted.cache_read,
                    reply.thought,
                    len(prompt.blocks),
                    prompt.last_marked,
                )
                # The server's own tools are larger than any estimate, so the write outranks the minimum.
                outcome = self._cache.peek(request)
        self._cache.commit(request, outcome)
        return predicted, difference, ruler

    def ruler(self, turn: Turn) -> Ruler:
        if (parent := turn.place.parent) is None:
            return self._sizes.ruler(turn.prompt, ())
        landmarks = [parent.last_marked, turn.place.sent_before]
        if parent.server_wrote and not turn.changes and (server := self._server_turns.pop(parent.end, None)):
            landmarks.append(server.enter(turn.prompt, self._cache, self._sizes))
        return self._sizes.ruler(turn.prompt, landmarks)

    def _learn(self, turn: Turn, ruler: Ruler, expected: Outcome, recorded: Usage) -> Outcome:
        """What the provider evidently did."""
        prompt, cached, model = turn.prompt, recorded.cached, turn.prompt.route.model
        self._sizes.learn(prompt, ruler, recorded, expected.hit)
        if not cached:
            return Outcome(-1)
        self._smallest_cached[model] = min(cached, self._smallest_cached.get(model, cached))
        if len(expected.marks) == len(prompt.breakpoints):
            return expected  # all of its markers were expected to work, whatever the sizes are
        return self._cache.peek(turn.request, self._against_minimum(prompt, ruler))

    def _against_minimum(self, prompt: Prompt, ruler: Ruler) -> Size:
        """A provider that was seen to cache less than the documented minimum is believed."""
        minimum = prompt.route.cache.minimum or 0
        slack = minimum - self._smallest_cached.get(prompt.route.model, minimum)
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
