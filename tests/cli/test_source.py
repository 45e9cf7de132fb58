"""The line that wrote the text at fault, in real repositories."""

import json
import sys
from pathlib import Path

import pytest

from pytest_cachecheck.engine.source import tracked
from tests.ci.wiring import ROOT, git
from tests.cli import logs
from tests.traffic import conversation, marked, prose, text

TIMES = ("2027-01-04T10:04:11.123456", "2027-01-04T10:04:19.000321")
RULES = "\n\n" + logs.MANUAL
OPENING = "You advise gardeners on what to sow at {}, and nothing else."
FSTRING = f'return f"{OPENING.format("{now}")}"'


def commit(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode())
    git("init", "-q", cwd=Path.cwd())
    git("add", "--force", ".", cwd=Path.cwd())


def with_system(template, values=TIMES):
    return [conversation(2, system=[marked(text(template.format(it) + RULES))])[at] for at, it in enumerate(values)]


@pytest.fixture
def source(cli):
    def of(entries, files):
        commit(files)
        (finding,) = cli("check", logs.write("untracked.jsonl", entries), "--format=json").json["findings"]
        return finding["source"] and "{file}:{line}".format(**finding["source"])

    return of


LINES = "You advise gardeners on what to sow.\nUser: Ann\nDate: {}\nNever name a rival's seeds."
# The prompt, and a file whose second line writes the time into it.
WRITERS = {
    "python": (OPENING, f"def system(now):\n    {FSTRING}\n"),
    "windows": (OPENING, f"\ufeffdef system(now):\r\n    {FSTRING}\r\n"),
    "javascript": (OPENING, f"const system = () =>\n  `{OPENING.format('${new Date().toISOString()}')}`;"),
    "go": (OPENING, f'func system() string {{\n\treturn fmt.Sprintf("{OPENING.format("%s")}", time.Now())\n}}'),
    "java": (OPENING, 'String s =\n  "You advise gardeners on what to sow at " + now + ", and nothing else.";'),
    "ruby": (OPENING, f'def system\n  "{OPENING.format("#{Time.now}")}"\nend'),
    "kotlin": (OPENING, f'fun system() =\n  "{OPENING.format("$now")}"'),
    "swift": (OPENING, 'let s =\n  "' + OPENING.format("\\(now)") + '"'),
    "jinja": (OPENING, f"{{# the advisor #}}\n{OPENING.format('{{ now }}')}\n"),
    "yaml": (OPENING, f"advisor:\n  system: {OPENING.format('{now}')}\n"),
    "wrapped-before": (OPENING, 's = ("You advise gardeners on what to sow at "\n  f"{now}, and nothing else.")'),
    "wrapped-within": (
        "You advise gardeners on what to sow at {}.",
        '"You advise gardeners on what "\nf"to sow at {t}."',
    ),
    "value-first": ("{} is the time in the garden.", 'def system():\n  return f"{now} is the time in the garden."'),
    "escaped": ("Today's date is {}.", "const s =\n  'Today\\'s date is ' + now + '.';"),
    "after-a-constant": ("Be kind to all. Today is {}.", 'KIND = "Be kind to all."\ns = KIND + f" Today is {now}."'),
    "after-a-name": ("You are helping Ann at {}.", 'def system():\n  return f"You are helping {name} at {now}."'),
    "short-label": ("Time: {}\nYou advise gardeners.", 's = (\n  f"Time: {now}\\n"\n  "You advise gardeners."\n)'),
    "far-label": (
        "You advise gardeners.\nNow: {}",
        '\ns = f"{A}\\nNow: {now}"' + "\n" * 9 + 'A = "You advise gardeners."',
    ),
    "one-line-of-many": (LINES, "s =\n  f'" + LINES.format("{now}").replace("\n", "\\n").replace("'", "\\'") + "'"),
    "japanese": (
        "あなたは庭師です。現在の時刻は{}です。",
        'def system():\n  return f"あなたは庭師です。現在の時刻は{now}です。"',
    ),
}


@pytest.mark.parametrize(("prompt", "code"), WRITERS.values(), ids=WRITERS)
def test_the_line_is_found_in_any_language(source, prompt, code):
    assert source(with_system(prompt), {"src/my prompts.txt": code}) == "src/my prompts.txt:2"


def test_in_a_template_of_many_lines_it_is_the_line_of_the_placeholder(source):
    assert source(with_system(LINES), {"a.md": LINES.replace("Ann", "{user}").format("{now}", user="{u}")}) == "a.md:3"


@pytest.mark.parametrize(
    "values",
    [
        ("Monday, January 4th, 2027 at 10:04 AM UTC", "Monday, January 4th, 2027 at 10:05 AM UTC"),
        ("Mon Jan  4 10:04:11 2027", "Mon Jan  4 10:04:19 2027"),
        ("0b9f1c52-7a44-4e0c-9d1e-5f6a7b8c9d0e", "0c1e2d63-8b55-4f1d-8e2f-6a7b8c9d0e1f"),
        ("/tmp/a/one", "/tmp/a/other"),
        ("sunrise", "sunset"),
        ("9", "10"),
    ],
)
def test_whatever_the_value_is(source, values):
    assert source(with_system(OPENING, values), {"a.py": FSTRING}) == "a.py:1"


