from pathlib import Path
from textwrap import dedent

import pytest

PREAMBLE = """\
import httpx, pytest
from pytest_cachecheck import *
from tests.capture.bodies import URL, five_markers, turn
client = httpx.Client(transport=httpx.MockTransport(lambda request: httpx.Response(200)))
"""


@pytest.fixture
def run(pytester, monkeypatch):
    """Run pytest with warnings as errors, with no plugin but ours and those that `-p` names."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    pytester.makeini("[pytest]")

    def run(*args, tests=None, settings=None, apart=False):
        if tests:
            pytester.makepyfile(test_it=PREAMBLE + dedent(tests))
        if settings:
            pytester.makepyprojecttoml("[tool.cachecheck]\n" + settings)
        runner = pytester.runpytest_subprocess if apart else pytester.runpytest_inprocess
        return runner("-p", "pytest_cachecheck.plugin", "-W", "error", "--strict-markers", *args)

    monkeypatch.setattr("sys.dont_write_bytecode", True)  # a test file may be rewritten within one second
    return run
