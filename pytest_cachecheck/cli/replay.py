"""`replay`: the hit ratio and cost of recorded traffic, what-ifs, and a gate."""

import argparse

from ..config import Settings
from ..costs.policies import POLICIES
from ..replay import Options, Reading, replay
from ..replay.report import extras
from ..words import count
from . import baseline, common
from .progress import counting


def configure(parser: argparse.ArgumentParser) -> None:
    common.add_paths(parser)
    common.add_builder_options(parser)
    parser.add_argument(
        "--builder-adds",
        action="append",
        default=[],
        metavar="WORDS",
        help="a part of a text that the builder adds and the application does not; may be repeated",
    )
    parser.add_argument(
        "--policy",
        type=policy_name,
        metavar="NAME",
        help=f"compare with another placement: {', '.join(POLICIES)} or all",
    )
    parser.add_argument("--min-hit-ratio", type=float, metavar="R", help="fail below this share, from 0 to 1")
    parser.add_argument(
        "--max-cost-increase",
        type=common.percentage,
        metavar="PERCENT",
        help="fail if the builder or the policy costs more than this over the recording",
    )
    parser.add_argument(
        "--by",
        action="append",
        default=[],
        metavar="FIELD",
        help="split the bill by this dotted path into each entry, not by agent; may be repeated",
    )
    parser.add_argument("--details", action="store_true", help="list conversations, and what was not as predicted")
    parser.add_argument("--html", metavar="FILE", help="also write a self-contained page")
    common.add_rule_options(parser)
    common.add_output_options(parser)
    baseline.add_options(parser)


def policy_name(argument: str) -> str:
    return argument.lower().replace("_", "-").replace(" ", "-")


def run(args: argparse.Namespace, settings: Settings) -> int:
    formats = common.formats_of(args)
    options = Options(
        builder=common.builder_of(args),
        builder_adds=tuple(args.builder_adds),
        policy=args.policy,
        min_hit_ratio=args.min_hit_ratio,
        max_cost_increase=args.max_cost_increase,
        by=tuple(args.by),
        details=args.details,
        lists_predictions="json" in formats,
        page=args.html is not None,
    )
    paths = common.paths_of(args, settings)
    if args.baseline or args.update_baseline or not options.builder:  # a builder is held to the recording instead
        baseline.prepare(args, settings, paths)
    with counting("replaying request") as progress:
        reading = Reading(shared_cache=args.shared_cache, progress=progress, all_cores=True)
        result = replay(paths, settings, options, mode=common.mode_of(args), reading=reading)
    result.report, admitted = baseline.apply(args, settings, result.report, paths)
    if args.baseline and (new := result.report.failures(settings.strict)):
        result.failures.append(f"the baseline does not admit {count(len(new), 'finding')}")
    if options.page:
        from ..replay.page import render_page

        common.save(args.html, "html", render_page(result, quotes=bool(args.quotes)), result.report)
    common.emit(args, result.report, extras(result, formats) + admitted)
    return result.exit_code
