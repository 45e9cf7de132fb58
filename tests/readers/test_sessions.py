"""Which conversation a call belongs to, what happened before it, and the provider's reason for its miss."""

import sqlite3
from contextlib import closing

import pytest
import zstandard

from pytest_cachecheck.config import Settings
from pytest_cachecheck.engine.files import check_paths
from pytest_cachecheck.replay import replay
from tests.readers.recorders import answer, entry, lines, load, salvage, save, sse, text
from tests.readers.services import (
    COUNTS,
    MODEL,
    START,
    USAGE,
    codex_count,
    codex_counts,
    codex_line,
    litellm,
    observation,
    pi_answer,
    pi_line,
    spend_row,
    transcript_line,
)

DIAGNOSED = {"diagnostics": {"cache_miss_reason": {"type": "tools_changed", "cache_missed_input_tokens": 9}}}
BOUNDARY = {"type": "system", "subtype": "compact_boundary", "sessionId": "s", "uuid": "b"}


def read_log(folder, *entries):
    return load(save(folder, "a.jsonl", lines(*entries)), named=False)


def with_message(line, **fields):
    return line | {"message": line["message"] | fields}


@pytest.mark.parametrize(
    "log",
    [
        [entry(response=answer() | DIAGNOSED)],
        [entry(response=sse([{"type": "message_start", "message": answer() | DIAGNOSED}, {"usage": {}}]).decode())],
        [litellm(response=answer() | DIAGNOSED)],
        [with_message(transcript_line(output=1), **DIAGNOSED), transcript_line()],
    ],
)
def test_the_providers_reason_for_a_miss(tmp_path, log):
    assert [e.reply.miss_reason for e in read_log(tmp_path, *log)] == ["tools_changed"]


@pytest.mark.parametrize("diagnostics", [None, {"cache_miss_reason": None}, {"cache_miss_reason": {"type": 1}}, [1]])
def test_diagnostics_without_a_reason(tmp_path, diagnostics):
    [exchange] = read_log(tmp_path, entry(response=answer() | {"diagnostics": diagnostics}))
    assert exchange.reply.miss_reason == ""


def test_claude_code_tells_what_happened_to_each_conversation(tmp_path):
    found = read_log(
        tmp_path,
        transcript_line(0, effort="high"),
        BOUNDARY,
        with_message(transcript_line(1, agentId="a"), model="claude-haiku-4-5"),
        transcript_line(2, effort="high", output=1),
        transcript_line(2, effort="high"),
        transcript_line(3, isSidechain=True),
        with_message(transcript_line(4, effort="low"), model="claude-opus-4-6"),
        with_message(transcript_line(5, effort="low"), model="claude-opus-4-6"),
    )
    assert [(e.session, e.events) for e in found] == [
        ("s", ()),
        ("s/a", ()),
        ("s", ("compaction",)),
        ("s/sidechain", ()),
        ("s", ("model", "thinking")),
        ("s", ()),
    ]


def test_a_fork_of_claude_code_leaves_its_parent_the_calls_that_it_copied(tmp_path):
    copied = {"sessionId": "fork", "requestSessionId": "s"}
    kept = with_message(transcript_line(0, **copied), usage=dict.fromkeys(COUNTS, 0))
    log = [BOUNDARY | {"sessionId": "fork"}, kept, transcript_line(1, **copied), transcript_line(2, sessionId="fork")]
    found = [(e.reply.id, e.session, e.events) for e in read_log(tmp_path, *log)]
    assert found == [("msg_1", "s", ("compaction",)), ("msg_2", "fork", ())]


PI_HEADER = pi_line("session", id="s", cwd="/")
PI_COUNTS = pi_answer()["message"]["usage"]


def thinking(level):
    return pi_line("thinking_level_change", thinkingLevel=level)


