"""Codex's rollouts.

Codex tells of one call many times. A `token_count` is written again whenever the rate limits change, newer versions
write a `token_usage_record` before it, and a fork or a sub-agent may begin with a copy of its parent's lines.
"""

from msgspec.structs import replace

from ...jsonio import Json, count_at, dumps, loads, object_at
from ..entries import Layout
from ..paths import at
from . import Context, Conversation

_TYPES = ("session_meta", "turn_context", "compacted", "event_msg", "token_usage_record")
_parent = at("forked_from_id", "parent_thread_id", "source.subagent.thread_spawn.parent_thread_id")
_MOST_ANCESTORS = 16


def _counts(line: Json) -> tuple[Json, Json]:
    """The call's usage and the thread's total, each empty if the line has none."""
    payload = line["payload"]
    if line["type"] == "token_usage_record":
        return object_at(payload, "usage"), object_at(payload, "thread_token_usage")
    info = loads(dumps(object_at(payload, "info")))  # it lies too deep to have been decoded
    return object_at(info, "last_token_usage"), object_at(info, "total_token_usage")


def _is_billed(usage: Json) -> bool:
    """After a compaction, a count with no input only gives the size of what is left."""
    return bool(usage.get("input_tokens") or usage.get("cached_input_tokens"))


def _is_older(one: object, other: str) -> bool:
    """A UUID of version 7 begins with the time at which it was made."""
    return isinstance(one, str) and one[14:15] == other[14:15] == "7" and one[:13] < other[:13]


class _Codex:
    def __init__(self) -> None:
        self._thread = Conversation()
        self._ancestors: list[object] = []
        self._in_copied_turn = False
        self._tier: object = None
        self._counted_total: object = None
        self._recorded_usage: object = None

    def follow(self, line: Json) -> Context | None:
        payload, thread = line["payload"], self._thread
        match line["type"], payload.get("type"):
            case "session_meta", _:
                self._begin(payload)
            case "event_msg", "task_started":
                self._in_copied_turn = bool(self._ancestors) and _is_older(payload.get("turn_id"), thread.name)
            case "turn_context", _:
                thread.model, thread.thinking = payload.get("model"), payload.get("effort")
            case "event_msg", "thread_settings_applied":
                self._tier = object_at(payload, "thread_settings").get("service_tier")
            case "compacted", _:
                thread.compacted = not self._in_copied_turn
            case "token_usage_record", _:
                usage, total = _counts(line)
                self._recorded_usage, thread.model = usage, payload.get("model") or thread.model
                return self._call(usage, total)
            case "event_msg", "token_count" if payload.get("info"):
                usage, total = _counts(line)
                is_repeat = usage == self._recorded_usage or (total and total == self._counted_total)
                self._counted_total = total
                return None if is_repeat else self._call(usage, total)
        return None

    def _begin(self, meta: Json) -> None:
        """The copy of a parent's lines begins with the parent's own `session_meta`."""
        if meta.get("id") not in (self._thread.name, *self._ancestors):
            self._thread, self._ancestors = Conversation(str(meta.get("id"))), []
            self._in_copied_turn, self._tier, self._counted_total, self._recorded_usage = False, None, None, None
        if (parent := _parent(meta)) and parent not in self._ancestors and len(self._ancestors) < _MOST_ANCESTORS:
            self._ancestors.append(parent)

    def _call(self, usage: Json, total: Json) -> Context | None:
        if self._in_copied_turn or not _is_billed(usage):
            return None
        # Old versions give turns no ids. A copied call is then known by the total that an ancestor had reached with it.
        reached = [count_at(total, name) for name in ("input_tokens", "cached_input_tokens", "output_tokens")]
        ids = tuple(f"codex {thread} {reached}" for thread in (self._thread.name, *self._ancestors) if total)
        return replace(self._thread.next_call(), service_tier=self._tier, ids=ids)


CODEX = Layout(
    known_by=("payload",),
    fits=lambda entry: entry.get("type") in _TYPES and "timestamp" in entry and isinstance(entry["payload"], dict),
    is_call=lambda line: _is_billed(_counts(line)[0]),
    follower=_Codex,
    among_others=True,
    ids=lambda _: (),
    response=lambda line: {"id": line["payload"].get("response_id"), "usage": _counts(line)[0]},
    model=at("payload.model"),
    logged=at("timestamp"),
)
