"""Dollars worked out by hand from the price list, for a request with its usage and for a row of usage alone."""

import pytest

from tests.faults import wires
from tests.replay.support import URL, entry, predicted_reads, replayed
from tests.traffic import assistant, conversation, judge, marked, prose, request, text, user, with_final_marker

pytestmark = pytest.mark.usefixtures("repository")

OPUS = "claude-opus-5-5"  # $4 fresh, $5 and $8 written, $0.20 read


def step(kind, tokens, **fields):
    return {"type": kind, "input_tokens": tokens, **fields}


@pytest.mark.parametrize("has_body", [True, False])
@pytest.mark.parametrize(
    ("model", "usage", "dollars"),
    [
        (OPUS, {}, 0.4),
        (OPUS, {"speed": "fast"}, 0.8),
        (f"{OPUS}-fast", {}, 0.8),
        (f"{OPUS}-fast", {"speed": "fast"}, 0.8),
        (OPUS, {"service_tier": "batch"}, 0.2),
        (OPUS, {"service_tier": "priority"}, 0.4),
        ("claude-sonnet-4-5", {"input_tokens": 200_000}, 0.6),
        ("claude-sonnet-4-5", {"input_tokens": 300_000}, 1.8),
        (OPUS, {"iterations": [step("message", 100_000)]}, 0.4),
        (OPUS, {"iterations": [step("compaction", 200_000), step("message", 100_000)]}, 1.2),
        (OPUS, {"iterations": [step("compaction", 200_000)], "input_tokens": 0}, 0.8),
        (
            OPUS,
            {"iterations": [step("message", 100_000), step("advisor_message", 50_000, model="claude-fable-5")]},
            0.9,
        ),
        (OPUS, {"iterations": [step("fallback_message", 100_000, model="claude-opus-5")]}, 0.5),
        ("claude-sonnet-4-5", {"iterations": [step("message", 150_000)] * 2, "input_tokens": 300_000}, 0.9),
        (OPUS, {"iterations": [None, "x", {}]}, 0.4),
    ],
)
def test_a_call_costs_what_its_usage_says(model, usage, dollars, has_body):
    usage = {"input_tokens": 100_000, "output_tokens": 5} | usage
    body = request(user("Hello"), model=model)
    row = {"url": URL, "body": body, "response": {"usage": usage}} if has_body else {"model": model, "usage": usage}
    total = replayed([row]).total
    assert (total.calls, total.cost) == (1, pytest.approx(dollars))


def test_the_response_outranks_the_speed_that_was_asked_for():
    body = request(user("Hello"), model=OPUS, speed="fast")
    assert replayed([entry(body, (100_000, 0, 0))]).total.cost == pytest.approx(0.8)
    assert replayed([entry(body, (100_000, 0, 0), speed="standard")]).total.cost == pytest.approx(0.4)


@pytest.mark.parametrize(
    ("model", "asked", "served", "tokens", "dollars"),
    [
        ("gpt-4o-mini-2024-07-18", None, "default", 100_000, 0.015),
        ("gpt-6-sol", None, "priority", 100_000, 0.4),
        ("gpt-6-sol", "fast", None, 100_000, 0.4),
        ("gpt-6-sol", "priority", "default", 100_000, 0.2),
        ("gpt-5.5", "auto", "priority", 100_000, 1.25),
        ("gpt-6-sol", "flex", "flex", 100_000, 0.1),
        ("gpt-6.2-sol", None, "ultrafast", 100_000, 0.6),
        ("gpt-6-sol", None, None, 272_000, 0.544),
        ("gpt-6-sol", None, None, 300_000, 1.2),
        ("gpt-6-sol", None, "priority", 300_000, 2.4),
        ("gpt-5-nano", None, "priority", 100_000, 0),
    ],
)
def test_openais_tiers_and_long_prompts(model, asked, served, tokens, dollars):
    body = {"model": model, "messages": [user("Hello")], "service_tier": asked}
    response = {"service_tier": served, "usage": {"prompt_tokens": tokens}}
    total = replayed([{"url": "https://api.openai.com/v1/chat/completions", "body": body, "response": response}]).total
    assert (total.cost, total.unpriced_calls) == (pytest.approx(dollars), not dollars)


