import json
import sys
import textwrap

from pytest_cachecheck import Command
from pytest_cachecheck.builders import open_builder
from pytest_cachecheck.config import Settings
from pytest_cachecheck.conformance.cases import load_suite, select
from pytest_cachecheck.conformance.suite import SuiteOptions, run_case

BUNDLED = load_suite(Settings())
SUITE = select(BUNDLED, strict=True)

# `answer(question)` is the part that a test replaces; `good(question)` is a right answer.
HARNESS = """
import json, os, sys, time
from pytest_cachecheck.reference import place_breakpoints

def good(question):
    return json.dumps({"id": question["id"], "body": place_breakpoints(question["request"])})

def is_first_case(question):
    return len(question["request"]["messages"]) == 1

def answer(question):
%s

for line in sys.stdin:
    print(answer(json.loads(line)), flush=True)
"""


def run(target, *only, strict=False, settings=None, options=None, **opening):
    """The results of the chosen cases, as they come."""
    with open_builder(target, **opening) as builder:
        for case in select(SUITE, strict=strict, only=only):
            yield run_case(case, builder, settings or Settings(strict=strict), options or SuiteOptions())


def outcomes(*arguments, **options):
    return [result.outcome for result in run(*arguments, **options)]


def not_passed(*arguments, **options):
    return {
        result.case.name: [finding.message for finding in result.findings] or result.output
        for result in run(*arguments, **options)
        if result.outcome != "passed" and result.output != "the builder takes no `model`"
    }


def command(folder, answer="return good(question)", **options):
    script = folder / "harness.py"
    script.write_text(HARNESS % textwrap.indent(textwrap.dedent(answer), "    "), encoding="utf-8")
    return Command([sys.executable, script], cwd=folder, **options)


def write_cases(path, *cases):
    path.write_text(json.dumps({"version": 1, "cases": cases}, indent=1), encoding="utf-8")
    return path
