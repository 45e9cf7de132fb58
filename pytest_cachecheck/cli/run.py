"""`run`: any command against the fake provider, and a verdict on what it sent."""

import argparse
import os
import sys

from ..config import Settings
from ..errors import InputError
from ..processes import Supervision, find_program, run_to_the_end
from ..provider.environment import client_variables
from ..provider.request_log import RequestLog
from ..scenarios import SCENARIOS
from . import command_baseline, serve


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [OPTIONS] -- COMMAND..."
    parser.epilog = f"A command that fails keeps its exit code. Otherwise, {parser.epilog}"
    parser.set_defaults(command=[], builder=None)
    serve.configure(parser)
    command_baseline.add_options(parser)
    group = parser.add_argument_group(
        "scenarios", "The command's tools really run: name a harmless one with --tool, or pass --no-tools."
    )
    group.add_argument("--scenarios", action="store_true", help="start the command for each scenario")
    group.add_argument(
        "--scenario", action="append", choices=SCENARIOS, metavar="NAME", help="only this one of: %(choices)s"
    )
    group.add_argument("--no-tools", action="store_true", help="call none of the command's tools")


def run(args: argparse.Namespace, settings: Settings) -> int:
    if not args.command:
        raise InputError("end the line with `-- COMMAND...`, such as `-- go test ./...`")
    if args.scenarios or args.scenario:
        from . import scenarios

        return scenarios.run(args, settings)
    if args.no_tools:
        raise InputError("--no-tools goes with --scenarios; without them, tools are called only for --tool-turns")
    argv = find_program(args.command)
    baseline, log = command_baseline.CommandBaseline(args, settings), RequestLog()
    log.meter = baseline.new_meter()
    with serve.Service(args, settings, log) as service:
        # A program reads the other formats, and the command's output would spoil them.
        stdout = None if args.format in ("text", "github") else sys.stderr
        supervision = Supervision()
        service.provider.runaway.interrupt = supervision.must_end.set
        status = run_to_the_end(argv, os.environ | client_variables(service.url), supervision, stdout=stdout)
    was_killed = supervision.must_end.is_set()
    status = 0 if was_killed else status  # its end was our doing, and the report says why
    report, reviewed = baseline.review(service.report(), log.meter, whole=not (status or was_killed))
    failures = [f"the command exited with status {status}"] if status else []
    verdict = service.conclude(report, failures, [] if status or report.requests else [serve.NOTHING_CAME], reviewed)
    return status or verdict
