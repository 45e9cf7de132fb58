"""Messages that were cached come back different, or do not come back."""

import json
from copy import deepcopy

import pytest

from tests.faults.stages import Faults, Stage, assert_one, blocks_of, cached, final, image, mark, prose
from tests.faults.wires import AUTOMATIC, CONVERSE, EVERY, MESSAGES, api
from tests.traffic import assistant, call, judge, request, result, text, user

faults = Faults()


def parallel_agent(stage, seed):
    def step(key, _turn):
        ids = [f"toolu_{key}{letter}" for letter in "abc"]
        calls = [call(each, berth=each) for each in ids]
        return [assistant(*calls), user(*(result(each, stage.words(each)) for each in ids))]

    return stage.grow(seed, step)


def screen_agent(stage, seed):
    def step(key, _turn):
        return [assistant(stage.words(f"{key} plan")), user(image(key), stage.words(f"{key} caption"))]

    return stage.grow(seed, step)


def bound_reasoner(model):
    return lambda stage, seed: stage.reasoner(seed, model=model, thinking={"type": "adaptive"})


@faults("history-changed", "/messages/0", "dropped-turns", first=3)
def window_of_five_messages(body, turn):
    body["messages"] = body["messages"][-5:]
    cached(body)


@faults("history-changed", "/messages/0", "dropped-turns", first=2, needs=4)
def window_of_three_messages(body, turn):
    body["messages"] = body["messages"][-3:]
    cached(body)


@faults("history-changed", "/messages/1", "dropped-turns", first=4, base=Stage.agent)
def window_that_pins_the_task(body, turn):
    del body["messages"][1:-6]
    cached(body)


