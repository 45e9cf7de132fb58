"""The repository's tracked source files that hold any of some texts. Git does the search."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen  # bound now, since the test that is being judged may mock `subprocess`

from ...paths import is_installed

_GIT_FAILED = 128
_MANIFESTS = ("pyproject.toml", "package.json", "go.mod", "Cargo.toml", "README.md")
_LARGEST_SOURCE = 1 << 20
_DATA_SUFFIXES = frozenset({".yaml", ".yml", ".json", ".jsonl", ".ndjson", ".har", ".log", ".ambr", ".snap"})
_RECORDED_TRAFFIC = re.compile(r"""(?m)^(?:http_)?interactions:|\\?"role\\?":\s*\\?"user|'role': 'user'""")

_ESCAPE = re.compile(r"""\\([nt"'`\\])""")
_PLACEHOLDER = re.compile(
    r"[$#]\{[^{}]*\}|%(?:\(\w+\))?[sdqv]\b|\$[A-Za-z_]\w*|\\\([^()]*\)|<%.*?%>|<<\w+>>|__[A-Z_]+__"
)


class SourceFile:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        """From the repository's root, with forward slashes, which is how a pull request names it."""
        self._text = text
        self._lines_with: dict[str, dict[int, str]] = {}

    def lines_with(self, needle: str) -> dict[int, str]:
        """By number, and as a prompt would show them: escapes are undone, and every placeholder is in braces."""
        if needle not in self._lines_with:
            lines = enumerate(self._text.split("\n") if needle in self._text else (), 1)
            self._lines_with[needle] = {
                number: _ESCAPE.sub(_unescaped, _PLACEHOLDER.sub("{}", line.rstrip("\r")))
                for number, line in lines
                if needle in line
            }
        return self._lines_with[needle]


def _unescaped(escape: re.Match[str]) -> str:
    return {"n": "\n", "t": "\t"}.get(escape[1], escape[1])


@lru_cache(maxsize=32)
def files_with(needles: frozenset[str], folder: Path) -> tuple[SourceFile, ...]:
    """No needle may hold a backslash or a line break. Outside a repository, or without Git, there are no files."""
    if (root := _root_above(folder)) is None:
        return ()
    return tuple(filter(None, (_source_file(root, name) for name in _names_with(needles, root))))


def anchor_for(command: Sequence[str]) -> str:
    """A tracked file to stand for a whole run: the command's script, else the project's manifest, else any."""
    scripts = [word for word in command if os.path.isfile(word)]  # noqa: PTH113 (pathlib's raises for a long word)
    for name in (*scripts, *_MANIFESTS, "."):
        if listed := _git(Path.cwd(), "ls-files", "--full-name", "-z", "--", name)[1]:
            return os.fsdecode(listed.partition(b"\0")[0])
    return next((name for name in (*scripts, *_MANIFESTS) if Path(name).is_file() and not Path(name).anchor), "")


def _root_above(folder: Path) -> Path | None:
    root = _git(folder, "rev-parse", "--show-toplevel")[1].rstrip(b"\r\n")
    return Path(os.fsdecode(root)) if root else None


def _names_with(needles: frozenset[str], root: Path) -> list[str]:
    grep = "grep", "--files-with-matches", "-I", "-z", "--no-color", "-f", "-"
    # One Perl pattern takes one pass, where fixed strings take a pass each. Not every build of Git has it.
    status, names = _git(root, *grep, "--perl-regexp", stdin="|".join(rf"\Q{needle}\E" for needle in needles))
    if status >= _GIT_FAILED:
        status, names = _git(root, *grep, "--fixed-strings", stdin="\n".join(needles))
    return [os.fsdecode(name) for name in names.split(b"\0") if name]


def _git(folder: Path, *arguments: str, stdin: str = "") -> tuple[int, bytes]:
    try:
        with Popen(["git", *arguments], cwd=folder, stdin=PIPE, stdout=PIPE, stderr=DEVNULL) as git:
            output = git.communicate(stdin.encode(errors="replace"))[0]
    except OSError:
        return _GIT_FAILED, b""
    return git.returncode, output


def _source_file(root: Path, name: str) -> SourceFile | None:
    """None for a dependency, and for a cassette or a snapshot, which holds the prompt but did not write it."""
    path = root / name
    try:
        if is_installed(Path(name)) or path.stat().st_size > _LARGEST_SOURCE:
            return None
        text = path.read_bytes().decode("utf-8-sig", errors="replace")
    except OSError:
        return None
    return None if path.suffix in _DATA_SUFFIXES and _RECORDED_TRAFFIC.search(text) else SourceFile(name, text)
