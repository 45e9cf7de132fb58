"""Logs: each entry is a request body, bare or in an envelope that says where and when it went."""

from collections.abc import Iterator
from contextlib import suppress
from math import inf
from typing import Any

from msgspec.structs import replace

from ...errors import InputError
from ...jsonio import Body, slice_text, slice_value, thaw
from ...model import Exchange
from .. import limits
from ..bodies import request_body, slice_within_limits
from ..content import Content
from ..damage import JSON_SUFFIXES, UNUSABLE, Damage, explain
from ..jsontext import Splitter, split_lines
from ..layouts import LOG
from .format import Format, Sample

_ENTRY_KEYS = frozenset(("body", "url", "messages", "model"))
_REQUEST_KEYS = frozenset(("model", "modelId", "max_tokens", "anthropic_version"))
_SCHEMA_KEYS = ("url", "time", "status")
_SIGNS = rb"""(?x)
    "messages"\s*:\s*\[\s*\{\s*"(?:role|content)"
  | "log"\s*:\s*\{\s*"(?:version|entries|_recordingName)"
  | "url"\s*:\s*"[^"]{0,200}(?:/messages|/converse|/invoke|awPredict|/chat/completions)
  | \A[\s\[{]* "(?:model|max_tokens|anthropic_version)" [^,]{1,100},\s* "(?:max_tokens|messages|model|system|tools)"
"""


class OutOfOrder(Exception):
    """An entry is older than the one before it."""


class _BadEntry(ValueError):
    """An object that is not a log entry. Saying why imports jsonschema, so that waits until someone asks."""

    def __str__(self) -> str:
        from ...bundled import violation

        entry = self.args[0]
        # jsonschema's own messages quote the value, which may be a prompt.
        error = violation("log-entry", {key: thaw(entry[key]) for key in entry.keys() & _SCHEMA_KEYS})
        if error and error.absolute_path and isinstance(error.schema, dict):
            return f"`{error.absolute_path[0]}` must be {error.schema['description']}"
        if _is_envelope(entry):
            return "`time` is not a date and time that exists"
        return 'not a log entry: expected a request body or {"url": ..., "body": ...}'


def exchange_from(body: dict[str, Any] | str | bytes, url: str = "", **fields: Any) -> Exchange:
    """Freeze one live request. `fields` are those of Exchange.

    With a `url`, `body` is whatever was sent there, JSON or not. Without one it must be a request
    body or a log entry, and anything else raises InputError.
    """
    try:
        if url and not isinstance(body, dict):
            sliced, unreadable = request_body(body)
            return Exchange(sliced, url, unreadable=unreadable, **fields)
        entry = slice_value(body) if isinstance(body, dict) else slice_text(body)
        return replace(Exchange(entry, url) if url or not _is_envelope(entry) else _unwrap(entry), **fields)
    except (*UNUSABLE, TypeError) as error:
        raise InputError(f"cannot use the request: {explain(error)}") from None


def _proves_a_log(entry: Body) -> bool:
    """Plenty of JSON has a `url`, a `model` or `messages`. Only a log holds a request to a model."""
    body = entry.get("body", entry)
    with suppress(*UNUSABLE):
        if isinstance(body, str):
            body = slice_text(body)
        if not isinstance(body, dict):
            return False
        if "messages" not in body:
            return "url" in entry and "body" in entry and "model" in body
        if "url" in entry or not _REQUEST_KEYS.isdisjoint(body):
            return True
        first = thaw(body["messages"][:1]) if isinstance(body["messages"], list) else ()
        return any(isinstance(message, dict) and "role" in message for message in first)
    return False


def _opens_with_a_request(sample: Sample) -> bool:
    return sample.may_be_json and _proves_a_log(sample.as_json[1])


def _may_be_a_log(sample: Sample) -> bool:
    """Its first line may be damaged."""
    return sample.may_be_json or ((sample.source.named or sample.source.suffix == ".log") and b'\n{"' in sample.start)


