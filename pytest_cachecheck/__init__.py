"""Prove that requests to Claude use the prompt cache.

pytest imports this package at every start, so each public name is loaded on first use.
It holds no `assert` statement, hence PYTEST_DONT_REWRITE: importing it before pytest does raises no warning.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .assertions import assert_cacheable as assert_cacheable
    from .assertions import assert_final_message_marked as assert_final_message_marked
    from .assertions import assert_max_breakpoints as assert_max_breakpoints
    from .assertions import assert_replay as assert_replay
    from .assertions import assert_stable_prefix as assert_stable_prefix
    from .assertions import check as check
    from .builders.command import Command as Command
    from .errors import InputError as InputError
    from .recording.cassettes import vcr_config as vcr_config
    from .reference import place_breakpoints as place_breakpoints

_HOMES = {
    "Command": ".builders.command",
    "InputError": ".errors",
    "assert_cacheable": ".assertions",
    "assert_final_message_marked": ".assertions",
    "assert_max_breakpoints": ".assertions",
    "assert_replay": ".assertions",
    "assert_stable_prefix": ".assertions",
    "check": ".assertions",
    "place_breakpoints": ".reference",
    "vcr_config": ".recording.cassettes",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
