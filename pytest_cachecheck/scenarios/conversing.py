"""Plays the user's part in a scenario, to an application in this process."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from ..errors import InputError
from ..provider.server import CacheServer
from ..wall_clock import shown_time
from . import Scenario
from .application import Application

_HOUR = 3600
_FEWEST_QUESTIONS = 2
_NOTHING_CAME = (
    "the application sent the fake provider no request for Claude or GPT. Make its client within the test, so that it "
    "takes its base URL from the environment, or give it `cache_server.url`"
)


class Unreached(Exception):
    """The application's requests go elsewhere, perhaps to a real provider, so it must be asked no more."""


class Conversing:
    def __init__(self, scenario: Scenario, application: Application, server: CacheServer) -> None:
        self._scenario = scenario
        self._application = application
        self._server = server
        self._player = server.provider.player
        self.gave_up: BaseException | None = None
        """What the application raised, if anything."""
        self._models_given_up_on: list[str] = []

    @property
    def how_it_gave_up(self) -> str:
        if self.gave_up is None:
            return ""
        models = ", ".join(self._models_given_up_on)
        return f"the application raised {type(self.gave_up).__name__}{models and ' for '}{models}"

    def play(self) -> None:
        """Raises Unreached, or InputError."""
        scenario = self._scenario
        if scenario.pause:
            self._server.advance(_seconds_until_the_hour_is_near(scenario.pause, scenario.pause * scenario.requests))
        models = self._application.models() if scenario.differ_in == "model" else [None] * scenario.conversations
        for model in models:
            try:
                with self._application.conversation(model) as ask:
                    self._converse(ask, model)
            except (InputError, Unreached):
                raise
            except (Exception, SystemExit) as error:
                self.gave_up = error
                if model is None:
                    return
                self._models_given_up_on.append(model)

    def open(self) -> None:
        """Ask one question in a new conversation."""
        with self._application.conversation() as ask:
            ask()

    def _converse(self, ask: Callable[[], None], model: str | None) -> None:
        scenario, before = self._scenario, self._player.turns
        for asked in range(1, scenario.requests + 1):
            try:
                ask()
            except Exception as error:
                if model is None and not self._has_reached_the_provider():
                    raise Unreached(f"{_NOTHING_CAME}. It raised {type(error).__name__}: {error}") from error
                raise
            if not self._has_reached_the_provider():
                raise Unreached(_NOTHING_CAME)
            is_long_enough = asked >= _FEWEST_QUESTIONS and self._player.turns - before >= scenario.requests
            if is_long_enough or self._server.provider.runaway.reason:
                return
            if scenario.pause:
                self._server.advance(scenario.pause)

    def _has_reached_the_provider(self) -> bool:
        return bool(self._player.turns or self._server.request_log.refusals())


def _seconds_until_the_hour_is_near(lead: float, length: float) -> float:
    """A chat that starts then passes the hour, in zones that are half an hour off too, but passes no midnight."""
    now = shown_time()
    seconds = (-now - lead / 2) % _HOUR
    while any(_has_midnight(datetime.fromtimestamp(now + seconds, zone), length) for zone in (UTC, None)):
        seconds += _HOUR
    return seconds


def _has_midnight(start: datetime, length: float) -> bool:
    return start.date() != (start + timedelta(seconds=length)).date()
