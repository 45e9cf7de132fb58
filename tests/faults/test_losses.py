"""Verdicts follow the loss, whatever the dialect, the order of the log or the number of conversations in it."""

import gzip
import json
import random
from pathlib import Path

import pytest

from pytest_cachecheck.config import Settings
from pytest_cachecheck.conversations import index
from pytest_cachecheck.engine.files import check_paths
from tests.faults import wires
from tests.faults.logs import checked, clock, line, said, saved, usage, verdicts, words
from tests.traffic import text, tool

pytestmark = pytest.mark.parametrize("wire", [wires.api, wires.vertex, wires.invoke, wires.converse, wires.chat])

RULES = words("rules", 2000)
UNMARKED = [("error", "final-message-unmarked")]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def clocked(name, size=2000, start=0):
    return [line(f"{clock(start + turn)} {words(name, size)}", said(name, turn), start + turn) for turn in (1, 2)]


# What conversations share


@pytest.mark.parametrize("follow_ups", [0, 1, 20])
def test_a_system_prompt_that_each_user_writes_again(wire, follow_ups):
    log = [line(RULES, said(user, 1), user, system_marker=None) for user in range(20)]
    log += [line(RULES, said(user, 2), 30 + user, system_marker=None) for user in range(follow_ups)]
    [finding] = checked(log, wire).findings
    assert (finding.severity, finding.rule) == ("error", "shared-prefix-uncached")
    assert finding.tokens_lost == pytest.approx(19 * 2000, rel=0.02)


@pytest.mark.parametrize("joined", [False, True])
@pytest.mark.parametrize("documents", [1, 2, 25])
def test_questions_about_several_documents_in_turn(wire, documents, joined):
    def ask(n):
        parts = [words(("document", n % documents), 3000), words(n, 20)]
        return line(None, ["\n".join(parts) if joined else parts], n)

    findings = checked(map(ask, range(4 * documents)), wire).errors
    assert [(it.rule, "blocks of its own" in it.fix) for it in findings] == [("shared-prefix-uncached", joined)]


def test_notes_that_open_every_conversation(wire):
    def session(n, turn):
        return line(RULES, [[words("notes", 1500), words(n, 50)], *said(n, turn)[1:]], 10 * n + turn)

    assert verdicts([session(n, turn) for n in range(4) for turn in (1, 2)], wire) == [
        ("error", "shared-prefix-uncached")
    ]


@pytest.mark.parametrize("template", ["{detail} {fixed}", "{detail} {fixed} {detail}"])
def test_fixed_text_behind_a_clock(wire, template):
    def ask(n):
        layout = template.format(detail=clock(n), fixed=words("layout", 1500))
        return line([RULES, layout], said(n, 1), n, system_marker=0, marker=None)

    assert verdicts(map(ask, range(4)), wire) == [("error", "prefix-nearly-shared")]


def test_a_document_behind_the_question(wire):
    log = [line(RULES, [[words(n, 20), words("document", 3000)]], n) for n in range(4)]
    [finding] = checked(log, wire).findings
    assert (finding.rule, finding.fault) == ("shared-prefix-uncached", "order")


def test_one_shots_that_pick_their_tools(wire):
    picks = ["abc", "ab", "bc"]
    log = [line(RULES, said(n, 1), n, marker=None, tools=list(map(tool, names))) for n, names in enumerate(picks)]
    assert verdicts(log, wire) == [("warning", "prefix-nearly-shared")]


def test_large_items_that_are_written_and_never_read(wire):
    def judged(marker, follow_ups=0):
        log = [line(RULES, said(n, 1, 2000), n, marker=marker) for n in range(6)]
        return verdicts(log + [line(RULES, said(n, 2, 2000), 9 + n) for n in range(follow_ups)], wire)

    assert (judged(-1), judged(None), judged(-1, follow_ups=3)) == ([("warning", "write-never-read")], [], [])


def test_a_system_prompt_that_all_read_is_not_blamed_with_the_items_behind_it(wire):
    log = [line(RULES, said(n, 1, 2000 if n else 10), n) for n in range(6)]
    [finding] = checked(log, wire).findings
    assert (finding.rule, finding.request) == ("write-never-read", 1)
    assert finding.saves == pytest.approx(5 * 2000 * 0.75 / 1e6, rel=0.05)


def test_passages_that_happen_to_recur(wire):
    rng = random.Random(1)
    passages = [words(("passage", n), 400) for n in range(30)]
    log = [line(RULES, [[*rng.sample(passages, 4), words(n, 20)]], n, marker=None) for n in range(80)]
    assert not checked(log, wire).errors


