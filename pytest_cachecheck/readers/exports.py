"""Values that are no entries themselves but hold some: an API's pages, OTLP's batches and a log shipper's records."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import Raw

from ..jsonio import Body, Json, dumps, first_at, objects_in, thaw
from .bodies import as_bytes, slice_within_limits
from .prefixes import behind_prefix
from .sessions.claude_code import is_result, totals_in
from .spans import exported_spans

_LIST_KEYS = ("data", "mappings", "observations")
"""Where a page of an API, WireMock and a trace of Langfuse list their entries."""
_MESSAGE_KEYS = ("@message", "message", "log")
"""Where CloudWatch Logs Insights, CloudWatch and JSON loggers, and Docker keep the line that was logged."""
_TIME_KEYS = ("@timestamp", "timestamp", "time", "ts", "asctime")


class Row(NamedTuple):
    text: bytes
    logged: object = None
    """When its carrier says that it was logged."""


def rows_in(export: Body) -> Iterable[Row] | None:
    """None if the value is no export. An export may well be empty, as a last page is."""
    if isinstance(listed := next((export[key] for key in _LIST_KEYS if key in export), None), list):
        return _listed(listed)
    if isinstance(events := export.get("events", export.get("logEvents")), list):
        return (row for event in objects_in(thaw(events)) for row in _message_in(event))
    if isinstance(results := export.get("results"), list):
        return (row for fields in thaw(results) for row in _found_by_insights(fields))
    if "resourceSpans" in export or "resourceLogs" in export or "traceID" in export:
        return map(Row, map(dumps, exported_spans(export)))
    if is_result(export):
        return map(Row, map(dumps, totals_in(export)))
    is_logged = "@message" in export or any(isinstance(export.get(key), str) for key in _MESSAGE_KEYS)
    return _message_in(export) if is_logged else None


def _listed(items: list[object]) -> Iterator[Row]:
    for text in (bytes(item) for item in items if isinstance(item, Raw)):
        if text.startswith(b"{"):
            is_trace = b'"traceID"' in text and "spans" in (trace := slice_within_limits(text))  # Jaeger lists traces
            yield from map(Row, map(dumps, exported_spans(trace))) if is_trace else [Row(text)]


def _found_by_insights(fields: object) -> list[Row]:
    """A query gives each event's whole message, or the fields that it picked."""
    record = {str(it["field"]): it.get("value") for it in objects_in(fields) if "field" in it}
    return _message_in(record) if "@message" in record or not record else [Row(dumps(record))]


def _message_in(record: Json) -> list[Row]:
    message, logged = first_at(record, _MESSAGE_KEYS), first_at(record, _TIME_KEYS)
    if isinstance(message, dict) and "@message" in record:  # the console's export opens it
        return [Row(dumps(message), logged)]
    if isinstance(message, str) and (found := behind_prefix(text := as_bytes(message))):
        return [Row(text[found.start : found.end], found.logged or logged)]
    return []
