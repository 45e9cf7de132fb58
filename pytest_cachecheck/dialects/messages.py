"""The Anthropic Messages dialect: direct, Vertex, Bedrock InvokeModel and gateways.

Markers are found by their position in the schema: a `cache_control` key in a tool's input is the user's data.
"""

from typing import Any

from ..jsonio import Body, Json, object_at, objects_in
from ..model import Route, Segment
from ..model.pointer import step
from ..shapes import block_fault
from .breakpoints import BREAKPOINT, add_breakpoint
from .dialect import Address, DialectReader, Endpoint
from .draft import Draft, json_type, why_blank, with_other_fields, without
from .plain import read_plain_message, read_plain_system
from .visibility import compacts

MARKER = "cache_control"
LITELLM_KEYS = frozenset(("cache_control_injection_points", "caching", "cache"))
"""With no URL, these show that a body is the arguments of a call to LiteLLM, which does not pass them on."""

_RESULT_FIELDS = ("type", "tool_use_id", "content", "is_error", "status")
_CALL_FIELDS = ("type", "id", "name", "input")
_NO_MARKER_FIELD = {"fallback": "a fallback block", "mcp_tool_listing": "a tool listing"}
# Where a block of each type keeps other blocks. Any `*tool_result` keeps them in `content`.
_CHILDREN = {
    "document": "source",
    "content": "content",
    "search_result": "content",
    "web_fetch_result": "content",
    "tool_search_tool_search_result": "tool_references",
    "compaction": "tool_changes",
    "tool_addition": "tool",
    "tool_definition": "definition",
}


def _guess_platform(body: Body, model: str) -> str:
    if not LITELLM_KEYS.isdisjoint(body):
        return "litellm"
    version = str(body.get("anthropic_version", ""))
    if version.startswith("bedrock") or "anthropic." in model:
        return "bedrock"
    return "vertex" if version.startswith("vertex") or "@" in model else "anthropic"


def _may_hide_claude(route: Route, address: Address, body: Body) -> bool:
    if "anthropic_version" in body or mentions_marker(body):
        return True
    if address.model:
        return False  # InvokeModel passes other vendors' own formats through
    if address.dialect:
        return bool(route.model) or "max_tokens" in body or route.platform.name != "gateway"
    return route.facts.family == "unknown" and not address.given


def mentions_marker(body: Body) -> bool:
    lists = (value for value in map(body.get, ("tools", "system", "messages", "input")) if isinstance(value, list))
    return bool(body.get("cache_control")) or any(b'"cache_control"' in b"".join(items) for items in lists)


def read_tools(tools: object, draft: Draft) -> None:
    for index, tool in enumerate(draft.listed(tools, "", "`tools`")):
        read_tool(tool, f"/{index}", draft)


def read_tool(tool: object, path: str, draft: Draft) -> None:
    if not isinstance(tool, dict):
        draft.add_non_object(path, tool, "a tool")
        return
    value = without(tool, MARKER)
    meaning = without(value, "input_schema")
    deferred = meaning.pop("defer_loading", False) is True
    if meaning.pop("type", "custom") != "custom":
        meaning["type"] = value["type"]
        draft.note("unsized")  # the provider supplies the definition
    configs = value.get("configs")
    for name, config in configs.items() if isinstance(configs, dict) else ():
        if isinstance(config, dict) and config.get(MARKER) is not None:
            draft.flaw("misplaced", f"{path}/configs{step(name)}/{MARKER}", "inside a toolset's `configs`")
    draft.add(
        "tool",
        path,
        value,
        meaning,
        ref=value.get("name"),
        ordered=("/input_schema", value.get("input_schema")),
        unmarkable="a deferred tool" if deferred else None,
        rendered=not deferred,
    )
    read_marker(tool, path, draft)


def read_system(system: object, draft: Draft) -> None:
    if system != "":
        draft.add_content(system, "", read_block)


def read_message(message: Any, draft: Draft) -> None:
    if not draft.opens_message(message, ("user", "assistant", "system")):
        return
    if message.get(MARKER) is not None:
        draft.flaw("misplaced", f"/{MARKER}", "on a message instead of one of its blocks")
    if message.get("content") is None:
        draft.flaw("invalid", "", "a message has no content")
    if isinstance(config := message.get("output_config"), dict) and (config := without(config, MARKER)):
        draft.add("output_config", "/output_config", config, config, unmarkable="a change of effort")
    draft.add_content(message.get("content"), "/content", read_block)
    if message.get("clear_at") == "next_user_message":
        draft.scope_to_turn()