# Within a conversation


def test_the_loss_is_that_of_the_whole_run(wire):
    [finding] = checked([line(RULES, said("a", turn, 1000), turn, marker=None) for turn in range(1, 11)], wire).findings
    assert finding.tokens_lost == pytest.approx(81_000, rel=0.02)
    assert finding.saves == pytest.approx((81_000 * 2.7 - 19_000 * 0.75) / 1e6, rel=0.02)


def test_an_unmarked_history_behind_a_reminder(wire):
    def ask(turn):
        history = [part for n in range(1, turn) for part in (f"Step {n}", words(n, 800))]
        return line(RULES, [*history, f"Step {turn} Keep to the format."], turn, marker=None)

    [finding] = checked(map(ask, range(1, 8)), wire).findings
    assert (finding.rule, "that stays" in finding.fix) == ("final-message-unmarked", True)


def test_marking_is_not_advised_where_it_would_cost_money(wire):
    one_shots = [line(RULES, said(n, 1, 1500), n, marker=None) for n in range(40)]
    assert verdicts([*one_shots, line(RULES, said(0, 2, 1500), 50, marker=None)], wire) == []
    slow = [line(RULES, said("a", turn, 1000), 2 * 3600 * turn, marker=None) for turn in range(1, 6)]
    assert verdicts(slow, wire) == []


def test_a_marker_ahead_of_a_floating_note_is_right(wire):
    def ask(turn, marker):
        history = said("a", turn, 200)
        history[-3] = [words("note", 70), history[-3]]
        return line(RULES, history, turn, marker=marker)

    assert verdicts([ask(turn, -4) for turn in range(3, 8)], wire) == []
    assert verdicts([ask(turn, -1) for turn in range(3, 8)], wire) == [("error", "history-changed")]


def test_a_judge_that_marks_its_closing_question(wire):
    def ask(turn, marker):
        return line(RULES, [*said("a", turn + 1, 200)[:-1], "Is the work finished?"], turn, marker=marker)

    assert verdicts([ask(turn, -1) for turn in range(1, 5)], wire) == [("error", "throwaway-marked")]
    assert verdicts([ask(turn, -2) for turn in range(1, 5)], wire) == []


@pytest.mark.parametrize("users", [1, 9, 60])
@pytest.mark.parametrize(
    "template", ["{context} {question}", "{question} {context}", "<q>\n{context}\n{question}\n</q>"]
)
def test_context_that_is_marked_and_then_stripped(wire, users, template):
    def first(user):
        return template.format(context=words(("context", user), 300), question=said(user, 1)[0])

    log = [line(RULES, [first(user)], user) for user in range(users)]
    [finding] = checked(log + [line(RULES, said(user, 2), 100 + user) for user in range(users)], wire).findings
    assert (finding.severity, finding.cause, len(finding.also)) == ("error", "context-stripped", users - 1)


@pytest.mark.parametrize("pasted", [False, True])
def test_a_summary_call_that_reads_nothing(wire, pasted):
    log = [line(RULES, said("a", turn, 600), turn) for turn in (1, 2, 3)]
    log += [line(words(n, 1500), said(n, 1), 4, marker=None) for n in range(30)]
    history = [*said("a", 4, 600)[:-1], "Summarise."]
    summary = line(
        "You write summaries.", ["\n".join(history)] if pasted else history, 9, system_marker=None, marker=None
    )
    assert verdicts([*log, summary], wire) == [("warning", "history-resent")]
    assert verdicts([*log, line(RULES, history, 9, marker=-3)], wire) == []


@pytest.mark.parametrize(("turns", "expected"), [(2, [("warning", "final-message-unmarked")]), (3, UNMARKED)])
def test_a_tiny_history_matters_once_it_recurs(wire, turns, expected):
    log = [line(RULES, said("a", turn, 5), turn, marker=None) for turn in range(1, turns + 1)]
    assert verdicts(log, wire) == expected


def test_a_first_request_that_is_left_unmarked_on_purpose(wire):
    def judged(tokens):
        return verdicts([line(RULES, said("a", 1, tokens), marker=None), line(RULES, said("a", 2, tokens), 5)], wire)

    assert (judged(5), judged(5000)) == ([], [("warning", "final-message-unmarked")])


# Evidence


def recorded(counts, **log):
    return [
        line(
            RULES,
            said("a", turn),
            20 * turn,
            log=usage(*count) | {key: values[turn - 1] for key, values in log.items()},
        )
        for turn, count in enumerate(counts, 1)
    ]


