"""Builders that take less than a whole request, or take it as chat."""

import functools
import json
from unittest import mock

import freezegun
import httpx
import pytest

from pytest_cachecheck import Command, InputError, place_breakpoints
from pytest_cachecheck.builders import Declared
from pytest_cachecheck.conformance.suite import SuiteOptions
from pytest_cachecheck.dialects.chat import CHAT
from tests.conformance import builders
from tests.conformance.builders import MARKER, listed
from tests.conformance.support import SUITE, command, not_passed, outcomes, run
from tests.conformance.wrong_builders import WRONG

ORDINARY = SuiteOptions(never=("raw", "prefill", "caller-markers", "empty"))


def failures(*arguments, **options):
    results = list(run(*arguments, **options))
    assert sum(result.outcome != "skipped" for result in results) >= (30 if len(arguments) == 1 else 1)
    return {result.findings[0].rule for result in results if result.failed}


def marked(messages):
    return place_breakpoints({"messages": messages})["messages"]


def own_system(messages):
    return {"system": "Be brief.", "messages": marked(messages)}


def by_name(model, *, tools, messages, system=None):
    return place_breakpoints({"model": model, "messages": messages, "tools": tools, "system": system or []})


def in_place(messages, /):
    messages[:] = marked(messages)


def passes_on(function):
    @functools.wraps(function)
    def wrapper(*arguments, **keywords):
        return function(*arguments, **keywords)

    return wrapper


class Agent:
    async def prepare(self, messages, verbose=False):
        return marked(messages)


@pytest.mark.parametrize(
    "builder",
    [
        marked,
        own_system,
        by_name,
        in_place,
        passes_on(own_system),
        Agent().prepare,
        lambda **request: place_breakpoints(request),
        lambda request: marked(request["messages"]),
        lambda request, messages=None, model="other": place_breakpoints(request),
        mock.patch("os.getcwd")(lambda request, patched: place_breakpoints(request)),
        Declared(place_breakpoints, takes="messages"),
        Declared(lambda body: place_breakpoints(body), takes="messages,system"),
        Declared(lambda history: marked(history), takes="messages"),
        Declared(lambda chat, kit: place_breakpoints({"messages": chat, "tools": kit}), takes=["messages", "tools"]),
    ],
)
def test_a_right_builder_passes_whatever_its_signature(builder):
    assert not_passed(builder) == {}


@pytest.mark.parametrize(
    ("builder", "rule"),
    [
        (lambda messages: messages, "final-message-unmarked"),
        (lambda messages: marked(messages[-5:]), "content-changed"),
        (lambda messages, system="": {"messages": marked(messages)}, "content-changed"),
        (lambda messages, tools: own_system(messages), "content-changed"),
    ],
)
def test_what_a_builder_takes_is_still_expected_back(builder, rule):
    assert failures(builder, options=ORDINARY) == {rule}


def test_what_a_partial_has_bound_is_left_alone():
    seen = set()
    builder = functools.partial(lambda messages, model: seen.add(model) or marked(messages), model="mine")
    assert (outcomes(builder, "final-user-string"), seen) == (["passed"], {"mine"})


def test_a_case_without_a_system_prompt_is_skipped_only_if_one_is_required():
    def builder(messages, system):
        return place_breakpoints({"messages": messages, "system": system})

    assert outcomes(builder, "final-user-string", "final-no-system") == ["passed", "skipped"]


@pytest.mark.parametrize(
    "builder", [lambda: None, lambda history, question: None, lambda client, messages: None, lambda *, key="SECRET": 0]
)
def test_a_signature_that_fits_nothing_is_refused_with_the_fix(builder):
    with pytest.raises(InputError, match="has a parameter `messages`") as raised:
        outcomes(builder)
    assert "SECRET" not in str(raised.value)


@pytest.mark.parametrize("builder", [lambda history: history[-1], lambda history: {"messages": history}])
def test_a_parameter_that_wanted_the_messages_gets_a_hint(builder):
    [result] = run(builder, "final-user-string")
    assert "`history` got the whole request" in result.findings[0].fix


@pytest.mark.parametrize(("takes", "input"), [("mesages", None), ("system", None), (None, "openai")])
def test_a_mistyped_declaration_is_refused(takes, input):
    with pytest.raises(InputError):
        outcomes(Declared(marked, takes, input))


def test_a_command_gets_only_what_it_takes_and_may_answer_with_messages(tmp_path):
    answer = """
    assert question["request"].keys() == {"messages"}
    return json.dumps({"id": question["id"], "body": place_breakpoints(question["request"])["messages"]})
    """
    assert not_passed(command(tmp_path, answer, takes=["messages"])) == {}


def test_a_named_function_is_filled_by_name_in_its_own_process(monkeypatch, pytestconfig):
    monkeypatch.chdir(pytestconfig.rootpath)
    results = run(
        "tests.conformance.builders:own_system", "turns-restart", options=SuiteOptions(never=("system-blocks",))
    )
    assert [result.outcome for result in results] == ["passed"]


