"""OpenAI's two caches, in chat and the Responses API, at production's sizes unless a test says otherwise."""

import json

import pytest

from pytest_cachecheck import InputError, assert_cacheable, assert_max_breakpoints, assert_stable_prefix
from pytest_cachecheck.config import Settings, parse_settings
from pytest_cachecheck.model import Usage
from pytest_cachecheck.readers.responses import read_reply
from tests.faults.logs import START, words
from tests.faults.stages import assert_one, assert_quiet, interleave
from tests.traffic import conversation as claude_chat
from tests.traffic import judge

OPENAI = "https://api.openai.com/v1"
AZURE = "https://harbour.openai.azure.com/openai/v1"
OPENROUTER = "https://openrouter.ai/api/v1"
NEW, OLD, LATEST = "gpt-5.6-sol", "gpt-5.4", "gpt-6.2-sol"
MARK = {"prompt_cache_breakpoint": {"mode": "explicit"}}
EXPLICIT = {"prompt_cache_options": {"mode": "explicit"}}
RULES = words("rules", 3000)
TOOLS = [{"type": "function", "name": name, "parameters": {"type": "object"}} for name in ("book", "cancel")]

both_caches = pytest.mark.parametrize("model", [NEW, OLD])


def part(text, **more):
    return {"type": "input_text", "text": text, **more}


def talk(model=NEW, turns=4, seed="ada", system=RULES, size=300, **fields):
    """Responses bodies. `system` and any field may be a function of the turn."""
    bodies = []
    for turn in range(turns):
        given = {key: it(turn) if callable(it) else it for key, it in (fields | {"system": system}).items()}
        history = [{"role": "developer", "content": [part(text)]}] if (text := given.pop("system")) else []
        for number in range(2 * turn + 1):
            said = words((seed, number), size)
            history.append({"role": "assistant", "content": said} if number % 2 else user(said))
        bodies.append({"model": model, "input": history, **given})
    return bodies


def user(*texts):
    return {"role": "user", "content": [part(text) for text in texts]}


def responses(bodies, base=OPENAI, **log):
    return [{"url": f"{base}/responses", "body": body, **log} for body in bodies]


def chat(bodies, base=OPENAI, **log):
    texts = (json.dumps(body).replace('"input_text"', '"text"').replace('"input":', '"messages":') for body in bodies)
    return [{"url": f"{base}/chat/completions", "body": json.loads(text), **log} for text in texts]


both_apis = pytest.mark.parametrize("api", [responses, chat])


def with_markers(bodies, which=slice(None)):
    for body in bodies:
        for message in [it for it in body["input"] if it["role"] != "assistant"][which]:
            message["content"][-1] |= MARK
    return bodies


def answered(entry, total, read=0, written=0, **response):
    usage = {"input_tokens": total, "input_tokens_details": {"cached_tokens": read, "cache_write_tokens": written}}
    return entry | {"status": 200, "response": {"object": "response", "output": [], "usage": usage, **response}}


def clock(turn):
    return f"The time is 09:{10 + turn}:00."


@both_apis
@both_caches
@pytest.mark.parametrize("any_size", [False, True])
def test_an_unmarked_conversation_is_healthy_whatever_its_tool_choice(api, model, any_size):
    bodies = talk(model, tool_choice=lambda turn: ["auto", "none", "required"][turn % 3], max_tokens=0)
    report = judge(*api(bodies), demands_marker=any_size, demands_prefix=any_size)
    assert_quiet(report)
    assert [record.breakpoints for record in report.requests] == [0] * 4


@both_apis
def test_any_number_of_markers_may_have_lifetimes_in_any_order(api):
    bodies = with_markers(talk(turns=7, **EXPLICIT))
    for body in bodies:
        body["input"][-1]["content"][-1]["prompt_cache_breakpoint"] = {"mode": "explicit", "ttl": "12h"}
    assert_quiet(judge(*api(bodies)))


