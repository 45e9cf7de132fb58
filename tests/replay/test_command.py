import json
import runpy
import sys
from itertools import count
from pathlib import Path

import pytest

from pytest_cachecheck.cli import progress
from tests.replay.support import entry, log
from tests.traffic import conversation, prose

ROOT = Path(__file__).parents[2]
DROPS_THE_MARKER = """
def build(request):
    request["system"][-1]["cache_control"] = {"type": "ephemeral"}

def crash(request):
    raise ValueError(request["messages"])
"""


@pytest.fixture
def gated(cli):
    Path("app.py").write_text(DROPS_THE_MARKER, encoding="utf-8")
    path = log(conversation(4))
    return lambda *options, name="build": cli(
        "replay", path, "--builder", f"app:{name}", "--max-cost-increase", "2", *options
    )


def test_json_has_recorded_and_predicted_usage(cli):
    first, second = conversation(2)
    done = cli("replay", log([entry(first, (3, 0, 2777)), second]), "--format", "json")
    one, two = done.json["requests"]
    assert done.code == 0
    assert one["recorded"] == {"input": 3, "cache_read": 0, "cache_write": 2777}
    assert (two["recorded"], two["predicted"]["cache_read"], two["breakpoints"]) == (None, 2777, 2)
    assert done.json["total"]["cost"] == pytest.approx(one["cost"] + two["cost"])


def test_plain_replay_has_the_findings_of_check_and_passes(cli):
    path = log(body | {"system": f"{turn}{prose('system', 8000)}"} for turn, body in enumerate(conversation(3)))
    checked, replayed = (cli(name, path, "--format", "json") for name in ("check", "replay"))
    assert (checked.code, replayed.code) == (1, 0)
    assert replayed.json["findings"] == checked.json["findings"]


def test_text_names_the_first_worse_request(gated):
    done = gated()
    assert done.code == 1
    assert "error[cost-increase]: request 2 is the first that got worse" in done.out
    assert done.out.rstrip().endswith("the gate failed")


def test_github_annotates_its_line(gated):
    assert "::error file=log.jsonl,line=2,title=cost-increase::request 2" in gated("--format", "github").out


def test_sarif_has_its_line(gated):
    result = json.loads(gated("--format", "sarif").out)["runs"][0]["results"][-1]
    assert (result["ruleId"], result["locations"][0]["physicalLocation"]["region"]) == (
        "cost-increase",
        {"startLine": 2},
    )


def test_markdown_can_be_saved_beside_another_format(gated):
    assert gated("--format", "json", "--save", "markdown=summary.md").json["comparison"]["cost_increase_percent"] > 2
    assert "| today's builder | 4 |" in Path("summary.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["build", "crash"])
def test_nothing_published_quotes_a_prompt(gated, name):
    formats = ("json", "github", "sarif", "markdown")
    gated("--html", "out.html", *(f"--save={format}=out.{format}" for format in formats), name=name)
    for format in (*formats, "html"):
        assert prose("chat question 0")[:20] not in Path(f"out.{format}").read_text(encoding="utf-8")


def test_a_model_s_name_stays_text(cli):
    path = log(conversation(1, model="odd|<b>\x1b[2J"))
    assert "\x1b" not in cli("replay", path).out
    assert r"| odd\|\<b\>" in cli("replay", path, "--format", "markdown").out


def test_many_conversations_fold_into_one_row(cli):
    out = cli("replay", log(conversation(1, seed)[0] for seed in range(30)), "--details").out
    assert (out.count("log.jsonl #"), out.count("11 cheaper ones")) == (19, 1)


@pytest.mark.parametrize("sharing", [(), ("--shared-cache",)])
def test_a_damaged_log_is_exit_2_with_the_rest_reported(cli, sharing):
    path = Path(log(conversation(3)))
    path.write_bytes(path.read_bytes()[:-50])
    Path("notes.txt").write_text("not a recording", encoding="utf-8")
    done = cli("replay", ".", "--min-hit-ratio", "1", "--format", "json", *sharing)
    assert (done.code, done.json["total"]["calls"], done.json["problems"][0]["line"]) == (2, 2, 3)
    assert (done.json["summary"]["files"], done.json["summary"]["passed_over"]) == (1, 1)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (("--max-cost-increase", "5"), "needs something to compare"),
        (("--policy", "roling"), "did you mean 'rolling'"),
        (("--builder", "missing:build"), "missing"),
        (("--html", "log.jsonl"), "would replace a recording"),
    ],
)
def test_bad_usage_is_exit_2(cli, options, complaint):
    done = cli("replay", log(conversation(2)), *options)
    assert done.code == 2
    assert complaint in done.err


def test_no_request_is_exit_3(cli):
    assert cli("replay", ".", "--min-hit-ratio", "0.5", "--policy", "all", "--html", "page.html").code == 3


@pytest.mark.parametrize("terminal", [True, False])
def test_a_long_run_shows_progress_on_a_terminal_only(cli, monkeypatch, terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setattr(progress, "monotonic", count().__next__)
    assert ("replaying request 3" in cli("replay", log(conversation(3))).err) == terminal


def test_the_manual_shows_what_the_example_computes():
    table = runpy.run_path(str(ROOT / "examples/savings/savings.py"))["table"]()
    assert table in (ROOT / "docs/replay.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("spelling", ["One-Hour", "one_hour", "one hour"])
def test_a_policy_s_case_and_separators_do_not_matter(cli, spelling):
    assert "policy one-hour" in cli("replay", log(conversation(2)), "--policy", spelling).out


def test_the_gate_s_finding_is_explained(cli):
    assert "got worse" in cli("explain", "cost-increase").out


def test_more_files_can_share_a_cache_than_can_be_open(cli):
    resource = pytest.importorskip("resource")
    paths = [log(conversation(1), f"{number}.jsonl") for number in range(300)]
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        done = cli("replay", *paths, "--shared-cache")
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert "replayed 300 requests" in done.out
