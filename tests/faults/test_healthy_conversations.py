"""Many conversations in one log, and conversations that go back. None may raise anything."""

from copy import deepcopy

from tests.faults.stages import (
    Oddities,
    all_cached,
    assert_quiet,
    blocks_of,
    cached,
    continued,
    final,
    interleave,
)
from tests.traffic import assistant, call, request, result, text, user

healthy = Oddities()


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


@healthy.on_every_stage()
def test_quiet(scenario, stage):
    assert_quiet(stage.judge(scenario(stage)))
