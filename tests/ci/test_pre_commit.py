import shutil

from tests.ci.wiring import ROOT, documented, git, run, tool
from tests.cli import logs


def publish(folder):
    """The kit as it stands in the work tree, as a repository with the tag REF."""
    for name in ("pytest_cachecheck", "schemas", "cassettes/cases"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, folder)
    for command in (("init",), ("add", "."), ("commit", "-m", "Publish"), ("tag", "REF")):
        assert git(*command, cwd=folder).returncode == 0
    return folder.as_uri()


def test_the_hook_stops_a_bad_cassette_and_nothing_else(workspace, tmp_path):
    config = documented("repos:").replace("https://github.com/OWNER/pytest-cachecheck", publish(tmp_path / "kit"))
    (workspace / ".pre-commit-config.yaml").write_text(config, encoding="utf-8")
    home = {"PRE_COMMIT_HOME": str(tmp_path / "pre-commit")}
    assert run(tool("pre-commit"), "install", cwd=workspace, **home).returncode == 0

    def commit():
        git("add", ".", cwd=workspace)
        return git("commit", "-m", "Change", cwd=workspace, **home)

    logs.write(workspace / "package.json", [{"name": "app"}])
    unrelated = commit()
    assert unrelated.returncode == 0, unrelated.stdout
    assert "Passed" in unrelated.stdout

    logs.write(workspace / "tapes/chat.jsonl", logs.over_the_limit())
    bad = commit()
    assert bad.returncode == 1
    assert "error[too-many-breakpoints]" in bad.stdout

    logs.write(workspace / "tapes/chat.jsonl", logs.healthy())
    assert commit().returncode == 0
