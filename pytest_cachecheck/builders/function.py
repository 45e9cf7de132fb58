"""A Python builder, called in this process."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from inspect import unwrap
from operator import attrgetter
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ..capture import watch
from ..capture.arguments import body_for, sent_fields
from ..dialects import address_of, is_model_request
from ..jsonio import Json, dumps, loads, thaw
from ..model import Exchange
from ..wall_clock import clock_at
from . import Builder, BuilderError, BuilderInput, Built, Hung, Timeout, Unsupported
from .deadline import Overdue, call_within
from .interface import Interface, Signature
from .raw import decode_block, decode_blocks, decoded, with_raw_items

_PROBE = '{"type":"text","text":"probe"}'


class RawCodec:
    """Turns a raw block's text into the builder's own type, and back."""

    def __init__(self, raw: Callable[..., object]) -> None:
        self._raw = raw
        self._handed: list[tuple[object, str]] = []

    def wrap(self, item: object) -> object:
        if not isinstance(item, str):
            return item
        try:
            wrapped = self._make(item)
        except Exception as error:
            if decode_block(item) is not None:
                raise
            raise Unsupported(f"the builder's raw type refuses a malformed block ({type(error).__name__})") from None
        self._handed.append((wrapped, item))
        return wrapped

    def unwrap(self, item: object) -> object:
        if isinstance(item, str | dict):
            return item
        if isinstance(item, bytes | bytearray):
            return item.decode(errors="replace")
        # The builder may have edited the object or made a new one, so reading it comes before recognising it.
        if type(item) is type(self._sample) and self._reader:
            return _text(self._reader(item))
        return next((text for wrapped, text in self._handed if type(wrapped) is type(item) and wrapped == item), item)

    def _make(self, text: str) -> object:
        try:
            return self._raw(text)
        except TypeError:  # as `bytes` and its kin do for a string
            return self._raw(text.encode())

    @cached_property
    def _sample(self) -> object:
        return self._make(_PROBE)

    @cached_property
    def _reader(self) -> Callable[[Any], object] | None:
        """How to get the text back out of the builder's type, learnt from the sample."""
        sample = self._sample
        attributes = [attrgetter(name) for name in dir(sample) if not name.startswith("__")]
        readers: list[Callable[[Any], object]] = [*attributes, bytes, str]
        for read in readers:
            with suppress(Exception):
                if _text(read(sample)) == _PROBE:
                    return read
        return None


def _text(value: object) -> object:
    return value.decode(errors="replace") if isinstance(value, bytes | bytearray) else value


class Function(Builder):
    def __init__(
        self, function: Callable[..., object], raw: Callable[..., object], timeout: Timeout, interface: Interface
    ) -> None:
        self._signature = signature = Signature(function, interface.takes)
        super().__init__(timeout, Interface(signature.takes, interface.input, signature.requires_system))
        self._raw = raw
        self._codec = RawCodec(raw)
        self._history: list[Any] = []
        self.source = _source_of(function)

    def build_within(self, call: BuilderInput, seconds: float) -> Built:
        text, url, only_messages = self.encoded(replace(call, request=loads(dumps(call.request))), seconds)
        return Built(call.read(text), url, only_messages)

    def encoded(self, call: BuilderInput, seconds: float) -> tuple[bytes, str, bool]:
        """The fields of a `Built`, with the body as one line of JSON. The builder may edit `call.request`."""
        traffic: Sequence[Exchange] = ()
        try:
            request = self._with_history(call)
            with clock_at(call.clock), watch() as traffic:
                result = call_within(lambda: self._signature.call(request), seconds)
        except Unsupported:
            raise
        except Overdue as error:
            raise Hung("the builder did not return in time", _traceback(error)) from None
        except (Exception, SystemExit) as error:
            # Once the request is out, the error is about the answer: the provider's 400, or a mock's odd reply.
            if sent := _last_request(traffic):
                return dumps(thaw(sent.body)), sent.url, False
            message = f"the builder raised {type(error).__name__}"
            raise BuilderError(message, _traceback(error), self._signature.hint) from None

        returned = _as_object(result)
        # A builder that sends its request may well return the response.
        if "messages" not in (returned or ()) and (sent := _last_request(traffic)):
            return dumps(thaw(sent.body)), sent.url, False
        if isinstance(result, list):
            return self._encode({"messages": result}), "", True
        if result is None:
            return self._encode(request), "", request.keys() == {"messages"}
        if returned is None:
            message = f"the builder returned a {type(result).__name__} that is neither a request nor a list of messages"
            raise BuilderError(message, fix=self._signature.hint)
        if self._signature.hint and isinstance(returned.get("messages"), Mapping):
            raise BuilderError("the builder put the whole request in `messages`", fix=self._signature.hint)
        return self._encode(returned) if isinstance(result, Mapping) else dumps(returned), "", False

    def _with_history(self, call: BuilderInput) -> Json:
        """The history outlives the call, as in an agent loop."""
        request = call.request
        if not isinstance(request.get("messages"), list):
            return request
        known = call.continues if self._history else 0  # a new process has no history to continue
        if not known:
            self._codec, self._history = RawCodec(self._raw), []
        new = {"messages": request["messages"][known:]}
        self._history += (new if self._raw is str else with_raw_items(new, self._codec.wrap))["messages"]
        return request | {"messages": self._history}

    def _encode(self, arguments: Json) -> bytes:
        try:
            return _as_clients_encode(with_raw_items(arguments, self._plain_item))
        except (TypeError, ValueError, RecursionError) as error:
            raise BuilderError("the builder's request cannot be written as JSON", str(error)) from None

    def _plain_item(self, item: object) -> object:
        return decoded(self._codec.unwrap(item))


def _as_object(result: object) -> Json | None:
    if isinstance(result, bytes | bytearray):
        result = result.decode(errors="replace")
    if isinstance(result, str):
        return decode_block(result)
    return dict(result) if isinstance(result, Mapping) else None


def _as_clients_encode(arguments: Json) -> bytes:
    # Nearly every request is plain data, which needs no slow walk. msgspec also writes types that clients refuse,
    # such as a Decimal, and those do not come back the same. The history is too long to be worth that check.
    fields = sent_fields(arguments)
    with suppress(TypeError, RecursionError):  # whoever reads the request names one that is too deep
        if loads(dumps(setup := fields | {"messages": None})) == setup:
            return dumps(fields)
    return dumps(decode_blocks(body_for(arguments)))


def _last_request(traffic: Sequence[Exchange]) -> Exchange | None:
    for exchange in reversed(traffic):
        if exchange.body and is_model_request(exchange.body) and not address_of(exchange.url).counts_tokens:
            return exchange
    return None


def _source_of(function: object) -> tuple[str, int] | None:
    while isinstance(function, partial):
        function = function.func
    code = getattr(unwrap(function), "__code__", None) if callable(function) else None
    return (code.co_filename, code.co_firstlineno) if code else None


def _traceback(error: BaseException) -> str:
    """As Python would print it, less the frames of this package."""
    from traceback import TracebackException

    trace = TracebackException.from_exception(error)
    ours = str(Path(__file__).parent)
    trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith(ours)]
    return "".join(trace.format())
