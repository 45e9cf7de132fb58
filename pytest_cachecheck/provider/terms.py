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
    """The request asks the model to finish a turn that the provider itself cut short, which is no prefill."""
    compacts: bool = False
    """The request asks for a summary of the conversation, and no more."""
    diagnostics: bool = False
    compare_with: str | None = None
    """The id of the answer whose request the diagnostics look back to."""


class Tool(Struct, frozen=True):
    """One that a request offers."""

    name: str
    schema: object = None
    """None if the caller does not run it from a schema of its own."""
    namespace: str | None = None
    takes_text: bool = False
    """The tool's input is free-form text, which a call holds under `input`."""

    @property
    def is_runnable(self) -> bool:
        return self.takes_text or self.schema is not None

    def is_named(self, name: str) -> bool:
        return name in (self.name, f"{self.namespace}.{self.name}")


class ToolCall(Struct, frozen=True):
    id: str
    tool: Tool
    arguments: dict[str, Any]

    @property
    def name(self) -> str:
        return self.tool.name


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
    stopped: Literal["refusal", "max_tokens"] | None = None
    """Why the text is unfinished, if it is."""

    @property
    def stop_reason(self) -> Literal["tool_use", "end_turn", "max_tokens", "compaction", "refusal"]:
        """Only pre-warming, with its `max_tokens: 0`, gets no word at all."""
        if self.stopped:
            return self.stopped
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
        """The API's own code, for the errors that clients act on."""


class Abandoned(Refusal):
    """The client stopped sending, as when a test cancels a request or ends. That is no fault in the request."""


class Response(Struct, frozen=True):
    body: bytes
    content_type: str
    status: int = 200
    headers: tuple[tuple[str, str], ...] = ()
    on_start: Callable[[], None] | None = None
    """Makes what a cold request wrote readable. Call it just before the response begins."""
    is_cut: bool = False
    """The connection drops half-way through the body."""


def json_response(value: object, status: int = 200, *headers: tuple[str, str]) -> Response:
    return Response(dumps(value), "application/json", status, headers)
