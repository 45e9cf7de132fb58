"""`Command`: how a user names a builder that is a program."""

import os
from collections.abc import Mapping, Sequence

from ..errors import InputError


class Command:
    """A builder in any language: a long-lived process that speaks JSON Lines over stdio.

    `env` adds to the environment. `takes` lists the fields of a request that it is given, if not all, and
    `input="chat"` makes them OpenAI-style chat. Making a Command starts nothing, and equal ones share a process.
    """

    def __init__(
        self,
        argv: Sequence[str | os.PathLike[str]],
        *,
        cwd: str | os.PathLike[str] | None = None,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
        takes: str | Sequence[str] | None = None,
        input: str | None = None,
    ) -> None:
        if isinstance(argv, str | os.PathLike) or not argv:
            raise InputError('Command takes a list of arguments, such as Command(["node", "builder.js"])')
        self.argv = tuple(os.fspath(argument) for argument in argv)
        self.cwd = None if cwd is None else os.fspath(cwd)
        self.env = dict(env or {})
        self.timeout = timeout
        self.takes = takes
        self.input = input

    def __repr__(self) -> str:
        return f"Command({list(self.argv)!r})"
