import json
import sys
from copy import deepcopy
from pathlib import Path

import pytest

from pytest_cachecheck import Command, InputError, assert_replay, place_breakpoints
from pytest_cachecheck.builders import Unsupported
from pytest_cachecheck.costs.bill import percent_change
from pytest_cachecheck.dialects import strip_markers
from pytest_cachecheck.replay import Options
from tests.replay.support import entry, log, mark_system, mark_system_and_final, replayed, with_clock
from tests.traffic import MARKER, assistant, conversation, marked, prose, request, text, user, with_final_marker

pytestmark = pytest.mark.usefixtures("repository")

# Far from the estimates, as real usage is.
USAGE = [(3, 0, 3000), (3, 3000, 420), (3, 3420, 170), (3, 3590, 333)]
RECORDED = [entry(body, usage) for body, usage in zip(conversation(4), USAGE, strict=True)]
TINY = conversation(4, system=[marked(text("Be brief."))])
UNPRICED = conversation(4, model="claude-next")


def gate(builder, *logs, **options):
    return replayed(*logs or [RECORDED], builder=builder, **{"max_cost_increase": 0} | options)


def automatic(request):
    return request | {"cache_control": MARKER}


def sorting_keys(request):
    return json.dumps(place_breakpoints(request), sort_keys=True)


@pytest.mark.parametrize(
    "traffic", [RECORDED, conversation(4), TINY, UNPRICED], ids=["usage", "bare", "tiny", "unpriced"]
)
class TestAnyRecording:
    @pytest.mark.parametrize("builder", [mark_system_and_final, place_breakpoints, automatic, sorting_keys])
    def test_an_equivalent_builder_passes(self, traffic, builder):
        result = gate(builder, traffic)
        assert (result.exit_code, result.comparison.first_worse) == (0, None)
        assert result.comparison.after.usage == result.comparison.before.usage

    @pytest.mark.parametrize(("builder", "why"), [(mark_system, "marke"), (with_clock, "system-changed")])
    def test_a_loss_fails_and_names_the_first_worse_request(self, traffic, builder, why):
        result = gate(builder, traffic, max_cost_increase=1)
        worse = result.report.findings[-1]
        assert (result.exit_code, worse.rule, worse.request, worse.line) == (1, "cost-increase", 1, 2)
        assert why in worse.message


def test_the_builder_gets_no_marker_and_all_the_content():
    seen = []
    gate(lambda request: seen.append(json.dumps(request)))
    assert len(seen) == 4
    assert not any("cache_control" in request for request in seen)
    assert prose("chat question 3") in seen[-1]


REMINDER = prose("reminder")


def reminding_in_every_question(request):
    for message in request["messages"][::2]:
        message["content"].append(text(REMINDER))


def reminding_in_the_last_text(request):
    request["messages"][-1]["content"][-1]["text"] += f"\n\n{REMINDER}"


def reminding_in_a_message_of_its_own(request):
    request["messages"].insert(0, user(text(REMINDER)))


def reminding_around_the_system_prompt(request):
    request["system"][0]["text"] = f"{REMINDER}\n{request['system'][0]['text']}\nBe brief."


@pytest.mark.parametrize(
    "remind",
    [
        reminding_in_every_question,
        reminding_in_the_last_text,
        reminding_in_a_message_of_its_own,
        reminding_around_the_system_prompt,
    ],
)
class TestABuilderThatAddsText:
    @staticmethod
    def builder(*steps):
        def build(request):
            request = deepcopy(request)
            for step in steps:
                step(request)
            return place_breakpoints(request)

        return build

    def recording(self, *steps):
        return [self.builder(*steps)(strip_markers(body)) for body in conversation(4)]

    def test_costs_the_same_on_its_own_recording(self, remind):
        result = gate(self.builder(remind), self.recording(remind), builder_adds=(REMINDER[:40], "Be brief."))
        assert (result.exit_code, result.comparison.after.usage) == (0, result.comparison.before.usage)

    @pytest.mark.parametrize("named", [(), ("other words",)])
    def test_has_no_verdict_while_the_application_may_be_adding_it_too(self, remind, named):
        truth = replayed(self.recording(remind, remind)).total.cost
        result = gate(self.builder(remind), self.recording(remind), builder_adds=named)
        assert (result.exit_code, "--builder-adds" in result.undecided) == (3, True)
        assert result.at_worst.after.cost == pytest.approx(truth, rel=0.01)

    def test_passes_if_it_is_within_the_limit_whoever_added_the_text(self, remind):
        assert gate(self.builder(remind), self.recording(remind), max_cost_increase=100).exit_code == 0

    def test_fails_on_a_recording_from_before_it_did(self, remind):
        assert gate(self.builder(remind), self.recording()).exit_code == 1

    def test_is_still_judged_on_its_markers(self, remind):
        def build(request):
            remind(request)
            mark_system(request)

        recorded = self.recording(remind)
        comparison = gate(build, recorded).comparison
        assert comparison.after.usage.prompt == comparison.before.usage.prompt
        assert comparison.after.usage.input > comparison.before.usage.input


