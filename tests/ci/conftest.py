import pytest

from tests.ci.wiring import git


@pytest.fixture
def workspace(tmp_path):
    """A user's new repository."""
    assert git("init", "workspace", cwd=tmp_path).returncode == 0
    return tmp_path / "workspace"
