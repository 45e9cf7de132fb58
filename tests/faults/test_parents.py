"""One scenario for each sign that a request continues an earlier one, or that it does not."""

import pytest

from tests.faults.logs import checked, clock, line, said, verdicts, words
from tests.faults.stages import Stage, cached
from tests.traffic import assistant, broken_rules, call, judge, result, text, tool, user

SYSTEM = words("system", 3000)
REWORDED = f"{SYSTEM} Answer in French."
OTHER_MODEL = "claude-opus-4-8"
HISTORY = said("ada", 3, 400)


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rules(*lines):
    """Less what strangers could have shared, which says nothing of a parent."""
    return [rule for _, rule in verdicts(lines) if rule != "shared-prefix-uncached"]


def session(name):
    return {"log": {"session": name}}


def test_two_conversations_that_come_to_the_same_long_question():
    question = words("checklist", 100)
    first, second = [*said("ada", 2)[:2], question], [*said("bo", 2)[:2], question, *said("bo", 3)[3:]]
    assert rules(line(SYSTEM, first), line(SYSTEM, second, 1)) == []


def test_a_question_that_repeats_the_example_which_another_conversation_opens_with():
    example = said("example", 2)[:2]
    assert rules(line(SYSTEM, [*example, example[0]]), line(SYSTEM, [*example, *said("bo", 2)], 1)) == []


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        (HISTORY, [HISTORY[2], "(answered)", HISTORY[4], *said("more", 2)[1:]]),
        ([f"{HISTORY[0]} {clock(0)}", *HISTORY[1:3]], [f"{HISTORY[0]} {clock(9)}", "(answered)", *HISTORY[2:]]),
        ([*HISTORY[:2], f"{words('passages', 900)} Why?"], [*HISTORY[:2], "Why?", *HISTORY[3:]]),
    ],
    ids=["a window without replies", "a stamp without replies", "context ahead of one word"],
)
def test_a_history_that_is_changed_in_two_ways_at_once(earlier, later):
    assert rules(line(SYSTEM, earlier), line(SYSTEM, later, 9)) == ["history-changed"]


def test_a_window_of_one_turn_behind_a_notice():
    windows = (said("ada", turn, 400)[-3:] for turn in (2, 3, 4))
    bodies = (line(SYSTEM, [f"[Earlier turns are left out.] {first}", *rest])[0] for first, *rest in windows)
    assert broken_rules(*bodies, demands_marker=True, demands_prefix=True, one_test=True) == ["history-changed"]


def test_a_fork_whose_short_question_differs_by_one_digit():
    earlier, later = ([*HISTORY[:2], f"Please book berth {number}."] for number in (41, 42))
    assert rules(line(SYSTEM, earlier), line(SYSTEM, [*later, *HISTORY[3:]], 1)) == []


def test_a_first_answer_that_is_regenerated_later():
    assert rules(line(SYSTEM, HISTORY), line(SYSTEM, [HISTORY[0], words("again", 400), HISTORY[2]], 1)) == []


def test_a_canned_question_that_several_conversations_are_known_to_ask():
    canned = "Could you summarise all that for me in three short points?"
    others = [line(SYSTEM, [*said(name, 2)[:2], canned], at) for at, name in enumerate(("ada", "bo"))]
    assert rules(*others, line(SYSTEM, [canned, *said("cy", 2)[1:]], 9)) == []


@pytest.mark.parametrize("earlier", [[], said("ada", 2)[:2]], ids=["alone", "after a transcript"])
def test_one_test_that_puts_the_same_question_to_unrelated_transcripts(earlier):
    question = words("rubric", 50)
    bodies = [line(None, [*history, question])[0] for history in (earlier, said("bo", 3)[:4])]
    assert judge(*bodies, demands_marker=True, demands_prefix=True, one_test=True, sizes=False).findings == []


def loop(task, *ids):
    rounds = [message for id in ids for message in (assistant(call(id)), user(result(id, "ok")))]
    return cached(Stage().ask(user(task), *rounds))


LONG_IDS = [f"toolu_01{letter * 22}" for letter in "abc"]


@pytest.mark.parametrize(
    ("earlier", "later", "expected"),
    [
        (loop("Begin.", LONG_IDS[0]), loop("Step two", *LONG_IDS[:2]), ["history-changed"]),
        (loop("Begin.", LONG_IDS[0]), loop("Step two", *LONG_IDS[1:]), []),
        (loop("Begin.", "call_a"), loop("Begin.", "call_b", "call_c"), []),
    ],
    ids=["the same long id", "other long ids", "other short ids"],
)
def test_terse_loops_are_told_apart_by_their_ids(earlier, later, expected):
    assert [finding.rule for finding in Stage().judge([earlier, later]).findings] == expected


