"""The baseline, for the command that `run` starts: its findings and its cost, named alike on every machine."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from ..config import Settings
from ..costs.comparison import CostChange, cost_change
from ..engine.baseline import COMMAND, Baseline
from ..engine.meter import Meter
from ..engine.values import VALUE
from ..errors import InputError
from ..model import Problem, Report
from ..paths import relative, shortened
from ..recording.credentials import carries_credential
from ..render import NO_EXTRAS, Extras
from ..render.costs import cost_extras
from ..words import count
from . import baseline, common

_PLAIN_ARGUMENT = re.compile(r"[\w@%+=:,./*#-]{1,80}", re.ASCII)
_PORT_OR_LOGIN = re.compile(r"(?<=localhost:)\d+|(?<=127\.0\.0\.1:)\d+|(?<=://)[^/]*(?=@)")


def add_options(parser: argparse.ArgumentParser) -> None:
    baseline.add_options(parser)
    parser.add_argument(
        "--max-cost-increase",
        type=common.percentage,
        metavar="PERCENT",
        help="fail if the command's prompts cost more than this over the baseline",
    )


class CommandBaseline:
    def __init__(self, args: argparse.Namespace, settings: Settings) -> None:
        """Raises InputError, so that no command is run in vain."""
        baseline.prepare(args, settings, [args.record] if args.record else [])
        self._args = args
        self._changes: list[CostChange] = []
        self._settings = settings
        self._limit = settings.max_cost_increase if args.max_cost_increase is None else args.max_cost_increase
        if self._limit is not None and not self._limit >= 0:
            raise InputError("--max-cost-increase is a percentage of 0 or more")
        if self._limit is not None and not args.baseline:
            raise InputError("max-cost-increase needs --baseline FILE, or `baseline` in [tool.cachecheck]")
        if args.baseline:
            Baseline.load(args.baseline, missing_ok=args.update_baseline)

    def new_meter(self) -> Meter | None:
        """For a provider's request log. None if nothing is to be priced."""
        is_ignored = "cost-increase" in (*self._settings.ignore, *self._args.ignore)
        return Meter() if self._args.baseline and not is_ignored else None

    def review(self, report: Report, meter: Meter | None, *, whole: bool, part: str = "") -> tuple[Report, Extras]:
        """The report without what the baseline admits, and what the cost came to.

        `whole`: the command ran to its end. `part` names one of several runs of the command, such as a scenario.
        """
        if not self._args.baseline:
            return report, NO_EXTRAS
        name = name_of(self._args.command, Path(self._args.baseline).parent.resolve()) + (part and f" # {part}")
        whole = whole and bool(report.requests) and not report.problems
        named = [replace(finding, file=name) for finding in report.findings]
        # Without its requests, a report neither updates the baseline nor shows that an entry is stale.
        requests = [replace(record, file=name) for record in report.requests[:whole]]
        new, extras = baseline.apply(self._args, self._settings, Report(named, requests, report.problems), [])
        report.findings = [it for it, alias in zip(report.findings, named, strict=True) if alias in new.findings]
        if self._args.update_baseline and not whole:
            extras += Extras(notes=(f"{self._args.baseline} was not updated, since the run was not complete",))
        try:
            return report, extras + (self._costs(name, meter, whole) if meter else NO_EXTRAS)
        except InputError as error:
            report.problems += {Problem.of(error)} - {*report.problems}
            return report, extras

    def combined(self, reviews: list[Extras]) -> Extras:
        """What `review` said of each part, said once."""
        parts = [it.json["baseline"] for it in reviews if "baseline" in it.json]
        if not parts:
            return NO_EXTRAS
        file, admitted = self._args.baseline, sum(part["admitted"] for part in parts)
        notes = [
            note
            for it in reviews
            for note in it.notes
            if not note.startswith((f"updated {file}", f"{file} has the cost"))
        ]
        return self._cost_extras(self._changes) + Extras(
            notes=tuple(dict.fromkeys(notes + [f"updated {file}"] * self._args.update_baseline)),
            left_out=(f"admitted by the baseline: {count(admitted, 'finding')}",) if admitted else (),
            json={"baseline": {"file": file, "admitted": admitted, "stale": [it for p in parts for it in p["stale"]]}},
        )

    def _cost_extras(self, changes: list[CostChange]) -> Extras:
        limit = None if self._args.update_baseline else self._limit
        return cost_extras(changes, limit, noun="command", update="run it with --update-baseline")

    def _costs(self, name: str, meter: Meter, whole: bool) -> Extras:
        file, is_updating = self._args.baseline, self._args.update_baseline
        stored = Baseline.load(
            file, missing_ok=is_updating
        )  # afresh, since the command may be a pytest that updates it
        known = stored.costs.get(name)
        footprint = meter.footprint(known, minimum_sizes=not self._args.no_minimum_sizes)
        change = cost_change(name, known, footprint, self._settings) if known and whole else None
        self._changes += filter(None, [change])
        extras = self._cost_extras([change] if change else [])
        if whole and is_updating:
            stored.with_costs({name: footprint}).save()
            extras += Extras(notes=(f"{file} has the cost of `{name}`",))
        elif whole and known is None and self._limit is not None:
            extras += Extras(notes=(f"{file} has no cost for `{name}` yet; --update-baseline adds it",))
        return extras


def name_of(command: Sequence[str], folder: Path) -> str:
    """The command line as it would be typed in `folder`, less all that is a machine's own, or a run's, or private."""
    program, *arguments = command
    # A virtual environment, a version and Windows each spell one interpreter differently.
    program = re.sub(r"(?i)(?:(?<=^python)[\d.]+)?(?:\.exe|\.cmd|\.bat)?$", "", Path(program).name, count=1)
    here = relative(Path.cwd(), folder).as_posix()
    words = [program, *map(_steady_argument, command, arguments)]
    return COMMAND + " ".join(words if here == "." else ["cd", here, "&&", *words])


def _steady_argument(previous: str, argument: str) -> str:
    option, equals, value = argument.rpartition("=")
    if carries_credential(option or (previous if re.fullmatch(r"-[\w-]+", previous) else "")):
        return f"{option}{equals}*"
    if Path(value).is_absolute():
        path = shortened(Path(value), Path.cwd())
        # A file's own name still tells two scripts apart.
        value = f"*/{VALUE.sub('*', path.name)}" if path.is_absolute() and path.suffix else path.as_posix()
    steady = _PORT_OR_LOGIN.sub("*", (option + equals + value).replace("\\", "/"))
    steady = VALUE.sub(lambda found: "*" if found["path"] or found["id"] else found[0], steady)
    if _PLAIN_ARGUMENT.fullmatch(steady):
        return steady
    return f"<{xxh3_64_hexdigest(steady.encode(errors='replace'))[:8]}>"  # it may be a prompt
