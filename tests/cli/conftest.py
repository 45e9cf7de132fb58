import json
from typing import NamedTuple

import pytest

from pytest_cachecheck import bundled
from pytest_cachecheck.cli import main


class Done(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        document = json.loads(self.out)
        assert bundled.violation("report", document) is None
        return document

    @property
    def rules(self):
        return [finding["rule"] for finding in self.json["findings"]]


@pytest.fixture
def repository(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(repository, capsys):
    """Run the command in an empty repository."""

    def run(*arguments):
        try:
            code = main(arguments)
        except SystemExit as stop:
            code = stop.code
        return Done(code, *capsys.readouterr())

    return run
