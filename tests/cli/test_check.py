import json
from importlib.metadata import version
from pathlib import Path

import pytest

from pytest_cachecheck.render import FORMATS
from pytest_cachecheck.rules import RULES
from tests.cli import logs
from tests.faults import logs as chats

JSON = "--format=json"


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    ("entries", "tail", "options", "code"),
    [
        pytest.param(logs.healthy(), "", ["--strict"], 0, id="clean"),
        pytest.param(logs.too_short(), "", [], 0, id="warning"),
        pytest.param(logs.too_short(), "", ["--strict"], 1, id="strict-warning"),
        pytest.param(logs.over_the_limit(), "", [], 1, id="error"),
        pytest.param(logs.over_the_limit(), '{"model": "cla', [], 2, id="damage-outranks-error"),
        pytest.param([{"url": "https://example.com/pay", "body": {}}], "", [], 3, id="other-traffic"),
    ],
)
def test_exit_code(cli, entries, tail, options, code, format):
    assert cli("check", logs.write("log.jsonl", entries, tail), "--format", format, *options).code == code


def test_the_rest_is_reported_beside_unusable_input(cli):
    done = cli("check", "absent.yaml", logs.write("log.jsonl", logs.over_the_limit()))
    assert done.code == 2
    assert done.err.startswith("error: absent.yaml: ")
    assert "error[too-many-breakpoints]" in done.out
    assert "--> log.jsonl:1" in done.out


def test_bad_settings_still_give_json_and_sarif(cli):
    logs.configure("strct = true")
    done = cli("check", logs.write("log.jsonl", logs.healthy()), JSON, "--save", "sarif=out/report.sarif")
    assert done.code == 2
    assert "did you mean 'strict'" in done.json["problems"][0]["message"]
    assert (
        json.loads(Path("out/report.sarif").read_bytes())["runs"][0]["invocations"][0]["executionSuccessful"] is False
    )


def test_a_fault_of_ours_is_not_blamed_on_the_requests(cli, monkeypatch):
    monkeypatch.setattr("pytest_cachecheck.cli.check.check_paths", lambda *_, **__: {}["private words"])
    done = cli("check", "log.jsonl", JSON)
    assert done.code == 2
    assert "internal error (KeyError)" in done.json["problems"][0]["message"]
    assert "private" not in done.out + done.err


def test_only_printed_text_quotes_prompts_unless_asked(cli):
    log = logs.write("log.jsonl", logs.with_a_clock())
    assert "10:04:19" in cli("check", log, *(f"--save={format}={format}.out" for format in FORMATS)).out
    assert "10:04:19" not in cli("check", log, "--no-quotes").out
    for format in FORMATS:
        saved = Path(f"{format}.out").read_text(encoding="utf-8")
        assert "system-changed" in saved
        assert "10:04" not in saved
        assert ("10:04:19" in cli("check", log, "--format", format).out) == (format == "text")
        assert "10:04:19" in cli("check", log, "--format", format, "--quotes").out


def test_a_report_that_cannot_be_saved_fails_the_run(cli):
    Path("taken").mkdir()
    done = cli("check", logs.write("log.jsonl", logs.healthy()), "--save", "json=taken")
    assert done.code == 2
    assert "taken: cannot save" in done.err


def test_a_report_is_never_saved_over_a_recording_that_it_checked(cli):
    log = logs.write("log.jsonl", logs.healthy())
    before = Path(log).read_bytes()
    assert cli("check", ".", "--save", f"json={log}").code == 2
    assert Path(log).read_bytes() == before


def test_select_and_ignore(cli):
    paths = logs.write("a.jsonl", logs.over_the_limit()), logs.write("b.jsonl", logs.with_a_clock())
    assert cli("check", *paths, JSON, "--select", "system-changed,ttl-order").rules == ["system-changed"]
    done = cli("check", *paths, JSON, "--ignore", "system-changed", "--ignore", "too-many-breakpoints")
    assert (done.code, done.json["summary"]["ignored"]) == (0, 2)


@pytest.mark.parametrize("arguments", [("check", ".", "--ignore"), ("check", ".", "--select"), ("explain",)])
def test_a_mistyped_rule_gets_a_suggestion(cli, arguments):
    done = cli(*arguments, "system-chnged")
    assert done.code == 2
    assert "did you mean 'system-changed'" in done.err


def test_options_may_stand_between_paths_and_dashes_end_them(cli):
    done = cli("check", logs.write("a.jsonl", logs.healthy()), JSON, "a.jsonl", "--", logs.write("-b", logs.healthy()))
    assert {request["file"] for request in done.json["requests"]} == {"a.jsonl", "-b"}


def test_settings_supply_paths_and_strictness_from_any_folder(cli, monkeypatch):
    logs.write("tests/tapes/a.jsonl", logs.too_short())
    logs.configure('cassettes = ["tests/tapes"]\nstrict = true')
    monkeypatch.chdir("tests")
    done = cli("check", JSON)
    assert (done.code, Path(done.json["findings"][0]["file"])) == (1, Path("tapes/a.jsonl"))


