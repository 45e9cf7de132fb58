import io
import json
from types import MappingProxyType

import anthropic
import pytest

from pytest_cachecheck import (
    InputError,
    assert_cacheable,
    assert_final_message_marked,
    assert_max_breakpoints,
    assert_replay,
    assert_stable_prefix,
    check,
    place_breakpoints,
)
from tests.capture.bodies import MODEL, converse, five_markers, text, turn

ASSERTIONS = [assert_cacheable, assert_final_message_marked, assert_max_breakpoints, assert_stable_prefix]
MARKER = {"cache_control": {"type": "ephemeral"}}


@pytest.fixture
def log(tmp_path):
    def write(*bodies):
        path = tmp_path / "log.jsonl"
        path.write_text("".join(json.dumps(body) + "\n" for body in bodies), encoding="utf-8")
        return path

    return write


@pytest.mark.parametrize(
    "form",
    [
        dict,
        MappingProxyType,
        json.dumps,
        lambda body: json.dumps(body).encode(),
        lambda body: [body],
        lambda body: iter([json.dumps(body)]),
        lambda body: {"url": "https://api.anthropic.com/v1/messages", "body": body},
        lambda body: {"modelId": f"anthropic.{MODEL}", "body": json.dumps(body | {"anthropic_version": "bedrock"})},
    ],
)
def test_each_form_of_a_body(form):
    assert [record.breakpoints for record in assert_cacheable(form(turn())).requests] == [2]
    with pytest.raises(AssertionError, match=r"error\[final-message-unmarked\]"):
        assert_cacheable(form(turn(final=False)))


def test_a_path(log):
    assert len(assert_cacheable(log(turn(1), turn(2))).requests) == 2
    with pytest.raises(AssertionError, match=r"log\.jsonl:2"):
        assert_cacheable(log(turn(1), turn(2, final=False)))


def test_several_paths_each_have_a_cache_of_their_own(log, tmp_path):
    log(turn(1)).rename(tmp_path / "other.jsonl")
    path = log(turn(2, system="You are wordy."))
    assert assert_cacheable(tmp_path.glob("*.jsonl")).files == 2
    with pytest.raises(AssertionError, match="either paths or bodies"):
        assert_cacheable([path, five_markers()])


def test_sdk_arguments_with_the_sdks_own_objects(tmp_path):
    (tmp_path / "a.png").write_bytes(b"\x89PNG")
    file = io.BytesIO(b"\x89PNG")
    arguments = turn(2, final=False) | {
        "tools": anthropic.omit,
        "thinking": anthropic.NOT_GIVEN,
        "timeout": anthropic.Timeout(5),
        "extra_body": MARKER,
    }
    arguments["messages"][1]["content"] = [anthropic.types.TextBlock(type="text", text="Answer 1")]
    arguments["messages"][2]["content"] += [
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}
        for data in (tmp_path / "a.png", file)
    ]
    assert check(arguments).findings == []
    assert_stable_prefix(arguments, arguments | {"messages": tuple(arguments["messages"])})
    assert file.tell() == 0


def test_boto3_arguments_with_bytes():
    arguments = converse()
    arguments["messages"][0]["content"].insert(0, {"image": {"format": "png", "source": {"bytes": b"\x89PNG"}}})
    assert_cacheable(arguments)
    with pytest.raises(AssertionError, match="final-message-unmarked"):
        assert_cacheable(converse(final=False))


def test_raw_blocks_are_decoded_in_a_dict_but_invalid_in_json_text():
    body = turn() | {"messages": [{"role": "user", "content": [json.dumps(text("Hello", True))]}]}
    assert_cacheable(body)
    with pytest.raises(AssertionError, match="invalid-block"):
        assert_cacheable(json.dumps(body))


def test_the_url_gives_the_platform():
    body = turn(final=False) | MARKER | {"anthropic_version": "bedrock-2023-05-31"}
    url = "https://bedrock-runtime.us-east-1.amazonaws.com/model/anthropic.claude-sonnet-4-5-20250929-v1:0/invoke"
    for form in (body, json.dumps(body)):
        with pytest.raises(AssertionError, match="unsupported-marker"):
            assert_cacheable(form, url=url)


@pytest.mark.parametrize("assertion", ASSERTIONS)
@pytest.mark.parametrize(
    "nothing",
    [[], {}, None, "tapes/chat.yaml", b"{", {"model": "qwen-3", "messages": [], "reasoning_effort": "low"}],
)
def test_an_assertion_that_saw_no_request_fails(assertion, nothing):
    with pytest.raises(AssertionError, match="nothing was checked"):
        assertion(nothing)


@pytest.mark.parametrize("assertion", ASSERTIONS)
def test_an_empty_folder_or_missing_file_fails(assertion, tmp_path):
    for path in (tmp_path, tmp_path / "missing.yaml"):
        with pytest.raises(AssertionError, match="nothing was checked"):
            assertion(path)


def test_a_stray_item_among_requests_does_not_pass_unread():
    with pytest.raises(AssertionError, match="request 2 has no list of `messages`"):
        assert_cacheable([turn(), {"mesages": []}])