def test_naming_one_text_excuses_no_other(cli):
    def build(request):
        request["system"] = [text("Be brief."), *request["system"], text(REMINDER)]
        return place_breakpoints(request)

    path = log(build(strip_markers(body)) for body in conversation(4))
    with pytest.raises(AssertionError, match=r"no verdict: the builder adds text .* by \+\d"):
        assert_replay(path, builder=build, max_cost_increase=1, builder_adds="Be brief")
    assert_replay(path, builder=build, max_cost_increase=1, builder_adds=REMINDER[:40])


def test_the_command_says_what_it_cannot_tell_and_takes_the_way_out(cli):
    path = log(place_breakpoints(body | {"system": [*body["system"], text(REMINDER)]}) for body in conversation(4))
    Path("reminding.py").write_text(
        "from pytest_cachecheck import place_breakpoints\n"
        f"def build(request): return place_breakpoints(request | {{'system': [*request['system'], {text(REMINDER)}]}})"
    )
    replay, limit = ("replay", path, "--builder=reminding:build"), "--max-cost-increase=1"
    assert "if the application does too, the change is +" in cli(*replay).out
    assert [cli(*replay, limit, *named).code for named in ((), ("--builder-adds", REMINDER[:40]))] == [3, 0]


class TestABuilderThatAddsATool:
    def builder(self, description="Keep a note.", *, first=False):
        def build(request):
            own, given = [{"name": "note", "description": description, "input_schema": {}}], request.get("tools", [])
            return place_breakpoints(request | {"tools": own + given if first else given + own})

        return build

    def recording(self, builder):
        return [builder(strip_markers(body)) for body in conversation(4)]

    @pytest.mark.parametrize("first", [False, True])
    def test_costs_the_same_on_its_own_recording(self, first):
        result = gate(self.builder(first=first), self.recording(self.builder(first=first)))
        assert (result.exit_code, result.comparison.after.usage) == (0, result.comparison.before.usage)

    def test_pays_for_a_longer_description_once(self):
        longer = self.builder("Keep a note. " * 400)
        result = gate(longer, self.recording(self.builder()))
        assert result.exit_code == 1
        assert result.comparison.after.cost == pytest.approx(replayed(self.recording(longer)).total.cost, rel=0.01)

    def test_pays_for_repeating_the_tools_that_it_is_given(self):
        recording = self.recording(self.builder("Keep a note. " * 400))
        assert gate(lambda it: place_breakpoints(it | {"tools": it["tools"] * 2}), recording).exit_code == 1


def test_a_builder_that_repeats_what_it_is_given_fails():
    assert gate(lambda request: place_breakpoints(request | {"system": request["system"] * 2})).exit_code == 1


def span(**counts):
    usage = {f"gen_ai.usage.{name}.input_tokens": tokens for name, tokens in counts.items()}
    attributes = {"gen_ai.request.model": "claude-sonnet-4-6", "gen_ai.usage.input_tokens": 9000, **usage}
    return {"trace_id": "a", "attributes": attributes}


@pytest.mark.parametrize(
    ("spans", "exit_code"),
    [
        ([span(), span()], 3),
        ([span(cache_read=0), span(cache_read=0)], 1),
        ([span(), span(cache_read=100)], 1),
        ([span(), span(cache_read=8900), span(cache_read=8900)], 0),
    ],
    ids=["never counted", "counted as zero", "zeros left out", "zeros left out, and healthy"],
)
def test_the_hit_ratio_is_judged_only_if_some_row_counts_the_cache(spans, exit_code):
    assert replayed(spans, min_hit_ratio=0.5).exit_code == exit_code


UNMARKED_IS_MEANT = {"ignore": ["final-message-unmarked"]}


def test_a_new_error_fails_however_small_the_sum():
    result = gate(mark_system, max_cost_increase=1000)
    assert result.failures == ["today's builder brings an error that the recording lacks: final-message-unmarked"]
    unmarked = [strip_markers(body) for body in conversation(4)]
    for body in unmarked:
        body["system"] = [marked(body["system"][0])]
    assert gate(mark_system, unmarked, max_cost_increase=0).exit_code == 0


