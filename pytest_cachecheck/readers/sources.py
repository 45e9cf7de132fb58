"""Which files to read: those that were named, and whatever lies in the folders that were."""

import os
import re
import sys
from array import array
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from ..config import LogPaths
from ..model import Reply

STANDARD_INPUT = "-"

_OTHER_PEOPLES_FOLDERS = {"node_modules", "site-packages", "__pycache__"}
# What marks a virtual environment, a conda environment, a build cache, and Go's and PHP's vendor folders.
_OTHER_PEOPLES_MARKS = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"}
_VENDOR_MARKS = {"modules.txt", "autoload.php"}
_SIDE_CAR = r"""(?x)
    (?P<cassette>.*)\.blobs/
  | (?P<root>(?:.*/)?)__files/
  | (?P<logs>(?:.*/)?)data/(?:[0-9a-f-]{36}_(?:in|out)put\.json|[^/]+_(?:in|out)put\.json\.gz)$
"""
_WRAPPINGS = r"(?:\.(?:gz|zz|zstd?|bz2|xz)|(?<=[a-z])[.-]\d[\d_-]*)+$"
"""What compression and rotation add to a name."""


class Overlap(Struct, eq=False):
    """What a file has in common with the others that are read with it."""

    corrections: dict[int, Reply | None] = {}
    """By a request's number: None if another file has it, or the reply that the other files make of it."""

    # Reading the file fills in the rest.
    ids: "array[int]" = field(default_factory=lambda: array("Q"))
    """The digests of its responses' ids."""
    own_sessions: set[str] = set()
    retold_sessions: set[str] = set()


class Source(Struct, frozen=True):
    name: str
    """The path as it was given, or `-` for standard input."""
    named: bool = True
    """The user pointed at this very file, so it is expected to be a recording."""
    log: LogPaths | None = None
    """The user's own layout, which it may have."""
    overlap: Overlap | None = None
    given: str = ""
    """The path that led to it, which tomorrow's logs will have too. Empty for a file that is known to stand alone."""
    copy: str = ""
    """The file that holds what a pipe gave."""

    @property
    def path(self) -> str:
        return self.copy or self.name

    def rereadable(self, copies: ExitStack) -> "Source":
        """With a pipe's content in a temporary file, which lasts as long as `copies`."""
        if not self.is_stream:
            return self
        from shutil import copyfileobj
        from tempfile import TemporaryDirectory

        copy = Path(copies.enter_context(TemporaryDirectory()), "piped")
        with suppress(OSError, AttributeError), ExitStack() as files:  # or else reading it will say what is wrong
            pipe = sys.stdin.buffer if self.name == STANDARD_INPUT else files.enter_context(Path(self.name).open("rb"))
            copyfileobj(pipe, files.enter_context(copy.open("wb")))
            files.close()
            return replace(self, copy=str(copy))
        return self

    @property
    def suffix(self) -> str:
        """The extension in lower case, looking past the likes of `.gz` and `.1`."""
        return _suffix(self.name)

    @property
    def size(self) -> int:
        """In bytes, as stored; 0 if that cannot be told."""
        try:
            return os.path.getsize(self.path)  # noqa: PTH202
        except OSError:
            return 0

    @property
    def is_stream(self) -> bool:
        """The source can be read only once, or only by this process."""
        is_ours = self.path == STANDARD_INPUT or self.path.startswith(("/dev/std", "/dev/fd/", "/proc/self/"))
        return is_ours or (self.named and not os.path.isfile(self.path))  # noqa: PTH113


@lru_cache(maxsize=16)
def _suffix(name: str) -> str:
    """Cached, since each format asks for the suffix."""
    return os.path.splitext(re.sub(_WRAPPINGS, "", os.path.basename(name).lower()))[1]  # noqa: PTH119, PTH122


def find_recordings(
    paths: Iterable[str | os.PathLike[str]], log: LogPaths | None = None, *, skip_unrelated: bool = False
) -> Iterator[Source]:
    """Every file that may be a recording, once, in a fixed order. Only `read` can tell whether it is one.

    With `skip_unrelated`, no more is expected of a named file than of one that lay in a folder.
    """
    names = [os.fspath(path) for path in paths]
    named = {os.path.realpath(name) for name in names}
    seen: set[str] = set()

    def visit(given: str) -> Iterator[Source]:
        pending = [given]
        while pending:
            name = pending.pop()
            real = os.path.realpath(name)
            if real in seen:
                continue
            children = None if name == STANDARD_INPUT else _children(name)
            if children is not None and real not in named and _belongs_to_others(Path(name).name, children):
                continue
            seen.add(real)
            if children is None:
                expected = real in named and not skip_unrelated
                owners = _owners_of_side_car(name)
                # A shell's `**/*.gz` names side-cars along with their recordings.
                if not owners or (expected and named.isdisjoint(map(os.path.realpath, owners))):
                    yield Source(name, expected, log, given=given)
            else:
                # Joined as text, because Path would respell `./tapes`.
                pending += (os.path.join(name, child) for child in sorted(children, reverse=True))  # noqa: PTH118

    for name in names:
        yield from visit(name)


def _children(name: str) -> set[str] | None:
    """None for a file, and for a folder that cannot be listed: reading it will say why."""
    try:
        return set(os.listdir(name))  # noqa: PTH208
    except OSError:
        return None


def _owners_of_side_car(name: str) -> list[Path]:
    """Braintrust, WireMock and Bedrock keep bodies beside a recording, through which they are read."""
    if not (found := re.match(_SIDE_CAR, name.replace(os.sep, "/"))):
        return []
    if found["cassette"]:
        return list(filter(Path.is_file, [Path(found["cassette"] + ".json")]))
    if found["root"] is not None:
        return list(filter(Path.is_dir, [Path(found["root"], "mappings")]))
    return list(islice(Path(found["logs"]).glob("*.json*"), 1))


def _belongs_to_others(folder: str, children: set[str]) -> bool:
    marks = _OTHER_PEOPLES_MARKS | _VENDOR_MARKS if folder == "vendor" else _OTHER_PEOPLES_MARKS
    hidden = folder.startswith(".") and folder != ".claude-trace"
    return hidden or folder in _OTHER_PEOPLES_FOLDERS or not marks.isdisjoint(children)