@both_apis
@both_caches
@pytest.mark.parametrize(
    ("fields", "rule"),
    [
        ({"system": lambda turn: f"{clock(turn)} {RULES}"}, "system-changed"),
        ({"system": lambda turn: f"x-anthropic-billing-header: cch={turn}"}, "system-changed"),
        ({"tools": lambda turn: TOOLS[:: (-1) ** turn]}, "tools-changed"),
        ({"service_tier": lambda turn: ["flex", "default"][turn % 2]}, "parameters-changed"),
        ({"reasoning": lambda turn: {"effort": ["low", "high"][turn % 2]}}, "parameters-changed"),
        ({"text": lambda turn: {"verbosity": ["low", "high"][turn % 2]}}, "parameters-changed"),
    ],
)
def test_a_changed_prefix_is_an_error(api, model, fields, rule):
    assert_one(judge(*api(talk(model, size=900, **fields))), rule)


@both_caches
def test_a_short_prompt_beside_claudes_fails_only_when_judged_at_any_size(model):
    short = responses(talk(model, system=lambda turn: f"{clock(turn)} Be brief.", size=60))
    assert_one(judge(*interleave(short, claude_chat(4))), "system-changed", "warning")
    assert_one(judge(*short, demands_marker=True, demands_prefix=True, one_test=True), "system-changed")


def test_a_handoff_between_vendors_blames_neither():
    [opening, *later] = talk(turns=3)
    handed_over = responses([opening | {"model": "anthropic/claude-opus-5"}], OPENROUTER) + responses(later)
    assert_quiet(judge(*handed_over))


def test_providers_turns_a_vendor_off():
    entries = [*responses(talk(system=lambda turn: f"{clock(turn)} {RULES}")), *claude_chat(2)]
    for providers, judged in ((["anthropic"], 2), (["openai"], 4)):
        report = judge(*entries, settings=parse_settings({"providers": providers}))
        assert (len(report.requests), report.other_traffic) == (judged, 6 - judged)
    for providers in ([], ["gemini"]):
        with pytest.raises(InputError, match="provider"):
            judge(*entries, settings=parse_settings({"providers": providers}))


def test_an_earlier_model_reads_a_block_up_to_where_it_differs():
    def opening(model, system):
        return responses([talk(model, 1, seed, system(seed))[0] for seed in ("ada", "bo", "cy", "di")])

    assert_quiet(judge(*opening(OLD, lambda name: f"{RULES} You serve {name}.")))
    assert_one(judge(*opening(OLD, lambda name: f"You serve {name}. {RULES}")), "prefix-nearly-shared")
    losses = [
        judge(*responses(talk(OLD, system=system))).findings[0].tokens_lost
        for system in (lambda turn: f"{clock(turn)} {RULES}", lambda turn: f"{RULES} {clock(turn)}")
    ]
    assert losses[0] - losses[1] == pytest.approx(3 * 3000, rel=0.05)


def test_a_throwaway_part_costs_only_where_it_takes_the_breakpoint():
    def with_status(model, add):
        bodies = talk(model)
        for turn, body in enumerate(bodies):
            add(body["input"], f"{turn + 4} bookings are open.")
        return judge(*responses(bodies))

    def as_a_part(items, status):
        items[-1]["content"].append(part(status))

    assert_one(with_status(NEW, as_a_part), "throwaway-marked", at="/input/1")
    assert_quiet(with_status(OLD, as_a_part))
    assert_quiet(with_status(NEW, lambda items, status: items.append({"role": "developer", "content": status})))


def test_a_marker_that_moves_loses_the_hit_only_in_explicit_mode():
    finding = assert_one(judge(*responses(with_markers(talk(**EXPLICIT), slice(-1, None)))), "lookback-overrun")
    assert "does not look back" in finding.message
    assert_quiet(judge(*responses(with_markers(talk(), slice(-1, None)))))


def test_a_message_that_grows_hides_its_old_ending():
    def asked_again(model):
        first, second = talk(model, 1) + talk(model, 1)
        second["input"][-1]["content"].append(part("And on Sunday?"))
        return judge(*responses([first, second]))

    assert "new message" in assert_one(asked_again(NEW), "lookback-overrun", "warning").fix
    assert_quiet(asked_again(OLD))


