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

# Kept apart from requests and hooks, which must stay fit to copy: pytest-recording copies the configuration.
_latest = threading.local()
_waiting: WeakKeyDictionary[Any, tuple[_Hook, dict[str, Any]]] = WeakKeyDictionary()


class _HookedRequest(Request):  # type: ignore[misc]
    def _to_dict(self) -> Any:
        if self not in _waiting:
            return super()._to_dict()
        hook, response = _waiting[self]
        request, _ = hook(self, response)
        return request._to_dict()


class SaveHook:
    """The methods are vcrpy's last record hooks. `hook` must give a new request, and edit the response in place."""

    def __init__(self, hook: _Hook) -> None:
        self._hook = hook

    def request(self, request: Any) -> Any:
        _latest.request = _HookedRequest(request.method, request.uri, request.body, request.headers)
        return _latest.request

    def response(self, response: dict[str, Any]) -> dict[str, Any]:
        if request := vars(_latest).pop("request", None):
            _waiting[request] = self._hook, response
        return response
