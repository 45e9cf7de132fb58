import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_cachecheck.jsonio import dumps
from pytest_cachecheck.provider.examples import example


def record(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


NODE = record(next={"anyOf": [{"$ref": "#/$defs/Node"}, {"type": "null"}]}, children={"type": "array"})
SCHEMAS = [
    record(a={"type": "string"}, b={"type": "integer"}, c={"type": "boolean"}, d={"type": "number"}, e={}),
    {"properties": {"a": {"enum": ["x", "y"]}, "b": {"const": None}}, "required": ["a", "b", "undescribed"]},
    {"type": "string", "minLength": 40},
    {"type": "string", "maxLength": 2},
    {"type": "string", "pattern": "^[A-Z]{3}$", "examples": ["EUR"]},
    *({"type": "string", "format": name} for name in ("date", "email", "uuid", "ipv4", "ipv6")),
    {"type": "integer", "minimum": 10, "multipleOf": 7},
    {"type": "integer", "exclusiveMinimum": 1},
    {"type": "integer", "exclusiveMaximum": -3},
    {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
    {"type": "number", "minimum": 2.25, "maximum": 2.5},
    {"type": ["integer", "string"]},
    {"type": "array", "minItems": 3, "prefixItems": [{"type": "boolean"}], "items": record(a={"type": "integer"})},
    {"allOf": [record(a={"type": "integer"}), record(b={"type": "boolean"})]},
    {"oneOf": [record(kind={"const": "cat"}), record(kind={"const": "dog"})]},
    {"$defs": {"Node": NODE}} | record(root={"$ref": "#/$defs/Node"}),
]


@pytest.mark.parametrize("schema", SCHEMAS)
def test_the_example_satisfies_the_schema(schema):
    jsonschema.validate(example(schema, 1), schema, format_checker=jsonschema.FormatChecker())


def test_optional_fields_are_left_to_their_defaults():
    assert example({"type": "object", "properties": {"force": {"type": "boolean"}}}, 1) == {}


@pytest.mark.parametrize(
    "schema",
    [
        record(left={"$ref": "#"}, right={"$ref": "#"}),
        {"$ref": "#"},
        {"type": "array", "minItems": 10**12, "items": {"$ref": "#"}},
        {"type": "string", "minLength": 10**12},
    ],
)
def test_a_schema_with_no_small_value_still_gets_one(schema):
    assert len(dumps(example(schema, 1))) < 500_000


KEYWORDS = "type properties required items prefixItems minItems minLength maxLength minimum multipleOf format enum"
WORDS = st.sampled_from([*KEYWORDS.split(), "$ref", "anyOf", "allOf", "#", "object", "array", "integer", "number"])
NONSENSE = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 3) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=12,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.dictionaries(WORDS, NONSENSE, max_size=5))
def test_any_schema_gives_json(schema):
    assert dumps(example(schema, 1))