def test_explicit_mode_needs_markers_and_an_opt_out_only_warns():
    assert_one(judge(*responses(with_markers(talk(size=1200, **EXPLICIT), slice(1)))), "final-message-unmarked")
    opted_out = responses([*talk(**EXPLICIT), *talk(seed="bo", **EXPLICIT)])
    assert assert_one(judge(*opted_out), "final-message-unmarked", "warning").saves > 0
    assert_quiet(judge(*responses([*talk(turns=1, **EXPLICIT), *talk(turns=1, seed="bo", **EXPLICIT)])))
    assert_one(judge(*opted_out, demands_marker=True, demands_prefix=True, one_test=True), "final-message-unmarked")


def test_a_developer_message_that_strangers_share_is_disputed():
    def questions(model):
        return [talk(model, 1, seed)[0] for seed in range(8)]

    assert_one(judge(*responses(questions(NEW))), "shared-prefix-uncached", "warning")
    assert_quiet(judge(*responses(with_markers(questions(NEW), slice(1)))))
    assert_quiet(judge(*responses(questions(OLD))))


@both_apis
@pytest.mark.parametrize(
    ("model", "key", "severity"),
    [(NEW, "prompt_cache_key", "error"), (OLD, "prompt_cache_key", "warning"), (OLD, "user", "warning")],
)
def test_a_key_may_change_between_conversations_but_not_within_one(api, model, key, severity):
    assert_one(judge(*api(talk(model, **{key: str}))), "cache-key-changed", severity, f"/{key}")
    assert_quiet(judge(*api(interleave(*(talk(model, seed=it, **{key: it}) for it in ("ada", "bo", "cy"))))))


def test_instructions_are_cached_until_gpt_6_2():
    assert_quiet(judge(*responses(talk("gpt-6.1-sol", system="", instructions=RULES))))
    for instructions in (RULES, lambda turn: f"{RULES} {clock(turn)}"):
        report = judge(*responses(talk(LATEST, system="", instructions=instructions)))
        finding = assert_one(report, "instructions-uncached", at="/instructions")
        # Three reads in place of fresh input, less the premium on one write; and the history is now over the minimum.
        assert 1 < finding.saves / (3000 * (3 * (2 - 0.1) - 0.5) / 1e6) < 1.2
    for instructions in ("Be brief.", clock, lambda turn: words(turn, 2000)):
        assert_quiet(judge(*responses(talk(LATEST, instructions=instructions))))
    assert_one(judge(*responses(talk("gpt-6.1-sol", instructions=clock))), "system-changed", at="/instructions")


def test_strangers_pay_for_their_instructions_too():
    bodies = [{"model": LATEST, "instructions": RULES, "input": f"Is berth {number} free?"} for number in range(4)]
    assert_one(judge(*bodies), "instructions-uncached")
    assert_quiet(judge(*bodies[:2]))


def test_a_recorded_miss_blames_nobody_on_an_earlier_model():
    def missed(model, writes):
        entries = responses(talk(model, turns=5))
        return [answered(it, 3300 + 600 * turn, 0, writes * (3297 + 600 * turn)) for turn, it in enumerate(entries)]

    assert_quiet(judge(*missed(OLD, writes=False)))
    assert_one(judge(*missed(NEW, writes=True)), "cache-missed")


def test_a_pause_is_priced_at_twelve_hours():
    entries = [it | {"time": START + 3600 * turn} for turn, it in enumerate(responses(talk(turns=6)))]
    assert '"12h"' in assert_one(judge(*entries), "cache-expired").fix
    for entry in entries:
        entry["body"]["prompt_cache_options"] = {"ttl": "12h"}
    assert_quiet(judge(*entries))


def asking(model=NEW, on_part=None, **fields):
    return {"model": model, "input": [{"role": "user", "content": [part("Hello") | (on_part or {})]}], **fields}


CLAUDES = {"cache_control": {"type": "ephemeral"}}
CODEX = "https://chatgpt.com/backend-api/codex"


