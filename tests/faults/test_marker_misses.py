"""The prompt is stable, but the markers are missing, stuck, too far on, too early or too short-lived."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.faults import wires
from tests.faults.logs import usage
from tests.faults.stages import Faults, Stage, assert_one, assert_quiet, cached, final, interleave, mark, prose
from tests.traffic import MARKER, assistant, call, judge, marked, request, result, text, user

faults = Faults()
DIALECTS = [wires.api, wires.vertex, wires.invoke, wires.converse, wires.chat]
WITH_URLS = pytest.mark.parametrize("wire", DIALECTS)
UNMARKED = ("final-message-unmarked", "/messages")


@faults(*UNMARKED, first=0, needs=3, large=True)
def never_asks_for_caching(body, turn):
    pass


@faults(*UNMARKED, first=0, needs=3)
def only_the_system_prompt(body, turn):
    mark(body["system"])


@faults(*UNMARKED, first=0, needs=3, base=Stage.agent)
def only_the_tools(body, turn):
    mark(body["tools"])


@faults(*UNMARKED, needs=4)
def frozen_on_the_first_message(body, turn):
    mark(body["system"])
    mark(body["messages"][0]["content"])


@faults(*UNMARKED, needs=4, base=Stage.agent)
def tool_results_are_passed_over(body, turn):
    mark(body["system"])
    mark(body["messages"][0]["content"])


@faults(*UNMARKED, needs=3)
def one_question_behind(body, turn):
    mark(body["system"])
    mark(body["messages"][-3 if turn else 0]["content"])


@faults(*UNMARKED, needs=4)
def on_the_last_answer(body, turn):
    mark(body["system"])
    mark(body["messages"][-2 if turn else 0]["content"])


def two_part_questions(stage, seed):
    return stage.grow(seed, lambda key, _: [assistant(stage.words(key)), user("See:", stage.words(f"{key} log", 4000))])


@faults(*UNMARKED, needs=3, base=two_part_questions)
def first_block_of_the_final_message(body, turn):
    mark(body["system"])
    mark(final(body), 0)


@faults(*UNMARKED, needs=4, base=Stage.agent)
def budget_spent_on_the_oldest_blocks(body, turn):
    body["system"] = [marked(block) for block in [*body["system"], text("Be brief.")]]
    mark(body["tools"])
    mark(body["messages"][0]["content"])


@faults(*UNMARKED, first=0, needs=3, base=Stage.terse_chat)
def only_the_system_prompt_over_one_word_questions(body, turn):
    mark(body["system"])


@faults(*UNMARKED, first=0, needs=3, large=True, on=wires.MESSAGES)
def every_marker_is_null(body, turn):
    final(body)[-1]["cache_control"] = body["system"][0]["cache_control"] = None


@faults("marker-dropped", first=2)
def markers_stop_after_a_resume(body, turn):
    if turn < 2:
        cached(body)


@faults("marker-dropped", first=1, base=Stage.agent)
def tool_loop_takes_another_code_path(body, turn):
    if turn == 0:
        cached(body)


@faults("marker-dropped", first=2, base=Stage.agent)
def history_marker_lost_on_alternate_turns(body, turn):
    mark(body["system"])
    if turn < 2 or turn % 2:
        mark(final(body))


@faults.on_every_stage()
def test_caught(fault, stage):
    assert fault.assert_caught(stage).effect == "miss"


@faults.on_every_stage()
def test_twin(fault, stage):
    fault.assert_twin_is_quiet(stage)


def test_an_opaque_profile_without_markers_is_only_a_warning():
    profile = "arn%3Aaws%3Abedrock%3Aeu-west-1%3A111122223333%3Aapplication-inference-profile%2Fq7w8e9"
    sent = [wires.converse(body)._replace(url=f"{wires.BEDROCK}/{profile}/converse") for body in Stage().chat()]
    assert_one(judge(*(each.entry() for each in sent)), "final-message-unmarked", "warning", "/messages")


def leap(stage, *added):
    """Two requests, the second longer by these messages."""
    opening = user(stage.words("task"))
    return [cached(stage.ask(opening)), cached(stage.ask(opening, *added))]


def attachments(count):
    return [assistant("Send them over."), user(*(prose(f"page {n}", 80) for n in range(count - 1)))]


def fan_out(width):
    ids = [f"toolu_{n}" for n in range(width)]
    return [assistant(*(call(each, berth=each) for each in ids)), user(*(result(each) for each in ids))]


@WITH_URLS
@pytest.mark.parametrize("tiny", [False, True])
def test_lookback_reaches_nineteen_blocks_and_no_more(wire, tiny):
    stage = Stage(wire, tiny=tiny)
    assert_quiet(stage.judge(leap(stage, *attachments(19))))
    is_bedrock = wire in (wires.invoke, wires.converse)  # which has been measured to look two blocks further
    for count, severity in ((20, "warning" if is_bedrock else "error"), (22, "error")):
        finding = assert_one(stage.judge(leap(stage, *attachments(count))), "lookback-overrun", severity, "/messages")
        assert finding.request == 1


@WITH_URLS
def test_a_second_marker_bridges_a_leap(wire):
    stage = Stage(wire)
    bodies = leap(stage, *attachments(40))
    mark(bodies[1]["messages"][0]["content"])
    assert_quiet(stage.judge(bodies))


@pytest.mark.parametrize("wire", [wires.invoke, wires.converse])
def test_whether_bedrock_counts_every_parallel_call_is_disputed(wire):
    stage = Stage(wire, turns=6)
    assert_quiet(stage.judge(leap(stage, *fan_out(9))))
    bodies = leap(stage, *fan_out(10))
    assert_one(stage.judge(bodies), "lookback-overrun", "warning", "/messages/2")

    def recorded(read):
        counts = [usage(3, 0, 3700), usage(3, read, 4200 - read)]
        return judge(*(wire(body).entry(**it) for body, it in zip(bodies, counts, strict=True)))

    assert_quiet(recorded(3700))
    assert assert_one(recorded(0), "lookback-overrun").saves == pytest.approx(3700 * 3.45 / 1e6, rel=0.01)


def test_an_overrun_on_every_turn_is_one_finding():
    stage = Stage(turns=6)
    bodies = stage.grow("ada", lambda key, _: [assistant(key), user(*(f"{key} page {n}" for n in range(25)))])
    assert assert_one(stage.judge([cached(body) for body in bodies]), "lookback-overrun").also == (2, 3, 4, 5)


def test_the_claude_api_counts_a_run_of_calls_once():
    assert_quiet(Stage().judge(leap(Stage(), *fan_out(30))))


def test_a_wide_fan_out_on_vertex_is_not_known_to_miss():
    stage = Stage(wires.vertex)
    assert not stage.judge(leap(stage, *fan_out(30))).errors


def judge_paced(wire, bodies, minutes):
    start = datetime(2027, 3, 4, 9, tzinfo=UTC)
    times = [(start + timedelta(minutes=minutes * turn)).isoformat() for turn in range(len(bodies))]
    return judge(*(wire(body).entry(time=time) for body, time in zip(bodies, times, strict=True)))


@WITH_URLS
@pytest.mark.parametrize("turns", [2, 20])
def test_slow_tools_outlast_five_minutes(wire, turns):
    bodies = [cached(body) for body in Stage(turns=turns).agent()]
    assert assert_one(judge_paced(wire, bodies, 7), "cache-expired").request == 1


@WITH_URLS
def test_the_hour_is_asked_for_on_the_system_prompt_alone(wire):
    bodies = [cached(body) for body in Stage().agent()]
    for body in bodies:
        mark(body["system"], ttl="1h")
    assert_one(judge_paced(wire, bodies, 12), "cache-expired", "error", "/messages")


@WITH_URLS
@pytest.mark.parametrize(("ttl", "minutes"), [(None, 4.9), ("1h", 7), ("1h", 59), (None, 3 * 24 * 60)])
def test_renewed_entries_and_long_breaks_are_healthy(wire, ttl, minutes):
    assert_quiet(judge_paced(wire, [cached(body, ttl) for body in Stage().agent()], minutes))


def judge_sized(wire, model, characters, **mode):
    bodies = Stage(turns=2).chat(model=model, system=[text(prose("rules", characters))])
    return judge(*(wire(cached(body)).entry() for body in bodies), **mode)


@WITH_URLS
def test_the_minimum_depends_on_the_model(wire):
    assert_one(judge_sized(wire, "claude-haiku-4-5", 7000), "too-short-to-cache", "warning")
    assert_quiet(judge_sized(wire, "claude-sonnet-4-6", 7000))
    assert_quiet(judge_sized(wire, "claude-haiku-4-5", 30_000))
    assert_quiet(judge_sized(wire, "claude-haiku-4-5", 7000, sizes=False))


@WITH_URLS
def test_a_marker_on_a_short_greeting_ahead_of_the_long_rules(wire):
    system = [marked(text("You are the harbour master.")), text(prose("rules", 12_000))]
    bodies = [request(*body["messages"], system=system) for body in Stage(turns=2).chat()]
    for body in bodies:
        mark(final(body))
    place = wire(bodies[0]).place("/system/0/cache_control")
    assert_one(Stage(wire).judge(bodies), "too-short-to-cache", "warning", place)


def customers(stage, personalise):
    conversations = []
    for name in ("Ada", "Bo", "Cy", "Di"):
        conversations.append([cached(body) for body in stage.chat(name)])
        for body in conversations[-1]:
            personalise(body["system"], f"The customer is {name}.")
    return interleave(*conversations)


@WITH_URLS
@pytest.mark.parametrize("turns", [1, 4])
@pytest.mark.parametrize("template", ["{rules} {detail}", "{detail} {rules}"], ids=["last", "first"])
def test_a_customer_detail_inside_the_shared_block(wire, turns, template):
    def join(system, detail):
        system[0]["text"] = template.format(rules=system[0]["text"], detail=detail)

    stage = Stage(wire, turns)
    bodies = customers(stage, join)
    assert_one(stage.judge(bodies), "prefix-nearly-shared", "error", wire(bodies[1]).place("/system/0"))
    assert_quiet(stage.judge(customers(stage, lambda system, detail: system.append(text(detail)))))


@pytest.mark.parametrize("wire", [wires.api, wires.vertex, wires.chat])
def test_automatic_caching_of_one_shots_never_reads_the_shared_prefix(wire):
    stage = Stage(wire)
    bodies = [stage.ask(user(prose(f"ticket {n}")), cache_control=MARKER) for n in range(6)]
    assert_one(stage.judge(bodies), "shared-prefix-uncached", severity=None)


@WITH_URLS
def test_one_shots_that_mark_the_question_and_not_the_document(wire):
    stage = Stage(wire)
    document = text(prose("contract", 20_000))
    questions = [text(prose(f"question {n}", 90)) for n in range(5)]
    assert_one(stage.judge([request(user(document, marked(q))) for q in questions]), "shared-prefix-uncached", None)
    assert_quiet(stage.judge([request(user(marked(document), q)) for q in questions]))


@WITH_URLS
def test_large_one_shots_that_never_ask_for_caching(wire):
    stage = Stage(wire)
    assert_one(stage.judge([stage.ask(user(prose(f"ticket {n}"))) for n in range(6)]), "shared-prefix-uncached", None)


@WITH_URLS
def test_in_an_assertion_an_unmarked_final_message_fails_at_any_size(wire):
    entry = wire(request(user("Hello"))).entry()
    assert_one(
        judge(entry, demands_marker=True, demands_prefix=True, one_test=True), "final-message-unmarked", at="/messages"
    )
    assert_quiet(judge(entry))


@WITH_URLS
def test_one_builder_leaving_many_conversations_unmarked_is_one_finding(wire):
    bodies = interleave(*(Stage().chat(f"user {n}") for n in range(4)))
    for body in bodies:
        mark(body["system"])
    assert_one(Stage(wire).judge(bodies), "final-message-unmarked")


@WITH_URLS
def test_without_markers_a_size_near_the_minimum_is_no_error(wire):
    bodies = [request(*body["messages"], system=prose("rules", 3200)) for body in Stage(turns=2, tiny=True).chat()]
    assert not Stage(wire).judge(bodies).errors


@WITH_URLS
def test_a_chat_that_grows_large_without_markers(wire):
    bodies = [request(*body["messages"]) for body in Stage(turns=20).chat()]
    assert_one(Stage(wire).judge(bodies), "final-message-unmarked")


@WITH_URLS
def test_a_clock_does_not_hide_that_nothing_is_marked(wire):
    bodies = Stage().chat()
    for turn, body in enumerate(bodies):
        body["system"][0]["text"] += f" Time: 10:{turn + 10}:00"
    findings = Stage(wire).judge(bodies).errors
    assert {finding.rule for finding in findings} == {"final-message-unmarked", "system-changed"}
    assert all("pays only together" in finding.details[-1] for finding in findings)


@pytest.mark.parametrize("wire", [wires.api, wires.vertex, wires.chat])
def test_automatic_caching_overruns_too(wire):
    stage = Stage(wire)
    bodies = [stage.ask(user("Start"), *added, cache_control=MARKER) for added in ([], attachments(24))]
    assert_one(stage.judge(bodies), "lookback-overrun")


@WITH_URLS
def test_another_conversation_does_not_keep_this_history_alive(wire):
    slow, busy = ([cached(body) for body in Stage(turns=n).chat(seed)] for n, seed in ((2, "ada"), (4, "bo")))
    for body in slow:
        body["messages"][0]["content"].insert(0, text(prose("a long brief", 40_000)))
    finding = assert_one(judge_paced(wire, [slow[0], *busy, slow[1]], 2), "cache-expired", "warning")
    assert finding.request == 5


@WITH_URLS
def test_the_hour_lost_from_later_requests(wire):
    bodies = [cached(body, None if turn else "1h") for turn, body in enumerate(Stage().agent())]
    assert assert_one(judge_paced(wire, bodies, 10), "cache-expired", "warning").request == 2


def test_a_marker_that_may_be_ignored_is_a_warning_and_hides_no_error():
    entry = wires.converse(Stage().chat()[1]).entry()
    entry["body"]["cache_control"] = {"type": "ephemeral"}
    found = [
        (finding.severity, finding.rule)
        for finding in judge(entry, demands_marker=True, demands_prefix=True, one_test=True).findings
    ]
    assert found == [("error", "final-message-unmarked"), ("warning", "misplaced-marker")]
