"""Where a request came from: the line of the user's own code, and the generated example that it was running."""

import os
import sys
from functools import cache
from pathlib import Path
from types import FrameType

_NOT_THE_USERS = (Path(os.__file__).parent, Path(__file__).parents[1])


def calling_line() -> tuple[str, int] | None:
    """The innermost caller outside any library. A thread that runs library code alone has none."""
    frame: FrameType | None = sys._getframe(1)
    # Beyond pytest's own frames lies only the script that started it.
    while frame and frame.f_globals.get("__package__") != "_pytest":
        if _is_users(frame.f_code.co_filename):
            return frame.f_code.co_filename, frame.f_lineno
        frame = frame.f_back
    return None


def hypothesis_example() -> object:
    """What tells the example being run from the test's others. None outside Hypothesis, and in other threads."""
    control = sys.modules.get("hypothesis.control")
    return control.current_build_context() if control and control.currently_in_test_context() else None


@cache
def _is_users(filename: str) -> bool:
    path = Path(filename)
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return not (installed or filename.startswith("<") or any(map(path.is_relative_to, _NOT_THE_USERS)))