def test_skip_unrelated_forgives_other_files_but_not_faults_or_damage(cli):
    Path("package.json").write_text('{"name": "app"}', encoding="utf-8")
    assert cli("check", "package.json").code == 2
    unrelated = ("check", "--skip-unrelated", "package.json")
    assert cli(*unrelated).code == 0
    assert cli(*unrelated, logs.write("bad.jsonl", logs.over_the_limit())).code == 1
    assert cli(*unrelated, logs.write("cut.jsonl", logs.healthy(), '{"model')).code == 2


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ((), "start with a command"),
        (("chek",), "did you mean 'check'"),
        (("--strict", "check"), "start with a command"),
        (("check",), "name a file or a folder"),
        (("check", ".", "--format", "xml"), "invalid choice"),
        (("check", ".", "--save", "report.sarif"), "expected FORMAT=FILE"),
        (("check", ".", "--update-baseline"), "needs --baseline"),
        (("explain", "--", "a"), "unrecognized arguments"),
        (("conform", "--"), "command after --"),
        (("replay", ".", "--builder", "a:b", "--", "c"), "not both"),
    ],
)
def test_wrong_usage(cli, arguments, complaint):
    done = cli(*arguments)
    assert done.code == 2
    assert complaint in done.err


def test_version_and_help(cli):
    assert cli("--version")[:2] == (0, f"pytest-cachecheck {version('pytest-cachecheck')}\n")
    for name in ("check", "conform", "replay", "serve", "explain"):
        assert name in cli("--help").out
        assert cli(name, "--help").out.startswith(f"usage: pytest-cachecheck {name}")


def test_explain(cli):
    assert [line.split()[0] for line in cli("explain").out.splitlines()] == list(RULES)
    assert RULES["ttl-order"].doc in cli("explain", "ttl-order").out


@pytest.mark.parametrize(
    "arguments",
    [("kept.jsonl",), (".",), ("kept.jsonl", "--ignore", "no-such-rule"), ("nowhere", "--baseline", "kept.jsonl")],
    ids=["damaged", "damaged in a folder", "never read", "the baseline"],
)
def test_a_saved_report_replaces_no_input(cli, repository, arguments):
    kept, content = repository / "kept.jsonl", '{"model": "claude-sonnet-4-6", "max_tokens": 1, "mess'
    kept.write_text(content, encoding="utf-8")
    assert cli("check", *arguments, "--save", "json=kept.jsonl").code == 2
    assert kept.read_text(encoding="utf-8") == content


def test_a_mistaken_option_gives_only_its_message(cli):
    done = cli("check", ".", "--ignore", "system-change")
    assert (done.code, done.out) == (2, "")
    assert "did you mean 'system-changed'" in done.err


@pytest.mark.parametrize("command", ["check", "replay"])
def test_running_out_of_memory_names_the_file(cli, repository, monkeypatch, command):
    def exhaust(*_):
        raise MemoryError

    monkeypatch.setattr("pytest_cachecheck.engine.audit.Audit.add_call", exhaust)
    (repository / "a.json").write_text('{"model": "claude-sonnet-4-6", "messages": []}', encoding="utf-8")
    done = cli(command, "a.json")
    assert done.code == 2
    assert done.err.startswith("error: a.json")
    assert "memory" in done.err


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tsconfig.json", '{\n  // strict\n  "compilerOptions": {},\n}\n'),
        ("chart.yaml", "resources:\n  requests:\n    cpu: {{ .Values.cpu }}\n{{- end }}\n"),
        ("bot.yaml", "responses:\n- Hello\n"),
    ],
    ids=["comments", "template", "a cassette's key"],
)
def test_skip_unrelated_forgives_other_files_whatever_their_syntax(cli, name, content):
    Path(name).write_text(content, encoding="utf-8")
    assert cli("check", "--skip-unrelated", name).code == 0


def test_one_cause_in_many_files_is_one_entry_with_the_loss_of_all(cli):
    for number in range(12):
        history = (chats.said(number, turn, 500) for turn in (1, 2, 3))
        chats.saved([chats.line(chats.words("rules", 2000), it, marker=None) for it in history], name=f"{number}.jsonl")
    apart = "check", ".", "--no-shared-cache"
    text, data = cli(*apart).out, cli(*apart, "--format", "json").json
    assert (text.count("error["), len(data["findings"])) == (1, 12)
    assert "about 24,000 tokens paid for again" in text
    assert "here and in 11 other files" in text


def test_the_smaller_losses_of_one_rule_are_counted_and_not_spelled_out(cli):
    lines = [
        chats.line(chats.words(agent, 2000), chats.said(agent, turn, 100 * agent), marker=None)
        for agent in range(1, 9)
        for turn in (1, 2, 3)
    ]
    text = cli("check", chats.saved(lines)).out
    assert text.count("error[") == 5
    assert "and 3 smaller final-message-unmarked errors" in text
