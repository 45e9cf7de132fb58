import pytest

TESTS = """
import unittest

CLOCKS = [turn(n, system=f"Confidential 10:04:0{n}") for n in (1, 2)]

@pytest.mark.cachecheck
def test_watched():
    for body in CLOCKS:
        client.post(URL, json=body)

def test_asserted():
    assert_cacheable(CLOCKS)

def test_served(cache_server):
    for body in CLOCKS:
        httpx.post(cache_server.url + "/v1/messages", json=body, verify=False)
    cache_server.assert_cached()

def test_chained_and_grouped():
    try:
        assert_stable_prefix(CLOCKS)
    except AssertionError as error:
        raise KeyError from ExceptionGroup("several", [error])

class TestOld(unittest.TestCase):
    def test_asserted(self):
        assert_cacheable(CLOCKS)

def test_caught():
    with pytest.raises(AssertionError, match="Confid"):
        assert_cacheable(CLOCKS)
"""


@pytest.mark.parametrize("args", [(), ("-p", "xdist", "-n1")], ids=["alone", "xdist"])
def test_failures_quote_prompts_in_the_terminal_and_not_in_junit_xml(run, pytester, args):
    result = run("--junitxml=out.xml", "-o", "junit_logging=all", *args, tests=TESTS, apart=bool(args))
    result.assert_outcomes(failed=5, passed=1)
    assert result.stdout.str().count("request 2 | Confidential") == 5
    published = (pytester.path / "out.xml").read_text(encoding="utf-8")
    assert published.count("error[system-changed]") >= 5
    assert "Confidential" not in published
