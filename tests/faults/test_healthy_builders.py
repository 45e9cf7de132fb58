"""Odd things that correct builders do. None may raise anything."""

from copy import deepcopy

from tests.faults.stages import (
    Oddities,
    all_cached,
    assert_quiet,
    blocks_of,
    cached,
    continued,
    final,
    image,
    interleave,
    mark,
    prose,
    tool,
)
from tests.faults.wires import AUTOMATIC, CHAT, FIRST_PARTY, MESSAGES
from tests.traffic import MARKER, assistant, marked, request, text, user

healthy = Oddities()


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


@healthy.on_every_stage()
def test_quiet(scenario, stage):
    assert_quiet(stage.judge(scenario(stage)))