def _read_log(sample: Sample, damage: Damage, reorder: bool) -> Iterator[Exchange]:
    """The log's exchanges in time order. Without `reorder`, raises OutOfOrder where the file departs from it."""
    content, split = sample.content, sample.as_json[0] if sample.may_be_json else split_lines
    damage.recognised = _opens_with_a_request(sample) or _is_log(content, split, damage)
    if not damage.recognised:
        return
    if reorder:
        yield from _reordered(content, split, damage)
        return
    latest = -inf
    for exchange, _, _ in _entries(content, split, damage):
        if exchange.time is not None:
            if exchange.time < latest:
                raise OutOfOrder
            latest = exchange.time
        yield exchange


def _is_log(content: Content, split: Splitter, damage: Damage) -> bool:
    """Look for proof. Without it, broken syntax and envelopes count in a file that seems meant as a log."""
    meant, strangers, empty = damage.looks_recorded(), 0, True
    try:
        for text, _, _ in split(content.open()):
            empty = False
            try:
                entry = slice_within_limits(text)
            except UNUSABLE as error:
                if meant and type(error) is not ValueError:  # a plain ValueError means JSON, but no object
                    return True
                entry = {}
            if _proves_a_log(entry) or (meant and "url" in entry and "body" in entry):
                return True
            strangers += _ENTRY_KEYS.isdisjoint(entry)
            if strangers >= limits.BAD_ENTRIES:
                break
    except UNUSABLE:
        return meant
    return empty and content.source.named


def _reordered(content: Content, split: Splitter, damage: Damage) -> Iterator[Exchange]:
    """Sort an index and read each entry again, since the log itself may not fit in memory."""
    content.make_seekable()
    index, time = [], -inf
    for exchange, offset, size in _entries(content, split, damage):
        time = time if exchange.time is None else exchange.time  # an untimed entry stays behind its neighbour
        index.append((time, exchange.request, exchange.line, offset, size))
    stream: Any = content.open().raw  # a buffer would be filled afresh at every jump
    for _, request, line, offset, size in sorted(index):
        stream.seek(offset)
        yield _exchange(slice_text(stream.read(size)), request, line)


def _entries(content: Content, split: Splitter, damage: Damage) -> Iterator[tuple[Exchange, int, int]]:
    """The good entries in file order, each with its offset and size."""
    try:
        for request, (text, line, offset) in enumerate(split(content.open())):
            try:
                exchange = _exchange(slice_within_limits(text), request, line)
            except UNUSABLE as error:
                damage.note(error, line)
                if damage.hopeless:
                    break
            else:
                yield exchange, offset, len(text)
    except UNUSABLE as error:
        damage.note(error)


def _is_envelope(entry: Body) -> bool:
    return "body" in entry or ("url" in entry and "messages" not in entry)


def _exchange(entry: Body, request: int, line: int | None) -> Exchange:
    if _is_envelope(entry):
        return _unwrap(entry, request, line)
    if _ENTRY_KEYS.isdisjoint(entry):
        raise _BadEntry(entry)
    return Exchange(entry, "", request, line, entry=entry)


def _unwrap(entry: Body, request: int = 0, line: int | None = None) -> Exchange:
    exchange, url = LOG.exchange(entry, request, line), entry.get("url")
    misspelt = (exchange.time is None and entry.get("time")) or (exchange.status is None and entry.get("status"))
    if misspelt or not isinstance(url, str | None):
        raise _BadEntry(entry)
    if "body" not in entry:
        exchange = replace(exchange, unreadable="missing from the entry")
    if exchange.body is None and not url:
        raise ValueError(f"not a log entry: it has no url, and its body is {exchange.unreadable or 'empty'}")
    return exchange


PROVEN_LOG = Format(_opens_with_a_request, _read_log)
"""Known from its first line, which spares the usual log the search for a cassette's keys."""
JSON_LOG = Format(_may_be_a_log, _read_log, _SIGNS, (*JSON_SUFFIXES, "", ".log"))
