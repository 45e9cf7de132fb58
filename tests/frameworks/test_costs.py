"""The cost baseline, on the examples' agents."""

import shutil

import pytest

from examples.frameworks.table import PAGE, example

UPDATE = "--cachecheck-update-baseline"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.usefixtures("collect_garbage")
@pytest.mark.parametrize("library", ["langchain", "pydantic_ai"])
def test_unchanged_code_leaves_the_baseline_alone_and_a_tenth_more_fails(require, pytester, monkeypatch, library):
    require(library)
    example(library)  # pytester would forget a library that an inner run was the first to import
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    pytester.makepyprojecttoml('[tool.cachecheck]\nbaseline = "known.json"\nmax-cost-increase = 3')
    folder = shutil.copytree(PAGE.parent, pytester.path / "agents", ignore=shutil.ignore_patterns("__pycache__"))
    # That plugin collects garbage five times a run, which is slow with these libraries in memory.
    options = ("-ppytest_cachecheck.plugin", "-pno:unraisableexception", f"agents/test_{library}.py::test_agent[tools]")
    stored = set()
    for run in [pytester.runpytest_subprocess, *[pytester.runpytest_inprocess] * 9]:
        run(*options, UPDATE).assert_outcomes(passed=1)
        stored.add((pytester.path / "known.json").read_bytes())
    assert len(stored) == 1
    handbook = folder / "handbook.py"
    handbook.write_text(handbook.read_text(encoding="utf-8").replace("* 120", "* 132"), encoding="utf-8")
    result = pytester.runpytest_inprocess(*options)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["agents/test_*.py::test_agent[[]tools] *system prompt +162 tokens*"])
