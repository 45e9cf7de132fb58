"""Side-cars, conversations that span files, and files that must not be passed over in silence."""

import os

import pytest
import yaml

from pytest_cachecheck.config import Settings
from pytest_cachecheck.engine.files import check_paths
from pytest_cachecheck.jsonio import thaw
from pytest_cachecheck.readers.continuations import by_conversation
from pytest_cachecheck.readers.sources import find_recordings
from tests.readers.recorders import URL, answer, b64, body, entry, lines, load, pair, save, sse, stub, text, traced


def _braintrust(folder, path):
    return save(folder, "a.cassette.json", text({"entries": [pair(0, {"kind": "binary", "path": path})]}))


def test_side_cars_are_read_through_their_recording_and_only_so(tmp_path):
    save(tmp_path, "a.cassette.blobs/0.bin", text(body()))
    save(tmp_path, "__files/one.json", text(answer(1) | {"model": "claude-sonnet-4-6"}))
    braintrust = _braintrust(tmp_path, "a.cassette.blobs/0.bin")
    wiremock = save(tmp_path, "mappings/deep/one.json", text(stub(1, bodyFileName="one.json"), indent=2))
    assert thaw(load(braintrust)[0].body) == body()
    assert load(wiremock)[0].reply.usage.cache_read == 100
    assert [source.name for source in find_recordings([tmp_path])] == [str(braintrust), str(wiremock)]


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_a_side_car_outside_the_recordings_folder_is_not_read(tmp_path):
    outside = save(tmp_path, "private.json", text(body() | answer()))
    save(tmp_path, "tapes/__files/other", "")
    (tmp_path / "tapes/link").symlink_to(outside)
    for path in ("../private.json", str(outside), "link"):
        [exchange] = load(_braintrust(tmp_path / "tapes", path))
        assert (exchange.body, "outside" in exchange.unreadable) == (None, True)
    [exchange] = load(save(tmp_path, "tapes/mappings/a.json", text(stub(0, bodyFileName="../../private.json"))))
    assert exchange.reply is None


def test_a_missing_side_car_is_an_error(tmp_path):
    [problem] = check_paths([_braintrust(tmp_path, "gone.bin")], Settings()).problems
    assert "missing" in problem.message


def test_claude_traces_hidden_folder_is_searched(tmp_path):
    save(tmp_path, ".claude-trace/log.jsonl", lines(traced(0)))
    assert len(check_paths([tmp_path], Settings()).requests) == 1


CALL = {"type": "tool_use", "id": "toolu_01AbCdEfGhIjKlMnOpQrStUv", "name": "add", "input": {}}
LONG = {"type": "text", "text": "The sum of one and two is three, as anyone can check."}
SHORT = {"type": "text", "text": "Three."}


def _exchange(folder, name, system, said, earlier=None, second=0, streamed=False):
    marker = {"cache_control": {"type": "ephemeral"}}
    messages = [{"role": "user", "content": [{"type": "text", "text": "What is the sum of 1 and 2?"}]}]
    if earlier:
        result = {"type": "tool_result", "tool_use_id": CALL["id"], "content": "3"} if earlier is CALL else dict(SHORT)
        messages += [{"role": "assistant", "content": [earlier]}, {"role": "user", "content": [result]}]
    messages[-1]["content"][0] |= marker
    sent = body() | {"system": [{"type": "text", "text": system * 2000, **marker}], "messages": messages}
    received = {"content": [said]}
    if streamed:
        received = sse({"type": "content_block_delta", "delta": {"text": letter}} for letter in said["text"]).decode()
    date = {"Date": f"Sun, 01 Mar 2026 09:30:{second:02} GMT"}
    return save(folder, name, text(pair(0, text(sent), received, headers=date), indent=2))


def _groups(folder):
    return [[os.path.relpath(it.name, folder) for it in group] for group in by_conversation(find_recordings([folder]))]


@pytest.mark.parametrize(("said", "streamed"), [(CALL, False), (LONG, False), (LONG, True)])
def test_a_fault_between_two_files_is_found_in_the_later_one(tmp_path, said, streamed):
    _exchange(tmp_path, "z.json", "It is 09:30:00. ", said, streamed=streamed)
    later = _exchange(tmp_path, "a.json", "It is 09:30:05. ", SHORT, said, second=5)
    _exchange(tmp_path, "m.json", "Another test. ", SHORT, second=2)
    assert _groups(tmp_path) == [["m.json"], ["z.json", "a.json"]]
    report = check_paths([tmp_path], Settings())
    assert [(finding.rule, finding.file) for finding in report.errors] == [("system-changed", str(later))]
    assert (report.files, len({record.file for record in report.requests})) == (3, 3)


def test_tests_that_agree_by_chance_stay_apart(tmp_path):
    _exchange(tmp_path, "a.json", "One. ", SHORT)
    _exchange(tmp_path, "b.json", "Two. ", SHORT, SHORT, second=1)
    _exchange(tmp_path, "c.json", "Three. ", LONG, second=2)
    _exchange(tmp_path, "d.json", "Four. ", LONG, second=3)
    _exchange(tmp_path, "e.json", "Three. ", SHORT, LONG, second=4)
    assert len(_groups(tmp_path)) == 5


def test_the_plugin_fails_the_later_file_alone(pytester):
    _exchange(pytester.path, "tapes/z.json", "It is 09:30:00. ", CALL)
    _exchange(pytester.path, "tapes/a.json", "It is 09:30:05. ", SHORT, CALL, second=5)
    result = pytester.runpytest("--cachecheck-cassettes", "tapes")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["FAILED tapes/a.json*"])


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("odd.yaml", lambda got: yaml.safe_dump({"calls": [{"to": URL, "sent": body(), "got": got}]})),
        ("odd.jsonl", lambda got: lines({"to": "/v1/messages", "sent": text(body()), "got": text(got)})),
        ("odd.json", lambda got: text({"to": URL, "sent": b64(text(body()).encode()), "got": got})),
    ],
)
def test_a_file_with_a_request_that_cannot_be_read_is_named(tmp_path, name, write):
    save(tmp_path, "known.jsonl", lines(entry()))
    save(tmp_path, name, write(None))
    report = check_paths([tmp_path], Settings())
    [note] = report.not_judged
    assert (name in note, "[tool.cachecheck.log]" in note, report.problems) == (True, True, [])
    # With the answer in it, it is surely a recording.
    save(tmp_path, name, write(answer()))
    [problem] = check_paths([tmp_path], Settings()).problems
    assert (problem.file.endswith(name), "[tool.cachecheck.log]" in problem.message) == (True, True)


@pytest.mark.parametrize(
    ("url", "model", "matters"),
    [
        ("https://api.groq.com/openai/v1/chat/completions", "", False),
        ("https://openrouter.ai/api/v1/chat/completions", "google/gemini-2.5-pro", False),
        ("https://openrouter.ai/api/v1/chat/completions", "anthropic/claude-sonnet-4.6", True),
        ("http://localhost:8080/v1/chat/completions", "", True),
    ],
)
def test_a_damaged_request_matters_only_if_it_would_be_judged(tmp_path, url, model, matters):
    path = save(tmp_path, "a.jsonl", lines(entry(), {"url": url, "body": f'{{"model": "{model}", "messages": ['}))
    assert bool(check_paths([path], Settings()).problems) is matters
