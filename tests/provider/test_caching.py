"""Usage, the clock, diagnostics and `assert_cached`."""

from email.utils import parsedate_to_datetime
from http.client import HTTPConnection

import pytest

from pytest_cachecheck import InputError, assert_stable_prefix
from pytest_cachecheck.config import Settings
from pytest_cachecheck.provider import memory
from pytest_cachecheck.provider.server import CacheServer
from tests.provider.support import (
    HANDBOOK,
    HOUR,
    MARKER,
    MODEL,
    TOOL,
    answer,
    assistant,
    counts,
    post,
    request,
    run_agent,
    text,
    user,
)


def test_only_the_marked_prefix_is_written_and_then_read(cache_server):
    first, second = (request(user(text(words * 9)), system=[text(HANDBOOK, MARKER)]) for words in ("Why?", "How?"))
    read, written, fresh = counts(answer(cache_server.url, first))
    assert (read, written > 1024, fresh > 0) == (0, True, True)
    assert counts(answer(cache_server.url, second)) == (written, 0, fresh)
    assert (cache_server.usage.prompt, cache_server.requests) == (2 * (written + fresh), [first, second])


@pytest.mark.parametrize(
    ("marker", "waits", "hits"),
    [(MARKER, [299, 299, 301], [True, True, False]), (HOUR, [3599, 3601], [True, False])],
    ids=["5m", "1h"],
)
def test_entries_age_by_the_servers_clock_and_a_read_renews_them(cache_server, marker, waits, hits):
    body = request(user(text("Refunds?", marker)))
    answer(cache_server.url, body)
    for seconds, hit in zip(waits, hits, strict=True):
        cache_server.advance(seconds)
        assert bool(counts(answer(cache_server.url, body))[0]) == hit
    assert ("cache-expired" in [it.rule for it in cache_server.report().findings]) == ("ttl" not in marker)


def test_the_date_header_shows_the_same_clock_so_that_cassettes_agree(cache_server):
    def date():
        connection = HTTPConnection("127.0.0.1", cache_server.port)
        connection.request("GET", "/")
        with connection.getresponse() as response:
            connection.close()
            return parsedate_to_datetime(response.headers["date"])

    before = date()
    cache_server.advance(600)
    assert (date() - before).total_seconds() == 600


@pytest.mark.parametrize("seconds", [-1, float("nan"), float("inf"), "5m"])
def test_the_clock_only_goes_forward(cache_server, seconds):
    with pytest.raises(InputError, match="number of seconds"):
        cache_server.advance(seconds)


def test_minimum_sizes_apply_only_when_asked(cache_server):
    tiny = request(system="Be brief.")
    assert counts(answer(cache_server.url, tiny))[1] > 0
    assert cache_server.report().findings == []
    cache_server.minimum_sizes = True
    assert counts(answer(cache_server.url, tiny))[:2] == (0, 0)
    with CacheServer(Settings(check_minimum_size=True)) as server:
        assert counts(answer(server.url, tiny))[:2] == (0, 0)
        assert [finding.rule for finding in server.assert_cached().warnings] == ["too-short-to-cache"]
        with pytest.raises(AssertionError, match="too-short-to-cache"):
            server.assert_cached(strict=True)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({}, None),
        ({"model": "claude-opus-5"}, "model_changed"),
        ({"tools": [TOOL]}, "tools_changed"),
        ({"system": "Be brief."}, "system_changed"),
        ({"messages": [user(text("Something else?"))]}, "messages_changed"),
        ({"thinking": {"type": "adaptive"}}, "unavailable"),
        ({"diagnostics": {"previous_message_id": "msg_unknown"}}, "previous_message_not_found"),
    ],
)
def test_diagnostics_name_the_earliest_difference(cache_server, change, reason):
    first = answer(cache_server.url, request(diagnostics={"previous_message_id": None}))
    follow_up = request(*request()["messages"], assistant(*first["content"]), user(text("And?", MARKER)))
    second = answer(cache_server.url, follow_up | {"diagnostics": {"previous_message_id": first["id"]}} | change)
    found = (second["diagnostics"] or {}).get("cache_miss_reason", {})
    assert found.get("type") == reason
    assert (found.get("cache_missed_input_tokens", 0) > 0) == str(reason).endswith("_changed")


def test_old_threads_are_forgotten_in_a_way_that_clients_recover_from(cache_server, monkeypatch):
    monkeypatch.setattr(memory, "_MOST_THREADS", 2)
    ids = [answer(cache_server.url, request(thread={"type": "create"}))["id"] for _ in range(3)]
    body = {"model": MODEL, "max_tokens": 9, "messages": [user(text("And?", MARKER))]}
    statuses = [
        post(cache_server.url, body | {"thread": {"type": "continue", "previous_message_id": id}})[0] for id in ids[:2]
    ]
    assert statuses == [404, 200]
    cache_server.assert_cached()


