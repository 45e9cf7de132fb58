"""The process that `process.Hosted` starts: `python -m ...host MODULE:FUNCTION RAW`."""

import os
import sys

from ..errors import InputError
from ..jsonio import dumps, loads
from .builder import BuilderError, Call, Hung, Json, Patience, Unsupported
from .function import Function
from .loading import load_callable, load_raw


def main(spec: str, raw: str) -> None:
    # The protocol keeps the real stdio to itself: whatever the builder prints, by any means, goes to stderr.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    _import_time_machine()
    builder = None
    with requests, answers:
        for line in requests:
            asked = loads(line)
            try:
                builder = builder or Function(load_callable(spec), load_raw(raw) or str, Patience())
                answer = _answer(builder, asked) | {"source": builder.source}
            except InputError as error:
                answer = {"unusable": str(error)}
            sys.stderr.flush()
            answers.write(dumps({"id": asked["id"], **answer}) + b"\n")
            answers.flush()


def _import_time_machine() -> None:
    """It imports pytest if it can, for a fixture's sake, which would take longer than the whole suite does."""
    sys.modules["pytest"] = None  # type: ignore[assignment]
    import time_machine  # noqa: F401

    del sys.modules["pytest"]


def _answer(builder: Function, asked: Json) -> Json:
    try:
        built = builder.build_within(Call(asked["request"], asked["continues"], asked["clock"]), asked["seconds"])
    except Unsupported as reason:
        return {"unsupported": str(reason)}
    except BuilderError as error:
        return {"error": error.message, "output": error.output, "hung": isinstance(error, Hung)}
    return {"body": built.body, "url": built.url}


if __name__ == "__main__":
    main(*sys.argv[1:])
