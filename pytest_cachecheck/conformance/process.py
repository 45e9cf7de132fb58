"""A builder in another process, spoken to in the protocol of schemas/builder-protocol.schema.json."""

import json
import os
import sys
import time

from ..bundled import violation
from ..errors import InputError
from ..jsonio import dumps
from .builder import Builder, BuilderError, Built, Call, Hung, Json, Patience, Unsupported
from .child import Child
from .command import Command
from .raw import decode_block, decode_blocks

_SECONDS_AFTER_NOISE = 1.0
_HOST_SECONDS = 2.0
_NOISE_SHOWN = 400
_NOISE = "the builder wrote something other than its answer to stdout"


class Process(Builder):
    """Starts on the first request, and again after a crash or a hang."""

    def __init__(self, command: Command, patience: Patience) -> None:
        super().__init__(patience)
        self._command = command
        self._child: Child | None = None
        self._hash_seed = 1
        self._requests = 0

    def restart(self) -> None:
        self.close()
        self._hash_seed += 1

    def close(self) -> None:
        if self._child:
            self._stop(self._child, gently=True)

    def build_within(self, call: Call, seconds: float) -> Built:
        answer = self._ask({"request": call.request}, seconds)
        return Built(decode_blocks(answer["body"]), answer.get("url", ""))

    def _ask(self, fields: Json, seconds: float) -> Json:
        """The answer, which has a body."""
        if self._child is None:
            seed = {"PYTHONHASHSEED": str(self._hash_seed)}
            self._child = Child(self._command, os.environ | seed | self._command.env)
        child = self._child
        self._requests += 1
        request_id = str(self._requests)
        child.send(self._encoded({"protocol": 1, "id": request_id, **fields}) + b"\n")
        answer = self._answer_to(request_id, child, seconds)
        stderr = child.stderr()
        if not isinstance(answer.get("body"), dict) or answer.keys() & {"error", "unsupported", "url"}:
            self._refuse_unless_built(answer, stderr)
        return answer

    def _encoded(self, question: Json) -> bytes:
        """As ASCII, so that no harness has to get its input's encoding or line separators right."""
        line = dumps(question)
        return line if line.isascii() else json.dumps(question).encode()

    def _refuse_unless_built(self, answer: Json, stderr: str) -> None:
        if error := violation("builder-protocol", answer):
            message = "the builder's answer needs one of `body` (an object), `error` and `unsupported` (strings)"
            raise BuilderError(message, f"{error.message[:_NOISE_SHOWN]}\n{stderr}")
        if answer.get("error"):
            raise BuilderError("the builder answered with an error", f"{stderr}{answer['error']}")
        if answer.get("body") is None:
            raise Unsupported(answer["unsupported"])

    def _answer_to(self, request_id: str, child: Child, seconds: float) -> Json:
        """Reads on past noise, so that the next request finds the process in step."""
        deadline = time.monotonic() + seconds
        noise = ""
        while line := child.receive(deadline - time.monotonic()):
            text = line.decode("utf-8-sig", errors="replace").strip()
            answer = decode_block(text)
            if answer is not None and answer.get("id") == request_id:
                if noise:
                    raise BuilderError(_NOISE, noise + child.stderr())
                return answer
            if text and not noise:
                noise = f"stdout: {text[:_NOISE_SHOWN]}\n"
                deadline = min(deadline, time.monotonic() + _SECONDS_AFTER_NOISE)

        status, stderr = self._stop(child, gently=line is not None)
        if line is None:
            raise Hung(_NOISE if noise else "the builder did not answer in time (does it flush?)", noise + stderr)
        raise BuilderError(f"the builder exited with status {status} before it answered", noise + stderr)

    def _stop(self, child: Child, *, gently: bool) -> tuple[int, str]:
        self._child = None
        return child.stop(gently=gently)


class Hosted(Process):
    """A Python builder in a process of our making, where it can exit, block or print without taking us along."""

    def __init__(self, spec: str, raw: str, patience: Patience) -> None:
        # -P: a stray json.py in the user's folder must not shadow what the host itself imports.
        super().__init__(Command([sys.executable, "-P", "-m", f"{__package__}.host", spec, raw]), patience)

    def build_within(self, call: Call, seconds: float) -> Built:
        fields = {"request": call.request, "continues": call.continues, "clock": call.clock, "seconds": seconds}
        # The host's own deadline comes first, since it can show where the builder was stuck.
        answer = self._ask(fields, seconds + _HOST_SECONDS)
        return Built(answer["body"], answer.get("url", ""))

    def _encoded(self, question: Json) -> bytes:
        return dumps(question)

    def _refuse_unless_built(self, answer: Json, stderr: str) -> None:
        if "unusable" in answer:
            raise InputError(answer["unusable"])
        if answer.get("source"):
            self.source = tuple(answer["source"])
        if "error" in answer:
            raise (Hung if answer["hung"] else BuilderError)(answer["error"], stderr + answer["output"])
        if "unsupported" in answer:
            raise Unsupported(answer["unsupported"])
