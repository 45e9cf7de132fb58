"""Where a recording shows that its bill may be wrong, the report says so."""

import pytest

from tests.readers.services import COUNTS, MODEL, START, spend_row
from tests.replay.support import URL, entry, log
from tests.traffic import conversation

pytestmark = pytest.mark.usefixtures("repository")

UNKNOWN = {"input_tokens": 3, "cache_read_input_tokens": 2000, "cache_fills": 500}
COST = 0.002619  # of COUNTS, with its output


def row(usage=COUNTS, model=MODEL, **fields):
    return {"time": START, "model": model, "usage": usage} | fields


@pytest.mark.parametrize("gate", [(), ("--min-hit-ratio", "0.1"), ("--min-hit-ratio", "1")])
def test_a_count_that_is_not_known_gives_no_verdict(cli, gate):
    done = cli("replay", log([row(UNKNOWN)]), *gate)
    assert (done.code, "cache_fills" in done.out + done.err) == (3, True)


def test_beside_a_body_it_is_named_and_is_no_evidence_of_a_miss(cli):
    usage = {"input_tokens": 3, "cached_prefix": 2000}
    done = cli("check", log([{"url": URL, "body": body, "response": {"usage": usage}} for body in conversation(4)]))
    assert (done.code, "no findings" in done.out, "cached_prefix" in done.out) == (0, True, True)


def test_another_vendors_spelling_is_no_concern(cli):
    assert cli("replay", log([row(), row(UNKNOWN, "gemini-3-pro")])).code == 0


@pytest.mark.parametrize(
    "stating",
    [
        lambda dollars: row(cost_usd=dollars),
        lambda dollars: row(COUNTS | {"cost": str(dollars)}),
        lambda dollars: spend_row(spend=dollars),
        lambda dollars: entry(conversation(1)[0], (3, 2000, 500), output_tokens=9, cost=dollars),
    ],
)
@pytest.mark.parametrize(("factor", "is_said"), [(0, False), (1.04, False), (1.1, True), (0.9, True)])
def test_a_stated_cost_that_is_over_five_percent_away(cli, stating, factor, is_said):
    assert ("states a cost" in cli("replay", log([stating(COST * factor)])).out) == is_said


@pytest.mark.parametrize("timed", [False, True])
def test_without_times_nothing_expired(cli, timed):
    entries = [entry(body, at=turn if timed else None) for turn, body in enumerate(conversation(3))]
    assert ("nothing expired" in cli("replay", log(entries)).out) != timed


@pytest.mark.parametrize(
    ("model", "usage", "words"),
    [
        (MODEL, COUNTS, "have no lifetime"),
        (MODEL, COUNTS | {"cache_creation": {"ephemeral_5m_input_tokens": 500}}, None),
        ("gpt-6-sol", {"input_tokens": 3000, "cached_input_tokens": 2000}, "counts cache writes"),
        ("gpt-4o", {"input_tokens": 3000, "cached_input_tokens": 2000}, None),
    ],
)
def test_what_a_row_leaves_out_of_its_writes(cli, model, usage, words):
    said = cli("replay", log([row(usage, model)])).out
    assert [it for it in ("have no lifetime", "counts cache writes") if it in said] == [words] * bool(words)
