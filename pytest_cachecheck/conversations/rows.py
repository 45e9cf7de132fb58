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
"""The limit for one session, whose sub-agents each have a history of their own."""
_MOST_OPEN_STREAKS = 16
_GROWTH_BEYOND_CHANCE = 6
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


class Growth(Struct):
    """A log may call each user a session. Then a prompt is no likelier to be longer than the last than shorter."""

    grew: int = 0
    shrank: int = 0

    def note(self, *, has_grown: bool) -> None:
        self.grew += has_grown
        self.shrank += not has_grown

    @property
    def is_steady(self) -> bool:
        return self.grew >= 2 * self.shrank


class Session(Struct, eq=False):
    strands: deque[PastRow] = field(default_factory=lambda: deque(maxlen=_MOST_STRANDS))
    """The latest row of each of its histories."""
    growth: Growth = field(default_factory=Growth)


class RowsOfAgent(Struct, eq=False):
    agent: Agent
    shared_start: int = 0
    """The least that any row has read, which is the start that its conversations share."""
    streaks: deque[Streak] = field(default_factory=lambda: deque(maxlen=_MOST_OPEN_STREAKS))
    """The streaks that have not ended, from the longest read down."""
    growth: Growth = field(default_factory=Growth)
    """The growth of all the agent's sessions."""


class RowPlace(Struct):
    own: PastRow
    parent: PastRow | None
    agents_rows: RowsOfAgent
    growth: Growth
    """The growth of the row's session."""
    streak: Streak


def is_a_conversation(of_session: Growth, of_agent: Growth) -> bool:
    """A short session may grow by chance, so it is taken to be like its agent's others."""
    return of_session.is_steady and (of_session.grew >= _GROWTH_BEYOND_CHANCE or of_agent.is_steady)


class RowTracker:
    def __init__(self, numbers: Iterator[int]) -> None:
        """`numbers` are for conversations."""
        self._numbers = numbers
        self._agents: dict[tuple[str, str], RowsOfAgent] = {}
        self._sessions: dict[str, Session] = {}

    def add(self, exchange: Exchange, used: Usage, number: int, file: str, model: str, service: str) -> RowPlace:
        """An agent is one service's use of one model."""
        if (rows := self._agents.get((service, model))) is None:
            name = xxh3_64_hexdigest(f"{service} {model}".encode(errors="replace"))[:8]
            rows = self._agents[service, model] = RowsOfAgent(Agent(name))
        agent, session = rows.agent, self._session(exchange.session)
        parent = _parent_in(session, exchange, used, model, rows)
        conversation = parent.conversation if parent else Conversation(next(self._numbers))
        own = PastRow(
            number, file, exchange.request, exchange.line, exchange.time, model, agent, conversation, used, not parent
        )
        if parent:
            session.strands.remove(parent)
            parent.next_turn = NextTurn.INTACT
            agent.turns += 1
        session.strands.append(own)
        agent.note_time(exchange.time)
        if used.cache_read:
            rows.shared_start = min(rows.shared_start or used.cache_read, used.cache_read)
        return RowPlace(own, parent, rows, session.growth, _streak_with(own, rows.streaks))

    def _session(self, name: str | None) -> Session:
        session = self._sessions.get(name or "") or Session()
        if name:
            keep(self._sessions, name, session, _MOST_SESSIONS)
        return session


def _parent_in(session: Session, exchange: Exchange, used: Usage, model: str, rows: RowsOfAgent) -> PastRow | None:
    """A history only grows, so a row continues the longest that fits in it, unless the log says what changed."""
    strands = session.strands
    if strands and (exchange.events or (exchange.reply and exchange.reply.miss_reason.endswith("_changed"))):
        return strands[-1]
    if not (candidates := [row for row in strands if row.model == model]):
        return None
    # Sub-agents start beside each other with prompts of much the same size, but a next turn adds an answer.
    fitting = [row for row in candidates if row.recorded.prompt + row.recorded.output <= used.prompt]
    read_whole = [row for row in candidates if rows.shared_start < row.recorded.cached == used.cache_read]
    for growth in (session.growth, rows.growth):
        growth.note(has_grown=bool(read_whole) or candidates[-1] in fitting)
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
