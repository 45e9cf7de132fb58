"""Cassettes and HAR files: documents that hold a list of interactions, in YAML or in JSON."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Any, NamedTuple

from ...jsonio import loads
from ...model import Exchange
from .. import limits
from ..damage import JSON_SUFFIXES, UNUSABLE, YAML_SUFFIXES, Damage, Malformed, explain
from ..jsontext import Cursor
from ..layouts import HAR, VCR
from .format import Format, Sample

SECTIONS = ("interactions", "http_interactions", "requests", "responses")
"""The top-level keys under which the VCR family keeps its lists."""
_HAR_ENTRIES = "log.entries"
_OWN_LISTS = ("interactions", "http_interactions", _HAR_ENTRIES)

_YAML_SECTION = rb"""(?m)(?:^|[{,]) *["']?(?:interactions|http_interactions|requests|responses)["']? *:"""
_SIGNS = rb"""(?x)
    interactions"?: \s* [-\[] [\s{]* (?:id:\ 0\s+)? "?request"?: [\s{]* (?:"?(?:body|headers|method|proto|uri)\b|\Z)
  | requests:\s+-\s+body:
"""


class Part(NamedTuple):
    """An item of one of the lists. With `line` 0 it stands for a top-level key, whose items may follow."""

    section: str
    value: Any = None
    line: int = 0


def json_parts(cursor: Cursor, prefix: str = "") -> Iterator[Part]:
    for number, key in enumerate(cursor.keys()):
        if number >= limits.CASSETTE_KEYS:
            raise limits.PastLimit(f"more than the limit of {limits.CASSETTE_KEYS:,} keys around the interactions")
        section = prefix + key
        if section == "log" and cursor.peek() == "{":
            yield from json_parts(cursor, "log.")
        elif section in (*SECTIONS, _HAR_ENTRIES) and cursor.peek() == "[":
            yield Part(section)
            for text, line, _ in cursor.items():
                try:
                    limits.check_values(text)
                    value = loads(text)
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
        return sample.may_be_json and cursor.peek() == "{" and next(json_parts(cursor)).section != ""
    except UNUSABLE:
        return False


def _read_json(sample: Sample, damage: Damage, _: bool) -> Iterator[Exchange]:
    return read_cassette(json_parts(Cursor(sample.content.open())), damage)


def _is_yaml_cassette(sample: Sample) -> bool:
    start, source = sample.start, sample.source
    if start.startswith(b"[") or (start.startswith(b"{") and start[1:].lstrip().startswith(b'"')):
        return False
    return (source.named and source.suffix in YAML_SUFFIXES) or re.search(_YAML_SECTION, start) is not None


def _read_yaml(sample: Sample, damage: Damage, _: bool) -> Iterator[Exchange]:
    from ..yamltext import yaml_parts  # importing PyYAML takes a good part of a small check

    return read_cassette(yaml_parts(sample.content.open()), damage)


def read_cassette(parts: Iterable[Part], damage: Damage) -> Iterator[Exchange]:
    """A cassette keeps its order, whatever its dates say. HAR prescribes none, so it goes by start times."""
    browsed: list[Exchange] = []
    for request, (section, interaction, line) in enumerate(_interactions(parts, damage)):
        try:
            if VCR.url_of(interaction) is None:
                raise ValueError("an interaction has no request URL; is the file cut off?")
            damage.recognised = True
            if section == _HAR_ENTRIES:
                browsed.append(HAR.exchange(interaction, request, line))
            else:
                yield VCR.exchange(interaction, request, line)
        except UNUSABLE as error:
            damage.note(error, line)
            if damage.hopeless:
                break
    damage.recognised = damage.recognised or (damage.found and damage.looks_recorded())
    if all(exchange.time is not None for exchange in browsed):
        browsed.sort(key=attrgetter("time"))
    yield from browsed


def _interactions(parts: Iterable[Part], damage: Damage) -> Iterator[Part]:
    last = Part("")
    try:
        for last in _paired(parts):
            if last.line and not _is_other_protocol(last.value):
                yield last
            elif last.section in _OWN_LISTS and damage.source.named:
                damage.recognised = True  # even if the list proves empty
    except UNUSABLE as error:
        damage.note(error)
    else:
        # YAML that was cut off is often still valid.
        if VCR.url_of(last.value) and VCR.status_of(last.value) is None:
            damage.note("the last interaction has no response status; is the file cut off?", last.line)


def _is_other_protocol(interaction: object) -> bool:
    """WebSocket and gRPC recorders list their messages as `interactions` too."""
    return (
        isinstance(interaction, dict)
        and len(interaction) > 1
        and interaction.keys().isdisjoint(("request", "response"))
    )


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
                (requests if part.section == "requests" else responses).append(part)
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


YAML_CASSETTE = Format(_is_yaml_cassette, _read_yaml, _SIGNS, YAML_SUFFIXES)
JSON_CASSETTE = Format(_is_json_cassette, _read_json, _SIGNS, (*JSON_SUFFIXES, ""))
