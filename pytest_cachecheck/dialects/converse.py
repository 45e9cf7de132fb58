"""Bedrock's Converse dialect, where a marker is a list element of its own that follows what it caches."""

from base64 import b64decode
from collections.abc import Callable
from typing import Any

from ..jsonio import Body, Json, dumps, object_at, objects_in, thaw
from ..model import Block, Route
from .dialect import Address, DialectReader, Endpoint
from .draft import Draft, json_type, with_other_fields, without
from .translation import media_block, present, text_block

MARKER = "cachePoint"

_OWN_KEYS = {"modelId", "inferenceConfig", "toolConfig", "additionalModelRequestFields"}
_KINDS = {"toolUse": "tool_use", "toolResult": "tool_result", "searchResult": "search_result"}
_MEDIA = ("image", "document", "video", "audio")


def _fits(body: Body, _: str) -> bool:
    if not _OWN_KEYS.isdisjoint(body):
        return True
    messages = body["messages"]
    return not ("model" in body and "max_tokens" in body) and bool(messages) and _has_untyped_blocks(thaw(messages[0]))


def _has_untyped_blocks(message: object) -> bool:
    content = message.get("content") if isinstance(message, dict) else None
    return isinstance(content, list) and bool(content) and all(isinstance(b, dict) and "type" not in b for b in content)


def _may_hide_claude(_: Route, address: Address, body: Body) -> bool:
    return address.dialect is not None or not address.given or not _OWN_KEYS.isdisjoint(body)


def tools_of(body: Body) -> object:
    config = body.get("toolConfig")
    return config.get("tools") if isinstance(config, dict) else config


def parameters_of(body: Body) -> tuple[tuple[str, Body], ...]:
    holders = [key for key in ("toolConfig", "additionalModelRequestFields") if isinstance(body.get(key), dict)]
    return (("", body), *[(f"/{key}", body[key]) for key in holders])


def read_tools(tools: object, draft: Draft) -> None:
    _read_list(draft.listed(tools, "", "`toolConfig.tools`"), "", draft, _add_tool)


def read_system(system: object, draft: Draft) -> None:
    _read_list(draft.listed(system, "", "`system`"), "", draft, _add_block)


def read_message(message: Any, draft: Draft) -> None:
    if not draft.opens_message(message, ("user", "assistant", "system")):
        return
    for key in (MARKER, "cache_control"):
        if message.get(key) is not None:
            draft.flaw("misplaced", f"/{key}", "on a message instead of in its content")
    _read_list(draft.listed(message.get("content"), "/content", "`content`"), "/content", draft, _add_block)


def _read_list(items: list[Any], base: str, draft: Draft, add: Callable[[str, Any, str, Draft], None]) -> None:
    for index, item in enumerate(items):
        path = f"{base}/{index}"
        if not isinstance(item, dict):
            draft.add_non_object(path, item, "a block")
            continue
        members, marker = without(item, MARKER), item.get(MARKER)
        if members.pop("cache_control", None) is not None:
            draft.flaw("misplaced", f"{path}/cache_control", "spelled `cache_control`, which Converse does not take")
        if len(members) == 1:
            add(*members.popitem(), path, draft)
            if marker is not None:
                draft.flaw("misplaced", f"{path}/{MARKER}", "in a block that it shares with content")
        elif members or marker is None:
            draft.add_invalid(path, members, "a Converse block must have exactly one key")
        elif not draft.blocks:
            alone = all(isinstance(other, dict) and MARKER in other for other in items)
            draft.flaw("misplaced", f"{path}/{MARKER}", "in a list with nothing before it to cache", certain=alone)
        if marker is not None:
            if _takes_marker_after_all(draft.blocks):
                draft.tolerate_marker()
            draft.mark(f"{path}/{MARKER}", marker, schema="cache-point")


def _takes_marker_after_all(blocks: list[Block]) -> bool:
    """Bedrock is recorded taking one after whitespace that pads a document, and only rumoured to mind a video."""
    kinds = [block.kind for block in blocks[-2:]]
    return kinds[-1:] == ["video"] or (kinds == ["document", "text"] and (blocks[-1].text or "").isspace())


