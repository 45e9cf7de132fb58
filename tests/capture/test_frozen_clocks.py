"""A test's own clock reads the same whether or not the kit is at work."""

import gc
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
from tests.capture.bodies import turn
from tests.capture.senders import by_httpx, by_requests, by_sdk
from tests.provider.support import answer

START = datetime(2031, 3, 4, 14, 47, 20, tzinfo=UTC)


@pytest.fixture(autouse=True)
def _no_garbage_collection():
    """Once Hypothesis has run, it reads the clock at each collection."""
    gc.disable()
    yield
    gc.enable()


def by_mock(_, body):
    mock.Mock().messages.create(**body)


@pytest.mark.parametrize("send", [by_mock, by_httpx, by_requests, by_sdk])
def test_watching_takes_no_tick(base, send):
    def time_after_sending():
        with freezegun.freeze_time(START, auto_tick_seconds=1):
            send(base, turn())
            return time.time()

    # A client's first use reads the clock more often.
    unwatched = min(time_after_sending() for _ in range(3))
    with watch() as traffic:
        assert min(time_after_sending() for _ in range(3)) == unwatched
    assert len(traffic) == 3


@pytest.mark.parametrize(
    "clock",
    [
        lambda: freezegun.freeze_time(START, auto_tick_seconds=60),
        lambda: time_machine.travel(START, tick=True),  # which starts at its first reading
        lambda: mock.patch("time.time", side_effect=[START.timestamp()]),
    ],
    ids=["freezegun", "time-machine", "mock"],
)
def test_the_first_reading_is_left_to_the_test(clock):
    with clock(), watch() as traffic, CacheServer() as server:
        by_mock(None, turn())
        answer(server.url, turn())
        server.assert_cached()
        audit_traffic(traffic, Settings(), demands_marker=True)
        assert time.time() == START.timestamp()


def test_a_ticking_clock_in_a_prompt_is_still_seen():
    with freezegun.freeze_time(START, auto_tick_seconds=1), watch() as traffic:
        by_mock(None, turn(system=f"It is now {datetime.now():%Y-%m-%d %H:%M}."))
    assert [it.rule for it in audit_traffic(traffic, Settings(), demands_marker=True).findings] == ["clock-in-prefix"]


def test_a_mock_of_the_clock_is_left_alone_although_the_kit_is_first_imported_under_it(pytester):
    pytester.makepyfile("""
        import time
        from unittest import mock

        def test_it(request):
            with mock.patch("time.time") as clock:
                request.getfixturevalue("cachecheck")
                clock.side_effect = [1.0]
                mock.Mock().messages.create(model="claude-sonnet-4-6", messages=[{"role": "user", "content": "Hi"}])
                assert time.time() == 1.0
    """)
    pytester.runpytest_subprocess("-p", "no:randomly").assert_outcomes(passed=1)
