import json

import pytest
from jsonschema import Draft202012Validator

from pytest_cachecheck import bundled
from pytest_cachecheck.cli import main
from scripts.generate import GENERATED, ROOT

SCHEMAS = sorted(path.name.removesuffix(".schema.json") for path in (ROOT / "schemas").glob("*.schema.json"))


@pytest.mark.parametrize("name", GENERATED)
def test_generated_files_are_current(name):
    assert (ROOT / name).read_text(encoding="utf-8") == GENERATED[name](), "run `python -m scripts.generate`"


@pytest.mark.parametrize("name", SCHEMAS)
def test_schemas_are_valid_and_accept_their_own_examples(name):
    schema = bundled.schema(name)
    Draft202012Validator.check_schema(schema)
    assert [example for example in schema.get("examples", []) if bundled.violation(name, example)] == []


def test_the_facts_follow_their_schema():
    assert bundled.violation("facts", json.loads((ROOT / "pytest_cachecheck/facts.json").read_bytes())) is None


def test_a_stored_baseline_still_admits_its_findings():
    """Users' baselines name a finding by its rule and `fault`, so neither may be reworded."""
    baseline = ROOT / "tests/engine/baseline-v1.json"
    files = {str(baseline.parent / entry["file"]) for entry in json.loads(baseline.read_bytes())["findings"]}
    assert main(["check", *files, "--strict"]) == 1
    assert main(["check", *files, "--strict", "--baseline", str(baseline)]) == 0
