"""Which dialect, platform and model a request is for. The URL decides; without one, the body's shape does."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias
from urllib.parse import unquote

from ..config import Settings
from ..facts import FACTS, PLATFORMS, PlatformFacts, model_facts
from ..jsonio import Body, dumps, loads, thaw
from ..model import Route

_Dialect: TypeAlias = Literal["messages", "converse", "chat"]

_ENDPOINTS: tuple[tuple[str, _Dialect, str | None], ...] = (
    (r"/messages(/count_tokens)?$", "messages", None),
    (r"/model/(?P<model>.+)/converse(-stream)?$", "converse", "bedrock"),
    (r"/model/(?P<model>.+)/invoke(-with-response-stream)?$", "messages", "bedrock"),
    (r"/publishers/anthropic/models/(?P<model>[^/]+):(streamR|r)awPredict$", "messages", "vertex"),
    (r"/chat/completions$", "chat", None),
)
_CONVERSE_KEYS = {"modelId", "inferenceConfig", "toolConfig", "additionalModelRequestFields"}
_CHAT_KEYS = {"max_completion_tokens", "stream_options", "response_format", "reasoning_effort", "reasoning"}
_CHAT_ITEM = re.compile(rb'"role": ?"(tool|developer)"|"type": ?"(function|image_url)"')


class _Endpoint(NamedTuple):
    dialect: _Dialect | None
    platform: PlatformFacts | None
    model: str
    counts_tokens: bool


def route(url: str, body: Body, settings: Settings = Settings()) -> Route | None:
    """Where the request goes, or None if it is not one whose caching the kit can judge."""
    endpoint = _endpoint(url)
    if not (is_model_request(body) or _is_misshapen_request(endpoint, body)):
        return None
    model = endpoint.model or body.get("model") or body.get("modelId")
    model = model if isinstance(model, str) else ""
    dialect = endpoint.dialect or _dialect_by_shape(body, model)
    platform = endpoint.platform or _platform_by_shape(body, dialect, model)
    found = _resolve(dialect, platform.name, model, endpoint.counts_tokens, dumps(settings.models))
    is_ours = found.facts.family == "claude" or _may_hide_claude(found, endpoint, body, has_url=bool(url))
    return found if is_ours else None


def _may_hide_claude(found: Route, endpoint: _Endpoint, body: Body, *, has_url: bool) -> bool:
    """Whether to judge a request that does not name Claude. Plenty of JSON has `messages`."""
    is_alias = found.facts.family == "unknown"
    if found.dialect == "converse":
        return endpoint.dialect is not None or not has_url or not _CONVERSE_KEYS.isdisjoint(body)
    if found.dialect == "chat":
        return (is_alias or not found.platform.rejects_extra_markers) and _mentions_marker(body)
    if "anthropic_version" in body or _mentions_marker(body):
        return True
    if endpoint.model:
        return False  # InvokeModel passes other vendors' own formats through
    if endpoint.dialect:
        return bool(found.model) or "max_tokens" in body or found.platform.name != "gateway"
    return is_alias and not has_url


def is_model_request(body: Body) -> bool:
    return isinstance(body.get("messages"), list)


def _is_misshapen_request(endpoint: _Endpoint, body: Body) -> bool:
    return endpoint.dialect is not None and ("model" in body or "messages" in body or "claude" in endpoint.model)


def names_model_endpoint(url: str) -> bool:
    """Whether a request to this URL must be a model's, so that an unreadable body is worth an error."""
    endpoint = _endpoint(url)
    if endpoint.model:
        return endpoint.dialect == "converse" or "claude" in endpoint.model
    return bool(re.search(r"/v1/messages$|/chat/completions$", _split(url)[1]))


def _split(url: str) -> tuple[str, str]:
    """Host and path. Not `urlsplit`: recorders leave placeholders in hosts that it refuses."""
    host, _, path = url.partition("?")[0].rpartition("://")[2].partition("/")
    return host.lower(), "/" + unquote(path).rstrip("/")


@lru_cache(maxsize=256)
def _endpoint(url: str) -> _Endpoint:
    host, path = _split(url)
    by_host = next((platform for platform in FACTS.platforms if any(part in host for part in platform.hosts)), None)
    for pattern, dialect, platform in _ENDPOINTS:
        if found := re.search(pattern, path):
            model = found.groupdict().get("model") or ""
            counts_tokens = path.endswith("count_tokens") or model == "count-tokens"
            where = PLATFORMS[platform] if platform else by_host or PLATFORMS["gateway"]
            return _Endpoint(dialect, where, "" if counts_tokens else model, counts_tokens)
    return _Endpoint(None, by_host, "", False)


@lru_cache(maxsize=256)
def _resolve(dialect: _Dialect, platform: str, model: str, counts_tokens: bool, overrides: bytes) -> Route:
    facts = model_facts(model, PLATFORMS[platform], loads(overrides))
    pointers = ("/modelId", "/toolConfig/tools") if dialect == "converse" else ("/model", "/tools")
    return Route(dialect, PLATFORMS[platform], model, facts, *pointers, counts_tokens)


def _dialect_by_shape(body: Body, model: str) -> _Dialect:
    if not _CONVERSE_KEYS.isdisjoint(body):
        return "converse"
    messages = body["messages"]
    if not ("model" in body and "max_tokens" in body) and messages and _has_untyped_blocks(thaw(messages[0])):
        return "converse"
    if "system" in body or "anthropic_version" in body:
        return "messages"
    if not _CHAT_KEYS.isdisjoint(body) or ("/" in model and not model.startswith("arn:")):
        return "chat"
    tools = body.get("tools")
    samples = [*(tools[:1] if isinstance(tools, list) else ()), *messages[:1], *messages[-2:]]
    return "chat" if any(map(_is_chat_item, samples)) or _opens_with_system(messages) else "messages"


def _has_untyped_blocks(message: object) -> bool:
    content = message.get("content") if isinstance(message, dict) else None
    return isinstance(content, list) and bool(content) and all(isinstance(b, dict) and "type" not in b for b in content)


def _is_chat_item(raw: bytes) -> bool:
    if not _CHAT_ITEM.search(raw):
        return False
    item = thaw(raw)  # the match may have been inside a tool's input
    if not isinstance(item, dict):
        return False
    parts = item["content"] if isinstance(item.get("content"), list) else []
    has_image_url = any(isinstance(part, dict) and "image_url" in part for part in parts)
    return has_image_url or item.get("role") in ("tool", "developer") or "function" in item or "tool_calls" in item


def _opens_with_system(messages: list[bytes]) -> bool:
    first = thaw(messages[0]) if messages else None
    return isinstance(first, dict) and first.get("role") == "system"


def _platform_by_shape(body: Body, dialect: _Dialect, model: str) -> PlatformFacts:
    version = str(body.get("anthropic_version", ""))
    if dialect == "converse" or version.startswith("bedrock") or (dialect == "messages" and "anthropic." in model):
        return PLATFORMS["bedrock"]
    if version.startswith("vertex") or "@" in model:
        return PLATFORMS["vertex"]
    return PLATFORMS["gateway" if dialect == "chat" else "anthropic"]


def _mentions_marker(body: Body) -> bool:
    lists = (value for value in map(body.get, ("tools", "system", "messages")) if isinstance(value, list))
    return bool(body.get("cache_control")) or any(b'"cache_control"' in b"".join(items) for items in lists)
