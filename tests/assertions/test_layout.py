from pathlib import Path

import pytest

from pytest_cachecheck import InputError
from pytest_cachecheck.assertions import layout_of
from tests.capture.bodies import converse, text, turn

MARKER = {"cache_control": {"type": "ephemeral"}}
TOOL = {"name": "look_up", "input_schema": {"type": "object"}}


def test_version_1_stays_as_users_have_stored_it():
    requests = [
        turn(1, ttl="1h") | {"tools": [TOOL | {"name": "other"}, TOOL | MARKER]},
        turn(2, final=False) | MARKER,
        turn(3, head=False, final=False),
        converse(),
    ]
    assert layout_of(requests) == Path(__file__).with_name("version-1.layout").read_text(encoding="utf-8")


def test_rewording_changes_nothing():
    assert layout_of(turn(2)) == layout_of(turn(2, system="Be brief. " * 500, ask="Query"))


def test_each_way_of_moving_a_breakpoint_shows():
    trailing = turn(2)
    trailing["messages"][-1]["content"].append(text("Left behind"))
    variants = [
        turn(2),
        turn(2, final=False),
        turn(2, head=False),
        turn(2, ttl="1h"),
        trailing,
        turn(2) | {"tools": [TOOL | MARKER]},
        turn(2) | {"tools": [TOOL | MARKER, TOOL | {"name": "other"}]},
    ]
    assert len(set(map(layout_of, variants))) == len(variants)


def test_no_request_has_no_layout():
    with pytest.raises(InputError, match="no request"):
        layout_of([])