HITS = [(3, 0, 2100), (3, 2100, 200), (3, 2300, 200)]
MISSES = [(3, 0, 2100), (3, 0, 2300), (3, 0, 2500)]


@pytest.mark.parametrize(
    ("counts", "fault"),
    [
        (HITS, None),
        ([*HITS[:2], MISSES[2]], None),
        (MISSES, ""),
        ([(2103, 0, 0), (2303, 0, 0), (2503, 0, 0)], "markers"),
    ],
)
def test_misses_under_an_intact_prefix(wire, counts, fault):
    expected = [] if fault is None else [("cache-missed", fault)]
    assert [(it.rule, it.fault) for it in checked(recorded(counts), wire).findings] == expected


@pytest.mark.parametrize(("header", "fault"), [("x-api-key", "account"), ("Anthropic-Beta", "set of betas")])
def test_headers_that_lead_to_another_cache(wire, header, fault):
    headers = [{header: f"made-up-{n}"} for n in range(3)]
    report = checked(recorded(MISSES, headers=headers), wire)
    assert [(it.rule, it.fault) for it in report.findings] == [("route-changed", fault)]
    assert "made-up" not in repr(report)
    assert verdicts(recorded(HITS, headers=headers), wire) == []


def test_no_loss_is_claimed_for_what_was_read(wire):
    log = [(body, log | usage(3, size, 0)) for (body, log), size in zip(clocked("a"), (2110, 2310), strict=True)]
    assert verdicts(log, wire) == []


@pytest.mark.parametrize(("gap", "expected"), [(0.02, "cold-fan-out"), (30, "cache-missed")])
def test_workers_that_all_write(wire, gap, expected):
    log = [line(RULES, said(n, 1), n * gap, marker=None, log=usage(100, 0, 2000)) for n in range(5)]
    assert verdicts(log, wire) == [("error", expected)]


# Who is who


def test_strangers_who_share_only_stock_phrases(wire):
    thanks, more = "You are welcome! Is there anything else?", "Shall I go on with the next part?"
    bread = ["Hello", more, "How do I bake bread?", thanks, "ok", more, "continue"]
    poem = ["Hello", more, "A poem about Mars, please.", "Red dust.", "ok", more, "continue", thanks, "thanks"]
    assert verdicts([line(RULES, bread), line(RULES, poem, 1)], wire) == []


@pytest.mark.parametrize(
    ("sessions", "expected"), [("ab", []), ((None, None), []), ("aa", [("error", "system-changed")])]
)
def test_a_session_says_whether_two_greetings_are_one_conversation(wire, sessions, expected):
    histories = ["hi"], ["hi", "Hello!", "A refund, please."]
    log = [
        line([RULES, f"The customer is {name}."], history, system_marker=0, log={"session": session})
        for name, history, session in zip(("Ada", "Bo"), histories, sessions, strict=True)
    ]
    assert verdicts(log, wire) == expected


@pytest.mark.parametrize(
    "kept", [slice(None), slice(300, None), slice(None, None, 3)], ids=["whole", "rotated", "a third"]
)
def test_a_busy_healthy_service(wire, kept):
    rng, live, log = random.Random(7), [], []
    for n in range(600):
        if len(live) < 25:
            live.append([rng.choice(["hi", words(n, 20)])])
        history = rng.choice(live)
        log.append(line(RULES, history, n / 10))
        history += [rng.choice(["Let me look.", words(n, 60)]), rng.choice(["ok", "continue", words(-n, 15)])]
        if rng.random() < 0.25:
            live.remove(history)
    assert verdicts(log[kept], wire) == []


@pytest.mark.parametrize("compressed", [False, True])
def test_a_clock_is_found_however_little_content_is_kept(wire, compressed, monkeypatch):
    monkeypatch.setattr(index, "_MOST_HELD_BYTES", 0)
    log = [
        line([RULES, clock(30 * turn)], said(user, turn), 30 * turn + user / 10, system_marker=0)
        for turn in (1, 2)
        for user in range(100)
    ]
    path = Path(saved(log, wire))
    if compressed:
        path.write_bytes(gzip.compress(path.read_bytes(), 1))
    [finding] = check_paths([path], Settings()).findings
    assert (finding.rule, finding.cause, len(finding.also)) == ("system-changed", "clock", 99)


def test_two_agents_are_two_findings_and_the_dearer_comes_first(wire):
    large, small = checked(clocked("small") + clocked("large", 20_000, 100), wire).findings
    assert (large.rule, large.request, small.rule, small.request) == ("system-changed", 3, "system-changed", 1)
    assert large.saves > 9 * small.saves