def parse_answer(content: list[Any]) -> Segment:
    """A response's content, as the message that it becomes in the next request."""
    draft = Draft("assistant")
    draft.add_content(content, "/content", read_block)
    return draft.finish()


def read_block(block: object, path: str, draft: Draft) -> None:
    if not isinstance(block, dict):
        draft.add_non_object(path, block, "a block")
        return
    if fault := block_fault(block):
        draft.add_invalid(path, without(block, MARKER), fault[1], fault[0])
    else:
        marked_before = len(draft.breakpoints)
        _add_block(_unmarked(block, path, draft), path, draft)
        if len(draft.breakpoints) > marked_before:
            _judge_nesting(block, marked_before, draft)
    read_marker(block, path, draft)


def read_marker(holder: dict[str, Any], path: str, draft: Draft, ahead: int = 0) -> None:
    if not draft.reading.takes_cache_control:
        # OpenAI's chat ignores it. OpenRouter turns it into a breakpoint, without its lifetime.
        if holder.get(MARKER) is not None and draft.reading.takes_breakpoints and draft.reading.validates == "no":
            add_breakpoint(f"{path}/{MARKER}", draft)
    elif (marker := holder.get(MARKER)) is not None:
        draft.mark(f"{path}/{MARKER}", marker, ahead=ahead)
    elif holder.get("cacheControl") is not None:
        draft.flaw("malformed", f"{path}/cacheControl", "the marker's key must be spelled `cache_control`")
    elif BREAKPOINT in holder:
        draft.flaw("foreign", f"{path}/{BREAKPOINT}", f"`{BREAKPOINT}`")


def _add_block(value: dict[str, Any], path: str, draft: Draft) -> None:
    kind = value["type"]
    if kind == "text":
        extra = (
            with_other_fields(value.get("citations"), value, ("type", "text", "citations")) if len(value) > 2 else None
        )
        draft.add_text(path, value, value["text"], extra)
    elif kind == "tool_result":
        content = value.get("content") or ""
        if len(content) == 1 and isinstance(only := content[0], dict) and only.keys() == {"type", "text"}:
            content = only["text"]
        meaning: object = (content, False)
        if len(value) > 3 or "content" not in value:
            meaning = with_other_fields((content, _error_state(value)), value, _RESULT_FIELDS)
        draft.add(kind, path, value, meaning, ref=value["tool_use_id"])
    elif kind.endswith("tool_use"):
        caller = value.get("caller")
        from_code = isinstance(caller, dict) and str(caller.get("type")).startswith("code_execution")
        meaning = value.get("name")
        if len(value) > len(_CALL_FIELDS):
            known = (*_CALL_FIELDS, "caller") if caller == {"type": "direct"} else _CALL_FIELDS
            meaning = with_other_fields(meaning, value, known)
        draft.add(kind, path, value, meaning, ref=value.get("id"), ordered=("/input", value.get("input")))
        if from_code and kind == "tool_use":
            draft.note("programmatic")
            draft.withhold("a call made from code execution", start=-1)
    elif kind == "thinking":
        thought = (value["thinking"], value["signature"])
        meaning = with_other_fields(thought, value, ("type", "thinking", "signature")) if len(value) > 3 else thought
        draft.add(kind, path, value, meaning, text=thought[0], ref=thought[1])
    else:
        ref = value.get("tool_use_id")
        draft.add(kind, path, value, value, ref=ref, unmarkable=_NO_MARKER_FIELD.get(kind), rendered=kind != "fallback")
        if compacts(draft.blocks[-1]):
            draft.note("compaction")


def _error_state(result: dict[str, Any]) -> object:
    """`is_error`, of which `completed` and `failed` are other spellings; or else the status."""
    status = result.get("status", "completed")
    return result.get("is_error", False) if status == "completed" else status == "failed" or status


