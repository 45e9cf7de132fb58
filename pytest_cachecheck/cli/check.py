"""`check`: judge recordings, against a baseline if there is one."""

import argparse
import os
from pathlib import Path

import msgspec

from ..config import RuleChoices, Settings
from ..engine.files import check_paths
from ..errors import InputError
from ..model import Problem, Report
from ..render import NO_EXTRAS, Extras
from ..render.text import count
from ..rules import Mode
from . import common, outputs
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
    parser.add_argument("--baseline", metavar="FILE", help="admit the known findings in FILE, and fail on new ones")
    parser.add_argument("--update-baseline", action="store_true", help="write today's findings to the baseline")


def run(args: argparse.Namespace, settings: Settings) -> int:
    paths = common.paths_of(args, settings)
    if settings.baseline and not args.baseline:
        args.baseline = common.from_settings(settings.baseline, settings)
    if args.update_baseline and not args.baseline:
        raise InputError("--update-baseline needs --baseline FILE, or `baseline` in [tool.cachecheck]")
    if args.update_baseline:
        with common.saving_nothing_if_refused(args):
            _check_replaceable(args.baseline, paths)
    mode = common.mode_of(args)
    with counting("checking request") as progress:
        report = check_paths(
            paths, settings, mode, skip_unrelated=args.skip_unrelated, progress=progress, all_cores=True
        )
    extras = NO_EXTRAS
    if args.baseline:
        try:
            report, extras = _against_baseline(args.baseline, report, paths, settings, mode, args.update_baseline)
        except InputError as error:
            report.problems.append(Problem.of(error))
    common.emit(args, report, extras)
    if args.skip_unrelated and not report.requests and not report.problems:
        return 0
    return report.exit_code(settings.strict)


def _check_replaceable(baseline: str, paths: list[str]) -> None:
    from ..engine.baseline import Baseline

    if outputs.is_among(baseline, paths):
        raise InputError("cannot write the baseline: it would replace a recording", baseline)
    if os.path.lexists(os.path.realpath(baseline)) and not Path(baseline).is_file():  # saving renames a draft over it
        raise InputError("cannot write the baseline: it is not a regular file", baseline)
    Baseline.load(baseline, missing_ok=True)


def _against_baseline(
    file: str, report: Report, paths: list[str], settings: Settings, mode: Mode, update: bool
) -> tuple[Report, Extras]:
    from ..engine.baseline import Baseline

    baseline = Baseline.load(file, missing_ok=update)
    chosen = RuleChoices(mode.select, mode.ignore)
    stale = baseline.stale(report, paths, lambda path, rule: settings.choices_for(path).then(chosen).allows(rule))
    if update and report.requests:
        added = len(baseline.admit(report).findings)
        baseline = baseline.updated(report, stale)
        baseline.save()
        notes = [f"updated {file}: {added:,} added, {len(stale):,} removed, {len(baseline.entries):,} in all"]
        stale = []
    else:
        notes = [f"{entry.as_stale_in(file)}; --update-baseline removes it" for entry in stale]
    remaining = baseline.admit(report)
    admitted = len(report.findings) - len(remaining.findings)
    data = {"file": file, "admitted": admitted, "stale": msgspec.to_builtins(stale)}
    left_out = (f"admitted by the baseline: {count(admitted, 'finding')}",) if admitted else ()
    return remaining, Extras(notes=tuple(notes), left_out=left_out, json={"baseline": data})
