"""Builders in a process of their own, broken harnesses included."""

import json
import os
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from pytest_cachecheck import Command, InputError
from pytest_cachecheck.builders import BuilderError, BuilderInput, open_builder
from pytest_cachecheck.bundled import schema
from pytest_cachecheck.conformance.suite import SuiteOptions
from tests.ci.wiring import tool
from tests.conformance.support import command, not_passed, outcomes, run

EXAMPLES = Path(__file__).parents[2] / "examples"
TWO_CASES = ("final-user-string", "final-assistant-string")
SET_ORDER = """
question["request"]["tools"] = list(map(json.loads, set(map(json.dumps, question["request"]["tools"]))))
return good(question)
"""


def test_one_process_serves_the_suite_until_it_is_restarted_with_another_seed(tmp_path):
    answer = """
    with open("log", "a") as log:
        print(json.dumps([os.getpid(), os.environ["PYTHONHASHSEED"], question]), file=log)
    print("logging to stderr is not noise", file=sys.stderr)
    return good(question)
    """
    assert not_passed(command(tmp_path, answer)) == {}
    pids, seeds, questions = zip(*map(json.loads, (tmp_path / "log").read_bytes().splitlines()), strict=True)
    assert (len(set(pids)), len(set(seeds))) == (1 + 2 * 3, 4)
    validator = jsonschema.Draft202012Validator(schema("builder-protocol")["$defs"]["question"])
    assert all(map(validator.is_valid, questions))


def test_set_order_shows_only_across_a_restart(tmp_path):
    builder = command(tmp_path, SET_ORDER)
    [result] = run(builder, "turns-restart")
    assert [finding.rule for finding in result.findings] == ["tools-changed"]
    assert outcomes(builder, "turns-restart", options=SuiteOptions(restart=False)) == ["passed"]


@pytest.mark.parametrize(
    ("misdeed", "message", "shown"),
    [
        ("sys.exit(7)", "exited with status 7", ""),
        ("sys.exit(0)", "exited with status 0", ""),
        ("raise KeyError('oops')", "exited with status 1", "KeyError: 'oops'"),
        ("time.sleep(60)", "did not answer in time", ""),
        ("print('debug: hello')", "something other than its answer", "stdout: debug: hello"),
        ('print(\'{"level": "info"}\')', "something other than its answer", "level"),
        ("os.write(1, b'\\xff\\n')", "something other than its answer", "stdout: \ufffd"),
        ("return json.dumps({'id': 'other', 'body': {}})", "something other than its answer", "other"),
        ("while True: print('y')", "something other than its answer", "stdout: y"),
        ("return json.dumps({'id': question['id'], 'error': 'no luck'})", "answered with an error", "no luck"),
        ("return json.dumps({'id': question['id'], 'body': '{}'})", "needs one of `body`", ""),
        ("return json.dumps(question)", "needs one of `body`", ""),
    ],
)
def test_a_misbehaving_command_fails_that_case_with_its_stderr_and_the_run_goes_on(tmp_path, misdeed, message, shown):
    answer = f"""
    print("stderr of request", question["id"], file=sys.stderr, flush=True)
    if question["id"] == "2":
        {misdeed}
    return good(question)
    """
    builder = command(tmp_path, answer, timeout=1 if "sleep" in misdeed else None)
    before, failed, after = run(builder, *TWO_CASES, "final-no-tools")
    assert (before.outcome, failed.outcome, after.outcome) == ("passed", "errored", "passed")
    assert message in failed.findings[0].message
    assert shown in failed.output
    assert "stderr of request 2" in failed.output
    assert "stderr of request 1" not in failed.output