def _unmarked(block: dict[str, Any], path: str, draft: Draft) -> dict[str, Any]:
    """The block without markers, at any depth. Those of the blocks inside it become breakpoints."""
    value = without(block, MARKER)
    kind = value.get("type")
    if "citations" in value:
        _read_citations(value["citations"], path, draft)
    if isinstance(source := value.get("source"), dict):
        if source.get(MARKER) is not None:
            draft.flaw("misplaced", f"{path}/source/{MARKER}", "inside a block's `source`")
        if source.get("type") not in ("text", "content"):
            value["source"] = draft.media(without(source, MARKER), "data", image=kind == "image")
    key = isinstance(kind, str) and ("content" if kind.endswith("tool_result") else _CHILDREN.get(kind))
    if key and isinstance(children := value.get(key), dict):
        value[key] = _unmarked_child(children, f"{path}/{key}", draft, markable=key != "source")
    elif key and isinstance(children, list):
        listed = enumerate(draft.listed(children, f"{path}/{key}", f"`{key}`"))
        value[key] = [_unmarked_child(child, f"{path}/{key}/{index}", draft) for index, child in listed]
    return value


def _unmarked_child(child: object, path: str, draft: Draft, *, markable: bool = True) -> object:
    if not isinstance(child, dict):
        draft.flaw("invalid", path, f"a nested block is {json_type(child)}, not an object")
        return child
    if child.get("type") == "tool_reference":
        draft.note("references")
    if markable:
        read_marker(child, path, draft, ahead=1)
    if child.get(MARKER) is not None:
        if child.get("defer_loading") is True:
            draft.flaw("misplaced", f"{path}/{MARKER}", "on the definition of a deferred tool")
        if isinstance(text := child.get("text"), str) and (blank := why_blank(text)):
            draft.flaw("misplaced", f"{path}/{MARKER}", f"on {blank} inside another block")
    return _unmarked(child, path, draft)


def _read_citations(citations: object, path: str, draft: Draft) -> None:
    if isinstance(citations, dict) and citations.get("enabled"):
        draft.note("citations")
    for index, citation in enumerate(citations) if isinstance(citations, list) else ():
        if isinstance(citation, dict) and citation.get(MARKER) is not None:
            draft.flaw("misplaced", f"{path}/citations/{index}/{MARKER}", "on a citation instead of its text block")


def _judge_nesting(block: dict[str, Any], first: int, draft: Draft) -> None:
    nested = draft.breakpoints[first:]
    twice = len(nested) + (block.get(MARKER) is not None) > 1
    if block["type"] == "tool_result":
        what = "a second marker on one tool result" if twice else "a marker inside a tool result's content"
        draft.flaw("nested", nested[-1].pointer, what, certain=twice)
    elif block["type"] == "tool_addition" and twice:
        draft.flaw("nested", nested[-1].pointer, "a marker on both a tool addition and its definition")


def _answer_parts(answer: Json) -> list[Json]:
    if "content" in answer:
        return objects_in(answer["content"])
    return [object_at(answer, "content_block") or object_at(answer, "delta")]


_ON_VERTEX = "/publishers/anthropic/models/"

MESSAGES = DialectReader(
    name="messages",
    endpoints=(
        Endpoint("messages", r"/messages"),
        Endpoint("count", r"/messages/count_tokens", counts_tokens=True),
        Endpoint("batch", r"/messages/batches", batch=True),
        Endpoint("vertex-count", _ON_VERTEX + "count-tokens:(streamR|r)awPredict", "vertex", counts_tokens=True),
        Endpoint("vertex", _ON_VERTEX + "(?P<model>[^/]+):rawPredict", "vertex"),
        Endpoint("vertex-stream", _ON_VERTEX + "(?P<model>[^/]+):streamRawPredict", "vertex", streams=True),
        Endpoint("invoke", r"/model/(?P<model>.+)/invoke", "bedrock"),
        Endpoint("invoke-stream", r"/model/(?P<model>.+)/invoke-with-response-stream", "bedrock", streams=True),
    ),
    usual_path="/v1/messages",
    fits=lambda *_: True,
    guess_platform=_guess_platform,
    may_hide_claude=_may_hide_claude,
    read_tools=read_tools,
    read_system=read_system,
    read_message=read_message,
    read_plain_system=read_plain_system,
    read_plain_message=read_plain_message,
    answer_parts=_answer_parts,
)
