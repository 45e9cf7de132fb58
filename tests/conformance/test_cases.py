"""The bundled cases are linted here, and users' own are validated as they load."""

import json
from pathlib import Path
from typing import get_args

import anthropic
import pytest

from pytest_cachecheck import InputError
from pytest_cachecheck.builders.raw import decode_block, raw_blocks
from pytest_cachecheck.bundled import ROOT, violation
from pytest_cachecheck.config import Settings
from pytest_cachecheck.conformance.cases import load_suite, named, select
from tests.conformance.support import BUNDLED, write_cases

SAMPLES = Path(__file__).with_name("samples")
HELLO = {"messages": [{"role": "user", "content": "Hello"}]}


@pytest.mark.parametrize("path", sorted((ROOT / "cassettes" / "cases").glob("*.json")), ids=lambda path: path.stem)
def test_a_bundled_file_is_valid_and_wholly_loaded(path):
    text = path.read_text(encoding="utf-8")
    assert violation("case", json.loads(text)) is None
    cases = [case for case in BUNDLED if case.file == str(path)]
    assert len(cases) == sum(len(case.get("models", [None])) for case in json.loads(text)["cases"])
    for case in cases:
        assert case.name.startswith(f"{path.stem}-")
        assert case.about.endswith(".")
        written = text.split("\n")[case.line - 1].split('"')[3]
        assert case.name.startswith(f"{written}-") if case.models else case.name == written


def test_cases_hold_what_their_names_say():
    for case in BUNDLED:
        *_, request = case.requests()
        blocks = [decode_block(text) for text in raw_blocks(request["messages"])]
        assert (None in blocks) == case.name.startswith("malformed-"), case.name
        assert bool(blocks) == (case.name.startswith("malformed-") or "raw" in case.name.split("-")), case.name
        assert case.gateway or request.keys() <= {"model", "max_tokens", "system", "tools", "messages"}


def test_every_model_of_the_sdk_has_a_case():
    listed = get_args(get_args(anthropic.types.Model)[0])
    assert set(listed) <= {case.request["model"] for case in BUNDLED if case.models and not case.strict}


def test_no_two_cases_are_the_same():
    inputs = {json.dumps([case.request, case.turns, case.restart, case.pause]) for case in BUNDLED}
    assert len(inputs) == len(BUNDLED)


def test_no_published_name_is_ever_withdrawn():
    """Users list them as known-failing."""
    assert set((SAMPLES / "names.txt").read_text(encoding="utf-8").split()) <= {case.name for case in BUNDLED}


def test_a_stored_file_of_version_1_still_loads():
    case = load_suite(Settings(), [str(SAMPLES / "cases-v1.json")])[-1]
    assert (case.name, case.line, case.restart, case.pause) == ("stored", 7, True, 30)
    assert [(len(it["messages"]), it["max_tokens"], "system" in it) for it in case.requests()] == [
        (1, 64, False),
        (3, 64, False),
    ]


def test_a_file_that_is_named_twice_loads_once(tmp_path):
    path = write_cases(tmp_path / "own.json", {"name": "own", "request": HELLO})
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    settings = Settings(cases=(".",), source=str(tmp_path / "pyproject.toml"))
    assert len(load_suite(settings, [str(path)])) == len(BUNDLED) + 1


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b'{"version": 1,\n "cases": [}', "own.json:2: a case file must be UTF-8 JSON"),
        (b"\xff\xfe{\x00", "must be UTF-8 JSON"),
        (b"[" * 100_000, "must be UTF-8 JSON"),
        (b"[]", "top level: expected type 'object'"),
        (b'{"version": 2}', "reads only version 1"),
        (
            b'{"version": 1, "cases": [\n{"name": "a", "request": {}}]}',
            ":2: not a valid case file: cases[0].request: 'messages'",
        ),
        (b'{"version": 1, "cases": [{"name": "a", "request": {"messages": "SECRET"}}]}', "expected type 'array'"),
        (b'{"version": 1, "cases": [{"name": "a", "request": {"messages": []}, "turn": []}]}', "'turn' was unexpected"),
        (
            b'{"version": 1, "cases": [{"name": "turns-long", "request": {"messages": []}}]}',
            "already named 'turns-long'",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_case_file_is_refused_with_its_place(tmp_path, content, complaint):
    (tmp_path / "own.json").write_bytes(content)
    with pytest.raises(InputError) as raised:
        load_suite(Settings(), [str(tmp_path)])
    assert complaint in str(raised.value)
    assert "SECRET" not in str(raised.value)


@pytest.mark.parametrize("name", ["", "missing.json"])
def test_a_path_with_no_cases_is_refused(tmp_path, name):
    with pytest.raises(InputError, match=r"holds no case file|cannot read the cases"):
        load_suite(Settings(), [str(tmp_path / name)])


def test_selection_by_name_part_and_glob():
    def chosen(*only):
        return [case.name for case in select(BUNDLED, strict=False, only=only)]

    assert chosen("final-user-string") == ["final-user-string"]
    assert chosen("null-l") == chosen("malformed-null-l*") == ["malformed-null-last"]
    assert chosen("lookback") == []
    assert chosen("turns-lookback-20") == ["turns-lookback-20"]
    with pytest.raises(InputError, match="did you mean 'turns-strings'"):
        named(["turn-strings"], BUNDLED)
