"""A Python builder, called in this process."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from inspect import unwrap
from typing import Any

from ..capture import watch
from ..capture.arguments import body_for
from ..jsonio import dumps, loads, thaw
from ..model import Exchange
from .builder import Builder, BuilderError, Built, Call, Hung, Json, Patience, Unsupported
from .deadline import Overdue, call_within
from .raw import RawCodec, decode_block, decode_blocks, with_items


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
        known = call.continues if self._history else 0  # a new process has no history to continue
        if not known:
            self._codec, self._history = RawCodec(self._raw), []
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
        try:
            text = dumps(body_for(with_items(body, self._codec.unwrap)))
        except (TypeError, ValueError, RecursionError) as error:
            raise BuilderError("the builder's request cannot be written as JSON", str(error)) from None
        return Built(decode_blocks(loads(text)))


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
