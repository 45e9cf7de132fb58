"""What passes between the provider's parts, free of any API's spelling."""

from collections.abc import Callable
from typing import Any, Literal

from msgspec import Struct

from ..jsonio import dumps
from ..model import Usage


class RequestOptions(Struct, frozen=True, kw_only=True):
    """What a request asks of its answer, as opposed to what it puts in the prompt."""

    model: str = ""
    stream: bool = False
    tool_use: Literal["auto", "any", "none"] = "auto"
    forced_tool: str | None = None
    parallel: bool = True
    output_schema: object = None
    """The JSON Schema that the answer's text must follow."""
    thread: Literal["create", "continue"] | None = None
    continues: str | None = None
    """The id of the answer that a thread resumes from."""
    stores: bool = False
    """A later request may name its answer in place of the history."""
    follows: str | None = None
    """The id of the stored answer that it names so."""
    resumes: bool = False
    """It asks the model to finish a turn that the provider itself cut short, which is no prefill."""
    compacts: bool = False
    """It asks for a summary of the conversation, and no more."""
    diagnostics: bool = False
    compare_with: str | None = None
    """The id of the answer whose request the diagnostics look back to."""


class ToolCall(Struct, frozen=True):
    id: str
    name: str
    arguments: dict[str, Any]


class Thought(Struct, frozen=True):
    text: str
    signature: str


class Speech(Struct, frozen=True):
    """What the model says, in the order that it says it."""

    thought: Thought | None = None
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    summary: Thought | None = None
    """The whole answer to a compaction request. It is signed, like thinking."""

    @property
    def stop_reason(self) -> Literal["tool_use", "end_turn", "max_tokens", "compaction"]:
        """Only pre-warming, with its `max_tokens: 0`, gets no word at all."""
        if self.summary:
            return "compaction"
        if self.calls:
            return "tool_use"
        return "end_turn" if self.text else "max_tokens"


class Answer(Struct, frozen=True):
    id: str
    model: str
    time: float
    speech: Speech
    usage: Usage
    cache_miss_reason: dict[str, Any] | None = None


class Refusal(Exception):
    """A request that gets an error in place of an answer. Each API has its own way to say so."""

    def __init__(self, message: str, status: int = 400, code: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.status = status
        self.code = code
        """The Messages API's `error_code`, for the errors that clients act on."""


class Abandoned(Refusal):
    """The client stopped sending, as when a test cancels a request or ends. That is no fault in the request."""


class Response(Struct, frozen=True):
    body: bytes
    content_type: str
    status: int = 200
    headers: tuple[tuple[str, str], ...] = ()
    on_start: Callable[[], None] | None = None
    """Makes what a cold request wrote readable. Call it just before the response begins."""


def json_response(value: object, status: int = 200, *headers: tuple[str, str]) -> Response:
    return Response(dumps(value), "application/json", status, headers)
