"""Cassettes and HAR files: documents that hold a list of interactions, in YAML, JSON or TOML."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Any, NamedTuple

from msgspec.structs import replace

from ...dialects import is_model_request
from ...jsonio import dumps, object_at, objects_in, slice_text, thaw
from ...model import Exchange
from .. import limits
from ..bodies import load_within_limits
from ..damage import JSON_SUFFIXES, UNUSABLE, YAML_SUFFIXES, Damage, Malformed, explain
from ..entries import Layout
from ..jsontext import Cursor
from ..layouts import BRAINTRUST, CASSETTER, HAR, HTTPMOCK, VCR
from ..rows import exchange_of
from ..services import MESSAGE_BATCH
from ..sources import Source
from .format import Format, NeedsWholeFile, Sample

_SECTIONS = ("interactions", "http_interactions", "requests", "responses")
"""The top-level keys under which the VCR family keeps its lists. A batch of messages has `requests` too."""
MOCK = "when/then"
"""Stands for a section where a whole YAML document is one of httpmock's exchanges."""
_HAR_ENTRIES = "log.entries"
_OWN_LISTS = ("interactions", "http_interactions", _HAR_ENTRIES)
_LAYOUTS = {_HAR_ENTRIES: HAR, "entries": BRAINTRUST, MOCK: HTTPMOCK}

_YAML_SECTION = rb"""(?mx)
    (?:^|[{,])\ *["']?(?:interactions|http_interactions|requests|responses)["']?\ *:
  | ^(?:when|then):
"""
_SIGNS = rb"""(?x)
    interactions"?: \s* [-\[] [\s{]* (?:id:\ 0\s+)? "?request"?: [\s{]* (?:"?(?:body|headers|method|proto|uri)\b|\Z)
  | requests:\s+-\s+body:
  | (?m:^when:\s+path:\ \S*/\S+\s+method:\ [A-Z])
  | "entries":\s*\[\s*\{[^{]{0,300}"recordedAt"
"""


class Part(NamedTuple):
    """An item of one of the lists. With `line` 0 it stands for a top-level key, whose items may follow."""

    section: str
    value: Any = None
    line: int = 0


def _sections(source: Source) -> tuple[str, ...]:
    return (*_SECTIONS, source.log.entries) if source.log and source.log.entries else _SECTIONS


def _json_parts(cursor: Cursor, sections: tuple[str, ...], prefix: str = "") -> Iterator[Part]:
    for number, key in enumerate(cursor.keys()):
        if number >= limits.CASSETTE_KEYS:
            raise limits.too_many_keys()
        section = prefix + key
        if section == "log" and cursor.peek() == "{":
            yield from _json_parts(cursor, sections, "log.")
        elif section in (*sections, "entries", _HAR_ENTRIES) and cursor.peek() == "[":
            yield Part(section)
            for text, line, *_ in cursor.items():
                try:
                    value = load_within_limits(text)
                except UNUSABLE as error:
                    raise Malformed(explain(error), line) from None
                yield Part(section, value, line)
        else:
            cursor.value()
    if not prefix:
        yield Part("")  # the closing brace shows that nothing was cut off
        if cursor.peek():
            raise Malformed("not valid JSON: more text follows the recording", cursor.value()[1])


def _is_json_cassette(sample: Sample) -> bool:
    try:
        cursor = Cursor(sample.content.open())
        parts = _json_parts(cursor, _sections(sample.source))
        return sample.may_be_json and cursor.peek() == "{" and next(parts).section != ""
    except UNUSABLE:
        return False


def _read_json(sample: Sample, damage: Damage, whole: bool) -> Iterator[Exchange]:
    return _read_cassette(_json_parts(Cursor(sample.content.open()), _sections(sample.source)), sample, damage, whole)


def _is_yaml_cassette(sample: Sample) -> bool:
    start, source = sample.start, sample.source
    if start.startswith(b"[") or (start.startswith(b"{") and start[1:].lstrip().startswith(b'"')):
        return False
    if source.log and source.log.entries and source.suffix in YAML_SUFFIXES and source.log.entries.encode() in start:
        return True
    return (source.named and source.suffix in YAML_SUFFIXES) or re.search(_YAML_SECTION, start) is not None


def _read_yaml(sample: Sample, damage: Damage, whole: bool) -> Iterator[Exchange]:
    from ..yamltext import yaml_parts  # importing PyYAML takes a good part of a small check

    return _read_cassette(yaml_parts(sample.content.open(), _sections(sample.source)), sample, damage, whole)


def _is_toml_cassette(sample: Sample) -> bool:
    may_be_toml = sample.source.suffix == ".toml" or sample.start.startswith((b"version", b"[["))
    return may_be_toml and b"\n[interactions.request]" in sample.start


def _toml_parts(sample: Sample) -> Iterator[Part]:
    """cassetter's other format, which spells `body: {type, content}` as two keys."""
    import tomllib

    text = sample.content.open().read(limits.TOML_BYTES + 1)
    if len(text) > limits.TOML_BYTES:
        raise limits.PastLimit(f"a TOML cassette is larger than the limit of {limits.TOML_BYTES // limits.MB} MB")
    limits.check_values(text)
    try:
        interactions = objects_in(tomllib.loads(text.decode()).get("interactions"))
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        raise Malformed("not valid TOML", int(place[1]) if place else text.count(b"\n") + 1) from None
    lines = (number for number, line in enumerate(text.split(b"\n"), 1) if line.startswith(b"[[interactions]]"))
    for interaction in interactions:
        for side in (object_at(interaction, "request"), object_at(interaction, "response")):
            side["body"] = {"type": side.get("body_type", "none"), "content": side.get("body_content")}
        yield Part("interactions", interaction, next(lines, 1))


