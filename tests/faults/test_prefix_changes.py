"""The tools, the system prompt, a parameter or the model changes under a conversation."""

import json
from functools import wraps
from uuid import NAMESPACE_DNS, uuid5

import pytest

from tests.faults.stages import Fault, Faults, Stage, assert_one, cached, interleave, mark, prose, tool
from tests.faults.wires import AUTOMATIC, CHAT, EVERY, FIRST_PARTY, MESSAGES
from tests.traffic import judge, text, user

faults = Faults()
SKILLS = ["dredging", "pilotage", "salvage", "towing", "victualling"]


def varies(*verdict, **details):
    """An edit that depends on the turn. Its healthy twin makes the first turn's edit every time."""

    def register(edit):
        @wraps(edit)
        def build(body, turn):
            edit(body, turn)
            cached(body)

        faults.append(Fault(build, *verdict, twin=lambda body, _: build(body, 0), **details))

    return register


def rotated(items, turn):
    return items[turn % len(items) :] + items[: turn % len(items)]


def splice(body, words, where=1.0):
    rules = body["system"][0]["text"]
    cut = int(len(rules) * where)
    body["system"][0]["text"] = f"{rules[:cut]}\n{words}\n{rules[cut:]}".strip()


@varies("system-changed", "/system/0", "clock")
def clock_first(body, turn):
    splice(body, f"It is 09:{turn + 10}:{turn * 7 % 60:02}.", where=0)


@varies("system-changed", "/system/0", "clock", base=Stage.agent)
def iso_time_in_the_middle(body, turn):
    splice(body, f"<now>2027-03-04T08:15:{turn + 11}.{turn * 7919 % 1000:03}Z</now>", where=0.5)


@varies("system-changed", "/system/0", "clock")
def twelve_hour_clock_last(body, turn):
    splice(body, f"Today is Thursday, March 4, 2027 at 3:{turn + 12} PM")


@varies("system-changed", "/system/0", "clock")
def unix_time(body, turn):
    splice(body, f"timestamp={1_804_147_200 + turn * 13}")


@varies("system-changed", "/system/0", "clock")
def clock_in_japanese(body, turn):
    splice(body, f"現在の時刻は2027年3月4日 08:{turn + 10}:00です。", where=0)


@varies("system-changed", "/system/0", "clock", needs=4)
def a_new_date_on_every_turn(body, turn):
    splice(body, f"Date: 2027-03-{10 + turn}")


@varies("system-changed", "/system/0", "uuid", base=Stage.agent)
def trace_id(body, turn):
    splice(body, f"Trace {uuid5(NAMESPACE_DNS, str(turn))}", where=0.2)


@varies("system-changed", "/system/0", "counter", base=Stage.agent)
def steps_left(body, turn):
    splice(body, f"You have {30 - turn} steps left.")


@varies("system-changed", "/system/0", "list-order")
def skills_from_a_set(body, turn):
    splice(body, "\n".join(f"- {skill}" for skill in rotated(SKILLS, turn)), where=0.5)


@varies("system-changed", "/system/0")
def profile_dumped_in_any_order(body, turn):
    splice(body, json.dumps(dict(rotated([("name", "Ada"), ("plan", "gold"), ("port", "Leith")], turn))))


@varies("system-changed", "/system/0", "whitespace")
def template_gains_blank_lines(body, turn):
    splice(body, "Be brief." + "\n" * turn + "\nBe kind.", where=0.5)


@varies("system-changed", "/system/1")
def recalled_memories(body, turn):
    body["system"].append(text(prose(f"memory {turn}", 1500)))


@varies("system-changed", "/system/0")
def retrieved_passages_outweigh_the_rules(body, turn):
    body["system"].insert(0, text(prose(f"passage {turn}", 2 * len(body["system"][0]["text"]))))


@varies("system-changed", "/system/0", base=Stage.agent)
def notes_accumulate(body, turn):
    splice(body, "Notes:" + "".join(f"\n* {prose(f'note {n}', 30)}" for n in range(turn)))


