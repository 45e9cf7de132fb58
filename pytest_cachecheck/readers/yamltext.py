"""YAML as plain data, built from the parser's events.

Events carry line numbers, let a long cassette stream, and keep libyaml from recursing, which deep
nesting turns into a crash. A tag never selects code: an unknown one leaves the data under it as it is.
"""

from binascii import a2b_base64
from collections.abc import Iterator
from functools import lru_cache
from io import BufferedReader
from typing import Any

import yaml
from yaml import AliasEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent, SequenceStartEvent

from ..jsonio import MAX_DEPTH
from . import limits
from .damage import Malformed
from .formats.cassette import MOCK, Part

_Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_RESOLVER = _Loader("")
_STANDARD = "tag:yaml.org,2002:"
_BINARY = {_STANDARD + "binary", "!binary"}  # Ruby writes a single bang
# Dates are left out: to JSON they are text.
_CONSTRUCTORS = {
    tag: _Loader.yaml_constructors[tag] for tag in (_STANDARD + t for t in ("null", "bool", "int", "float"))
}
_LONGEST_NUMBER = 1000
_NODE_BYTES = 64
"""What a node weighs besides its text, so that a million empty lists count for something."""


def yaml_parts(stream: BufferedReader, sections: tuple[str, ...]) -> Iterator[Part]:
    builder = _Builder(stream, sections)
    try:
        yield from builder.parts()
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        raise Malformed(f"not valid YAML: {error.problem}", mark.line + 1 if mark else builder.line) from None
    except yaml.reader.ReaderError as error:
        raise Malformed(f"not valid YAML text: {error.reason}, at byte {error.position}", builder.line) from None


class _Builder:
    def __init__(self, stream: BufferedReader, sections: tuple[str, ...]) -> None:
        self.line = 1
        """Where the current part starts."""
        self._stream = stream
        self._sections = sections
        self._part_bytes = 0
        self._weight = 0
        """The size of the current part so far, with its aliases expanded."""
        self._aliased = 0
        self._values = 0
        self._anchors: dict[str, tuple[Any, int]] = {}

    def read(self, size: int) -> bytes:
        """Feeds the parser, which would otherwise swallow a scalar of any length."""
        self._part_bytes += size
        if self._part_bytes > limits.ENTRY_BYTES:
            raise limits.too_large(line=self.line)
        return self._stream.read(size)

    def parts(self) -> Iterator[Part]:
        self._loader = _Loader(self)
        self._next = self._loader.get_event
        documents = 0
        while event := self._next():
            if (documents := documents + isinstance(event, yaml.NodeEvent)) > limits.OTHER_ITEMS:
                raise limits.too_many_items("YAML documents", _line_of(event))
            if type(event) is MappingStartEvent:
                self._count_value()
                line, mock, keys = _line_of(event), {}, 0
                while type(event := self._next()) is not MappingEndEvent:
                    if (keys := keys + 1) > limits.CASSETTE_KEYS:
                        raise limits.too_many_keys()
                    if (key := self._key(event, 1)) in ("when", "then"):
                        mock[key] = self._part(self._next(), 1)
                    else:
                        yield from self._section(key, self._next())
                # Pipelines have a `when` too.
                if isinstance(when := mock.get("when"), dict) and "method" in when and "path" in when:
                    yield Part(MOCK, mock, line)
            elif isinstance(event, yaml.NodeEvent):
                self._part(event, 0)

    def _section(self, key: str, event: Any) -> Iterator[Part]:
        yield Part(key if type(event) is SequenceStartEvent else "")
        if key in self._sections and type(event) is SequenceStartEvent:
            while type(event := self._next()) is not SequenceEndEvent:
                value = self._part(event, 2)
                yield Part(key, value, self.line)
        else:
            self._part(event, 1)

    def _part(self, event: Any, depth: int) -> Any:
        self.line, self._part_bytes, self._weight = _line_of(event), 0, 0
        return self._node(event, depth)

    def _node(self, event: Any, depth: int) -> Any:
        self._count_value()
        kind = type(event)
        if kind is AliasEvent:
            return self._alias(event)
        weight_before = self._weight
        self._weight += _NODE_BYTES
        if self._weight > limits.ENTRY_BYTES:
            raise limits.too_large("an entry, with any aliases expanded,", self.line)
        value: Any
        if kind is ScalarEvent:
            self._weight += len(event.value)
            value = self._scalar(event)
        elif depth >= MAX_DEPTH:
            raise limits.PastLimit(f"nested deeper than the limit of {depth} levels", _line_of(event))
        elif kind is SequenceStartEvent:
            value = []
            while type(item := self._next()) is not SequenceEndEvent:
                value.append(self._node(item, depth + 1))
        else:
            value = {}
            while type(item := self._next()) is not MappingEndEvent:
                key, field = self._key(item, depth + 1), self._node(self._next(), depth + 1)
                if key == "<<" and type(item) is ScalarEvent and item.implicit[0]:
                    _merge(value, field)
                else:
                    value[key] = field
        if event.anchor:
            self._anchors[event.anchor] = value, self._weight - weight_before
        return value

    def _count_value(self) -> None:
        self._values += 1
        if self._values > limits.YAML_VALUES:
            raise limits.PastLimit(f"holds more than the limit of {limits.YAML_VALUES:,} YAML values", self.line)

    def _key(self, event: Any, depth: int) -> str:
        """Keys are text, as in JSON. aiohttp's header names come pickled, as a tagged list of one string."""
        if type(event) is ScalarEvent and not event.anchor:
            self._weight += len(event.value)
            return str(event.value)
        key = self._node(event, depth)
        key = key[0] if isinstance(key, list) and key else key
        return key if isinstance(key, str) else ""

    def _scalar(self, event: Any) -> Any:
        text, tag = event.value, event.tag
        try:
            if tag in _BINARY:
                return a2b_base64(text)
            if len(text) > _LONGEST_NUMBER:
                return text
            if tag is None and event.implicit[0]:
                return _plain_scalar(text)
            construct = _CONSTRUCTORS.get(tag)
            return construct(self._loader, yaml.ScalarNode(tag, text)) if construct else text
        except (ValueError, LookupError, OverflowError):
            return text  # it is not what its tag claims

    def _alias(self, event: Any) -> Any:
        line = _line_of(event)
        if event.anchor not in self._anchors:
            raise Malformed("not valid YAML: an alias refers to no finished anchor", line)
        value, weight = self._anchors[event.anchor]
        self._weight += weight
        self._aliased += weight
        if self._aliased > limits.ALIAS_BYTES:
            raise limits.PastLimit(
                f"aliases expand to more than the limit of {limits.ALIAS_BYTES // limits.MB} MB", line
            )
        return value


@lru_cache(maxsize=1024)
def _plain_scalar(text: str) -> Any:
    """Telling a number from a word takes longer than parsing it, and most come again and again."""
    tag = _RESOLVER.resolve(yaml.ScalarNode, text, (True, False))
    construct = _CONSTRUCTORS.get(tag)
    return construct(_RESOLVER, yaml.ScalarNode(tag, text)) if construct else text


def _line_of(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _merge(mapping: dict[str, Any], defaults: object) -> None:
    for source in defaults if isinstance(defaults, list) else [defaults]:
        for key, value in source.items() if isinstance(source, dict) else ():
            mapping.setdefault(key, value)
