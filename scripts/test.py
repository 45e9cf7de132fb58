"""Run the tests on all cores, in an environment of their own: `python scripts/test.py [pytest arguments]`."""

import os
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv-test"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / "python"


def install() -> int:
    """Build the environment, unless it was built here by this Python from this pyproject.toml."""
    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    stamp, recipe = ENVIRONMENT / "built-from.txt", f"{sys.version}\n{ROOT}\n{project}"
    if stamp.is_file() and stamp.read_text(encoding="utf-8") == recipe:
        return 0
    print(f"Installing into {ENVIRONMENT}", flush=True)
    venv.create(ENVIRONMENT, clear=True, with_pip=True, symlinks=os.name != "nt")
    # Read here because the pip that comes with Python 3.11 has no --group.
    requirements = tomllib.loads(project)["dependency-groups"]["test"]
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    exit_code = subprocess.call([*pip, "--editable", str(ROOT), *requirements])
    if exit_code == 0:
        stamp.write_text(recipe, encoding="utf-8")
    return exit_code


def test(arguments: list[str]) -> int:
    path = os.pathsep.join((str(PROGRAMS), os.environ.get("PATH", os.defpath)))
    pytest = [str(PYTHON), "-m", "pytest", "--numprocesses=auto", "--dist=worksteal"]
    # Many tests start a process, which would compile the package each time if it could keep no bytecode.
    environment = os.environ | {"PATH": path, "PYTHONDONTWRITEBYTECODE": ""}
    return subprocess.call([*pytest, *arguments], cwd=ROOT, env=environment)


if __name__ == "__main__":
    sys.exit(install() or test(sys.argv[1:]))
