"""The database in which OpenClaw keeps an agent's sessions. Each row is a line of a session in pi's layout."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from ..bodies import decompressed
from ..jsontext import Piece

_EVENTS = "SELECT * FROM transcript_events ORDER BY session_id, seq"


def split_events(path: str, _: object) -> Iterator[Piece]:
    """SQLite opens the file itself, since the latest rows are in a journal beside it."""
    try:
        with closing(sqlite3.connect(f"{Path(path).absolute().as_uri()}?mode=ro", uri=True)) as database:
            database.row_factory, database.text_factory = sqlite3.Row, bytes
            for number, row in enumerate(map(dict, database.execute(_EVENTS)), 1):
                stored = row.get("event_json") or row.get("event_zstd")
                yield decompressed(stored) if isinstance(stored, bytes) else b"", number, None, None
    except sqlite3.Error as error:
        raise ValueError(f"cannot be read as OpenClaw's database: {error}") from None
