"""Where each HTTP client is hooked: above the layer that vcrpy, respx and mock transports replace.

A hook must not raise, because an SDK would retry and then report a connection error. Nor may it use up a stream.
"""

from collections.abc import AsyncIterable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, Self

from .bodies import content_of, copied, copied_async, may_read_stream
from .calls import Played, WatchedCall, current_call, sending, status_of
from .patching import Hook, Method


def _copy_of(response: Any) -> list[bytes]:
    """The chunks of the body. For a stream, the list fills as they are read."""
    with suppress(RuntimeError):  # httpx.ResponseNotRead
        return [response.content]
    copy: list[bytes] = []
    iter_bytes, aiter_bytes = response.iter_bytes, response.aiter_bytes
    response.iter_bytes = lambda *args, **kwargs: _Copying(iter_bytes(*args, **kwargs), copy)
    response.aiter_bytes = lambda *args, **kwargs: _Copying(aiter_bytes(*args, **kwargs), copy)
    return copy


class _Copying:
    """Stands in for a generator of chunks, sync or async. A second generator would change how the first is closed."""

    def __init__(self, chunks: Any, copy: list[bytes]) -> None:
        self._chunks = chunks
        self._copy = copy

    def __getattr__(self, name: str) -> Any:
        return getattr(self._chunks, name)

    def __iter__(self) -> Self:
        return self

    __aiter__ = __iter__

    def __next__(self) -> bytes:
        return self._copied(next(self._chunks))

    async def __anext__(self) -> bytes:
        return self._copied(await anext(self._chunks))

    def _copied(self, chunk: bytes) -> bytes:
        self._copy.append(chunk)
        return chunk


def _httpx_send(send: Method) -> Method:
    def wrapper(client: Any, request: Any, *args: Any, **kwargs: Any) -> Any:
        if _holds_stream(request, Iterable):
            request.read()
        with sending(str(request.url), _httpx_body(request), request.headers) as call:
            return _httpx_answered(call, send(client, request, *args, **kwargs))

    return wrapper


def _httpx_async_send(send: Method) -> Method:
    async def wrapper(client: Any, request: Any, *args: Any, **kwargs: Any) -> Any:
        if _holds_stream(request, AsyncIterable):
            await request.aread()
        with sending(str(request.url), _httpx_body(request), request.headers) as call:
            return _httpx_answered(call, await send(client, request, *args, **kwargs))

    return wrapper


def _holds_stream(request: Any, kind: type) -> bool:
    """Once httpx has read a request's stream, it sends the bytes that it kept."""
    return _httpx_body(request) is None and isinstance(request.stream, kind) and may_read_stream(str(request.url))


def _httpx_body(request: Any) -> bytes | None:
    with suppress(RuntimeError):  # httpx.RequestNotRead: the body is a stream
        return content_of(request.content)
    return None


def _httpx_answered(call: WatchedCall | None, response: Any) -> Any:
    if call:
        call.status = status_of(response)
        # Later requests may leave the history out, and name a reply in its place.
        if call.is_responses or b'"thread"' in call.body:
            call.reply = _copy_of(response)
    return response


def _prepared_send(send: Method) -> Method:
    """For requests and botocore, whose prepared requests and responses have the same shape."""

    def wrapper(session: Any, request: Any, *args: Any, **kwargs: Any) -> Any:
        content, request.body = copied(request.url, request.body)
        return _sent(request.url, content, request.headers, partial(send, session, request, *args, **kwargs))

    return wrapper


def _stubbed(answer: Method) -> Method:
    """botocore's Stubber answers before there is a prepared request. `params` has what it would be made from."""

    def wrapper(stubber: Any, model: Any, params: Any, *args: Any, **kwargs: Any) -> Any:
        send = partial(answer, stubber, model, params, *args, **kwargs)
        return _sent(params["url"], content_of(params["body"]), params["headers"], send)

    return wrapper


def _urllib3_open(urlopen: Method) -> Method:
    def wrapper(pool: Any, method: str, url: str, body: Any = None, headers: Any = None, *args: Any, **kw: Any) -> Any:
        port = "" if pool.port in (None, 80, 443) else f":{pool.port}"
        whole = f"{pool.scheme}://{pool.host}{port}{url}" if url.startswith("/") else url  # a proxy gets all of it
        content, body = copied(whole, body)
        send = partial(urlopen, pool, method, url, body, headers, *args, **kw)
        return _sent(whole, content, headers or pool.headers, send)

    return wrapper


