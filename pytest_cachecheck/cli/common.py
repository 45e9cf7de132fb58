"""The options that subcommands share, and the one way in which they print a report."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ..config import Settings
from ..errors import InputError
from ..model import Problem, Report
from ..paths import relative
from ..render import FORMATS, NO_EXTRAS, Extras, render, text
from ..rules import Mode
from . import console, outputs

if TYPE_CHECKING:
    from ..builders import Declared


def add_paths(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="a cassette, a log, a folder of them, or - for standard input (default: the `cassettes` setting)",
    )
    parser.add_argument(
        "--shared-cache",
        action=argparse.BooleanOptionalAction,
        help="whether all files are one traffic, or each stands alone (default: logs with times are one)",
    )


def paths_of(args: argparse.Namespace, settings: Settings) -> list[str]:
    paths: list[str] = args.paths or [from_settings(path, settings) for path in settings.cassettes]
    if not paths:
        raise InputError("name a file or a folder, or list some as `cassettes` in [tool.cachecheck]")
    return paths


def from_settings(path: str, settings: Settings) -> str:
    """A path from the settings, as the user would have typed it here."""
    return str(relative(settings.resolve(path), Path.cwd()))


def add_builder_options(parser: argparse.ArgumentParser) -> None:
    """`--builder MODULE:FUNCTION`, or `-- COMMAND...`, which `parse` leaves in `args.command`."""
    group = parser.add_argument_group(
        "builder", "Name a Python function, or end the line with `-- COMMAND...` for a builder in any language."
    )
    group.add_argument("--builder", metavar="MODULE:FUNCTION", help="a Python function that builds the request")
    group.add_argument("--takes", metavar="A,B", help="give it only these: messages, system, tools, model, max_tokens")
    group.add_argument("--input", choices=("messages", "chat"), help="the dialect that it takes (default: messages)")
    parser.set_defaults(command=[])


def builder_of(args: argparse.Namespace) -> "Declared | None":
    if not (args.command or args.builder):
        return None
    from ..builders import Declared
    from ..builders.command import Command

    return Declared(Command(args.command) if args.command else args.builder, args.takes, args.input)


def add_rule_options(parser: argparse.ArgumentParser) -> None:
    for option, default, purpose in (("--select", None, "apply only"), ("--ignore", [], "leave out")):
        parser.add_argument(
            option,
            action="extend",
            type=_rule_names,
            default=default,
            metavar="RULE[,RULE]",
            help=f"{purpose} these rules; may be repeated",
        )


def mode_of(args: argparse.Namespace, *, sizes: bool = True) -> Mode:
    return Mode(sizes=sizes, select=args.select and tuple(args.select), ignore=tuple(args.ignore))


def percentage(argument: str) -> float:
    return float(argument.removesuffix("%"))


def _rule_names(listed: str) -> list[str]:
    return [name.strip() for name in listed.split(",")]


def add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=FORMATS, default="text", help="what to print (default: text)")
    parser.add_argument(
        "--save",
        action="append",
        type=_format_and_file,
        default=[],
        metavar="FORMAT=FILE",
        help="also write the report to a file; may be repeated",
    )
    parser.add_argument(
        "--quotes",
        action=argparse.BooleanOptionalAction,
        help="show short excerpts of the prompts (default: only in printed text)",
    )


def formats_of(args: argparse.Namespace) -> set[str]:
    return {args.format, *(format for format, _ in args.save)}


def _format_and_file(argument: str) -> tuple[str, str]:
    format, _, file = argument.partition("=")
    if format not in FORMATS or not file:
        raise argparse.ArgumentTypeError(f"expected FORMAT=FILE, where FORMAT is one of {', '.join(FORMATS)}")
    return format, file


def parse(parser: argparse.ArgumentParser, argv: list[str]) -> argparse.Namespace:
    """Options may stand between paths. What follows `--` is the builder's command where one is taken, else paths."""
    cut = argv.index("--") if "--" in argv else len(argv)
    args, rest = parser.parse_intermixed_args(argv[:cut]), argv[cut + 1 :]
    if "command" in args and cut < len(argv):
        if not rest:
            parser.error("expected a command after --")
        if args.builder:
            parser.error("give either --builder or -- COMMAND, not both")
        args.command = rest
    elif "paths" in args:
        args.paths = [*args.paths, *rest]
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return args


def with_options(settings: Settings, args: argparse.Namespace) -> Settings:
    """The settings, under the options that outrank them."""
    return replace(settings, strict=True) if getattr(args, "strict", False) else settings


def emit(args: argparse.Namespace, report: Report, extras: Extras = NO_EXTRAS) -> None:
    """Print and save the report as the output options ask. It may gain a problem, so take the exit code after."""
    if report.findings:
        extras += _placed(args, report)
    for format, file in args.save:
        save(file, format, render(report, format, extras, quotes=bool(args.quotes)), report)
    if args.format != "github":  # where they are annotations, in the same log
        for problem in report.problems:
            console.write(text.render_problem(problem), error=True)
    if args.format == "text":
        rendered = text.render_report(report, extras, quotes=args.quotes is not False, problems=False)
        console.write(rendered, colour=bool(report.findings or extras.failures))
    else:
        console.prepare("utf-8")  # a program reads these, not the console
        console.write(render(report, args.format, extras, quotes=bool(args.quotes)))


def _placed(args: argparse.Namespace, report: Report) -> Extras:
    """Give the findings their sources, and SARIF a file for those that have no place at all."""
    from ..engine.source import add_sources, anchor_for

    add_sources(report, Path.cwd())
    is_needed = "sarif" in formats_of(args) and not all(finding.source or finding.file for finding in report.findings)
    return Extras(anchor=anchor_for(vars(args).get("command", ()))) if is_needed else NO_EXTRAS


def save(file: str, format: str, content: str, report: Report) -> None:
    """Write a file about the report. A failure joins `report.problems`."""
    try:
        outputs.write(file, format, content)
    except InputError as error:
        report.problems.append(Problem.of(error))


def check_outputs(args: argparse.Namespace, settings: Settings) -> None:
    """Refuse, before any work, a run that would replace a file of the user's."""
    given = vars(args)
    configured = filter(None, (*settings.cassettes, *settings.cases, settings.baseline))
    inputs = [*given.get("paths", ()), *given.get("cases", ()), *filter(None, map(given.get, ("baseline", "script")))]
    inputs += [str(settings.resolve(path)) for path in (*configured, "pyproject.toml")]
    with saving_nothing_if_refused(args):
        reports = list(filter(None, (given.get("html"), *(file for _, file in given.get("save", ())))))
        for file in reports:
            outputs.check(file, inputs)
        if given.get("record"):  # which may be among the `cassettes`, to be recorded again
            kept = (str(settings.resolve(path)) for path in (settings.baseline, "pyproject.toml") if path)
            outputs.check_recording(args.record, [*reports, *kept, *filter(None, [args.script])])


@contextmanager
def saving_nothing_if_refused(args: argparse.Namespace) -> Iterator[None]:
    """Other refusals are saved as reports. One that is about an output leaves every file as it was."""
    try:
        yield
    except InputError:
        args.save = []
        raise


def refuse(args: argparse.Namespace, error: InputError) -> int:
    """End a run that produced no report. A program that waits for JSON or SARIF still gets some."""
    report = Report(problems=[Problem.of(error)])
    if "save" in args and (args.save or args.format != "text"):
        emit(args, report, Extras(summary="nothing was checked"))
    else:
        console.write(text.render_problem(report.problems[0]), error=True)
    return report.exit_code()