def test_pi_tells_what_happened_and_bills_its_summaries(tmp_path):
    found = read_log(
        tmp_path,
        *(PI_HEADER, thinking("low"), pi_answer(0)),
        *(thinking("high"), thinking("low"), pi_answer(1)),
        *(thinking("high"), pi_answer(2)),
        *(pi_line("compaction", 3, tokensBefore=9, usage=PI_COUNTS), pi_answer(4)),
        pi_line("usage", 5, kind="cache_warm", model=MODEL, usage=PI_COUNTS),
        pi_answer(6, model="gpt-5.4"),
        *(pi_line("reset", 7, parentId="a"), pi_answer(8)),
    )
    assert [(e.session, e.model, e.events, e.reply.summed) for e in found] == [
        ("s", MODEL, (), False),
        ("s", MODEL, (), False),
        ("s", MODEL, ("thinking",), False),
        (None, MODEL, (), True),
        ("s", MODEL, ("compaction",), False),
        ("s", MODEL, (), False),
        ("s", "gpt-5.4", ("model",), False),
        ("s/reset7", MODEL, (), False),
    ]


@pytest.mark.parametrize("for_an_hour", [0, 500])
def test_pi_gives_the_start_the_cost_and_the_lifetime(tmp_path, for_an_hour):
    [call] = read_log(tmp_path, PI_HEADER, pi_answer(usage=PI_COUNTS | {"cacheWrite1h": for_an_hour}))
    assert (call.time, call.time_is_start, call.reply.stated_cost) == (START, True, 0.5)
    assert (call.reply.usage.cache_write_1h, call.reply.splits_writes) == (for_an_hour, True)


def test_openclaws_database(tmp_path):
    rows = [(session, n, text(line), None) for session in "ba" for n, line in enumerate([PI_HEADER | {"id": session}])]
    rows += [("a", 1, text(pi_answer(0)), None), ("b", 1, None, zstandard.compress(text(pi_answer(1)).encode()))]
    with closing(sqlite3.connect(path := tmp_path / "openclaw-agent.sqlite")) as database, database:
        database.execute("CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd)")
        database.executemany("INSERT INTO transcript_events VALUES (?, ?, ?, ?)", rows)
    assert [(e.session, e.reply.usage) for e in load(str(path), named=False)] == [("a", USAGE), ("b", USAGE)]
    path.write_bytes(path.read_bytes()[:200])
    assert "cannot be read as OpenClaw's database" in str(salvage(str(path))[1])


def turn(turn_id=None, model=MODEL, **context):
    started = codex_line("event_msg", type="task_started", turn_id=turn_id)
    return started, codex_line("turn_context", model=model, **context)


def test_codex_tells_what_happened(tmp_path):
    fast = codex_line("event_msg", type="thread_settings_applied", thread_settings={"service_tier": "priority"})
    found = read_log(
        tmp_path,
        *(codex_line("session_meta", id="s"), *turn(), codex_count(0)),
        *(*turn(effort="high"), codex_count(0), codex_count(1)),
        *(codex_line("compacted", message="A summary"), codex_count(2)),
        *(fast, *turn(model="gpt-5.4", effort="high"), codex_count(3)),
        *(codex_line("session_meta", id="next"), *turn(), codex_count(4)),
    )
    assert [(e.session, e.events, e.reply.service_tier) for e in found] == [
        ("s", (), None),
        ("s", ("thinking",), None),
        ("s", ("compaction",), None),
        ("s", ("model",), "priority"),
        ("next", (), None),
    ]


def test_a_call_of_codex_whose_input_is_damaged_is_not_dropped(tmp_path):
    damaged = codex_count(1, last_token_usage=codex_counts() | {"input_tokens": None})
    found = read_log(tmp_path, *turn(), codex_count(0), damaged)
    assert [bool(e.reply.unknown_count) for e in found] == [False, True]


