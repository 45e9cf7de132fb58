"""A child process that is sent lines and answers in lines. Neither its pipes nor its log can ever block us."""

import os
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import closing, suppress

from ..errors import InputError
from ..processes import ProcessTree
from .command import Command
from .pipes import open_pipes

_LONGEST_TAIL = 4000
_EXIT_SECONDS = 1.0


class OutputFile:
    """Where a process logs. A file, unlike a pipe, never fills, and is complete by the time that an answer arrives."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self.start = 0
        """The offset of the output that `tail` has not yet given."""

    def tail(self) -> str:
        """The end of what has been written since this was last asked."""
        end = self.file.seek(0, os.SEEK_END)
        self.file.seek(max(self.start, end - _LONGEST_TAIL))
        self.start = end
        return self.file.read(_LONGEST_TAIL).decode(errors="replace")

    def close(self) -> None:
        self.file.close()


class Child:
    def __init__(self, command: Command, env: Mapping[str, str]) -> None:
        self.stderr = OutputFile()
        try:
            self._tree = ProcessTree(
                command.argv,
                cwd=command.cwd,
                env=env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.stderr.file,
            )
        except OSError as error:
            self.stderr.close()
            raise InputError(f"cannot start the builder {command.argv[0]!r}: {error.strerror}") from None
        except InputError:
            self.stderr.close()
            raise
        self._process = process = self._tree.process
        assert process.stdin
        assert process.stdout
        self.pipes = open_pipes(process.stdin, process.stdout)

    def stop(self, *, gently: bool) -> tuple[int, str]:
        """End it, and whatever it started. Gives its exit status and the rest of its stderr."""
        self.pipes.end_input()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS if gently else 0)
        status = self._tree.kill()
        self.pipes.close()
        with closing(self.stderr):
            return status, self.stderr.tail()
