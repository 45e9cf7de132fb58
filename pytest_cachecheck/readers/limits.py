"""How much a file may ask of us. Each limit is far above real traffic; docs/recordings.md states them."""

MB = 1 << 20

ENTRY_BYTES = 128 * MB
"""One log entry, interaction or decompressed body. The provider takes requests of up to 32 MB."""
YAML_DEPTH = 256
ALIAS_BYTES = 128 * MB
"""All that the aliases of one YAML file stand for."""
GZIP_BYTES = 256 * MB
GZIP_RATIO = 200
"""A gzipped file may pass GZIP_BYTES while it stays within this multiple of its compressed size."""
BAD_ENTRIES = 1000


class PastLimit(Exception):
    """Not a ValueError, so that code which forgives a malformed body does not forgive this."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


def too_large(what: str = "an entry", line: int | None = None) -> PastLimit:
    return PastLimit(f"{what} is larger than the limit of {ENTRY_BYTES // MB} MB", line)
