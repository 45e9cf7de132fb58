"""What the provider holds between requests besides its cache: threads, stored responses, and prompts to diagnose."""

from typing import Any

from ..bounded import keep
from ..conversations.changes import compare
from ..model import Prompt
from .terms import Refusal, RequestOptions

_MOST_THREADS = 1024
_MOST_PROMPTS = 256


def thread_not_found() -> Refusal:
    return Refusal("thread.previous_message_id: no thread is held for this id", 404, "thread_not_found")


class Memory:
    """Bounded, like the provider's: the SDK replays a thread that was forgotten, and diagnostics say so."""

    def __init__(self) -> None:
        self._continued: dict[str, bool] = {}
        self._prompts: dict[str, Prompt] = {}

    def check_thread(self, options: RequestOptions) -> None:
        if options.follows is not None and options.follows not in self._continued:
            raise Refusal(
                f"Previous response with id '{options.follows}' not found.", code="previous_response_not_found"
            )
        if options.continues is None:
            return
        if options.continues not in self._continued:
            raise thread_not_found()
        if self._continued[options.continues]:
            message = "thread.previous_message_id: this response has already been continued"
            raise Refusal(message, code="thread_already_continued")

    def cache_miss_reason(self, options: RequestOptions, prompt: Prompt) -> dict[str, Any] | None:
        """How the request differs from the one that it names, whether or not the cache was hit."""
        if options.compare_with is None:
            return None
        if (earlier := self._prompts.get(options.compare_with)) is None:
            return {"type": "previous_message_not_found"}
        if (change := compare(earlier, prompt)) is None:
            return None
        if change.reason == "parameters_changed":
            return {"type": "unavailable"}
        return {"type": change.reason, "cache_missed_input_tokens": change.tokens_lost}

    def remember(self, id: str, options: RequestOptions, prompt: Prompt | None) -> None:
        if options.continues:
            self._continued[options.continues] = True
        if options.stores or (options.thread and prompt):
            keep(self._continued, id, False, _MOST_THREADS)
        if options.diagnostics and prompt:
            keep(self._prompts, id, prompt, _MOST_PROMPTS)
