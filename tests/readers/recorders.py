"""One small conversation, written down the way each recorder would."""

import base64
import gzip
import json
import struct
import zlib

import brotli
import yaml
import zstandard
from msgspec.structs import replace

from pytest_cachecheck.errors import InputError
from pytest_cachecheck.jsonio import thaw
from pytest_cachecheck.readers.reading import read
from pytest_cachecheck.readers.sources import Source

URL = "https://api.anthropic.com/v1/messages"
TURNS = range(3)


def body(turn=0):
    messages = [{"role": "user", "content": f"Grüße\u2028🙂 {n}"} for n in range(turn + 1)]
    return {"model": "claude-sonnet-4-6", "max_tokens": 64, "messages": messages}


def answer(turn=0):
    usage = {"input_tokens": 3, "cache_read_input_tokens": 100 * turn, "cache_creation_input_tokens": 100}
    return {"id": f"msg_{turn}", "content": [{"type": "text", "text": "ok"}], "usage": usage}


def entry(turn=0, **fields):
    time = f"2026-03-01T09:30:{turn:02}Z"
    return {"url": URL, "time": time, "status": 200, "body": body(turn), "response": answer(turn)} | fields


def text(value, **options):
    return json.dumps(value, ensure_ascii=False, **options)


def lines(*entries):
    return "".join(text(item) + "\n" for item in entries)


def b64(data):
    return base64.b64encode(data).decode()


def sse(events):
    return "".join(f"event: {event.get('type')}\ndata: {text(event)}\n\n" for event in events).encode()


def event_stream(events):
    frames = b""
    for event in events:
        headers, payload = b"\x0d:message-type\x07\x00\x05event", text(event).encode()
        prelude = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
        frame = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + payload
        frames += frame + struct.pack(">I", zlib.crc32(frame))
    return frames


def interaction(turn=0, request=None, response=None):
    """vcrpy's layout, with the request's or the response's body fields replaced."""
    return {
        "request": {**(request or {"body": text(body(turn))}), "headers": {}, "method": "POST", "uri": URL},
        "response": {
            **(response or {"body": {"string": text(answer(turn))}}),
            "headers": {"Date": [f"Sun, 01 Mar 2026 09:30:{turn:02} GMT"]},
            "status": {"code": 200, "message": "OK"},
        },
    }


def cassette(*interactions):
    return yaml.safe_dump({"interactions": list(interactions), "version": 1})


def har_entry(turn=0, content=None):
    return {
        "startedDateTime": f"2026-03-01T09:30:{turn:02}.000Z",
        "request": {"method": "POST", "url": URL, "postData": {"text": text(body(turn))}},
        "response": {"status": 200, "content": content or {"text": text(answer(turn))}},
    }


def har(*entries):
    return text({"log": {"version": "1.2", "entries": entries}}, indent=2)


def _go(turn):
    return {
        "id": turn,
        "request": {"proto": "HTTP/1.1", "body": text(body(turn)), "url": URL, "method": "POST"},
        "response": {"body": text(answer(turn)), "status": "200 OK", "code": 200},
    }


def _ruby(turn, sent, received, status):
    return {
        "request": {"method": "post", "uri": URL, "body": sent},
        "response": {"status": status, "body": received},
        "recorded_at": f"2026-03-01 09:30:{turn:02}",
    }


def _listed(key, items, **first):
    return yaml.safe_dump(first | {key: list(items)}, sort_keys=False)


def _sent(turn):
    return text(body(turn)).encode()


def _gzipped(turn):
    return gzip.compress(text(answer(turn)).encode(), mtime=0)


def _polly(turn, encode, **flags):
    return {"text": text([encode(_gzipped(turn)[:9]), encode(_gzipped(turn)[9:])]), **flags}


def pair(turn=0, sent=None, received=None, **response):
    """A request beside its response, as most other recorders keep them."""
    return {
        "request": {"method": "POST", "url": URL, "body": sent or body(turn)},
        "response": {"status": 200, "body": received or answer(turn), **response},
    }


def events(turn):
    return [{"type": "message_start", "message": answer(turn)}, {"type": "message_stop"}]


def traced(turn):
    began = 1772357400.25 + turn
    return {
        "request": {"timestamp": began, "url": URL, "headers": {"x-api-key": "sk-ant-a...1234"}, "body": body(turn)},
        "response": {"timestamp": began + 0.5, "status_code": 200, "body_raw": sse(events(turn)).decode()},
        "logged_at": "2026-03-01T09:31:00.000Z",
    }


def stub(turn, **response):
    return {
        "request": {"url": URL, "method": "POST", "bodyPatterns": [{"equalToJson": text(body(turn))}]},
        "response": {"status": 200, **(response or {"base64Body": b64(_gzipped(turn))})},
    }


def mock(turn, key="body"):
    return {
        "when": {"path": URL, "method": "POST", key: text(body(turn))},
        "then": {"status": 200, "body": sse(events(turn)).decode()},
    }


def httprr(turns, chunked=False):
    trace = b"httprr trace v1\n"
    for turn in turns:
        sent = f"POST {URL} HTTP/1.1\r\nHost: api.anthropic.com\r\n\r\n".encode() + _sent(turn)
        head, data = b"HTTP/2.0 200 OK\r\nDate: Sun, 01 Mar 2026 09:30:00 GMT\r\n", _gzipped(turn)
        if chunked:
            head += b"Transfer-Encoding: chunked\r\n"
            data = b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in (data[:20], data[20:], b""))
        trace += b"%d %d\n%s%s\r\n%s" % (len(sent), len(head + data) + 2, sent, head, data)
    return trace


