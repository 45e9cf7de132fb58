"""CSV, as an export writes it or a spreadsheet saves it. Each row becomes an entry of a log."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache, partial
from io import BufferedReader
from itertools import islice
from typing import NamedTuple

from ...jsonio import Json, dumps, first_at
from ...model import Exchange
from .. import limits
from ..damage import YAML_SUFFIXES, Damage, Malformed, NotARecording
from ..jsontext import Piece, split_lines
from ..layouts import MODEL_KEYS, TIME_KEYS
from ..spans import OBSERVED_USAGE
from ..spellings import COUNT_NAMES, INPUT_NAMES
from ..times import parse_time
from .format import Format, Sample
from .log import LogReader

_SUFFIXES = (".csv", ".tsv")
_SEPARATORS = ",;\t|"
_MOST_LINES_ABOVE = 20
_OTHER_NAMES = {
    "model": ("model_name", "model_version"),
    "timestamp": ("date", "datetime", "date_time", "day", "usage_date_utc"),
    "service_tier": ("usage_type",),
}
_OTHER_COLUMNS = (
    "url",
    "body",
    "response",
    "status",
    "session",
    "session_id",
    "cost",
    "cost_usd",
    "speed",
    "batch",
    "@message",
)
_COUNTS = dict.fromkeys(name for name in COUNT_NAMES if name not in ("input", "output"))
"""Those two are as often a prompt and its answer."""
_WHOLE_ENTRIES = frozenset(("@message", *OBSERVED_USAGE))
"""A row with one of these columns is read as the same entry in JSON would be."""
_NOTHING = ("-", "null", "none", "nan", "n/a", "na", "\\n")
"""How databases and data frames export a missing value."""
_WHOLE_NUMBER = r"(\d{1,3}(?:[,.'\u2019\s]\d{3})+|\d+)(?:[.,]0+)?"
_SPREADSHEET_DAYS = range(36_526, 73_051)
"""The years 2000 to 2100 as a spreadsheet counts them, in which 1970 begins on day 25,569."""


class Header(NamedTuple):
    line: int
    separator: str
    columns: list[str]


def _is_table(sample: Sample) -> bool:
    source = sample.source
    if sample.start.startswith((b"{", b"[")) or not (source.named or source.suffix in _SUFFIXES):
        return False
    if source.named and source.suffix in _SUFFIXES and sample.start:
        return True
    return source.suffix not in YAML_SUFFIXES and _header_in(sample.content.head) is not None


def _read(sample: Sample, damage: Damage, whole: bool) -> Iterable[Exchange]:
    if header := _header_in(sample.content.head):
        return LogReader(sample, damage, partial(_split_rows, header)).read(whole)
    expected = "`model` and a count such as `input_tokens`, or `url` and `body`"
    raise NotARecording(f"not a recording: a table needs the columns {expected}", sample.source.name)


TABLE = Format(_is_table, _read)


def _header_in(head: bytes) -> Header | None:
    """The first line that names the columns of usage, of requests or of logged messages. A title may stand above."""
    for number, line in enumerate(islice(head.splitlines(), _MOST_LINES_ABOVE), 1):
        for separator in _SEPARATORS if b"{" not in line else ():
            columns = list(map(_column, next(csv.reader([_text(line)], delimiter=separator), ())))
            has_usage = not INPUT_NAMES.isdisjoint(columns) and not set(MODEL_KEYS).isdisjoint(columns)
            if has_usage or not _WHOLE_ENTRIES.isdisjoint(columns) or {"url", "body"} <= set(columns):
                return Header(number, separator, columns)
    return None


def _split_rows(header: Header, stream: BufferedReader) -> Iterator[Piece | Malformed]:
    starts: list[int] = []

    def lines() -> Iterator[str]:
        bare_returns = 0
        for text, line, _, _ in split_lines(stream):
            for more, part in enumerate(text.splitlines(keepends=True)):
                bare_returns += more > 0
                if line + bare_returns > header.line:
                    starts.append(line + bare_returns)
                    yield _text(part)

    for cells in _rows(lines(), header.separator):
        line = starts[0]
        starts.clear()
        try:
            if entry := _entry(header.columns, cells):
                yield dumps(entry), line, None, None
        except ValueError as error:
            yield Malformed(str(error), line)


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """A cell may hold a whole request. The limit on its size is the process's, so it is put back after each row."""
    reader = csv.reader(lines, delimiter=separator)
    while True:
        usual = csv.field_size_limit(limits.ENTRY_BYTES)
        try:
            cells = next(reader, None)
        except csv.Error:
            raise limits.too_large("a cell") from None
        finally:
            csv.field_size_limit(usual)
        if cells is None:
            return
        yield cells


