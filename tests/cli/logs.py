"""Small logs with one known fault each."""

import json
from pathlib import Path

from tests.traffic import conversation, marked, prose, text

MANUAL = prose("manual", 12_000)


def healthy():
    return conversation(2)


def over_the_limit():
    """too-many-breakpoints, an error."""
    return conversation(1, "limit", system=[marked(text(prose(part, 8000))) for part in range(4)])


def with_a_clock(note=""):
    """system-changed, an error that quotes the prompt."""
    times = enumerate(("10:04:11", "10:04:19"))
    return [conversation(2, system=[marked(text(f"{note}The time is {now}. {MANUAL}"))])[turn] for turn, now in times]


def too_short():
    """too-short-to-cache, a warning."""
    return conversation(2, system="Be brief.")


def write(path, entries, tail=""):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(f"{json.dumps(entry)}\n" for entry in entries) + tail, encoding="utf-8")
    return str(path)


def configure(settings):
    Path("pyproject.toml").write_text(f"[tool.cachecheck]\n{settings}\n", encoding="utf-8")
