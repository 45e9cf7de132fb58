"""Whatever arrives on the socket, the server answers 4xx or serves it, and goes on."""

import gzip
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import pairwise

import pytest

from pytest_cachecheck.provider import listener
from pytest_cachecheck.provider.server import CacheServer
from tests.provider.support import MARKER, answer, counts, post, request, run_agent, text, user

BODY = json.dumps(request()).encode()
HEAD = b"POST /v1/messages HTTP/1.1\r\nHost: localhost\r\n"
CHUNKED = HEAD + b"Transfer-Encoding: chunked\r\n\r\n"


def exchange(server, data, *, finish=True):
    """The status and JSON that these bytes get."""
    with socket.create_connection(("127.0.0.1", server.port), timeout=20) as connection:
        connection.sendall(data)
        if finish:
            connection.shutdown(socket.SHUT_WR)
        with connection.makefile("rb") as stream:
            head, _, body = stream.read().partition(b"\r\n\r\n")
    return int(head.split()[1]), json.loads(body)


BAD_FRAMING = {
    "not-http": (b"hello\r\n\r\n", 400),
    "binary": (b"\x16\x03\x01\x02\x00\r\n\r\n", 400),
    "http-2": (b"PRI * HTTP/2.0\r\n\r\n", 404),
    "unknown-method": (b"BREW /v1/messages HTTP/1.1\r\n\r\n", 400),
    "long-target": (b"GET /" + b"a" * 200_000 + b" HTTP/1.1\r\n\r\n", 431),
    "many-headers": (HEAD + b"A: b\r\n" * 50_000 + b"\r\n", 431),
    "no-body": (HEAD + b"\r\n", 400),
    "negative-length": (HEAD + b"Content-Length: -1\r\n\r\n", 400),
    "wordy-length": (HEAD + b"Content-Length: ten\r\n\r\n", 400),
    "two-lengths": (HEAD + b"Content-Length: 2\r\nContent-Length: 3\r\n\r\n{} ", 400),
    "cut-short": (HEAD + b"Content-Length: 99\r\n\r\n{}", 400),
    "huge-length": (HEAD + b"Content-Length: 999999999999\r\n\r\n", 413),
    "length-and-chunks": (HEAD + b"Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 400),
    "bad-chunk-size": (CHUNKED + b"-2\r\n{}\r\n0\r\n\r\n", 400),
    "overlong-chunk": (CHUNKED + b"1\r\n{}\r\n0\r\n\r\n", 400),
    "no-last-chunk": (CHUNKED + b"2\r\n{}\r\n", 400),
    "huge-chunk": (CHUNKED + b"ffffffffff\r\n" + bytes(listener.MAX_BODY + 1), 413),
    "not-gzip": (HEAD + b"Content-Encoding: gzip\r\nContent-Length: 2\r\n\r\n{}", 400),
    "unknown-encoding": (HEAD + b"Content-Encoding: br\r\nContent-Length: 2\r\n\r\n{}", 415),
}


@pytest.mark.parametrize(("data", "expected"), BAD_FRAMING.values(), ids=BAD_FRAMING)
def test_bad_framing_is_refused_and_the_server_goes_on(cache_server, capfd, data, expected):
    status, reply = exchange(cache_server, data)
    assert (status, reply["type"]) == (expected, "error")
    assert post(cache_server.url, BODY)[0] == 200
    assert capfd.readouterr() == ("", "")


def test_a_client_that_waits_for_leave_to_send_its_body_gets_it(cache_server):
    with socket.create_connection(("127.0.0.1", cache_server.port), timeout=20) as connection:
        connection.sendall(HEAD + b"Expect: 100-continue\r\nContent-Length: 2\r\n\r\n")
        assert connection.recv(100).startswith(b"HTTP/1.1 100 ")


def test_a_stalled_body_times_out(cache_server, monkeypatch):
    monkeypatch.setattr(listener, "_STALL_SECONDS", 0.01)
    assert exchange(cache_server, HEAD + b"Content-Length: 9\r\n\r\n{", finish=False)[0] == 408


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"null", b"\xff\xfe\xfd", b'{"a":' + b"[" * 100_000], ids=len)
def test_a_body_that_is_no_json_object_is_refused(cache_server, body):
    status, reply = post(cache_server.url, body)
    assert (status, reply["error"]["type"]) == (400, "invalid_request_error")


