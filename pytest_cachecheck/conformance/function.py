"""A Python builder, called in this process."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from inspect import unwrap
from typing import Any

from msgspec.structs import replace

from ..capture import watch
from ..capture.arguments import body_for
from ..jsonio import dumps, loads, thaw
from ..model import Exchange
from .builder import Builder, BuilderError, Built, Call, Hung, Json, Unsupported
from .codec import RawCodec
from .deadline import Overdue, call_within
from .patience import Patience
from .raw import decode_block, decode_blocks, decoded, with_items


class Function(Builder):
    def __init__(self, function: Callable[..., object], raw: Callable[..., object], patience: Patience) -> None:
        super().__init__(patience)
        self._function = function
        self._raw = raw
        self._codec = RawCodec(raw)
        self._history: list[Any] = []
        if code := getattr(unwrap(function), "__code__", None):
            self.source = code.co_filename, code.co_firstlineno

    def build_within(self, call: Call, seconds: float) -> Built:
        text, url = self.encoded(replace(call, request=loads(dumps(call.request))), seconds)
        return Built(loads(text), url)

    def encoded(self, call: Call, seconds: float) -> tuple[bytes, str]:
        """The body as one line of JSON, and its URL if it was sent. The builder may edit `call.request`."""
        try:
            request = self._with_history(call)
            with clock_at(call.clock), watch() as traffic:
                result = call_within(lambda: self._function(request), seconds)
        except Unsupported:
            raise
        except Overdue as error:
            raise Hung("the builder did not return in time", _traceback(error)) from None
        except (Exception, SystemExit) as error:
            raise BuilderError(f"the builder raised {type(error).__name__}", _traceback(error)) from None

        returned = _as_object(result)
        # A builder that sends its request may well return the response.
        if "messages" not in (returned or ()) and (sent := _last_request(traffic)):
            return dumps(thaw(sent.body)), sent.url
        if result is None:
            return self._encode(request), ""
        if returned is None:
            raise BuilderError(f"the builder returned a {type(result).__name__} that is not a JSON object")
        return self._encode(returned) if isinstance(result, Mapping) else dumps(returned), ""

    def _with_history(self, call: Call) -> Json:
        """The history outlives the call, as in an agent loop."""
        request = call.request
        if not isinstance(request.get("messages"), list):
            return request
        known = call.continues if self._history else 0  # a new process has no history to continue
        if not known:
            self._codec, self._history = RawCodec(self._raw), []
        self._history += with_items({"messages": request["messages"][known:]}, self._codec.wrap)["messages"]
        return request | {"messages": self._history}

    def _encode(self, arguments: Json) -> bytes:
        try:
            return _as_clients_encode(with_items(arguments, self._plain_item))
        except (TypeError, ValueError, RecursionError) as error:
            raise BuilderError("the builder's request cannot be written as JSON", str(error)) from None

    def _plain_item(self, item: object) -> object:
        return item if isinstance(item, dict) else decoded(self._codec.unwrap(item))


def _as_object(result: object) -> Json | None:
    if isinstance(result, bytes | bytearray):
        result = result.decode(errors="replace")
    if isinstance(result, str):
        return decode_block(result)
    return dict(result) if isinstance(result, Mapping) else None


def _as_clients_encode(arguments: Json) -> bytes:
    # The history is nearly all of a request and is nearly always plain data, which needs no slow walk.
    if isinstance(messages := arguments.get("messages"), list):
        with suppress(TypeError):
            body = body_for(arguments | {"messages": None})
            return dumps(body | {"messages": body["messages"] or messages})
    return dumps(decode_blocks(body_for(arguments)))


def _last_request(traffic: Sequence[Exchange]) -> Exchange | None:
    for exchange in reversed(traffic):
        counts_tokens = exchange.url.partition("?")[0].endswith(("count_tokens", "count-tokens"))
        if "messages" in (exchange.body or ()) and not counts_tokens:
            return exchange
    return None


def clock_at(moment: float | None) -> AbstractContextManager[object]:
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