@pytest.mark.parametrize(
    ("answer", "replayed", "expected"),
    [(HISTORY[1], HISTORY[1], ["system-changed"]), (HISTORY[1], HISTORY[3], []), ("Hello!", "Hello!", [])],
    ids=["its answer", "another answer", "anybody's answer"],
)
def test_a_greeting_is_continued_by_whoever_replays_its_recorded_answer(answer, replayed, expected):
    greeting = line(SYSTEM, ["Hi"], log={"response": {"content": [text(answer)]}})
    found = rules(greeting, line(REWORDED, ["Hi", replayed, HISTORY[2]], 1))
    assert [rule for rule in found if rule == "system-changed"] == expected


@pytest.mark.parametrize(("first", "is_continued"), [("ada", True), ("bo", False), (None, False)])
def test_a_greeting_is_continued_by_its_own_session(first, is_continued):
    later = line(REWORDED, ["Hi", *HISTORY[1:3]], 1, **session("ada"))
    assert ("system-changed" in rules(line(SYSTEM, ["Hi"], **session(first)), later)) == is_continued


def test_a_session_finds_a_parent_that_shares_no_block_with_it():
    asked = line(SYSTEM, [f"{words('passages', 900)} Why?"], **session("ada"))
    stranger = line(SYSTEM, said("bo", 1), 1, **session("bo"))
    assert rules(asked, stranger, line(SYSTEM, ["Why?", *HISTORY[1:3]], 2, **session("ada"))) == ["history-changed"]


@pytest.mark.parametrize(("first", "second"), [("ada", "ada"), ("ada", "bo"), (None, "ada")])
@pytest.mark.parametrize(
    ("rule", "earlier", "later"),
    [
        ("marker-dropped", {"history": HISTORY}, {"history": HISTORY, "marker": None}),
        ("final-message-unmarked", {"history": HISTORY[:3], "marker": None}, {"history": HISTORY}),
        ("history-changed", {"history": HISTORY[:3]}, {"history": HISTORY[2:]}),
    ],
)
def test_only_its_own_session_continues_a_request(rule, earlier, later, first, second):
    found = rules(line(SYSTEM, **earlier, **session(first)), line(SYSTEM, **later, at=1, **session(second)))
    assert (rule in found) == (second != "bo")


@pytest.mark.parametrize(("system", "turn", "is_resent"), [(1100, 9, True), (100, 2, False)])
def test_another_session_borrows_a_history_only_if_it_is_long(system, turn, is_resent):
    own = line(words("own", system), said("ada", turn, 200), model="claude-opus-5", **session("ada"))
    borrowed = line(words("judge", 700), said("ada", turn + 1, 200), 1, model="claude-opus-5", **session("bo"))
    assert rules(own, borrowed) == ["history-resent"] * is_resent


@pytest.mark.parametrize(("turn", "is_retry"), [(1, False), (2, True)], ids=["an opening", "a later turn"])
def test_an_unmarked_copy_of_a_request_that_has_been_answered(turn, is_retry):
    chat = [line(SYSTEM, said("ada", number, 2000), number) for number in (1, 2, 3)]
    assert ("marker-dropped" in rules(*chat, line(SYSTEM, said("ada", turn, 2000), 9, marker=None))) == is_retry


def test_an_unmarked_retry_with_another_prefill():
    first = line(SYSTEM, [*HISTORY, "The answer is"], marker=-2)
    assert rules(first, line(SYSTEM, [*HISTORY, "In short,"], 1, marker=None)) == ["marker-dropped"]


@pytest.mark.parametrize(
    ("turn", "system", "model", "expected"),
    [
        (2, f"{clock(9)} {SYSTEM}", {}, ["system-changed"]),
        (2, f"{clock(0)} {SYSTEM}", {"model": OTHER_MODEL}, []),
        (1, f"{clock(0)} {REWORDED}", {}, []),
    ],
    ids=["a retry", "another model", "examples under another prompt"],
)
def test_the_same_question_under_another_setup(turn, system, model, expected):
    histories = [HISTORY[:3]] if turn == 1 else [["Hi"], ["Hi", *HISTORY[1:3]]]
    chat = [line(f"{clock(0)} {SYSTEM}", history) for history in histories]
    found = rules(*chat, line(system, histories[-1], 9, **model))
    assert [rule for rule in found if rule.endswith("-changed")] == expected


TOOLS = [tool(name) for name in ("look_up", "book", "cancel")]


