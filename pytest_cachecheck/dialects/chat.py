"""Chat, to OpenAI or through a gateway to Claude. Its parts are read as Messages blocks where they agree."""

import re
from typing import Any

from ..facts import openai_version
from ..jsonio import Body, Json, loads, object_at, objects_in, thaw
from ..model import Route
from . import messages
from .breakpoints import BREAKPOINT, note_stray_breakpoint, read_breakpoint
from .chat_translation import from_messages, reasoning_key, thought_of, to_messages
from .dialect import Address, DialectReader, Endpoint
from .draft import Draft, without
from .messages import LITELLM_KEYS, MARKER, mentions_marker, read_marker
from .plain import read_plain_message

_OWN_KEYS = {"max_completion_tokens", "stream_options", "response_format", "reasoning_effort", "reasoning"}
_OWN_ITEM = re.compile(rb'"role": ?"(tool|developer)"|"type": ?"(function|image_url)"')
_ROLES = {"user": "user", "assistant": "assistant", "system": "system", "developer": "system", "tool": "user"}
# Part type -> (block kind, key of the payload).
_MEDIA = {"image_url": ("image", "url"), "file": ("document", "file_data"), "input_audio": ("audio", "data")}


def _fits(body: Body, model: str) -> bool:
    if "system" in body or "anthropic_version" in body:
        return False
    if not LITELLM_KEYS.isdisjoint(body):
        return True
    if not _OWN_KEYS.isdisjoint(body) or ("/" in model and not model.startswith("arn:")) or openai_version(model):
        return True
    tools, items = body.get("tools"), body["messages"]
    samples = [*(tools[:1] if isinstance(tools, list) else ()), *items[:1], *items[-2:]]
    return any(map(_is_chat_item, samples)) or _opens_with_system(items)


def _is_chat_item(raw: bytes) -> bool:
    if not _OWN_ITEM.search(raw):
        return False
    item = thaw(raw)  # the match may have been inside a tool's input
    if not isinstance(item, dict):
        return False
    parts = item["content"] if isinstance(item.get("content"), list) else []
    has_image_url = any(isinstance(part, dict) and "image_url" in part for part in parts)
    return has_image_url or item.get("role") in ("tool", "developer") or "function" in item or "tool_calls" in item


def _opens_with_system(items: list[bytes]) -> bool:
    first = thaw(items[0]) if items else None
    return isinstance(first, dict) and first.get("role") == "system"


def guess_platform(body: Body, model: str) -> str:
    if not LITELLM_KEYS.isdisjoint(body):
        return "litellm"
    if openai_version(model) and "/" not in model:
        return "bedrock-messages" if "openai." in model else "openai"
    return "vertex" if "@" in model else "gateway"


def _may_hide_claude(route: Route, _: Address, body: Body) -> bool:
    return (route.facts.family == "unknown" or not route.platform.rejects_extra_markers) and mentions_marker(body)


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
        if draft.reading.marks_only_parts:
            draft.forbid_marker("a tool")
            note_stray_breakpoint(tool, path, "a tool", draft)
        else:
            _read_either_marker(tool, path, draft)


def read_message(message: Any, draft: Draft) -> None:
    if not draft.opens_message(message, (*_ROLES, "function")):
        return
    is_result = draft.role in ("tool", "function")
    draft.role = _ROLES.get(draft.role, "user")
    content = message.get("content")
    skips_empty = draft.role == "system" and draft.reading.skips_empty_system
    if skips_empty and content == "":
        return
    _read_reasoning(message, draft)
    if is_result:
        _read_result(message, draft)
    elif isinstance(content, str):
        if content or not message.get("tool_calls"):
            draft.add_text("/content", content, content)
    else:
        for index, part in enumerate(draft.listed(content, "/content", "content that is no string")):
            if not (skips_empty and isinstance(part, dict) and part.get("text") == ""):
                _read_part(part, f"/content/{index}", draft)
    for index, call in enumerate(draft.listed(message.get("tool_calls"), "/tool_calls", "`tool_calls`")):
        _read_call(call, f"/tool_calls/{index}", draft)
    if draft.reading.marks_only_parts:
        note_stray_breakpoint(message, "", "a message", draft)
    elif message.get(MARKER) is not None:
        _read_message_marker(message, is_result, draft)