@varies("system-changed", "/system", base=Stage.agent)
def system_prompt_appended_again(body, turn):
    body["system"] += [text("Answer in English.")] * (turn + 1)


@varies("system-changed", "/system/1", first=2, base=Stage.agent, once=True)
def branch_switched_once(body, turn):
    body["system"].append(text(f"Git branch: {'main' if turn < 2 else 'fix-the-winch'}"))


@varies("system-changed", "/system/0", "list-order", first=2)
def system_blocks_swap(body, turn):
    body["system"].insert(turn < 2, text(prose("house style", 300)))


@varies("system-changed", "/system/0", base=Stage.agent)
def age_of_a_snapshot(body, turn):
    splice(body, f"Scratchpad: campaign (saved {turn + 4}m ago)", where=0.7)


@varies("system-changed", "/system/0", base=Stage.agent)
def address_of_a_python_object(body, turn):
    splice(body, f"Workspace: <app.Workspace object at 0x7f3a{turn * 40_503 % 65_536:04x}c2d0>")


@varies("system-changed", "/system/0", base=Stage.agent)
def several_things_at_once(body, turn):
    splice(body, f"10:{turn + 10}:00, step {turn}, trace {uuid5(NAMESPACE_DNS, str(turn))}", where=0)


@varies("system-changed", "/system/0", first=2, needs=4, base=Stage.agent, once=True)
def planning_prompt_gives_way_to_another(body, turn):
    if turn >= 2:
        body["system"] = [text(prose("acting", len(body["system"][0]["text"])))]


@varies("system-changed", "/system/0", "clock", base=Stage.reasoner)
def clock_under_unbound_thinking(body, turn):
    splice(body, f"Thu, 04 Mar 2027 08:{turn + 10}:00 GMT", where=0)


@varies("system-changed", "/system/0", "clock", base=Stage.terse_chat)
def clock_over_one_word_questions(body, turn):
    splice(body, f"It is 09:{turn + 10}:00.", where=0)


@varies(
    "system-changed",
    "/system/0",
    "clock",
    base=lambda stage, seed: stage.terse_chat(seed, system=[text("")]),
    on=MESSAGES,
)
def clock_is_the_whole_system_prompt(body, turn):
    splice(body, f"It is 09:{turn + 10}:00.")
    body["tools"][0]["description"] = prose("manual", 12_000)


@faults("system-changed", needs=3, once=True)
def system_prompt_on_the_first_request_only(body, turn):
    if turn:
        body["system"] = [text("Carry on.")]
    cached(body)


def automatic_beside_a_fixed_time(body, turn):
    splice(body, "It is 08:00:00.")
    mark(body["system"])
    body["cache_control"] = {"type": "ephemeral"}


@faults("system-changed", "/system/0", "clock", on=AUTOMATIC, twin=automatic_beside_a_fixed_time)
def clock_under_automatic_caching(body, turn):
    splice(body, f"It is 09:{turn + 10}:00.")
    mark(body["system"])
    body["cache_control"] = {"type": "ephemeral"}


@faults("tools-changed", first=2, base=Stage.agent, on=MESSAGES + CHAT, once=True)
def no_tools_for_the_closing_answer(body, turn):
    if turn >= 2:
        del body["tools"]
    cached(body)


@faults("system-changed", "/system/1", "clock")
def clock_behind_the_system_marker_but_ahead_of_the_history(body, turn):
    cached(body)["system"].append(text(f"Time: 11:{turn + 10}:05"))


@varies("tools-changed", "/tools/0", "list-order", base=Stage.agent)
def tools_from_a_map(body, turn):
    body["tools"] = rotated(body["tools"], turn)


@varies("tools-changed", "/tools/3", first=2, base=Stage.agent, once=True)
def server_connects_late(body, turn):
    body["tools"] += [tool("weather"), tool("charts")] if turn >= 2 else []


@varies("tools-changed", "/tools", first=2, base=Stage.agent, once=True)
def tool_withdrawn(body, turn):
    del body["tools"][1 : 1 + (turn >= 2)]


