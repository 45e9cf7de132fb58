"""The way in to any builder.

with open_builder(target) as builder:
    body = builder.build(Call(request)).body  # raises Unsupported or BuilderError
"""

from collections.abc import Callable
from typing import TypeAlias

from ..errors import InputError
from .builder import Builder, Unsupported
from .command import Command
from .loading import RAW_TYPES, load_raw
from .patience import DEFAULT_TIMEOUT, Patience
from .raw import RawType

__all__ = ["Target", "Unsupported", "open_builder"]

Target: TypeAlias = Callable[..., object] | Command | str
"""A function, a program, or `MODULE:FUNCTION`, which gets a process of its own."""


def open_builder(target: Target, *, raw: RawType | str = str, timeout: float | None = None) -> Builder:
    """`raw` is the type of a Python builder's raw blocks; for `MODULE:FUNCTION`, give it by name too."""
    patience = Patience(timeout or (target.timeout if isinstance(target, Command) else None) or DEFAULT_TIMEOUT)
    if callable(target):
        from .function import Function

        return Function(target, (load_raw(raw) if isinstance(raw, str) else raw) or str, patience)

    from .process import Hosted, Process

    if isinstance(target, Command):
        return Process(target, patience)
    if isinstance(target, str):
        return Hosted(target, _name_of(raw), patience)
    raise InputError(f"a builder is a function or a Command, not a {type(target).__name__}")


def _name_of(raw: RawType | str) -> str:
    name = raw if isinstance(raw, str) else next((name for name, it in RAW_TYPES.items() if it is raw), None)
    if name is None:
        raise InputError("for a builder that is given as MODULE:FUNCTION, give `raw` in that form too")
    return name