def _read_cassette(parts: Iterable[Part], sample: Sample, damage: Damage, whole: bool) -> Iterator[Exchange]:
    """If the recorder sorted the keys of some bodies, all are sorted, or the builder would seem to reorder them."""
    exchanges: Iterable[Exchange] = _exchanges(parts, sample, damage)
    exchanges = list(exchanges) if whole else exchanges
    is_sorting, has_unsorted = whole and any(map(_is_sorted_request, exchanges)), False
    for exchange in exchanges:
        if _is_sorted_request(exchange):
            if has_unsorted:
                raise NeedsWholeFile
            is_sorting = True
        elif exchange.body and is_model_request(exchange.body):
            has_unsorted = not is_sorting
            if is_sorting:
                body = slice_text(dumps(thaw(exchange.body), sort_keys=True))
                exchange = replace(exchange, body=body, keys_sorted=True)
        yield exchange


def _is_sorted_request(exchange: Exchange) -> bool:
    return exchange.keys_sorted and is_model_request(exchange.body or {})


def _exchanges(parts: Iterable[Part], sample: Sample, damage: Damage) -> Iterator[Exchange]:
    """A cassette keeps its order, whatever its dates say. HAR, cassetter and logs prescribe none, and go by time."""
    to_sort: list[Exchange] = []
    for request, (section, interaction, line) in enumerate(_interactions(parts, damage)):
        try:
            layout = _layout_of(interaction, section, sample)
            if layout.needs_body:  # the user's own layout
                to_sort.append(exchange_of(interaction, replace(layout, sliced=False, ids=None), request, line))
                damage.recognised = True
                continue
            if layout.url_of(interaction) is None:
                raise ValueError("an interaction has no request URL; is the file cut off?")
            damage.recognised = True
            exchange = layout.exchange(interaction, request, line, sample.source.name)
            if layout in (HAR, CASSETTER):
                to_sort.append(exchange)
            else:
                yield exchange
        except UNUSABLE as error:
            damage.note(error, line)
            if damage.hopeless:
                break
    damage.recognised = damage.recognised or (damage.found and damage.looks_recorded())
    if all(exchange.time is not None for exchange in to_sort):
        to_sort.sort(key=attrgetter("time"))
    yield from to_sort


def _layout_of(item: object, section: str, sample: Sample) -> Layout:
    if isinstance(item, dict):
        users = None if section in _OWN_LISTS else sample.users_layout
        for layout in (users, MESSAGE_BATCH, CASSETTER):
            if layout and layout.fits(item):
                return layout
    return _LAYOUTS.get(section, VCR)


def _interactions(parts: Iterable[Part], damage: Damage) -> Iterator[Part]:
    last, others = Part(""), 0
    try:
        for last in _paired(parts):
            if _is_other_protocol(last):
                others += 1
                if others > limits.OTHER_ITEMS:
                    raise limits.too_many_items("items that are not HTTP", last.line)
            elif last.line:
                yield last
            if last.section in _OWN_LISTS and damage.source.named:
                damage.recognised = True  # even if the list proves empty
    except UNUSABLE as error:
        damage.note(error)
    else:
        # YAML that was cut off is often still valid.
        layout = _LAYOUTS.get(last.section, VCR)
        if layout.url_of(last.value) and layout.status_of(last.value) is None:
            damage.note("the last interaction has no response status; is the file cut off?", last.line)


def _is_other_protocol(part: Part) -> bool:
    """WebSocket and gRPC recorders list their messages as `interactions` too."""
    item = part.value if part.section in _OWN_LISTS else None
    return isinstance(item, dict) and len(item) > 1 and item.keys().isdisjoint(("request", "response"))


def _paired(parts: Iterable[Part]) -> Iterator[Part]:
    """Join the parallel `requests` and `responses` lists of LangChain's layout into interactions."""
    requests: deque[Part] = deque()
    responses: deque[Part] = deque()
    failure = None
    try:
        for part in parts:
            if part.line and part.section in ("requests", "responses"):
                if not isinstance(part.value, dict):
                    raise Malformed(f"an item of `{part.section}` is not a mapping", part.line)
                if MESSAGE_BATCH.fits(part.value):
                    yield part
                    continue
                (requests if part.section == "requests" else responses).append(part)
                if len(requests) + len(responses) > limits.OTHER_ITEMS:
                    raise limits.too_many_items("unpaired requests or responses", part.line)
                if requests and responses:
                    _, request, line = requests.popleft()
                    yield Part("interactions", {"request": request, "response": responses.popleft().value}, line)
            else:
                yield part
    except UNUSABLE as error:
        failure = error
    # Other files list `requests` with a `url` too, but only this layout calls it `uri` and keeps a `body`.
    for _, request, line in requests:
        if ("uri" in request or "url" not in request) and "body" in request:
            yield Part("interactions", {"request": request}, line)
    if failure:
        raise failure


TOML_CASSETTE = Format(
    _is_toml_cassette,
    lambda sample, damage, whole: _read_cassette(_toml_parts(sample), sample, damage, whole),
    rb"(?m)^\[interactions\.request\]",
    (".toml",),
)
YAML_CASSETTE = Format(_is_yaml_cassette, _read_yaml, _SIGNS, YAML_SUFFIXES)
JSON_CASSETTE = Format(_is_json_cassette, _read_json, _SIGNS, (*JSON_SUFFIXES, ""))
