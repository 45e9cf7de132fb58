"""A full `check` of YAML cassettes against vcrpy merely loading them: CPU time, with imports left out of both."""

import json
import tempfile
import time
import timeit
from pathlib import Path

from vcr.serialize import deserialize
from vcr.serializers import yamlserializer

from pytest_cachecheck.config import Settings
from pytest_cachecheck.engine.files import check_paths

from .traffic import URL, requests

# Name: traffic shape, files, requests in each, and whether bodies are stored as YAML rather than as text.
WORKLOADS = {
    "small files": ("long", 100, 3, False),
    "one long file": ("long", 1, 100, False),
    "parsed bodies": ("long", 1, 50, True),
    "images, PDFs": ("media", 1, 20, False),
}


def streamed_answer():
    usage = {"input_tokens": 3, "cache_read_input_tokens": 5000, "cache_creation_input_tokens": 500}
    word = {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "word "}}
    events = [{"type": "message_start", "message": {"id": "msg_1", "usage": usage}}, *[word] * 50]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def interaction(body, parsed):
    sent = json.dumps(body)
    # Decoded afresh, or YAML would store the shared history once, under aliases.
    stored = {"body": None, "parsed_body": json.loads(sent)} if parsed else {"body": sent}
    return {
        "request": {"method": "POST", "uri": URL, "headers": {"content-type": ["application/json"]}, **stored},
        "response": {"status": {"code": 200, "message": "OK"}, "headers": {}, "body": {"string": streamed_answer()}},
    }


def cpu_seconds(action):
    return min(timeit.repeat(action, "import gc; gc.enable()", time.process_time, repeat=3, number=1))


def compare(folder, shape, files, count, parsed):
    paths = [folder / f"{seed}.yaml" for seed in range(files)]
    for seed, path in enumerate(paths):
        interactions = [interaction(body, parsed) for body in requests(shape, count, seed)]
        path.write_text(yamlserializer.serialize({"version": 1, "interactions": interactions}), encoding="utf-8")

    def load():
        # vcrpy takes parsed bodies only through a project's own serializer, which starts with this one.
        for path in paths:
            text = path.read_text(encoding="utf-8")
            yamlserializer.deserialize(text) if parsed else deserialize(text, yamlserializer)

    def check():
        assert len(check_paths(paths, Settings()).requests) == files * count

    return sum(path.stat().st_size for path in paths) / 1e6, cpu_seconds(load), cpu_seconds(check)


if __name__ == "__main__":
    print(f"{'cassettes':14} {'MB':>6} {'vcrpy s':>8} {'check s':>8} {'ratio':>6}")
    for name, workload in WORKLOADS.items():
        with tempfile.TemporaryDirectory() as scratch:
            megabytes, loading, checking = compare(Path(scratch), *workload)
        print(f"{name:14} {megabytes:6.1f} {loading:8.2f} {checking:8.2f} {checking / loading:6.2f}")
