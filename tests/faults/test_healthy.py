"""Odd things that real agents do, none of which may raise anything."""

from copy import deepcopy

import pytest

from tests.faults import wires
from tests.faults.stages import (
    STAGES,
    assert_quiet,
    blocks_of,
    cached,
    final,
    image,
    interleave,
    mark,
    prose,
    tool,
)
from tests.faults.wires import CHAT, EVERY, FIRST_PARTY, MESSAGES
from tests.traffic import MARKER, assistant, call, marked, request, result, text, user

CASES = []
AUTOMATIC = (*FIRST_PARTY, wires.vertex, *CHAT)


def healthy(on=EVERY):
    def register(scenario):
        stages = [stage._replace(turns=min(stage.turns, 8) + 2, crowded=False) for stage in STAGES if stage.wire in on]
        CASES.extend(
            pytest.param(scenario, stage, id=f"{scenario.__name__}-{stage}") for stage in dict.fromkeys(stages)
        )

    return register


def all_cached(bodies):
    return [cached(body) for body in bodies]


def continued(body, *messages, **fields):
    return deepcopy(body | fields | {"messages": [*body["messages"], *messages]})


# Several conversations in one log


@healthy()
def many_users_of_one_app(stage):
    return all_cached(interleave(*(stage.chat(f"user {n}") for n in range(5))))


@healthy()
def sub_agents_with_their_own_prompts(stage):
    parent = stage.agent()
    return all_cached([*parent[:2], *interleave(*(stage.agent(n, app="scout") for n in "xy")), *parent[2:]])


@healthy()
def sub_agent_given_the_same_task(stage):
    parent, child = stage.agent(), stage.agent("child", app="scout")
    for body in child:
        body["messages"][0] = deepcopy(parent[0]["messages"][0])
    return all_cached([*parent[:2], *child, *parent[2:]])


@healthy()
def sub_agents_forked_from_the_parent(stage):
    parent = stage.agent()
    forks = [continued(parent[2], assistant("Splitting up."), user(stage.words(f"part {n}"))) for n in range(3)]
    later = [continued(fork, *stage.tool_round(f"fork{n}")) for n, fork in enumerate(forks)]
    return all_cached([*parent[:3], *forks, *later, *parent[3:]])


@healthy()
def title_from_the_first_question(stage):
    first, *rest = all_cached(stage.chat())
    title = request(stage.chat()[0]["messages"][0], model="claude-haiku-4-5", system=[text("Write a short title.")])
    return [first, title, *rest]


@healthy()
def title_from_the_first_exchange(stage):
    first, *rest = all_cached(stage.chat())
    title = request(*stage.chat()[1]["messages"][:2], user("Give this chat a title."), model="claude-haiku-4-5")
    return [first, title, *rest]


@healthy()
def guard_call_before_every_turn(stage):
    bodies = stage.chat()
    guard = {"model": "claude-haiku-4-5", "system": [text("Is this message abusive? Say yes or no.")]}
    return interleave([request(deepcopy(body["messages"][-1]), **guard) for body in bodies], all_cached(bodies))


@healthy()
def summary_of_a_flattened_transcript(stage):
    bodies = stage.chat()
    transcript = "\n".join(block["text"] for block in blocks_of(bodies[2], "text"))
    return [*all_cached(bodies[:3]), request(user(f"Summarise:\n{transcript}")), *all_cached(bodies[3:])]


@healthy()
def suggestion_fork_after_every_turn(stage):
    """The fork reads the conversation's entry, and leaves its own throwaway question unmarked."""
    bodies = stage.chat()
    forks = [continued(cached(deepcopy(body)), *stage.exchange(f"ada{n + 1}")[:1]) for n, body in enumerate(bodies)]
    return interleave(all_cached(bodies), [continued(fork, user("Suggest a next question.")) for fork in forks])


@healthy()
def identical_openings(stage):
    conversations = [stage.chat(name) for name in ("ada", "bo", "cy")]
    for body in interleave(*conversations):
        body["messages"][0] = user("Hello")
    return all_cached(interleave(*conversations))


