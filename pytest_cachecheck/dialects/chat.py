"""OpenAI-style chat on its way to Claude through a gateway. Its parts are read as Messages blocks where they agree."""

from typing import Any

from ..jsonio import loads
from . import messages
from .draft import Draft, json_type, without
from .messages import MARKER, parameters_of, read_marker, read_system, tools_of

__all__ = ["parameters_of", "read_message", "read_system", "read_tools", "tools_of"]

_ROLES = {"user": "user", "assistant": "assistant", "system": "system", "developer": "system", "tool": "user"}
# Part type -> (block kind, key of the payload).
_MEDIA = {"image_url": ("image", "url"), "file": ("document", "file_data")}


def read_tools(tools: object, draft: Draft) -> None:
    for index, tool in enumerate(draft.listed(tools, "", "`tools`")):
        path = f"/{index}"
        if not (isinstance(tool, dict) and isinstance(function := tool.get("function"), dict)):
            messages.read_tool(tool, path, draft)
            continue
        definition = without(function, MARKER)
        deferred = tool.get("defer_loading") is True
        draft.add(
            "tool",
            path,
            without(tool, MARKER) | {"function": definition},
            without(definition, "parameters"),
            ref=definition.get("name"),
            ordered=("/function/parameters", definition.get("parameters")),
            unmarkable="a deferred tool" if deferred else None,
            rendered=not deferred,
        )
        _read_either_marker(tool, path, draft)


def read_message(message: Any, draft: Draft) -> None:
    if not draft.opens_message(message, (*_ROLES, "function")):
        return
    is_result = draft.role in ("tool", "function")
    draft.role = _ROLES.get(draft.role, "user")
    content = message.get("content")
    _read_reasoning(message, draft)
    if is_result:
        _read_result(message, draft)
    elif isinstance(content, str):
        if content or not message.get("tool_calls"):
            draft.add_text("/content", content, content)
    else:
        for index, part in enumerate(draft.listed(content, "/content", "content that is no string")):
            _read_part(part, f"/content/{index}", draft)
    for index, call in enumerate(draft.listed(message.get("tool_calls"), "/tool_calls", "`tool_calls`")):
        _read_call(call, f"/tool_calls/{index}", draft)
    if message.get(MARKER) is not None:
        _read_message_marker(message, is_result, draft)


def _read_message_marker(message: dict[str, Any], is_result: bool, draft: Draft) -> None:
    if draft.breakpoints and draft.breakpoints[-1].index == len(draft.blocks) - 1:
        return  # both spellings of one marker, for gateways that read only one of them
    read_marker(message, "", draft)
    # Results and calls may have no part to carry a marker, and gateways are known to take theirs here.
    if is_result or (draft.blocks and draft.blocks[-1].kind == "tool_use"):
        draft.tolerate_marker()
    else:
        draft.flaw("misplaced", f"/{MARKER}", "on a chat message instead of one of its parts", certain=False)


def _read_reasoning(message: dict[str, Any], draft: Draft) -> None:
    key = "thinking_blocks" if message.get("thinking_blocks") else "reasoning_details"
    for index, item in enumerate(draft.listed(message.get(key), f"/{key}", f"`{key}`")):
        if isinstance(item, dict):
            text = item.get("thinking", item.get("text"))
            meaning = (text, item.get("signature"), item.get("data"))
            kind, text = ("thinking", text) if isinstance(text, str) else ("redacted_thinking", None)
            draft.add(kind, f"/{key}/{index}", without(item, MARKER), meaning, text=text, ref=item.get("signature"))
            read_marker(item, f"/{key}/{index}", draft)


def _read_part(part: object, path: str, draft: Draft) -> None:
    if isinstance(part, dict) and isinstance(name := part.get("type"), str) and name in _MEDIA:
        kind, payload = _MEDIA[name]
        value = without(part, MARKER) | {name: draft.media(part.get(name), payload, image=kind == "image")}
        draft.add(kind, path, value, value)
        read_marker(part, path, draft)
    else:
        messages.read_block(part, path, draft)


def _read_result(message: dict[str, Any], draft: Draft) -> None:
    """A gateway turns the whole message into one tool result, and a marker on any part into that result's."""
    content, call = message.get("content"), message.get("tool_call_id")
    parts = Draft(draft.role)
    if isinstance(content, str):
        parts.add_text("/content", content, content)
    else:
        for index, part in enumerate(parts.listed(content, "/content", "content that is no string")):
            _read_part(part, f"/content/{index}", parts)
    value = {"tool_call_id": call, "content": content}
    if isinstance(content, list):
        value["content"] = [block.value for block in parts.blocks]
    meaning = [block.value if block.text is None else block.text for block in parts.blocks]
    marks_blank = next(filter(None, (parts.blocks[point.index].unmarkable for point in parts.breakpoints)), None)
    nothing_to_mark = all(block.unmarkable for block in parts.blocks)
    unmarkable = marks_blank or ("an empty tool result" if nothing_to_mark else None)
    draft.add("tool_result", "", value, meaning, ref=call, unmarkable=unmarkable)
    draft.absorb(parts)


def _read_call(call: object, path: str, draft: Draft) -> None:
    if not isinstance(call, dict):
        draft.add_invalid(path, call, f"a tool call is {json_type(call)}, not an object")
        return
    function = without(call["function"], MARKER) if isinstance(call.get("function"), dict) else {}
    try:
        # The gateway decodes the arguments, so their spacing is lost and their key order is not.
        function["arguments"] = loads(function.get("arguments") or "{}")
    except (TypeError, ValueError):
        function.setdefault("arguments", None)
    value = {"id": call.get("id"), "function": function}
    ordered = ("/function/arguments", function["arguments"])
    meaning, marked_before = function.get("name"), len(draft.breakpoints)
    # Not every gateway documents a marker on a call, so none is expected there.
    draft.add("tool_use", path, value, meaning, ref=call.get("id"), ordered=ordered, unmarkable="a tool call")
    _read_either_marker(call, path, draft)
    if len(draft.breakpoints) > marked_before:
        draft.tolerate_marker()


def _read_either_marker(holder: dict[str, Any], path: str, draft: Draft) -> None:
    if holder.get(MARKER) is None and isinstance(holder.get("function"), dict):
        read_marker(holder["function"], f"{path}/function", draft)
    else:
        read_marker(holder, path, draft)
