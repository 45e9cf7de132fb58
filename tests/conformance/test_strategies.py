"""Generated conversations."""

import json

import pytest
from hypothesis import given, settings

from pytest_cachecheck import assert_cacheable, place_breakpoints
from pytest_cachecheck.builders import Unsupported, open_builder
from pytest_cachecheck.builders.raw import raw_blocks
from pytest_cachecheck.config import Settings
from pytest_cachecheck.conformance.cases import load_suite
from pytest_cachecheck.conformance.suite import SuiteOptions, run_case
from pytest_cachecheck.strategies import assert_conforms_on_generated, requests
from tests.conformance.builders import RIGHT
from tests.conformance.test_interface import marks_chat
from tests.conformance.wrong_builders import WRONG


@pytest.mark.parametrize(
    "builder", [place_breakpoints, *(RIGHT[name] for name in ("in_place", "automatic_alone", "converse", "chat"))]
)
def test_right_builders_pass_and_nothing_is_saved(builder, tmp_path):
    assert_conforms_on_generated(builder, max_examples=50, save_in=tmp_path / "cases")
    assert not (tmp_path / "cases").exists()


@pytest.mark.parametrize(("name", "most_messages"), [("strips_text", 1), ("marks_empty", 1), ("has_a_request_id", 3)])
def test_a_failure_shrinks_to_a_small_case_file_that_reproduces_it(name, most_messages, tmp_path):
    builder, rule = WRONG[name]
    with pytest.raises(AssertionError, match=rf"(?s)error\[{rule}\].*saved as"):
        assert_conforms_on_generated(builder, save_in=tmp_path)
    [file] = tmp_path.iterdir()
    case = load_suite(Settings(), [str(file)])[-1]
    assert len([*case.requests()][-1]["messages"]) <= most_messages
    assert run_case(case, open_builder(builder), Settings(), SuiteOptions()).outcome == "wrong"


def test_a_builder_that_supports_nothing_does_not_pass(tmp_path):
    def builder(request):
        raise Unsupported

    with pytest.raises(AssertionError, match="nothing was checked"):
        assert_conforms_on_generated(builder, max_examples=3, save_in=tmp_path)


@settings(max_examples=25, derandomize=True, database=None, deadline=None)
@given(requests(raw=False, markers=False))
def test_requests_serve_users_own_properties(request_):
    assert not raw_blocks(request_["messages"])
    assert "ephemeral" not in json.dumps(request_)
    assert_cacheable(place_breakpoints(request_))


def test_generated_conversations_reach_a_chat_builder_without_the_input_that_it_never_has(tmp_path):
    options = {"input": "chat", "max_examples": 30, "save_in": tmp_path}
    assert_conforms_on_generated(marks_chat, never="empty,caller-markers", **options)
    with pytest.raises(AssertionError, match="final-message-unmarked"):
        assert_conforms_on_generated(lambda messages: messages, **options)