@healthy()
def identical_openings_in_different_apps(stage):
    bodies = [*stage.chat("ada"), *stage.chat("bo", app="orchard")]
    for body in bodies:
        body["messages"][:1] = [user("Hello")]
    return all_cached(bodies)


@healthy()
def everyone_says_continue(stage):
    def step(key, _turn):
        return [assistant(stage.words(key)), user("continue")]

    return all_cached(interleave(stage.grow("ada", step), stage.grow("bo", step), stage.grow("cy", step, app="farm")))


@healthy()
def scripted_answers_to_different_tasks(stage):
    """A mock model gives every test the same call, and a mock tool the same result."""

    def step(_key, turn):
        return [assistant(call(f"toolu_{turn}", berth="north")), user(result(f"toolu_{turn}", "ok"))]

    return all_cached([body for name in ("ada", "bo", "cy") for body in stage.grow(name, step)])


@healthy()
def one_task_sampled_three_times(stage):
    runs = [stage.agent(name) for name in ("ada", "bo", "cy")]
    for body in interleave(*runs):
        body["messages"][0] = user(stage.words("the task"))
    return all_cached(interleave(*runs))


@healthy()
def one_script_run_against_two_models(stage):
    return all_cached([*stage.chat(), *stage.chat(model="claude-opus-4-8")])


@healthy()
def two_agents_debate(stage):
    lines = [stage.words(f"argument {n}") for n in range(2 * stage.turns)]

    def view(heard, app):
        return stage.ask(*((assistant if n % 2 else user)(line) for n, line in enumerate(heard)), app=app)

    pro = [view(lines[: 2 * n + 1], "pro") for n in range(stage.turns)]
    return all_cached(interleave(pro, [view(lines[1 : 2 * n + 2], "con") for n in range(stage.turns)]))


@healthy()
def one_script_run_under_two_system_prompts(stage):
    return all_cached([*stage.chat(), *stage.chat(app="orchard")])


@healthy()
def one_script_run_side_by_side_on_two_models(stage):
    return all_cached(interleave(stage.chat(), stage.chat(model="claude-opus-4-8")))


@healthy()
def one_task_run_with_and_without_thinking(stage):
    plain, thoughtful = stage.agent("ada"), stage.reasoner("bo")
    for body in plain + thoughtful:
        body["messages"][0] = user(stage.words("the task"))
    return all_cached(plain + thoughtful)


@healthy()
def templated_tasks_with_scripted_answers(stage):
    def run(order):
        bodies = stage.agent()
        return [body | {"messages": [user(f"Refund order {order} in full."), *body["messages"][1:]]} for body in bodies]

    return all_cached([*run(4101), *run(4102), *run(4103)])


@healthy()
def templated_tasks_of_different_lengths(stage):
    runs = [stage._replace(turns=n + 1).agent(f"run {n}") for n in range(4)]
    for n, bodies in enumerate(runs):
        for body in bodies:
            body["messages"][0] = user(f"{stage.words('instructions')}\nThe order number is {4100 + n}.")
    return all_cached([body for bodies in runs for body in bodies])


@healthy()
def same_file_read_in_different_conversations(stage):
    conversations = [stage.agent(name) for name in ("ada", "bo", "cy")]
    for body in interleave(*conversations):
        for number, block in enumerate(blocks_of(body, "tool_result")):
            block["content"] = stage.words(f"file {number}", 3000)
    return all_cached(interleave(*conversations))


@healthy()
def same_follow_up_questions_on_different_topics(stage):
    def step(key, turn):
        return [assistant(stage.words(key)), user(stage.words(f"checklist item {turn}"))]

    return all_cached([body for topic in ("ada", "bo", "cy") for body in stage.grow(topic, step)])


@healthy()
def terse_conversations(stage):
    return all_cached(interleave(*(stage.terse_chat(name) for name in ("ada", "bo", "cy"))))


@healthy()
def agent_polls_with_the_same_call(stage):
    def step(key, _turn):
        return [assistant("Checking again.", call(f"toolu_{key}", job=7)), user(result(f"toolu_{key}", "pending"))]

    return all_cached(interleave(stage.grow("ada", step), stage.grow("bo", step)))


