"""`conform`: run the conformance suite on a builder."""

import argparse
import re
import shlex
from collections.abc import Callable, Iterator

from ..builders import DEFAULT_TIMEOUT, Builder, Timeout, open_builder
from ..config import Settings
from ..conformance.cases import Case, load_suite, named, select
from ..conformance.needs import NEEDS, needs_of
from ..conformance.report import Summary, own_location
from ..conformance.suite import CaseResult, SuiteOptions, ignoring, never_given, run_case
from ..errors import InputError
from ..render.text import printable
from . import common, console
from .progress import counting

_LONGEST_TIMEOUT = 86400


def configure(parser: argparse.ArgumentParser) -> None:
    common.add_builder_options(parser)
    add = parser.add_argument
    add(
        "--raw",
        default="str",
        metavar="TYPE",
        help="raw blocks arrive as: str, bytes, MODULE:FUNCTION, or none to skip",
    )
    add("--timeout", type=_seconds, metavar="SECONDS", help=f"for each request (default: {DEFAULT_TIMEOUT:g})")
    add("--strict", action="store_true", help="run the strict cases too, and fail on warnings")
    repeatable = (
        (("-k", "--only"), "NAME", "run only the cases with this name, glob or part of a name"),
        (("--cases",), "PATH", "add a case file, or a folder of them"),
        (("--known-failing",), "NAME", "expect the cases with this name or glob to fail"),
        (("--never",), "A,B", f"skip the cases that need this input: {', '.join(NEEDS)}"),
        (("--ignore",), "RULE[,RULE]", "leave out these rules"),
    )
    for flags, metavar, purpose in repeatable:
        add(*flags, action="append", default=[], metavar=metavar, help=f"{purpose}; may be repeated")
    add("--no-clock", dest="clock", action="store_false", help="leave the wall clock alone between turns")
    add("--no-restart", dest="restart", action="store_false", help="never restart the builder with another hash seed")
    add("--list", action="store_true", help="list the cases instead of running them")
    add("-v", "--verbose", action="store_true", help="list each case with its outcome")
    common.add_output_options(parser)
    gateway = parser.add_argument_group("gateway", "The command after `--` starts a server that passes requests on.")
    add = gateway.add_argument
    add("--gateway", metavar="URL", help="where it listens, up to /messages or /chat/completions")
    add("--model", metavar="NAME", help="its name for a Claude model (default: the name in each case)")
    add("--header", action="append", default=[], metavar="'NAME: VALUE'", help="send it this; may be repeated")


def run(args: argparse.Namespace, settings: Settings) -> int:
    suite = load_suite(settings, args.cases)
    known_failing = [*settings.known_failing, *args.known_failing]
    named(known_failing, suite)
    cases = select(suite, strict=settings.strict, only=args.only, gateway=bool(args.gateway))
    if not cases:
        raise InputError("only strict cases match; add --strict")
    if args.list:
        console.write("\n".join(map(printable, _listing(cases))))
        return 0

    never = never_given(args.never, takes_raw=args.raw != "none")
    options = SuiteOptions(never=never, clock=args.clock, restart=args.restart)
    settings = ignoring(settings, args.ignore)
    results = []
    builder, run_one = _gateway(args) if args.gateway else (_builder(args), run_case)
    with builder, counting("running case", len(cases)) as progress:
        for case in cases:
            if progress:
                progress(1)
            results.append(run_one(case, builder, settings, options))
    names = [case.name for case in select(suite, strict=settings.strict, gateway=bool(args.gateway))]
    summary = Summary(results, options.ruled_out(settings), known_failing, names)
    report = summary.report(
        lambda case: own_location(builder.source, (case.file, case.line), (settings.source or "", 1)),
        lambda case: _rerun(case, args),
    )
    common.emit(args, report, summary.extras(verbose=args.verbose))
    return 2 if report.problems else summary.exit_code


def _builder(args: argparse.Namespace) -> Builder:
    target = common.builder_of(args)
    if target is None:
        raise InputError("name a builder: --builder MODULE:FUNCTION, or -- COMMAND...")
    if args.command and args.raw not in ("str", "none"):
        raise InputError("a command gets raw blocks as strings, so --raw can only be `none` here")
    if args.model or args.header:
        raise InputError("--model and --header are only for --gateway")
    return open_builder(target, raw=args.raw, timeout=args.timeout)


def _gateway(args: argparse.Namespace) -> tuple[Builder, Callable[..., CaseResult]]:
    from ..conformance.gateway import Gateway, run_through  # no other builder needs the fake provider

    if not args.command:
        raise InputError("end the line with `-- COMMAND...`, which starts the gateway")
    if args.takes or args.input:
        raise InputError("a gateway gets whole requests in the dialect of its URL, so leave out --takes and --input")
    headers, timeout = dict(map(_header, args.header)), Timeout(args.timeout)
    return Gateway(args.gateway, args.command, timeout, headers=headers, model=args.model), run_through


def _header(argument: str) -> tuple[str, str]:
    if not (header := re.fullmatch(r"([\w-]+): *([ -~]*)", argument, re.ASCII)):
        raise InputError("--header takes 'NAME: VALUE', in ASCII")
    return header[1].lower(), header[2]


def _listing(cases: list[Case]) -> Iterator[str]:
    width = max(len(case.name) for case in cases)
    for case in cases:
        needs = ", ".join(needs_of(case))
        yield f"{case.name:<{width}}  {case.about}{f'  [{needs}]' * bool(needs)}"


def _seconds(argument: str) -> float:
    if not 0 < float(argument) <= _LONGEST_TIMEOUT:
        raise argparse.ArgumentTypeError(f"expected more than 0 seconds, and at most {_LONGEST_TIMEOUT}")
    return float(argument)


def _rerun(case: Case, args: argparse.Namespace) -> str:
    words = ["pytest-cachecheck", "conform", "--only", case.name]
    words += [word for path in args.cases for word in ("--cases", path)]
    words += ["--strict"] * args.strict + ["--raw", args.raw] * (args.raw != "str")
    words += ["--takes", args.takes] * bool(args.takes) + ["--input", args.input] * bool(args.input)
    words += [word for rules in args.ignore for word in ("--ignore", rules)]
    words += ["--no-clock"] * (not args.clock) + ["--no-restart"] * (not args.restart)
    words += ["--timeout", f"{args.timeout:g}"] if args.timeout else []
    if args.gateway:  # `never` decides whether the case goes marked
        words += ["--gateway", args.gateway] + ["--model", args.model] * bool(args.model)
        words += [word for names in args.never for word in ("--never", names)]
        # A header usually holds the gateway's key, and this line ends up in the logs of CI.
        words += [word for header in args.header for word in ("--header", f"{header.partition(':')[0]}: VALUE")]
    return shlex.join([*words, *(["--", *args.command] if args.command else ["--builder", args.builder])])