def test_check_raises_for_unusable_input_but_not_for_findings():
    assert [finding.rule for finding in check(five_markers()).findings] == ["too-many-breakpoints"]
    looped = turn()
    looped["metadata"] = looped
    for body in (turn() | {"metadata": object()}, looped):
        with pytest.raises(InputError, match="cannot be written as JSON"):
            check(body)


def test_check_judges_a_body_at_any_size_and_a_recording_by_its_loss(log):
    assert [finding.rule for finding in check(turn(final=False)).findings] == ["final-message-unmarked"]
    assert check(log(turn(final=False))).findings == []


def test_ignore_takes_a_rule_or_several_and_refuses_a_typo():
    for ignore in ("too-many-breakpoints", {"too-many-breakpoints"}):
        assert assert_cacheable(five_markers(), ignore=ignore).ignored == 1
    with pytest.raises(InputError, match="did you mean 'too-many-breakpoints'"):
        assert_cacheable(turn(), ignore="too-many-breakpoint")
    with pytest.raises(TypeError, match="did you mean 'strict'"):
        assert_cacheable(turn(), stict=True)


def test_the_minimum_size_is_checked_only_when_asked_and_strict_fails_on_its_warning():
    assert assert_cacheable([turn(1), turn(2)], strict=True).findings == []
    assert assert_cacheable([turn(1), turn(2)], check_minimum_size=True).warnings
    with pytest.raises(AssertionError, match=r"warning\[too-short-to-cache\]"):
        assert_cacheable([turn(1), turn(2)], check_minimum_size=True, strict=True)


def test_max_breakpoints():
    assert_max_breakpoints(turn(final=False))
    assert_max_breakpoints(turn(), 2)
    assert_max_breakpoints(five_markers(), limit=5)
    with pytest.raises(AssertionError, match="5 breakpoints, the provider allows 4"):
        assert_max_breakpoints(five_markers())
    with pytest.raises(AssertionError, match=r"3 breakpoints, the test allows 2 \(request 2, and 1 later one\)"):
        assert_max_breakpoints([turn(1), turn(2) | MARKER, turn(3) | MARKER], 2)


def test_final_message_marked():
    assert_final_message_marked(five_markers())
    assert_final_message_marked(turn(final=False) | MARKER)
    with pytest.raises(AssertionError, match="request 2"):
        assert_final_message_marked([turn(1), turn(2, final=False)])


def test_a_marker_that_the_provider_refuses_does_not_count_as_marking():
    body = turn(final=False)
    body["messages"][-1]["content"].append(text("", True))
    with pytest.raises(AssertionError, match="unmarkable-block"):
        assert_final_message_marked(body)


def test_stable_prefix_takes_a_list_arguments_a_generator_or_a_path(log):
    assert_stable_prefix([turn(1), turn(2)])
    assert_stable_prefix(turn(1), turn(2), turn(3))
    assert_stable_prefix(turn(number) for number in (1, 2))
    assert_stable_prefix(log(turn(1), turn(2)))
    assert_stable_prefix(turn(final=False), turn(final=False, ask="Another question"))


@pytest.mark.parametrize(
    ("requests", "why"),
    [
        ([turn()], "two requests"),
        ([turn(n, head=False, final=False) for n in (1, 2)], "request 1 has no breakpoint"),
        ([turn(1), turn(2, head=False, final=False)], "marker-dropped"),
        ([turn(1), turn(1) | {"thread": {"type": "continue", "previous_message_id": "x"}}], "history is unknown"),
        ([turn(1, system="It is 10:04:11."), turn(2, system="It is 10:04:19.")], "looks like a clock"),
        ([turn(1), turn(1, system="Something else entirely.")], "system-changed"),
        ([turn(1), turn(2, system="You are terse. ")], "system-changed"),
        ([turn(1), turn(2) | {"model": "claude-opus-4-6"}], "model-changed"),
        ([turn(2), turn(3, ask="Edited")], "history-changed"),
        ([turn(1), turn(1, ask="Edited")], "history-changed|throwaway-marked"),
        ([turn(8), turn(1, ask="Summary")], "history-changed"),
    ],
)
def test_stable_prefix_fails(requests, why):
    with pytest.raises(AssertionError, match=why):
        assert_stable_prefix(requests)


def test_a_generator_may_yield_one_object_that_it_goes_on_editing():
    def loop():
        body = {}
        for number in (1, 2):
            body.update(turn(number, system=f"Turn {number} of 2."))
            yield body

    with pytest.raises(AssertionError, match="system-changed"):
        assert_stable_prefix(loop())


def test_replay_passes_an_equivalent_builder_and_fails_a_worse_one(log):
    recording = log(*(turn(n, system="Be terse. " * 800, ask="Question " * 400) for n in range(1, 6)))
    assert assert_replay(recording, builder=place_breakpoints, max_cost_increase=1).exit_code == 0
    with pytest.raises(AssertionError, match="cost"):
        assert_replay(recording, builder=lambda request: request, max_cost_increase=1)
    with pytest.raises(InputError, match="nothing to assert"):
        assert_replay(recording)
