"""A builder in another process, spoken to in the protocol of schemas/builder-protocol.schema.json."""

import json
import os
import re
import time
from abc import abstractmethod
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from ..bundled import violation
from ..jsonio import Json, dumps, thaw
from . import Builder, BuilderError, BuilderInput, Built, Hung, Timeout, Unsupported
from .child import Child
from .command import Command
from .interface import Interface
from .raw import decode_block, decode_blocks

_SECONDS_AFTER_NOISE = 1.0
_SECONDS_FOR_TRAILING_NOISE = 0.05
_LONGEST_QUOTE = 400
_NOISE = "the builder wrote something other than its answer to stdout"
_NOISE_FIX = "log to stderr; stdout takes one line for each request, with that request's `id`"
_ANSWER_FIX = 'answer with {"id": ..., "body": {...}}, where the body is the request as an object, not as text'
_GO_TEST_FIX = "compile the harness with `go test -c -o harness`, and run `./harness -test.run NAME` as the command"
_GO_TEST_VERDICT = re.compile(r"stdout: ok\s+\S+\s+(\(cached\)|[\d.]+s)")


class OutOfProcess(Builder):
    """Starts on the first request, and again after a crash or a hang."""

    def __init__(self, command: Command, timeout: Timeout, interface: Interface) -> None:
        super().__init__(timeout, interface)
        self._command = command
        self._child: Child | None = None
        self._hash_seed = 1
        self._requests = 0
        self._unanswered: deque[str] = deque()
        """The ids of the requests that the running process has been sent, and whose answers have not been read."""

    def restart(self, hash_seed: int) -> None:
        self.close()
        self._hash_seed = hash_seed

    def close(self) -> None:
        if self._child:
            self._stop(self._child, gently=True)

    def _running(self) -> Child:
        if self._child is None:
            seed = {"PYTHONHASHSEED": str(self._hash_seed)}
            self._child = Child(self._command, os.environ | seed | self._command.env)
        return self._child

    def _send(self, fields: Json) -> None:
        self._requests += 1
        self._unanswered.append(str(self._requests))
        self._running().pipes.send(self._encode({"protocol": 1, "id": str(self._requests), **fields}) + b"\n")

    def _receive(self, seconds: float) -> Json:
        """The answer to the oldest request. Reads on past noise, so that the next request finds the process in step."""
        child, request_id = self._running(), self._unanswered.popleft()
        deadline = time.monotonic() + seconds
        noise = ""
        while line := child.pipes.receive(deadline - time.monotonic()):
            answer = self._decode(line)
            if answer is not None and answer.get("id") == request_id:
                if noise:
                    raise BuilderError(_NOISE, noise + child.stderr.tail(), _NOISE_FIX)
                return answer
            if not noise and (noise := _quoted(line)):
                deadline = min(deadline, time.monotonic() + _SECONDS_AFTER_NOISE)

        status, stderr = self._stop(child, gently=line is not None)
        if line is None and noise:
            raise Hung(_NOISE, noise + stderr, _NOISE_FIX)
        if line is None:
            raise Hung("the builder did not answer in time", stderr)
        fix = _GO_TEST_FIX if _GO_TEST_VERDICT.match(noise) else ""
        raise BuilderError(f"the builder exited with status {status} before it answered", noise + stderr, fix)

    @abstractmethod
    def _encode(self, question: Json) -> bytes: ...

    @abstractmethod
    def _decode(self, line: bytes) -> Json | None:
        """None for a line that is no JSON object."""

    def _stop(self, child: Child, *, gently: bool) -> tuple[int, str]:
        self._child = None
        self._unanswered.clear()
        return child.stop(gently=gently)


class Process(OutOfProcess):
    """A user's program."""

    follows_clock = False

    def __init__(self, command: Command, timeout: Timeout, interface: Interface) -> None:
        super().__init__(command, timeout, interface)
        self.source = script_among(command.argv, command.cwd)

    def load(self, clock: float | None) -> Interface:
        program, *arguments = self._command.argv
        if Path(program).stem == "go" and "test" in arguments[:3]:
            raise BuilderError("`go test` does not connect a test to standard input", fix=_GO_TEST_FIX)
        return self.interface

    def build_within(self, call: BuilderInput, seconds: float) -> Built:
        is_new, child = self._child is None, self._running()
        self._send({"request": thaw(call.request) if call.sliced else call.request})
        answer = self._receive(seconds)
        # Noise after an answer fails the next request, but there may be none. What is printed at exit is harmless.
        if is_new and (noise := _quoted(child.pipes.receive(_SECONDS_FOR_TRAILING_NOISE))):
            raise BuilderError(_NOISE, noise + child.stderr.tail(), _NOISE_FIX)
        stderr = child.stderr.tail()
        is_usual = answer.keys() == {"id", "body"} and isinstance(answer["body"], dict)
        if not is_usual and violation("builder-protocol", answer):
            message = "the builder's answer needs one of `body` (object or list), `error` and `unsupported` (strings)"
            raise BuilderError(message, _quoted(dumps(answer)) + stderr, _ANSWER_FIX)
        if answer.get("error"):
            raise BuilderError("the builder answered with an error", f"{stderr}{answer['error']}")
        if answer.get("body") is None:
            raise Unsupported(answer["unsupported"])
        only_messages = isinstance(answer["body"], list)
        body = {"messages": answer["body"]} if only_messages else answer["body"]
        return Built(decode_blocks(body), answer.get("url") or "", only_messages)

    def _encode(self, question: Json) -> bytes:
        """In ASCII, so that no harness has to get its input's encoding or line separators right."""
        line = dumps(question)
        return line if line.isascii() else json.dumps(question).encode()

    def _decode(self, line: bytes) -> Json | None:
        return decode_block(line.decode("utf-8-sig", errors="replace"))


def script_among(argv: Sequence[str], cwd: str | None = None) -> tuple[str, int] | None:
    """The last text file that a command names, as a place for a failure to point at."""
    files = (Path(cwd or "", word) for word in reversed(argv))
    return next(((str(file.absolute()), 1) for file in files if _is_script(file)), None)


def _is_script(file: Path) -> bool:
    """A compiled program is no place for an annotation."""
    try:
        if not file.is_file():
            return False
        with file.open("rb") as content:
            return b"\0" not in content.read(1024)
    except OSError:  # an argument may be too long for a name
        return False


def _quoted(line: bytes | None) -> str:
    """A line of stdout, as a failure shows it. Empty for a blank one, which is no noise."""
    text = (line or b"").decode(errors="replace").strip()
    return text and f"stdout: {text[:_LONGEST_QUOTE]}\n"
