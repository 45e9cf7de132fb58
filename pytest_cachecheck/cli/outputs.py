"""Writing a report or a recording to a file that the user named, which must never cost them another file."""

import os
import re
import stat
from collections.abc import Callable, Iterable
from pathlib import Path

from ..drafts import draft_of
from ..errors import InputError

_SIGNATURE = "saved by pytest-cachecheck"
# An earlier report is recognised by its last line, so these must never change.
_LAST_LINES = {
    "text": f"({_SIGNATURE})",
    "github": f"({_SIGNATURE})",
    "markdown": f"<!-- {_SIGNATURE} -->",
    "html": f"<!-- {_SIGNATURE} -->",
}
_JSON_OR_SARIF = re.compile(
    r"""\{\s* "version":\s*\d+,\s* "summary":\s*\{\s* "files":\s*\d+,\s* "requests":
      | \{\s* "\$schema":\s*"[^"]*",\s* "version":\s*"2\.1\.0",\s* "runs":\s*\[\s*\{\s*
        "tool":\s*\{\s* "driver":\s*\{\s* "name":\s*"pytest-cachecheck" """,
    re.X,
)
_SAMPLE_BYTES = 1 << 16


def check(file: str, inputs: Iterable[str]) -> None:
    """Raises InputError unless `file` is new, empty, a device or an earlier report, and none of the `inputs`."""
    if is_among(file, inputs):
        raise _cannot_save("it would replace a recording or other input", file)
    _check_replaceable(file, "report", _is_empty_or_a_report)


def check_recording(file: str, others: Iterable[str]) -> None:
    """The same for `--record`. A recording is an input to other runs, so nothing but a recording replaces one."""
    if is_among(file, others):
        raise _cannot_save("it would replace another of this run's files", file, "recording")
    _check_replaceable(file, "recording", _is_empty_or_a_recording)


def _check_replaceable(file: str, kind: str, is_ours: Callable[[Path], bool]) -> None:
    path = Path(os.path.realpath(file))  # `new/../old` names a file only once `new` has been made
    try:
        mode = path.stat().st_mode
        replaceable = stat.S_ISCHR(mode) or stat.S_ISFIFO(mode) or is_ours(path)
    except FileNotFoundError:
        return
    except OSError as error:
        raise _cannot_save(error.strerror, file, kind) from None
    if not replaceable:
        why = f"it would replace a file that is not an earlier {kind}; delete it, or name another"
        raise _cannot_save(why, file, kind)


def is_among(file: str, others: Iterable[str]) -> bool:
    """By any name or link, and whether or not it exists yet."""
    return _identity(file) in map(_identity, others)


def write(file: str, format: str, content: str) -> None:
    """`format` is one of the report's, or `html`. Raises InputError."""
    check(file, ())  # again, since a run can be long
    lines = filter(None, (content.rstrip("\n"), _LAST_LINES.get(format)))
    try:
        with draft_of(file) as draft:
            draft.write_text("\n\n".join(lines) + "\n", encoding="utf-8")
    except OSError as error:
        raise _cannot_save(error.strerror, file) from None


def _cannot_save(why: str | None, file: str, kind: str = "report") -> InputError:
    return InputError(f"cannot save the {kind}: {why}", file)


def _identity(file: str) -> object:
    real = os.path.realpath(file)
    try:
        status = Path(real).stat()
    except OSError:
        return real
    return status.st_dev, status.st_ino


def _is_empty_or_a_recording(path: Path) -> bool:
    """Every line is looked at, since the user may have joined real traffic to it."""
    from ..provider.recorder import LINE_START

    with path.open("rb") as file:
        while start := file.read(len(LINE_START)):
            if start != LINE_START:
                return False
            file.readline()
    return True


def _is_empty_or_a_report(path: Path) -> bool:
    with path.open("rb") as file:
        first = file.read(_SAMPLE_BYTES)
        file.seek(max(file.seek(0, os.SEEK_END) - _SAMPLE_BYTES, 0))
        start, end = (sample.decode("utf-8", "replace").replace("\r\n", "\n") for sample in (first, file.read()))
    return not start or end.rstrip().rpartition("\n")[2] in _LAST_LINES.values() or bool(_JSON_OR_SARIF.match(start))