@pytest.mark.parametrize(
    ("entries", "verdict"),
    [
        (responses([asking(OLD, MARK)]), "error unsupported-marker"),
        (chat([asking("gpt-4o-mini-2024-07-18", MARK)]), "error unsupported-marker"),
        (responses([asking(OLD, MARK)], AZURE), "warning unsupported-marker"),
        (responses([asking(OLD, MARK)], "http://localhost:8080/v1"), "warning unsupported-marker"),
        (responses([asking(f"openai/{OLD}", MARK)], OPENROUTER), None),
        (responses([asking(OLD, MARK)], status=200), None),
        (responses([asking(NEW, MARK)], CODEX), "error unsupported-marker"),
        (responses([asking(**EXPLICIT)], CODEX), "error unsupported-option"),
        (responses([asking(NEW, CLAUDES)]), "error unsupported-marker"),
        (
            responses([asking("openai.gpt-6-sol", CLAUDES)], "https://bedrock-mantle.us-east-1.api.aws/openai/v1"),
            "error unsupported-marker",
        ),
        (chat([asking(NEW, CLAUDES)]), None),
        (
            responses([asking(NEW, {"prompt_cache_breakpoint": {"mode": "explicit", "ttl": "1h"}})]),
            "error malformed-marker",
        ),
        (responses([asking(NEW, {"prompt_cache_breakpoint": True})]), "error malformed-marker"),
        (responses([asking(tools=[TOOLS[0] | MARK])]), "warning misplaced-marker"),
        (responses([asking(NEW, {"type": "text"})]), "error invalid-block"),
        (chat([asking(prompt_cache_key="k" * 65)]), "error cache-key-too-long"),
        (chat([asking(prompt_cache_key="k" * 64)]), None),
        (responses([asking(prompt_cache_options={"ttl": "24h"})]), "error unsupported-option"),
        (responses([asking(prompt_cache_options={"ttl": "12h"})], AZURE), None),
        (responses([asking("gpt-5.5", prompt_cache_retention="in_memory")]), "error unsupported-option"),
        (responses([asking(OLD, prompt_cache_retention="in_memory", **EXPLICIT)]), None),
        (responses([asking(OLD, prompt_cache_retention="in-memory")]), "error unsupported-option"),
        (responses([asking("anthropic/claude-opus-5", CLAUDES)], OPENROUTER), "error misplaced-marker"),
        (responses([asking("anthropic/claude-opus-5", CLAUDES | MARK)], OPENROUTER), None),
    ],
)
def test_what_a_route_refuses(entries, verdict):
    report = judge(*entries, sizes=False)
    assert report.requests
    assert [f"{it.severity} {it.rule}" for it in report.findings] == [verdict] * bool(verdict)


def stored(link, **fields):
    bodies = talk(system="", **{"instructions": RULES} | fields)
    entries = responses([body | {"input": body["input"][-1:]} | link(turn) for turn, body in enumerate(bodies)])
    return [entry | {"status": 200, "response": {"id": f"resp_{turn}"}} for turn, entry in enumerate(entries)]


@pytest.mark.parametrize(
    ("link", "unseen"),
    [
        (lambda turn: {"previous_response_id": f"resp_{turn - 1}"} if turn else {}, 3),
        (lambda turn: {"previous_response_id": f"resp_{turn - 1}"}, 4),
        (lambda _: {"conversation": {"id": "conv_1"}}, 4),
    ],
)
def test_behind_a_stored_history_only_the_setup_is_compared(link, unseen):
    report = judge(*stored(link))
    assert_quiet(report)
    assert report.not_judged == {"a history that the server stores": unseen}
    changing = stored(link, instructions=lambda turn: f"{clock(turn)} {RULES}")
    assert_one(judge(*changing), "system-changed", at="/instructions", cause="clock")
    assert_stable_prefix([entry["body"] for entry in stored(link)])
    with pytest.raises(AssertionError, match="system-changed"):
        assert_stable_prefix([entry["body"] for entry in changing])


def test_turns_whose_stored_responses_were_not_recorded_are_no_strangers():
    entries = stored(lambda turn: {"previous_response_id": f"resp_{turn - 1}"} if turn else {})
    assert_quiet(judge(*({"url": entry["url"], "body": entry["body"]} for entry in entries)))


def test_a_deployment_is_judged_once_the_settings_name_its_model():
    entries = responses(talk("desk-prod", system="", instructions=RULES), AZURE)
    assert judge(*entries).other_traffic == 4
    assert_one(judge(*entries, settings=Settings(models={"desk-prod": {"like": LATEST}})), "instructions-uncached")