def test_noise_after_the_only_answer_fails_but_noise_at_exit_does_not(tmp_path):
    [result] = run(command(tmp_path, 'return good(question) + "\\ndone in 3 ms"'), "final-user-string")
    assert (result.outcome, result.output) == ("errored", "stdout: done in 3 ms\n")
    assert result.findings[0].fix.startswith("log to stderr")
    like_go_test = command(tmp_path, 'import atexit; atexit.register(print, "PASS"); return good(question)')
    assert outcomes(like_go_test, "final-user-string", "turns-restart") == ["passed", "passed"]


def test_a_command_that_exits_after_one_answer_is_not_taken_to_hang(tmp_path):
    first, second = run(command(tmp_path, "print(good(question)); sys.exit(0)"), *TWO_CASES)
    assert (first.outcome, second.findings[0].message) == (
        "passed",
        "the builder exited with status 0 before it answered",
    )


def test_unsupported_skips_and_null_members_count_as_absent(tmp_path):
    answer = """
    blank = {"body": None, "error": None, "unsupported": None}
    said = {"id": question["id"], "unsupported": "why"} if is_first_case(question) else json.loads(good(question))
    return "\\n" + json.dumps(blank | said) + "\\r"
    """
    skipped, passed = run(command(tmp_path, answer), *TWO_CASES)
    assert (skipped.outcome, skipped.output, passed.outcome) == ("skipped", "why", "passed")


def test_an_answers_url_turns_on_that_platforms_rules(tmp_path):
    answer = """
    body = question["request"] | {"cache_control": {"type": "ephemeral"}, "anthropic_version": "bedrock-2023-05-31"}
    return json.dumps({"id": question["id"], "body": body, "url": "/model/anthropic.claude-opus-4-5-v1/invoke"})
    """
    [result] = run(command(tmp_path, answer), "final-user-string")
    assert [finding.rule for finding in result.findings] == ["unsupported-marker"]


def test_a_command_that_reads_nothing_cannot_block_a_large_request():
    deaf = Command([sys.executable, "-c", "import time; time.sleep(60)"], timeout=0.1)
    with open_builder(deaf) as builder, pytest.raises(BuilderError, match="in time"):
        builder.build(BuilderInput({"messages": [{"role": "user", "content": "x" * 2**21}]}))


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups and named pipes")
def test_whatever_a_command_started_ends_with_it(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    answer = """
    import subprocess
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(20); print('survived')"], stdout=open("pipe", "w"))
    return good(question)
    """
    assert outcomes(command(tmp_path, answer), "final-user-string") == ["passed"]
    os.set_blocking(reader, True)
    with os.fdopen(reader, "rb") as pipe:
        assert pipe.read() == b""


def test_a_command_that_cannot_start_is_unusable_input(tmp_path):
    with pytest.raises(InputError, match="cannot start the builder"):
        outcomes(Command([tmp_path / "missing"]))
    with pytest.raises(InputError, match="takes a list"):
        Command("node builder.js")


def test_the_node_example_conforms():
    assert not_passed(Command([tool("node"), "harness.mjs"], cwd=EXAMPLES / "node")) == {}


def test_the_go_example_conforms_and_its_naive_mode_does_not(tmp_path):
    program = tmp_path / "builder.exe"
    subprocess.run([tool("go"), "build", "-buildvcs=false", "-o", program, "."], cwd=EXAMPLES / "go", check=True)
    assert not_passed(Command([program])) == {}
    assert not_passed(Command([program, "-naive"])).keys() >= {
        "unmarkable-thinking-raw",
        "limit-history-markers-4",
        "content-big-integer-last-raw",
        "turns-unsorted-input-raw",
    }


def test_a_set_of_two_tools_fails_even_if_the_first_four_hash_seeds_keep_its_order(tmp_path):
    answer = """
    tools = [{"name": name, "input_schema": {"type": "object"}} for name in {"fetch", "lookup"}]
    question["request"] |= {"model": "claude-sonnet-4-6", "max_tokens": 64, "tools": tools}
    return good(question)
    """
    assert outcomes(command(tmp_path, answer, takes="messages"), "turns-restart*") == ["wrong", "wrong"]
