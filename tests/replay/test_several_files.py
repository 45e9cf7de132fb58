"""What belongs together though it lies in several files, and what lies together though it is several requests."""

import json
from pathlib import Path

import pytest

from pytest_cachecheck.config import Settings
from pytest_cachecheck.costs.policies import POLICIES
from pytest_cachecheck.engine import file_groups
from pytest_cachecheck.engine.files import check_paths
from pytest_cachecheck.replay import Reading, replay
from tests.readers.test_several_files import CALL, SHORT, _exchange
from tests.replay.support import URL, entry, log, replayed
from tests.traffic import MODEL, conversation

pytestmark = pytest.mark.usefixtures("repository")


@pytest.mark.parametrize("shared", [False, True])
def test_a_conversation_in_several_files_is_judged_as_check_does(repository, shared):
    _exchange(repository, "tapes/z.json", "It is 09:30:00. ", CALL)
    _exchange(repository, "tapes/a.json", "It is 09:30:05. ", SHORT, CALL, second=5)
    result = replay(["tapes"], Settings(), reading=Reading(shared_cache=shared))
    report = check_paths(["tapes"], Settings())
    assert result.report.findings == report.findings != []
    assert [it.file for it in result.report.requests] == [it.file for it in report.requests]
    assert (len(result.by_conversation), result.report.files) == (1, 2)


def row(number, output=50):
    usage = {"input_tokens": 100, "output_tokens": output}
    return {"type": "assistant", "sessionId": "s", "message": {"id": f"msg_{number}", "model": MODEL, "usage": usage}}


def test_rows_that_a_resumed_session_repeats_are_billed_once_and_in_full():
    result = replayed([row(1), row(2, output=1)], [row(1), row(2), row(3)])
    assert (result.total.calls, result.total.usage.output) == (3, 150)
    assert (len(result.report.requests), sum(result.report.not_judged.values())) == (3, 3)


def test_spooled_and_streamed_files_share_a_cache_alike(cli, monkeypatch):
    entries = [entry(body, at=turn) | {"team": turn % 2} for turn, body in enumerate(conversation(6))]
    paths = log(entries[4::-2], "even.jsonl"), log(entries[1::2], "odd.jsonl")
    Path("odd.jsonl").write_text(Path("odd.jsonl").read_text() + '{"url": ')
    arguments = "replay", *paths, "--by", "team", "--format", "json"
    spooled = cli(*arguments).out
    monkeypatch.setattr(file_groups, "MB", 0)
    assert cli(*arguments).out == spooled
    assert [it["predicted"]["cache_read"] > 0 for it in json.loads(spooled)["requests"]] == [False] + [True] * 5


@pytest.mark.parametrize("name", POLICIES)
def test_policies_that_part_ways_cost_what_each_does_alone(name):
    entries = [entry(body, at=turn * turn * 50) for turn, body in enumerate(conversation(6))]
    together, alone = (
        replayed(entries, policy="all").what_ifs.policies[name],
        replayed(entries, policy=name).comparison.after,
    )
    assert (together.calls, together.usage) == (alone.calls, alone.usage)
    assert (together.cost, together.cost_without_caching) == pytest.approx(
        (alone.cost, alone.cost_without_caching), rel=1e-12
    )


@pytest.mark.parametrize("cassette", [False, True])
def test_each_request_of_a_recorded_batch_is_read(cassette):
    first, second, third = conversation(3)
    batch = {"requests": [{"custom_id": "a", "params": first}, {"custom_id": "b", "params": second}, {"params": 1}]}
    entries = [entry(batch, url=f"{URL}/batches?beta=true"), entry(third)]
    if cassette:
        sent = ({"uri": it["url"], "body": json.dumps(it["body"])} for it in entries)
        entries = [{"interactions": [{"request": it, "response": {"status": {"code": 200}}} for it in sent]}]
    report = check_paths([log(entries, "calls.json")], Settings())
    assert [record.request for record in report.requests] == [0, 1, 3]
    assert ["item of the batch" in problem.message for problem in report.problems] == [True]
