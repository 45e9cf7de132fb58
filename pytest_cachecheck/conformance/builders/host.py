"""The process that `process.Hosted` starts: `python -m ...host MODULE:FUNCTION RAW TAKES`."""

import os
import sys

from ...errors import InputError
from ...jsonio import Json, dumps, loads
from ...wall_clock import clock_at
from . import BuilderError, BuilderInput, Hung, Timeout, Unsupported
from .function import Function
from .interface import Interface
from .loading import load_callable, load_raw

_BUFFER = 2**20


class _Host:
    def __init__(self, spec: str, raw: str, takes: str) -> None:
        self._interface = Interface.of(takes or None, None)
        self._spec = spec
        self._raw = raw
        self._builder: Function | None = None

    def answer(self, question: Json) -> bytes:
        body = b"null"
        answer = {"id": question["id"]}
        try:
            builder = self._builder = self._builder or self._load(question["clock"])
            answer["source"] = builder.source
            if "request" in question:
                call = BuilderInput(question["request"], question["continues"], question["clock"])
                body, answer["url"], answer["only_messages"] = builder.encoded(call, question["seconds"])
            else:
                answer |= {"takes": builder.interface.takes, "requires_system": builder.interface.requires_system}
        except InputError as error:
            answer["unusable"] = str(error)
        except Unsupported as reason:
            answer["unsupported"] = str(reason)
        except BuilderError as error:
            answer |= {
                "error": error.message,
                "output": error.output,
                "fix": error.fix,
                "hung": isinstance(error, Hung),
            }
        return b'%s,"body":%s}\n' % (dumps(answer).removesuffix(b"}"), body)  # the body is JSON already

    def _load(self, clock: float | None) -> Function:
        # On the real clock, a time that is read at import would differ across a restart only by chance.
        with clock_at(clock):
            return Function(load_callable(self._spec), load_raw(self._raw) or str, Timeout(), self._interface)


def main(spec: str, raw: str, takes: str) -> None:
    # The protocol keeps the real stdio to itself: whatever the builder prints, by any means, goes to stderr.
    questions, answers = os.fdopen(os.dup(0), "rb", _BUFFER), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    _import_time_machine()
    host = _Host(spec, raw, takes)
    with questions, answers:
        for line in questions:
            answer = host.answer(loads(line))
            sys.stderr.flush()
            answers.write(answer)
            answers.flush()


def _import_time_machine() -> None:
    """It imports pytest if it can, for a fixture's sake, which would take longer than the whole suite does."""
    sys.modules["pytest"] = None  # type: ignore[assignment]
    import time_machine  # noqa: F401

    del sys.modules["pytest"]


if __name__ == "__main__":
    main(*sys.argv[1:])
