"""Traffic in which it is hard to tell which request continues which: that can hide a fault, or suggest one."""

from copy import deepcopy

import pytest

from tests.faults import wires
from tests.faults.stages import Stage, assert_one, assert_quiet, blocks_of, cached, interleave, mark, prose, tool
from tests.traffic import assistant, call, request, result, text, user

pytestmark = pytest.mark.parametrize("wire", [wires.api, wires.converse, wires.chat])


def verdict(wire, bodies):
    return Stage(wire).judge([cached(deepcopy(body)) for body in bodies])


def stamp(bodies, block_of):
    for second, body in enumerate(bodies):
        block_of(body)["text"] += f" Time: 10:{10 + second // 60}:{second % 60:02}"
    return bodies


def first_block(body):
    return body["messages"][0]["content"][0]


def test_a_changed_first_message_among_a_dozen_conversations(wire):
    bodies = interleave(*(Stage(turns=2).chat(f"user {n}") for n in range(12)))
    assert_one(verdict(wire, stamp(bodies, first_block)), "history-changed", cause="clock")


def test_a_clock_where_every_conversation_opens_alike(wire):
    bodies = interleave(*(Stage().chat(name) for name in ("ada", "bo", "cy")))
    for body in bodies:
        body["messages"][0] = user("Hello")
    assert_one(verdict(wire, stamp(bodies, lambda body: body["system"][0])), "system-changed", cause="clock")


def test_both_the_tools_and_the_system_prompt_are_retrieved_for_each_question(wire):
    bodies = Stage().chat()
    for turn, body in enumerate(bodies):
        body.update(system=[text(prose(f"passages {turn}", 9000))], tools=[tool(f"{n}_{turn}") for n in "abc"])
    assert verdict(wire, bodies).errors


@pytest.mark.parametrize("base", [Stage.chat, Stage.agent])
def test_two_requests_from_the_middle_of_a_sliding_window(wire, base):
    bodies = base(Stage(turns=14))[-2:]
    for body in bodies:
        del body["messages"][1:-18]
    assert_one(verdict(wire, bodies), "history-changed", cause="dropped-turns")


def test_a_token_budget_that_drops_a_turn_or_two_on_most_requests(wire):
    bodies = Stage(turns=14).chat()
    for body, dropped in zip(bodies[6:], [1, 1, 3, 4, 4, 6, 7, 7], strict=True):
        del body["messages"][: 2 * dropped]
    assert_one(verdict(wire, bodies), "history-changed", cause="dropped-turns")


def test_a_stateless_bot_that_flattens_its_history_into_one_message(wire):
    """Each request extends the one block that the last one cached, so nothing but the system prompt is ever read."""
    flattened = ["\n".join(block["text"] for block in blocks_of(body, "text")) for body in Stage(turns=12).chat()]
    assert len(verdict(wire, [Stage().ask(user(transcript)) for transcript in flattened]).findings) == 1


def test_old_results_cleared_from_a_loop_whose_results_are_all_alike(wire):
    bodies = Stage(turns=6).agent()
    for body in bodies:
        for age, block in enumerate(reversed(blocks_of(body, "tool_result"))):
            block["content"] = "[cleared]" if age else prose("build log", 2000)
    assert_one(verdict(wire, bodies), "history-changed")


def test_one_faulty_conversation_beside_a_healthy_one_with_the_same_task(wire):
    faulty, sound = Stage().agent("ada"), Stage().agent("bo")
    for body in faulty + sound:
        body["messages"][0] = user(prose("the task"))
    for body in faulty[3:]:
        blocks_of(body, "tool_result")[0]["content"] = "[cleared]"
    finding = assert_one(verdict(wire, interleave(sound, faulty)), "history-changed")
    assert (finding.request, finding.also) == (7, ())


def test_a_log_that_starts_midway_through_one_of_two_templated_tasks(wire):
    new, old = Stage().agent("ada"), Stage().agent("bo")
    for order, bodies in ((4102, new), (4101, old)):
        for body in bodies:
            body["messages"][0] = user(f"{prose('instructions')}\nThe order number is {order}.")
    assert_quiet(verdict(wire, interleave(new, old[1:])))


def test_unrelated_histories_that_number_their_calls_alike(wire):
    def history(topic, rounds):
        messages = [user(prose(topic))]
        for n in range(rounds):
            messages += [assistant(call(f"call_{n}", berth=topic)), user(result(f"call_{n}", prose(f"{topic} {n}")))]
        return Stage().ask(*messages)

    assert_quiet(verdict(wire, [history("tides", 1), history("fares", 2), history("cranes", 3)]))


def test_unrelated_histories_that_end_in_the_same_pleasantries(wire):
    def history(topic, *ending):
        return Stage().ask(user(prose(topic)), assistant("Shall I go ahead?"), user("Yes"), *ending)

    assert_quiet(verdict(wire, [history("tides"), history("fares", assistant("Done."), user("Thanks"))]))


def test_a_greeting_in_one_app_and_a_resumed_chat_in_another(wire):
    resumed = Stage().ask(user("Hello"), *Stage().exchange("bo"), app="orchard")
    assert_quiet(verdict(wire, [Stage().ask(user("Hello")), resumed]))


def test_the_same_document_pasted_into_two_conversations(wire):
    document = text(prose("contract", 9000))
    first = Stage().ask(user(document, "Who signs this?"))
    second = Stage().ask(user("I need legal help."), assistant("Go on."), user(document), *Stage().exchange("bo"))
    assert not verdict(wire, [first, second]).errors


@pytest.mark.parametrize("after", [2, 5], ids=["midway", "last"])
def test_a_grader_that_marks_its_own_rubric_is_at_most_a_warning(wire, after):
    bodies = [wires.without(body, "tools") for body in Stage().chat()]
    graded = [*bodies[after - 1]["messages"], assistant("That is all."), user("Grade the assistant.")]
    grader = deepcopy(request(*graded, system=[text(prose("rubric", 9000))]))
    mark(grader["system"])
    log = [cached(body) for body in bodies]
    assert not Stage(wire).judge([*log[:after], grader, *log[after:]]).errors


def test_a_title_from_a_cheaper_model_through_the_same_builder(wire):
    bodies = Stage().chat()
    title = Stage().ask(*bodies[1]["messages"][:2], user("Give this chat a title."), model="claude-haiku-5-5")
    assert_quiet(verdict(wire, [bodies[0], title, *bodies[1:]]))


def test_a_second_opinion_on_every_turn_from_another_model(wire):
    own = Stage().chat()
    assert_quiet(verdict(wire, interleave(own[1:], Stage().chat(model="claude-opus-4-8")[1:])))


def test_requests_logged_out_of_order(wire):
    bodies = Stage().agent()
    assert_quiet(verdict(wire, [bodies[n] for n in (0, 2, 1, 3, 4)]))


def test_a_new_chat_that_quotes_the_end_of_the_last(wire):
    old, new = Stage().chat("ada"), Stage().chat("bo")
    for body in new:
        body["messages"][0] = user("Earlier I asked:", *old[-1]["messages"][-1]["content"])
    assert_quiet(verdict(wire, old + new))
