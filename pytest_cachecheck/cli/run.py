"""`run`: any command against the fake provider, and a verdict on what it sent."""

import argparse
import os
import sys
from threading import Event

from ..config import Settings
from ..errors import InputError
from ..processes import find_program, run_to_the_end
from ..provider.environment import client_variables
from ..provider.request_log import RequestLog
from . import command_baseline, serve

_NOTHING_CAME = (
    "no request reached the fake provider. The command's client must take its base URL from the environment, "
    "such as ANTHROPIC_BASE_URL, and its tests must not be skipped or answered from a cache"
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [OPTIONS] -- COMMAND..."
    parser.epilog = f"A command that fails keeps its exit code. Otherwise, {parser.epilog}"
    parser.set_defaults(command=[], builder=None)
    serve.configure(parser)
    command_baseline.add_options(parser)


def run(args: argparse.Namespace, settings: Settings) -> int:
    if not args.command:
        raise InputError("end the line with `-- COMMAND...`, such as `-- go test ./...`")
    argv = find_program(args.command)
    baseline, log = command_baseline.CommandBaseline(args, settings), RequestLog()
    log.meter = baseline.new_meter()
    with serve.Service(args, settings, log, records_live=False) as service:
        # A program reads the other formats, and the command's output would spoil them.
        stdout = None if args.format in ("text", "github") else sys.stderr
        runaway, must_end = service.provider.runaway, Event()
        runaway.interrupt = must_end.set
        status = run_to_the_end(argv, os.environ | client_variables(service.url), stdout, must_end)
    status = 0 if must_end.is_set() else status  # its end was our doing, and the report says why
    report, reviewed = baseline.review(service.report(), log.meter, whole=not (status or must_end.is_set()))
    failures = [f"the command exited with status {status}"] if status else []
    verdict = service.conclude(report, failures, [] if status or report.requests else [_NOTHING_CAME], reviewed)
    return status or verdict
