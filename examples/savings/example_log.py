"""Writes the manual's example log: a synthetic conversation that is marked well, but has a clock in its system prompt.

python -m examples.savings.example_log
"""

import gzip
import json
from pathlib import Path

from .savings import MARKER, Scenario, traffic

LOG = Path(__file__).with_name("agent.jsonl.gz")


def content():
    entries = traffic(Scenario("the example", clock=True))
    return "".join(json.dumps(entry | {"body": entry["body"] | MARKER}) + "\n" for entry in entries).encode()


if __name__ == "__main__":
    LOG.write_bytes(gzip.compress(content(), mtime=0))
