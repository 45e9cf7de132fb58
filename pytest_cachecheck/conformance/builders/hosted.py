"""A Python builder in a process of our making, where it can exit, block or print without taking us along."""

import sys
import time
from collections import deque
from collections.abc import Callable
from threading import Event

from msgspec.structs import asdict

from ...errors import InputError
from ...jsonio import Json, dumps, loads
from . import BuilderError, BuilderInput, Built, Hung, Timeout, Unsupported
from .command import Command
from .interface import Interface
from .process import Child, OutOfProcess

_HOST_SECONDS = 2.0
_SEND_SECONDS = 0.05


class Hosted(OutOfProcess):
    _most_lines_waiting = 0  # no limit, since the host says only what it is asked

    def __init__(self, spec: str, raw: str, timeout: Timeout, interface: Interface) -> None:
        # -P: a stray json.py in the user's folder must not shadow what the host itself imports.
        argv = [sys.executable, "-P", "-m", f"{__package__}.host", spec, raw, ",".join(interface.takes or ())]
        super().__init__(Command(argv), timeout, interface)
        self._is_loaded = False
        self._expected: deque[BuilderInput] = deque()
        """The calls that the host has been given, and whose answers are still to be read."""
        self._read: Callable[[bytes], Json] = loads

    def load(self, clock: float | None) -> Interface:
        if not self._is_loaded:
            started = time.monotonic()
            with self.timeout.attempt() as seconds:
                self._ask([], clock, seconds)
                answer = self._host_answer(loads, seconds)
            self.timeout.startup, self._is_loaded = time.monotonic() - started, True
            self.source = answer["source"] and tuple(answer["source"])
            takes = answer["takes"] and tuple(answer["takes"])
            self.interface = Interface(takes, self.interface.input, answer["requires_system"])
        return self.interface

    def expect(self, calls: list[BuilderInput]) -> None:
        """The host then works while this process does. The first calls go alone, to time the builder."""
        if len(calls) > 1 and self.timeout.slowest is not None:
            # The thread that writes must have its turn now.
            self._ask(calls, calls[0].clock, self.timeout.seconds).wait(_SEND_SECONDS)

    def build_within(self, call: BuilderInput, seconds: float) -> Built:
        if not (self._expected and self._expected[0] is call):
            self._ask([call], call.clock, seconds)
        self._expected.popleft()
        answer = self._host_answer(call.read, seconds)
        if answer.get("stopped"):
            self._expected.clear()
        if "error" in answer:
            output = self._running().stderr() + answer["output"]
            raise (Hung if answer["hung"] else BuilderError)(answer["error"], output, answer["fix"])
        if "unsupported" in answer:
            raise Unsupported(answer["unsupported"])
        return Built(answer["body"], answer["url"], answer["only_messages"])

    def _ask(self, calls: list[BuilderInput], clock: float | None, seconds: float) -> Event:
        if self._expected:  # their answers would be taken for noise
            self.close()
        self._running().stderr()  # what earlier calls wrote is not theirs
        self._expected = deque(calls)
        return self._send({"calls": calls, "clock": clock, "seconds": seconds})

    def _host_answer(self, read: Callable[[bytes], Json], seconds: float) -> Json:
        self._read = read
        # The host's own deadline comes first, since it can show where the builder was stuck.
        answer = self._receive(seconds + _HOST_SECONDS)
        if "unusable" in answer:
            raise InputError(answer["unusable"])
        return answer

    def _stop(self, child: Child, *, gently: bool) -> tuple[int, str]:
        self._expected.clear()
        return super()._stop(child, gently=gently)

    def _encode(self, question: Json) -> bytes:
        calls = map(asdict, question.pop("calls"))
        # Sliced items keep the layout that they were stored in.
        return b"\t".join(dumps(it).replace(b"\n", b" ").replace(b"\t", b" ") for it in (question, *calls))

    def _decode(self, line: bytes) -> Json | None:
        try:
            return self._read(line)
        except ValueError:
            return None