def test_fast_mode_is_given_no_invented_price():
    log = [entry(request(user("Hello"), model="claude-opus-4-8", speed="fast"), (100_000, 0, 0))]
    assert replayed(log).total.unpriced_calls == 1
    assert replayed(log, settings={"models": {"claude-opus-4-8": {"fast-factor": 3}}}).total.cost == pytest.approx(1.5)


@pytest.mark.parametrize(
    ("logged", "factor"),
    [(lambda body: body | {"speed": "fast"}, 2), (lambda body: {"custom_id": "a", "params": body}, 0.5)],
)
def test_estimates_and_findings_are_priced_alike(logged, factor):
    bodies = conversation(3, model=OPUS)
    for turn, body in enumerate(bodies):
        body["system"] = [text(f"It is 10:0{turn}."), *body["system"]]
    usual, other = replayed(bodies), replayed(list(map(logged, bodies)))
    assert other.total.cost == pytest.approx(factor * usual.total.cost)
    assert other.report.findings[0].saves == pytest.approx(factor * usual.report.findings[0].saves) != 0


def test_a_finding_is_priced_by_the_first_iteration():
    first, second = conversation(2, model=OPUS)
    second["system"] = [text("It is 10:01."), *second["system"]]
    counts = {"input_tokens": 3, "cache_creation_input_tokens": 6000}
    looped = {"input_tokens": 90_003, "iterations": [{"type": "message"} | counts, step("message", 90_000)]}
    plain, iterated = (
        judge(first, {"url": URL, "body": second, "response": {"usage": usage}}).findings[0].saves
        for usage in (counts, looped)
    )
    assert pytest.approx(iterated, rel=0.01) == plain > judge(first, second).findings[0].saves


@pytest.mark.parametrize(
    ("wire", "counts", "split"),
    [
        (
            wires.api,
            {"input_tokens": 0, "cache_creation_input_tokens": 100_000},
            {"cache_creation": {"ephemeral_5m_input_tokens": 100_000}},
        ),
        (
            wires.converse,
            {"inputTokens": 0, "cacheWriteInputTokens": 100_000},
            {"cacheDetails": [{"ttl": "5m", "inputTokens": 100_000}]},
        ),
        (
            wires.chat,
            {"prompt_tokens": 100_000, "cache_creation_input_tokens": 100_000},
            {"prompt_tokens_details": {"cache_creation_token_details": {"ephemeral_5m_input_tokens": 100_000}}},
        ),
    ],
)
def test_a_write_lasts_as_long_as_was_asked_only_where_the_response_does_not_say(wire, counts, split):
    sent = wire(with_final_marker(request(user("Hello"), model=OPUS), "1h"))
    costs = [replayed([sent.entry(response={"usage": usage})]).total.cost for usage in (counts, counts | split)]
    assert costs == pytest.approx([0.8, 0.5])


def test_what_precedes_a_compaction_block_is_not_paid_for():
    rest = assistant({"type": "compaction", "content": "So far: ferries."}, "Go on."), user("And?")
    whole, cut = request(user(prose("long", 40_000)), *rest), request(*rest)
    assert replayed([whole]).total.cost == replayed([cut]).total.cost


def test_a_request_that_was_never_answered_is_not_billed():
    assert replayed([entry(request(user("Hello")), status=0)]).total.calls == 0


@pytest.mark.parametrize("where", ["system", "message"])
def test_a_thread_reads_at_the_markers_that_it_was_sent(where):
    handbook = marked(text(prose("handbook", 8000)))
    first = request(user("Hello"), system=[handbook]) if where == "system" else request(user(handbook))
    log = [entry(first | {"thread": {"type": "create"}})]
    log += [entry(request(user("And?"), thread={"type": "continue", "previous_message_id": f"m{n}"})) for n in (0, 1)]
    log = [it | {"response": {"id": f"m{n}", "content": [text("Yes.")]}} for n, it in enumerate(log)]
    assert [read > 1900 for read in predicted_reads(replayed(log))] == [False, True, True]
