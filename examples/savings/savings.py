"""What a rolling marker saves on a long agent conversation that marks only its tools and system prompt.

    python examples/savings/savings.py [LOG]

Prints the table in docs/replay.md. With LOG, it also keeps the first scenario's traffic there.
"""

import json
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pytest_cachecheck.config import Settings
from pytest_cachecheck.replay import Options, replay

FIRST_HISTORY, LAST_HISTORY = 21_000, 57_000
MARKER = {"cache_control": {"type": "ephemeral"}}


class Scenario(NamedTuple):
    name: str
    requests: int = 37
    head: int = 10_000
    """Tokens of tools and system prompt."""
    pause_every: int | None = None
    """Requests are 20 seconds apart, but 10 minutes pass before every nth."""
    clock: bool = False


SCENARIOS = (
    Scenario("37 requests, 20 s apart"),
    Scenario("30k of tools and system", head=30_000),
    Scenario("the same growth in 10 requests", requests=10),
    Scenario("10 min pause before every 5th", pause_every=5),
    Scenario("10 min pause before each", pause_every=1),
    Scenario("a clock in the system prompt", clock=True),
    Scenario("2 requests", requests=2),
    Scenario("1 request", requests=1),
)


def filler(label, tokens):
    """Text that the kit estimates at this many tokens."""
    return (f"{label} " * tokens * 4)[: tokens * 4]


def traffic(scenario):
    """Log entries for an agent whose history grows by a tool call and its result at each request."""
    tool = {"name": "read", "description": filler("tool", scenario.head // 2), "input_schema": {"type": "object"}}
    history = [{"role": "user", "content": filler("task", FIRST_HISTORY)}]
    growth = (LAST_HISTORY - FIRST_HISTORY) // max(scenario.requests - 1, 1)
    time = datetime(2027, 1, 1, 9, tzinfo=UTC)
    for turn in range(scenario.requests):
        paused = scenario.pause_every and turn % scenario.pause_every == 0
        time += timedelta(seconds=600 if paused else 20)
        system = f"It is {time:%H:%M:%S}. " * scenario.clock + filler("Answer from the handbook.", scenario.head // 2)
        body = {
            "model": "claude-sonnet-4-6",
            "max_tokens": 1024,
            "tools": [tool | MARKER],
            "system": [{"type": "text", "text": system, **MARKER}],
            "messages": list(history),
        }
        yield {"url": "https://api.anthropic.com/v1/messages", "time": time.isoformat(), "body": body}
        call = {"type": "tool_use", "id": f"toolu_{turn}", "name": "read", "input": {"file": turn}}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": filler(f"line{turn}", growth)}
        history += [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]


def write_log(path, scenario):
    path.write_text("".join(json.dumps(entry) + "\n" for entry in traffic(scenario)), encoding="utf-8")
    return path


def table():
    lines = [
        "| Scenario | Tools and system only | Rolling marker | Change | Hit ratio | Cheapest policy | Floor |",
        "|---|--:|--:|--:|--:|---|--:|",
    ]
    for scenario in SCENARIOS:
        with TemporaryDirectory() as folder:
            log = write_log(Path(folder, "agent.jsonl"), scenario)
            found = replay([log], Settings(), Options(policy="all")).what_ifs
        before, after = found.recorded, found.policies["rolling"]
        cells = (
            scenario.name,
            f"${before.cost:.2f}",
            f"${after.cost:.2f}",
            f"{after.cost / before.cost - 1:+.0%}",
            f"{before.usage.hit_ratio:.0%} to {after.usage.hit_ratio:.0%}",
            f"`{found.cheapest}`, ${found.policies[found.cheapest].cost:.2f}",
            f"${found.floor:.2f}",
        )
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(table())
    if sys.argv[1:]:
        write_log(Path(sys.argv[1]), SCENARIOS[0])
