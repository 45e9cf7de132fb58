"""Damaged and hostile files end in an InputError, after whatever was good in them."""

import gzip
import json
import random
import re
import zlib

import brotli
import pytest
import yaml
import zstandard
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pytest_cachecheck.jsonio import MAX_DEPTH, loads
from pytest_cachecheck.readers import limits
from pytest_cachecheck.readers.damage import NotARecording
from tests.readers.recorders import (
    EXPECTED,
    RECORDINGS,
    body,
    cassette,
    entry,
    essence,
    har_entry,
    httprr,
    interaction,
    lines,
    salvage,
    save,
    stub,
    text,
)
from tests.readers.services import USAGE_LOGS, bedrock, litellm, otlp

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=300, suppress_health_check=list(HealthCheck)
)


@pytest.mark.parametrize(
    "name", ["log.jsonl", "array.json", "pretty-array.json", "vcrpy.json", "browser.har", "vcrpy.yaml"]
)
def test_a_file_cut_off_in_its_last_request_gives_the_others(tmp_path, name):
    data = RECORDINGS[name][: RECORDINGS[name].rindex("max_tokens")]
    found, error = salvage(save(tmp_path, name, data), named=False)
    assert essence(found) == EXPECTED[:2]
    assert error.line == data.count("\n") + 1


@pytest.mark.parametrize("cut_before", ["    method:", "  response:", "    status:"])
def test_yaml_that_is_still_valid_after_the_cut(tmp_path, cut_before):
    data = RECORDINGS["vcrpy.yaml"]
    _, error = salvage(save(tmp_path, "a.yaml", data[: data.rindex(cut_before)]))
    assert "cut off" in error.message


def test_parallel_lists_cut_off_before_the_responses(tmp_path):
    found, error = salvage(save(tmp_path, "a.yaml", RECORDINGS["parallel.yaml"].partition("responses:")[0]))
    assert len(found) == 3
    assert "cut off" in error.message


def test_a_log_whose_first_line_lost_its_start(tmp_path):
    found, error = salvage(save(tmp_path, "a.jsonl", RECORDINGS["log.jsonl"][20:]), named=False)
    assert (essence(found), error.line) == (EXPECTED[1:], 1)


def test_gzip_that_is_cut_off_gives_the_good_lines(tmp_path):
    data = gzip.compress(RECORDINGS["log.jsonl"].encode(), compresslevel=0)[:-40]
    found, error = salvage(save(tmp_path, "a.jsonl.gz", data))
    assert (essence(found), error.line) == (EXPECTED[:2], 3)
    assert "gzip" in error.message


def test_text_after_a_json_cassette_is_not_ignored(tmp_path):
    found, error = salvage(save(tmp_path, "a.har", RECORDINGS["browser.har"] * 2))
    assert len(found) == 3
    assert "more text follows" in error.message


def test_reading_gives_up_on_endless_damage(tmp_path):
    _, error = salvage(save(tmp_path, "a.jsonl", lines(entry()) + "x\n" * 5000))
    assert f"gave up after {limits.BAD_ENTRIES}" in error.message


DEEP = "[" * 200_000 + "]" * 200_000


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.jsonl", f'{{"model": "m", "messages": {DEEP}}}'),
        ("a.json", f'[{{"model": "m", "messages": {DEEP}}}]'),
        ("a.yaml", f"interactions:\n- request: {DEEP}"),
        ("a.yaml", "interactions:\n" + "- " * 200_000),
    ],
    ids=["lines", "array", "flow", "block"],
)
def test_deep_nesting(tmp_path, name, data):
    assert re.search("nested deeper|nesting depth", salvage(save(tmp_path, name, data))[1].message)


def test_aliases_that_explode(tmp_path):
    laughs = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(20))
    assert "aliases expand" in salvage(save(tmp_path, "a.yaml", laughs + RECORDINGS["vcrpy.yaml"]))[1].message


def test_an_alias_to_itself(tmp_path):
    assert "no finished anchor" in salvage(save(tmp_path, "a.yaml", "interactions:\n- &a {request: *a}"))[1].message


LARGE = body() | {"system": "x" * 3 * limits.MB}


@pytest.mark.parametrize(
    "write",
    [
        lambda: lines(entry(), entry(body=LARGE)),
        lambda: text([entry(), entry(body=LARGE)], indent=1),
        lambda: cassette(interaction(), interaction(0, {"body": "LARGE"})).replace("LARGE", LARGE["system"]),
        lambda: cassette(interaction(), interaction(0, {"body": "MANY"})).replace("MANY", str([0] * 20_000)),
        lambda: cassette(interaction(), interaction(0, {"body": gzip.compress(text(LARGE).encode())})),
        lambda: cassette(
            interaction(), interaction(0, None, {"body": {"string": gzip.compress(text(LARGE).encode())}})
        ),
    ],
    ids=["line", "array item", "scalar", "nodes", "gzipped request", "gzipped response"],
)
def test_an_entry_past_the_limit(tmp_path, monkeypatch, write):
    monkeypatch.setattr(limits, "ENTRY_BYTES", limits.MB)
    found, error = salvage(save(tmp_path, "recording", write()))
    assert len(found) == 1
    assert "larger than the limit" in error.message
    assert error.line > 1


