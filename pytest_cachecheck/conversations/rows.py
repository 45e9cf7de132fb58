"""Places rows that hold usage but no prompt. Their counts are all that ties one to another."""

from collections import deque
from collections.abc import Iterator

from msgspec import Struct, field
from xxhash import xxh3_64_hexdigest

from ..bounded import keep
from ..model import Exchange, Usage
from .past import Agent, Conversation, NextTurn

_MOST_SESSIONS = 20_000
_MOST_STRANDS = 8
"""Of one session, whose sub-agents each have a history of their own."""
_MOST_OPEN_STREAKS = 16
FEWEST_IN_A_STREAK = 3


class PastRow(Struct, eq=False, gc=False):
    """The fields that `PastRequest` has too mean the same."""

    number: int
    file: str
    request: int
    line: int | None
    time: float | None
    model: str
    agent: Agent
    conversation: Conversation
    recorded: Usage
    opens: bool
    origin: None = None
    cached_key: int = 0
    """Stands for the prefix that it left in the cache."""
    next_turn: NextTurn = NextTurn.NONE

    @property
    def prompt_size(self) -> int:
        return self.recorded.prompt


class Streak(Struct, eq=False):
    """Rows of one agent that all read the same number of tokens, with no longer read among them."""

    read: int
    rows: int = 0
    latest: deque[PastRow] = field(default_factory=lambda: deque(maxlen=FEWEST_IN_A_STREAK))
    ended_by: PastRow | None = None
    """The row that read more, and so may have read what these wrote."""


class RowsOfAgent(Struct, eq=False):
    agent: Agent
    shared_start: int = 0
    """The least that any row has read, which is the start that its conversations share."""
    streaks: deque[Streak] = field(default_factory=lambda: deque(maxlen=_MOST_OPEN_STREAKS))
    """Those that have not ended, from the longest read down."""
    grew: int = 0
    shrank: int = 0
    """How many rows could, and could not, be the next turn of their session's last."""

    @property
    def sessions_are_conversations(self) -> bool:
        """A log may call each user a session. Then a prompt is no likelier to be longer than the last than shorter."""
        return self.grew >= 2 * self.shrank


class RowPlace(Struct):
    own: PastRow
    parent: PastRow | None
    agents_rows: RowsOfAgent
    streak: Streak


class RowTracker:
    def __init__(self, numbers: Iterator[int]) -> None:
        """`numbers` are for conversations."""
        self._numbers = numbers
        self._agents: dict[tuple[str, str], RowsOfAgent] = {}
        self._sessions: dict[str, deque[PastRow]] = {}

    def add(self, exchange: Exchange, used: Usage, number: int, file: str, model: str, service: str) -> RowPlace:
        """An agent is one service's use of one model."""
        if (rows := self._agents.get((service, model))) is None:
            name = xxh3_64_hexdigest(f"{service} {model}".encode(errors="replace"))[:8]
            rows = self._agents[service, model] = RowsOfAgent(Agent(name))
        agent, strands = rows.agent, self._strands(exchange.session)
        parent = _parent_among(strands, exchange, used, model, rows)
        conversation = parent.conversation if parent else Conversation(next(self._numbers))
        own = PastRow(
            number, file, exchange.request, exchange.line, exchange.time, model, agent, conversation, used, not parent
        )
        if parent:
            strands.remove(parent)
            parent.next_turn = NextTurn.INTACT
            agent.turns += 1
        strands.append(own)
        agent.note_time(exchange.time)
        if used.cache_read:
            rows.shared_start = min(rows.shared_start or used.cache_read, used.cache_read)
        return RowPlace(own, parent, rows, _streak_with(own, rows.streaks))

    def _strands(self, session: str | None) -> deque[PastRow]:
        """The latest row of each history in the session."""
        strands = self._sessions.pop(session or "", None) or deque(maxlen=_MOST_STRANDS)
        if session:
            keep(self._sessions, session, strands, _MOST_SESSIONS)
        return strands


def _parent_among(
    strands: deque[PastRow], exchange: Exchange, used: Usage, model: str, rows: RowsOfAgent
) -> PastRow | None:
    """A history only grows, so a row continues the longest that fits in it, unless the log says what changed."""
    if strands and (exchange.events or (exchange.reply and exchange.reply.miss_reason.endswith("_changed"))):
        return strands[-1]
    if not (candidates := [row for row in strands if row.model == model]):
        return None
    # Sub-agents start beside each other with prompts of much the same size, but a next turn adds an answer.
    fitting = [row for row in candidates if row.recorded.prompt + row.recorded.output <= used.prompt]
    read_whole = [row for row in candidates if rows.shared_start < row.recorded.cached == used.cache_read]
    if read_whole or candidates[-1] in fitting:
        rows.grew += 1
    else:
        rows.shrank += 1
    return max(read_whole or fitting, key=lambda row: row.recorded.prompt, default=None)


def _streak_with(row: PastRow, streaks: deque[Streak]) -> Streak:
    read = row.recorded.cache_read
    while streaks and streaks[-1].read < read:
        streaks.pop().ended_by = row
    if not streaks or streaks[-1].read > read:
        streaks.append(Streak(read))
    streaks[-1].rows += 1
    streaks[-1].latest.append(row)
    return streaks[-1]
