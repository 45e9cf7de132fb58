import json

import pytest
from jsonschema import Draft202012Validator

from pytest_cachecheck import bundled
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