def test_passages_in_place_of_a_system_prompt_are_one_finding(wire):
    log = [
        line(words((user, turn), 1500), said(user, turn), 10 * user + turn) for user in range(8) for turn in (1, 2, 3)
    ]
    assert verdicts(log, wire) == [("error", "system-changed")]


def test_the_recorded_reply_joins_what_is_too_short_to_join(wire):
    reply = words("reply", 40)

    def judged(**response):
        first = line([RULES, "Mode: plan."], ["hi"], log=usage(3, 0, 2010, **response))
        return verdicts([first, line([RULES, "Mode: act."], ["hi", reply, "Go on."], 1)], wire)

    assert ("error", "system-changed") in judged(content=[text(reply)])
    assert ("error", "system-changed") not in judged()


def test_what_a_whole_generation_goes_without_is_forgotten_and_counted(wire, monkeypatch):
    monkeypatch.setattr(index, "_GENERATION", 100)
    first, second = clocked("a")
    report = checked([first, *(line(RULES, said(n, 1), 1.5) for n in range(50)), second], wire)
    assert (report.errors, list(report.not_judged)) == ([], ["a history whose earlier requests are too far back"])


def test_an_hour_that_always_runs_out_is_wasted(wire):
    log = [line(RULES, said("a", turn), 4000 * turn, ttl="1h") for turn in (1, 2, 3)]
    assert verdicts(log, wire) == [("warning", "lifetime-too-long")]


# What may be meant


@pytest.mark.parametrize("system_marker", [-1, None])
def test_tenants_with_keys_of_their_own_share_nothing(wire, system_marker):
    def ask(n, system):
        log = usage(3, 0, 2100) | {"headers": {"x-api-key": f"made-up-{n}"}}
        return line(system, said(n, 1), 10 * n, system_marker=system_marker, log=log)

    for system in (RULES, "You serve tenant {}. " + RULES):
        assert set(verdicts([ask(n, system.format(n)) for n in range(4)], wire)) <= {("warning", "write-never-read")}


def test_a_few_variants_that_each_serve_many_requests(wire):
    log = [line(f"Be {('brief', 'kind', 'exact')[n % 3]}. {RULES}", said(n, 1), n, marker=None) for n in range(24)]
    assert verdicts(log, wire) == [("warning", "prefix-nearly-shared")]


@pytest.mark.parametrize(("stagger", "severity"), [(1, "warning"), (100, "error")], ids=["together", "one by one"])
def test_a_change_that_all_conversations_make_together_is_a_deployment(wire, stagger, severity):
    log = [
        line(RULES + " Never promise a refund." * (turn > 2), said(user, turn), 10 * turn + stagger * user)
        for user in range(4)
        for turn in range(1, 5)
    ]
    assert verdicts(log, wire) == [(severity, "system-changed")]


def test_one_fallback_after_a_failure(wire):
    log = [line(RULES, said("a", turn), turn, log={"status": 529 if turn == 3 else 200}) for turn in range(1, 6)]
    [finding] = checked([*log, line(RULES, said("a", 3), 3.5, model="claude-opus-4-8")], wire).findings
    assert (finding.severity, finding.rule, finding.also) == ("warning", "model-changed", ())


@pytest.mark.parametrize("sessions", [False, True])
def test_children_that_take_the_history_under_personas_of_their_own(wire, sessions):
    def session(name):
        return {"session": name} if sessions else {}

    log = [line(RULES, said("a", turn, 900), turn, log=session("parent")) for turn in (1, 2, 3)]
    log += [
        line(words(n, 200), [*said("a", 4, 900)[:-1], words(n, 20)], 5, log=session(f"child {n}")) for n in range(3)
    ]
    assert verdicts(log[:-1], wire) == [("warning", "history-resent")]
    assert verdicts(log, wire) == [("error", "history-resent")]


@pytest.mark.parametrize("paste", [json.dumps, lambda texts: "".join(f"<turn>{it}</turn>" for it in texts)])
def test_a_history_pasted_as_json_or_in_tags(wire, paste):
    log = [line(RULES, said("a", turn, 600), turn) for turn in (1, 2, 3)]
    assert verdicts([*log, line(None, [paste(said("a", 3, 600))], 9, marker=None)], wire) == [
        ("warning", "history-resent")
    ]


def test_a_job_that_runs_less_often_than_its_entries_last(wire):
    log = [line(RULES, said(n, 1), 3 * 3600 * n, marker=None) for n in range(6)]
    [finding] = checked(log, wire).findings
    assert (finding.rule, finding.saves) == ("write-never-read", pytest.approx(6 * 2000 * 0.75 / 1e6, rel=0.02))