@faults("history-changed", "/messages/2/content/0", "truncation", first=2, base=Stage.agent)
def older_results_cut_short(body, turn):
    for block in blocks_of(body, "tool_result")[:-1]:
        block["content"] = block["content"][: len(block["content"]) // 2] + "… [truncated]"
    cached(body)


@faults("history-changed", "/messages/2/content/0", first=3, base=Stage.agent)
def older_results_masked(body, turn):
    for block in blocks_of(body, "tool_result")[:-2]:
        block["content"] = "[output removed]"
    cached(body)


@faults("history-changed", "/messages/2/content/0", first=3, base=screen_agent)
def only_two_screenshots_kept(body, turn):
    for message in body["messages"][2:-4:2]:
        message["content"][0] = text("[screenshot removed]")
    cached(body)


@faults("history-changed", "/messages/1/content/1", "regenerated-ids", first=2, base=Stage.agent)
def call_ids_minted_for_each_request(body, turn):
    for number, pair in enumerate(zip(blocks_of(body, "tool_use"), blocks_of(body, "tool_result"), strict=True)):
        pair[0]["id"] = pair[1]["tool_use_id"] = "call_" + prose(f"{turn} {number}", 28).replace(" ", "")
    cached(body)


@faults("history-changed", "/messages/1/content/1", "key-order", first=2, base=Stage.agent)
def stored_inputs_come_back_reordered(body, turn):
    for block in blocks_of(body, "tool_use")[:-1]:
        block["input"] = dict(reversed(block["input"].items()))
    cached(body)


@faults("history-changed", "/messages/2", "list-order", first=2, base=parallel_agent)
def results_sent_as_they_finish_but_stored_as_called(body, turn):
    final(body).reverse()
    cached(body)


@faults("history-changed", "/messages/1", first=2, base=Stage.agent)
def commentary_is_not_stored(body, turn):
    for message in body["messages"][1:-2:2]:
        del message["content"][0]
    cached(body)


@faults("history-changed", "/messages/0/content/0", "clock")
def every_question_stamped_with_the_present(body, turn):
    for message in body["messages"][::2]:
        message["content"][0]["text"] = f"[14:{turn + 10}:30] {message['content'][0]['text']}"
    cached(body)


@faults("history-changed", "/messages/0/content/0", "counter", base=Stage.agent)
def progress_line_in_the_task(body, turn):
    body["messages"][0]["content"][0]["text"] += f"\nIteration {turn + 1} of 50"
    cached(body)


@faults("history-changed", "/messages/0/content/0", needs=3)
def fresh_context_ahead_of_the_history(body, turn):
    body["messages"][:0] = [user(prose(f"open files {turn}", 600)), assistant("Understood.")]
    cached(body)


@faults("history-changed", "/messages/0/content/0")
def preamble_moves_to_the_newest_question(body, turn):
    final(body).insert(0, text(prose("project notes", 300)))
    cached(body)


@faults("history-changed", "/messages/0/content/0", needs=3)
def only_the_newest_question_is_wrapped(body, turn):
    final(body)[0]["text"] = f"<question>\n{final(body)[0]['text']}\n</question>"
    cached(body)


@faults("history-changed", "/messages/0/content/0", "edge-whitespace", severity="warning")
def newline_lost_in_storage(body, turn):
    final(body)[0]["text"] += "\n"
    cached(body)


@faults("history-changed", "/messages/1/content/0", "whitespace", severity=None, first=2)
def line_endings_change_in_storage(body, turn):
    for age, message in enumerate(body["messages"][-2::-2]):
        message["content"][0]["text"] += "\r\nAnything else?" if age else "\nAnything else?"
    cached(body)


@faults("history-changed", "/messages/1", "thinking-dropped", first=3, needs=7, base=Stage.reasoner)
def thinking_dropped_once_a_turn_ends(body, turn):
    for message in body["messages"][1 : 6 * (turn // 3) : 2]:
        del message["content"][0]
    cached(body)


@faults("history-changed", "/messages/1", "thinking-dropped", first=2, base=Stage.reasoner)
def only_the_newest_thinking_is_kept(body, turn):
    for message in body["messages"][1:-2:2]:
        del message["content"][0]
    cached(body)


@faults("history-changed", "/messages/2/content/0", first=2, base=Stage.agent)
def json_results_reformatted_in_storage(body, turn):
    for age, block in enumerate(reversed(blocks_of(body, "tool_result"))):
        block["content"] = json.dumps({"place": "Tromsø", "note": block["content"]}, ensure_ascii=bool(age))
    cached(body)


@faults("history-changed", "/messages/2/content/0", first=2, base=Stage.agent)
def reminder_joined_to_the_newest_result(body, turn):
    if turn:
        final(body)[0]["content"] += "\n<reminder>Update the plan.</reminder>"
    cached(body)


@faults("history-changed", "/messages/2/content/0", first=2, base=screen_agent)
def images_encoded_afresh(body, turn):
    for number, block in enumerate(blocks_of(body, "image")):
        block.update(image(f"{turn} {number}"))
    cached(body)


@faults("history-changed", "/messages/0/content/0", needs=3)
def passages_joined_to_the_newest_question(body, turn):
    question = final(body)[0]["text"]
    final(body)[0]["text"] = f"Context:\n{prose(f'passages {turn}', 6 * len(question))}\n\nQuestion: {question}"
    cached(body)


@faults("history-changed", "/messages/0/content/0", needs=3, base=Stage.agent)
def plan_rewritten_in_the_first_message(body, turn):
    body["messages"][0]["content"].insert(0, text(f"Plan: {prose(f'plan {turn}', 200)}"))
    cached(body)


@faults("history-changed", "/messages", first=2, needs=5)
def note_kept_at_a_fixed_depth(body, turn):
    if turn >= 2:
        body["messages"][-3]["content"].insert(0, text("[Stay in character.]"))
    cached(body)


@faults("history-changed", "/messages/0", "dropped-turns", first=3, needs=5, base=Stage.terse_chat)
def window_over_one_word_questions(body, turn):
    body["messages"] = body["messages"][-5:]
    cached(body)


@faults("thinking-altered", "/messages/1/content/0", first=2, base=Stage.reasoner)
def stored_thinking_is_shortened(body, turn):
    for block in blocks_of(body, "thinking")[:-1]:
        block["thinking"] = block["thinking"][:25]
    cached(body)


@faults("thinking-altered", "/messages/1/content/0", first=2, base=Stage.reasoner)
def stored_thinking_is_redacted(body, turn):
    for block in blocks_of(body, "thinking")[:-1]:
        block["thinking"] = "[NAME] " + block["thinking"].partition(" ")[2]
    cached(body)


def clock_from_the_third_request(body, turn):
    """Request 1 already replays thinking, so the change at request 2 is ahead of a block that was sent before."""
    body["system"][0]["text"] += f" Time: 10:{max(turn, 1) + 10}:00"
    cached(body)


def frozen_clock(body, turn):
    clock_from_the_third_request(body, 0)


UNBOUND = {"first": 2, "on": MESSAGES + CONVERSE, "twin": frozen_clock}


@faults("thinking-unbound", "/system/0", base=bound_reasoner("claude-sonnet-5-6"), **UNBOUND)
def system_edited_under_bound_thinking(body, turn):
    clock_from_the_third_request(body, turn)


@faults("throwaway-marked", "/messages", base=Stage.agent, twin=lambda body, turn: status_after(body, turn))
def status_block_takes_the_marker(body, turn):
    final(body).append(text(f"Context used: {turn + 3}%"))
    cached(body)


def status_after(body, turn):
    final(cached(body)).append(text(f"Context used: {turn + 3}%"))


def reminder_after(body, turn):
    cached(body)["messages"].append(user("Keep going until the task is done."))


@faults("throwaway-marked", "/messages", base=Stage.agent, twin=reminder_after)
def fixed_reminder_takes_the_marker(body, turn):
    body["messages"].append(user("Keep going until the task is done."))
    cached(body)


@faults("throwaway-marked", "/messages", twin=status_after, on=AUTOMATIC)
def automatic_caching_lands_on_a_clock(body, turn):
    final(body).append(text(f"Now: 16:{turn + 10}"))
    mark(body["system"])
    body["cache_control"] = {"type": "ephemeral"}


@faults.on_every_stage()
def test_caught(fault, stage):
    finding = fault.assert_caught(stage)
    assert finding.effect == ("rejected" if fault.rule.startswith("thinking") else "miss")


@faults.on_every_stage()
def test_twin(fault, stage):
    fault.assert_twin_is_quiet(stage)


@pytest.mark.parametrize("wire", EVERY)
@pytest.mark.parametrize("kept", [1, 3])
@pytest.mark.parametrize("base", [Stage.chat, Stage.agent])
def test_one_compaction_is_at_most_a_warning(wire, kept, base):
    stage = Stage(wire, turns=10)
    bodies = base(stage)
    for body in bodies[6:]:
        body["messages"][: 13 - 2 * kept] = [user(f"Summary of the conversation so far: {prose('summary')}")]
    report = stage.judge([cached(body) for body in bodies])
    assert [finding.severity for finding in report.findings] in ([], ["warning"])


@pytest.mark.parametrize("wire", EVERY)
def test_a_summary_rewritten_every_turn_is_an_error(wire):
    stage = Stage(wire, turns=10)
    bodies = stage.chat()
    for turn, body in enumerate(bodies[4:]):
        body["messages"][:-4] = [user(f"Summary of the conversation so far: {prose(f'summary {turn}')}")]
    history = wire(bodies[0]).place("/messages")
    assert_one(stage.judge([cached(body) for body in bodies]), "history-changed", at=history)


@pytest.mark.parametrize(
    ("model", "rule"),
    [
        ("claude-opus-5-6", "thinking-unbound"),
        ("claude-opus-5-5", "system-changed"),  # the 400 depends on the account, but the miss is certain
        ("claude-opus-4-8", "system-changed"),
    ],
)
def test_whether_thinking_is_bound_depends_on_the_model(model, rule):
    bodies = bound_reasoner(model)(Stage(), "ada")
    for turn, body in enumerate(bodies):
        clock_from_the_third_request(body, turn)
    assert_one(Stage().judge(bodies), rule, at="/system/0")


def test_reordering_tools_under_bound_thinking_is_only_a_miss():
    bodies = bound_reasoner("claude-opus-5-6")(Stage(), "ada")
    for body in bodies[2:]:
        body["tools"].reverse()
    assert_one(Stage().judge([cached(body) for body in bodies]), "tools-changed", cause="list-order")


@pytest.mark.parametrize("wire", EVERY)
def test_trimming_seldom_and_in_large_steps_is_at_most_a_warning(wire):
    stage = Stage(wire, turns=24)
    bodies = stage.chat()
    for turn, body in enumerate(bodies):
        del body["messages"][: 16 * max(0, (turn - 4) // 8)]
    assert not stage.judge([cached(body) for body in bodies]).errors


@pytest.mark.parametrize("wire", EVERY)
def test_a_compaction_that_keeps_the_task_and_asks_for_its_summary_is_at_most_a_warning(wire):
    stage = Stage(wire, turns=10)
    bodies = stage.agent()
    asking = stage.ask(*bodies[5]["messages"], assistant("So far so good."), user("Summarise the work so far."))
    for body in bodies[6:]:
        body["messages"][1:11] = [assistant(f"Progress: {prose('summary')}"), user("Go on.")]
    report = stage.judge([cached(body) for body in [*bodies[:6], asking, *bodies[6:]]])
    assert [finding.severity for finding in report.findings] in ([], ["warning"])


@pytest.mark.parametrize("wire", EVERY)
def test_a_summary_call_under_its_own_prompt_is_at_most_a_warning(wire):
    """It could have read the history, but whether it was meant to is a guess."""
    stage = Stage(wire)
    bodies = stage.chat()
    aside = request(*bodies[3]["messages"][:-1], user("Summarise this."), system=[text("You write summaries.")])
    aside = deepcopy(aside)
    report = stage.judge([*map(cached, bodies[:3]), aside, *map(cached, bodies[3:])])
    assert [finding.severity for finding in report.findings] in ([], ["warning"])


@pytest.mark.parametrize("wire", EVERY)
def test_a_window_and_a_clock_do_not_hide_each_other(wire):
    stage = Stage(wire, turns=9)
    bodies = stage.chat()[3:]
    for turn, body in enumerate(bodies):
        body["messages"] = body["messages"][-5:]
        body["system"][0]["text"] += f" Time: 10:{turn + 10}:00"
    rules = [finding.rule for finding in stage.judge([cached(body) for body in bodies]).errors]
    assert sorted(rules) in (["system-changed"], ["history-changed", "system-changed"])


def test_thinking_is_compared_with_the_recorded_answer():
    first, second = (cached(body) for body in Stage(turns=2).reasoner())
    answer = {"type": "message", "role": "assistant", "content": deepcopy(second["messages"][1]["content"])}
    answered = api(first).entry(status=200, response=answer | {"usage": {"input_tokens": 3, "output_tokens": 90}})
    assert not judge(answered, api(second).entry()).errors
    blocks_of(second, "thinking")[0]["thinking"] += " (edited)"
    assert_one(judge(answered, api(second).entry()), "thinking-altered", at="/messages/1/content/0")