def _urllib_open(open_url: Method) -> Method:
    def wrapper(opener: Any, fullurl: Any, data: Any = None, *args: Any, **kwargs: Any) -> Any:
        url = getattr(fullurl, "full_url", fullurl)
        content, body = copied(url, getattr(fullurl, "data", None) if data is None else data)
        if body is not getattr(fullurl, "data", None):
            data = body
        send = partial(open_url, opener, fullurl, data, *args, **kwargs)
        return _sent(url, content, getattr(fullurl, "headers", None), send)

    return wrapper


def _sent(url: str, content: bytes | None, headers: object, send: Method) -> Any:
    with sending(url, content, headers) as call:
        result = send()
        if call:
            call.status = status_of(result)
        return result


async def _aiohttp_observed(
    pending: Any, session: Any, url: object, options: dict[str, Any], content: bytes | None = None
) -> Any:
    content = content or content_of(options.get("data"))
    if options.get("json") is not None:
        with suppress(TypeError, ValueError):  # aiohttp is about to raise the same
            content = content_of(session.json_serialize(options["json"]))
    headers = {**session.headers, **dict(options.get("headers") or {})}
    with sending(str(url), content, headers) as call:
        response = await pending
        if call:
            call.status = status_of(response)
        return response


def _aiohttp_managed(manager: Any, session: Any, url: object, options: dict[str, Any]) -> Any:
    if not type(manager).__module__.startswith("aiohttp."):  # somebody's stand-in, which we cannot rebuild
        return manager
    return type(manager)(_aiohttp_observed(manager, session, url, options))


def _aiohttp_post(post: Method) -> Method:
    def wrapper(session: Any, url: Any, *args: Any, **options: Any) -> Any:
        return _aiohttp_managed(post(session, url, *args, **options), session, url, options)

    return wrapper


def _aiohttp_request(request: Method) -> Method:
    def wrapper(session: Any, method: str, url: Any, *args: Any, **options: Any) -> Any:
        return _aiohttp_managed(request(session, method, url, *args, **options), session, url, options)

    return wrapper


def _aiohttp_inner_request(request: Method) -> Method:
    async def wrapper(session: Any, method: str, str_or_url: Any, **options: Any) -> Any:
        content, options["data"] = await copied_async(str(str_or_url), options.get("data"))
        pending = request(session, method, str_or_url, **options)
        return await _aiohttp_observed(pending, session, str_or_url, options, content)

    return wrapper


def _vcr_play(play_response: Method) -> Method:
    def wrapper(cassette: Any, request: Any) -> Any:
        response = play_response(cassette, request)
        if call := current_call.get():
            for recorded, candidate in cassette.data:
                if candidate is response:
                    call.played = call.played or Played(str(cassette._path), recorded.body)
        return response

    return wrapper


HOOKS = (
    Hook("httpx", "Client", "send", _httpx_send),
    Hook("httpx", "AsyncClient", "send", _httpx_async_send),
    Hook("httpx2", "Client", "send", _httpx_send),
    Hook("httpx2", "AsyncClient", "send", _httpx_async_send),
    Hook("requests.sessions", "Session", "send", _prepared_send),
    # The endpoint is above the `before-send` event, where mocks answer. Code that signs by hand uses the session.
    Hook("botocore.endpoint", "Endpoint", "_do_get_response", _prepared_send),
    Hook("botocore.httpsession", "URLLib3Session", "send", _prepared_send),
    Hook("botocore.stub", "Stubber", "_get_response_handler", _stubbed),
    Hook("urllib3.connectionpool", "HTTPConnectionPool", "urlopen", _urllib3_open),
    Hook("urllib.request", "OpenerDirector", "open", _urllib_open),
    # vcrpy replaces `_request`, which is all that `aiohttp.request()` goes through.
    Hook("aiohttp.client", "ClientSession", "post", _aiohttp_post),
    Hook("aiohttp.client", "ClientSession", "request", _aiohttp_request),
    Hook("aiohttp.client", "ClientSession", "_request", _aiohttp_inner_request),
    Hook("vcr.cassette", "Cassette", "play_response", _vcr_play),
)
