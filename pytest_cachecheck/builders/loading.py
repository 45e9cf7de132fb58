"""From `MODULE:FUNCTION` on a command line to the function."""

import sys
from collections.abc import Callable
from importlib import import_module
from operator import attrgetter
from pathlib import Path

from ..errors import InputError, unknown
from .raw import RawType

RAW_TYPES: dict[str, RawType] = {"str": str, "bytes": bytes, "none": None}


def load_callable(spec: str) -> Callable[..., object]:
    """Import `package.module:name` from the current folder, or `path/to/file.py:name` from the file's own."""
    module_name, _, name = spec.rpartition(":")
    if not module_name or not name:
        raise InputError(f"{spec!r} is not MODULE:FUNCTION, such as myapp.llm:build_request")
    folders = [Path.cwd()]
    if module_name.endswith(".py"):
        path = Path(module_name).resolve()
        folders, module_name = [path.parent, *folders], path.stem
    sys.path[:0] = [str(folder) for folder in folders if str(folder) not in sys.path[:2]]
    try:
        module = import_module(module_name)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot import {module_name!r}: {type(error).__name__}: {error}") from None
    try:
        found: object = attrgetter(name)(module)
    except AttributeError:
        functions = [key for key, value in vars(module).items() if callable(value)]
        raise InputError(f"{module_name}: {unknown('function', name, functions)}") from None
    if not callable(found):
        raise InputError(f"{spec} is a {type(found).__name__}, which cannot be called")
    return found


def load_raw(spec: str) -> RawType:
    if spec not in RAW_TYPES and ":" not in spec:
        raise InputError(unknown("raw type", spec, [*RAW_TYPES, "MODULE:FUNCTION"]))
    return RAW_TYPES[spec] if spec in RAW_TYPES else load_callable(spec)
