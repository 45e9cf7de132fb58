"""The cassettes in cassettes/recorded/. These tests need none of the frameworks."""

from itertools import pairwise

import pytest
import vcr
import yaml

from examples.frameworks.record import FOLDER, LABEL, RECORDINGS
from examples.frameworks.table import ask_once
from pytest_cachecheck import check
from pytest_cachecheck.provider.server import CacheServer

FILES = sorted(FOLDER.glob("*.yaml"))
each_cassette = pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)


def test_every_recording_is_there():
    assert {file.stem for file in FILES} == set(RECORDINGS)


@each_cassette
def test_it_says_what_answered_it_and_nothing_of_who_recorded_it(file):
    text = file.read_text(encoding="utf-8")
    assert text.startswith(LABEL)
    for interaction in yaml.safe_load(text)["interactions"]:
        request, response = interaction["request"], interaction["response"]
        assert request["uri"].startswith("http://127.0.0.1:")
        assert response["headers"]["server"] == ["pytest-cachecheck fake provider"]
        names = {name.lower() for name in (*request["headers"], *response["headers"])}
        assert names <= {"accept", "anthropic-beta", "anthropic-version", "content-type", "date", "server"}


@each_cassette
def test_it_is_judged_in_full_and_each_request_read_what_the_last_one_cached(file):
    report = check(file)
    assert (len(report.requests), report.findings, report.not_judged) == (4, [], {})
    usages = [request.recorded for request in report.requests]
    assert all(now.cache_read == last.cache_read + last.cache_write > 0 for last, now in pairwise(usages))


def test_one_replays_into_its_client():
    tape = vcr.use_cassette(str(FOLDER / "boto3-converse.yaml"), record_mode="none", match_on=["method", "path"])
    with CacheServer() as server, tape as cassette:
        ask_once("boto3", server)
    assert (cassette.all_played, server.requests) == (True, [])
