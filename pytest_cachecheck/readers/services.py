"""Where gateways, clouds and batch APIs keep a request, or its usage alone, in the logs that they write themselves."""

from urllib.parse import quote

from msgspec.structs import replace

from ..facts import openai_version
from ..jsonio import Json, object_at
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
_litellm_response_model, _litellm_alias = at("response.model"), at("metadata.user_api_key_alias")


def _litellm_model(entry: Json) -> object:
    """On Azure, `model` is a deployment."""
    is_deployment = str(entry.get("custom_llm_provider")).startswith("azure")
    return (is_deployment and _litellm_response_model(entry)) or entry.get("model")


def _litellm_call(entry: Json) -> tuple[str, str]:
    return _LITELLM_CALLS.get(str(entry["call_type"]), ("", ""))


def _litellm_body(entry: Json) -> Json | None:
    """None where LiteLLM was told to redact or shorten the messages."""
    key, messages = _litellm_call(entry)[1], entry.get("messages")
    if not (key and messages and isinstance(messages, list)) or _litellm_text(entry) == "redacted-by-litellm":
        return None
    body = {**object_at(entry, "model_parameters"), "model": _litellm_model(entry), key: messages}
    if _litellm_hides_system(entry):
        body["system"] = str(_litellm_alias(entry) or "unlogged")  # each caller has a system prompt of its own
    elif entry["call_type"] == "anthropic_messages":
        body |= {"system": _litellm_text(entry), key: messages[1:]}
    return body


def _litellm_hides_system(entry: Json) -> bool:
    """LiteLLM logs a `system` that is a string as a first message, and leaves out one that is a list."""
    return bool(entry["call_type"] == "anthropic_messages" and _litellm_role(entry) != "system")


def _litellm_usage(entry: Json) -> object:
    metadata = opened(entry.get("metadata"))
    metadata = metadata if isinstance(metadata, dict) else {}
    counts = {key: entry.get(key) for key in ("prompt_tokens", "completion_tokens")}
    counts = object_at(metadata, "usage_object") or counts | object_at(metadata, "additional_usage_values")
    tier = object_at(metadata, "cost_breakdown").get("service_tier")
    return counts | {"service_tier": tier} if tier else counts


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
    hides_system=_litellm_hides_system,
    # `trace_id` is the caller's session or trace, or else a new UUID. `session_id` is filled only on request.
    session=lambda entry: entry.get("session_id") or entry.get("trace_id"),
    session_may_be_fresh=lambda entry: entry.get("session_id") in (None, "", entry.get("trace_id")),
    status=_litellm_status,
    response=at("response"),
    ids=lambda entry: map(entry.get, ("id", "request_id", "litellm_call_id")),
    usage=_litellm_usage,
    model=_litellm_model,
    service_tier=at("cost_breakdown.service_tier"),
    cost=at("response_cost", "spend"),
    started=at("startTime"),
    responded=at("completionStartTime"),
)
# A spend row may hold its request too, but with long texts cut short. Its `session_id` is the payload's `trace_id`.
LITELLM_SPEND = replace(
    LITELLM, fits=lambda entry: "startTime" in entry, body=None, response=None, session_may_be_fresh=lambda _: True
)

_BEDROCK_OPERATIONS = {
    "InvokeModel": "invoke",
    "InvokeModelWithResponseStream": "invoke-with-response-stream",
    "Converse": "converse",
    "ConverseStream": "converse-stream",
}
_OPENAI_OPERATIONS = {"Responses": "responses", "ChatCompletions": "chat/completions"}


def _bedrock_url(entry: Json) -> str:
    host, operation = f"https://bedrock-runtime.{entry.get('region')}.amazonaws.com", str(entry.get("operation"))
    if operation in _OPENAI_OPERATIONS:
        return f"{host}/openai/v1/{_OPENAI_OPERATIONS[operation]}"
    model = quote(str(entry.get("modelId")), safe="", errors="replace")
    return f"{host}/model/{model}/{_BEDROCK_OPERATIONS.get(operation, '')}"


def _bedrock_request(entry: Json) -> object:
    """None where the request cannot be judged, so that the call is still billed by its usage."""
    operation = str(entry.get("operation"))
    is_gpt = openai_version(str(entry.get("modelId"))) is not None
    is_judged = operation in _OPENAI_OPERATIONS or (operation in _BEDROCK_OPERATIONS and not is_gpt)
    return _bedrock_body(entry, "input") if is_judged else None


def _bedrock_usage(entry: Json) -> Json:
    sides = object_at(entry, "input") | object_at(entry, "output")
    return {name: count for name, count in sides.items() if name.endswith("TokenCount")}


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
    ids=lambda entry: (entry.get("requestId"),),
    body=_bedrock_request,
    status=lambda entry: {"": 200, "ThrottlingException": 429}.get(str(entry.get("errorCode") or ""), 400),
    response=lambda entry: _bedrock_body(entry, "output"),
    usage=_bedrock_usage,
    model=at("modelId"),
    logged=at("timestamp"),
)

MESSAGE_BATCH = Layout(
    known_by=("custom_id",),
    fits=lambda entry: "custom_id" in entry and isinstance(entry.get("params"), dict),
    url=lambda _: "https://api.anthropic.com/v1/messages/batches",
    body=at("params"),
    ids=lambda _: (),
    batch_item=at("custom_id"),
)
OPENAI_BATCH = replace(
    MESSAGE_BATCH,
    fits=lambda entry: "custom_id" in entry and "method" in entry and isinstance(entry.get("body"), dict),
    url=at("url"),
    body=lambda entry: entry["body"] | {"service_tier": "batch"},
    sliced=True,
)

_batch_answer = at("result.message", "response.body")

# Anthropic's results and OpenAI's output.
BATCH_RESULT = Layout(
    known_by=("custom_id",),
    fits=lambda entry: "custom_id" in entry and ("result" in entry or "response" in entry) and "model" not in entry,
    is_call=lambda entry: isinstance(answer := _batch_answer(entry), dict) and "usage" in answer,
    ids=lambda _: (),
    batch_item=at("custom_id"),
    response=lambda entry: _batch_answer(entry) | {"service_tier": "batch"},
    model=at("result.message.model", "response.body.model"),
)
