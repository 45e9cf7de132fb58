"""HTTP on loopback: sockets and threads around h11. It knows nothing of models."""

import gzip
import selectors
import socket
import time
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from email.utils import formatdate
from http.client import responses
from io import BytesIO
from socketserver import BaseRequestHandler, ThreadingTCPServer
from sys import platform
from threading import Thread
from typing import Any, Protocol

import h11
from msgspec.structs import replace

from .terms import Abandoned, Refusal, Response

HOST = "127.0.0.1"
MAX_BODY = 32 * 1024 * 1024
_STALL_SECONDS = 30
_LINGER_SECONDS = 5
_MAX_HEAD = _READ_SIZE = 1 << 16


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


class _Handler(BaseRequestHandler):
    """One connection, with as many requests as its client sends."""

    server: Listener
    request: socket.socket

    def handle(self) -> None:
        self._http = h11.Connection(h11.SERVER, _MAX_HEAD)
        with suppress(OSError):  # the client went away
            self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            while self._serve():
                self._http.start_next_cycle()

    def _serve(self) -> bool:
        """Answer one request, and say whether the connection can take another."""
        application, method, target = self.server.application, "", ""
        try:
            self.request.settimeout(None)
            if not isinstance(head := self._next_event(), h11.Request):
                return False
            method, target, headers = head.method.decode(), head.target.decode(), _joined(head.headers)
            self.request.settimeout(_STALL_SECONDS)
            body = self._body(headers)
        except Refusal as refusal:
            self._hang_up(method, application.refuse(target or self._unread_target(), refusal))
            return False
        self._send(method, application.respond(method, target, headers, body))
        return self._http.our_state is h11.DONE

    def _next_event(self) -> object:
        try:
            while (event := self._http.next_event()) is h11.NEED_DATA:
                self._http.receive_data(self.request.recv(_READ_SIZE))
        except TimeoutError:
            raise Abandoned("the request body stalled", 408) from None
        except h11.RemoteProtocolError as error:
            _, client_has_closed = self._http.trailing_data
            if client_has_closed:
                raise Abandoned("the request is cut short") from None
            # The error's own words may quote a credential.
            raise Refusal("malformed HTTP request", 431 if error.error_status_hint == 431 else 400) from None
        return event

    def _unread_target(self) -> str:
        """The target of a request whose head never came whole."""
        words = self._http.trailing_data[0].split(maxsplit=2)
        return words[1].decode("latin-1") if len(words) > 1 else ""

    def _body(self, headers: Mapping[str, str]) -> bytes:
        _within_limit(int(headers.get("content-length", 0)))
        if self._http.they_are_waiting_for_100_continue:
            self.request.sendall(self._http.send(h11.InformationalResponse(status_code=100, headers=[])))
        body = bytearray()
        while isinstance(event := self._next_event(), h11.Data):
            body += event.data
            _within_limit(len(body))
        return _decoded(bytes(body), headers.get("content-encoding", "identity").lower())

    def _hang_up(self, method: str, response: Response) -> None:
        """Refuse and close, since there is no telling where the next request would start."""
        self._send(method, replace(response, headers=(*response.headers, ("connection", "close"))))
        # Closing on unread data resets the connection, and a client that is still sending would never see why.
        self.request.shutdown(socket.SHUT_WR)
        self.request.settimeout(_LINGER_SECONDS)
        deadline = time.monotonic() + _LINGER_SECONDS
        while self.request.recv(_READ_SIZE) and time.monotonic() < deadline:
            pass

    def _send(self, method: str, response: Response) -> None:
        headers = [
            ("server", "pytest-cachecheck fake provider"),  # so that a cassette says what answered it
            ("date", formatdate(self.server.application.now(), usegmt=True)),
            ("content-type", response.content_type),
            # Some clients notice a body that stops short only if it comes in chunks, as real streams do.
            ("transfer-encoding", "chunked") if response.is_cut else ("content-length", str(len(response.body))),
            *response.headers,
        ]
        reason = responses.get(response.status, "")
        sent = self._http.send(h11.Response(status_code=response.status, reason=reason, headers=headers))
        if response.is_cut:
            self.request.sendall(sent + self._http.send(h11.Data(response.body[: len(response.body) // 2])))
            return
        if method != "HEAD":
            sent += self._http.send(h11.Data(response.body))
        self.request.sendall(sent + self._http.send(h11.EndOfMessage()))


def _joined(headers: Iterable[tuple[bytes, bytes]]) -> dict[str, str]:
    """A header that is repeated is one list."""
    values = defaultdict(list)
    for name, value in headers:
        values[name.decode()].append(value.decode("latin-1"))
    return {name: ",".join(listed) for name, listed in values.items()}


def _within_limit(size: int) -> None:
    if size > MAX_BODY:
        raise Refusal(f"Request exceeds the maximum allowed number of bytes ({MAX_BODY >> 20} MB).", 413)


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