def test_the_entry_limit_does_not_apply_to_a_whole_file_on_one_line(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ENTRY_BYTES", 2000)
    found, error = salvage(save(tmp_path, "a.har", text({"log": {"entries": [har_entry()] * 50}})))
    assert (len(found), error) == (50, None)


def test_a_gzip_bomb_is_refused_before_anything_is_checked_and_a_large_log_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "INFLATED_BYTES", limits.MB)
    found, error = salvage(save(tmp_path, "a.jsonl.gz", gzip.compress(lines(body()).encode() * 100_000)), named=False)
    assert found == []
    assert "decompresses to more" in error.message
    large = body() | {"system": random.Random(0).randbytes(limits.MB).hex()}
    found, error = salvage(save(tmp_path, "b.jsonl.gz", gzip.compress(lines(large, large).encode(), compresslevel=1)))
    assert (len(found), error) == (2, None)


@seeded
@given(name=st.sampled_from(sorted(RECORDINGS)), data=st.data())
def test_no_corruption_gives_anything_but_an_input_error(tmp_path, name, data):
    clean = RECORDINGS[name].encode()
    start = data.draw(st.integers(0, len(clean)))
    noise = st.binary(max_size=4) | st.sampled_from(
        [b"&a ", b"*a", b"!!int ", b"? ", b"\n", b'"', b"[", b"{", b"\n---\n"]
    )
    damaged = clean[:start] + data.draw(noise) + clean[start + data.draw(st.sampled_from([0, 1, 30, 10**6])) :]
    path = save(tmp_path, name, damaged)
    _, error = salvage(path)
    assert error is None or error.file == str(path)


@seeded
@given(name=st.sampled_from([name for name in RECORDINGS if name.endswith((".har", "array.json"))]), data=st.data())
def test_no_cut_in_a_json_document_goes_unnoticed(tmp_path, name, data):
    cut = RECORDINGS[name][: data.draw(st.integers(60, len(RECORDINGS[name]) - 1))]
    found, error = salvage(save(tmp_path, name, cut), named=False)
    assert essence(found) == EXPECTED[: len(found)]
    assert error is not None
    assert not isinstance(error, NotARecording)


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


@pytest.mark.parametrize("name", ["array.json", "browser.har", "polly.har", "parsed.yaml", "parallel.yaml", "ruby.yml"])
def test_a_wrong_type_anywhere_loses_no_request_silently(tmp_path, name):
    is_json = name.endswith((".json", ".har"))
    document = (
        json.loads(RECORDINGS[name]) if is_json else yaml.safe_load(RECORDINGS[name].replace("!binary", "!!binary"))
    )
    dump = (
        json.dumps if is_json else lambda value: yaml.dump(value, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper))
    )
    for parent, key in list(slots(document))[:45]:
        right = parent[key]
        for parent[key] in (None, True, -1.5, "x", [[]], {"x": {}}):
            found, error = salvage(save(tmp_path, name, dump(document)))
            assert error or len(found) == 3, (key, parent[key])
        parent[key] = right


ENTRIES = {
    **{name: json.loads(USAGE_LOGS[name].splitlines()[-2]) for name in ("transcript.jsonl", "old-spend.jsonl")},
    **{name: json.loads(RECORDINGS[name].split("\n")[0]) for name in ("claude-trace.jsonl", "req-llm.jsonl")},
    **{name: json.loads(RECORDINGS[name]) for name in ("nock.json", "wiremock.json", "braintrust.json")},
    "otlp": otlp(0),
    "litellm": litellm(call_type="anthropic_messages"),
    "bedrock": bedrock(sent={"inputBodyS3Path": "s3://a/b"}),
    "side-car": stub(0, bodyFileName="a"),
}


@pytest.mark.parametrize("name", ENTRIES)
def test_an_odd_value_anywhere_in_another_layout_is_at_most_an_input_error(tmp_path, name):
    document = ENTRIES[name]
    for parent, key in list(slots(document))[:45]:
        right = parent[key]
        for parent[key] in (None, 10**400, float("nan"), "\ud800\0", "x" * 300, [[]], {"x": {}}):
            _, error = salvage(save(tmp_path, "a.json", json.dumps(document)))
            assert error is None or error.file.endswith("a.json")
        parent[key] = right


MANY = body() | {"messages": [{"role": "user", "content": [{}] * 3000}]}


