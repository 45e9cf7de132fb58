"""The Responses API: for OpenAI's models, direct or on Azure or Bedrock, and for Claude through a gateway."""

from contextlib import suppress
from typing import Any

from ..facts import openai_version
from ..jsonio import Body, Json, loads, object_at, objects_in, thaw
from ..model import Route
from .breakpoints import BREAKPOINT, note_stray_breakpoint, read_breakpoint
from .chat import guess_platform
from .dialect import Address, DialectReader, Endpoint
from .draft import Draft, without
from .messages import MARKER, mentions_marker, read_marker

_OWN_FIELDS = frozenset(
    "instructions previous_response_id max_output_tokens store prompt_cache_key prompt_cache_options".split()
)
_COMMON_FIELDS = frozenset(
    """
    model input tools tool_choice parallel_tool_calls reasoning text text_format stream temperature top_p metadata user
    include conversation service_tier truncation prompt_cache_retention safety_identifier cache_control
    cache_control_injection_points
    """.split()
)
_ROLES = {"user": "user", "assistant": "assistant", "system": "system", "developer": "system"}
_TEXTS = ("input_text", "output_text", "text")
# Part type -> (block kind, key of the payload).
_MEDIA = {"input_image": ("image", "image_url"), "input_file": ("document", "file_data")}
_SETTINGS = ("configuration_update", "additional_tools")
_HOSTED_CALLS = ("web_search", "file_search", "code_interpreter", "image_generation", "mcp", "tool_search")
_NOT_RENDERED = ("id", "status", MARKER, BREAKPOINT)


def is_request(body: Body) -> bool:
    """Whether a body with no URL is a request. Embeddings, traces and data sets have `model` and `input` too."""
    model = body.get("model")
    if not (isinstance(model, str) and isinstance(body.get("input"), str | list)) or "messages" in body:
        return False
    if not (openai_version(model) or "claude" in model or not _OWN_FIELDS.isdisjoint(body)):
        return False
    is_own = not _OWN_FIELDS.isdisjoint(body) and body.keys().isdisjoint(("output", "usage", "voice"))
    return is_own or body.keys() <= _COMMON_FIELDS


def _may_hide_claude(route: Route, _: Address, body: Body) -> bool:
    return route.facts.family == "unknown" and route.platform.openai_validates != "yes" and mentions_marker(body)


def _continues(body: Body) -> str | None:
    held = thaw(body.get("previous_response_id") or body.get("conversation"))
    held = held.get("id") if isinstance(held, dict) else held
    return held if isinstance(held, str) else None


def _read_tools(tools: object, draft: Draft) -> None:
    for index, tool in enumerate(draft.listed(tools, "", "`tools`")):
        path = f"/{index}"
        if not isinstance(tool, dict):
            draft.add_non_object(path, tool, "a tool")
            continue
        value, deferred = _unmarked(tool), tool.get("defer_loading") is True
        if tool.get("type") not in ("function", "custom"):
            draft.note("unsized")  # the provider supplies the definition
        # A server's credentials are for the provider, and never reach the model.
        meaning = {key: field for key, field in value.items() if key not in ("parameters", "authorization", "headers")}
        draft.add(
            "tool",
            path,
            value,
            meaning,
            ref=tool.get("name") or tool.get("server_label") or tool.get("type"),
            ordered=("/parameters", tool.get("parameters")),
            unmarkable="a deferred tool" if deferred else "a tool" if draft.reading.marks_only_parts else None,
            rendered=not deferred,
        )
        note_stray_breakpoint(tool, path, "a tool", draft)
        _read_claudes_marker(tool, path, draft)


def _read_instructions(instructions: object, draft: Draft) -> None:
    if isinstance(instructions, str) and instructions:
        draft.add_text("", instructions, instructions)
        if draft.reading.instructions_last:
            draft.withhold("`instructions`")
            draft.note("trailing")
        else:
            draft.forbid_marker("`instructions`")


def _read_item(item: Any, draft: Draft) -> None:
    if isinstance(item, str):  # the whole of `input`
        draft.note("bare")
        draft.add_text("", item, item)
    elif isinstance(item, dict) and (item.get("type") or ("message" if "role" in item else None)) != "message":
        _read_other_item(str(item.get("type") or "item_reference"), item, draft)
    elif draft.opens_message(item, tuple(_ROLES)):
        draft.role = _ROLES[draft.role]
        draft.add_content(item.get("content"), "/content", _read_part)
        note_stray_breakpoint(item, "", "a message", draft)
        if draft.blocks and not draft.breakpoints:
            _read_claudes_marker(item, "", draft)


def _read_part(part: object, path: str, draft: Draft) -> None:
    if not isinstance(part, dict):
        draft.add_non_object(path, part, "a part")
        return
    kind, value = str(part.get("type")), _unmarked(part)
    if kind in _TEXTS and isinstance(text := part.get("text"), str):
        draft.add_text(path, {"type": kind, "text": text}, text)
        if kind == "text" and draft.reading.validates == "yes":
            draft.flaw("invalid", f"{path}/type", "`text` is chat's type of part, and here it is `input_text`")
    else:
        kind, payload = _MEDIA.get(kind, (kind, ""))
        kept = draft.media(value, payload, image=kind == "image") if payload else value
        draft.add(kind, path, kept, kept)
    read_breakpoint(part, path, draft)
    _read_claudes_marker(part, path, draft)


