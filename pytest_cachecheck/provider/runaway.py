"""Stops an agent that never stops. A fake model cannot say the words that some agents wait for."""

from collections.abc import Callable

from ..bounded import keep
from ..rules import Turn
from .script import Script
from .speech import turns_played
from .terms import Refusal

_MOST_CONVERSATIONS = 1024
_MOST_ERRORS = 200
_MOST_IGNORED = 10
_CONVERSATIONS_IN_A_TEST = 10
_ADVICE = "If it waits for certain words or a certain call, script them; if it is meant to go on, raise `max_turns`"


class Runaway:
    def __init__(self) -> None:
        self.reason = ""
        """Why an agent was stopped, if one was."""
        self.interrupt: Callable[[], None] = lambda: None
        """Called for an agent that goes on although it is refused."""
        self.is_one_test = False
        """A test's requests are limited in all, since an agent may start a new conversation with each."""
        self._turns: dict[int, int] = {}
        """By the number of the conversation."""
        self._requests = 0
        self._errors_in_a_row = 0
        self._refusals = 0

    def note_status(self, status: int) -> Refusal | None:
        """What to answer instead, if the agent does nothing but send what is refused."""
        self._errors_in_a_row = 0 if status < 400 else self._errors_in_a_row + 1
        if self._errors_in_a_row > _MOST_ERRORS:
            return self._stop(f"it went on after {_MOST_ERRORS} errors in a row, the last of them a {status}")
        return None

    def count(self, turn: Turn, script: Script) -> None:
        """Raises Refusal for a request beyond the script's limit."""
        limit, conversation = script.max_turns + script.tool_turns, turn.own.conversation.number
        turns = self._turns.get(conversation, 0) + turn.answered
        keep(self._turns, conversation, turns, _MOST_CONVERSATIONS)
        self._requests += 1
        if turns >= limit:
            last = "a tool call" if turns_played(turn.prompt) else "an answer in words"
            raise self._stop(f"one conversation went on for {limit:,} turns, the last of them after {last}. {_ADVICE}")
        if self.is_one_test and self._requests > limit * _CONVERSATIONS_IN_A_TEST:
            raise self._stop(f"one test sent {limit * _CONVERSATIONS_IN_A_TEST:,} requests. {_ADVICE}")

    def _stop(self, why: str) -> Refusal:
        self.reason = self.reason or f"the agent was stopped, since {why}"
        self._refusals += 1
        if self._refusals > _MOST_IGNORED:
            self.interrupt()
        return Refusal(self.reason, code="never_stops")
