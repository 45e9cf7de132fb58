"""The step behind action.yml. Its inputs arrive in the environment, and no shell ever reads them."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def arguments(summary: Path) -> list[str]:
    """The inputs as a command line. `args` goes last, since it may end in `-- COMMAND`."""
    saved = {"markdown": summary, "sarif": os.environ.get("CACHECHECK_SARIF_FILE")}
    return [
        os.environ["CACHECHECK_COMMAND"],
        "--format=github",
        *(f"--save={format}={file}" for format, file in saved.items() if file),
        *filter(None, map(str.strip, os.environ["CACHECHECK_PATHS"].splitlines())),
        *shlex.split(os.environ["CACHECHECK_ARGS"]),
    ]


def install(folder: Path) -> Path:
    """Install this copy of the kit where it disturbs none of the job's own packages."""
    venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    subprocess.check_call([programs / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", ROOT])
    return programs / "pytest-cachecheck"


def call(command_line: list[str | Path]) -> int:
    """A runner that cancels the job signals only this process."""
    with subprocess.Popen(command_line) as process:
        for number in (signal.SIGINT, signal.SIGTERM) if os.name != "nt" else ():
            signal.signal(number, lambda number, _: process.send_signal(number))
        return process.wait()


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        summary = Path(scratch, "summary.md")
        try:
            command_line = arguments(summary)
        except ValueError as error:
            print(f"::error title=cachecheck::cannot split `args` into words: {error}")
            return 2
        # The job's own copy comes first: only that one can import the job's Python builder.
        program = shutil.which("pytest-cachecheck") or install(Path(scratch, "kit"))
        status = call([program, *command_line])
        # Added to the job's summary, since a test runner under `run` may have written there too.
        if summary.exists() and (job_summary := os.environ.get("GITHUB_STEP_SUMMARY")):
            with Path(job_summary).open("ab") as file:
                file.write((b"\n" if file.tell() else b"") + summary.read_bytes())
        return status


if __name__ == "__main__":
    sys.exit(main())
