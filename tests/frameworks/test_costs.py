"""The cost baseline, on the examples' agents."""

from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples" / "frameworks"
UPDATE = "--cachecheck-update-baseline"


@pytest.mark.parametrize("library", ["langchain", "pydantic_ai"])
def test_unchanged_code_leaves_the_baseline_alone_and_a_tenth_more_fails(require, pytester, monkeypatch, library):
    require(library)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    pytester.makepyprojecttoml('[tool.cachecheck]\nbaseline = "known.json"\nmax-cost-increase = 3')
    example = (EXAMPLES / f"test_{library}.py").read_text(encoding="utf-8")
    pytester.makepyfile(test_agent=example)
    stored = set()
    for _ in range(2):
        assert pytester.runpytest_subprocess(UPDATE).ret == pytest.ExitCode.OK
        stored.add((pytester.path / "known.json").read_bytes())
    assert len(stored) == 1
    pytester.makepyfile(test_agent=example.replace("* 120", "* 132"))
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["test_agent.py::test_agent_uses_the_cache *system prompt +162 tokens*"])
