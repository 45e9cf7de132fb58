"""`before_save_interaction`, for vcrpy before 9.2, which lacks it.

Those releases store what the last record hooks return, and save it by calling a request's `_to_dict` just before
they read its response.
"""

import threading
from collections.abc import Callable
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

from vcr.request import Request

_Hook: TypeAlias = Callable[[Any, dict[str, Any]], tuple[Any, dict[str, Any]]]

# Not on the request itself, which must stay fit to copy and pickle.
_waiting: WeakKeyDictionary[Any, tuple[_Hook, dict[str, Any]]] = WeakKeyDictionary()


class _HookedRequest(Request):  # type: ignore[misc]
    def _to_dict(self) -> Any:
        if self not in _waiting:
            return super()._to_dict()
        hook, response = _waiting[self]
        request, _ = hook(self, response)
        return request._to_dict()


class SaveHook(threading.local):
    """Its methods are the last record hooks. `hook` must give a new request, and edit the response in place."""

    def __init__(self, hook: _Hook) -> None:
        self._hook = hook
        self._latest: Any = None

    def request(self, request: Any) -> Any:
        self._latest = _HookedRequest(request.method, request.uri, request.body, request.headers)
        return self._latest

    def response(self, response: dict[str, Any]) -> dict[str, Any]:
        request, self._latest = self._latest, None
        if request is not None:
            _waiting[request] = self._hook, response
        return response
