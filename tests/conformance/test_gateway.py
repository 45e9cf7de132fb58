"""`conform --gateway`, on servers that really listen."""

import json
import shlex
import socket
import sys
from pathlib import Path

import pytest

from pytest_cachecheck.cli import main

GATEWAYS = Path(__file__).with_name("gateways.py")
MESSAGES, CHAT = "/v1/messages", "/v1/chat/completions"
BARE = "--never=caller-markers"
A_FEW = "-k turns-tool-loop-blocks -k gateway-* -k limit-history-markers-[24] -k unmarkable-empty-text-blocks"


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


@pytest.fixture
def conform(port, tmp_path, monkeypatch, capfd):
    def conform(habits="", options=A_FEW, path=MESSAGES, command=None):
        command = command or [sys.executable, str(GATEWAYS), str(port), *habits.split()]
        code = main(["conform", "--gateway", f"http://127.0.0.1:{port}{path}", *shlex.split(options), "--", *command])
        return code, *capfd.readouterr()

    monkeypatch.chdir(tmp_path)
    return conform


@pytest.mark.parametrize(
    ("path", "habits", "options"),
    [
        (MESSAGES, "sorts_keys_and_tools adds_a_policy_and_an_id asks_for_an_hour keeps_answers", ""),
        (MESSAGES, "places_markers", BARE),
        (CHAT, "", ""),
        (CHAT, "translates_chat translates_usage", ""),
        (MESSAGES, "marks_only_long_prompts", f"{BARE} -k turns-bare -k turns-media"),
        (MESSAGES, "moderates hedges", A_FEW),
        (MESSAGES, "wants_a_key serves_one_alias", f"{A_FEW} --model house --header 'Authorization: Bearer sesame'"),
    ],
)
def test_a_right_gateway_passes(conform, path, habits, options):
    code, out, _ = conform(habits, f"{options} --strict --no-restart --format json", path)
    report = json.loads(out)
    assert (code, report["findings"]) == (0, [])
    assert {case["outcome"] for case in report["cases"] if case["name"] == "turns-bare"} <= {"passed"}


@pytest.mark.parametrize(
    ("path", "habits", "shown"),
    [
        (MESSAGES, "strips_everything", "marker-not-forwarded]: no marker arrived"),
        (MESSAGES, "strips_tools", "the marker on a tool did not arrive"),
        (MESSAGES, "strips_results", "the marker on a tool's result did not arrive"),
        (MESSAGES, "strips_the_history", "the marker on a text block did not arrive"),
        (MESSAGES, "strips_the_top_level", "the top-level marker did not arrive"),
        (MESSAGES, "strips_streams", "only when the answer is streamed"),
        (MESSAGES, "joins_the_system_prompt", "the marker on a system block did not arrive"),
        (MESSAGES, "drops_lifetimes", "asked for an hour arrived asking for five minutes"),
        (MESSAGES, "adds_a_marked_policy", "error[too-many-breakpoints]"),
        (MESSAGES, "stamps_the_system_prompt", "error[system-changed]"),
        (MESSAGES, "refuses_markers", "gives a 400, but only if there are markers"),
        (MESSAGES, "crashes_on_results", "the gateway dropped the connection"),
        (MESSAGES, "counts_reads_as_input", "`usage.input_tokens` is wrong (request 2)"),
        (MESSAGES, "omits_writes", "`usage.cache_creation_input_tokens` is missing"),
        (MESSAGES, "ends_streams_with_zeros", "and the client is told 0"),
        (MESSAGES, "translates_usage", "`usage.cache_creation_input_tokens` is missing"),
        (CHAT, "strips_tools", "the marker on a tool did not arrive"),
        (CHAT, "strips_tool_messages", "the marker on a tool's result did not arrive"),
        (CHAT, "translates_chat renames_usage", "`usage.prompt_tokens` is wrong"),
        (CHAT, "translates_chat", "`usage.prompt_tokens` is missing"),
    ],
)
def test_a_wrong_gateway_fails_for_its_own_fault(conform, path, habits, shown):
    code, out, _ = conform(habits, path=path)
    assert (code, shown in out, 'never = ["caller-markers"' in out) == (1, True, False), out


@pytest.mark.parametrize(
    ("habits", "rule"), [("", "final-message-unmarked"), ("marks_whatever_is_last", "unmarkable-block")]
)
def test_a_gateway_that_is_to_place_markers_is_judged_as_a_builder(conform, habits, rule):
    code, out, _ = conform(habits, f"{A_FEW} {BARE}")
    assert (code, out.count("error["), f"error[{rule}]" in out) == (1, 1, True)
    rerun = next(line for line in out.splitlines() if "rerun" in line).partition("| ")[2]
    assert main(shlex.split(rerun)[1:]) == 1


@pytest.mark.parametrize(
    ("path", "habits", "rule"),
    [
        (CHAT, "omits_chat_writes", "usage-misreported"),
        (MESSAGES, "omits_lifetimes", "usage-misreported"),
        (MESSAGES, "rotates_keys", "route-changed"),
    ],
)
def test_what_may_be_harmless_is_a_warning(conform, path, habits, rule):
    code, out, _ = conform(habits, path=path)
    assert (code, out.count(f"warning[{rule}]")) == (0, 1)


def test_a_failure_shows_the_request_as_it_was_sent_but_not_the_key(conform):
    options = "-k turns-bare --model house --header 'Authorization: Bearer sesame'"
    code, out, err = conform("wants_a_key serves_one_alias strips_everything", options)
    assert (code, "sesame" in out + err, "--header 'Authorization: VALUE'" in out) == (1, False, True)
    assert 'input  | {"model":"house"' in out


def test_a_restart_shows_a_set(conform):
    assert conform("adds_tools_from_a_set", "-k turns-restart --no-restart")[0] == 0
    assert "error[tools-changed]" in conform("adds_tools_from_a_set", "-k turns-restart")[1]


def test_streams_that_cannot_be_judged_are_named(conform):
    code, out, _ = conform("refuses_streams", "-k turns-bare")
    assert (code, "not judged: streams, since the answer is a 400" in out) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        ({"habits": "wants_a_key"}, "answer: 401 who are you?"),
        ({"habits": "serves_one_alias"}, "did not reach the fake provider"),
        ({"command": [sys.executable, "-c", "exit('no config')"]}, "no config\nerror: the gateway's command exited"),
        ({"command": [sys.executable, "-c", "input()"], "options": "--timeout 0.1"}, "nothing listened on port"),
        ({"command": ["no-such-gateway"]}, "no such program"),
        ({"path": "/v1"}, "must end in /messages or /chat/completions"),
        ({"options": "--gateway http://gateway.invalid/v1/messages"}, "a URL on this machine"),
        ({"options": "--header sesame"}, "--header takes 'NAME: VALUE'"),
    ],
)
def test_a_gateway_that_cannot_be_used_is_no_verdict(conform, arguments, shown):
    code, _, error = conform(**arguments)
    assert (code, shown in error) == (2, True), error


def test_a_server_that_was_there_before_is_sent_nothing(conform, port):
    with socket.create_server(("127.0.0.1", port)) as other:
        code, _, error = conform()
        with other.accept()[0] as connection:
            assert (code, "is in use already" in error, connection.recv(1)) == (2, True, b"")


def test_the_gateway_ends_with_the_run(conform, port):
    assert conform(options="-k turns-bare")[0] == 0
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))