def test_a_record_of_codex_and_its_count_are_one_call(tmp_path):
    def call(n):
        told = {"response_id": f"resp_{n}", "usage": codex_counts(), "thread_token_usage": codex_counts(n + 1)}
        return codex_line("token_usage_record", n, model=MODEL, **told), codex_count(n)

    assert [(e.reply.id, e.reply.usage) for e in read_log(tmp_path, *call(0), *call(1))] == [
        ("resp_0", USAGE),
        ("resp_1", USAGE),
    ]


def uuid7(moment):
    return f"01a2e245-{moment:04x}-7000-8000-000000000000"


def codex_family(turn_id):
    """A parent with two calls; a fork of its first; and a sub-agent of that fork."""
    parent = [codex_line("session_meta", id=uuid7(1)), *turn(turn_id(2)), codex_count(0)]
    fork = [codex_line("session_meta", id=uuid7(3), forked_from_id=uuid7(1)), *parent, *turn(turn_id(4))]
    fork.append(codex_count(1, total_token_usage=codex_counts(2) | {"output_tokens": 19}))
    spawned = {"subagent": {"thread_spawn": {"parent_thread_id": uuid7(3)}}}
    subagent = [codex_line("session_meta", id=uuid7(5), source=spawned), *fork, *turn(turn_id(6)), codex_count(2)]
    return [[*parent, codex_count(1)], fork, subagent]


def test_a_fork_of_codex_is_billed_for_its_own_turns_alone(tmp_path):
    assert [(e.session, e.time) for e in read_log(tmp_path, *codex_family(uuid7)[2])] == [(uuid7(5), START + 2)]


PI_PARENT = [PI_HEADER, pi_answer(0), pi_answer(1)]
FAMILIES = {
    "Codex": codex_family(uuid7),
    "Codex, before turns had ids": codex_family(lambda _: None),
    "pi": [[*PI_PARENT, pi_answer(2)], [PI_HEADER | {"id": "fork"}, *PI_PARENT[1:], pi_answer(3)]],
}


@pytest.mark.parametrize("agent", FAMILIES)
@pytest.mark.parametrize("joined", [False, True])
def test_a_call_that_forks_copied_is_billed_once(tmp_path, agent, joined):
    files = [lines(*log) for log in FAMILIES[agent]]
    for number, content in enumerate(["".join(files)] if joined else files):
        save(tmp_path, f"{number}.jsonl", content)
    assert replay([str(tmp_path)], Settings()).total.usage.cache_read == 4 * USAGE.cache_read


def test_a_trace_of_langfuse_stands_in_for_a_session(tmp_path):
    assert [(e.session, e.certain_session) for e in read_log(tmp_path, observation(sessionId=None))] == [("t", None)]


@pytest.mark.parametrize(
    ("row", "session", "certain"),
    [
        (litellm(session_id="", trace_id="t"), "t", None),
        (litellm(session_id="t", trace_id="t"), "t", None),
        (litellm(session_id="s", trace_id="t"), "s", "s"),
        (spend_row(), "s", None),
    ],
)
def test_litellms_session(tmp_path, row, session, certain):
    assert [(e.session, e.certain_session) for e in read_log(tmp_path, row)] == [(session, certain)]


def test_a_new_trace_id_for_each_call_hides_no_fault(tmp_path):
    def call(turn):
        text = f"It is 09:30:0{turn}. " + "Answer from the handbook. " * 900
        system = {"role": "system", "content": [{"type": "text", "text": text}]}
        talk = [{"role": ("user", "assistant")[n % 2], "content": f"Remark {n}. " * 99} for n in range(2 * turn + 1)]
        talk[-1]["content"] = [{"type": "text", "text": talk[-1]["content"], "cache_control": {"type": "ephemeral"}}]
        return litellm(turn, messages=[system, *talk], response={}, session_id="", trace_id=f"trace {turn}")

    path = save(tmp_path, "a.jsonl", lines(*map(call, range(4))))
    assert [finding.rule for finding in check_paths([path], Settings()).findings] == ["system-changed"]