def _add_tool(name: str, member: Any, path: str, draft: Draft) -> None:
    if not isinstance(member, dict):
        draft.add_invalid(path, {name: member}, f"a tool is {json_type(member)}, not an object")
        return
    spec = _without_stray_marker(member, f"{path}/{name}", draft)
    ordered = (f"/{name}/inputSchema", spec.get("inputSchema"))
    draft.add("tool", path, {name: spec}, without(spec, "inputSchema"), ref=spec.get("name"), ordered=ordered)


def _add_block(name: str, member: Any, path: str, draft: Draft) -> None:
    if name == "text" and isinstance(member, str):
        draft.add_text(path, {name: member}, member)
        return
    if not isinstance(member, dict) or name == "text":
        if name in ("text", "reasoningContent", *_KINDS, *_MEDIA):
            draft.add_invalid(path, {name: member}, f"`{name}` is {json_type(member)}", f"/{name}")
        else:
            draft.add(name, path, {name: member}, member)
        return
    member = _without_stray_marker(member, f"{path}/{name}", draft)
    kind, call = _KINDS.get(name, name), member.get("toolUseId")
    if name == "toolUse":
        ordered = ("/toolUse/input", member.get("input"))
        meaning = with_other_fields(member.get("name"), member, ("toolUseId", "name", "input", *_default_type(member)))
        draft.add(kind, path, {name: member}, meaning, ref=call, ordered=ordered)
    elif name == "toolResult":
        member["content"] = content = _result_content(member.get("content"), f"{path}/toolResult/content", draft)
        meaning = with_other_fields(member.get("status", "success"), member, ("toolUseId", "content", "status"))
        draft.add(kind, path, {name: member}, meaning, ref=call, ordered=("/toolResult/content", content))
    elif name == "reasoningContent":
        _add_reasoning(member, path, draft)
    else:
        member = _with_media_digest(name, member, draft)
        draft.add(kind, path, {name: member}, member, unmarkable=_why_unmarkable(name, member))


def _default_type(call: dict[str, Any]) -> tuple[str, ...]:
    """Responses give an ordinary call a `type`, which clients may or may not send back."""
    return ("type",) if call.get("type") == "tool_use" else ()


def _add_reasoning(member: dict[str, Any], path: str, draft: Draft) -> None:
    value, reasoning = {"reasoningContent": member}, member.get("reasoningText")
    if isinstance(reasoning, dict) and isinstance(text := reasoning.get("text"), str):
        draft.add("thinking", path, value, member, text=text, ref=reasoning.get("signature"))
    else:
        draft.add("redacted_thinking", path, value, member)


def _result_content(content: object, base: str, draft: Draft) -> list[Any]:
    kept = []
    for index, item in enumerate(draft.listed(content, base, "a tool result's content")):
        if isinstance(item, dict) and item.get(MARKER) is not None:
            # Invalid by the service model, yet reported to be accepted and to lose its `ttl`.
            draft.mark(f"{base}/{index}/{MARKER}", item[MARKER], ahead=1, schema="cache-point")
            draft.flaw("nested", f"{base}/{index}/{MARKER}", "a marker inside a tool result's content", certain=False)
        elif isinstance(item, dict):
            kept.append({name: _with_media_digest(name, member, draft) for name, member in item.items()})
        else:
            draft.flaw("invalid", f"{base}/{index}", f"a nested block is {json_type(item)}, not an object")
    return kept


def _with_media_digest(name: str, member: Any, draft: Draft) -> Any:
    if name not in _MEDIA or not isinstance(member, dict):
        return member
    if _cites(member):
        draft.note("citations")
    return member | {"source": draft.media(member.get("source"), "bytes", image=name == "image")}


def _cites(document: dict[str, Any]) -> bool:
    return isinstance(citations := document.get("citations"), dict) and bool(citations.get("enabled"))


