"""HTTP on loopback: sockets, threads and the framing of bodies. It knows nothing of models."""

import gzip
import re
import selectors
import socket
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress
from email.utils import formatdate
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from io import BufferedReader, BytesIO
from socketserver import ThreadingTCPServer
from sys import platform
from threading import Thread
from typing import Any, Protocol

from .terms import Abandoned, Refusal, Response

HOST = "127.0.0.1"
MAX_BODY = 32 * 1024 * 1024
_STALL_SECONDS = 30
_LINGER_SECONDS = 5
_MAX_LINE = 1024
_CUT_SHORT = "the request is cut short"
_CHUNK_HEAD = re.compile(rb"([0-9a-fA-F]{1,16})[ \t]*(?:;[^\r\n]*)?\r\n")
_LENGTH = re.compile(r"[0-9]{1,19}")


class Application(Protocol):
    def respond(self, method: str, target: str, headers: Mapping[str, str], body: bytes) -> Response: ...
    def refuse(self, target: str, refusal: Refusal) -> Response: ...
    def now(self) -> float: ...


class Listener(ThreadingTCPServer):
    """Serves an application from the moment that it is made, with a thread for each connection."""

    daemon_threads = True
    request_queue_size = socket.SOMAXCONN
    allow_reuse_address = platform != "win32"  # there it would share a port that is still in use

    def __init__(self, application: Application, port: int) -> None:
        super().__init__((HOST, port), _Handler)
        self.application = application
        self.port = self.server_address[1]
        self.url = f"http://{HOST}:{self.port}"
        self._connections: set[socket.socket] = set()
        self._stop_reader, self._stop_writer = socket.socketpair()
        self._acceptor = Thread(target=self._accept, name="cachecheck-provider", daemon=True)
        self._acceptor.start()

    def _accept(self) -> None:
        # serve_forever polls, so it would add up to half a second to every test's teardown.
        with selectors.DefaultSelector() as selector:
            selector.register(self.socket, selectors.EVENT_READ)
            selector.register(self._stop_reader, selectors.EVENT_READ)
            while all(key.fileobj is self.socket for key, _ in selector.select()):
                with suppress(OSError):
                    connection, address = self.get_request()
                    self._connections.add(connection)
                    self.process_request(connection, address)

    def close_request(self, request: Any) -> None:
        self._connections.discard(request)
        super().close_request(request)

    def stop(self) -> None:
        self._stop_writer.close()
        self._acceptor.join()
        self._stop_reader.close()
        self.server_close()
        for connection in self._connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Input(BufferedReader):
    """Notices when the client stops part-way. http.server takes a head that is cut short for a whole one."""

    ended = False

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        self.ended |= len(data) != size
        return data

    def readline(self, size: int | None = -1) -> bytes:
        line = super().readline(size)
        self.ended |= len(line) != size and not line.endswith(b"\n")
        return line


class _Handler(BaseHTTPRequestHandler):
    server: Listener
    rfile: _Input
    protocol_version = default_request_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    path = ""

    def setup(self) -> None:
        super().setup()
        self.rfile = _Input(self.rfile.detach())

    def handle(self) -> None:
        with suppress(OSError):  # the client went away
            super().handle()

    def _serve(self) -> None:
        try:
            body = self._body()
        except Refusal as refusal:
            self._hang_up(refusal)
        else:
            headers = {name.lower(): ",".join(self.headers.get_all(name, ())) for name in self.headers}
            self._send(self.server.application.respond(self.command, self.path, headers, body))

    do_POST = do_GET = do_HEAD = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = _serve

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        """The base class calls this for a head that it cannot take, which is always the client's fault."""
        self._hang_up(Refusal(f"malformed HTTP request: {HTTPStatus(code).phrase}", code if code < 500 else 400))

    def log_message(self, format: str, *args: Any) -> None:
        """Findings are the only output."""

    def _body(self) -> bytes:
        self.connection.settimeout(_STALL_SECONDS)
        try:
            return _decoded(self._framed(), self.headers.get("content-encoding", "identity").strip().lower())
        except TimeoutError:
            raise Abandoned("the request body stalled", 408) from None
        finally:
            self.connection.settimeout(None)

    def _framed(self) -> bytes:
        lengths = {length.strip() for length in self.headers.get_all("content-length", ())}
        if coding := self.headers.get("transfer-encoding"):
            if lengths or coding.strip().lower() != "chunked":
                raise Refusal("Transfer-Encoding must be chunked, with no Content-Length")
            return self._chunks()
        length = lengths.pop() if lengths else "0"
        if lengths or not _LENGTH.fullmatch(length):
            raise Refusal("Content-Length must be one whole number")
        return self._exactly(_within_limit(int(length)))

    def _chunks(self) -> bytes:
        body = bytearray()
        while head := _CHUNK_HEAD.fullmatch(self.rfile.readline(_MAX_LINE)):
            size = int(head[1], 16)
            if not size:
                while self.rfile.readline(_MAX_LINE).strip():
                    pass  # trailers
                return bytes(body)
            _within_limit(len(body) + size)
            body += self._exactly(size)
            if self._exactly(2) != b"\r\n":
                break
        raise Refusal("malformed chunk in the request body")

    def _exactly(self, size: int) -> bytes:
        data = self.rfile.read(size)
        if self.rfile.ended:
            raise Abandoned(_CUT_SHORT)
        return data

    def _hang_up(self, refusal: Refusal) -> None:
        """Refuse and close, since there is no telling where the next request would start."""
        self.close_connection = True
        self._send(self.server.application.refuse(self.path, Abandoned(_CUT_SHORT) if self.rfile.ended else refusal))
        # Closing on unread data resets the connection, and a client that is still sending would never see why.
        self.connection.shutdown(socket.SHUT_WR)
        self.connection.settimeout(_LINGER_SECONDS)
        deadline = time.monotonic() + _LINGER_SECONDS
        while self.connection.recv(1 << 16) and time.monotonic() < deadline:
            pass

    def _send(self, response: Response) -> None:
        head = [
            f"HTTP/1.1 {response.status} {HTTPStatus(response.status).phrase}",
            "server: pytest-cachecheck fake provider",  # so that a cassette says what answered it
            f"date: {formatdate(self.server.application.now(), usegmt=True)}",
            f"content-type: {response.content_type}",
            f"content-length: {len(response.body)}",
            *(f"{name}: {value}" for name, value in response.headers),
            *(["connection: close"] if self.close_connection else []),
            "\r\n",
        ]
        self.wfile.write("\r\n".join(head).encode("ascii") + (b"" if self.command == "HEAD" else response.body))


def _within_limit(size: int) -> int:
    if size > MAX_BODY:
        raise Refusal(f"Request exceeds the maximum allowed number of bytes ({MAX_BODY >> 20} MB).", 413)
    return size


def _decoded(body: bytes, coding: str) -> bytes:
    if coding == "identity":
        return body
    if coding != "gzip":
        raise Refusal("Content-Encoding must be gzip or identity", 415)
    try:
        plain = gzip.GzipFile(fileobj=BytesIO(body)).read(MAX_BODY + 1)
    except (OSError, EOFError, zlib.error):
        raise Refusal("the request body is not valid gzip") from None
    _within_limit(len(plain))
    return plain
