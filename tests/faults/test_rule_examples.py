"""The examples in cassettes/rules, through the command with its default settings."""

import json
from pathlib import Path

import pytest

from pytest_cachecheck.cli import main
from pytest_cachecheck.rules import RULES

EXAMPLES = Path(__file__).parents[2] / "cassettes" / "rules"
SLUGS = sorted(slug for slug, rule in RULES.items() if rule.check)


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)  # out of reach of this repository's own settings

    def run(path):
        code = main(["check", "--strict", "--format", "json", str(path)])
        return code, [finding["rule"] for finding in json.loads(capsys.readouterr().out)["findings"]]

    return run


def test_the_folders_are_the_rules():
    assert sorted(path.name for path in EXAMPLES.iterdir() if path.is_dir()) == SLUGS


@pytest.mark.parametrize("slug", SLUGS)
def test_the_bad_example_raises_its_rule_and_no_other(check, slug):
    assert check(EXAMPLES / slug / "bad.jsonl") == (1, [slug])


@pytest.mark.parametrize("slug", SLUGS)
def test_the_good_example_raises_nothing(check, slug):
    assert check(EXAMPLES / slug / "good.jsonl") == (0, [])
