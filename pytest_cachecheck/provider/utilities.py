"""Endpoints that agents call beside their conversations, whose requests are answered but not judged."""

import re
from collections.abc import Mapping
from typing import Any

from ..facts import MODELS
from ..jsonio import Body, objects_in, thaw
from ..model import Usage
from .apis import responses
from .apis.common import estimate
from .examples import sentence
from .terms import Response, json_response

_MODELS = re.compile(r"/models(?:/([\w.:@/-]+))?$")


def answer_get(path: str, headers: Mapping[str, str]) -> Response | None:
    """The list of models, or one of them, in the shape of the vendor whose client asks."""
    if not (asked := _MODELS.search(path)):
        return None
    is_anthropic = "anthropic-version" in headers
    describe = _claude if is_anthropic else _openai
    if asked[1]:
        return json_response(describe(asked[1]))
    ids = [model.id for model in MODELS.values() if model.family == "claude" or not is_anthropic]
    page = {"has_more": False, "first_id": ids[0], "last_id": ids[-1]} if is_anthropic else {"object": "list"}
    return json_response(page | {"data": list(map(describe, ids))})


def _claude(id: str) -> dict[str, Any]:
    return {"type": "model", "id": id, "display_name": id, "created_at": "1970-01-01T00:00:00Z", "lifecycle": "active"}


def _openai(id: str) -> dict[str, Any]:
    return {"object": "model", "id": id, "created": 0, "owned_by": "pytest-cachecheck"}


def count_input(body: Body, number: int, time: float) -> Response:
    tokens = sum(estimate(body[field]) for field in ("instructions", "tools", "input") if body.get(field))
    return json_response({"object": "response.input_tokens", "input_tokens": tokens})


def compact(body: Body, number: int, time: float) -> Response:
    """The user's messages, and then one item that stands for everything else."""
    given = thaw(body.get("input"))
    items = [{"role": "user", "content": given}] if isinstance(given, str) else objects_in(given)
    kept = [_as_message(item, f"msg_fake{number}_{n}") for n, item in enumerate(items) if item.get("role") == "user"]
    summary = responses.compaction(f"fake{number}", sentence(number))
    usage = responses.usage_fields(Usage(estimate(body), output=estimate(summary)))
    envelope = {"id": f"resp_compact{number}", "object": "response.compaction", "created_at": int(time)}
    return json_response(envelope | {"output": [*kept, summary], "usage": usage})


def _as_message(item: dict[str, Any], id: str) -> dict[str, Any]:
    content = item.get("content")
    parts = [{"type": "input_text", "text": content}] if isinstance(content, str) else content
    return {"type": "message", "id": id, "status": "completed", "role": "user", "content": parts}


POSTED = {"/responses/input_tokens": count_input, "/responses/compact": compact}
"""By how the path ends."""
