"""A Python builder, called in this process."""

import json
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from ..capture import watch
from ..jsonio import dumps, loads, thaw
from ..model import Exchange
from .builder import Builder, BuilderError, Built, Call, Hung, Json, Patience, Unsupported
from .deadline import Overdue, call_within
from .raw import RawCodec, decode_block, decode_blocks, with_items

_SDK_PLACEHOLDERS = ("NotGiven", "Omit")


class Function(Builder):
    def __init__(self, function: Callable[..., object], raw: Callable[..., object], patience: Patience) -> None:
        super().__init__(patience)
        self._function = function
        self._raw = raw
        self._codec = RawCodec(raw)
        self._history: list[Any] = []
        if code := getattr(function, "__code__", None):
            self.source = code.co_filename, code.co_firstlineno

    def build_within(self, call: Call, seconds: float) -> Built:
        try:
            request = self._request(call)
            with _clock_at(call.clock), watch() as sent:
                result = call_within(lambda: self._function(request), seconds)
        except Unsupported:
            raise
        except Overdue as error:
            raise Hung("the builder did not return in time", _traceback(error)) from None
        except (Exception, SystemExit) as error:
            raise BuilderError(f"the builder raised {type(error).__name__}", _traceback(error)) from None

        returned = self._returned(result)
        # A builder that sends its request may well return the response.
        if (returned is None or "messages" not in returned.body) and (on_the_wire := _last_sent(sent)):
            return on_the_wire
        if result is None:
            return self._frozen(request)
        if returned is None:
            raise BuilderError(f"the builder returned a {type(result).__name__} that is not a JSON object")
        return returned

    def _request(self, call: Call) -> Json:
        """A copy for the builder to edit. Only the history outlives the call, as in an agent loop."""
        request: Json = loads(dumps(call.request))
        if not isinstance(request.get("messages"), list):
            return request
        if not call.continues or not self._history:
            self._codec, self._history, known = RawCodec(self._raw), [], 0
        else:
            known = call.continues
        self._history += with_items({"messages": request["messages"][known:]}, self._codec.wrap)["messages"]
        return request | {"messages": self._history}

    def _returned(self, result: object) -> Built | None:
        if isinstance(result, Mapping):
            return self._frozen(dict(result))
        if isinstance(result, bytes | bytearray):
            result = result.decode(errors="replace")
        body = decode_block(result) if isinstance(result, str) else None
        return None if body is None else Built(body)

    def _frozen(self, body: Json) -> Built:
        given = {key: value for key, value in body.items() if type(value).__name__ not in _SDK_PLACEHOLDERS}
        try:
            text = json.dumps(with_items(given, self._codec.unwrap), default=_as_clients_send, allow_nan=False)
        except (TypeError, ValueError, RecursionError) as error:
            raise BuilderError("the builder's request cannot be written as JSON", str(error)) from None
        return Built(decode_blocks(loads(text)))


def _as_clients_send(value: Any) -> object:
    if isinstance(value, bytes | bytearray):  # boto3 takes media as bytes
        return b64encode(value).decode()
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "model_dump"):  # the SDKs take their own models
        return value.model_dump(mode="json", by_alias=True, exclude_unset=True)
    raise TypeError(f"it holds a {type(value).__name__}")


def _last_sent(sent: Sequence[Exchange]) -> Built | None:
    for exchange in reversed(sent):
        counts_tokens = exchange.url.partition("?")[0].endswith(("count_tokens", "count-tokens"))
        if exchange.body is not None and "messages" in exchange.body and not counts_tokens:
            return Built(thaw(exchange.body), exchange.url)
    return None


def _clock_at(moment: float | None) -> AbstractContextManager[object]:
    if moment is None:
        return nullcontext()
    import time_machine

    return time_machine.travel(moment)


def _traceback(error: BaseException) -> str:
    """As Python would print it, less the frames of this package."""
    from traceback import TracebackException

    trace = TracebackException.from_exception(error)
    ours = __file__.removesuffix("function.py")
    trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith(ours)]
    return "".join(trace.format())
