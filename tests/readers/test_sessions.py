"""Which conversation a call belongs to, what happened before it, and the provider's reason for its miss."""

import pytest

from pytest_cachecheck.config import Settings
from pytest_cachecheck.engine.files import check_paths
from tests.readers.recorders import answer, entry, lines, load, save, sse
from tests.readers.services import COUNTS, litellm, spend_row, transcript_line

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
    found = read_log(tmp_path, kept, transcript_line(1, **copied), transcript_line(2, sessionId="fork"))
    assert [(e.reply.id, e.session) for e in found] == [("msg_1", "s"), ("msg_2", "fork")]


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
