"""Each format is read back as its consumer would read it."""

import json
import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft4Validator
from markdown_it import MarkdownIt

from pytest_cachecheck import bundled
from pytest_cachecheck.model import Problem, Report
from pytest_cachecheck.render import FORMATS, Extras, markdown, render
from pytest_cachecheck.render.text import printable
from tests.render.samples import SECRET, finding, report

SARIF = Draft4Validator(json.loads((Path(__file__).parent / "sarif/sarif-2.1.0-rtm.5.json").read_bytes()))
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *"`*_|\\<>&%:,#![](){}~$ aé\n\r\x1b\u2028\udcff",
    *("```", "<img src=x>", "[a](b)", "&amp;", "%0A", "::error::", "##[error]", "@team", "https://a.example", "#12"),
]
awkward_text = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join)
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def awkward_report(text):
    found = finding(file=text, pointer=f"/{text}", message=text, fix=text, details=(text,), origin=text, fault=text)
    return report(found, problems=[Problem(text, text, 3)], not_judged=Counter({text: 1}))


def annotations(output):
    """(level, properties, message), parsed as GitHub's runner parses them."""
    parsed = []
    for line in output.splitlines():
        if line.lstrip().startswith("::"):
            level, listed, message = re.fullmatch(r"::(\w+) (.*?)::(.*)", line).groups()
            properties = dict(item.split("=", 1) for item in listed.split(","))
            parsed.append((level, {key: unquote(value) for key, value in properties.items()}, unquote(message)))
        else:
            assert "##[" not in line
    return parsed


def sarif_run(*arguments):
    document = json.loads(render(arguments[0], "sarif", *arguments[1:]))
    SARIF.validate(document)
    return document["runs"][0]


@pytest.mark.parametrize("format", FORMATS)
def test_prompts_are_quoted_only_when_asked(format):
    assert SECRET not in render(report(finding()), format)
    assert SECRET in render(report(finding()), format, quotes=True)


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_says_why_a_run_failed(format):
    extras = Extras(failures=("hit ratio is too low",), notes=("an entry is stale",))
    output = render(report(problems=[Problem("cut short", "log.jsonl", 9)]), format, extras)
    for expected in ("hit ratio is too low", "an entry is stale", "cut short", "log.jsonl"):
        assert expected in output


@seeded
@given(awkward_text)
def test_no_format_lets_a_control_character_through(text):
    for format in FORMATS:
        assert render(awkward_report(text), format).replace("\n", "").isprintable()


def test_json_has_the_documented_keys():
    document = json.loads(render(report(finding(also=(4, 5))), "json", Extras(json={"cases": []})))
    assert bundled.violation("report", document) is None
    assert document["cases"] == []
    assert document["findings"][0].items() >= {"request": 2, "also": [4, 5], "line": 212, "reason": None}.items()
    assert document["requests"][0]["recorded"] == {"input": 3, "cache_read": 0, "cache_write": 5169}


def test_the_report_schema_describes_every_key():
    document, schema = json.loads(render(report(finding()), "json", quotes=True)), bundled.schema("report")
    assert document["findings"][0].keys() == schema["$defs"]["finding"]["properties"].keys()
    assert document["requests"][0].keys() == schema["$defs"]["request"]["properties"].keys()


@seeded
@given(awkward_text)
def test_json_is_ascii_and_loses_nothing(text):
    output = render(awkward_report(text), "json")
    assert output.isascii()
    assert json.loads(output)["findings"][0]["file"] == text


def test_an_annotation_stands_at_the_cassettes_line():
    first, second = annotations(render(report(finding(), finding(severity="warning", file="", line=None)), "github"))
    assert first[:2] == ("error", {"file": "tapes/chat.yaml", "line": "212", "title": "too-many-breakpoints"})
    assert first[2].startswith("5 breakpoints, the provider allows 4 (request 3)\n")
    assert second[:2] == ("warning", {"title": "too-many-breakpoints"})


