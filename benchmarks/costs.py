"""What the cost baseline adds to a test, and how long the search for a finding's source takes."""

import itertools
import json
import os
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from time import perf_counter, process_time

from pytest_cachecheck.config import Settings
from pytest_cachecheck.engine.audit import Audit
from pytest_cachecheck.engine.meter import Meter
from pytest_cachecheck.engine.source import add_sources
from pytest_cachecheck.model import Clue, Finding, Report, Source
from pytest_cachecheck.readers.live import exchange_from

from . import traffic

_FILES = 50_000


def metering(shape, turns, seed):
    texts = [json.dumps(body).encode() for body in traffic.requests(shape, turns, seed)]
    start = process_time()
    for text in texts:
        json.loads(text)
    parsing = process_time() - start
    audit = Audit(Settings())
    prompts = [audit.add(exchange_from(text, request=number)).prompt for number, text in enumerate(texts)]
    start, meter = process_time(), Meter()
    for prompt in prompts:
        meter.add(prompt)
    meter.footprint(None, minimum_sizes=True)
    spent = process_time() - start
    print(f"{shape}, {len(texts):,} requests: {spent * 1000:.0f} ms to meter, {spent / parsing:.1f}x json.loads")


def searching():
    """The files are the standard library's, over and over."""
    library = (it for it in Path(sysconfig.get_path("stdlib")).rglob("*.py") if "site-packages" not in it.parts)
    contents = [path.read_bytes() for path in library if path.stat().st_size < 20_000]
    with tempfile.TemporaryDirectory() as name:
        root, size = Path(name), 0
        for number, content in zip(range(_FILES), itertools.cycle(contents)):
            (folder := root / f"package{number // 100}").mkdir(exist_ok=True)
            size += (folder / f"module{number}.py").write_bytes(content)
        (root / "prompts.py").write_text('f"You advise gardeners. The current time is {now}."', encoding="utf-8")
        subprocess.run("git init -q && git add .", shell=True, cwd=root, check=True)
        for count in (1, 1000):
            clues = (
                Clue(f"{count} You advise gardeners. The current time is 1", "0:04.", f"1:{n}.") for n in range(count)
            )
            report = Report([Finding(message="", fix="", clue=clue) for clue in clues])
            start, cpu = perf_counter(), sum(os.times()[:4])
            add_sources(report, root / f"package{count % 7}")
            times = f"{sum(os.times()[:4]) - cpu:.2f} s of CPU, {perf_counter() - start:.2f} s by the wall clock"
            assert {finding.source for finding in report.findings} == {Source("prompts.py", 1)}
            print(f"{count:,} findings in {_FILES:,} files of {size // 10**6} MB: {times}")


if __name__ == "__main__":
    for seed, (shape, turns) in enumerate((("long", 10), ("long", 400), ("media", 20))):
        metering(shape, turns, seed)
    searching()