@pytest.mark.parametrize(
    "entry",
    [
        {"url": f"{OPENAI}/embeddings", "body": {"model": "text-embedding-3-small", "input": ["a"]}},
        {"url": f"{OPENAI}/audio/speech", "body": {"model": "gpt-4o-mini-tts", "input": "a", "instructions": "b"}},
        {"url": f"{OPENAI}/responses/compact", "body": asking()},
        {"url": "https://survey.example/v1/responses", "body": {"model": "Corolla", "input": "Roomy"}},
        {"url": "https://app.example/api/ask", "body": {"model": NEW, "messages": [user("a")]}},
        {"model": "claude-opus-5", "input": "What is 2 + 2?", "expected": "4"},
        *responses([asking("gpt-oss-120b"), asking("gpt-3.5-turbo")]),
    ],
)
def test_other_traffic_has_an_input_too(entry):
    report = judge(entry)
    assert (report.other_traffic, report.problems) == (1, [])


def test_a_pointer_goes_into_the_input_and_stops_at_a_calls_arguments():
    def call(number):
        arguments = json.dumps({"ada@harbour.example": number})
        return {"type": "function_call", "call_id": "call_0123456789abcdef", "name": "book", "arguments": arguments}

    result = {"type": "function_call_output", "call_id": "call_0123456789abcdef", "output": "Booked."}
    bodies = talk(turns=2)
    for turn, body in enumerate(bodies):
        body["input"][2:2] = [call(turn), result]
    assert assert_one(judge(*responses(bodies)), "history-changed").pointer == "/input/2/arguments"


def test_reasoning_of_earlier_turns_counts_only_where_it_is_rendered():
    def dropping(model, **fields):
        bodies = talk(model, turns=5, **fields)
        for turn, body in enumerate(bodies[1:]):
            body["input"].insert(-2, {"type": "reasoning", "id": f"rs_{turn}", "summary": []})
        return judge(*responses(bodies))

    assert_one(dropping(NEW), "history-changed", cause="thinking-dropped")
    assert_quiet(dropping(NEW, reasoning={"context": "current_turn"}))
    assert_quiet(dropping(OLD))


def test_usage_includes_the_cached_tokens_and_a_hosted_tool_inflates_it():
    details = {"cached_tokens": 60, "cache_write_tokens": 30, "cache_write_tokens_details": {"ttl_12h_tokens": 20}}
    response = {"id": "resp_1", "output": [], "usage": {"input_tokens": 100, "input_tokens_details": details}}
    stream = f"event: response.completed\ndata: {json.dumps({'type': 'response.completed', 'response': response})}\n\n"
    for reply in map(read_reply, (response, stream)):
        assert (reply.id, reply.usage, reply.iterated) == ("resp_1", Usage(10, 60, 30, 20), False)
    assert read_reply(response | {"output": [{"type": "web_search_call"}]}).iterated
    assert read_reply(response | {"reasoning": {"mode": "pro"}}).iterated


@pytest.mark.parametrize(
    "field", ["input", "instructions", "tools", "prompt_cache_options", "reasoning", "conversation"]
)
@pytest.mark.parametrize("junk", [None, 7, "x", {"ttl": [], "id": []}, [None, 7, [], {}, {"type": [], "role": {}}]])
@pytest.mark.parametrize("model", [LATEST, OLD, "claude-opus-5"])
def test_a_misshapen_field_is_no_crash(model, field, junk):
    report = judge(
        *responses([body | {field: junk} for body in talk(model, 2, size=20)]),
        demands_marker=True,
        demands_prefix=True,
        one_test=True,
    )
    assert (len(report.requests), report.problems) == (2, [])


def test_markers_are_held_only_to_a_limit_that_the_test_gives():
    [*_, body] = with_markers(talk(turns=5))
    assert_max_breakpoints(body)
    with pytest.raises(AssertionError, match="6 breakpoints, the test allows 4"):
        assert_max_breakpoints(body, 4)


def test_a_bare_body_can_be_asserted():
    assert_cacheable({"model": NEW, "input": "Hello"})
    with pytest.raises(AssertionError, match="unsupported-marker"):
        assert_cacheable(asking(OLD, MARK))