def marks_chat(messages):
    *earlier, last = messages
    *parts, final = listed(last["content"])
    return [*earlier, last | {"content": [*parts, final | {"cache_control": MARKER}]}]


def marks_stored_chat(messages):
    messages[:] = marks_chat(messages)


@pytest.mark.parametrize(
    ("builder", "rules"),
    [
        (marks_chat, set()),
        (lambda messages: [{"role": "system", "content": "Be brief."}, *marks_chat(messages)], set()),
        (lambda messages, model: {"model": model, "messages": marks_chat(messages)}, set()),
        (lambda messages: [*messages[:-1], messages[-1] | {"cache_control": MARKER}], set()),
        (
            lambda request: (
                request | {"messages": [*request["messages"][:-1], request["messages"][-1] | {"cache_control": MARKER}]}
            ),
            set(),
        ),
        (lambda messages, tools=(): {"messages": marks_chat(messages), "tools": tools, "model": "a/claude"}, set()),
        (lambda messages, system="": marks_chat(messages), set()),
        (lambda request: place_breakpoints(request | CHAT.to_messages(request)), set()),
        (
            lambda messages: messages if messages[-1]["role"] == "tool" else marks_chat(messages),
            {"final-message-unmarked", "marker-dropped"},
        ),
        (lambda messages: marks_chat([it for it in messages if it["role"] != "system"]), {"content-changed"}),
        (marks_stored_chat, {"too-many-breakpoints"}),
    ],
)
def test_chat_builders(builder, rules):
    assert failures(Declared(builder, input="chat"), options=ORDINARY) == rules


def test_chat_is_an_independent_translation_of_the_same_request():
    request = next(case for case in SUITE if case.name == "final-parallel-results-blocks").request
    ours, theirs = CHAT.from_messages(request), builders.to_chat(builders.clean(request))
    assert ours["tools"] == theirs["tools"]
    assert ours["messages"][2:] == theirs["messages"][2:]
    assert ours["messages"][0] == {"role": "system", "content": request["system"]}


@pytest.mark.parametrize("case", ["final-image-raw", "content-error-result-blocks", "unmarkable-deferred-tool"])
def test_what_chat_cannot_say_is_skipped_with_the_reason(case):
    [result] = run(Declared(lambda request: request, input="chat"), case)
    assert (result.outcome, result.output[:20]) == ("skipped", "chat has no form for")


@pytest.mark.parametrize(("copies", "outcome"), [(1, "passed"), (2, "wrong")])
def test_a_thought_in_thinking_blocks_is_sent_once_wherever_it_stood(copies, outcome):
    def builder(request):
        body = builders.to_chat(builders.portable(request)) | {"cache_control": MARKER}
        thoughts = [block for block in request["messages"][-1]["content"] if block["type"] == "thinking"]
        body["messages"][-1]["thinking_blocks"] = thoughts * copies
        return body

    assert outcomes(builder, "unmarkable-thinking-blocks") == [outcome]


def test_a_request_that_was_sent_is_judged_even_if_its_answer_raises():
    def sender(build):
        return lambda request: client.post("/v1/messages", json=build(request)).raise_for_status()

    with httpx.Client(
        transport=httpx.MockTransport(lambda _: httpx.Response(400)), base_url="http://127.0.0.1"
    ) as client:
        assert outcomes(sender(place_breakpoints), "final-user-string") == ["passed"]
        assert outcomes(sender(builders.clean), "final-user-string") == ["wrong"]


def test_the_fake_provider_takes_every_prefill(cache_server):
    def send(request):
        statuses.add(httpx.post(f"{cache_server.url}/v1/messages", json=place_breakpoints(request)).status_code)

    statuses = set()
    assert set(outcomes(send, "final-assistant-*", "final-text-after-thinking-*")) == {"passed"}
    assert statuses == {200}


def test_tools_that_swap_between_calls_are_caught_without_a_restart():
    def builder(request):
        request["tools"].sort(key=json.dumps, reverse=len(request["messages"]) % 4 == 1)
        return place_breakpoints(request)

    assert failures(builder, "turns-strings") == {"tools-changed"}


@pytest.mark.parametrize("options", [{}, {"tz_offset": -9}, {"tick": True}])
def test_under_freezegun_a_right_builder_passes_and_a_clock_still_shows(tmp_path, options):
    with freezegun.freeze_time("2020-01-01", **options):
        assert outcomes(command(tmp_path), "turns-restart") == ["passed"]
        assert outcomes(builders.asynchronous, "turns-strings") == ["passed"]
        assert outcomes(place_breakpoints, "turns-strings") == ["passed"]
        assert outcomes(WRONG["has_a_clock_with_minutes"][0], "turns-strings") == ["wrong"]


def test_go_test_gets_the_hint_to_compile(tmp_path):
    [direct] = run(Command(["go", "test", "./..."]), "final-user-string")
    [wrapped] = run(command(tmp_path, 'print("ok  \\texample.com/app\\t0.004s"); sys.exit(0)'), "final-user-string")
    assert all("`go test -c" in result.findings[0].fix for result in (direct, wrapped))
