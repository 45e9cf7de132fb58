from collections import Counter

import pytest

from pytest_cachecheck.model import Problem, Report
from pytest_cachecheck.render.text import headline, printable, render_finding, render_report
from tests.render.samples import finding, report


def test_a_finding_shows_its_place_evidence_and_fix():
    found = finding(also=(3, 4, 5, 6), details=("1  tools[0]   5m", "2  system[0]  5m"), quotes=())
    assert render_finding(found).splitlines() == [
        "error[too-many-breakpoints]: 5 breakpoints, the provider allows 4 (request 3, and 4 later ones)",
        "  --> tapes/chat.yaml:212  messages[4].content[0].cache_control",
        "   1  tools[0]   5m",
        "   2  system[0]  5m",
        "  fix: copy a message before marking it",
    ]


def test_a_change_shows_both_versions_one_above_the_other():
    found = finding(
        rule="system-changed",
        request=9,
        message="request 10 cannot reuse what request 9 cached (about 5,200 tokens)",
        pointer="/system/0/text",
        character=40,
        quotes=(("request 9", "…the time is 10:04:11"), ("request 10", "…the time is 10:04:19")),
        origin="agent.py:7",
    )
    assert render_finding(found).splitlines()[:-1] == [
        "error[system-changed]: request 10 cannot reuse what request 9 cached (about 5,200 tokens)",
        "  --> tapes/chat.yaml:212  system[0].text, character 41",
        "  --> agent.py:7  sent from here",
        "   request 9  | …the time is 10:04:11",
        "   request 10 | …the time is 10:04:19",
    ]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"message": "bad", "request": 0}, "bad (request 1)"),
        ({"message": "bad", "also": (7,)}, "bad (request 3, and 1 later one)"),
        ({"message": "request 3 is bad", "also": (7, 8)}, "request 3 is bad, and 2 later ones"),
        ({"message": "unlike request 30"}, "unlike request 30 (request 3)"),
        ({"message": "too dear", "request": -1}, "too dear"),
    ],
)
def test_the_headline_names_the_request_once(fields, expected):
    assert headline(finding(**fields)) == expected


def test_a_finding_without_a_place_has_no_arrow():
    assert "-->" not in render_finding(finding(file="", line=None, pointer=""))


def test_what_would_drive_a_terminal_is_spelled_out():
    assert printable("\x1b[2J\r\n\u202e\u2028\ud83d") == r"\x1b[2J\r\n\u202e\u2028\ud83d"
    assert printable("C:\\tapes\\né 日本 🙂") == "C:\\tapes\\né 日本 🙂"


def test_the_summary_says_what_the_verdict_leaves_out():
    left_out = {"passed_over": 2, "other_traffic": 1, "ignored": 1200, "not_judged": Counter({"key order": 3})}
    text = render_report(report(finding(), finding(severity="warning"), problems=[Problem("cut", "a", 4)], **left_out))
    assert text.splitlines()[-7:] == [
        "error: a:4: cut",
        "",
        "checked 1 request in 1 file: 1 error, 1 warning",
        "  unusable: 1 input",
        "  passed over: 2 files with no recording, 1 exchange of other traffic",
        "  ignored: 1,200 findings",
        "  not judged: key order (3 requests)",
    ]


def test_having_seen_nothing_does_not_read_as_a_pass():
    assert render_report(report()) == "checked 1 request in 1 file: no findings"
    assert render_report(Report(files=2)) == "nothing was checked: found no request to Claude or GPT in 2 files"
