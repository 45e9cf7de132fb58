"""A restart of the code under test: the same test in a child pytest, so that its fixtures and mocks come along.

The test's own process calls `ask_restarted`. The child runs the test from its start, and so reaches the same code,
which finds the question with `question_for` and ends the child with `answer`. Both are plain JSON.
"""

import json
import os
import subprocess
import sys
from collections.abc import Generator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NoReturn

import pytest

from ..processes import ProcessTree

_CHILD: "pytest.StashKey[_Child]" = pytest.StashKey()
_LAST_LINES = 12
# The options of the user's run that must not apply to its child, by the names that their plugins give them.
_OVERRIDES = {
    "numprocesses": 0,
    "dist": "no",
    "distload": False,
    "tx": [],
    "looponfail": False,
    "lf": False,
    "stepwise": False,
    "stepwise_skip": False,
    "cacheclear": False,
    "usepdb": False,
    "trace": False,
    "update_snapshots": False,
    "xmlpath": None,
    "report_log": None,
    "htmlpath": None,
    "log_file": os.devnull,
    "debug": None,
}


class RestartFailed(Exception):
    """The child gave no answer. That is seldom a fault of caching: a fixture may need a port that its parent holds."""


def ask_restarted(item: pytest.Item, question: Any, *, hash_seed: int, seconds: float | None = None) -> Any:
    """Run the test again with the same options, and give the child's answer. Raises RestartFailed."""
    config = item.config
    options = [*config.invocation_params.args]
    options[:0] = (f"-p{plugin}" for plugin in config.invocation_params.plugins or () if isinstance(plugin, str))
    options[:0] = ["--no-cov"] if config.pluginmanager.has_plugin("pytest_cov") else []
    names = [node.name for node in item.listchain() if isinstance(node, pytest.Class | pytest.Item)]
    handed = {"options": options, "test": "::".join([str(item.path), *names]), "path": sys.path, "question": question}
    with TemporaryDirectory(prefix="cachecheck-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (folder / "question").write_text(json.dumps(handed), encoding="ascii")
        _run_child(folder, config.invocation_params.dir, hash_seed, seconds)
        if (folder / "answer").exists():
            return json.loads((folder / "answer").read_bytes())
        output = (folder / "output").read_text(encoding="utf-8", errors="replace").strip().splitlines()
    raise RestartFailed("\n".join(["the test did not get as far in a child pytest:", *output[-_LAST_LINES:]]))


def question_for(item: pytest.Item) -> Any:
    """What the parent asks, if this process is such a child; else None."""
    child = item.config.stash.get(_CHILD, None)
    return child and child.question


def answer(item: pytest.Item, value: Any) -> NoReturn:
    """End the child. The test's fixtures are torn down, but it gets no report, so no plugin records an outcome."""
    (item.config.stash[_CHILD].folder / "answer").write_text(json.dumps(value), encoding="ascii")
    pytest.exit("the parent has its answer", returncode=0)


def _run_child(folder: Path, cwd: Path, hash_seed: int, seconds: float | None) -> None:
    argv = [sys.executable, "-P", "-c", f"from {__name__} import main; main()", str(folder)]
    env = os.environ | {"PYTHONHASHSEED": str(hash_seed)}
    with (folder / "output").open("wb") as output:
        child = ProcessTree(argv, cwd=str(cwd), env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        child.process.wait(seconds)
    except subprocess.TimeoutExpired:
        raise RestartFailed(f"the test did not end within {seconds:g} seconds in a child pytest") from None
    finally:
        child.kill()


class _Child:
    """The plugin that narrows the user's command line to one test."""

    def __init__(self, folder: Path, test: str, question: Any) -> None:
        self.folder = folder
        self.question = question
        self._test = test

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, object, object]:
        config.stash[_CHILD] = self
        config.args = [self._test]
        # pytest empties the folder that `--basetemp` names, which the parent is still using.
        vars(config.option).update(_OVERRIDES, basetemp=str(self.folder / "tmp"), pyargs=False)
        return (yield)


def main() -> None:
    folder = Path(sys.argv[1])
    handed = json.loads((folder / "question").read_bytes())
    sys.path[:] = handed["path"]
    sys.exit(pytest.main(handed["options"], [_Child(folder, handed["test"], handed["question"])]))
