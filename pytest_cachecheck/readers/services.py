"""Where gateways, clouds and agents keep a request, or its usage alone, in the logs that they write themselves."""

from urllib.parse import quote

from msgspec.structs import replace

from ..jsonio import Json, object_at, thaw
from .entries import Layout
from .paths import at, opened
from .stored import SideCar

# LiteLLM logs a call as it was made, before its own translation, so the request counts as one to a LiteLLM proxy.
# By `call_type`: the proxy's path, and the body's key for what the log calls `messages`.
_LITELLM_CALLS = {
    "completion": ("/v1/chat/completions", "messages"),
    "acompletion": ("/v1/chat/completions", "messages"),
    "anthropic_messages": ("/v1/messages", "messages"),
    "responses": ("/v1/responses", "input"),
    "aresponses": ("/v1/responses", "input"),
}
_litellm_text, _litellm_role = at("messages.0.content"), at("messages.0.role")
_litellm_error = at("error_information.error_code", "metadata.error_information.error_code")


def _litellm_call(entry: Json) -> tuple[str, str]:
    return _LITELLM_CALLS.get(str(entry["call_type"]), ("", ""))


def _litellm_body(entry: Json) -> Json | None:
    """None where LiteLLM was told to redact or shorten the messages."""
    key, messages = _litellm_call(entry)[1], entry.get("messages")
    if not (key and messages and isinstance(messages, list)) or _litellm_text(entry) == "redacted-by-litellm":
        return None
    body = {**object_at(entry, "model_parameters"), "model": entry.get("model"), key: messages}
    if entry["call_type"] == "anthropic_messages" and _litellm_role(entry) == "system":
        body |= {"system": _litellm_text(entry), key: messages[1:]}  # it logs `system` as a first message
    return body


def _litellm_usage(entry: Json) -> object:
    metadata = opened(entry.get("metadata"))
    metadata = metadata if isinstance(metadata, dict) else {}
    counts = {key: entry.get(key) for key in ("prompt_tokens", "completion_tokens")}
    return metadata.get("usage_object") or counts | object_at(metadata, "additional_usage_values")


def _litellm_status(entry: Json) -> object:
    if entry.get("status") != "failure":
        return 200
    return code if (code := str(_litellm_error(entry))).isdecimal() else 500


LITELLM = Layout(
    known_by=("call_type",),
    fits=lambda entry: "startTime" in entry and "model_parameters" in entry,
    is_call=lambda entry: str(entry.get("cache_hit")).lower() != "true",  # answered from LiteLLM's own cache
    url=lambda entry: "http://litellm" + _litellm_call(entry)[0],
    body=_litellm_body,
    session=at("session_id"),
    status=_litellm_status,
    response=at("response"),
    usage=_litellm_usage,
    model=at("model"),
    started=at("startTime"),
    responded=at("completionStartTime"),
)
# A spend row may hold its request too, but with long texts cut short.
LITELLM_SPEND = replace(LITELLM, fits=lambda entry: "startTime" in entry, body=None, response=None)

_BEDROCK_OPERATIONS = {
    "InvokeModel": "invoke",
    "InvokeModelWithResponseStream": "invoke-with-response-stream",
    "Converse": "converse",
    "ConverseStream": "converse-stream",
}
_BEDROCK_COUNTS = {
    "inputTokens": at("input.inputTokenCount"),
    "cacheReadInputTokens": at("input.cacheReadInputTokenCount"),
    "cacheWriteInputTokens": at("input.cacheWriteInputTokenCount"),
    "outputTokens": at("output.outputTokenCount"),
}


def _bedrock_url(entry: Json) -> str:
    model = quote(str(entry.get("modelId")), safe="", errors="replace")
    operation = _BEDROCK_OPERATIONS.get(str(entry.get("operation")), "")
    return f"https://bedrock-runtime.{entry.get('region')}.amazonaws.com/model/{model}/{operation}"


def _bedrock_body(entry: Json, side: str) -> object:
    """A body over 100 KB goes to S3, in `data/` beside the log."""
    part = object_at(entry, side)
    if isinstance(address := part.get(f"{side}BodyS3Path"), str) and not part.get(f"{side}BodyJson"):
        return SideCar("data/" + address.rpartition("/")[2])
    return part.get(f"{side}BodyJson")


BEDROCK = Layout(
    known_by=("schemaType",),
    fits=lambda entry: entry.get("schemaType") == "ModelInvocationLog",
    url=_bedrock_url,
    body=lambda entry: _bedrock_body(entry, "input"),
    status=lambda entry: {"": 200, "ThrottlingException": 429}.get(str(entry.get("errorCode") or ""), 400),
    response=lambda entry: _bedrock_body(entry, "output"),
    usage=lambda entry: {name: count for name, get in _BEDROCK_COUNTS.items() if (count := get(entry)) is not None},
    model=at("modelId"),
    logged=at("timestamp"),
)

MESSAGE_BATCH = Layout(
    known_by=("custom_id",),
    fits=lambda entry: "custom_id" in entry and isinstance(entry.get("params"), dict),
    url=lambda _: "https://api.anthropic.com/v1/messages/batches",
    body=at("params"),
)

_message_model = at("message.model")
_session, _subagent = at("sessionId", "session_id"), at("agentId", "parent_tool_use_id")

# Claude Code's transcripts and the Agent SDK's streamed output. Each block of a response has a line of its own.
TRANSCRIPT = Layout(
    known_by=("message",),
    fits=lambda entry: entry.get("type") in ("assistant", "user") and isinstance(entry.get("message"), dict),
    is_call=lambda entry: _message_model(entry) not in (None, "<synthetic>") and "usage" in entry["message"],
    among_others=True,
    repeats=True,
    session=lambda entry: "/".join(filter(None, map(_name, (_session(entry), _subagent(entry))))),
    response=at("message"),
    model=_message_model,
    logged=at("timestamp"),
)


def _name(value: object) -> str:
    return value if isinstance(value, str) else ""


def cloudwatch_events(entry: Json) -> list[object]:
    """What `aws logs filter-log-events` prints, or a subscription delivers: each event's message is an entry."""
    events = thaw(entry.get("events") or entry.get("logEvents"))
    if not isinstance(events, list):
        return []
    messages = (event.get("message") for event in events if isinstance(event, dict))
    return [message for message in messages if isinstance(message, str) and message.startswith("{")]
