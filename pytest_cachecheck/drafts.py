"""Replacing a file in one step, so that a crash or a full disk leaves the older one whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Such a name may lead to a regular file, which whoever opened the stream would go on writing after it was replaced.
_OPEN_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")


@contextmanager
def draft_of(file: str | Path) -> Iterator[Path]:
    """A path to write, which becomes `file` unless the block raises. A device or pipe is written directly."""
    path = Path(file)
    if str(path).startswith(_OPEN_STREAMS) or (path.exists() and not path.is_file()):
        yield path
        return
    target = Path(os.path.realpath(path))  # a link stays a link
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".cachecheck-{os.urandom(8).hex()}.tmp")
    draft.touch(exist_ok=False)
    try:
        if target.exists():
            shutil.copymode(target, draft)  # first, so that a private file stays private and a read-only one refuses
        yield draft
        with draft.open("ab") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
