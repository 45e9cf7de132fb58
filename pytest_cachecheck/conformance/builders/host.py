"""The process that `hosted.Hosted` starts: `python -m ...host MODULE:FUNCTION RAW TAKES`."""

import os
import sys
from collections.abc import Iterator
from time import monotonic

from msgspec import Raw

from ...capture import watch
from ...errors import InputError
from ...jsonio import Json, dumps, loads
from ...wall_clock import clock_at
from . import BuilderError, BuilderInput, Hung, Timeout, Unsupported
from .function import Function
from .host_lines import divided, joined
from .interface import Interface
from .loading import load_callable, load_raw

_BUFFER = 2**20
_BATCH_SECONDS = 0.25
"""After this long the rest of a batch is left unanswered, so that one deadline serves for one call or for many."""


class _Host:
    def __init__(self, spec: str, raw: str, takes: str) -> None:
        self._interface = Interface.of(takes or None, None)
        self._spec = spec
        self._raw = raw
        self._builder: Function | None = None

    def answer(self, question: Json, calls: list[bytes]) -> bytes:
        try:
            builder = self._builder = self._builder or self._load(question["clock"])
            with watch():  # so that the clients are hooked once for all the calls
                answers = list(map(dumps, _answers(builder, calls, question["seconds"])))
        except InputError as error:
            return joined({"id": question["id"], "unusable": str(error)}, [])
        interface = {"takes": builder.interface.takes, "requires_system": builder.interface.requires_system}
        return joined({"id": question["id"], "source": builder.source, **interface}, answers)

    def _load(self, clock: float | None) -> Function:
        # On the real clock, a time that is read at import would differ across a restart only by chance.
        with clock_at(clock):
            return Function(load_callable(self._spec), load_raw(self._raw) or str, Timeout(), self._interface)


def _answers(builder: Function, calls: list[bytes], seconds: float) -> Iterator[Json]:
    """Up to the first failure."""
    end = monotonic() + _BATCH_SECONDS
    for call in calls:
        try:
            body, url, only_messages = builder.encoded(BuilderInput(**loads(call)), seconds)
            yield {"body": Raw(body), "url": url, "only_messages": only_messages}
        except Unsupported as reason:
            yield {"unsupported": str(reason)}
        except BuilderError as error:
            yield {"error": error.message, "output": error.output, "fix": error.fix, "hung": isinstance(error, Hung)}
            return
        if monotonic() > end:
            return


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
            answer = host.answer(*divided(line))
            sys.stderr.flush()
            answers.writelines((answer, b"\n"))
            answers.flush()


def _import_time_machine() -> None:
    """It imports pytest if it can, for a fixture's sake, which would take longer than the whole suite does."""
    sys.modules["pytest"] = None  # type: ignore[assignment]
    import time_machine  # noqa: F401

    del sys.modules["pytest"]


if __name__ == "__main__":
    main(*sys.argv[1:])