@pytest.mark.parametrize(
    "other",
    [
        {"README.md": f"It is told: {OPENING.format(TIMES[0])}"},
        {"prompt.golden": OPENING.format(TIMES[0])},
        {"b.py": "# decide what to sow at the start of spring"},
        {"b.py": 'f"You advise farmers on what to sow at {now}, and nothing else."'},
        {"node_modules/copy/a.js": FSTRING},
        {"tapes/a.yaml": f"interactions:\n- request:\n    body: '{OPENING.format('{now}')}'"},
    ],
    ids=["prose", "rendered", "comment", "similar", "dependency", "cassette"],
)
def test_text_that_did_not_write_the_prompt_is_passed_over(source, other):
    assert source(with_system(OPENING), other) is None
    tracked.files_with.cache_clear()
    assert source(with_system(OPENING), {"a.py": FSTRING}) == "a.py:1"


@pytest.mark.parametrize("files", [{"a.py": FSTRING, "b.py": FSTRING}, {"a.py": f"{FSTRING}\n{FSTRING}"}])
def test_text_in_two_places_has_no_source(source, files):
    assert source(with_system(OPENING), files) is None


@pytest.mark.parametrize("prompt", ["You advise gardeners.\nCurrent date: {}", "Date: {}\nYou advise gardeners."])
def test_what_a_library_adds_is_not_laid_on_the_text_beside_it(source, prompt):
    assert source(with_system(prompt), {"a.py": 'Agent(instructions="You advise gardeners.")'}) is None


@pytest.mark.parametrize(("code", "found"), [('f"[sent at {now}] {question}"', "a.py:1"), ("", None)])
def test_in_a_message_only_a_placeholder_counts(source, code, found):
    entries = conversation(3)
    for second, entry in enumerate(entries):
        entry["messages"][0] = {"role": "user", "content": f"[sent at 10:04:1{second}] How do refunds work?"}
    assert source(entries, {"a.py": code, "test_a.py": 'ask("How do refunds work?")'}) == found


def tool(name, description=""):
    return {"name": name, "description": description + prose(name, 4000), "input_schema": {"type": "object"}}


def with_tools(*lists):
    return [conversation(2, tools=tools)[at] for at, tools in enumerate(lists)]


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("@tool\ndef dig_up(): ...\nagent = Agent(tools=[dig_up])", "a.py:2"),
        ('\nTOOLS = [{"name": "dig_up"}]  # dig_up is slow', "a.py:2"),
        ("const tools = {\n  dig_up: tool({}),\n}", "a.py:2"),
        ('TOOLS = [{"name": "dig_up"}]\nif name == "dig_up": ...', None),
        ("# dig_up comes from the server\ndef dig_up_all(): ...", None),
    ],
)
def test_a_tool_is_found_by_its_name(source, code, found):
    assert source(with_tools([tool("sow")], [tool("sow"), tool("dig_up")]), {"a.py": code}) == found


def test_a_tools_text_is_nearer_than_its_name(source):
    entries = with_tools(*([tool("sow", f"Sows what is due at {now}. ")] for now in TIMES))
    assert source(entries, {"a.py": 'name = "sow"\ndescription = f"Sows what is due at {now}."'}) == "a.py:2"


def test_every_format_points_there_from_the_repositorys_root_and_shows_no_prompt(cli, monkeypatch):
    commit({"lib/a.py": FSTRING, "app/b.py": ""})
    monkeypatch.chdir("app")
    log = logs.write("a.jsonl", with_system(OPENING))
    shown = {
        it: cli("check", log, "--no-quotes", f"--format={it}").out
        for it in ("text", "markdown", "github", "sarif", "json")
    }
    assert "--> lib/a.py:1  written here" in shown["text"]
    assert "Written at `lib/a.py:1`" in shown["markdown"]
    assert "::error file=lib/a.py,line=1," in shown["github"]
    assert places_in(shown["sarif"]) == [("lib/a.py", 1)]
    assert [name for name, output in shown.items() if "gardeners" in output] == []


def places_in(sarif):
    results = json.loads(sarif)["runs"][0]["results"]
    assert all(result["partialFingerprints"]["primaryLocationLineHash"] for result in results)
    places = (result["locations"][0]["physicalLocation"] for result in results)
    return [(place["artifactLocation"]["uri"], place["region"]["startLine"]) for place in places]


APP = """import os; from tests.provider.support import *
answer(os.environ["ANTHROPIC_BASE_URL"], request(system="Too short."))"""


@pytest.mark.parametrize(("arguments", "anchor"), [(["app.py"], "app.py"), (["-c", APP], "package.json")])
def test_a_finding_of_run_always_has_a_location(cli, monkeypatch, arguments, anchor):
    commit({"app.py": APP, "package.json": "{}"})
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    cli("run", "--save=sarif=found.sarif", "--", sys.executable, *arguments)
    assert places_in(Path("found.sarif").read_bytes()) == [(anchor, 1)]


def test_a_healthy_run_starts_no_search(cli, monkeypatch):
    commit({"a.py": FSTRING})
    monkeypatch.delattr(tracked, "Popen")
    assert cli("check", logs.write("a.jsonl", logs.healthy())).code == 0


def test_without_git_there_is_no_source(cli, monkeypatch):
    commit({"a.py": FSTRING})
    monkeypatch.setenv("PATH", "")
    (finding,) = cli("check", logs.write("a.jsonl", with_system(OPENING)), "--format=json").json["findings"]
    assert finding["source"] is None