def _read_claudes_marker(holder: Json, path: str, draft: Draft) -> None:
    reading, pointer = draft.reading, f"{path}/{MARKER}"
    if holder.get(MARKER) is None:
        return
    if not reading.takes_cache_control and reading.validates != "no":
        what = f"`{MARKER}` is Claude's marker, which OpenAI's Responses API refuses"
        draft.flaw("unsupported", pointer, what, certain=reading.validates == "yes")
    elif not reading.drops_part_markers:
        read_marker(holder, path, draft)
    elif holder.get(BREAKPOINT) is None:
        draft.flaw("dropped", pointer, "inside a Responses request, where this gateway drops it")
    else:
        draft.mark(f"{path}/{BREAKPOINT}", {"type": "ephemeral"})


def _read_other_item(kind: str, item: Json, draft: Draft) -> None:
    value = {key: field for key, field in item.items() if field is not None and key not in _NOT_RENDERED}
    call, meaning = item.get("call_id"), without(value, "call_id")
    if kind.endswith("_output") or kind == "mcp_approval_response":
        _read_result(item, value, draft)
        return
    draft.role = "system" if kind in _SETTINGS else "assistant"
    if kind == "reasoning":
        _read_reasoning(item, draft)
    elif kind == "function_call":
        with suppress(TypeError, ValueError):  # their key order is known to count, and their spacing is not
            value["arguments"] = loads(value.get("arguments") or "{}")
        ordered = ("/arguments", value.get("arguments"))
        draft.add("tool_use", "", value, without(meaning, "arguments"), ref=call, ordered=ordered, unmarkable="a call")
    elif kind == "item_reference":
        draft.note("unsized")
        draft.add(kind, "", item, item.get("id"), unmarkable="a reference")
    else:
        kept = draft.media(meaning, "encrypted_content" if kind == "compaction" else "result", image=False)
        draft.add("tool_use" if call else kind, "", kept, kept, ref=call, unmarkable="an item without content")
        if kind == "compaction":
            draft.note("compaction")
    note_stray_breakpoint(item, "", "an item", draft)


def _read_result(item: Json, value: Json, draft: Draft) -> None:
    output, parts = item.get("output"), Draft(draft.role, draft.reading)
    meaning: object
    if isinstance(output, str) or (isinstance(output, list) and item["type"] != "shell_call_output"):
        parts.add_content(output, "/output", _read_part)
        meaning = parts.contents()
        value["output"] = output if isinstance(output, str) else [block.value for block in parts.blocks]
    else:
        if isinstance(output, dict):  # a screenshot
            value["output"] = draft.media(output, "image_url", image=True)
        meaning = without(value, "call_id")
    draft.add("tool_result", "", value, meaning, ref=item.get("call_id"))
    draft.absorb(parts)
    note_stray_breakpoint(item, "", "an item", draft)
    if not draft.breakpoints:
        _read_claudes_marker(item, "", draft)


def _read_reasoning(item: Json, draft: Draft) -> None:
    """OpenAI renders what the item stands for, and not its summary. A gateway hands Claude the text itself."""
    sealed = item.get("signature") or item.get("encrypted_content")
    if not draft.reading.renders_reasoning_text:
        draft.note("unsized")
        identity = {"id": item.get("id") or hash(str(sealed))}
        draft.add("redacted_thinking", "", identity, identity)
        return
    text = "".join(str(part.get("text", "")) for part in objects_in(item.get("content") or item.get("summary")))
    kind = "thinking" if text or "signature" in item else "redacted_thinking"
    draft.add(kind, "", _unmarked(item), (text, sealed), text=text, ref=sealed)


def _unmarked(value: Json) -> Json:
    return without(without(value, MARKER), BREAKPOINT)


def _answer_parts(answer: Json) -> list[Json] | None:
    """A hosted tool, like `pro` reasoning, runs the model again, and that is all in the usage."""
    response = answer.get("response", answer)
    if not (isinstance(response, dict) and isinstance(response.get("output"), list)):
        return None
    ran_again = object_at(response, "reasoning").get("mode") == "pro" or any(
        str(item.get("type")).startswith(_HOSTED_CALLS) for item in objects_in(response.get("output"))
    )
    return [{"type": "server_tool_use"}] if ran_again else []


RESPONSES = DialectReader(
    name="responses",
    endpoints=(Endpoint("responses", r"/responses"),),
    usual_path="/v1/responses",
    fits=lambda body, _: "messages" not in body,
    guess_platform=guess_platform,
    may_hide_claude=_may_hide_claude,
    read_tools=_read_tools,
    read_system=_read_instructions,
    read_message=_read_item,
    system_key="instructions",
    history_key="input",
    takes_bare_text=True,
    system_pointer="/input",
    held_pointer="/previous_response_id",
    continues=_continues,
    answer_parts=_answer_parts,
    marker_place=f"send `{MARKER}` at the top level, or `{BREAKPOINT}` on a content part",
)