@varies("tools-changed", "/tools/1")
def tools_picked_for_each_question(body, turn):
    body["tools"][1:] = [tool(f"{skill}_desk") for skill in rotated(SKILLS, 2 * turn)[:2]]


@varies("tools-changed", "/tools/2", "uuid")
def scratch_folder_in_a_description(body, turn):
    body["tools"][2]["description"] += f" Output goes to /scratch/{uuid5(NAMESPACE_DNS, str(turn))}/out."


@varies("tools-changed", "/tools/0", "clock")
def clock_in_a_schema(body, turn):
    body["tools"][0]["input_schema"]["properties"]["berth"]["description"] = f"As of 2027-03-04 10:{turn + 10}:00"


@varies("tools-changed", "/tools/1", "list-order")
def unsorted_names_in_a_description(body, turn):
    body["tools"][1]["description"] += f" One of: {', '.join(rotated(SKILLS, turn))}."


@varies("tools-changed", "/tools/1", "list-order")
def enum_from_a_set(body, turn):
    body["tools"][1]["input_schema"]["properties"]["tide"]["enum"] = rotated(SKILLS, turn)


@varies("tools-changed", "/tools/2", "list-order")
def required_from_a_set(body, turn):
    schema = body["tools"][2]["input_schema"]
    schema["required"] = rotated(schema["required"], turn)


@varies("tools-changed", "/tools/1", "key-order", base=Stage.agent)
def properties_from_a_map(body, turn):
    schema = body["tools"][1]["input_schema"]
    schema["properties"] = dict(rotated(list(schema["properties"].items()), turn))


@varies("tools-changed", "/tools/3", first=2, on=FIRST_PARTY, once=True)
def web_search_switched_on(body, turn):
    body["tools"] += [{"type": "web_search_20250305", "name": "web_search"}] if turn >= 2 else []


@varies("tools-changed", "/tools/1", base=Stage.agent)
def generated_schema_titles(body, turn):
    body["tools"][1]["input_schema"]["title"] = f"DynamicModel{turn + 7}"


@varies("tools-changed", "/tools/3", base=Stage.agent)
def each_step_loads_another_tool(body, turn):
    body["tools"] += [tool(f"loaded_{n}") for n in range(turn)]


@varies("parameters-changed", "/tool_choice", severity=None, first=2, base=Stage.agent)
def tool_forced_once(body, turn):
    body["tool_choice"] = {"type": "tool", "name": "look_up"} if turn == 2 else {"type": "auto"}


@varies("parameters-changed", "/tool_choice", severity=None, base=Stage.agent, once=True)
def first_turn_must_call_a_tool(body, turn):
    body["tool_choice"] = {"type": "auto" if turn else "any"}


@varies("parameters-changed", "/tool_choice", severity=None, base=Stage.agent, on=MESSAGES)
def parallel_calls_toggled(body, turn):
    body["tool_choice"] = {"type": "auto", "disable_parallel_tool_use": bool(turn % 2)}


@varies("parameters-changed", "/thinking")
def budget_follows_the_room_left(body, turn):
    body.update(max_tokens=9000, thinking={"type": "enabled", "budget_tokens": 8000 - 100 * turn})


@varies("parameters-changed", "/thinking", first=2)
def thinking_for_hard_questions(body, turn):
    body.update({"thinking": {"type": "adaptive"}} if turn % 3 == 2 else {})


@varies("parameters-changed", "/output_config", first=2, once=True)
def effort_lowered(body, turn):
    body["output_config"] = {"effort": "medium" if turn < 2 else "low"}


@varies("parameters-changed", "/output_config", severity=None, first=2, on=MESSAGES, once=True)
def output_format_added(body, turn):
    body.update(
        {"output_config": {"format": {"type": "json_schema", "schema": {"type": "object"}}}} if turn > 1 else {}
    )


@varies("model-changed", "/model", severity=None, first=2)
def router_alternates_models(body, turn):
    body["model"] = "claude-opus-4-8" if turn % 3 == 2 else body["model"]


