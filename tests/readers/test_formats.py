"""Every recorder's layout, however the file was saved, gives the same exchanges."""

import gzip
import io
import json
import subprocess
import sys
import zlib

import pytest
import vcr.serialize
import yaml
from vcr.request import Request
from vcr.serializers import jsonserializer, yamlserializer

from pytest_cachecheck.jsonio import thaw
from pytest_cachecheck.readers import jsontext
from tests.readers.recorders import (
    EXPECTED,
    RECORDINGS,
    TURNS,
    URL,
    answer,
    body,
    cassette,
    entry,
    essence,
    har,
    har_entry,
    httprr,
    interaction,
    lines,
    load,
    mock,
    salvage,
    save,
    text,
)

SAVED = {
    "as is": str.encode,
    "BOM": lambda data: data.encode("utf-8-sig"),
    "CRLF": lambda data: data.replace("\n", "\r\n").encode(),
    "PowerShell": lambda data: data.replace("\n", "\r\n").encode("utf-16"),
    "blank lines around": lambda data: f"\n\n{data}\n \n".encode(),
    "no final newline": lambda data: data.rstrip().encode(),
    "gzip": lambda data: gzip.compress(data.encode()),
    "zlib": lambda data: zlib.compress(data.encode()),
    "gzip in two members": lambda data: gzip.compress(data[:50].encode()) + gzip.compress(data[50:].encode()),
    "gzipped UTF-16": lambda data: gzip.compress(data.encode("utf-16")),
}


@pytest.mark.parametrize("name", RECORDINGS)
def test_every_layout_survives_every_way_of_saving(tmp_path, name):
    for way, encode in SAVED.items():
        assert essence(load(save(tmp_path, name, encode(RECORDINGS[name])), named=False)) == EXPECTED, way


@pytest.mark.parametrize("name", RECORDINGS)
def test_the_extension_does_not_decide_the_format(tmp_path, name):
    for other in (name.upper(), "recording", "recording.txt", "recording.json", "recording.yaml"):
        assert essence(load(save(tmp_path, other, RECORDINGS[name]), named=False)) == EXPECTED, other


@pytest.mark.parametrize(
    ("name", "opening", "lines_before"),
    [
        ("log.jsonl", '{"url"', 0),
        ("pretty-array.json", '"url"', 1),
        ("jq-output.json", '"url"', 1),
        ("vcrpy.yaml", "- request:", 0),
        ("vcrpy.json", '"request"', 1),
        ("parallel.yaml", '- body: "{\\"model', 0),
        ("go.yaml", "- id:", 0),
        ("browser.har", '"startedDateTime"', 1),
    ],
)
def test_each_request_knows_its_line(tmp_path, name, opening, lines_before):
    data = "\n" * 3 + RECORDINGS[name]
    starts = [n - lines_before for n, line in enumerate(data.split("\n"), 1) if line.lstrip().startswith(opening)]
    assert len(starts) == 3
    assert [exchange.line for exchange in load(save(tmp_path, name, data))] == starts


@pytest.mark.parametrize("name", ["array.json", "pretty-array.json", "vcrpy.json", "browser.har"])
def test_values_may_straddle_the_reading_window(tmp_path, monkeypatch, name):
    path = save(tmp_path, name, RECORDINGS[name])
    whole = load(path)
    for size in range(1, 40):
        monkeypatch.setattr(jsontext, "_WINDOW", size)
        assert load(path) == whole


@pytest.mark.parametrize(
    ("serializer", "wrap"),
    [
        (jsonserializer, bytes),
        (yamlserializer, bytes),
        (yamlserializer, io.BytesIO),
        (yamlserializer, lambda data: iter([data[:10], data[10:]])),
    ],
    ids=["json", "yaml", "file body", "iterator body"],
)
def test_what_the_installed_vcrpy_writes(tmp_path, serializer, wrap):
    recorded = {
        "requests": [Request("POST", URL, wrap(text(body(n)).encode()), {}) for n in TURNS],
        "responses": [interaction(n)["response"] for n in TURNS],
    }
    assert essence(load(save(tmp_path, "tape", vcr.serialize.serialize(recorded, serializer)))) == EXPECTED


@pytest.mark.parametrize("indent", [None, 2])
def test_a_single_body(tmp_path, indent):
    [exchange] = load(save(tmp_path, "body.json", text(body(), indent=indent)), named=False)
    assert (thaw(exchange.body), exchange.url, exchange.line) == (body(), "", 1)


@pytest.mark.parametrize("indent", [None, 2])
def test_lone_surrogates_and_big_integers_survive(tmp_path, indent):
    odd = body() | {"messages": [{"role": "user", "content": "\ud83d", "n": 2**70 + 1}]}
    [exchange] = load(save(tmp_path, "body.json", json.dumps(odd, indent=indent)))
    assert thaw(exchange.body) == odd


def test_other_http_traffic_is_counted_and_websocket_messages_are_not(tmp_path):
    frame = {"direction": "sent", "data": {"type": "ping"}}
    upload, bodiless = interaction(0, {"body": "--boundary"}), interaction(0, {"body": None})
    first, second, third = load(save(tmp_path, "a.yaml", cassette(upload, frame, bodiless, interaction())))
    assert (first.body, first.unreadable) == (None, "not valid JSON: Expecting value")
    assert (second.body, second.unreadable) == (None, None)
    assert third.request == 2