def _read_message_marker(message: dict[str, Any], is_result: bool, draft: Draft) -> None:
    if draft.breakpoints and draft.breakpoints[-1].index == len(draft.blocks) - 1:
        return  # both spellings of one marker, for gateways that read only one of them
    # Results and calls may have no part to carry a marker, and gateways are known to take theirs here.
    if is_result or (draft.blocks and draft.blocks[-1].kind == "tool_use"):
        read_marker(message, "", draft)
        draft.tolerate_marker()
    elif draft.reading.message_markers == "beside-a-string" and isinstance(message.get("content"), list):
        draft.flaw("dropped", f"/{MARKER}", "beside a list of parts, where this gateway drops it")
    else:
        read_marker(message, "", draft)
        if draft.reading.message_markers == "unknown":
            draft.flaw("misplaced", f"/{MARKER}", "on a chat message instead of one of its parts", certain=False)


def _read_reasoning(message: dict[str, Any], draft: Draft) -> None:
    key = reasoning_key(message)
    for index, item in enumerate(draft.listed(message.get(key), f"/{key}", f"`{key}`")):
        if isinstance(item, dict):
            text = thought_of(item)
            meaning = (text, item.get("signature"), item.get("data"))
            kind = "redacted_thinking" if text is None else "thinking"
            draft.add(kind, f"/{key}/{index}", without(item, MARKER), meaning, text=text, ref=item.get("signature"))
            read_marker(item, f"/{key}/{index}", draft)


def _read_part(part: object, path: str, draft: Draft) -> None:
    if isinstance(part, dict) and BREAKPOINT in part:
        _read_part(without(part, BREAKPOINT), path, draft)
        read_breakpoint(part, path, draft)
    elif isinstance(part, dict) and isinstance(name := part.get("type"), str) and name in _MEDIA:
        kind, payload = _MEDIA[name]
        value = without(part, MARKER) | {name: draft.media(part.get(name), payload, image=kind == "image")}
        draft.add(kind, path, value, value)
        read_marker(part, path, draft)
    else:
        messages.read_block(part, path, draft)


def _read_result(message: dict[str, Any], draft: Draft) -> None:
    """A gateway turns the whole message into one tool result, and a marker on any part into that result's."""
    content, call = message.get("content"), message.get("tool_call_id")
    parts = Draft(draft.role, draft.reading)
    parts.add_content(content, "/content", _read_part)
    value = {"tool_call_id": call, "content": content}
    if isinstance(content, list):
        value["content"] = [block.value for block in parts.blocks]
    marks_blank = next(filter(None, (parts.blocks[point.index].unmarkable for point in parts.breakpoints)), None)
    nothing_to_mark = all(block.unmarkable for block in parts.blocks)
    unmarkable = marks_blank or ("an empty tool result" if nothing_to_mark else None)
    if draft.reading.marks_only_parts:  # whether a marker works here is disputed, so none is expected
        unmarkable = None if parts.breakpoints else "a chat tool result"
    draft.add("tool_result", "", value, parts.contents(), ref=call, unmarkable=unmarkable)
    draft.absorb(parts)


def _read_call(call: object, path: str, draft: Draft) -> None:
    if not isinstance(call, dict):
        draft.add_non_object(path, call, "a tool call")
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


def _answer_parts(answer: Json) -> list[Json] | None:
    if "choices" not in answer:
        return None
    return [object_at(choice, "message") or object_at(choice, "delta") for choice in objects_in(answer["choices"])]


CHAT = DialectReader(
    name="chat",
    endpoints=(Endpoint("chat", r"/chat/completions"),),
    usual_path="/v1/chat/completions",
    fits=_fits,
    guess_platform=guess_platform,
    may_hide_claude=_may_hide_claude,
    read_tools=read_tools,
    read_system=messages.read_system,
    read_message=read_message,
    read_plain_message=read_plain_message,
    system_pointer="/messages",
    answer_parts=_answer_parts,
    to_messages=to_messages,
    from_messages=from_messages,
    carries_thinking=False,
    carries_result_media=False,
    tells_media_apart=False,
)