def test_the_thresholds_are_limits():
    comparison = gate(mark_system).comparison
    increase, ratio = (
        percent_change(comparison.gated_before.cost, comparison.gated_after.cost),
        comparison.after.usage.hit_ratio,
    )
    assert [
        gate(mark_system, max_cost_increase=increase + step, settings=UNMARKED_IS_MEANT).exit_code
        for step in (-0.01, 0.01)
    ] == [1, 0]
    on_ratio = [gate(mark_system, max_cost_increase=None, min_hit_ratio=ratio + step) for step in (0, 0.001)]
    assert [result.exit_code for result in on_ratio] == [0, 1]


def test_without_a_builder_the_hit_ratio_is_the_recorded_one():
    assert [replayed(RECORDED, min_hit_ratio=ratio).exit_code for ratio in (0.71, 0.72)] == [0, 1]


def test_findings_alone_fail_nothing():
    result = gate(mark_system, max_cost_increase=None)
    assert result.report.errors
    assert result.exit_code == 0


def test_a_longer_ttl_that_buys_nothing_fails():
    result = gate(lambda request: place_breakpoints(request, ttl="1h"))
    assert (result.exit_code, result.comparison.first_worse.request) == (1, 0)


def test_minimum_sizes_can_be_kept():
    assert gate(mark_system, TINY).comparison.minimums_lifted
    assert gate(mark_system, TINY, settings={"check-minimum-size": True} | UNMARKED_IS_MEANT).exit_code == 0


def test_markers_on_small_one_shot_calls_cost_nothing():
    assert gate(place_breakpoints, [{"model": "claude-sonnet-4-6", "messages": [user("Hi")]}]).exit_code == 0


def test_a_mock_s_usage_does_not_hide_a_loss():
    assert gate(mark_system, [entry(body, (10, 0, 0)) for body in conversation(4)], max_cost_increase=10).exit_code == 1


def test_a_recording_without_reuse_cannot_vouch_for_lost_markers():
    one_shot = conversation(1)
    assert gate(place_breakpoints, one_shot).exit_code == 0
    assert gate(mark_system, one_shot).exit_code == 3


def two_turns(builder, second_builder=None):
    """A short question, and then a long one, whose write costs more than reading the first saves."""
    first = [user(prose("question", 2000))]
    second = [*first, assistant("Go on."), user(prose("report", 40_000))]
    bodies = [deepcopy(request(*history, system=[text(prose("system", 8000))])) for history in (first, second)]
    builder(bodies[0])
    (second_builder or builder)(bodies[1])
    return bodies


def test_an_unread_last_write_does_not_pay_for_a_lost_marker(cli):
    result = gate(mark_system, two_turns(mark_system_and_final))
    assert result.comparison.after.cost < result.comparison.before.cost
    assert (result.exit_code, result.comparison.first_worse.request) == (1, 1)
    done = cli("replay", "log0.jsonl", "--builder", "tests.replay.support:mark_system", "--max-cost-increase", "0")
    assert "the cost gate weighs +" in done.out


def test_an_unread_last_write_does_not_fail_an_added_marker():
    result = gate(mark_system_and_final, two_turns(mark_system))
    assert result.comparison.after.cost > result.comparison.before.cost
    assert result.exit_code == 0


def test_a_last_write_that_was_seen_to_expire_is_a_real_cost():
    first, second = two_turns(mark_system_and_final)
    later = entry(request(user("Hi"), system=[text("Be brief.")]), at=1000)
    assert gate(mark_system, [entry(first, at=0), entry(second, at=10), later]).exit_code == 0


def test_a_history_that_only_the_last_request_marks_gives_no_verdict():
    assert gate(mark_system, two_turns(mark_system, mark_system_and_final)).exit_code == 3


def test_no_longer_marking_one_shot_questions_is_a_real_saving():
    system = [marked(text(prose("system", 8000)))]
    questions = [with_final_marker(request(user(prose(seed, 2000)), system=system)) for seed in range(4)]
    assert gate(mark_system, questions, max_cost_increase=-1).exit_code == 0


def test_a_tiny_one_shot_recording_cannot_vouch_either():
    assert gate(mark_system, TINY[:1]).exit_code == 3


def test_a_policy_beside_a_builder_is_shown():
    assert gate(place_breakpoints, policy="none").what_ifs.policies["none"].calls == 4


