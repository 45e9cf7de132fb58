"""The process that `hosted.Hosted` starts: `python -m ...host MODULE:FUNCTION RAW TAKES`.

Each question and each answer is one line of JSON. A question with no call loads the builder. After a failure, the
questions that were sent ahead of their turn go unanswered.
"""

import gc
import os
import sys

from msgspec import Raw

from ..capture import watch
from ..errors import InputError
from ..jsonio import Json, dumps, loads_own
from ..wall_clock import clock_at
from . import BuilderError, BuilderInput, Timeout, Unsupported
from .answers import answer_for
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

    def answer(self, question: Json) -> Json:
        try:
            builder = self._builder = self._builder or self._load(question["clock"])
            if question["call"] is None:
                takes, requires_system = builder.interface.takes, builder.interface.requires_system
                return {"source": builder.source, "takes": takes, "requires_system": requires_system}
            body, url, only_messages = builder.encoded(BuilderInput(**question["call"]), question["seconds"])
        except InputError as error:
            return {"unusable": str(error)}
        except (Unsupported, BuilderError) as failure:
            return answer_for(failure)
        return {"body": Raw(body), "url": url, "only_messages": only_messages}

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
    gc.freeze()  # or else each restart ends with a search of all that was imported for cycles
    host = _Host(spec, raw, takes)
    answer: Json = {}
    with questions, answers, watch():  # the watch hooks the clients once for all the calls
        for question in map(loads_own, questions):
            if "error" in answer and "is_ahead" in question:
                continue
            answer = host.answer(question)
            sys.stderr.flush()
            answers.write(dumps(answer | {"id": question["id"], "logged": os.fstat(2).st_size}) + b"\n")
            answers.flush()


def _import_time_machine() -> None:
    """time-machine imports pytest if it can, for a fixture's sake, which takes longer than the whole suite does."""
    sys.modules["pytest"] = None  # type: ignore[assignment]
    import time_machine  # noqa: F401

    del sys.modules["pytest"]


if __name__ == "__main__":
    main(*sys.argv[1:])