@faults.on_every_stage()
def test_caught(fault, stage):
    finding = fault.assert_caught(stage)
    assert (finding.effect, finding.reason) == ("miss", fault.rule.replace("-", "_"))


@faults.on_every_stage()
def test_twin(fault, stage):
    fault.assert_twin_is_quiet(stage)


def clocked(turns):
    bodies = Stage(turns=turns).agent()
    for turn, body in enumerate(bodies):
        splice(body, f"Time: 09:{10 + turn // 60}:{turn % 60:02}", where=0)
    return [cached(body) for body in bodies]


def test_a_change_is_placed_to_the_character_and_shows_both_versions():
    finding = assert_one(Stage().judge(clocked(2)), "system-changed", at="/system/0/text")
    assert finding.character == len("Time: 09:10:0")
    before, after = (excerpt for _, excerpt in finding.quotes)
    assert "09:10:00" in before
    assert "09:10:01" in after
    assert 2000 < finding.tokens_lost < 6000  # 12,500 characters
    assert "09:10" not in finding.message + finding.fix + finding.fault + "".join(finding.details)


def test_one_cause_over_a_long_conversation_lists_every_later_request():
    finding = assert_one(Stage().judge(clocked(70)), "system-changed", cause="clock")
    assert (finding.request, *finding.also) == tuple(range(1, 70))


@pytest.mark.parametrize("start", [1, 4])
def test_a_log_that_starts_midway_still_shows_the_fault(start):
    assert_one(Stage().judge(clocked(6)[start:]), "system-changed", cause="clock")


def test_two_causes_are_two_findings():
    bodies = clocked(6)
    for body in bodies[3:]:
        body["tools"].append(tool("weather"))
    assert sorted(finding.rule for finding in Stage().judge(bodies).findings) == ["system-changed", "tools-changed"]


def test_fast_mode_is_a_change_of_model_to_the_provider():
    bodies = [cached(body) for body in Stage().chat(model="claude-opus-4-8")]
    [finding] = Stage().judge([*bodies[:2], *(body | {"speed": "fast"} for body in bodies[2:])]).findings
    assert (finding.request, finding.pointer, finding.reason) == (2, "/speed", "model_changed")


@pytest.mark.parametrize("wire", EVERY)
@pytest.mark.parametrize("turns", [2, 6])
def test_one_clock_under_many_conversations_is_one_finding(wire, turns):
    stage = Stage(wire, turns)
    bodies = interleave(*(stage.agent(f"user {n}") for n in range(4)))
    for second, body in enumerate(bodies):
        splice(body, f"Time: 09:10:{second:02}", where=0)
    assert_one(stage.judge([cached(body) for body in bodies]), "system-changed", cause="clock")


@pytest.mark.parametrize("wire", EVERY)
def test_a_clock_in_the_marked_prefix_of_one_shots(wire):
    stage = Stage(wire)
    bodies = [stage.ask(user(prose(f"ticket {n}"))) for n in range(6)]
    for second, body in enumerate(bodies):
        splice(body, f"Time: 09:10:{second:02}", where=0)
        mark(body["system"])
    assert_one(stage.judge(bodies), "prefix-nearly-shared", None, wire(bodies[1]).place("/system/0"), "clock")


@pytest.mark.parametrize("wire", EVERY)
def test_tools_shuffled_between_conversations(wire):
    stage = Stage(wire, turns=3)
    conversations = [stage.chat(f"user {n}", tools=rotated(stage.opening()["tools"], n)) for n in range(3)]
    bodies = [cached(body) for bodies in conversations for body in bodies]
    assert_one(stage.judge(bodies), "prefix-nearly-shared", "error", wire(bodies[0]).place("/tools/0"), "list-order")


def test_a_fault_is_found_after_hundreds_of_other_conversations():
    first, second = clocked(2)
    others = [cached(Stage().ask(user(f"Question {n}"), app="orchard")) for n in range(300)]
    assert assert_one(judge(first, *others, second), "system-changed").request == 301
