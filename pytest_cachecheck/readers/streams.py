"""Streamed responses: server-sent events and AWS event streams, as lists of JSON events."""

from binascii import a2b_base64
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from .. import aws_frames
from ..jsonio import loads
from . import limits

_APPENDED = {"text_delta": "text", "thinking_delta": "thinking", "input_json_delta": "partial_json"}


def events_in(stream: bytes, *, keep: tuple[bytes, ...] = ()) -> Iterator[Any]:
    """The events that can be read. Given `keep`, only those whose text holds one of its words."""
    # A frame starts with its length, whose first byte is zero below 16 MB. Text never starts so.
    for payload in _frames(stream) if stream.startswith(b"\0") else _data_fields(stream):
        if not keep or any(map(payload.__contains__, keep)):
            with suppress(ValueError):  # `[DONE]`, or the event at which the stream was cut off
                yield loads(payload)


def _data_fields(stream: bytes) -> Iterator[bytes]:
    if max(stream.count(b"\n"), stream.count(b"\r")) > limits.ENTRY_VALUES:
        raise limits.too_many_values()
    data: list[bytes] = []
    for line in (*stream.splitlines(), b""):
        if line.startswith(b"data:"):
            data.append(line[5:])
        elif data and not line:
            yield b"\n".join(data)
            data = []


def _frames(stream: bytes) -> Iterator[bytes]:
    """Checksums go unchecked, since recorders redact inside frames."""
    for _, payload in aws_frames.frames_in(stream, checked=False)[0]:
        if b'"bytes"' in payload:  # InvokeModel wraps each of the model's own events
            with suppress(ValueError, TypeError, KeyError):
                payload = a2b_base64(loads(payload)["bytes"])
        yield payload


def assemble_content(events: Iterable[dict[str, Any]]) -> list[Any] | None:
    """The content blocks that a Messages stream spells out, or None if it is damaged or unfinished."""
    blocks: dict[int, dict[str, Any]] = {}
    pieces: dict[int, dict[str, list[str]]] = {}
    try:
        for event in events:
            match event.get("type"):
                case "content_block_start":
                    blocks[event["index"]], pieces[event["index"]] = dict(event["content_block"]), {}
                case "content_block_delta":
                    _apply(event["delta"], blocks[event["index"]], pieces[event["index"]])
                case "content_block_stop" if event.get("incomplete"):
                    del blocks[event["index"]]
                case "message_stop":
                    return [_finished(block, pieces[index]) for index, block in blocks.items()]
    except (KeyError, TypeError, ValueError):
        pass
    return None


def _apply(delta: dict[str, Any], block: dict[str, Any], pieces: dict[str, list[str]]) -> None:
    if field := _APPENDED.get(delta["type"]):
        pieces.setdefault(field, []).append(delta[field])
    elif delta["type"] == "citations_delta":
        block["citations"] = [*(block.get("citations") or ()), delta["citation"]]
    else:  # a signature or a compaction arrives whole
        block.update((key, value) for key, value in delta.items() if key != "type")


def _finished(block: dict[str, Any], pieces: dict[str, list[str]]) -> dict[str, Any]:
    if tool_input := "".join(pieces.pop("partial_json", ())):
        block["input"] = loads(tool_input)
    return block | {field: block.get(field, "") + "".join(texts) for field, texts in pieces.items()}
