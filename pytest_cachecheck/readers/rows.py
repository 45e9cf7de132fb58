"""From a value in a log to its exchange, by way of the layout that it has."""

from collections.abc import Callable
from functools import lru_cache

from msgspec.structs import replace

from ..dialects import is_model_request
from ..jsonio import Body, Json, object_at, thaw
from ..model import Exchange
from .entries import Layout
from .layouts import (
    BARE_BODY,
    CLAUDE_TRACE,
    LOG,
    LOGGED_KEYS,
    MODEL_KEYS,
    NOCK,
    PAIR,
    REQUEST_AND_RESPONSE,
    TIME_KEYS,
    TIMED_PAIR,
    USAGE_KEYS,
    USAGE_ROW,
    WIREMOCK,
)
from .services import BATCH_RESULT, BEDROCK, LITELLM, LITELLM_SPEND, MESSAGE_BATCH, OPENAI_BATCH
from .sessions import NO_CONTEXT, Context
from .sessions.claude_code import RUN_TOTAL, TRANSCRIPT
from .sessions.codex import CODEX
from .sessions.pi import PI, PI_SUMMARY
from .spans import LANGFUSE, SPAN
from .spellings import INPUT_NAMES

LAYOUTS = (
    *(WIREMOCK, CLAUDE_TRACE, TIMED_PAIR, PAIR, NOCK),
    *(LITELLM, LITELLM_SPEND, BEDROCK, MESSAGE_BATCH, BATCH_RESULT, REQUEST_AND_RESPONSE),
    *(TRANSCRIPT, RUN_TOTAL, PI_SUMMARY, PI, CODEX, LANGFUSE, SPAN),
)
"""The layouts of other programs' logs. The first that fits an entry reads it."""
_KNOWN_BY = frozenset(key for layout in LAYOUTS for key in layout.known_by)
_HOLDS_COUNTS = INPUT_NAMES.union(USAGE_KEYS)
_NOT_IN_A_BODY = _KNOWN_BY | _HOLDS_COUNTS | {"url", "response"}
_TIME_KEYS = frozenset(TIME_KEYS)
_SCHEMA_KEYS = ("url", "time", "status")


class BadEntry(ValueError):
    """An object that is not a log entry. Saying why imports jsonschema, so that waits until someone asks."""

    def __str__(self) -> str:
        from ..bundled import violation

        entry = self.args[0]
        # jsonschema's own messages quote the value, which may be a prompt.
        error = violation("log-entry", {key: thaw(entry[key]) for key in entry.keys() & _SCHEMA_KEYS} | {"body": {}})
        if error and error.absolute_path and isinstance(error.schema, dict):
            return f"`{error.absolute_path[0]}` must be {error.schema['description']}"
        return "`time` is not a date and time that exists"


def is_envelope(entry: Body) -> bool:
    return "body" in entry or ("url" in entry and not is_model_request(entry))


def _is_log_record(entry: Body) -> bool:
    """An OpenTelemetry log record, as OTLP or Python's console exporter spells it."""
    return "timeUnixNano" in entry or "observedTimeUnixNano" in entry or "observed_timestamp" in entry


@lru_cache(maxsize=256)
def _layouts_known_by(keys: frozenset[str]) -> list[Layout]:
    return [layout for layout in LAYOUTS if not keys.isdisjoint(layout.known_by)]


def layout_of(entry: Body, users: Layout | None = None) -> Layout | None:
    if users and users.fits(entry):
        return users
    # Whatever else an entry of ours holds is ignored. Only nock and OpenTelemetry's log records have a `body` too.
    if "body" in entry and ("url" in entry or not (NOCK.fits(entry) or _is_log_record(entry))):
        return OPENAI_BATCH if "custom_id" in entry and OPENAI_BATCH.fits(entry) else LOG
    if _NOT_IN_A_BODY.isdisjoint(entry) and "model" in entry:
        return BARE_BODY
    if not _KNOWN_BY.isdisjoint(entry):
        for layout in _layouts_known_by(_KNOWN_BY.intersection(entry)):
            if layout.fits(entry):
                return layout
    if not (_HOLDS_COUNTS.isdisjoint(entry) or entry.keys().isdisjoint(MODEL_KEYS) or is_model_request(entry)):
        return USAGE_ROW
    if is_envelope(entry) or ("usage" in object_at(entry, "response") and not is_model_request(entry)):
        return LOG
    if is_model_request(entry) or "model" in entry:
        return BARE_BODY
    return users if users and users.url_of(entry) else None  # its body is missing, which must not pass unseen


def exchange_of(
    entry: Json,
    layout: Layout,
    request: int = 0,
    line: int | None = None,
    file: str = "",
    reread: Callable[[], Exchange] | None = None,
    size: int = 0,
    context: Context = NO_CONTEXT,
) -> Exchange:
    """Raises ValueError for an entry that says something which cannot be read, rather than go on without it."""
    if layout is LOG and len(entry) == 2:
        body, url = entry.get("body"), entry.get("url")
        if type(body) is dict and type(url) is str:  # there is nothing else to look for
            return Exchange(body, url, request, line, reread=reread, size=size, entry=entry)
    elif layout is BARE_BODY and _TIME_KEYS.isdisjoint(entry):
        return Exchange(entry, "", request, line, reread=reread, size=size, entry=entry)
    exchange = layout.exchange(entry, request, line, file, reread, size, context)
    if layout is LOG or layout is USAGE_ROW:
        status_misspelt = layout is LOG and exchange.status is None and entry.get("status")
        if status_misspelt or (exchange.time is None and entry.get("time")) or type(entry.get("url") or "") is not str:
            raise BadEntry(entry)
    if exchange.time is None:
        stamps = (get(entry) for get in (layout.started, layout.logged) if get)
        if any(isinstance(stamp, str) and stamp.strip() for stamp in stamps):
            key = next((f"`{key}`" for key in LOGGED_KEYS if key in entry), "the time")
            raise ValueError(f"{key} must be a time such as 2026-03-01T09:30:00Z, or seconds since 1970")
    if exchange.body is None and layout.needs_body and not exchange.usage_only:
        if "body" not in entry and not exchange.unreadable:
            exchange = replace(exchange, unreadable="missing from the entry")
        if not exchange.url:
            raise ValueError(f"not a log entry: it has no url, and its body is {exchange.unreadable or 'empty'}")
    return exchange