def test_one_shot_recordings_do_not_pay_for_a_loss_in_another():
    one_shot = [with_final_marker(conversation(1)[0] | {"messages": [user(prose("report", 200_000))]})]
    result = gate(mark_system, one_shot, RECORDED)
    assert result.comparison.after.cost < result.comparison.before.cost
    assert result.exit_code == 1


def test_a_verdict_that_depends_on_an_unknown_price_is_withheld():
    result = gate(mark_system, conversation(12, model="claude-next"), max_cost_increase=135, settings=UNMARKED_IS_MEANT)
    assert result.exit_code == 3
    assert "[tool.cachecheck.models]" in result.undecided


@pytest.mark.parametrize("joined", [False, True])
def test_fixed_text_that_the_recording_already_has_is_not_paid_twice(joined):
    preamble = prose("preamble", 2000)

    def builder(request):
        first, *rest = request["system"]
        request["system"] = [text(preamble + first["text"]), *rest] if joined else [text(preamble), first, *rest]
        return place_breakpoints(request)

    assert gate(builder, [builder(body) for body in conversation(4)], builder_adds=(preamble[:40],)).exit_code == 0
    assert gate(builder, conversation(4)).exit_code == 1


def test_a_builder_that_raises_fails_and_is_not_asked_again():
    asked = []

    def builder(request):
        asked.append(request)
        raise KeyError

    result = gate(builder, RECORDED, RECORDED, max_cost_increase=None)
    assert (result.exit_code, len(asked), result.report.findings[-1].rule) == (1, 1, "builder-failed")


def test_a_builder_that_returns_no_request_fails():
    assert gate(lambda request: {"ok": True}).exit_code == 1


def test_a_builder_that_supports_nothing_checks_nothing():
    def builder(request):
        raise Unsupported("never")

    assert gate(builder).exit_code == 3


def test_an_unsupported_request_is_left_out_of_both_sides():
    def builder(request):
        if len(request["messages"]) == 3:
            raise Unsupported("not this one")
        return place_breakpoints(request)

    result = gate(builder)
    assert (result.exit_code, result.comparison.before.calls, result.comparison.after.calls) == (0, 3, 3)
    assert result.report.not_judged["a request that the builder does not support"] == 1


def test_a_rejection_fails_without_any_threshold_even_if_its_rule_is_ignored():
    def builder(request):
        for message in request["messages"]:
            message["content"][0]["cache_control"] = MARKER

    result = gate(builder, max_cost_increase=None, settings={"ignore": ["too-many-breakpoints"]})
    assert result.failures == ["with today's builder, the provider would reject 2 requests"]


def test_an_invalid_block_in_the_recording_is_not_the_builder_s_fault():
    traffic = [body | {"messages": [user({"type": "text"}), *body["messages"]]} for body in conversation(3)]
    result = gate(mark_system_and_final, traffic)
    assert "invalid-block" in [finding.rule for finding in result.report.errors]
    assert result.exit_code == 0


def test_mending_a_rejected_request_is_no_new_expense():
    traffic = conversation(3, system=[marked(text(prose(part, 2000))) for part in range(4)])
    assert gate(mark_system_and_final, traffic).exit_code == 0


@pytest.mark.parametrize(
    "options",
    [
        {"max_cost_increase": 5},
        {"max_cost_increase": 5, "policy": "all"},
        {"max_cost_increase": float("nan"), "policy": "none"},
        {"min_hit_ratio": 70},
        {"min_hit_ratio": float("nan")},
        {"policy": "roling"},
    ],
    ids=str,
)
def test_options_that_could_not_gate_are_refused(options):
    with pytest.raises(InputError):
        Options(**options)


@pytest.mark.parametrize(("marker", "code"), [("cache_control", 0), ("metadata", 1)])
def test_a_command_is_gated(cli, marker, code):
    harness = f"""
import json, sys
for line in sys.stdin:
    asked = json.loads(line)
    print(json.dumps({{"id": asked["id"], "body": asked["request"] | {{"{marker}": {MARKER}}}}}), flush=True)
"""
    assert gate(Command([sys.executable, "-c", harness])).exit_code == code
    assert cli("replay", log(RECORDED), "--max-cost-increase", "5%", "--", sys.executable, "-c", harness).code == code


def test_the_gate_is_one_assertion():
    path = log(RECORDED)
    assert assert_replay(path, builder=place_breakpoints, max_cost_increase=0).comparison.after.calls == 4
    with pytest.raises(AssertionError, match="request 2 is the first that got worse"):
        assert_replay(path, builder=mark_system, max_cost_increase=0)