@pytest.mark.parametrize(
    ("earlier", "later", "is_switch"),
    [
        ({"tools": TOOLS}, {"tools": [*TOOLS, tool("refund")]}, True),
        ({"marker": None}, {"marker": None}, True),
        ({}, {"marker": None}, False),
        ({"marker": None}, {"marker": None, "system_marker": None}, False),
    ],
    ids=["one more tool", "the same markers", "no marker on the history", "no marker at all"],
)
def test_a_last_request_to_another_model_is_a_switch_or_a_side_call(earlier, later, is_switch):
    lines = line(SYSTEM, HISTORY[:3], **earlier), line(SYSTEM, HISTORY, 1, model=OTHER_MODEL, **later)
    assert ("model-changed" in rules(*lines)) == is_switch


def test_a_stored_response_is_continued_however_little_was_said():
    first = {"model": "gpt-5.6", "instructions": SYSTEM, "input": "Hi"}
    second = first | {"instructions": REWORDED, "input": "And then?", "previous_response_id": "resp_1"}
    url = "https://api.openai.com/v1/responses"
    report = judge({"url": url, "body": first, "response": {"id": "resp_1"}}, {"url": url, "body": second})
    assert [finding.rule for finding in report.findings] == ["system-changed"]


@pytest.mark.parametrize(
    "borrower", [{"model": OTHER_MODEL, "marker": None}, session("judge")], ids=["another model", "another session"]
)
def test_a_side_call_does_not_stand_between_a_request_and_its_parent(borrower):
    first = line(f"{clock(0)} {SYSTEM}", HISTORY[:1], **session("ada"))
    aside = line(words("rubric", 1500), HISTORY[:3], 1, **borrower)
    assert "system-changed" in rules(first, aside, line(f"{clock(9)} {SYSTEM}", HISTORY, 9, **session("ada")))


def test_a_log_with_a_gap_between_two_requests_that_end_alike():
    history = [*HISTORY[:2], "Continue"]
    later = line(SYSTEM, [*history, *said("gap", 6)[1:-1], "Continue"], 9, marker=None)
    assert verdicts([line(SYSTEM, history), later]) == [("error", "marker-dropped")]


def test_a_clock_in_both_the_system_prompt_and_a_closing_question():
    question = words("rubric", 50)
    first = line(f"{clock(0)} {SYSTEM}", [*HISTORY[:2], f"{question} {clock(0)}"])
    second = line(f"{clock(9)} {SYSTEM}", [*HISTORY[:2], question, HISTORY[3], f"{question} {clock(9)}"], 9)
    assert "system-changed" in rules(first, second)


def test_an_agent_keeps_its_name_behind_a_billing_line():
    def name(*billing):
        lines = [line([*billing, SYSTEM], HISTORY[:3]), line([*billing, SYSTEM], HISTORY, 1, marker=None)]
        return checked(lines).findings[0].agent

    assert name("x-anthropic-billing-header: cc_entrypoint=cli") == name()


def test_a_loop_that_goes_on_alike_but_for_one_call_is_another_conversation():
    earlier, later = loop("Begin.", "call_1", "call_2"), loop("Begin.", "call_x", "call_2", "call_3")
    later["messages"][1]["content"][0]["input"] = {"berth": "north"}
    assert Stage().judge([earlier, later]).findings == []


def test_a_short_system_prompt_with_a_long_id_is_still_the_same_prompt():
    first, second = (f"Be brief, trace {digit * 8}-0000-4000-8000-{digit * 12}" for digit in "ab")
    assert "model-changed" in rules(line(first, HISTORY[:3]), line(second, HISTORY, 1, model=OTHER_MODEL))


def test_a_document_that_is_only_retitled_counts_among_what_is_sent_again():
    def lost(title):
        document = {"type": "document", "source": {"type": "text", "data": words("contract", 5000)}}
        first = Stage().ask(user(document | {"title": "Lease"}, HISTORY[0]))
        second = Stage().ask(user(document | {"title": title}, HISTORY[0]), *Stage().exchange("ada"))
        return sum(finding.tokens_lost for finding in Stage().judge([cached(first), cached(second)]).findings)

    assert lost("Lease") == 0
    assert lost("Lease, second draft") > 5000


@pytest.mark.parametrize("notice", ["", "[Earlier turns are left out.] "])
def test_a_window_loses_what_survives_in_it_whether_or_not_that_is_edited(notice):
    windows = (said("ada", turn, 1500)[-3:] for turn in range(2, 8))
    lines = (line(SYSTEM, [notice + first, *rest], 9 * turn) for turn, (first, *rest) in enumerate(windows))
    assert set(rules(*lines)) == {"history-changed"}
