"""Requests that never reach a client, because the test has put a mock or a spy in its place.

A mock keeps references to its arguments, so by the end of a loop every call seems to hold the last history.
Each call is therefore copied as it is made.
"""

import re
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import suppress
from functools import wraps
from inspect import iscoroutine, iscoroutinefunction, signature, unwrap
from typing import Any, TypeAlias
from weakref import finalize

from ..dialects import may_hold_request
from ..facts import openai_version
from ..model import Caller
from .arguments import invoke_url
from .bodies import content_of
from .calls import WatchedCall, caller_of, in_flight, logs, posted
from .freezing import frozen_body, is_mock
from .patching import Hook, Method

__tracebackhide__ = True

Arguments: TypeAlias = Mapping[str, Any]

_BODY_ARGUMENTS = ("json", "body", "data", "content")
_KEYWORDS = frozenset(("messages", "input", "requests", *_BODY_ARGUMENTS))
# A chat request needs only a model and messages, which a logger or the application's own wrapper is given too.
_CHAT_METHOD = re.compile(r"name='(?:.*\.)?(?:create|stream|parse|a?completion)'")
_MESSAGES_METHOD = re.compile(r"name='(?:.*\.)?messages\.")
_POSITIONAL = ("model", "system", "tools", "messages", "max_tokens")
_HTTP_REQUESTS = frozenset(("Request", "PreparedRequest"))
_CARRIERS = _HTTP_REQUESTS | {"dict"}


def _mock_call(call_mock: Method) -> Method:
    def wrapper(mock: Any, /, *args: Any, **kwargs: Any) -> Any:
        # Every mock's every call comes through here, so most must leave at once.
        if _KEYWORDS.isdisjoint(kwargs) and _CARRIERS.isdisjoint([type(it).__name__ for it in args]):
            return call_mock(mock, *args, **kwargs)
        call = _noted(args, kwargs, lambda request: _is_whole(request) or _is_chat(request, mock))
        if call:
            shown = repr(mock)
            call.names_provider |= _MESSAGES_METHOD.search(shown) is not None
            call.to_own_function = not call.url and "name=" in shown and not _CHAT_METHOD.search(shown)
        return _passed_on(call, lambda: call_mock(mock, *args, **kwargs))

    return wrapper


HOOKS = tuple(Hook(module, "CallableMixin", "__call__", _mock_call) for module in ("unittest.mock", "mock.mock"))


def spy(function: Callable[..., Any] | None = None) -> Callable[..., Any]:
    """A stand-in that notes each call as a request, and then calls `function`. Without one it returns a MagicMock."""
    if function is None:
        from unittest.mock import MagicMock

        reply = MagicMock(name="reply")
        return spy(lambda *_, **__: reply)

    def noted(args: tuple[Any, ...], kwargs: dict[str, Any]) -> WatchedCall | None:
        with suppress(TypeError, ValueError):  # no signature, or the function is about to raise the same
            if args and "messages" in (named := signature(function).bind(*args, **kwargs).arguments):
                kwargs = {name: value for name, value in named.items() if name in _POSITIONAL} | kwargs
        if call := _noted(args, kwargs, lambda _: True):
            call.names_provider = True
        return call

    def stand_in(*args: Any, **kwargs: Any) -> Any:
        return _passed_on(noted(args, kwargs), lambda: function(*args, **kwargs))

    async def async_stand_in(*args: Any, **kwargs: Any) -> Any:
        return await stand_in(*args, **kwargs)

    return wraps(function, updated=())(async_stand_in if iscoroutinefunction(unwrap(function)) else stand_in)


def _passed_on(call: WatchedCall | None, function: Callable[[], Any]) -> Any:
    if call is None:
        return function()
    with in_flight(call):
        result = function()
        call.status = 200
    if not iscoroutine(result):
        return result
    awaited = _awaited(call, result)
    finalize(awaited, result.close)  # a task that is cancelled before it starts never awaits the inner one
    return awaited


async def _awaited(call: WatchedCall, pending: Awaitable[Any]) -> Any:
    with in_flight(call, resumed=True):
        result = await pending
        call.status = 200
        return result


def _is_whole(request: Arguments) -> bool:
    return "modelId" in request or "anthropic_version" in request or ("model" in request and "max_tokens" in request)


def _is_chat(request: Arguments, mock: object) -> bool:
    return "model" in request and _CHAT_METHOD.search(repr(mock)) is not None


def _noted(args: tuple[Any, ...], kwargs: Arguments, is_request: Callable[[Arguments], bool]) -> WatchedCall | None:
    """The request among a call's arguments: an SDK's keywords, a body, or what an HTTP client is given."""
    if not logs:
        return None
    url = next((it for it in (kwargs.get("url"), *args) if type(it) is str and "://" in it[:8]), "")
    candidates: list[Any] = [kwargs, *args, *map(kwargs.get, _BODY_ARGUMENTS)]
    for given in candidates:
        if type(given) is dict:
            if (invoked := invoke_url(given)) and may_hold_request(content := content_of(given["body"]) or b""):
                return WatchedCall(invoked, content)
            if _is_batch(given) or ((_has_messages(given) or _has_input(given)) and (url or is_request(given))):
                return _copy_of(given, url, kwargs)
        elif type(given).__name__ in _HTTP_REQUESTS:  # a client's `send` is mocked
            with suppress(AttributeError, RuntimeError):  # some other library's, or one whose body is a stream
                body = given.content if hasattr(given, "stream") else given.body
                return posted(str(given.url), content_of(body), given.headers)
        elif url and type(given) in (str, bytes) and may_hold_request(content := content_of(given) or b"", url):
            return posted(url, content, kwargs.get("headers"))
    return None


def _has_messages(arguments: Arguments) -> bool:
    messages = arguments.get("messages")
    if type(messages) not in (list, tuple):
        return isinstance(messages, Iterator) and not is_mock(messages)
    # A framework's own message objects are not what it will send.
    return any(isinstance(message, dict) and "role" in message for message in messages or ())


def _has_input(arguments: Arguments) -> bool:
    """An embedding has a model and an input too, so the model must be one that converses."""
    model = arguments.get("model")
    is_known = type(model) is str and (openai_version(model) or "claude" in model)
    return bool(is_known) and type(arguments.get("input")) in (str, list, tuple)


def _is_batch(arguments: Arguments) -> bool:
    items = arguments.get("requests")
    first = items[0] if type(items) is list and items else None
    return type(first) is dict and type(first.get("params")) is dict and _has_messages(first["params"])


def _copy_of(request: Arguments, url: str, kwargs: Arguments) -> WatchedCall | None:
    try:
        content = frozen_body(request)
    except Exception:  # the user's objects may raise anything, and their test must not fail for our copy
        return WatchedCall(url, b"", unread="a mock's call that holds a generator, or an object that is not JSON")
    if url:
        return posted(url, content, kwargs.get("headers"))
    caller, betas = caller_of(request.get("extra_headers")), request.get("betas")
    named = frozenset(map(str, betas)) if type(betas) is list else frozenset()
    return WatchedCall(url, content, Caller(caller.account, caller.betas | named))
