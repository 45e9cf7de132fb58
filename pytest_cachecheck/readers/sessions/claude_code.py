"""Claude Code's transcripts and the Agent SDK's streamed output."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from ...facts import canonical_id
from ...jsonio import Json, object_at, thaw
from ...model import Exchange, Reply, Usage
from ..entries import Layout
from ..paths import at
from . import Context, Conversation

_TOTAL, _SINCE_LAST_RESULT = "modelUsage", "model_usage_since_last_result"
_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")
_BOUNDARIES = ("compact_boundary", "microcompact_boundary")
_session, _subagent = at("sessionId", "session_id"), at("agentId", "parent_tool_use_id")


def _is_line(entry: Json) -> bool:
    if entry.get("type") == "system":
        return entry.get("subtype") in _BOUNDARIES
    return entry.get("type") in ("assistant", "user") and isinstance(entry.get("message"), dict)


def _is_call(line: Json) -> bool:
    """A fork has a copy of each answer that a compaction kept, with its counts set to zero."""
    message = object_at(line, "message")
    if "usage" not in message or message.get("model") in (None, "<synthetic>"):
        return False
    return tuple(map(object_at(message, "usage").get, _COUNTS)) != (0, 0, 0, 0)


def _conversation(line: Json) -> str:
    """Old versions wrote sub-agents into their parent's file, without naming them."""
    subagent = _subagent(line) or (line.get("isSidechain") is True and "sidechain")
    return "/".join(name for name in (_session(line), subagent) if name and isinstance(name, str))


def _answer(line: Json) -> Json:
    """The line's response without its content, which is most of the file."""
    message = line["message"]
    return {key: message.get(key) for key in ("id", "model", "usage", "diagnostics")}


class _ClaudeCode:
    def __init__(self) -> None:
        self._conversations: dict[str, Conversation] = {}
        self._last_answer: Json = {}

    def follow(self, line: Json) -> Context | None:
        if line["type"] != "system":
            # Each block of a response has a line of its own. Most add nothing, and are not worth comparing later.
            if not _is_call(line) or ((answer := _answer(line)) == self._last_answer and answer["id"]):
                return None
            self._last_answer = answer
        if (conversation := self._conversations.get(name := _conversation(line))) is None:
            conversation = self._conversations[name] = Conversation(name)
        if line["type"] == "system":
            conversation.compacted = True
            return None
        conversation.model, conversation.thinking = line["message"]["model"], line.get("effort")
        context = conversation.next_call()
        # A fork copies its parent's lines under its own name.
        is_copy = isinstance(parent := line.get("requestSessionId"), str) and not name.startswith(parent)
        return replace(context, session=parent) if is_copy else context


TRANSCRIPT = Layout(
    known_by=("type",),
    fits=_is_line,
    is_call=_is_call,
    follower=_ClaudeCode,
    among_others=True,
    repeats=True,
    ids=lambda entry: (entry.get("requestId"), entry.get("request_id")),
    retells=at("session_id"),  # only a stream spells it so
    response=_answer,
    model=at("message.model"),
    cost=at("costUSD"),
    logged=at("timestamp"),
)

RUN_TOTAL = Layout(
    known_by=("run_total",),
    among_others=True,
    repeats=True,
    fits=lambda entry: "run_total" in entry,
    ids=lambda entry: (entry.get("uuid"),),
    retells=at("session_id"),
    response=lambda entry: {"usage": entry["run_total"]},
    model=at("model"),
    cost=at("run_total.costUSD"),
    summed=True,
)
"""A row from `totals_in`."""


def is_result(entry: Json) -> bool:
    return _TOTAL in entry and entry.get("type") == "result"


def totals_in(result: Json) -> Iterator[Json]:
    """A row for each model in the line that ends a run."""
    is_cumulative = _SINCE_LAST_RESULT not in result
    for model, counts in object_at(result, _TOTAL if is_cumulative else _SINCE_LAST_RESULT).items():
        row = {"run_total": thaw(counts), "model": model, "is_cumulative": is_cumulative}
        yield row | {"uuid": result.get("uuid"), "session_id": _session(result)}


def with_untold_calls(exchanges: Iterable[Exchange]) -> Iterator[Exchange]:
    """A stream leaves out the calls of nested sub-agents and of compaction. A run's total is cut down to those."""
    told: defaultdict[tuple[str, str], Usage] = defaultdict(Usage)
    last_totals: defaultdict[tuple[str, str], Usage] = defaultdict(Usage)
    for exchange in exchanges:
        entry, reply = exchange.entry or {}, exchange.reply
        if not (reply and reply.usage and exchange.identity and exchange.identity.session):
            yield exchange
            continue
        key, total = (exchange.identity.session, canonical_id(exchange.model)), reply.usage
        if "run_total" not in entry:
            told[key] += total
            yield exchange
            continue
        # A total that has not grown belongs to a new process, which counts from nothing again.
        goes_on = entry.get("is_cumulative") and total.prompt >= last_totals[key].prompt
        billed = told.pop(key, Usage()) + (last_totals[key] if goes_on else Usage())
        last_totals[key] = total
        if rest := rest_of_total(reply, billed):
            yield replace(exchange, reply=rest)


def rest_of_total(total: Reply, billed: Usage) -> Reply | None:
    """A run's total without the calls that are billed one by one. None if it has no others."""
    rest = (total.usage or Usage()).beyond(billed)
    return replace(total, usage=rest, stated_cost=None if billed.prompt else total.stated_cost) if rest.prompt else None