def test_the_servers_requests_bring_a_threads_history_to_an_assertion(cache_server):
    first = answer(cache_server.url, request(thread={"type": "create"}))
    thread = {"type": "continue", "previous_message_id": first["id"]}
    body = {"model": MODEL, "max_tokens": 9, "messages": [user(text("And?", MARKER))], "thread": thread}
    answer(cache_server.url, body)
    assert cache_server.requests[1] == body
    assert not assert_stable_prefix(cache_server.requests).not_judged


def test_a_healthy_agent_passes_up_to_its_real_hit_ratio(cache_server):
    cache_server.script(tool_turns=3)
    run_agent(cache_server.url)
    assert cache_server.assert_cached(min_hit_ratio=0.7).findings == []
    with pytest.raises(AssertionError, match=r"the hit ratio is 7\d\.\d%, under the required 80\.0%"):
        cache_server.assert_cached(min_hit_ratio=0.8)
    with pytest.raises(InputError, match="from 0 to 1"):
        cache_server.assert_cached(min_hit_ratio=70)


@pytest.mark.parametrize("system", ["Be brief.", [text(HANDBOOK, MARKER)]], ids=["no-marker", "system-only"])
def test_an_agent_that_leaves_its_history_unmarked_fails_whatever_its_size(cache_server, system):
    cache_server.script(tool_turns=2)
    run_agent(cache_server.url, system=system, cache_control=None)
    with pytest.raises(AssertionError, match=r"error\[final-message-unmarked\]"):
        cache_server.assert_cached()
    assert cache_server.assert_cached(ignore=["final-message-unmarked"]).ignored == 1


def test_an_unmarked_question_passes_only_as_a_one_shot_whose_prefix_proves_to_be_shared(cache_server):
    shared = [text(HANDBOOK, MARKER)]
    answer(cache_server.url, request(user(text("Refunds?")), system=shared))
    with pytest.raises(AssertionError, match="final-message-unmarked"):
        cache_server.assert_cached(one_shots=True)
    answer(cache_server.url, request(user(text("Opening hours?")), system=shared))
    with pytest.raises(AssertionError, match=r"(?s)final-message-unmarked.*pass one_shots=True"):
        cache_server.assert_cached()
    cache_server.assert_cached(0.4, one_shots=True)


@pytest.mark.parametrize("one_shots", [False, True])
@pytest.mark.parametrize("marked_turns", [0, 1, 4])
def test_an_agent_that_stops_marking_fails_at_a_good_hit_ratio(cache_server, marked_turns, one_shots):
    def build(history):
        marker = MARKER if len(history) // 2 < marked_turns else None
        return request(*history, system=[text(HANDBOOK, MARKER)], tools=[TOOL], cache_control=marker)

    cache_server.script(tool_turns=4)
    run_agent(cache_server.url, build=build)
    assert cache_server.usage.hit_ratio > 0.7
    with pytest.raises(AssertionError, match=r"final-message-unmarked|marker-dropped") as failure:
        cache_server.assert_cached(0.7, one_shots=one_shots)
    assert "one_shots" not in str(failure.value)


def test_one_agents_reads_do_not_excuse_another_that_marks_nothing(cache_server):
    cache_server.script(tool_turns=2)
    run_agent(cache_server.url)
    run_agent(cache_server.url, system="Be brief.", tools=[TOOL | {"name": "other"}], cache_control=None)
    with pytest.raises(AssertionError, match="final-message-unmarked"):
        cache_server.assert_cached()


def test_a_clock_in_the_system_prompt_is_named(cache_server):
    cache_server.script(tool_turns=2)

    def build(history):
        return request(*history, system=f"It is 10:04:1{len(history)}. {HANDBOOK}", tools=[TOOL], cache_control=MARKER)

    run_agent(cache_server.url, build=build)
    with pytest.raises(AssertionError, match=r"(?s)error\[system-changed\].*clock.*hit ratio 0\.0%"):
        cache_server.assert_cached()


def test_seeing_nothing_is_a_failure(cache_server):
    with pytest.raises(AssertionError, match="nothing was checked"):
        cache_server.assert_cached()
    answer(cache_server.url, request(), "/v1/messages/count_tokens")
    with pytest.raises(AssertionError, match="no request was answered"):
        cache_server.assert_cached()


def test_a_mistyped_rule_is_an_error(cache_server):
    with pytest.raises(InputError, match="did you mean 'system-changed'"):
        cache_server.assert_cached(ignore="system-change")
