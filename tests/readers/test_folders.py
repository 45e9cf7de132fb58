"""Which files in a folder are read, passed over or reported."""

import gzip
import os
from pathlib import Path

import pytest

from pytest_cachecheck.readers.damage import NotARecording
from pytest_cachecheck.readers.sources import Source, find_recordings
from tests.readers.recorders import RECORDINGS, answer, body, cassette, lines, load, salvage, save, text

BYSTANDERS = {
    "package.json": text({"name": "app", "repository": {"url": "https://example.com"}}, indent=2),
    "settings.json": '{\n  // a comment\n  "model": "claude-sonnet-4-6"\n}',
    "locale.json": text({"messages": ["Hello"]}),
    "issues.json": text([{"url": "https://example.com/1", "body": "It broke"}, {"title": "x"}]),
    "pact.json": text({"interactions": [{"description": "a", "request": {"method": "GET", "path": "/"}}]}),
    "cases.json": text({"version": 1, "cases": [{"name": "a", "request": body()}]}, indent=2),
    "baseline.json": text({"version": 1, "findings": []}),
    "report.json": text({"version": 1, "findings": [], "requests": [{"file": "a", "model": "claude-sonnet-4-6"}]}),
    "answer.json": text({"model": "claude-sonnet-4-6", "content": [], "usage": {}}),
    "events.jsonl": lines(*[{"level": "info"}] * 1500),
    "compose.yaml": "services:\n  app:\n    image: app\n",
    "chart.yaml": 'resources:\n  requests:\n    cpu: {{ .Values.cpu }}\n{{- end }}\n"messages": [{"role"',
    "collection.yaml": "requests:\n- url: https://example.com\n  body: hello\n",
    "websocket.yaml": cassette({"direction": "sent", "data": {}}),
    "README.md": "# Tapes\n\nFor example:\n\n```\n" + RECORDINGS["vcrpy.yaml"],
    "test_app.py": f"BODY = {text(body())}\n",
    "layout.txt": "tools[0]  5m\n",
    "agent.jsonl": lines(
        {"type": "start"}, {"type": "end", "model": "claude-sonnet-4-6", "messages": body()["messages"]}
    ),
    "training.jsonl": lines(
        {"system": "Hi", "messages": [*body()["messages"], {"role": "assistant", "content": "Hi"}]}
    ),
    "questions.jsonl": lines({"messages": body()["messages"]}),
    "saved-answer.json": text({"model": "claude-sonnet-4-6"} | answer(), indent=2),
    "pipeline.yaml": "when:\n  path: src/*\n  event: push\nsteps: []\n",
    "feed.json": text({"entries": [{"title": "a", "url": "https://example.com"}]}, indent=2),
    "stub.json": text({"request": {"url": "/health", "method": "GET"}, "response": {"status": 200}}),
    "other-vendor.yaml": "calls:\n- to: https://api.mistral.ai/v1/chat/completions\n  messages: []\n",
    "http-spans.jsonl": lines({"traceId": "1", "attributes": {"url.full": "https://example.com"}}),
    "logo.png": b"\x89PNG\r\n\x1a\n\0\0\xff",
    "icon.ico": b"\0\0\x01\0\xff\xff\xff\xff",
    "release.gz": gzip.compress(b"x" * 100)[:-9],
    "empty.json": "",
}


@pytest.mark.parametrize("name", BYSTANDERS)
def test_other_files_are_passed_over(tmp_path, name):
    assert type(salvage(save(tmp_path, name, BYSTANDERS[name]), named=False)[1]) is NotARecording


@pytest.mark.parametrize("name", ["package.json", "compose.yaml", "logo.png"])
def test_naming_one_of_them_is_an_error(tmp_path, name):
    path = save(tmp_path, name, BYSTANDERS[name])
    assert salvage(path)[1].file == str(path)


@pytest.mark.parametrize("data", ["", "[]", "interactions: []\nversion: 1\n", '{"log": {"entries": []}}'])
def test_a_named_recording_may_be_empty(tmp_path, data):
    assert load(save(tmp_path, "empty", data)) == []


@pytest.mark.parametrize(
    ("name", "data"),
    [
        *((name, data[:120]) for name, data in RECORDINGS.items()),
        ("body.json", text(body())[:-3]),
        ("conflict.yaml", "<<<<<<< HEAD\n" + RECORDINGS["vcrpy.yaml"]),
        ("lfs.yaml", "version https://git-lfs.github.com/spec/v1\noid sha256:0\n"),
        ("broken.yaml.gz", b"\x1f\x8b\x08 not really"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_recording_damaged_from_its_start_is_not_passed_over(tmp_path, name, data):
    _, error = salvage(save(tmp_path, name, data), named=False)
    assert error is not None
    assert not isinstance(error, NotARecording)


def test_walking_skips_hidden_and_dependency_folders_unless_named(tmp_path, monkeypatch):
    for name in (
        "b",
        "a/z",
        "vendor/x",
        ".git/x",
        ".tapes/x",
        "node_modules/x",
        "env/pyvenv.cfg",
        "go/vendor/modules.txt",
    ):
        save(tmp_path, name, "")
    monkeypatch.chdir(tmp_path)
    assert [Path(s.name).as_posix() for s in find_recordings(["."])] == ["a/z", "b", "vendor/x"]
    assert [Path(s.name).as_posix() for s in find_recordings([".tapes"])] == [".tapes/x"]


def test_paths_stay_as_given_and_each_file_comes_once(tmp_path, monkeypatch):
    save(tmp_path, "tapes/a", ""), save(tmp_path, "tapes/b", "")
    monkeypatch.chdir(tmp_path)
    found = list(find_recordings(["./tapes/", "tapes/b", "missing", "-"]))
    named = [Source(name, given=name) for name in ("missing", "-")]
    assert found == [Source("./tapes/a", False, given="./tapes/"), Source("./tapes/b", given="./tapes/"), *named]
    assert "No such file" in salvage("missing")[1].message


@pytest.mark.skipif(os.name == "nt", reason="needs links and named pipes")
def test_links_are_followed_once_and_pipes_are_not_opened(tmp_path):
    save(tmp_path, "elsewhere/a.jsonl", "")
    tapes = tmp_path / "tapes"
    tapes.mkdir()
    (tapes / "linked").symlink_to(tmp_path / "elsewhere")
    (tapes / "loop").symlink_to(tapes)
    os.mkfifo(tapes / "pipe")
    assert [Path(source.name).name for source in find_recordings([tapes])] == ["a.jsonl", "pipe"]
    with pytest.raises(NotARecording):
        load(tapes / "pipe", named=False)
