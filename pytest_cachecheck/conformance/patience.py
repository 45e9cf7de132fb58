"""How long to wait for a builder. A hang costs the full timeout once, not once for each case."""

DEFAULT_TIMEOUT = 10.0
_FIRST_ANSWER_FACTOR = 3  # the first answer may wait for imports or a compiler
_SHORTEST_WAIT = 1.0
_HANGS_BEFORE_GIVING_UP = 5


class Patience:
    def __init__(self, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.timeout = timeout
        self.slowest: float | None = None
        self.hangs = 0

    @property
    def seconds(self) -> float:
        longest = self.timeout * _FIRST_ANSWER_FACTOR
        if self.hangs:
            return min(longest, max(_SHORTEST_WAIT, 4 * (self.slowest or 0)))
        if self.slowest is None:
            return longest
        return min(longest, max(self.timeout, 2 * self.slowest))  # a restart is slow again

    @property
    def exhausted(self) -> bool:
        return self.slowest is None and self.hangs >= _HANGS_BEFORE_GIVING_UP
