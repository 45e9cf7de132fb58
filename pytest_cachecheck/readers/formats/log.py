"""Logs: values one after another, each an entry in some layout or an export that lists several.

The values are a file's JSON, or the JSON behind a logger's prefixes. Tables and databases hand their rows over too.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from ...dialects import is_bare_request, is_model_request, names_model_endpoint
from ...jsonio import Body
from ...model import Exchange
from .. import limits
from ..batches import is_batch, requests_in
from ..bodies import slice_within_limits
from ..damage import JSON_SUFFIXES, SETTING_HINT, UNUSABLE, YAML_SUFFIXES, Damage, Malformed
from ..entries import Layout
from ..exports import rows_in
from ..jsontext import Splitter, split_behind_prefixes, split_lines
from ..layouts import BARE_BODY, CARRIERS_TIME, LOG, USAGE_ROW, WIREMOCK
from ..prefixes import LOGGERS_LINE
from ..rows import exchange_of, layout_of
from ..sessions import NO_CONTEXT, Context, Follower
from ..sessions.claude_code import RUN_TOTAL, TRANSCRIPT, with_untold_calls
from ..times import parse_time
from .format import Format, Sample
from .ordering import Entry, as_they_come, in_time_order
from .places import Place

_SIGNS = rb"""(?x)
    "messages"\s*:\s*\[\s*\{\s*"(?:role|content)" | "url"\s*:\s*"[^"]{0,200}/v1/responses"
  | "log"\s*:\s*\{\s*"(?:version|entries|_recordingName)"
  | "url"\s*:\s*"[^"]{0,200}(?:/messages|/converse|/invoke|awPredict|/chat/completions)
  | \A[\s\[{]* "(?:model|max_tokens|anthropic_version)" [^,]{1,100},\s* "(?:max_tokens|messages|model|system|tools)"
  | "ModelInvocationLog" | "gen_ai\.request\.model" | "litellm_call_id" | "custom_id"\s*:[^{]{1,100}"params"
  | "scope"\s*:\s*"https?://[^"]{1,200}",\s*"method" | "(?:chunks|body)"\s*:\s*\[?\s*\{\s*"b64"
"""
_TEXT_SUFFIXES = (".log", ".txt", ".out", "", *JSON_SUFFIXES)


def _entries_in(value: Body, users: Layout | None) -> Iterator[tuple[Body, Layout | None] | Exception]:
    """The value itself, or what it exports. An export's good rows outlive its bad ones, each of which is an error."""
    if (layout := layout_of(value, users)) or (rows := rows_in(value)) is None:
        yield value, layout
        return
    for text, logged in rows:
        try:
            entry = slice_within_limits(text)
        except ValueError as error:
            yield error
            continue
        if isinstance(logged, str | int | float) and parse_time(logged) is not None:
            entry[CARRIERS_TIME] = logged
        yield from _entries_in(entry, users)


def _proof_in(value: Body, sample: Sample) -> Layout | None:
    """The layout of a request to a model, or of its usage. Plenty of JSON has a `url`, a `model` or `messages`."""
    with suppress(*UNUSABLE):
        for found in _entries_in(value, sample.users_layout):
            if isinstance(found, tuple) and found[1] and _proves_a_log(found[0], found[1], sample):
                return found[1]
    return None


def _proves_a_log(entry: Body, layout: Layout, sample: Sample) -> bool:
    if layout.is_call and not layout.is_call(entry):
        return False
    if layout.follower:
        return True
    source, url = sample.source, layout.url_of(entry) or ""
    body, unreadable, _, model = layout.body_of(entry, source.name)
    if unreadable:
        return layout is not LOG and names_model_endpoint(url, model)
    if body is None:
        exchange = layout.exchange(entry, file=source.name)
        # A saved response is a fixture, unless it is named.
        is_response = layout is USAGE_ROW and not entry.keys().isdisjoint(("content", "choices", "output"))
        # So are the results of a benchmark, which count tokens beside each model but not the cache.
        is_benchmark = layout is USAGE_ROW and "usage" not in entry and exchange.reply and exchange.reply.omits_cache
        is_fixture = is_benchmark or (is_response and source.suffix == ".json")
        return exchange.usage_only and (source.named or not is_fixture)
    if is_batch(url) and any(requests_in(body)):
        return True
    if url:  # a stub may match a part of a body
        return is_model_request(body) or ("model" in body and layout is not WIREMOCK)
    return is_bare_request(body, expected=source.named or layout is not BARE_BODY)


def _opens_with_a_request(sample: Sample) -> bool:
    sample.proven = _proof_in(sample.as_json[1], sample) if sample.may_be_json else None
    return sample.proven is not None


def _may_be_a_log(sample: Sample) -> bool:
    """A log's first line may be damaged."""
    return sample.may_be_json or ((sample.source.named or sample.source.suffix == ".log") and b'\n{"' in sample.start)


def _is_text_log(sample: Sample) -> bool:
    """Code and prose have JSON behind other text too, so the name must fit, or the user must have given it."""
    start, source = sample.start, sample.source
    if source.suffix == ".log":
        return re.search(LOGGERS_LINE, start) is not None
    if start.startswith(b"{") or source.suffix in YAML_SUFFIXES:
        return False
    return (source.named or source.suffix in _TEXT_SUFFIXES) and re.match(LOGGERS_LINE, start) is not None


def _may_be_a_text_log(sample: Sample) -> bool:
    """A program's banner may come before the logger's first line."""
    is_text = sample.source.named and sample.source.suffix in _TEXT_SUFFIXES
    return is_text and re.search(LOGGERS_LINE, sample.start) is not None


class LogReader:
    def __init__(self, sample: Sample, damage: Damage, split: Splitter, *, is_json: bool = False) -> None:
        """Only in a file of JSON is a value that is no entry a mistake."""
        self._sample, self._damage, self._split, self._is_json = sample, damage, split, is_json
        self._kind = LOG
        self._followers: dict[object, Follower] = {}

    def read(self, whole: bool) -> Iterable[Exchange]:
        """Each response once, in time order."""
        if (kind := self._sample.proven or self._recognise()) is None:
            return ()
        self._kind, self._damage.recognised = kind, True
        if kind.keeps_order:
            return (exchange for exchange, _, _ in self._entries())
        if not (whole or kind.repeats):
            return as_they_come(self._entries())
        exchanges = in_time_order(self._entries(), self._sample.content, whole=whole)
        return with_untold_calls(exchanges) if kind in (TRANSCRIPT, RUN_TOTAL) else exchanges

    def _recognise(self) -> Layout | None:
        """The layout of the first request or usage. A file with none may still be a log, damaged or empty."""
        sample, meant = self._sample, self._damage.looks_recorded
        looks_damaged, unknown_values, empty = False, 0, self._is_json
        try:
            for piece in self._split(sample.content.open()):
                empty = False
                try:
                    if isinstance(piece, Malformed):
                        raise piece
                    entry = slice_within_limits(piece[0])
                except UNUSABLE as error:
                    looks_damaged |= type(error) is not ValueError  # a plain ValueError means JSON, but no object
                    if isinstance(error, limits.PastLimit):
                        break
                    entry = {}
                if proven := _proof_in(entry, sample):
                    return proven
                looks_damaged |= "url" in entry and "body" in entry
                unknown_values += self._is_unknown(entry)
                if unknown_values >= limits.BAD_ENTRIES:
                    break
        except UNUSABLE:
            looks_damaged = True
        is_meant = looks_damaged and (meant() if self._is_json else sample.source.named)
        return LOG if is_meant or (empty and sample.source.named) else None

    def _is_unknown(self, value: Body) -> bool:
        """Values in a known layout do not count, since any number of them may come before the first call."""
        with suppress(*UNUSABLE):
            first = next(_entries_in(value, self._sample.users_layout), None)
            if first is None or (isinstance(first, tuple) and first[1] not in (None, BARE_BODY)):
                return False
        return not (value and (self._sample.users_layout or not self._is_json))

    def _entries(self) -> Iterator[Entry]:
        """The good entries in file order."""
        damage, users, name = self._damage, self._sample.users_layout, self._sample.source.name
        content, request = self._sample.content, 0
        try:
            for piece in self._split(content.open()):
                line = None
                try:
                    if isinstance(piece, Malformed):
                        raise piece
                    text, line, offset, logged = piece
                    value = slice_within_limits(text)
                    if logged:
                        value[CARRIERS_TIME] = logged
                    layout = layout_of(value, users)
                    is_usual = layout is self._kind and layout.is_call is None and self._is_json
                    calls = ((value, self._kind, NO_CONTEXT),) if is_usual else self._calls_in(value, layout, line)
                    for entry, kind, context in calls:
                        place = None
                        if entry is value and offset is not None:
                            place = Place(content, offset, len(text), logged, kind, request, line, context)
                        yield exchange_of(entry, kind, request, line, name, place, len(text), context), kind, place
                        request += 1
                except UNUSABLE as error:
                    request += 1
                    damage.note(error, line)
                    if damage.hopeless:
                        break
        except UNUSABLE as error:
            damage.note(error)

    def _calls_in(self, value: Body, layout: Layout | None, line: int) -> Iterator[tuple[Body, Layout, Context]]:
        for found in [(value, layout)] if layout else _entries_in(value, self._sample.users_layout):
            if isinstance(found, Exception):
                self._damage.note(found, line)
                continue
            entry, kind = found
            among_others = self._kind.among_others or entry is not value or not self._is_json
            if kind is None and not among_others:
                expected = 'a request body or {"url": ..., "body": ...}'
                raise ValueError(f"not a log entry: expected {expected}; {SETTING_HINT}")
            if kind is None or (among_others and self._is_unrelated(entry, kind)):
                continue
            if kind.follower:
                if kind.follower not in self._followers:
                    self._followers[kind.follower] = kind.follower()
                if context := self._followers[kind.follower].follow(entry):
                    yield entry, kind, context
            elif kind.is_call is None or kind.is_call(entry):
                yield entry, kind, NO_CONTEXT

    def _is_unrelated(self, entry: Body, layout: Layout) -> bool:
        """A line about something else may well have a `model`, a `url` or a `body`."""
        if layout not in (LOG, BARE_BODY) or names_model_endpoint(layout.url_of(entry) or ""):
            return False
        return not _proves_a_log(entry, layout, self._sample)


def _read_json(sample: Sample, damage: Damage, whole: bool) -> Iterable[Exchange]:
    return LogReader(sample, damage, sample.as_json[0] if sample.may_be_json else split_lines, is_json=True).read(whole)


def _read_text(sample: Sample, damage: Damage, whole: bool) -> Iterable[Exchange]:
    return LogReader(sample, damage, split_behind_prefixes).read(whole)


PROVEN_LOG = Format(_opens_with_a_request, _read_json)
"""Known from its first line, which spares the usual log the search for a cassette's keys."""
JSON_LOG = Format(_may_be_a_log, _read_json, _SIGNS, (*JSON_SUFFIXES, "", ".log"))
TEXT_LOG = Format(_is_text_log, _read_text)
TEXT_LOG_WITH_BANNER = Format(_may_be_a_text_log, _read_text)