def _text(line: bytes) -> str:
    return line.decode("utf-8", "replace")


@cache
def _known_columns() -> dict[str, str]:
    """Each column's name, by that name and by its letters alone."""
    names = [*_COUNTS, *MODEL_KEYS, *TIME_KEYS, *_OTHER_COLUMNS]
    known = {name: name for name in names} | {other: name for name, others in _OTHER_NAMES.items() for other in others}
    return {_letters(title): name for title, name in reversed(known.items())} | known


def _letters(title: str) -> str:
    return re.sub(r"\(.*\)|[^@a-z0-9]", "", title.lower())


def _column(title: str) -> str:
    """`Input Tokens` and `usage.input_tokens` are both `input_tokens`."""
    known, name = _known_columns(), title.strip().removeprefix("usage.")
    return known.get(name) or known.get(_letters(name)) or title.strip()


@lru_cache(maxsize=256)
def _is_title(model: str) -> bool:
    return _column(model) in MODEL_KEYS


def _entry(columns: list[str], cells: list[str]) -> Json | None:
    """None for a row that is no call: an empty one, a note, a sum, or the header again."""
    cells = [cell.strip() for cell in cells]
    entry: Json = {name: cell for name, cell in zip(columns, cells, strict=False) if name and cell}
    model = first_at(entry, MODEL_KEYS) or ""
    if "body" in entry or not _WHOLE_ENTRIES.isdisjoint(entry):
        return entry
    counts = [name for name in entry if name in _COUNTS or ("cach" in name.lower() and entry[name][0].isdigit())]
    is_sum = any(re.match(r"(?i)(?:grand |sub)?totals?\b|sum\b", cell) for cell in ([model] if model else cells))
    has_figures = any(re.search("[1-9]", entry[name]) for name in counts)
    if is_sum or _is_title(model) or not (has_figures or (model and len(entry) > 1)):
        return None
    if len(cells) < len(columns) or any(cells[len(columns) :]):
        raise ValueError(f"the row has {len(cells)} cells, and the header has {len(columns)}")
    if not counts:
        return None
    if not model or INPUT_NAMES.isdisjoint(counts):
        raise ValueError(f"the row has token counts but no {'input' if model else 'model'}")
    for name in counts:
        if entry[name].isdecimal():
            entry[name] = int(entry[name])
        elif number := re.fullmatch(_WHOLE_NUMBER, entry[name]):
            entry[name] = int(re.sub(r"\D", "", number[1]))
        elif name in INPUT_NAMES or (name in _COUNTS and entry.pop(name).lower() not in _NOTHING):
            raise ValueError(f"`{name}` must be a whole number of tokens")
    for name in entry.keys() & TIME_KEYS:
        entry[name] = _time(entry[name])
    for name in entry.keys() & {"cost", "cost_usd"}:
        entry[name] = entry[name].strip("$ ").replace(",", "" if "." in entry[name] else ".")
    return entry


def _time(cell: str) -> str | float | None:
    """None for a date such as 1/3/2027, which a spreadsheet writes in its own locale. Usage is billed without it."""
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", cell) and int(cell[:5]) in _SPREADSHEET_DAYS:
        return round((float(cell.replace(",", ".")) - 25_569) * 86_400)
    return cell if parse_time(cell) is not None else None