def test_a_body_that_the_har_exporter_dropped_is_unreadable(tmp_path):
    dropped = har_entry() | {"request": {"url": URL, "bodySize": 90_000}}
    preflight = har_entry(1) | {"request": {"url": URL, "bodySize": 0}}
    assert [bool(e.unreadable) for e in load(save(tmp_path, "a.har", har(dropped, preflight)))] == [True, False]


def test_keys_count_as_sorted_only_where_the_recorder_may_have_sorted_them(tmp_path):
    parsed = {"interactions": [interaction(0, {"parsed_body": body()})]}
    as_text = cassette(interaction(0, {"body": text(body(), sort_keys=True)}))
    files = [yaml.safe_dump(parsed), yaml.safe_dump(parsed, sort_keys=False), as_text]
    assert [load(save(tmp_path, "a.yaml", data))[0].keys_sorted for data in files] == [True, False, False]


def test_parsed_bodies_keep_json_types(tmp_path):
    data = body() | {
        "x": ["2026-01-01", "1e5", "no", "007", "", "<<", 1.0, 2**70, None, True, {"1": 1, "<<": {"a": 1}}]
    }
    [exchange] = load(save(tmp_path, "a.yaml", cassette(interaction(0, {"parsed_body": data}))))
    assert repr(thaw(exchange.body)["x"]) == repr(data["x"])


def test_aliases_and_merge_keys(tmp_path):
    data = f"""
interactions:
- request: &first {{uri: '{URL}', body: '{json.dumps(body())}'}}
  response: &ok {{status: {{code: 200}}}}
- request: {{uri: other, <<: *first}}
  response: *ok
"""
    found = load(save(tmp_path, "a.yaml", data))
    assert [(e.url, thaw(e.body), e.status) for e in found] == [(URL, body(), 200), ("other", body(), 200)]


def test_python_tags_are_data_and_run_nothing(tmp_path):
    witness = tmp_path / "ran"
    data = cassette(interaction()).replace(
        "Date:", "? !!python/object/apply:multidict._multidict.istr [Date]\n      :\n"
    )
    data += f"extra: !!python/object/apply:os.mkdir [{json.dumps(str(witness))}]\n"
    [exchange] = load(save(tmp_path, "a.yaml", data))
    assert exchange.time == 1772357400
    assert not witness.exists()


@pytest.mark.parametrize("way", ["as is", "PowerShell", "gzip"])
def test_a_log_from_a_pipe_is_reordered_without_heavy_imports(way):
    script = (
        "import sys\n"
        "from pytest_cachecheck.readers.reading import read\n"
        "from pytest_cachecheck.readers.sources import Source\n"
        "print([e.request for e in read(Source('-'), list)], {'yaml', 'jsonschema'} & set(sys.modules))"
    )
    data = SAVED[way](lines(entry(2), entry(0), entry(1)))
    done = subprocess.run([sys.executable, "-c", script], input=data, capture_output=True, check=True)
    assert done.stdout.strip() == b"[1, 2, 0] set()"


@pytest.mark.parametrize("chunked", [False, True])
def test_httprr(tmp_path, chunked):
    found = load(save(tmp_path, "trace", httprr(TURNS, chunked)), named=False)
    assert (essence(found), found[0].line) == (EXPECTED, 3)


def test_cassetter_goes_by_the_time_of_recording_in_yaml_and_in_toml(tmp_path):
    def stamp(turn):
        return f"2026-03-01T09:30:00.{turn}+00:00"

    as_yaml = [
        interaction(n, {"body": {"type": "json", "content": body(n)}}) | {"recorded_at": stamp(n)} for n in (2, 0, 1)
    ]
    as_toml = "version = 1\n" + "".join(
        f"[[interactions]]\nrecorded_at = '{stamp(n)}'\n"
        f"[interactions.request]\nuri = '{URL}'\nbody_type = 'json'\nbody_content = '{text(body(n))}'\n"
        f"[interactions.response]\nstatus = 200\nbody_type = 'json'\nbody_content = '{text(answer(n))}'\n"
        for n in (2, 0, 1)
    )
    for name, data in (("a.yaml", cassette(*as_yaml)), ("noted.toml", "# A note\n" + as_toml), ("a.toml", as_toml)):
        found = load(save(tmp_path, name, data), named=False)
        assert [row[1:] for row in essence(found)] == [row[1:] for row in EXPECTED]
    assert [exchange.line for exchange in found] == [12, 22, 2]
    assert salvage(save(tmp_path, "b.toml", as_toml[:-9]), named=False)[1].line == 31


def test_rig_sorts_keys_within_the_text(tmp_path):
    rig = mock(0)
    rig["when"]["body"] = text(body(), sort_keys=True)
    assert [load(save(tmp_path, "a.yaml", yaml.safe_dump(it)))[0].keys_sorted for it in (rig, mock(0))] == [True, False]


@pytest.mark.parametrize("order", [1, -1])
def test_a_recorder_that_sorted_some_bodies_makes_no_difference_between_them(tmp_path, order):
    sent = body() | {"tools": [{"name": "add", "input_schema": {"type": "object", "properties": {}}}]}
    stored = [{"body": text(sent)}, {"parsed_body": sent}][::order]
    found = load(save(tmp_path, "a.yaml", yaml.safe_dump({"interactions": [interaction(0, it) for it in stored]})))
    assert [(text(thaw(e.body)), e.keys_sorted) for e in found] == [(text(sent, sort_keys=True), True)] * 2