@healthy()
def topic_check_on_the_last_few_messages(stage):
    bodies = stage.chat()
    cheap = {"model": "claude-haiku-4-5", "system": [text("Has the topic changed? Say yes or no.")]}
    checks = [request(*deepcopy(body["messages"][-3:]), **cheap) for body in bodies]
    return interleave(all_cached(bodies), checks)


@healthy()
def pipeline_hands_each_answer_to_the_next_agent(stage):
    first = stage.chat()
    second = stage.chat("bo", app="editor")
    for body in second:
        body["messages"][0] = user(*first[-1]["messages"][-2]["content"])
    return all_cached(first + second)


# Going back


@healthy()
def every_request_retried(stage):
    return all_cached(interleave(stage.agent(), stage.agent()))


@healthy()
def the_same_conversation_twice(stage):
    return all_cached(stage.agent() + stage.agent())


@healthy()
def answer_regenerated(stage):
    bodies = stage.chat()
    return all_cached([*bodies, deepcopy(bodies[-2]), continued(bodies[-2], *stage.exchange("second try"))])


@healthy()
def last_question_replaced(stage):
    bodies = stage.chat()
    edited = deepcopy(bodies[-1])
    edited["messages"][-1] = user(stage.words("another question"))
    return all_cached([*bodies, edited, continued(edited, *stage.exchange("onward"))])


@healthy()
def typo_in_the_last_question_corrected(stage):
    bodies = stage.chat()
    edited = deepcopy(bodies[-1])
    final(edited)[0]["text"] += " please"
    return all_cached([*bodies, edited, continued(edited, *stage.exchange("onward"))])


@healthy()
def rewound_to_an_early_turn(stage):
    bodies = stage.agent()
    branch = continued(bodies[1], *stage.tool_round("other"))
    return all_cached([*bodies, branch, continued(branch, *stage.tool_round("further"))])


@healthy()
def interrupted_before_the_answer(stage):
    bodies = stage.chat()
    more = deepcopy(bodies[-1])
    final(more).append(text("Actually, make it Friday."))
    return all_cached([*bodies, more, continued(more, *stage.exchange("onward"))])


@healthy()
def log_starts_midway(stage):
    return all_cached(stage._replace(turns=16).agent()[12:])


@healthy()
def log_misses_some_requests(stage):
    return all_cached(stage._replace(turns=10).agent()[::3])


@healthy()
def early_question_replaced(stage):
    bodies = stage.chat()
    edited = deepcopy(bodies[1])
    edited["messages"][-1] = user(stage.words("another question"))
    return all_cached([*bodies, edited, continued(edited, *stage.exchange("onward"))])


@healthy()
def tree_search(stage):
    level, bodies = stage.agent()[:1], []
    for depth in range(4):
        bodies += level
        level = [continued(b, *stage.tool_round(f"d{depth}n{n}{side}")) for n, b in enumerate(level) for side in "lr"]
    return all_cached(bodies)


@healthy()
def tool_run_again_with_another_outcome(stage):
    bodies = stage.agent()
    again = deepcopy(bodies[-1])
    final(again)[0]["content"] = "The connection timed out."
    return all_cached([*bodies, again, continued(again, *stage.tool_round("onward"))])


@healthy()
def several_follow_ups_to_one_history(stage):
    bodies = stage.chat()
    asides = [continued(bodies[-1], assistant("Noted."), user(f"Now rate it from 1 to {n}.")) for n in (5, 10, 100)]
    return all_cached(bodies + asides)


