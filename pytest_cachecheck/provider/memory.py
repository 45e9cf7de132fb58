"""What the Messages API remembers of its answers, by their ids: threads, and prompts for cache diagnostics."""

from typing import Any, TypeVar

from ..cache.change import compare
from ..model import Prompt
from .terms import Refusal, Wishes

_MOST_THREADS = 1024
_MOST_PROMPTS = 256
_Value = TypeVar("_Value")


def thread_not_found() -> Refusal:
    return Refusal("thread.previous_message_id: no thread is held for this id", 404, "thread_not_found")


class Memory:
    """Bounded, like the provider's: the SDK replays a thread that was forgotten, and diagnostics say so."""

    def __init__(self) -> None:
        self._continued: dict[str, bool] = {}
        self._prompts: dict[str, Prompt] = {}

    def check_thread(self, wishes: Wishes) -> None:
        if wishes.continues is None:
            return
        if wishes.continues not in self._continued:
            raise thread_not_found()
        if self._continued[wishes.continues]:
            message = "thread.previous_message_id: this response has already been continued"
            raise Refusal(message, code="thread_already_continued")

    def cache_miss_reason(self, wishes: Wishes, prompt: Prompt) -> dict[str, Any] | None:
        """How the request differs from the one that it names, whether or not the cache was hit."""
        if wishes.compare_with is None:
            return None
        if (earlier := self._prompts.get(wishes.compare_with)) is None:
            return {"type": "previous_message_not_found"}
        if (change := compare(earlier, prompt)) is None:
            return None
        if change.reason == "parameters_changed":
            return {"type": "unavailable"}
        return {"type": change.reason, "cache_missed_input_tokens": change.tokens_lost}

    def remember(self, id: str, wishes: Wishes, prompt: Prompt) -> None:
        if wishes.continues:
            self._continued[wishes.continues] = True
        if wishes.thread:
            _keep(self._continued, id, False, _MOST_THREADS)
        if wishes.diagnostics:
            _keep(self._prompts, id, prompt, _MOST_PROMPTS)


def _keep(recent: dict[str, _Value], id: str, value: _Value, most: int) -> None:
    recent[id] = value
    if len(recent) > most:
        del recent[next(iter(recent))]
