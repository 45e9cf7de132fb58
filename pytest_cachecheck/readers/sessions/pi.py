"""The sessions of pi, and of OpenClaw, which is built on it."""

from msgspec.structs import replace

from ...jsonio import Json, object_at
from ..entries import Layout
from ..paths import at
from . import Context, Conversation

_SUMMARIES = ("compaction", "branch_summary")
_KEYS_BY_TYPE = {
    "session": "cwd",
    "message": "message",
    "thinking_level_change": "thinkingLevel",
    "compaction": "tokensBefore",
    "branch_summary": "fromId",
    "reset": "parentId",
    "usage": "kind",
}
"""The types of line that matter, each with a key that tells it from other programs' lines of that type."""
_COUNTS = ("input", "cacheRead", "cacheWrite", "output")


def _is_line(entry: Json) -> bool:
    return "timestamp" in entry and _KEYS_BY_TYPE.get(str(entry["type"])) in entry


def _answer(line: Json) -> Json:
    """What holds the usage: a message, or the line itself for a summary or a warming of the cache."""
    return object_at(line, "message") or line


def _is_call(line: Json) -> bool:
    """A request that failed has counts of zero. So has a message that OpenClaw only relayed."""
    usage = object_at(_answer(line), "usage")
    return "cacheRead" in usage and any(map(usage.get, _COUNTS))


class _Pi:
    def __init__(self) -> None:
        self._conversation = Conversation()

    def follow(self, line: Json) -> Context | None:
        conversation, kind, answer = self._conversation, line["type"], _answer(line)
        if kind == "session":
            self._conversation = Conversation(str(line.get("id") or ""), thinking=line.get("thinkingLevel"))
        elif kind in ("reset", "branch_summary"):
            name = f"{conversation.name.partition('/')[0]}/{line.get('id')}"
            self._conversation = Conversation(name, conversation.model, conversation.thinking)
        elif kind == "compaction":
            conversation.compacted = True
        else:
            conversation.thinking = answer.get("thinkingLevel", conversation.thinking)
        if not _is_call(line):
            return None
        if answer.get("role") == "assistant" or line.get("kind") == "cache_warm":
            conversation.model = answer.get("model")
            return conversation.next_call()
        # A summary or an extension's call has a prompt of its own, and so belongs to no conversation.
        return Context(answer.get("model") or conversation.model)


PI = Layout(
    known_by=("type",),
    fits=_is_line,
    is_call=_is_call,
    follower=_Pi,
    among_others=True,
    # A fork copies its parent's lines as they are. Old versions do not keep the response's id.
    ids=lambda line: (f"pi {line.get('id')} {line['timestamp']}",),
    response=lambda line: {"id": _answer(line).get("responseId"), "usage": _answer(line).get("usage")},
    model=at("message.responseModel", "message.model", "model"),
    cost=at("message.usage.cost.total", "usage.cost.total"),
    started=at("message.timestamp"),
    logged=at("timestamp"),
)
PI_SUMMARY = replace(PI, fits=lambda entry: entry["type"] in _SUMMARIES and _is_line(entry), summed=True)
"""A summary may take two calls."""