def _why_unmarkable(name: str, member: dict[str, Any]) -> str | None:
    if name == "document" and member.get("format") != "pdf" and not _cites(member):
        return "a document that is neither a PDF nor citation-enabled"
    return "a video" if name == "video" else None


def _without_stray_marker(member: dict[str, Any], path: str, draft: Draft) -> dict[str, Any]:
    if member.get(MARKER) is not None:
        draft.flaw("misplaced", f"{path}/{MARKER}", "inside a block instead of after it")
    return without(member, MARKER)


def _answer_parts(answer: Json) -> list[Json] | None:
    if "output" in answer:
        return objects_in(object_at(object_at(answer, "output"), "message").get("content"))
    return [object_at(event, "delta")] if (event := object_at(answer, "contentBlockDelta")) else None


def _to_messages(body: Json) -> Json:
    tools = body.get("toolConfig") or {}
    choice = next(iter(tools.get("toolChoice", {}).items()), None)
    return present(
        max_tokens=body.get("inferenceConfig", {}).get("maxTokens"),
        system=[_translate_block(block) for block in body.get("system", [])],
        tools=[_translate_tool(tool["toolSpec"]) for tool in tools.get("tools", [])],
        tool_choice=choice and {"type": choice[0], **choice[1]},
        **body.get("additionalModelRequestFields") or {},
    ) | {
        "messages": [
            {"role": message["role"], "content": [_translate_block(block) for block in message["content"]]}
            for message in body["messages"]
        ]
    }


def _translate_tool(spec: Json) -> Json:
    return present(name=spec["name"], description=spec.get("description"), input_schema=spec["inputSchema"]["json"])


def _translate_block(block: Json) -> Json:
    match block:
        case {"text": str(text)}:
            return text_block(text)
        case {"json": value}:
            return text_block(dumps(value).decode())
        case {"image": {"format": format, "source": {"bytes": data}}}:
            return media_block("image", f"image/{format}", data)
        case {"document": {"format": "pdf", "name": name, "source": {"bytes": data}}}:
            return media_block("document", "application/pdf", data) | {"title": name}
        case {"document": {"format": "txt" | "md" | "csv" | "html", "name": name, "source": {"bytes": data}}}:
            source = {"type": "text", "media_type": "text/plain", "data": b64decode(data).decode()}
            return {"type": "document", "source": source, "title": name}
        case {"toolUse": {"toolUseId": id, "name": name, "input": arguments}}:
            return {"type": "tool_use", "id": id, "name": name, "input": arguments}
        case {"toolResult": {"toolUseId": id, "content": content} as result}:
            parts = [_translate_block(part) for part in content]
            failed = result.get("status") == "error" or None
            return present(type="tool_result", tool_use_id=id, content=parts, is_error=failed)
        case {"reasoningContent": {"reasoningText": {"text": text} as reasoning}}:
            return present(type="thinking", thinking=text, signature=reasoning.get("signature"))
        case {"reasoningContent": {"redactedContent": data}}:
            return {"type": "redacted_thinking", "data": data}
    raise ValueError("no Anthropic form")


CONVERSE = DialectReader(
    name="converse",
    endpoints=(
        Endpoint("converse", r"/model/(?P<model>.+)/converse", "bedrock"),
        Endpoint("converse-stream", r"/model/(?P<model>.+)/converse-stream", "bedrock", streams=True),
        Endpoint("bedrock-count", r"/model/.+/count-tokens", "bedrock", counts_tokens=True),
    ),
    usual_path="/model/{model}/converse",
    fits=_fits,
    guess_platform=lambda *_: "bedrock",
    may_hide_claude=_may_hide_claude,
    read_tools=read_tools,
    read_system=read_system,
    read_message=read_message,
    tools_of=tools_of,
    parameters_of=parameters_of,
    model_pointer="/modelId",
    tools_pointer="/toolConfig/tools",
    takes_automatic=False,
    answer_parts=_answer_parts,
    to_messages=_to_messages,
    marker_type="default",
    marker_place="make the cache point a list element of its own, straight after the content that it caches",
)
