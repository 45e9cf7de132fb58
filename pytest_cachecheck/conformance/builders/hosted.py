"""A Python builder in a process of our making, where it can exit, block or print without taking us along."""

import sys
import time
from collections import deque

from msgspec.structs import asdict

from ...errors import InputError
from ...jsonio import Json, dumps
from . import BuilderError, BuilderInput, Built, Hung, Timeout, Unsupported
from .command import Command
from .host_lines import divided, joined
from .interface import Interface
from .process import OutOfProcess

_HOST_SECONDS = 2.0
_SEND_SECONDS = 0.05


class Hosted(OutOfProcess):
    def __init__(self, spec: str, raw: str, timeout: Timeout, interface: Interface) -> None:
        # -P: a stray json.py in the user's folder must not shadow what the host itself imports.
        argv = [sys.executable, "-P", "-m", f"{__package__}.host", spec, raw, ",".join(interface.takes or ())]
        super().__init__(Command(argv), timeout, interface)
        self._is_loaded = False
        self._expected: list[BuilderInput] = []
        """A batch that the host is working on."""
        self._ready: deque[tuple[BuilderInput, bytes]] = deque()
        """The calls of the last batch, with their answers."""
        self._lost: tuple[BuilderInput, BuilderError] | None = None
        """The last call of a batch that ended the process, and how it ended."""

    def load(self, clock: float | None) -> Interface:
        if not self._is_loaded:
            started = time.monotonic()
            with self.timeout.attempt() as seconds:
                answer = self._ask_host([], clock, seconds)
            self.timeout.startup, self._is_loaded = time.monotonic() - started, True
            takes = answer["takes"] and tuple(answer["takes"])
            self.interface = Interface(takes, self.interface.input, answer["requires_system"])
        return self.interface

    def expect(self, calls: list[BuilderInput]) -> None:
        """Passing a message costs more than most builders do. The first call goes alone, to time the builder."""
        self._collect(self.timeout.seconds)
        if len(calls) > 1 and self.timeout.slowest is not None:
            self._expected = calls
            # The thread that writes must have its turn now, for the host to work while this one does.
            self._send({"calls": calls, "clock": calls[0].clock, "seconds": self.timeout.seconds}).wait(_SEND_SECONDS)

    def build_within(self, call: BuilderInput, seconds: float) -> Built:
        self._collect(seconds)
        if self._ready and self._ready[0][0] is call:
            text = self._ready.popleft()[1]
        else:
            self._running().stderr()  # what earlier calls wrote is not this one's
            (text,) = self._ask_host([call], call.clock, seconds)["answers"]
        answer = call.read(text)
        if "error" in answer:
            output = self._running().stderr() + answer["output"]
            raise (Hung if answer["hung"] else BuilderError)(answer["error"], output, answer["fix"])
        if self._lost and self._lost[0] is call:
            raise self._lost[1]  # it did not happen again, but it happened
        if "unsupported" in answer:
            raise Unsupported(answer["unsupported"])
        return Built(answer["body"], answer["url"], answer["only_messages"])

    def _collect(self, seconds: float) -> None:
        if calls := self._expected:
            self._expected = []
            try:
                self._ready = deque(zip(calls, self._host_answer(seconds)["answers"], strict=False))
            except BuilderError as error:  # they are asked again one by one, which shows the one at fault
                self._lost = calls[-1], error

    def _ask_host(self, calls: list[BuilderInput], clock: float | None, seconds: float) -> Json:
        self._send({"calls": calls, "clock": clock, "seconds": seconds})
        return self._host_answer(seconds)

    def _host_answer(self, seconds: float) -> Json:
        # The host's own deadline comes first, since it can show where the builder was stuck.
        answer = self._receive(seconds + _HOST_SECONDS)
        if "unusable" in answer:
            raise InputError(answer["unusable"])
        self.source = answer["source"] and tuple(answer["source"])
        return answer

    def _encode(self, question: Json) -> bytes:
        calls = [dumps(asdict(call)) for call in question.pop("calls")]
        return joined(question, calls)

    def _decode(self, line: bytes) -> Json | None:
        try:
            head, answers = divided(line)
        except ValueError:
            return None
        return head | {"answers": answers}
