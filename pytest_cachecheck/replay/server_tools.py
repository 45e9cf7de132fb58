"""What the provider caches by itself while it runs its own tools, such as web search.

It marks each tool's result and goes on with another internal turn. The response sums the usage of all those turns, and
only the next request, which carries the answer back, shows where the results lie.
"""

from typing import NamedTuple

from ..cache.simulator import Cache, Outcome
from ..model import Breakpoint, Prompt, Usage
from .sizes import Sizes


class ServerTurns(NamedTuple):
    """A response during which the server ran tools."""

    time: float | None
    usage: Usage
    first_read: int
    """What its first turn is predicted to have read."""
    thought: bool

    def enter(self, earlier: Prompt, prompt: Prompt, cache: Cache, sizes: Sizes) -> int:
        """Put the server's entry in the cache, now that `prompt` holds the answer to `earlier`. Its index, or -1."""
        answer = range(len(earlier.blocks), len(prompt.blocks))
        results = [index for index in answer if prompt.blocks[index].is_server_result]
        if not results:
            return -1
        # Each token is written once, and the second turn reads what the first marked.
        end, second_read = self.first_read + self.usage.cache_write, self.usage.cache_read - self.first_read
        if len(results) == 1 and 0 < second_read < end and earlier.last_marked >= 0:
            sizes.note(earlier, earlier.last_marked, second_read)
        # The entry covers the answer as it was generated, so a client that drops the thinking cannot read it.
        if self.thought and not any(prompt.blocks[index].is_thinking for index in answer):
            return -1
        # No turn reads past the end. If the sum says so, the recording started warm and the size stays unknown.
        if end * len(results) >= self.usage.cache_read:
            sizes.note(prompt, results[-1], end)
        cache.commit(prompt, self.time, Outcome(-1, (), (Breakpoint(results[-1]),)))
        return results[-1]
