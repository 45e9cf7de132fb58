"""A clock of minutes, which every request of a quick test agrees on."""

import time
from datetime import UTC, datetime
from unittest import mock

import freezegun
import pytest
import time_machine

from pytest_cachecheck.capture import watch
from pytest_cachecheck.capture.judging import audit_traffic
from pytest_cachecheck.config import Settings
from pytest_cachecheck.provider.server import CacheServer
from tests.capture.bodies import MODEL, turn
from tests.provider.support import TOOL, answer


def at(clock):
    return time_machine.travel(datetime.fromisoformat(f"2031-03-04T{clock}").replace(tzinfo=UTC), tick=False)


def rules(*timed, settings=Settings()):
    with watch() as traffic:
        for clock, body in timed:
            with at(clock):
                mock.Mock()(**body)
    return [(it.severity, it.rule) for it in audit_traffic(traffic, settings, demands_marker=False).findings]


WARNING = [("warning", "clock-in-prefix")]


@pytest.mark.parametrize(
    ("clock", "words"),
    [
        ("14:47:20", "14:47 Be brief."),
        ("14:47:20", "Tuesday, 2:47 PM"),
        ("14:48:01", "Built just before the minute turned: 14:47"),
        ("09:00:20", "We open at 08:00. Current time: 09:00"),
        ("09:00:20", "Tue Mar  4 09:00:20 2031"),
        ("14:47:20", "2031-03-04T14:47:20.123Z"),
        ("20:47:20", "2031-03-05 02:17+05:30"),
        ("14:47:20", "at 1930402040"),
        ("14:47:20", "at 1930402040123"),
    ],
)
def test_the_present_minute_is_a_warning(clock, words):
    assert rules((clock, turn(1, system=words)), (clock, turn(2, system=words))) == WARNING


@pytest.mark.parametrize(
    ("clock", "words"),
    [
        ("14:47:20", "Today is 2031-03-04."),
        ("14:47:20", "It is 14:46."),
        ("14:47:20", "It is 2:47 am."),
        ("17:00:20", "We close at 17:00."),
        ("14:47:20", "Ferries leave at 13:47, 14:47 and 15:47."),
        ("14:47:20", "For example, 2024-03-04T14:47:00Z is now."),
        ("14:47:20", "The lap took 01:14:47."),
        ("14:47:20", "Order 771930402040"),
    ],
)
def test_a_time_that_matches_by_chance_is_not(clock, words):
    assert rules((clock, turn(system=words))) == []


def test_only_cached_tools_and_system_prompts_count():
    assert rules(("14:47:20", turn() | {"tools": [TOOL | {"description": "It is 14:47."}]})) == WARNING
    assert rules(("14:47:20", turn(ask="It is 14:47."))) == []
    chat = [{"role": "system", "content": "It is 14:47."}, *turn()["messages"]]
    assert rules(("14:47:20", {"model": f"anthropic/{MODEL}", "max_tokens": 9, "messages": chat})) == WARNING
    after_the_marker = turn(final=False)
    after_the_marker["system"].append({"type": "text", "text": "It is 14:47."})
    assert rules(("14:47:20", after_the_marker)) == []


def test_a_later_minute_settles_it_either_way():
    first = ("14:47:20", turn(1, system="It is 14:47."))
    assert rules(first, ("14:49:20", turn(2, system="It is 14:47."))) == []
    assert rules(first, ("14:49:20", turn(2, system="It is 14:49."))) == [("error", "system-changed")]


def test_the_settings_apply():
    request = ("14:47:20", turn(system="It is 14:47."))
    assert rules(request, settings=Settings(ignore=("clock-in-prefix",))) == []
    assert rules(request, settings=Settings(severity={"clock-in-prefix": "error"})) == [("error", "clock-in-prefix")]


def test_the_server_warns_and_advance_proves_it(cache_server):
    def ask(number):
        answer(cache_server.url, turn(number, system=f"It is {datetime.now():%H:%M}."))
        return [(finding.severity, finding.rule) for finding in cache_server.report().findings]

    assert ask(1) == WARNING
    assert cache_server.report(ignore="clock-in-prefix").findings == []
    cache_server.advance(60)
    assert ask(2) == [("error", "system-changed")]


def test_a_subprocess_keeps_the_real_time_and_its_warning():
    with at("14:47:20"), CacheServer() as server:
        for number in (1, 2):
            answer(server.url, turn(number, system="It is 14:47."))
            server.advance(90)
        assert [finding.rule for finding in server.report().findings] == ["clock-in-prefix"]


@pytest.mark.parametrize("clock", [mock.MagicMock, lambda: at("14:47:20"), lambda: freezegun.freeze_time("2031-03-04")])
def test_advance_moves_the_clock_until_the_server_stops(clock):
    hour = 3600
    with clock():
        start = time.time()
        with CacheServer() as server:
            server.advance(hour)
            server.advance(hour)
            server.advance(hour, app_clock=False)
            assert round((datetime.now().timestamp() - start) / hour) == 2
        assert round((time.time() - start) / hour) == 0
