"""Logs: JSON values one after another, each an entry in some layout or an export that lists several."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, pairwise
from math import inf
from typing import IO

from msgspec import Struct
from msgspec.structs import replace

from ...dialects import is_bare_request, is_model_request, names_model_endpoint
from ...jsonio import Body, dumps, slice_text
from ...model import Exchange
from .. import limits
from ..batches import is_batch, requests_in
from ..bodies import slice_within_limits
from ..content import SourceText
from ..damage import JSON_SUFFIXES, SETTING_HINT, UNUSABLE, Damage
from ..entries import Layout
from ..jsontext import split_lines
from ..layouts import BARE_BODY, LOG, USAGE_ROW, WIREMOCK
from ..rows import exchange_of, layout_of, rows_in
from .format import Format, Sample

_SIGNS = rb"""(?x)
    "messages"\s*:\s*\[\s*\{\s*"(?:role|content)" | "url"\s*:\s*"[^"]{0,200}/v1/responses"
  | "log"\s*:\s*\{\s*"(?:version|entries|_recordingName)"
  | "url"\s*:\s*"[^"]{0,200}(?:/messages|/converse|/invoke|awPredict|/chat/completions)
  | \A[\s\[{]* "(?:model|max_tokens|anthropic_version)" [^,]{1,100},\s* "(?:max_tokens|messages|model|system|tools)"
  | "ModelInvocationLog" | "gen_ai\.request\.model" | "litellm_call_id" | "custom_id"\s*:[^{]{1,100}"params"
  | "scope"\s*:\s*"https?://[^"]{1,200}",\s*"method" | "(?:chunks|body)"\s*:\s*\[?\s*\{\s*"b64"
"""
_REPEAT_WINDOW = 256
"""How many responses wait for a fuller account of themselves."""


class OutOfOrder(Exception):
    """An entry is older than the one before it."""


class _Place(Struct, frozen=True, gc=False):
    """Where an entry is in its file. Calling it reads the entry again."""

    content: SourceText
    offset: int
    size: int
    layout: Layout
    request: int
    line: int | None

    def __call__(self) -> Exchange:
        entry = slice_text(self.content.read_at(self.offset, self.size))
        return exchange_of(entry, self.layout, self.request, self.line, self.content.source.name, self, self.size)


def _proof_in(value: Body, sample: Sample) -> Layout | None:
    """The layout of a request to a model, or of its usage. Plenty of JSON has a `url`, a `model` or `messages`."""
    with suppress(*UNUSABLE):
        is_entry = layout_of(value, sample.users_layout)
        for entry in [value] if is_entry else rows_in(value):
            if (layout := layout_of(entry, sample.users_layout)) and _proves_a_log(entry, layout, sample):
                return layout
    return None


def _proves_a_log(entry: Body, layout: Layout, sample: Sample) -> bool:
    if layout.is_call and not layout.is_call(entry):
        return False
    source = sample.source
    exchange = layout.exchange(entry, file=source.name)
    if exchange.usage_only:  # but a saved response is a fixture, unless it is named
        is_response = layout is USAGE_ROW and not entry.keys().isdisjoint(("content", "choices", "output"))
        return source.named or source.suffix != ".json" or not is_response
    if (body := exchange.body) is None:
        return layout is not LOG and bool(exchange.unreadable) and names_model_endpoint(exchange.url, exchange.model)
    if is_batch(exchange.url) and any(requests_in(body)):
        return True
    if exchange.url:  # a stub may match a part of a body
        return is_model_request(body) or ("model" in body and layout is not WIREMOCK)
    return is_bare_request(body, expected=source.named or layout is not BARE_BODY)


def _opens_with_a_request(sample: Sample) -> bool:
    sample.proven = _proof_in(sample.as_json[1], sample) if sample.may_be_json else None
    return sample.proven is not None


def _may_be_a_log(sample: Sample) -> bool:
    """Its first line may be damaged."""
    return sample.may_be_json or ((sample.source.named or sample.source.suffix == ".log") and b'\n{"' in sample.start)


class _Log:
    def __init__(self, sample: Sample, damage: Damage) -> None:
        self._sample, self._damage = sample, damage
        self._split = sample.as_json[0] if sample.may_be_json else split_lines
        self._kind = LOG

    def read(self, reorder: bool) -> Iterable[Exchange]:
        """The exchanges in time order. Without `reorder`, raises OutOfOrder where the file departs from it."""
        if (kind := self._sample.proven or self._recognise()) is None:
            return ()
        self._kind, self._damage.recognised = kind, True
        exchanges = self._reordered() if reorder and not kind.keeps_order else self._in_order()
        return _without_repeats(exchanges) if kind.repeats else exchanges

    def _recognise(self) -> Layout | None:
        """Look for proof. Without it, broken syntax and envelopes count in a file that seems meant as a log."""
        sample, meant = self._sample, self._damage.looks_recorded
        suspected, strangers, empty = False, 0, True
        try:
            for text, _, _ in self._split(sample.content.open()):
                empty = False
                try:
                    entry = slice_within_limits(text)
                except UNUSABLE as error:
                    suspected |= type(error) is not ValueError  # a plain ValueError means JSON, but no object
                    if isinstance(error, limits.PastLimit):
                        break
                    entry = {}
                if proven := _proof_in(entry, sample):
                    return proven
                suspected |= "url" in entry and "body" in entry
                strangers += self._is_stranger(entry)
                if strangers >= limits.BAD_ENTRIES:
                    break
        except UNUSABLE:
            suspected = True
        return LOG if (suspected and meant()) or (empty and sample.source.named) else None

    def _is_stranger(self, entry: Body) -> bool:
        """A log may go on about other things for any length, if they are in a layout that we know."""
        with suppress(*UNUSABLE):
            entries = [entry, *islice(rows_in(entry), 1)]
            if any(layout_of(it, self._sample.users_layout) not in (None, BARE_BODY) for it in entries):
                return False
        return not (entry and self._sample.users_layout)

    def _in_order(self) -> Iterator[Exchange]:
        latest, timed = -inf, not self._kind.keeps_order
        for exchange, _, _ in self._entries():
            if timed and exchange.time is not None:
                if exchange.time < latest:
                    raise OutOfOrder
                latest = exchange.time
            yield exchange

    def _reordered(self) -> Iterator[Exchange]:
        """Sort an index and read each entry again, since the log itself may not fit in memory."""
        content, name = self._sample.content, self._sample.source.name
        unpacked: IO[bytes] | None = None
        index, time, all_timed = [], -inf, True
        for exchange, layout, place in self._entries():
            all_timed &= exchange.time is not None
            time = time if exchange.time is None else exchange.time  # an untimed entry stays behind its neighbour
            if place:
                offset, size = place.offset, place.size
            else:
                unpacked = unpacked or content.temporary_file()
                offset, size = unpacked.tell(), unpacked.write(dumps(exchange.entry))
            index.append((time, exchange.request, exchange.line, layout, place is None, offset, size))
        if all_timed and all(a[0] >= b[0] for a, b in pairwise(index)) and index and index[0][0] > time:
            index.reverse()  # newest first, so within one second too
        index.sort(key=lambda row: row[0])
        for _, request, line, layout, is_unpacked, offset, size in index:
            if unpacked and is_unpacked:
                unpacked.seek(offset)
                yield exchange_of(slice_text(unpacked.read(size)), layout, request, line, name)
            else:
                yield _Place(content, offset, size, layout, request, line)()

    def _entries(self) -> Iterator[tuple[Exchange, Layout, _Place | None]]:
        """The good entries in file order. One that came out of an export has no place of its own."""
        damage, users, name = self._damage, self._sample.users_layout, self._sample.source.name
        content, request = self._sample.content, 0
        try:
            for text, line, offset in self._split(content.open()):
                try:
                    value = slice_within_limits(text)
                    layout = layout_of(value, users)
                    is_usual = layout is self._kind and layout.is_call is None
                    for entry, kind in ((value, self._kind),) if is_usual else self._calls_in(value, layout):
                        place = _Place(content, offset, len(text), kind, request, line) if entry is value else None
                        yield exchange_of(entry, kind, request, line, name, place, len(text)), kind, place
                        request += 1
                except UNUSABLE as error:
                    request += 1
                    damage.note(error, line)
                    if damage.hopeless:
                        break
        except UNUSABLE as error:
            damage.note(error)

    def _calls_in(self, value: Body, layout: Layout | None) -> Iterator[tuple[Body, Layout]]:
        users, known = self._sample.users_layout, False
        for entry, kind in [(value, layout)] if layout else ((row, layout_of(row, users)) for row in rows_in(value)):
            if kind is None or (kind in (LOG, BARE_BODY) and self._is_aside(entry, kind)):
                continue
            known = True
            if kind.is_call is None or kind.is_call(entry):
                yield entry, kind
        if not (known or self._kind.among_others):
            raise ValueError(f'not a log entry: expected a request body or {{"url": ..., "body": ...}}; {SETTING_HINT}')

    def _is_aside(self, entry: Body, layout: Layout) -> bool:
        """A line about something else may well have a `model`, a `url` or a `body`."""
        if not self._kind.among_others or names_model_endpoint(layout.url_of(entry) or ""):
            return False
        return not _proves_a_log(entry, layout, self._sample)


def _without_repeats(exchanges: Iterable[Exchange]) -> Iterator[Exchange]:
    """Each response once: at its first mention, with the fullest counts that any gives."""
    waiting: dict[object, Exchange] = {}
    done: set[int] = set()
    for exchange in exchanges:
        key = (exchange.usage_only and exchange.reply and exchange.reply.id) or exchange.request
        if first := waiting.get(key):
            if _fullness(exchange) > _fullness(first):
                waiting[key] = replace(first, reply=exchange.reply)
        elif hash(key) not in done:
            waiting[key] = exchange
            if len(waiting) > _REPEAT_WINDOW:
                done.add(hash(oldest := next(iter(waiting))))
                yield waiting.pop(oldest)
    yield from waiting.values()


def _fullness(exchange: Exchange) -> tuple[int, ...]:
    usage = exchange.reply and exchange.reply.usage
    return (usage.output, usage.cache_read + usage.cache_write, usage.cache_write_1h) if usage else ()


def _read_log(sample: Sample, damage: Damage, reorder: bool) -> Iterable[Exchange]:
    return _Log(sample, damage).read(reorder)


PROVEN_LOG = Format(_opens_with_a_request, _read_log)
"""Known from its first line, which spares the usual log the search for a cassette's keys."""
JSON_LOG = Format(_may_be_a_log, _read_log, _SIGNS, (*JSON_SUFFIXES, "", ".log"))