def test_a_client_that_is_still_sending_learns_that_its_body_is_too_large(cache_server):
    status, reply = post(cache_server.url, bytes(listener.MAX_BODY + 1))
    assert (status, reply["error"]["type"]) == (413, "request_too_large")


def test_the_limit_applies_after_decompression(cache_server):
    packed = gzip.compress(bytes(listener.MAX_BODY + 1), compresslevel=1)
    assert post(cache_server.url, packed, headers={"Content-Encoding": "gzip"})[0] == 413


def test_chunked_and_gzipped_bodies_are_the_same_request(cache_server):
    _, written, _ = counts(answer(cache_server.url, request()))
    packed, gzipped = gzip.compress(BODY), {"Content-Encoding": "gzip"}
    replies = [
        post(cache_server.url, iter([BODY[:7], BODY[7:]])),
        post(cache_server.url, packed, headers=gzipped),
        post(cache_server.url, iter([packed[:7], packed[7:]]), headers=gzipped),
        exchange(cache_server, CHUNKED + b"%X;note=1\r\n%s\r\n0\r\nChecksum: 1\r\n\r\n" % (len(BODY), BODY)),
    ]
    assert [counts(reply) for _, reply in replies] == [(written, 0, 0)] * 4


def test_other_traffic_is_counted_and_fails_nothing(cache_server):
    assert post(cache_server.url, None, "/v1/files", method="GET")[0] == 404
    assert post(cache_server.url, None, method="GET")[0] == 405
    answer(cache_server.url, request())
    assert cache_server.assert_cached().other_traffic == 2


def test_a_connection_outlives_a_refused_request(cache_server):
    connection = HTTPConnection("127.0.0.1", cache_server.port)
    seen = []
    for method, body in (("POST", b"{"), ("HEAD", None), ("POST", BODY)):
        connection.request(method, "/v1/messages", body)
        response = connection.getresponse()
        response.read()
        seen.append((response.status, connection.sock.getsockname()))
    connection.close()
    assert seen == [(status, seen[0][1]) for status in (400, 405, 200)]


def test_concurrent_agents_each_get_their_whole_script(cache_server):
    cache_server.script(tool_turns=5)

    def converse(number):
        return run_agent(cache_server.url, system=[text(f"You serve shop {number}. " * number, MARKER)])

    with ThreadPoolExecutor(16) as pool:
        runs = list(pool.map(converse, range(1, 33)))
    assert {len(replies) for replies in runs} == {6}
    assert len({reply["id"] for replies in runs for reply in replies}) == len(cache_server.report().requests) == 192
    assert all(counts(now)[0] == sum(counts(last)) for run in runs for last, now in pairwise(run))


def test_a_slow_client_holds_up_no_other(cache_server):
    with socket.create_connection(("127.0.0.1", cache_server.port)) as slow:
        slow.sendall(HEAD + b"Content-Length: 99\r\n\r\n{")
        assert post(cache_server.url, request(user(text("Hello", MARKER))))[0] == 200


def test_stopping_ends_idle_connections_and_their_threads():
    before = set(threading.enumerate())
    with CacheServer() as server:
        connection = HTTPConnection("127.0.0.1", server.port, timeout=20)
        connection.request("POST", "/v1/messages", BODY)
        connection.getresponse().read()
        started = set(threading.enumerate()) - before
    assert connection.sock.recv(1) == b""
    connection.close()
    for thread in started:
        thread.join(20)
    assert [thread.is_alive() for thread in started] == [False, False]


@pytest.mark.parametrize(
    "data",
    [HEAD + b"Content-Le", HEAD, HEAD + b"Content-Length: 99\r\n\r\n{", CHUNKED + b"2\r\n{}\r\n", CHUNKED + b"9\r\n{"],
)
def test_a_client_that_gives_up_part_way_is_counted_and_fails_nothing(cache_server, data):
    exchange(cache_server, data)
    answer(cache_server.url, request())
    assert cache_server.assert_cached().not_judged == {"an upload that its client gave up": 1}
