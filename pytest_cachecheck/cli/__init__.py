"""The `pytest-cachecheck` command: picks a subcommand, and turns whatever goes wrong into an exit code.

Each subcommand is a module here with `configure(parser)` and `run(args, settings) -> int`. Only the chosen one is
imported, since start-up is most of what a small check costs.
"""

import argparse
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

_PROGRAM = "pytest-cachecheck"
_SUBCOMMANDS = {
    "check": "find caching faults in cassettes and logs",
    "conform": "run the conformance suite on a request builder",
    "replay": "work out hit ratio and cost for recorded traffic, and gate on them",
    "run": "run any command against the fake provider, and gate on what it sends",
    "serve": "run a fake provider that really caches, on loopback",
    "explain": "describe a rule, or list them all",
}
_EXIT_CODES = "exit codes: 0 clean, 1 failed, 2 unusable input or usage, 3 nothing was checked"
_OBJECTS_PER_COLLECTION = 200_000
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    # A check makes millions of objects and next to no cycles, so the collector need not look so often.
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        return _dispatch(list(sys.argv[1:] if argv is None else argv))
    except KeyboardInterrupt:
        return _INTERRUPTED
    finally:
        gc.set_threshold(*thresholds)


def script() -> NoReturn:
    """`main`, as a process."""
    exit_code = main()
    gc.freeze()  # or else Python searches all that a check leaves for cycles, several times, on its way out
    sys.exit(exit_code)


def _dispatch(argv: list[str]) -> int:
    # Imported here so that Ctrl-C is quiet during start-up too.
    from ..config import Settings, load_settings
    from ..errors import InputError
    from . import common, console

    console.prepare()
    name = argv[0] if argv and argv[0] in _SUBCOMMANDS else _help_or_complain(argv[:1])
    subcommand = import_module(f".{name}", __name__)
    parser = argparse.ArgumentParser(
        f"{_PROGRAM} {name}", description=_SUBCOMMANDS[name], epilog=_EXIT_CODES, allow_abbrev=False
    )
    subcommand.configure(parser)
    args = common.parse(parser, argv[1:])
    try:
        common.check_outputs(args, Settings())  # first, since even unusable settings are reported to the outputs
        settings = common.with_options(load_settings(), args)
        common.check_outputs(args, settings)
        exit_code: int = subcommand.run(args, settings)
    except InputError as error:
        return common.refuse(args, error)
    except BrokenPipeError:
        console.discard(sys.stdout)
        return _PIPE_CLOSED
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        if isinstance(error, OSError) and error.strerror:  # out of descriptors or disk, say, which is no bug
            return common.refuse(args, InputError(error.strerror))
        # Python would exit 1, which says that the requests are at fault. The error's own words may quote a prompt.
        message = f"internal error ({type(error).__name__}); please report it, with the traceback from PYTHONDEVMODE=1"
        return common.refuse(args, InputError(message))
    return exit_code


def _help_or_complain(first: list[str]) -> NoReturn:
    """Answer a first argument that names no subcommand."""
    from importlib.metadata import version

    from ..errors import unknown

    parser = argparse.ArgumentParser(
        _PROGRAM, description="Prove that requests to Claude use the prompt cache.", epilog=_EXIT_CODES
    )
    parser.add_argument("--version", action="version", version=f"{_PROGRAM} {version(_PROGRAM)}")
    listed = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, purpose in _SUBCOMMANDS.items():
        listed.add_parser(name, help=purpose)
    if first and not first[0].startswith("-"):
        parser.error(unknown("command", first[0], _SUBCOMMANDS))
    parser.parse_known_args(first)
    parser.error(f"start with a command: {', '.join(_SUBCOMMANDS)}")
