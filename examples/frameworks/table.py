"""Runs the conformance suite and the fake provider on each library, and rewrites the tables in README.md.

python -m examples.frameworks.table
"""

import os
import re
from collections import Counter, defaultdict
from contextlib import redirect_stdout
from functools import partial
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from pytest_cachecheck.builders import Declared, open_builder
from pytest_cachecheck.builders.interface import listed
from pytest_cachecheck.config import Settings
from pytest_cachecheck.conformance.cases import load_suite, select
from pytest_cachecheck.conformance.needs import unusual
from pytest_cachecheck.conformance.suite import SuiteOptions, run_case
from pytest_cachecheck.provider.server import CacheServer

PAGE = Path(__file__).with_name("README.md")
_GENERATED = re.compile(r"(?s)(?<=<!-- generated -->\n).*(?=<!-- end generated -->)")

# Module under adapters/, and after `test_` -> the distributions whose versions matter.
LIBRARIES = {
    "anthropic": ("anthropic",),
    "boto3": ("boto3",),
    "langchain": ("langchain", "langchain-anthropic"),
    "litellm": ("litellm",),
    "pydantic_ai": ("pydantic-ai-slim",),
    "strands": ("strands-agents",),
}


class Setup(NamedTuple):
    library: str
    route: str
    options: dict = {}  # noqa: RUF012
    path: str = ""


SETUPS = {
    "anthropic": Setup("anthropic", "Anthropic"),
    "langchain": Setup("langchain", "Anthropic"),
    "litellm": Setup("litellm", "Anthropic"),
    "litellm-bedrock": Setup("litellm", "Bedrock", {"prefix": "bedrock/converse/us.anthropic."}),
    "litellm-openrouter": Setup("litellm", "OpenRouter", {"prefix": "openrouter/anthropic/"}, "/openrouter/v1"),
    "pydantic-ai": Setup("pydantic_ai", "Anthropic"),
    "pydantic-ai-bedrock": Setup("pydantic_ai", "Bedrock", {"bedrock": True}),
    "strands": Setup("strands", "Anthropic"),
    "strands-bedrock": Setup("strands", "Bedrock", {"bedrock": True}),
}


def run_suite(setup, cases):
    adapter = import_module(f"{__package__}.adapters.{setup.library}")
    options = SuiteOptions(never=listed(adapter.OPTIONS.get("never", ())))
    with CacheServer() as server:
        build = partial(adapter.build, base_url=server.url + setup.path, **setup.options)
        with open_builder(Declared(build, input=adapter.OPTIONS.get("input"))) as builder:
            return [run_case(case, builder, Settings(), options) for case in cases]


def example(library):
    return import_module(f"{__package__}.test_{library}")


def ask_once(library, server, **options):
    with patch.dict(os.environ, server.env), redirect_stdout(None):  # Strands prints each answer
        example(library).start(**options)("How do refunds work?")


def versions(library):
    return ", ".join(f"{name} {version(name)}" for name in LIBRARIES[library])


def _table(header, rows):
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in [header, ["---"] * len(header), *rows])


def _agent_row(library):
    row = [versions(library)]
    for parallel_calls in (1, 25):
        with CacheServer() as server:
            server.script(tool_turns=6, parallel_calls=parallel_calls)
            ask_once(library, server)
            rules = sorted({f"`{finding.rule}`" for finding in server.report().findings})
            row.append(", ".join([f"{server.usage.hit_ratio:.0%}", *rules]))
    return row


def tables(cases):
    totals, failures = [], []
    outcomes = ("Passed", "Wrong", "Errored", "Skipped")
    for setup in SETUPS.values():
        results = run_suite(setup, cases)
        usual = Counter(result.outcome for result in results if not result.case.strict)
        strict = sum(result.failed for result in results if result.case.strict)
        ordinary = sum(it.failed for it in results if not it.case.strict and not unusual(it.needs))
        counts = [usual[outcome.lower()] for outcome in outcomes]
        totals.append([versions(setup.library), setup.route, *counts, ordinary, strict])
        by_rule = defaultdict(list)
        for result in results:
            for rule in {finding.rule for finding in result.findings if result.failed}:
                by_rule[rule].append(result.case.name)
        for rule, names in sorted(by_rule.items()):
            shown = ", ".join(f"`{name}`" for name in names[:3]) + (f" and {len(names) - 3} more" * (len(names) > 3))
            failures.append([f"{LIBRARIES[setup.library][0]}, {setup.route}", f"`{rule}`", shown])
    return "\n".join(
        [
            "### Agent loops\n",
            _table(["Library", "One call a turn", "25 calls a turn"], map(_agent_row, LIBRARIES)),
            "### Conformance\n",
            _table(["Library", "Route", *outcomes, "Failed on ordinary input", "Strict cases failed"], totals),
            "### Failed cases\n",
            _table(["Library and route", "Rule", "Cases"], failures),
        ]
    )


if __name__ == "__main__":
    generated = tables(select(load_suite(Settings()), strict=True))
    PAGE.write_text(_GENERATED.sub(lambda _: generated, PAGE.read_text(encoding="utf-8")), encoding="utf-8")
