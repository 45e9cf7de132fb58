"""The process that `hosted.Hosted` starts: `python -m ...host MODULE:FUNCTION RAW TAKES`.

A question is one line: a head, and then each of its calls after a tab. Each call's answer is a line of its own, sent
at once, so that a crash or a hang is seen at the call that caused it. A question with no call loads the builder.
"""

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
from .additions import has_repeats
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

    def answers(self, question: Json, calls: list[bytes]) -> Iterator[Json]:
        try:
            builder = self._builder = self._builder or self._load(question["clock"])
            if calls:
                yield from _answers(builder, calls, question["seconds"])
            else:
                takes, requires_system = builder.interface.takes, builder.interface.requires_system
                yield {"source": builder.source, "takes": takes, "requires_system": requires_system}
        except InputError as error:
            yield {"unusable": str(error)}

    def _load(self, clock: float | None) -> Function:
        # On the real clock, a time that is read at import would differ across a restart only by chance.
        with clock_at(clock):
            return Function(load_callable(self._spec), load_raw(self._raw) or str, Timeout(), self._interface)


def _answers(builder: Function, calls: list[bytes], seconds: float) -> Iterator[Json]:
    """Up to one that says `stopped`."""
    with watch():  # so that the clients are hooked once for all the calls
        for call in calls:
            started = monotonic()
            answer = _answer(builder, BuilderInput(**loads(call)), seconds, len(calls) > 1)
            if monotonic() - started > seconds / 4:  # the calls after it may be due a longer timeout
                answer["stopped"] = True
            yield answer
            if answer.get("stopped"):
                return


def _answer(builder: Function, call: BuilderInput, seconds: float, is_one_of_many: bool) -> Json:
    given = is_one_of_many and dumps(call.request)  # now, since the builder may edit it
    try:
        body, url, only_messages = builder.encoded(call, seconds)
    except Unsupported as reason:
        return {"unsupported": str(reason)}
    except BuilderError as error:
        hung = isinstance(error, Hung)
        return {"error": error.message, "output": error.output, "fix": error.fix, "hung": hung, "stopped": True}
    # It is about to be asked again without the repeats, and if it keeps state it must not have gone on meanwhile.
    try:
        stopped = bool(given and has_repeats(given, body))
    except RecursionError:  # which whoever reads the answer reports
        stopped = True
    return {"body": Raw(body), "url": url, "only_messages": only_messages, "stopped": stopped}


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
            head, *calls = line.split(b"\t")
            question = loads(head)
            for answer in host.answers(question, calls):
                sys.stderr.flush()
                answers.write(dumps(answer | {"id": question["id"]}) + b"\n")
                answers.flush()


def _import_time_machine() -> None:
    """It imports pytest if it can, for a fixture's sake, which would take longer than the whole suite does."""
    sys.modules["pytest"] = None  # type: ignore[assignment]
    import time_machine  # noqa: F401

    del sys.modules["pytest"]


if __name__ == "__main__":
    main(*sys.argv[1:])
