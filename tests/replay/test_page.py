"""The page, laid out by real Chromium from a local file."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.replay.support import entry, log
from tests.replay.test_days import a_day, write
from tests.traffic import assistant, conversation, marked, prose, request, text, user, with_final_marker

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
).split()
# The page runs no script, so a frame around it does the measuring.
PROBE = """<!doctype html><iframe src="page.html{fragment}" width="{width}" height="900" onload="
  const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  const width = element => element.getBoundingClientRect().width;
  const style = element => this.contentWindow.getComputedStyle(element);
  document.body.textContent = JSON.stringify({expression});
"></iframe>"""


@pytest.fixture
def measure(repository):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        (pytest.fail if os.environ.get("CACHECHECK_REQUIRE_TOOLS") else pytest.skip)("Chromium is not installed")

    def evaluate(expression, *, dark=False, width=1200, fragment=""):
        probe = repository / "probe.html"
        probe.write_text(PROBE.format(expression=expression, width=width, fragment=fragment), encoding="utf-8")
        flags = [*FLAGS, f"--user-data-dir={repository / 'profile'}"]
        flags.append(f"--blink-settings=preferredColorScheme={0 if dark else 1}")
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            flags.append("--no-sandbox")
        done = subprocess.run([chromium, *flags, probe.as_uri()], capture_output=True, check=True, timeout=120)
        return json.loads(html.unescape(re.search("<body>(.*)</body>", done.stdout.decode("utf-8"), re.S)[1]))

    return evaluate


def changing_at_the_third():
    *steady, last = conversation(3)
    changed = last | {"system": [marked(text(f"Changed. {prose('system', 8000)}"))]}
    return list(map(entry, [*steady, changed], [(0, 0, 2000), (0, 2000, 500), (0, 0, 4000)]))


def test_bars_maps_and_findings(cli, measure):
    cli("replay", log(changing_at_the_third()), "--html", "page.html")
    seen = measure("""{
        bars: all('.request .bar').map(bar => width(bar) / width(bar.parentNode)),
        read: all('.request .bar').map(bar => style(bar).getPropertyValue('--r')),
        pins: all('.map').map(map => map.querySelectorAll('.pin').length),
        diverged: all('.map .diverged').map(mark => mark.closest('.request').id),
        findings: all('.requests .finding')
            .map(card => [card.previousElementSibling.id, card.querySelector('.tag').textContent]),
        policies: all('.option b').map(name => name.textContent),
        fetched: this.contentWindow.performance.getEntriesByType('resource').length,
    }""")
    assert seen.pop("bars") == pytest.approx([0.5, 0.625, 1], abs=0.01)
    assert {"as recorded", "rolling", "floor"} < set(seen.pop("policies"))
    assert seen == {
        "read": ["0%", "80%", "0%"],
        "pins": [2, 2, 2],
        "diverged": ["r2"],
        "findings": [["r2", "system-changed"]],
        "fetched": 0,
    }


def test_the_page_opens_with_the_account_and_a_chart_in_which_the_waste_stands_out(cli, measure):
    cli("replay", write(a_day(["sales"])[0]), "--html", "page.html")
    sections, open_details, agents, waste = measure("""[
        all('section').map(section => section.id),
        all('section > details[open]').length,
        all('h3').map(name => name.textContent),
        all('#over-time .chart i').map(column => parseFloat(style(column).getPropertyValue('--x'))),
    ]""")
    assert (sections[:3], open_details, agents) == (["account", "over-time", "findings"], 0, ["sales", "support"])
    assert max(waste[:24]) == 0
    assert min(waste[24:48]) > 25


@pytest.mark.parametrize("dark", [False, True], ids=["light", "dark"])
def test_both_themes_fit_a_phone(cli, measure, dark):
    cli("replay", write(a_day(["sales"])[0]), "--html", "page.html")
    expression = "[style(page.body).backgroundColor, style(page.body).color, page.documentElement.scrollWidth]"
    *colours, scroll_width = measure(expression, dark=dark, width=400)
    paper, ink = (sum(map(int, re.findall(r"\d+", colour))) / 3 for colour in colours)
    assert (ink - paper if dark else paper - ink) > 180
    assert scroll_width <= 400


@pytest.mark.parametrize(("chats", "turns"), [(2, 500), (1500, 1)])
def test_a_large_replay_shows_its_findings_and_sums_what_it_leaves_out(cli, measure, chats, turns):
    def bodies():
        for chat in range(chats):
            for turn in range(turns):
                question = user(f"chat {chat}"), assistant("Go on."), user(f"try {turn}")
                yield with_final_marker(request(*question, system=f"App {chat}. {prose(chat, 800)}"))
        yield request(user(*(marked(text(word)) for word in "a cheap one with five".split())))

    cli("replay", log(bodies()), "--html", "page.html")
    rows, summed, targets = measure("""[
        all('.request[id]').length,
        all('.left-out, .rest .number:nth-of-type(4)').map(sum => parseInt(sum.textContent.replace(',', ''))),
        all('#findings a').map(link => page.querySelector(link.hash).nextElementSibling.textContent),
    ]""")
    assert rows <= 900
    assert rows + sum(summed) == chats * turns + 1
    assert "too-many-breakpoints" in targets[0]
    assert Path("page.html").stat().st_size < 2_000_000


def test_users_text_stays_text(cli, measure):
    name = "<img src=x onerror=alert(1)>"
    path = log([body | {"system": f"{turn} {name}", "model": name} for turn, body in enumerate(conversation(3))])
    cli("replay", path, "--html", "page.html", "--quotes")
    elements, words = measure("[all('img, script').length, page.querySelector('#models').textContent]")
    assert elements == 0
    assert name in words


def test_prompts_are_quoted_only_when_asked(cli):
    path = log(changing_at_the_third())
    for options, quoted in (((), False), (("--quotes",), True)):
        cli("replay", path, "--html", "page.html", *options)
        assert ("Changed." in Path("page.html").read_text(encoding="utf-8")) == quoted
