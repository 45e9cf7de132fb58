"""Logs of chats at production's sizes, written to a file as a service would keep them."""

import json
import random
from functools import cache
from pathlib import Path

from pytest_cachecheck.config import Settings
from pytest_cachecheck.engine.files import check_paths
from pytest_cachecheck.replay import Options, replay
from tests.faults import wires
from tests.traffic import MODEL, assistant, marked, request, text, user

_rng = random.Random(0)
_WORDS = ["".join(_rng.choices("abcdefghilmnoprstuvw", k=_rng.randint(2, 8))) for _ in range(3000)]
START = 1_800_000_000


@cache
def words(seed, tokens):
    return " ".join(random.Random(str(seed)).choices(_WORDS, k=tokens))[: 4 * tokens].strip()


def said(seed, turn, tokens=100):
    """The history that a conversation's request number `turn` holds, from 1."""
    return [words((seed, number), tokens) for number in range(2 * turn - 1)]


def clock(seconds):
    minutes, second = divmod(int(seconds), 60)
    return f"The time is {9 + minutes // 60:02}:{minutes % 60:02}:{second:02}."


def line(system, history, at=0, *, system_marker=-1, marker=-1, ttl=None, model=MODEL, log=None, **fields):
    """A Messages body and what the log says beside it. A text may be a list of texts, and a marker's place None."""

    def listed(texts):
        return [texts] if isinstance(texts, str) else texts

    messages = [(assistant if number % 2 else user)(*listed(texts)) for number, texts in enumerate(history)]
    body = request(*messages, model=model, **fields)
    if system:
        body["system"] = list(map(text, listed(system)))
        if system_marker is not None:
            body["system"][system_marker] = marked(body["system"][system_marker], ttl)
    if marker is not None:
        content = messages[marker]["content"]
        content[-1] = marked(content[-1], ttl)
    return body, {"time": START + at} | (log or {})


def usage(fresh, read, written, **response):
    counts = {"input_tokens": fresh, "cache_read_input_tokens": read, "cache_creation_input_tokens": written}
    return {"status": 200, "response": {"usage": counts, **response}}


def saved(lines, wire=wires.api, name="log.jsonl"):
    ordered = sorted(lines, key=lambda pair: pair[1]["time"])
    Path(name).write_text("".join(json.dumps(wire(body).entry(**log)) + "\n" for body, log in ordered), "utf-8")
    return name


def checked(lines, wire=wires.api):
    report = check_paths([saved(lines, wire)], Settings())
    assert not report.problems
    return report


def verdicts(lines, wire=wires.api):
    return [(finding.severity, finding.rule) for finding in checked(lines, wire).findings]


def replayed(lines, wire=wires.api, **options):
    return replay([saved(lines, wire)], Settings(), Options(**options))