def test_an_annotation_keeps_an_awkward_file_name():
    name = "50%25, a::b\nc.yaml"
    [(_, properties, _)] = annotations(render(report(finding(file=name)), "github"))
    assert properties["file"] == name


@seeded
@given(awkward_text)
def test_users_text_never_becomes_a_workflow_command(text):
    problem, found = annotations(render(awkward_report(text), "github", Extras(text=text)))
    assert problem[1].keys() == found[1].keys() == {"file", "line", "title"}
    assert found[2].endswith(f"fix: {printable(text)}")


def test_sarif_places_a_result_and_describes_its_rule():
    run = sarif_run(report(finding(file="my tapes/é#1.yaml"), finding(rule="cost-increase", file="", line=None)))
    placed, unplaced = run["results"]
    assert placed["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20tapes/%C3%A9%231.yaml"},
        "region": {"startLine": 212},
    }
    assert unplaced["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": "."}
    rules = run["tool"]["driver"]["rules"]
    assert [rules[result["ruleIndex"]]["id"] for result in run["results"]] == ["too-many-breakpoints", "cost-increase"]
    assert "breakpoints" in rules[placed["ruleIndex"]]["help"]["text"]


def test_sarif_names_an_absolute_path_as_a_file_uri(tmp_path):
    [result] = sarif_run(report(finding(file=str(tmp_path / "a.yaml"))))["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == (tmp_path / "a.yaml").as_uri()


def test_a_sarif_fingerprint_follows_the_fault_not_the_line():
    results = sarif_run(report(finding(), finding(line=9), finding(fault="other")))["results"]
    results += sarif_run(report(finding(line=9, request=0)))["results"]
    first, second_agent, other, moved = (result["partialFingerprints"] for result in results)
    assert first == moved
    assert first not in (second_agent, other)


@pytest.mark.parametrize(
    ("given_report", "successful"),
    [(report(finding()), True), (report(problems=[Problem("cut short", "a", 1)]), False), (Report(), False)],
)
def test_sarif_calls_a_run_successful_only_if_it_saw_everything(given_report, successful):
    assert sarif_run(given_report)["invocations"][0]["executionSuccessful"] is successful


def test_users_text_makes_no_sarif_link_or_placeholder():
    [result] = sarif_run(awkward_report("{0} [a](b)"))["results"]
    assert result["message"]["text"].endswith("fix: {{0}} [a] (b)")


def markup(source):
    """The kinds of node in a Markdown document, other than text."""
    tokens = [part for token in MARKDOWN.parse(source) for part in token.children or [token]]
    return [token.type for token in tokens if token.type not in ("text", "code_inline")]


@seeded
@given(awkward_text)
def test_users_text_adds_no_markup(text):
    assert markup(render(awkward_report(text), "markdown")) == markup(render(awkward_report("plain"), "markdown"))


@seeded
@given(awkward_text)
def test_a_table_cell_shows_its_text(text):
    *_, cell, last = (token for token in MARKDOWN.parse(markdown.table("ab", [(text, "z")])) if token.type == "inline")
    assert "".join(part.content for part in cell.children) == printable(text).strip()
    assert last.content == "z"


def test_markdown_notifies_and_links_nobody():
    assert markdown.escape("see @team, #12 or www.a.example") == "see `@team,` `#12` or `www.a.example`"


def test_markdown_fits_a_comment_and_keeps_errors_ahead_of_warnings():
    output = render(report(*[finding(severity="warning")] * 2000, finding(message="the grave one")), "markdown")
    assert len(output) < 65_536
    assert "the grave one" in output
    shown, more = output.count("Fix: "), re.search(r"and ([\d,]+) more findings", output)[1]
    assert shown + int(more.replace(",", "")) == 2001


@pytest.mark.parametrize("format", ["text", "github"])
def test_a_log_that_fails_without_a_finding_ends_with_the_failure(format):
    lines = render(report(), format, Extras(failures=("the hit ratio is too low",))).splitlines()
    assert "checked 1 request in 1 file: no findings" in lines
    assert lines[-1] == "error: the hit ratio is too low"