def _nock(turn):
    chunks = [_gzipped(turn)[:9].hex(), _gzipped(turn)[9:].hex()]
    where = {"scope": "https://api.anthropic.com", "method": "POST", "path": "/v1/messages"}
    return where | {"body": body(turn), "status": 200, "response": chunks, "rawHeaders": ["Server", "cloudflare"]}


def _req_llm(turn):
    stream = sse(events(turn))
    chunks = [{"b64": b64(stream[:50])}, {"b64": b64(stream[50:])}]
    return {"chunks": chunks} | pair(turn, {"b64": b64(_sent(turn))}) | {"response": {"body": None, "status": 200}}


def _braintrust(turn):
    chunks = sse(events(turn)).decode().split("\n\n")
    stored = pair(turn, {"kind": "json", "value": body(turn)}, {"kind": "sse", "chunks": chunks})
    return {"recordedAt": "2026-03-01T09:30:00Z"} | stored


def _datadog(turn, compress):
    return pair(turn, text(body(turn)), "base64:" + b64(compress(text(answer(turn)).encode())), status={"code": 200})


def _cassetter(turn):
    received = {"type": "binary", "content": _gzipped(turn).hex()} if turn else {"type": "json", "content": answer()}
    return interaction(turn, {"body": {"type": "json", "content": body(turn)}}, {"body": received})


RECORDINGS = {
    "pairs.json": text([pair(n) for n in TURNS], indent=2),
    "claude-trace.jsonl": lines(*map(traced, TURNS)),
    "brotli.jsonl": lines(*(_datadog(n, brotli.compress) for n in TURNS)),
    "zstandard.jsonl": lines(*(_datadog(n, zstandard.compress) for n in TURNS)),
    "req-llm.jsonl": lines(*map(_req_llm, TURNS)),
    "nock.json": text([_nock(n) for n in TURNS], indent=4),
    "wiremock.json": text({"mappings": [stub(n) for n in TURNS]}, indent=2),
    "braintrust.json": text({"version": 1, "entries": [_braintrust(n) for n in TURNS]}, indent=2),
    "cassetter.yaml": cassette(*map(_cassetter, TURNS)),
    "httpmock.yaml": yaml.safe_dump_all([mock(0), mock(1, "json_body_str"), mock(2)], sort_keys=False),
    "log.jsonl": lines(*map(entry, TURNS)),
    "text-bodies.jsonl": lines(*(entry(n, body=text(body(n)), response=text(answer(n))) for n in TURNS)),
    "array.json": text([entry(n) for n in TURNS]),
    "pretty-array.json": text([entry(n) for n in TURNS], indent=2),
    "jq-output.json": "\n".join(text(entry(n), indent=2) for n in TURNS),
    "vcrpy.yaml": cassette(*map(interaction, TURNS)),
    "vcrpy.json": text({"version": 1, "interactions": [interaction(n) for n in TURNS]}, indent=4),
    "vcrpy-one-line.json": text({"version": 1, "interactions": [interaction(n) for n in TURNS]}),
    "vcrpy-binary.yaml": cassette(
        *(interaction(n, {"body": _sent(n)}, {"body": {"string": _gzipped(n)}}) for n in TURNS)
    ),
    "vcrpy-old-httpx.yaml": cassette(
        *(interaction(n) | {"response": {"content": text(answer(n)), "status_code": 200}} for n in TURNS)
    ),
    "parsed.yaml": cassette(*(interaction(n, {"parsed_body": body(n)}, {"parsed_body": answer(n)}) for n in TURNS)),
    "parallel.yaml": yaml.safe_dump(
        {f"{side}s": [interaction(n)[side] for n in TURNS] for side in ("request", "response")}
    ),
    "go.yaml": "---\n" + _listed("interactions", map(_go, TURNS), version=2),
    "ruby.yml": _listed(
        "http_interactions", (_ruby(n, {"string": _sent(n)}, {"string": _gzipped(n)}, {"code": 200}) for n in TURNS)
    ).replace("!!binary", "!binary"),
    "ruby-exact-bytes.yml": _listed(
        "http_interactions",
        (_ruby(n, {"base64_string": b64(_sent(n))}, {"base64_string": b64(_gzipped(n))}, {"code": 200}) for n in TURNS),
    ),
    "r.yml": _listed(
        "http_interactions",
        (_ruby(n, {"string": text(body(n))}, {"raw_gzip": b64(zlib.compress(_gzipped(n)))}, 200) for n in TURNS),
    ),
    "browser.har": har(*map(har_entry, TURNS)),
    "base64.har": har(*(har_entry(n, {"text": b64(text(answer(n)).encode()), "encoding": "base64"}) for n in TURNS)),
    "polly.har": har(*(har_entry(n, _polly(n, b64, encoding="base64")) for n in TURNS)),
    "polly-hex.har": har(*(har_entry(n, _polly(n, bytes.hex, _isBinary=True)) for n in TURNS)),
}
"""File name to text. Each holds the same three exchanges."""
EXPECTED = [(n, URL, body(n), 200, 100 * n) for n in TURNS]


def essence(exchanges):
    return [(e.request, e.url, thaw(e.body), e.status, e.reply.usage.cache_read) for e in exchanges]


def save(folder, name, data):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def load(path, named=True, log=None):
    return read(Source(str(path), named, log), lambda exchanges: [replace(it, reread=None) for it in exchanges])


def salvage(path, named=True):
    """The exchanges that could be read, and the error after them if there was one."""
    found = []

    def collect(exchanges):
        found.clear()
        for exchange in exchanges:
            found.append(exchange)

    try:
        read(Source(str(path), named), collect)
    except InputError as error:
        return found, error
    return found, None
