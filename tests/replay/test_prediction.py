import pytest

from tests.replay.support import URL, entry, predicted_reads, replayed
from tests.traffic import assistant, conversation, marked, prose, request, text, user, with_final_marker

pytestmark = pytest.mark.usefixtures("repository")

FIRST, SECOND, THIRD = conversation(3)
SEARCH = (
    {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": "tides"}},
    {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": []},
)


def differences(result):
    return [call.difference for call in result.calls]


def test_sizes_are_learnt_from_earlier_responses():
    result = replayed([entry(FIRST, (3, 0, 2777)), entry(SECOND, (3, 2777, 250)), THIRD])
    assert predicted_reads(result) == [0, 2777, 3027]
    assert result.calls[2].record.predicted.input == 3
    assert differences(result) == [None, None, None]


@pytest.mark.parametrize("own", [(3, 2777, 250), (9000, 0, 0), (1, 5, 70_000)])
def test_a_request_s_own_response_changes_nothing(own):
    blind = replayed([entry(FIRST, (3, 0, 2777)), SECOND])
    answered = replayed([entry(FIRST, (3, 0, 2777)), entry(SECOND, own)])
    assert answered.calls[1].record.predicted == blind.calls[1].record.predicted


def test_without_usage_a_request_reads_what_the_last_one_cached():
    first, second = (call.record.predicted for call in replayed([FIRST, SECOND]).calls)
    assert second.cache_read == first.cache_write > 2000


def test_a_warm_start_shows_the_size_of_an_earlier_marker():
    result = replayed([entry(FIRST, (3, 2222, 130)), conversation(1, "another")[0]])
    assert predicted_reads(result) == [0, 2222]
    assert differences(result)[0] == "started-warm"


def test_an_hour_s_write_shows_the_size_of_its_marker():
    system = [marked(text(prose("system", 8000)), "1h")]
    split = {"ephemeral_5m_input_tokens": 120, "ephemeral_1h_input_tokens": 2345}
    first, other = (conversation(1, seed, system=system)[0] for seed in "ab")
    assert predicted_reads(replayed([entry(first, (3, 0, 2465), cache_creation=split), other])) == [0, 2345]


def test_an_intact_prefix_that_was_not_served():
    assert differences(replayed([entry(FIRST, (3, 0, 2777)), entry(SECOND, (3, 0, 3027))])) == [None, "not-served"]


def test_a_read_of_an_unmeasured_prefix_is_put_down_to_the_estimate():
    other = conversation(1, "another")[0]
    result = replayed([entry(FIRST, (3, 0, 2777)), entry(other, (3, 2600, 170))])
    assert differences(result) == [None, "size-estimated"]


def test_what_the_provider_did_not_cache_is_not_read():
    first, second = conversation(2, system=[text(prose("system", 4200))])
    result = replayed([entry(first, (900, 0, 0)), second])
    assert predicted_reads(result) == [0, 0]
    assert differences(result)[0] == "not-cached"


@pytest.mark.parametrize("written", [1100, 600], ids=["over the minimum", "under the documented minimum"])
def test_what_the_provider_cached_is_read_whatever_the_estimate(written):
    first, second = conversation(2, system=[text(prose("system", 2000))])
    assert predicted_reads(replayed([entry(first, (3, 0, written)), second])) == [0, written]


def test_a_short_prompt_is_not_cached():
    assert replayed(conversation(3, system="Be brief.")).total.usage.cache_write == 0


@pytest.mark.parametrize(("idle", "read"), [(299, 2777), (301, 0)])
def test_entries_expire(idle, read):
    assert predicted_reads(replayed([entry(FIRST, (3, 0, 2777), at=0), entry(SECOND, at=idle)])) == [0, read]


@pytest.mark.parametrize(("thinking", "read"), [(0, 5000), (20, 2100)], ids=["resent whole", "thinking dropped"])
def test_the_server_caches_after_its_own_tools(thinking, read):
    question = user("When is high tide?")
    first = with_final_marker(request(question))
    second = with_final_marker(request(question, assistant(*SEARCH, "High at six."), user("And tomorrow?")))
    more = {"server_tool_use": {"web_search_requests": 1}, "output_tokens_details": {"thinking_tokens": thinking}}
    result = replayed([entry(first, (4, 2100, 5000), **more), second])
    assert predicted_reads(result) == [0, read]
    assert differences(result)[0] == "server-tools"


@pytest.mark.parametrize(
    "unbilled",
    [
        entry(FIRST, status=529),
        entry(FIRST, url=f"{URL}/count_tokens"),
        FIRST | {"system": [marked(text(prose(part, 2000))) for part in range(4)]},
    ],
    ids=["failed", "counts tokens", "five markers"],
)
def test_an_unbilled_request_costs_nothing_and_leaves_nothing(unbilled):
    result = replayed([unbilled, FIRST])
    assert (len(result.calls), result.total.calls, result.total.usage.cache_read) == (2, 1, 0)


def test_a_provider_that_accepted_a_fault_is_believed():
    body = FIRST | {"system": [marked(text(prose(part, 2000))) for part in range(4)]}
    assert predicted_reads(replayed([entry(body, (3, 0, 2200)), body])) == [0, 2200]


def test_logs_share_a_cache_unless_they_are_kept_apart():
    logs = [entry(FIRST, (3, 0, 2777), at=0), entry(THIRD, at=400)], [entry(SECOND, (3, 2777, 250), at=200)]
    assert predicted_reads(replayed(*logs, shared_cache=False)) == [0, 0, 0]
    assert predicted_reads(replayed(*logs)) == [0, 2777, 3027]


def test_a_log_out_of_time_order_is_replayed_in_order():
    result = replayed([entry(SECOND, at=10), entry(FIRST, (3, 0, 2777), at=0)])
    assert [(call.record.request, call.record.predicted.cache_read) for call in result.calls] == [(1, 0), (0, 2777)]
