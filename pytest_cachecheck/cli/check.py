"""`check`: judge recordings, against a baseline if there is one."""

import argparse

from ..config import Settings
from ..engine.files import Reading, check_paths
from . import baseline, common
from .progress import counting


def configure(parser: argparse.ArgumentParser) -> None:
    common.add_paths(parser)
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    parser.add_argument(
        "--skip-unrelated",
        action="store_true",
        help="pass over named files that are not recordings, and pass if none holds a request; for hooks",
    )
    common.add_rule_options(parser)
    common.add_output_options(parser)
    baseline.add_options(parser)


def run(args: argparse.Namespace, settings: Settings) -> int:
    paths = common.paths_of(args, settings)
    baseline.prepare(args, settings, paths)
    mode = common.mode_of(args)
    with counting("checking request") as progress:
        reading = Reading(
            shared_cache=args.shared_cache, skip_unrelated=args.skip_unrelated, progress=progress, all_cores=True
        )
        report = check_paths(paths, settings, mode, reading)
    report, extras = baseline.apply(args, settings, report, paths)
    common.emit(args, report, extras)
    if args.skip_unrelated and not report.requests and not report.problems:
        return 0
    return report.exit_code(settings.strict)
