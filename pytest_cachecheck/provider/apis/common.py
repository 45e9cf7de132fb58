"""What the APIs share: their outline, the checking of parameters, and the two ways to frame a stream."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from ... import aws_frames
from ...jsonio import Body, dumps, thaw
from ...model import Prompt
from ...model.exchange import FAKE_ID
from ..terms import Answer, Refusal, RequestOptions, Response, Tool

_Parameters = TypeVar("_Parameters", bound=Struct)
_BYTES_PER_TOKEN = 4


class Api(Struct, frozen=True, kw_only=True):
    options: Callable[[Body], RequestOptions]
    """Raises Refusal for parameters that the API would not take."""
    tools: Callable[[Prompt], list[Tool]]
    whole: Callable[[Answer], Response]
    stream: Callable[[Answer], Response]
    error: Callable[[Refusal], Response]
    overload: Refusal
    too_long: Callable[[int, int, bool], Response]
    """From the prompt's tokens, the most that are allowed, and whether a stream was asked for."""
    request_id: str
    """The header that names a request."""
    answer_id: str = FAKE_ID
    """How the ids of its answers begin."""


def parameters(body: Body, shape: type[_Parameters]) -> _Parameters:
    """The fields that `shape` names, type-checked. The prompt is the dialects' to read, so it is never thawed."""
    fields = {name: thaw(body[name]) for name in shape.__struct_encode_fields__ if name in body}
    try:
        return msgspec.convert(fields, shape)
    except msgspec.ValidationError as error:
        problem, _, path = str(error).partition(" - at `$.")
        if missing := problem.partition("Object missing required field ")[2]:
            problem, path = "Field required", f"{path}.{missing}".lstrip(".")
        raise Refusal(f"{path.replace('`', '')}: {problem}") from None


def require_messages(body: Body) -> None:
    if "messages" not in body:
        raise Refusal("messages: Field required")
    if not isinstance(body["messages"], list):
        raise Refusal("messages: Input should be a valid list")
    if not body["messages"]:
        raise Refusal("messages: at least one message is required")


def listed_tools(schema_of: Callable[[Any], object]) -> Callable[[Prompt], list[Tool]]:
    """For an API whose tools are one flat list. `schema_of` is given a tool's definition."""
    return lambda prompt: [Tool(it.ref, schema_of(it.value)) for it in prompt.blocks[: prompt.system_start] if it.ref]


def estimate(value: object) -> int:
    """Tokens in what the engine does not measure."""
    return len(dumps(thaw(value))) // _BYTES_PER_TOKEN


def dig(value: object, *keys: str) -> Any:
    """`value[key][key]...`, or None where the user's JSON has another shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def pieces(text: str) -> tuple[str, ...]:
    """Text as a stream delivers it: in more than one delta, so that a client has to join them."""
    middle = len(text) // 2
    return (text[:middle], text[middle:]) if middle else (text,)


def json_text(value: object) -> str:
    return dumps(value).decode()


def server_sent(events: Iterable[tuple[str | None, bytes]]) -> Response:
    body = b"".join(
        (f"event: {name}\n".encode() if name else b"") + b"data: " + data + b"\n\n" for name, data in events
    )
    return Response(body, "text/event-stream; charset=utf-8")


def aws_events(events: Iterable[tuple[str, object]]) -> Response:
    body = b"".join(_event_frame(name, dumps(payload)) for name, payload in events)
    return Response(body, "application/vnd.amazon.eventstream")


def _event_frame(name: str, payload: bytes) -> bytes:
    fields = {b":event-type": name.encode(), b":content-type": b"application/json", b":message-type": b"event"}
    return aws_frames.frame(aws_frames.string_headers(fields), payload)
