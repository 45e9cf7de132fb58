"""An output replaces only an earlier output."""

import json
import os
from pathlib import Path

import pytest

from pytest_cachecheck.render import FORMATS, text
from tests.cli import logs

EVERY_OUTPUT = ["--html=out.html", *(f"--save={format}=out.{format}" for format in FORMATS)]


def files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.fixture
def log(repository):
    return logs.write("log.jsonl", logs.with_a_clock())


@pytest.mark.parametrize("option", ["--html=", "--save=json=", "--save=text="])
@pytest.mark.parametrize(
    "content",
    [
        b"mine",
        b"\n",
        b"\x89PNG\xff\x00",
        json.dumps(logs.healthy()[0]).encode(),
        b'{"version":1,"findings":[]}',
        b'{"$schema":"s","version":"2.1.0","runs":[{"tool":{"driver":{"name":"another"}}}]}',
        b"<!doctype html><title>Mine</title>",
        b"### Prompt cache: what I learned\n",
        b"My notes\n\nchecked 2 requests in 1 file: no findings\n",
        b"checked 2 requests in 1 file: no findings\n\n(saved by pytest-cachecheck)\nMy notes\n",
    ],
    ids=lambda content: ascii(content[:24]),
)
def test_another_file_is_refused_and_nothing_is_written(cli, log, option, content):
    Path("mine").write_bytes(content)
    before = files()
    done = cli("replay", log, "--save=sarif=new/first.sarif", f"{option}mine")
    assert (done.code, done.out, files()) == (2, "", before)
    assert "mine: cannot save the report" in done.err


@pytest.mark.parametrize("command", [("check", "log.jsonl"), ("conform", "--builder=a:b"), ("serve", "--port=-1")])
@pytest.mark.parametrize("settings", ["strict = true", "strct = true"])
def test_every_command_refuses_first_and_still_prints_json(cli, log, command, settings):
    logs.configure(settings)
    before = files()
    done = cli(*command, "--format=json", "--save=json=new.json", "--save=json=pyproject.toml")
    assert (done.code, files()) == (2, before)
    assert [problem["file"] for problem in done.json["problems"]] == ["pyproject.toml"]


def test_a_way_round_by_a_missing_folder_is_seen_through(cli, log):
    Path("mine").write_text("mine", encoding="utf-8")
    before = files()
    assert cli("check", log, "--save=json=new/../mine").code == 2
    assert cli("check", log, "--update-baseline", "--baseline=new/../mine").code == 2
    assert files() == before


@pytest.mark.parametrize(
    ("settings", "arguments"),
    [
        ("", ("empty", "--save=json=./empty")),
        ("", ("empty", "--save=json=linked")),
        ("", ("log.jsonl", "empty", "--baseline=empty", "--update-baseline")),
        ("", ("log.jsonl", "--baseline=new", "--update-baseline", "--save=json=new")),
        ('cassettes = ["empty"]', ("--save=json=empty",)),
        ('baseline = "empty"', ("log.jsonl", "--save=json=empty")),
    ],
)
def test_not_even_an_empty_input_is_replaced(cli, log, settings, arguments):
    logs.configure(settings)
    Path("empty").touch()
    os.link("empty", "linked")
    before = files()
    assert (cli("check", *arguments).code, files()) == (2, before)


def test_an_empty_file_and_a_device_can_be_written(cli, log):
    Path("summary.md").touch()
    assert cli("check", log, "--save=markdown=summary.md", f"--save=json={os.devnull}").code == 1
    assert "system-changed" in Path("summary.md").read_text(encoding="utf-8")


def test_every_output_can_be_saved_again_whatever_its_wording(cli, log, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(text, "render_report", lambda *_, **__: "Other words.")
        assert not cli("replay", log, *EVERY_OUTPUT).err
    assert not cli("replay", log, *EVERY_OUTPUT).err
    assert "Other words." not in Path("out.text").read_text(encoding="utf-8")
    for path in Path().glob("out.*"):
        assert cli("check", log, f"--save=json={path}").code == 1