@pytest.mark.parametrize(
    "write",
    [
        lambda: lines(entry(body=MANY)),
        lambda: lines(entry(), entry(body=text(MANY))),
        lambda: text([entry(), entry(body=MANY)], indent=1),
        lambda: cassette(interaction(0, {"body": text(MANY)})),
        lambda: text({"log": {"entries": [har_entry() | {"extra": ["a"] * 3000}]}}),
        lambda: cassette(*[interaction() for _ in range(200)]),
        lambda: cassette(interaction()) + "--- a\n--- {}\n" * 600,
        lambda: lines(entry(body=body() | {"messages": [json.loads("[" * 50 + "]" * 50)] * 60})),
        lambda: lines(entry(response=text([{}] * 3000))),
        lambda: lines(entry(response="data: {}" + "\n" * 3000)),
    ],
    ids=[
        "line",
        "body as text",
        "array item",
        "cassette body",
        "HAR entry",
        "YAML nodes",
        "YAML documents",
        "brackets",
        "response",
        "stream",
    ],
)
def test_too_many_values(tmp_path, monkeypatch, write):
    monkeypatch.setattr(limits, "ENTRY_VALUES", 1000)
    monkeypatch.setattr(limits, "YAML_VALUES", 1000)
    assert "more than the limit of 1,000" in salvage(save(tmp_path, "recording", write()))[1].message


def test_commas_and_quotes_in_text_are_not_values(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ENTRY_VALUES", 1000)
    found, error = salvage(save(tmp_path, "a.jsonl", lines(body() | {"system": '"a",\\"b\\",' * 3000 + "\\"})))
    assert (len(found), error) == (1, None)


def test_the_value_limit_does_not_apply_to_a_whole_file_on_one_line(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ENTRY_VALUES", 1000)
    found, error = salvage(save(tmp_path, "a.har", text({"log": {"entries": [har_entry()] * 500}})))
    assert (len(found), error) == (500, None)


def test_a_limit_is_reached_only_once(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ENTRY_BYTES", limits.MB)
    bombs = [interaction(0, {"body": gzip.compress(text(LARGE).encode())}) for _ in range(3)]
    assert salvage(save(tmp_path, "a.yaml", cassette(interaction(), *bombs)))[1].message.endswith("1 MB")


def test_a_json_cassette_with_endless_keys(tmp_path):
    data = json.loads(RECORDINGS["vcrpy.json"]) | dict.fromkeys(range(limits.CASSETTE_KEYS))
    assert "keys around" in salvage(save(tmp_path, "a.json", json.dumps(data)))[1].message


@pytest.mark.parametrize("damage", [lambda trace: trace[:-5], lambda trace: trace.replace(b"\r\n", b"\n")])
def test_an_httprr_trace_whose_counts_do_not_fit(tmp_path, damage):
    assert "byte counts" in salvage(save(tmp_path, "a.httprr", damage(httprr([0, 1]))), named=False)[1].message


@pytest.mark.parametrize("compress", [brotli.compress, zstandard.compress], ids=["Brotli", "Zstandard"])
def test_a_compressed_response_past_the_limit(tmp_path, monkeypatch, compress):
    monkeypatch.setattr(limits, "ENTRY_BYTES", limits.MB)
    bomb = interaction(0, None, {"body": {"string": compress(text(LARGE).encode())}})
    assert "larger than the limit" in salvage(save(tmp_path, "a.yaml", cassette(bomb)))[1].message


def test_zlib_that_is_cut_off(tmp_path):
    data = zlib.compress(RECORDINGS["ruby.yml"].encode())[:-20]
    assert "zlib data is damaged" in salvage(save(tmp_path, "a.zz", data), named=False)[1].message


@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"a":', "}"), ('["]]\\"",', ',"a long text"]')])
def test_the_limit_of_depth_is_exact(opening, closing):
    assert loads(opening * MAX_DEPTH + "100" + closing * MAX_DEPTH)
    with pytest.raises(RecursionError):
        loads(opening * (MAX_DEPTH + 1) + "1" + closing * (MAX_DEPTH + 1))


@pytest.mark.parametrize("key", ["messages", "unread"])
@pytest.mark.parametrize("depth", [MAX_DEPTH, 2000, 20_000])
def test_depth_is_refused_in_the_same_words_wherever_it_is(tmp_path, key, depth):
    deep = text(body() | {key: "DEEP"}).replace('"DEEP"', "[" * depth + "]" * depth)
    found, error = salvage(save(tmp_path, "a.jsonl", lines(body()) + deep))
    assert (len(found), error.line, error.message) == (1, 2, "nested deeper than the limit of 256 levels")


@pytest.mark.parametrize("data", [{"interactions": [{"a": 1, "b": 2}] * 20}, {"requests": [{}] * 20}])
def test_a_flood_of_items_that_are_no_exchanges(tmp_path, monkeypatch, data):
    monkeypatch.setattr(limits, "OTHER_ITEMS", 10)
    assert "more than the limit of 10" in salvage(save(tmp_path, "a.json", text(data)))[1].message
