"""A correct request builder. It needs only the standard library, so copy this file if it suits you."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, Literal

_UNMARKABLE_TYPES = ("thinking", "redacted_thinking", "fallback", "mcp_tool_listing")
# Where one block holds others. A tool's `input` and `input_schema` are not here: they are the caller's data.
_NESTING_KEYS = ("content", "source", "definition", "tool_references", "tool_changes")


def place_breakpoints(request: Mapping[str, Any], *, ttl: Literal["5m", "1h"] = "5m") -> dict[str, Any]:
    """A copy of a Messages API request, with at most four cache breakpoints in place of any that it had.

    They close the tools, the system prompt, the previous request and this one. The third finds what the
    previous request cached, however many blocks have been added since. Raw blocks (JSON text or bytes) are
    decoded, and one that is not a JSON object is left as it is. `request` is never edited.
    """
    body: dict[str, Any] = _without_marker(request)
    for key in ("tools", "system"):
        if isinstance(body.get(key), list | tuple):
            body[key] = [_without_marker(block) for block in body[key]]
    messages = body["messages"] = [_copy_message(message) for message in request.get("messages", ())]

    hidden_calls = set(_calls_from_code(messages))
    _mark_last([body], "tools", ttl, hidden_calls)
    _mark_last([body], "system", ttl, hidden_calls)
    # The provider clears a turn-scoped message at the next turn, and refuses a marker in it.
    lasting = [message for message in messages if not message.get("clear_at")]
    _mark_last(lasting[: _start_of_last_reply(lasting)], "content", ttl, hidden_calls)
    _mark_last(lasting, "content", ttl, hidden_calls)
    return body


def _copy_message(message: Mapping[str, Any]) -> dict[str, Any]:
    content = message.get("content")
    if isinstance(content, list | tuple):
        message = {**message, "content": [_decoded(block) for block in content]}
    copy: dict[str, Any] = _without_marker(message)
    return copy


def _decoded(block: object) -> object:
    if not isinstance(block, str | bytes | bytearray):
        return block
    try:
        value = json.loads(block)
    except ValueError:
        return block
    return value if isinstance(value, dict) else block


def _without_marker(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_without_marker(item) for item in value]
    if not isinstance(value, Mapping):
        return value
    return {
        key: _without_marker(field) if key in _NESTING_KEYS else field
        for key, field in value.items()
        if key != "cache_control"
    }


def _calls_from_code(messages: list[dict[str, Any]]) -> Iterator[str]:
    """The ids of calls that code execution made. Neither they nor their results reach the prompt."""
    for message in messages:
        for block in message["content"] if isinstance(message.get("content"), list) else ():
            caller = block.get("caller") if isinstance(block, dict) else None
            if caller and caller.get("type", "").startswith("code_execution"):
                yield block["id"]


def _start_of_last_reply(messages: list[dict[str, Any]]) -> int:
    roles = [message.get("role") for message in messages]
    starts = (n for n in range(len(roles) - 1, 0, -1) if roles[n] == "assistant" != roles[n - 1])
    return next(starts, 0)


def _mark_last(owners: list[dict[str, Any]], key: str, ttl: str, hidden_calls: set[str]) -> None:
    """Mark the last block under `key`, in any of `owners`, that can take a marker."""
    for owner in reversed(owners):
        content = owner.get(key) or []
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        for block in reversed(blocks):
            if _is_markable(block, hidden_calls):
                block["cache_control"] = {"type": "ephemeral"} | ({} if ttl == "5m" else {"ttl": ttl})
                owner[key] = blocks
                return


def _is_markable(block: object, hidden_calls: set[str]) -> bool:
    if not isinstance(block, dict) or block.get("type") in _UNMARKABLE_TYPES or block.get("defer_loading"):
        return False
    if block.get("type") == "text":
        return bool(block.get("text", "").strip())
    return block.get("tool_use_id", block.get("id")) not in hidden_calls
