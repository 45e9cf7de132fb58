"""Some recorders keep one exchange in a file, and all tests in one folder. This finds the files of one conversation.

A request continues another if its history holds something from that one's response which chance cannot give: a
call's id, a signature or a long text. Tests that merely ask the same question stay apart.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from ..dialects import history_of
from ..errors import InputError
from ..jsonio import thaw
from . import limits
from .bodies import slice_within_limits
from .content import SourceText
from .damage import UNUSABLE
from .responses import decoded_response
from .rows import layout_of
from .sources import Source

_START_OF_ONE_EXCHANGE = rb'''(?s)\A(?!.*(?:interactions|entries)").*"(?:request|response|chunks)"'''
"""Checking a file's start spares cassettes and other JSON a second reading."""
_LARGEST = 64 * limits.MB
_SHORTEST = {"id": 16, "toolUseId": 16, "call_id": 16, "signature": 16, "text": 40, "content": 40}
"""By key, the length from which a string is not there by chance."""


class _OneExchange(NamedTuple):
    order: tuple[float, int]
    """Recorders' times are to the second. Within one, the longer history comes later."""
    source: Source
    quotes: set[int]
    says: set[int]


def by_conversation(sources: Iterable[Source]) -> list[list[Source]]:
    """The sources in groups, each in the order of sending. Nearly every group is one file."""
    groups = {source: [source] for source in sources}
    folders = defaultdict(list)
    for source in groups:
        if source.suffix == ".json":
            folders[os.path.dirname(source.name)].append(source)  # noqa: PTH120
    for neighbours in folders.values():
        single_exchanges = sorted(
            filter(None, map(_one_exchange, neighbours if len(neighbours) > 1 else ())), key=lambda it: it.order
        )
        for earlier, later in _links(single_exchanges):
            groups[later] = groups[earlier]
            groups[earlier].append(later)
    return [group for source, group in groups.items() if group[0] is source]


def _links(files: list[_OneExchange]) -> Iterator[tuple[Source, Source]]:
    """(earlier, later), where the later file quotes the earlier. A string that two responses hold links nothing."""
    file_that_says: dict[int, int | None] = {}
    for number, file in enumerate(files):
        file_that_says.update({said: None if said in file_that_says else number for said in file.says})
    for number, file in enumerate(files):
        if earlier := [it for it in map(file_that_says.get, file.quotes) if it is not None and it < number]:
            yield files[max(earlier)].source, file.source


def _one_exchange(source: Source) -> _OneExchange | None:
    """None unless the file is one exchange. What is wrong with it is for the real reading to say."""
    if not os.path.isfile(source.name):  # noqa: PTH113 - a pipe can be read only once
        return None
    with suppress(InputError, *UNUSABLE), SourceText(source) as content:
        if not content.head.lstrip().startswith(b"{") or not re.search(_START_OF_ONE_EXCHANGE, content.head[:1000]):
            return None
        entry = slice_within_limits(content.open().read(_LARGEST))
        layout = layout_of(entry)
        if layout and layout.keeps_order and (exchange := layout.exchange(entry, file=source.name)).body:
            history = history_of(exchange.body)
            response = decoded_response(layout.response_of(entry, source.name), whole=True)
            quotes = _digests(_strings(thaw(history)))
            said = list(_strings(response))
            # A stream tells its text in pieces.
            said += [(key, "".join(text for name, text in said if name == key)) for key in ("text", "content")]
            order = exchange.responded or exchange.time or 0, len(history)
            return _OneExchange(order, source, quotes, _digests(said) - quotes)
    return None


def _strings(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, field in value.items():
            yield from _strings(field, name)
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item, key)
    elif isinstance(value, str) and key in _SHORTEST:
        yield key, value


def _digests(strings: Iterable[tuple[str, str]]) -> set[int]:
    return {hash(text.strip()) for key, text in strings if len(text) >= _SHORTEST[key]}
