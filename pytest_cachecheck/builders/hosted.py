"""A Python builder in a child process, so that it can exit, block or print without harm to this one."""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterable

from msgspec.structs import asdict

from ..errors import InputError
from ..jsonio import Json, dumps, loads
from . import BuilderError, BuilderInput, Built, Timeout
from .answers import built_from
from .command import Command
from .interface import Interface
from .process import OutOfProcess

_HOST_SECONDS = 2.0


class Hosted(OutOfProcess):
    def __init__(self, spec: str, raw: str, timeout: Timeout, interface: Interface) -> None:
        # -P: a stray json.py in the user's folder must not shadow what the host itself imports.
        argv = [sys.executable, "-P", "-m", f"{__package__}.host", spec, raw, ",".join(interface.takes or ())]
        super().__init__(Command(argv), timeout, interface)
        self._is_loaded = False
        self._read: Callable[[bytes], Json] = loads
        self._announced: deque[BuilderInput] = deque()

    def load(self, clock: float | None) -> Interface:
        if not self._is_loaded:
            started = time.monotonic()
            with self.timeout.attempt() as seconds:
                answer = self._ask(None, clock, seconds)
            self.timeout.startup, self._is_loaded = time.monotonic() - started, True
            self.source = answer["source"] and tuple(answer["source"])
            takes = answer["takes"] and tuple(answer["takes"])
            self.interface = Interface(takes, self.interface.input, answer["requires_system"])
        return self.interface

    def announce(self, calls: Iterable[BuilderInput]) -> None:
        self._announced = deque(calls)

    def build_within(self, call: BuilderInput, seconds: float) -> Built:
        if self._announced:
            self._announced.popleft()
        try:
            answer = self._ask(call, call.clock, seconds)
            return built_from(answer, self._running().stderr.tail() if "error" in answer else "")
        except (BuilderError, RecursionError):
            self._announced.clear()
            if self._unanswered:  # nobody will read the answers to the calls that were sent ahead
                self.close()
            raise

    def _ask(self, call: BuilderInput | None, clock: float | None, seconds: float) -> Json:
        self._read = call.read if call else loads
        if not self._unanswered:
            self._send({"call": call and asdict(call), "clock": clock, "seconds": seconds})
            # Taking turns with the host costs more than a short call does. The very first call has its own deadline.
            for later in () if self.timeout.slowest is None else self._announced:
                self._send({"call": asdict(later), "clock": later.clock, "seconds": seconds, "is_ahead": True})
        # The host's own deadline comes first, since it can show where the builder was stuck.
        answer = self._receive(seconds + _HOST_SECONDS)
        if "unusable" in answer:
            raise InputError(answer["unusable"])
        if "error" not in answer:
            self._running().stderr.start = answer["logged"]  # what this call wrote is no later call's
        return answer

    def _encode(self, question: Json) -> bytes:
        return dumps(question).replace(b"\n", b" ")  # sliced items keep the layout that they were stored in

    def _decode(self, line: bytes) -> Json | None:
        try:
            return self._read(line)
        except ValueError:
            return None
