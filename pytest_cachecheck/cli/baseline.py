"""`--baseline` and `--update-baseline`, for every subcommand that takes them."""

import argparse
import os
from pathlib import Path

import msgspec

from ..config import RuleChoices, Settings
from ..errors import InputError
from ..model import Problem, Report
from ..render import NO_EXTRAS, Extras
from ..words import count
from . import common, outputs


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--baseline", metavar="FILE", help="admit what FILE already has, and fail on what is new")
    parser.add_argument("--update-baseline", action="store_true", help="write today's results to the baseline")


def prepare(args: argparse.Namespace, settings: Settings, recordings: list[str]) -> None:
    """Let the setting stand in for the option, and refuse an update that would replace another file."""
    if settings.baseline and not args.baseline:
        args.baseline = common.from_settings(settings.baseline, settings)
    if args.update_baseline and not args.baseline:
        raise InputError("--update-baseline needs --baseline FILE, or `baseline` in [tool.cachecheck]")
    if args.update_baseline:
        with common.saving_nothing_if_refused(args):
            _check_replaceable(args.baseline, recordings)


def _check_replaceable(baseline: str, recordings: list[str]) -> None:
    from ..engine.baseline import Baseline

    if outputs.is_among(baseline, recordings):
        raise InputError("cannot write the baseline: it would replace a recording", baseline)
    if os.path.lexists(os.path.realpath(baseline)) and not Path(baseline).is_file():  # saving renames a draft over it
        raise InputError("cannot write the baseline: it is not a regular file", baseline)
    Baseline.load(baseline, missing_ok=True)


def apply(args: argparse.Namespace, settings: Settings, report: Report, paths: list[str]) -> tuple[Report, Extras]:
    """The report without the findings that the baseline admits, after any update. `paths` are those that were read."""
    try:
        return _against_baseline(args, settings, report, paths) if args.baseline else (report, NO_EXTRAS)
    except InputError as error:
        report.problems.append(Problem.of(error))
        return report, NO_EXTRAS


def _against_baseline(
    args: argparse.Namespace, settings: Settings, report: Report, paths: list[str]
) -> tuple[Report, Extras]:
    from ..engine.baseline import Baseline, under_lasting_names

    file, mode = args.baseline, common.mode_of(args)
    baseline = Baseline.load(file, missing_ok=args.update_baseline)
    chosen = RuleChoices(mode.select, mode.ignore)
    lasting = under_lasting_names(report)
    stale = baseline.stale(lasting, paths, lambda path, rule: settings.choices_for(path).then(chosen).allows(rule))
    if args.update_baseline and (report.requests or report.findings):
        added = len(baseline.admit(lasting).findings)
        baseline = baseline.updated(lasting, stale)
        baseline.save()
        notes = [f"updated {file}: {added:,} added, {len(stale):,} removed, {len(baseline.entries):,} in all"]
        stale = []
    else:
        by_file = {
            (baseline.spell(it.file), it.rule, it.fault) for it in report.findings if it.file in report.log_paths
        }
        stale = [entry for entry in stale if entry.key not in by_file]
        notes = [f"{entry.as_stale_in(file)}; --update-baseline removes it" for entry in stale]
    new = {*baseline.admit(lasting).findings}
    # An earlier version named a log's entry after its file.
    still_new = [it for it, renamed in zip(report.findings, lasting.findings, strict=True) if renamed in new]
    remaining = baseline.admit(msgspec.structs.replace(report, findings=still_new))
    admitted = len(report.findings) - len(remaining.findings)
    data = {"file": file, "admitted": admitted, "stale": msgspec.to_builtins(stale)}
    left_out = (f"admitted by the baseline: {count(admitted, 'finding')}",) if admitted else ()
    return remaining, Extras(notes=tuple(notes), left_out=left_out, json={"baseline": data})
