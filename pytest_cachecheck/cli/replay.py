"""`replay`: the hit ratio and cost of recorded traffic, what-ifs, and a gate."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from time import monotonic

from ..config import Settings
from ..replay import Options, replay
from ..replay.policies import POLICIES
from ..replay.report import extras
from . import common

_QUIET_SECONDS, _REDRAW_SECONDS = 1.0, 0.1


def configure(parser: argparse.ArgumentParser) -> None:
    common.add_paths(parser)
    common.add_builder_options(parser)
    parser.add_argument(
        "--policy",
        type=policy_name,
        metavar="NAME",
        help=f"compare with another placement: {', '.join(POLICIES)} or all",
    )
    parser.add_argument("--min-hit-ratio", type=float, metavar="R", help="fail below this share, from 0 to 1")
    parser.add_argument(
        "--max-cost-increase",
        type=percentage,
        metavar="PERCENT",
        help="fail if the builder or the policy costs more than this over the recording",
    )
    parser.add_argument(
        "--by", metavar="FIELD", help="split the bill by this dotted path into each entry, not by agent"
    )
    parser.add_argument("--shared-cache", action="store_true", help="merge the files by time, under one cache")
    parser.add_argument("--html", metavar="FILE", help="also write a self-contained page")
    common.add_rule_options(parser)
    common.add_output_options(parser)


def policy_name(argument: str) -> str:
    return argument.lower().replace("_", "-").replace(" ", "-")


def percentage(argument: str) -> float:
    return float(argument.removesuffix("%"))


def run(args: argparse.Namespace, settings: Settings) -> int:
    options = Options(
        builder=common.builder_of(args),
        policy=args.policy,
        min_hit_ratio=args.min_hit_ratio,
        max_cost_increase=args.max_cost_increase,
        shared_cache=args.shared_cache,
        by=args.by,
        page=args.html is not None,
    )
    paths = common.paths_of(args, settings)
    with _progress() as progress:
        result = replay(paths, settings, options, mode=common.mode_of(args), progress=progress)
    if options.page:
        from ..replay.page import render_page

        common.save(args.html, "html", render_page(result, quotes=bool(args.quotes)), result.report)
    common.emit(args, result.report, extras(result, {args.format, *(format for format, _ in args.save)}))
    return result.exit_code


@contextmanager
def _progress() -> Iterator[Callable[[], None] | None]:
    """A running count on a terminal, once the run proves long. It is wiped at the end."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield None
        return
    seen, due, line = count(1), monotonic() + _QUIET_SECONDS, ""

    def advance() -> None:
        nonlocal due, line
        number = next(seen)
        if (now := monotonic()) >= due:
            due, line = now + _REDRAW_SECONDS, f"replaying request {number:,}"
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        yield advance
    finally:
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
