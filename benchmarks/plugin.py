"""What the pytest side costs: the idle plugin, assertions, snapshots and the watcher."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from time import process_time

import httpx

from pytest_cachecheck import assert_cacheable
from pytest_cachecheck.assertions import layout_of
from pytest_cachecheck.capture import watch

from . import traffic

_IDLE = """
import sys, time, pytest
from _pytest.config import get_config
config = get_config()
config.parse([])
config._do_configure()
start = time.process_time()
config.pluginmanager.import_plugin("pytest_cachecheck.plugin")
print(time.process_time() - start, *sorted({"vcr", "yaml", "jsonschema", "msgspec", "rich"} & sys.modules.keys()))
"""
_ROUNDS = 40


def idle():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pyproject.toml").write_text("[tool.cachecheck]\nstrict = true\n", encoding="utf-8")
        alone = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        runs = [
            subprocess.check_output([sys.executable, "-c", _IDLE], cwd=folder, env=alone, encoding="utf-8").split()
            for _ in range(5)
        ]
    quickest = min(float(seconds) for seconds, *_ in runs)
    print(f"idle plugin: {quickest * 1000:.1f} ms to load and configure; heavy imports: {runs[0][1:] or 'none'}\n")


def milliseconds(action, inputs):
    """The median CPU time."""
    times = []
    for each in inputs:
        start = process_time()
        action(each)
        times.append(process_time() - start)
    return sorted(times)[len(times) // 2] * 1000


def measure(shape, turns):
    def unseen(first):
        """Bodies with nothing in common, so that no round gains from what an earlier one parsed."""
        return [list(traffic.requests(shape, turns, seed))[-1] for seed in range(first, first + _ROUNDS)]

    bodies = unseen(0)
    texts = [json.dumps(body).encode() for body in bodies]
    client = httpx.Client(transport=httpx.MockTransport(lambda request: httpx.Response(200)))

    def send(text):
        client.post("http://127.0.0.1/v1/messages", content=text)

    def send_and_judge(text):
        with watch() as sent:
            send(text)
        assert_cacheable(sent)

    unwatched = milliseconds(send, texts)
    with watch():
        watched = milliseconds(send, texts)
    judged = milliseconds(send_and_judge, [json.dumps(body).encode() for body in unseen(2 * _ROUNDS)])
    parsing = milliseconds(json.loads, texts)
    print(f"{shape}, {len(texts[0]) // 1000:,} KB: json.loads takes {parsing:.2f} ms")
    for name, cost in (
        ("assert_cacheable, unseen body", milliseconds(assert_cacheable, bodies)),
        ("assert_cacheable, body seen before", milliseconds(assert_cacheable, bodies[:1] * _ROUNDS)),
        ("snapshot layout, unseen body", milliseconds(layout_of, unseen(_ROUNDS))),
        ("watching adds", watched - unwatched),
        ("hooking, watching and judging add", judged - unwatched),
    ):
        print(f"  {name:36}{cost:7.2f} ms {cost / parsing:6.1f}x")


if __name__ == "__main__":
    idle()
    for shape, turns in (("long", 12), ("long", 200), ("media", 2), ("media", 50)):
        measure(shape, turns)
