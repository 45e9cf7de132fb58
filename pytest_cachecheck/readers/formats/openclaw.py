"""The database in which OpenClaw keeps an agent's sessions. Each row is a line of a session in pi's layout."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from ...model import Exchange
from ..bodies import decompressed
from ..damage import Damage
from ..jsontext import Piece
from ..sessions.pi import PI
from .format import Format, Sample
from .log import LogReader

_EVENTS = "SELECT * FROM transcript_events ORDER BY session_id, seq"


def _is_database(sample: Sample) -> bool:
    """Opening a database takes a lock, so others in a folder are left alone."""
    is_meant = sample.source.named or sample.source.name.endswith("openclaw-agent.sqlite")
    return is_meant and sample.start.startswith(b"SQLite format 3\0")


def _read(sample: Sample, damage: Damage, _: bool) -> Iterable[Exchange]:
    sample.proven = PI
    return LogReader(sample, damage, partial(_split_events, sample.source.name)).read(whole=True)


def _split_events(path: str, _: object) -> Iterator[Piece]:
    """SQLite opens the file itself, since the latest rows are in a journal beside it."""
    import sqlite3

    try:
        with closing(sqlite3.connect(f"{Path(path).absolute().as_uri()}?mode=ro", uri=True)) as database:
            database.row_factory, database.text_factory = sqlite3.Row, bytes
            for number, row in enumerate(map(dict, database.execute(_EVENTS)), 1):
                stored = row.get("event_json") or row.get("event_zstd")
                yield decompressed(stored) if isinstance(stored, bytes) else b"", number, None, None
    except sqlite3.Error as error:
        raise ValueError(f"cannot be read as OpenClaw's database: {error}") from None


OPENCLAW_DATABASE = Format(_is_database, _read)