@healthy()
def tool_rounds_forgotten_once_a_turn_ends(stage):
    """Nothing that was cached is sent again: the next turn forks from the question."""
    bodies = stage.reasoner()
    for turn, body in enumerate(bodies):
        body["messages"] = [m for n, m in enumerate(body["messages"]) if n > 6 * (turn // 3) or n % 6 in (0, 5)]
    return all_cached(bodies)


# One-shots


def one_shots(stage, build):
    return [build(stage.words(f"ticket {n}", 200), n) for n in range(stage.turns)]


def behind_the_system_prompt(stage, *messages):
    body = stage.ask(*messages)
    mark(body["system"])
    return body


@healthy()
def questions_behind_a_shared_prefix(stage):
    return one_shots(stage, lambda words, _: behind_the_system_prompt(stage, user(words)))


@healthy()
def templated_questions(stage):
    template = "Order {} was placed at 10:{}:00. Is it late? Answer yes or no, then give the reason in one line."
    return one_shots(stage, lambda _, n: behind_the_system_prompt(stage, user(template.format(4100 + n, 10 + n))))


@healthy()
def templated_questions_marked_anyway(stage):
    return one_shots(stage, lambda _, n: cached(stage.ask(user(f"What is the status of order {4100 + n} today?"))))


@healthy()
def few_shot_examples(stage):
    examples = [user("Lost anchor"), assistant("gear"), user("Late ferry"), assistant(marked(text("timetable")))]
    return one_shots(stage, lambda words, _: stage.ask(*examples, user(words)))


@healthy()
def few_shot_conversations(stage):
    bodies = interleave(stage.chat("ada"), stage.chat("bo"))
    for body in bodies:
        body["messages"][:0] = [user("Lost anchor"), assistant("gear"), user("Late"), assistant(marked(text("time")))]
    return all_cached(bodies)


@healthy()
def questions_about_one_document(stage):
    return one_shots(stage, lambda words, _: request(user(marked(text(stage.words("deed", 20_000))), words)))


@healthy()
def one_question_about_many_documents(stage):
    return one_shots(stage, lambda words, _: behind_the_system_prompt(stage, user(words, "Summarise the above.")))


@healthy()
def prefilled_one_shots(stage):
    bodies = one_shots(stage, lambda words, _: behind_the_system_prompt(stage, user(words), assistant("{")))
    return [body | {"model": "claude-sonnet-4-5"} for body in bodies]


@healthy()
def clock_after_the_last_marker_of_one_shots(stage):
    bodies = one_shots(stage, lambda words, _: behind_the_system_prompt(stage, user(words)))
    return [body | {"system": [*body["system"], text(f"Time: 10:{n + 10}:00")]} for n, body in enumerate(bodies)]


@healthy()
def small_chat_that_never_asked_for_caching(stage):
    return [request(*body["messages"]) for body in stage._replace(tiny=True).chat()]


@healthy()
def small_chat_with_a_clock_that_never_asked_for_caching(stage):
    bodies = stage._replace(tiny=True).chat()
    return [request(*body["messages"], system=[text(f"Time: 10:{n + 10}:00")]) for n, body in enumerate(bodies)]


@healthy()
def large_unrelated_documents_without_markers(stage):
    return one_shots(stage, lambda _, n: request(user(prose(f"report {n}", 12_000), "Summarise the above.")))


@healthy(on=MESSAGES)
def pre_warmed_and_kept_warm(stage):
    warm = behind_the_system_prompt(stage, user("warmup")) | {"max_tokens": 0}
    return interleave([warm] * stage.turns, all_cached(stage.chat()))


@healthy()
def examples_picked_for_each_question(stage):
    def build(words, n):
        examples = [message for k in (n, n + 1) for message in (user(f"Example ticket {k}"), assistant(f"label {k}"))]
        return behind_the_system_prompt(stage, *examples, user(words))

    return one_shots(stage, build)


@healthy()
def unmarked_examples_too_small_to_matter(stage):
    examples = [user("Lost anchor"), assistant("gear")]
    return one_shots(stage, lambda words, _: request(*examples, user(words)))


@healthy()
def each_one_shot_forces_its_own_tool(stage):
    def build(words, n):
        body = behind_the_system_prompt(stage, user(words))
        return body | {"tool_choice": {"type": "tool", "name": body["tools"][n % 3]["name"]}}

    return one_shots(stage, build)


@healthy()
def one_question_put_to_several_experts(stage):
    return all_cached([stage.ask(user(stage.words("question")), app=app) for app in ("law", "tax", "risk")])


@healthy()
def one_question_put_to_several_models(stage):
    models = ("claude-sonnet-4-6", "claude-opus-4-8", "claude-sonnet-5")
    return all_cached([stage.ask(user(stage.words("question")), model=model) for model in models])


@healthy()
def one_shot_retried(stage):
    return [behind_the_system_prompt(stage, user(stage.words("ticket")))] * 2


@healthy()
def questions_about_each_of_several_documents(stage):
    documents = [marked(text(stage.words(f"deed {n}", 9000))) for n in range(3)]
    return [behind_the_system_prompt(stage, user(d, stage.words(f"ask {n}", 90))) for d in documents for n in range(3)]


# Marking policies


@healthy(on=AUTOMATIC)
def automatic_caching_alone(stage):
    return stage.reasoner(cache_control=MARKER)


@healthy(on=AUTOMATIC)
def automatic_and_explicit_by_turns(stage):
    return [cached(body) if n % 2 else body | {"cache_control": MARKER} for n, body in enumerate(stage.chat())]


@healthy()
def final_message_alone(stage):
    bodies = stage.agent()
    for body in bodies:
        mark(final(body))
    return bodies


@healthy()
def last_two_messages(stage):
    bodies = all_cached(stage.chat())
    for body in bodies[1:]:
        mark(body["messages"][-2]["content"])
    return bodies


@healthy()
def long_changing_context_after_the_last_marker(stage):
    bodies = enumerate(all_cached(stage.agent()))
    return [continued(body, user(stage.words(f"open files {n}", 3000))) for n, body in bodies]


@healthy()
def fixed_reminder_after_the_last_marker(stage):
    return [continued(body, user("Keep going until the task is done.")) for body in all_cached(stage.agent())]


@healthy(on=MESSAGES)
def prefill_after_the_last_marker(stage):
    bodies = stage.chat(model="claude-sonnet-4-5")
    for body in bodies:
        for message in body["messages"][1::2]:
            message["content"][0]["text"] = "Answer: " + message["content"][0]["text"]
    return [continued(body, assistant("Answer:")) for body in all_cached(bodies)]


@healthy()
def system_marker_given_up_as_the_history_grows(stage):
    bodies = stage.chat()
    for turn, body in enumerate(bodies):
        for message in body["messages"][::-2][:4]:
            mark(message["content"])
        if turn < 3:
            mark(body["system"])
    return bodies


@healthy()
def caching_starts_once_the_prompt_is_large_enough(stage):
    def step(key, _turn):
        return [assistant(prose(key, 9000)), user("Go on.")]

    first, *rest = (request(*body["messages"]) for body in stage.grow("ada", step))
    return [first, *all_cached(rest)]


@healthy()
def tools_marked_though_short(stage):
    bodies = all_cached(stage.agent())
    for body in bodies:
        mark(body["tools"])
    return bodies


# Changes that the cache does not see


@healthy()
def sampling_settings_vary(stage):
    varied = [{"max_tokens": 900 - n, "temperature": n / 20, "metadata": {"user_id": str(n)}} for n in range(20)]
    return [body | fields for body, fields in zip(all_cached(stage.chat()), varied, strict=False)]


@healthy()
def first_image_arrives_midway(stage):
    bodies = stage.chat()
    for body in bodies[2:]:
        body["messages"][4]["content"].insert(0, image("chart"))
    return all_cached(bodies)


@healthy()
def default_tool_choice_spelled_out_sometimes(stage):
    return [
        body | ({"tool_choice": {"type": "auto"}} if n % 2 else {}) for n, body in enumerate(all_cached(stage.agent()))
    ]


@healthy(on=MESSAGES)
def default_effort_spelled_out_sometimes(stage):
    bodies = enumerate(all_cached(stage.chat()))
    return [body | ({"output_config": {"effort": "high"}} if n % 2 else {}) for n, body in bodies]


@healthy(on=MESSAGES + CHAT)
def own_keys_in_another_order(stage):
    def flipped(mapping):
        return dict(reversed(mapping.items()))

    bodies = all_cached(stage.agent())
    for body in bodies[1::2]:
        body["tools"] = [flipped(each) for each in body["tools"]]
        body["messages"] = [flipped(m | {"content": list(map(flipped, m["content"]))}) for m in body["messages"]]
    return [flipped(body) if n % 2 else body for n, body in enumerate(bodies)]


@healthy(on=MESSAGES)
def nulls_from_dumped_models(stage):
    bodies = all_cached(stage.agent())
    for body in bodies:
        for block in blocks_of(body, "text")[:-1]:
            block.update({"cache_control": None, "citations": None} | block)
    return bodies


@healthy(on=MESSAGES)
def results_as_strings_then_as_blocks(stage):
    bodies = stage.agent()
    for body in bodies:
        for block in blocks_of(body, "tool_result")[:-1]:
            block["content"] = [text(block["content"])]
    return all_cached(bodies)


@healthy()
def neighbouring_user_messages_merged_later(stage):
    bodies = stage.chat()
    for body in bodies[1:]:
        body["messages"][0]["content"].insert(0, text("Some background."))
    bodies[0]["messages"].insert(0, user("Some background."))
    return all_cached(bodies)


@healthy(on=MESSAGES)
def billing_header(stage):
    bodies = all_cached(stage.agent())
    for n, body in enumerate(bodies):
        body["system"].insert(0, text(f"x-anthropic-billing-header: cc_version=2.1.{n}; cch={n * 7919:05x};"))
    return bodies


@healthy(on=MESSAGES)
def deferred_tools_come_and_go(stage):
    bodies = all_cached(stage.agent())
    for n, body in enumerate(bodies):
        body["tools"][1:1] = [tool(f"rare_{k}", defer_loading=True) for k in range(n, 2 * n + 1)]
    return bodies


@healthy(on=FIRST_PARTY)
def system_messages_midway(stage):
    def step(key, turn):
        return [*stage.exchange(key), {"role": "system", "content": [text(f"It is now 10:{turn + 10}.")]}]

    return all_cached(stage.grow("ada", step, model="claude-opus-4-8"))


@healthy(on=FIRST_PARTY)
def turn_scoped_system_messages(stage):
    note = {"role": "system", "content": [text("Check the tide first.")], "clear_at": "next_user_message"}
    bodies = stage.grow("ada", lambda key, _: [*stage.exchange(key), deepcopy(note)], model="claude-opus-5")
    for n, body in enumerate(bodies):
        mark(body["messages"][-2 if n else -1]["content"])
    return bodies


@healthy()
def old_model_is_sent_thinking_that_it_strips(stage):
    return all_cached(stage.reasoner(model="claude-sonnet-4-5"))


@healthy()
def old_model_is_spared_thinking_that_it_would_strip(stage):
    bodies = stage.reasoner(model="claude-sonnet-4-5")
    for turn, body in enumerate(bodies):
        for message in body["messages"][1 : 6 * (turn // 3) : 2]:
            del message["content"][0]
    return all_cached(bodies)


@healthy()
def thinking_never_sent_back(stage):
    return all_cached(stage.chat(thinking={"type": "adaptive"}))


@healthy(on=FIRST_PARTY)
def compacted_by_the_server(stage):
    """The client may keep or drop what precedes the compaction block: the server drops it anyway."""
    bodies = stage._replace(turns=7).chat(context_management={"edits": [{"type": "compact_20260112"}]})
    for body in bodies[3:]:
        body["messages"][5]["content"].insert(0, {"type": "compaction", "content": stage.words("summary", 8000)})
    for body in bodies[5:]:
        del body["messages"][:5]
    return all_cached(bodies)


@healthy(on=FIRST_PARTY)
def paused_server_tool_turn_is_resumed(stage):
    search = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": "tides"}}
    found = {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": []}
    first = stage.ask(user("When is high tide?"), tools=[{"type": "web_search_20250305", "name": "web_search"}])
    paused = continued(first, assistant(search, found))
    return all_cached([first, paused, continued(first, assistant(search, found, "At noon."), user("And low tide?"))])


@pytest.mark.parametrize(("scenario", "stage"), CASES)
def test_quiet(scenario, stage):
    assert_quiet(stage.judge(scenario(stage)))
