from pathlib import Path
from textwrap import dedent

import pytest


@pytest.fixture
def run(pytester, monkeypatch):
    """Run pytest on a test file that has imported all of apps.py, with no plugin but ours and those that `-p` names."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    monkeypatch.setattr("sys.dont_write_bytecode", True)  # a test file may be rewritten within one second
    pytester.makeini("[pytest]")

    def run(tests, *args, settings=""):
        pytester.makepyfile(test_it="import pytest\nfrom tests.scenarios.apps import *\n" + dedent(tests))
        pytester.makepyprojecttoml("[tool.cachecheck]\n" + settings)
        return pytester.runpytest_inprocess("-p", "pytest_cachecheck.plugin", "-W", "error", "-rfs", *args)

    return run
