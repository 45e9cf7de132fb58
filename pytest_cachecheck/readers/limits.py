"""Limits on the size of what is read. Each limit is far above real traffic; docs/reference.md states them."""

MB = 1 << 20

ENTRY_BYTES = 128 * MB
"""One log entry, interaction or decompressed body. The provider takes requests of up to 32 MB."""
ENTRY_VALUES = 1_000_000
"""In one entry or request body. Each value of a prompt is a token or more, and no model takes more tokens than this."""
YAML_VALUES = 2_000_000
"""In one YAML file. An interaction has about fifty, unless its body is stored as YAML too."""
ALIAS_BYTES = 128 * MB
"""All that the aliases of one YAML file stand for."""
TOML_BYTES = 16 * MB
"""The parser is slow, and holds the whole file."""
INFLATED_BYTES = 256 * MB
GZIP_RATIO = 200
"""A gzipped file may pass INFLATED_BYTES while it stays within this multiple of its compressed size."""
LONG_RANGE_RATIO = 1000
"""The same for Zstandard, bzip2 and xz, which see far enough back to find the history that each request repeats."""
BAD_ENTRIES = 1000
OTHER_ITEMS = 100_000
"""In a cassette's lists: messages of other protocols, or requests that wait for their responses.
Also the documents in a YAML file."""
CASSETTE_KEYS = 1000
"""At the top of a cassette, which has a handful."""


class PastLimit(Exception):
    """Not a ValueError, so that code which forgives a malformed body does not forgive this."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


def too_large(what: str = "an entry", line: int | None = None) -> PastLimit:
    return PastLimit(f"{what} is larger than the limit of {ENTRY_BYTES // MB} MB", line)


def too_many_values() -> PastLimit:
    return PastLimit(f"an entry holds more than the limit of {ENTRY_VALUES:,} values")


def too_many_keys() -> PastLimit:
    return PastLimit(f"more than the limit of {CASSETTE_KEYS:,} keys around the interactions")


def too_many_items(what: str, line: int) -> PastLimit:
    return PastLimit(f"holds more than the limit of {OTHER_ITEMS:,} {what}", line)


def check_values(text: bytes) -> None:
    """Refuse JSON text of too many values before they are built: each takes far more memory than its text."""
    if len(text) <= 2 * ENTRY_VALUES:
        return
    # Nearly all text this long is images. A sixteenth of it shows that, and counting it all would slow every check.
    sample = b"".join([text[start : start + 256] for start in range(0, len(text), 16 * 256)])
    if 16 * _values_in(sample) < ENTRY_VALUES / 2:
        return
    most_quotes = 4 * ENTRY_VALUES  # a value's own, and its key's
    pieces = text.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"', most_quotes)
    if len(pieces) > most_quotes or _values_in(b"".join(pieces[::2])) > ENTRY_VALUES:
        raise too_many_values()


def _values_in(syntax: bytes) -> int:
    return sum(map(syntax.count, (b",", b"[", b"{")))
