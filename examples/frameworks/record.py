"""Records cassettes/recorded/ afresh: each example's agent, answered by the fake provider.

python -m examples.frameworks.record
"""

from pathlib import Path
from typing import NamedTuple

import vcr

from pytest_cachecheck import vcr_config
from pytest_cachecheck.provider.server import CacheServer

from .table import ask_once, versions

FOLDER = Path(__file__).parents[2] / "cassettes" / "recorded"
LABEL = "# Answered by pytest-cachecheck's fake provider, not by a real one: its token counts are estimates.\n"


class Recording(NamedTuple):
    library: str
    options: dict = {}  # noqa: RUF012
    thinking: bool = True


RECORDINGS = {
    "anthropic-thread": Recording("anthropic"),
    "anthropic-thread-stream": Recording("anthropic", {"stream": True}),
    "boto3-converse": Recording("boto3"),
    "langchain": Recording("langchain"),
    "litellm": Recording("litellm", thinking=False),
    "litellm-chat": Recording("litellm", {"model": "openrouter/anthropic/claude-sonnet-4.6"}, thinking=False),
    "pydantic-ai": Recording("pydantic_ai"),
    "strands-converse-stream": Recording("strands"),
}


def record(recording, file):
    file.unlink(missing_ok=True)
    # The `server` header names the fake provider in each response.
    with CacheServer() as server, vcr.use_cassette(str(file), **vcr_config(allow_headers=["server"])):
        server.script(tool_turns=3, thinking=recording.thinking)
        ask_once(recording.library, server, **recording.options)
        server.assert_cached()
    sender = f"# Sent by {versions(recording.library)}, and recorded by `python -m examples.frameworks.record`.\n"
    file.write_text(LABEL + sender + file.read_text(encoding="utf-8"), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    for name, recording in RECORDINGS.items():
        record(recording, FOLDER / f"{name}.yaml")
