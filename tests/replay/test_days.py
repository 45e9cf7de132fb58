"""A day of production: split over files, sampled, without its bodies, and with a fault that begins in the middle."""

import gzip
import json
import random
import re
from datetime import datetime
from pathlib import Path

import pytest

from pytest_cachecheck.engine import file_groups
from tests.faults import wires
from tests.faults.billing import Claude
from tests.faults.logs import START, clock, line, said, words
from tests.faults.services import PLATFORMS, RULE_OF, Service, claude_usage
from tests.traffic import MODEL, tool

RULES = words("rules", 3000)


def write(entries, name="log.jsonl"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    text = "".join(json.dumps(entry) + "\n" for entry in entries).encode()
    Path(name).write_bytes(gzip.compress(text) if name.endswith(".gz") else text)
    return name


def answered(lines):
    """Entries with the usage that a provider would have given, and their bill."""
    provider, entries, bill = Claude(), [], 0
    for number, (body, log) in enumerate(sorted(lines, key=lambda pair: pair[1]["time"])):
        counts = provider.send(body, log["time"])
        bill += provider.dollars(counts)
        response = {"id": f"msg_{number}", "usage": claude_usage(counts) | {"output_tokens": 90}}
        entries.append(wires.api(body).entry(**log, status=200, response=response))
    return entries, bill


def chats(users=12, *, apart=100, pace=30, turns=7, system=lambda at: RULES, log=lambda user, at: {}, **options):
    moments = [(user, turn, user * apart + turn * pace) for user in range(users) for turn in range(1, turns + 1)]
    return [
        line(system(at), said(user, turn, 600), at, log={"session": f"u{user}"} | log(user, at), **options)
        for user, turn, at in moments
    ]


def replayed(cli, *arguments):
    return cli("replay", *arguments, "--format", "json").json


def fixes(result):
    return {row["rule"]: row["dollars"] for row in result["account"] if row["kind"] == "fix"}


def verdict_and_prices(result):
    found = [(it["rule"], it["severity"], it["began"], it["also"], it["saves"]) for it in result["findings"]]
    return found, [(row["kind"], row["rule"], round(row["dollars"], 6)) for row in result["account"]]


def split(entries, rng):
    """By pod or by period or by call, with files that repeat others' lines, are compressed, or are out of order."""
    pods, period = rng.randint(1, 5), rng.choice([1, 7, 1000])
    files = {}
    for number, entry in enumerate(entries):
        files.setdefault((rng.randrange(pods), number // period), []).append(entry)
    for (pod, part), own in files.items():
        own += rng.sample(entries, 3) if period > 1 and rng.random() < 0.3 else []
        own = rng.sample(own, len(own)) if rng.random() < 0.3 else own
        name = f"logs/pod-{pod}/app.log.{1000 - part}"
        write(own, name + rng.choice(["", "", ".gz"]))
        if rng.random() < 0.1:
            write(own, f"{name}.1")


@pytest.mark.parametrize("with_bodies", [True, False])
@pytest.mark.parametrize("seed", range(16))
def test_no_way_of_splitting_rotating_or_copying_a_log_changes_a_finding_or_a_price(
    cli, monkeypatch, seed, with_bodies
):
    rng = random.Random(seed)
    faults = rng.sample(sorted(RULE_OF), 2)
    lines = Service(PLATFORMS["api"], seed, frozenset(faults)).requests(frozenset(faults))
    # Each user keeps to a fraction of a second of their own.
    entries, _ = answered((body, {"time": START + at, "session": f"{at % 1:.4f}"}) for at, body in lines)
    entries = entries if with_bodies else without_bodies(entries)
    split(entries, rng)
    monkeypatch.setattr(file_groups, "MB", rng.choice([0, 20_000, 1 << 20]))
    monkeypatch.setattr(file_groups, "_MOST_OPEN_FILES", 3)
    whole = replayed(cli, write(entries))
    assert whole["findings"] or not with_bodies
    assert verdict_and_prices(replayed(cli, "logs")) == verdict_and_prices(whole)


def test_a_finding_is_in_the_file_of_its_first_request_and_names_the_other(cli):
    entries, _ = answered(chats(1, system=lambda at: f"{clock(at)} {RULES}"))
    write(entries[::2], "logs/a.jsonl"), write(entries[1::2], "logs/b.jsonl")
    [finding] = cli("check", "logs", "--format", "json").json["findings"]
    assert (finding["file"], finding["line"]) == ("logs/b.jsonl", 1)
    assert "request 1 is in logs/a.jsonl, line 1" in finding["details"]


def test_a_pipe_is_merged_and_counted_once_like_a_file(cli, monkeypatch):
    entries, _ = answered(chats(2))
    with Path(write(entries[3:], "piped")).open() as pipe:
        monkeypatch.setattr("sys.stdin", pipe)
        result = replayed(cli, write(entries[:5]), "-")
    assert verdict_and_prices(result) == verdict_and_prices(replayed(cli, write(entries)))


@pytest.mark.parametrize("kind", ["untimed", "the fake provider's", "the setting's"])
def test_what_is_no_log_of_production_stands_alone(cli, kind):
    for name in "ab":
        entry = wires.api(line(RULES, said(name, 1))[0]).entry(time=START + ord(name))
        changes = {"untimed": {"time": None}, "the fake provider's": {"answered_by": "fake"}}
        write([entry | changes.get(kind, {})], f"logs/{name}.jsonl")
    Path("pyproject.toml").write_text('[tool.cachecheck]\ncassettes = ["logs"]' * (kind == "the setting's"))
    assert replayed(cli, "logs")["total"]["cache_read"] == 0
    assert replayed(cli, "logs", "--shared-cache")["total"]["cache_read"] > 0


def test_each_file_keeps_its_own_choice_of_rules(cli):
    for name in "ab":
        lines = chats(
            1, system=lambda at, name=name: f"{clock(at)} {words(name, 2000)}", log=lambda *_: {"session": None}
        )
        write([wires.api(body).entry(**log) for body, log in lines], f"logs/{name}.jsonl")
    Path("pyproject.toml").write_text('[tool.cachecheck.per-path."logs/a.jsonl"]\nignore = ["system-changed"]')
    assert "logs/a.jsonl" not in {it["file"] for it in cli("check", "logs", "--format", "json").json["findings"]}


@pytest.mark.parametrize("shown", ["usage", "bodies", "both"])
@pytest.mark.parametrize("share", [0.5, 0.2, 0.05])
@pytest.mark.parametrize("seed", range(3))
def test_a_sampled_log_of_a_healthy_service_has_no_error(cli, seed, share, shown):
    rng = random.Random(seed)
    named = {} if seed else {"session": None}
    entries, _ = answered(chats(80, apart=rng.choice([20, 200]), pace=rng.choice([30, 200]), log=lambda *_: named))
    entries = [entry for entry in entries if rng.random() < share]
    if shown != "both":
        entries = without_bodies(entries) if shown == "usage" else [it | {"response": None} for it in entries]
    result = replayed(cli, write(entries))
    assert [it["rule"] for it in result["findings"] if it["severity"] == "error"] == []
    assert shown == "usage" or any("sampled" in note for note in result["notes"])


def test_a_whole_log_that_opens_among_conversations_is_not_called_sampled(cli):
    entries, _ = answered(chats(40, apart=20))
    assert "sampled" not in cli("replay", write(entries[40:])).out


def without_bodies(entries, *, sessions=True):
    kept = [{key: it[key] for key in it.keys() - {"url", "body"}} | {"model": MODEL} for it in entries]
    return kept if sessions else [it | {"session": None} for it in kept]


FROM_USAGE = {
    "cache-missed": ({"system": lambda at: f"{RULES[:6000]} {clock(at)} {RULES[6000:]}"}, {"turns": 7}),
    "final-message-unmarked": ({"marker": None}, {}),
    "cache-expired": ({"pace": 450}, {"pace": 450, "ttl": "1h"}),
}


@pytest.mark.parametrize("rule", FROM_USAGE)
def test_usage_alone_prices_a_fault_in_conversations(cli, rule):
    (faulty, bill), (mended, less) = (answered(chats(**options)) for options in FROM_USAGE[rule])
    result = replayed(cli, write(without_bodies(faulty)))
    assert [(it["severity"], it["rule"]) for it in result["findings"]] == [("error", rule)]
    # Counts cannot show that conversations could share their first turn's start too.
    assert 0.88 * (bill - less) < fixes(result)[rule] < 1.05 * (bill - less)
    assert {row["kind"]: row["dollars"] for row in result["account"]}["unexplained"] == pytest.approx(0, abs=1e-6)
    assert replayed(cli, write(without_bodies(mended)))["findings"] == []


@pytest.mark.parametrize(("pace", "code", "found"), [(30, 3, "no findings"), (450, 1, "1 error")])
def test_check_says_that_it_had_only_usage(cli, pace, code, found):
    result = cli("check", write(without_bodies(answered(chats(pace=pace))[0])))
    assert (result.code, f"only the usage of 84 calls in 1 file: {found}" in result.out) == (code, True)


def one_shots(**options):
    return chats(30, turns=1, **options)


def test_usage_alone_shows_writes_that_are_never_read(cli):
    faulty, bill = answered(one_shots(system=lambda at: f"{clock(at)} {RULES}"))
    assert fixes(replayed(cli, write(without_bodies(faulty)))) == {
        "write-never-read": pytest.approx(bill / 5, rel=0.01)
    }


def test_usage_alone_warns_of_large_prompts_that_never_use_the_cache(cli):
    faulty, _ = answered(one_shots(marker=None, system_marker=None))
    [finding] = replayed(cli, write(without_bodies(faulty, sessions=False)))["findings"]
    assert (finding["severity"], finding["rule"]) == ("warning", "shared-prefix-uncached")


def test_usage_alone_prices_an_hour_for_what_calls_share(cli):
    def calls(ttl):
        bodies = [line(RULES, said(n, 1), 900 * (n // 3) + n, marker=None, ttl=ttl) for n in range(60)]
        return answered(bodies)

    (faulty, bill), (_, less) = calls(None), calls("1h")
    assert fixes(replayed(cli, write(without_bodies(faulty)))) == {
        "cache-expired": pytest.approx(bill - less, rel=0.05)
    }


@pytest.mark.parametrize("sessions", [True, False])
@pytest.mark.parametrize("seed", range(6))
def test_usage_alone_of_healthy_services_has_no_finding(cli, seed, sessions):
    rng = random.Random(seed)
    passages = [
        line(RULES, [words((seed, n), rng.randint(1000, 5000))], 9 * n, marker=None, log={"session": f"p{n % 4}"})
        for n in range(60)
    ]
    named = [(body, log | {"service": "search"}) for body, log in passages] if seed % 2 else passages
    entries, _ = answered(chats(30, apart=rng.choice([3, 40, 200]), pace=rng.choice([10, 60, 200])) + named)
    assert replayed(cli, write(without_bodies(entries, sessions=sessions)))["findings"] == []


def transcript(*calls):
    """Each call is what it read, what it wrote, and the provider's reason for a miss."""
    for number, (read, written, *reason) in enumerate(calls):
        counts = {"input_tokens": 2, "cache_read_input_tokens": read, "cache_creation_input_tokens": written}
        diagnostics = {"cache_miss_reason": {"type": reason[0]}} if reason else None
        message = {"id": f"msg_{number}", "model": MODEL, "usage": counts, "diagnostics": diagnostics}
        yield {"type": "assistant", "sessionId": "s", "timestamp": START + number, "message": message}


@pytest.mark.parametrize(
    ("reason", "rule"),
    [
        ("tools_changed", "tools-changed"),
        ("system_changed", "system-changed"),
        ("messages_changed", "history-changed"),
        ("model_changed", "model-changed"),
        ("unavailable", "cache-missed"),
    ],
)
def test_the_providers_own_reason_names_the_rule(cli, reason, rule):
    result = replayed(cli, write(transcript((0, 50_000), (50_000, 500), (0, 51_000, reason), (51_000, 300))))
    assert fixes(result) == {rule: pytest.approx(50_500 * (3.75 - 0.3) / 1e6)}
    assert [(it["line"], it["tokens"], it["idle"]) for it in result["collapses"]] == [(3, 50_500, 1)]


def test_a_compaction_that_the_log_announces_is_a_one_off(cli):
    entries = list(transcript(*[(0, 50_000), (50_000, 500), (9000, 4000), (13_000, 300)]))
    entries.insert(2, {"type": "system", "subtype": "compact_boundary", "sessionId": "s", "timestamp": START + 2})
    result = replayed(cli, write(entries))
    assert result["findings"] == []
    assert {row["kind"]: row["dollars"] for row in result["account"]}["one-off"] == pytest.approx(4000 * 3.45 / 1e6)


@pytest.mark.parametrize("is_faulty", [False, True])
def test_a_body_without_its_system_prompt_is_judged_by_its_usage(cli, is_faulty):
    entries, _ = answered(chats(system=lambda at: f"{clock(at * is_faulty)} {words('long', 12_000)}"))
    result = replayed(cli, write(it | {"body": wires.without(it["body"], "system")} for it in entries))
    assert sum(result["summary"]["not_judged"].values()) == len(entries)
    assert [it["rule"] for it in result["findings"]] == ["cache-missed"] * is_faulty


def a_day(broken, *, until=86_400, fields=lambda is_new: {"version": "v2" if is_new else "v1"}):
    """Two services. At two hours, a release puts a clock in those that are broken."""

    def service(name, users):
        def system(at):
            return f"{clock(at)} " * (name in broken and 7200 <= at < until) + words(name, 3000)

        def log(user, at):
            return {"service": name, "session": f"{name}{user}", "pod": f"pod-{user % 3}"} | fields(at >= 7200)

        return chats(users, apart=14_400 // users, turns=5, system=system, log=log, tools=[tool(name)])

    return answered(service("sales", 60) + service("support", 72))


@pytest.mark.parametrize("with_bodies", [True, False])
def test_a_regression_says_when_it_began_what_changed_and_what_it_costs_a_day(cli, with_bodies):
    (entries, bill), (_, less) = a_day(["sales"]), a_day([])
    [finding] = replayed(cli, write(entries if with_bodies else without_bodies(entries)))["findings"]
    assert 7200 <= datetime.fromisoformat(finding["began"]).timestamp() - START <= 7300
    expected = r"sales, since 10:0[01] UTC on 15 January, when `version` became v2: hit ratio \d\d% to 0%, \$(.*) a day"
    assert float(re.fullmatch(expected, finding["details"][0])[1]) == pytest.approx(12 * (bill - less), rel=0.2)


@pytest.mark.parametrize(
    "fields",
    [lambda new: {"version": new, "region": "eu" if new else "us"}, lambda new: {"api_key": f"sk-{new}"}, lambda _: {}],
    ids=["two", "a credential", "none"],
)
def test_no_field_is_named_unless_exactly_one_that_may_be_shown_changed(cli, fields):
    [finding] = replayed(cli, write(a_day(["sales"], fields=fields)[0]))["findings"]
    assert re.match(r"sales, since [^`]*January: hit ratio", finding["details"][0])


def test_a_fault_that_was_rolled_back_has_an_end_and_no_daily_cost(cli):
    [finding] = replayed(cli, write(a_day(["sales"], until=10_000)[0]))["findings"]
    assert re.fullmatch(
        r"sales, from 10:0.* until 10:4\d UTC on 15 January: hit ratio \d+% to 0%", finding["details"][0]
    )


def test_an_agent_is_called_by_the_logs_own_field_or_by_its_model_and_tools(cli):
    entries, _ = a_day([])
    assert {it["name"] for it in replayed(cli, write(entries))["groups"]} == {"sales", "support"}
    groups = replayed(cli, write(it | {"service": None} for it in entries))["groups"]
    assert [re.sub(r"\(\w{8}\)", "(digest)", it["name"]) for it in groups] == [f"{MODEL} with 1 tool (digest)"] * 2


def test_a_minimum_holds_for_each_group_of_several_fields(cli):
    path = write(a_day(["sales"])[0])
    assert cli("replay", path, "--min-hit-ratio", "0.3", "--by", "service").code == 0
    done = cli("replay", path, "--min-hit-ratio", "0.3", "--by", "service", "--by", "version", "--format", "json")
    assert (done.code, done.json["failures"]) == (1, ["the hit ratio of sales, v2 is 0.0%, below the minimum of 30%"])
    assert cli("replay", path, "--by", "service", "--by", "verison").code == 2


def test_policies_are_given_by_agent_and_details_only_when_asked_for(cli):
    slow = chats(pace=450, system=lambda _: words("slow", 3000), log=lambda *_: {"service": "slow", "session": None})
    path = write(answered(slow + chats(log=lambda *_: {"service": "quick"}))[0])
    groups = {it["name"]: it["what_if"]["recommended"] for it in replayed(cli, path, "--policy", "all")["groups"]}
    assert (groups["slow"], groups["quick"]) == ("one-hour", None)
    plain, detailed = (cli("replay", path, *more).out for more in (["--html", "page.html"], ["--details"]))
    assert ("policy" in plain, "log.jsonl #1" in plain, "log.jsonl #1" in detailed) == (False, False, True)


@pytest.mark.parametrize("command", ["check", "replay"])
def test_yesterdays_baseline_admits_yesterdays_fault_and_not_the_same_in_another_service(cli, command):
    def verdict(day, broken, *more):
        log = Path(write(a_day(broken)[0], f"logs/{day}.jsonl"))
        done = cli(command, "logs", "--baseline", "known.json", *more)
        log.unlink()
        return done.code

    assert verdict(1, ["sales"], "--update-baseline") == 0
    assert [it["file"] for it in json.loads(Path("known.json").read_text())["findings"]] == ["logs"]
    assert [verdict(2, broken) for broken in (["sales"], [], ["support"], ["sales", "support"])] == [0, 0, 1, 1]


@pytest.mark.parametrize("path", ["logs", "logs/1.jsonl"])
def test_an_entry_that_names_a_logs_file_still_admits_its_finding(cli, path):
    write(a_day(["sales"])[0], "logs/1.jsonl")
    known = {"file": "logs/1.jsonl", "rule": "system-changed", "fault": "clock", "severity": "error", "count": 1}
    Path("known.json").write_text(json.dumps({"version": 2, "findings": [known]}))
    done = cli("check", path, "--baseline", "known.json")
    assert (done.code, "stale" in done.out) == (0, False)


@pytest.mark.parametrize("piped", [False, True])
def test_a_late_call_without_usage_is_billed_alike_in_text_and_in_json(cli, monkeypatch, piped):
    entries, _ = answered(chats(3))
    entries[-1]["response"] = None
    total = replayed(cli, write(entries))["total"]
    with Path("log.jsonl").open() as pipe:
        monkeypatch.setattr("sys.stdin", pipe)
        assert f"~{total['cache_read']:,}" in cli("replay", "-" if piped else "log.jsonl").out
