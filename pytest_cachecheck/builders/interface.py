"""What a builder takes: which fields of a request, and in which dialect."""

import inspect
from collections.abc import Callable, Iterable
from functools import cached_property, partial

from msgspec import Struct

from ..dialects import DIALECTS
from ..errors import InputError, unknown
from ..jsonio import Json
from ..model import Dialect

FIELDS = ("messages", "system", "tools", "model", "max_tokens")
INPUTS = ("messages", "chat")
_INPUT_DIALECTS = {dialect.name: dialect for dialect in DIALECTS if dialect.name in INPUTS}
_HOW_TO_FIT = (
    "A builder takes the request as its one argument, or has a parameter `messages` and any of `system`, `tools`, "
    "`model` and `max_tokens`. Rename its parameters, or wrap it: lambda messages: ..."
)


def listed(names: str | Iterable[str]) -> tuple[str, ...]:
    """From a list of names, or from one string of them with commas between."""
    words = (word.strip() for group in ([names] if isinstance(names, str) else names) for word in group.split(","))
    return tuple(filter(None, words))


class Interface(Struct, frozen=True):
    takes: tuple[str, ...] | None = None
    """None: the whole request."""
    input: str = "messages"
    requires_system: bool = False

    @classmethod
    def of(cls, takes: str | Iterable[str] | None, input: str | None) -> "Interface":
        """From a user's arguments."""
        fields = None if takes is None else listed(takes)
        for field in fields or ():
            if field not in FIELDS:
                raise InputError(f"takes: {unknown('field', field, FIELDS)}")
        if fields is not None and "messages" not in fields:
            raise InputError("takes: a builder must take `messages`")
        if input not in (None, *INPUTS):
            raise InputError(unknown("input", str(input), INPUTS))
        return cls(fields, input or "messages")

    @property
    def dialect(self) -> Dialect:
        return _INPUT_DIALECTS[self.input]

    @property
    def has_system_message(self) -> bool:
        """The system prompt is given as the first of the messages."""
        return self.input == "chat" and "system" not in (self.takes or ())

    def narrowed(self, request: Json) -> Json:
        """Without the parts of the prompt that do not reach the builder."""
        if self.takes is None:
            return request
        reaching = {*self.takes, "model", "max_tokens", *(["system"] if self.has_system_message else [])}
        return {key: value for key, value in request.items() if key in reaching}

    def is_untranslated(self, body: Json) -> bool:
        """Whether a builder that took chat gave chat. Plain text alone would be taken for a Messages request."""
        if self.dialect.to_messages is None or not body.keys().isdisjoint(("system", "modelId", "anthropic_version")):
            return False
        try:
            self.dialect.to_messages(body)
        except (LookupError, TypeError, ValueError, AttributeError):
            return False
        return True

    def given(self, request: Json) -> Json:
        """What the builder gets for a request in the Messages shape. Raises ValueError, saying why it can get none."""
        if self.requires_system and "system" not in request:
            raise ValueError("the builder requires a system prompt, and there is none")
        request = self.narrowed(request)
        if translate := self.dialect.from_messages:
            apart = {"system": request["system"]} if "system" in request and not self.has_system_message else {}
            try:
                request = translate({key: value for key, value in request.items() if key not in apart}) | apart
            except (LookupError, TypeError, AttributeError):
                raise ValueError(f"{self.input} has no form for an invalid block") from None
        return request if self.takes is None else {key: request[key] for key in request if key in self.takes}


class Signature:
    """How to call a function with what its builder is given."""

    def __init__(self, function: Callable[..., object], takes: tuple[str, ...] | None) -> None:
        """`takes` names the fields, in order, for parameters that have other names. Raises InputError."""
        self._function = function
        self._signature = _signature_of(function)
        bound = function.keywords if isinstance(function, partial) else {}
        self._parameters = {name: it for name, it in self._signature.parameters.items() if name not in bound}
        self.takes = takes or self._fields_by_name()
        self._fields = self._pair_with_parameters(self.takes) if self.takes and not self._wants_a_request() else {}
        """The field for each parameter that gets one. Empty if the function gets them all in one request."""
        self.requires_system = any(
            field == "system" and self._is_required(name) for name, field in self._fields.items()
        )
        try:
            positional, keywords = self._arguments(dict.fromkeys(FIELDS))
            self._signature.bind(*positional, **keywords)
        except TypeError:
            raise InputError(f"the suite cannot call {self._shown}. {_HOW_TO_FIT}") from None

    def call(self, given: Json) -> object:
        positional, keywords = self._arguments(given)
        return self._function(*positional, **keywords)

    @cached_property
    def hint(self) -> str:
        """For a builder that fails, when its parameter's name suggests that it wanted less than it got."""
        name = next(iter(self._parameters), "")
        if self.takes or not any(word in name for word in ("hist", "conv", "mess", "msg", "turns", "chat")):
            return ""
        return f'`{name}` got the whole request; for the messages alone, name it `messages` or say takes="messages"'

    def _arguments(self, given: Json) -> tuple[list[object], Json]:
        if not self._fields:
            return [given], {}
        positional, keywords = [], {}
        for name, field in self._fields.items():
            parameter = self._parameters.get(name)
            if parameter and parameter.kind is parameter.POSITIONAL_ONLY:
                positional.append(given.get(field, [] if self._is_required(name) else parameter.default))
            elif field in given or self._is_required(name):
                keywords[name] = given.get(field, [])  # only `tools` can be both absent and required
        return positional, keywords

    def _fields_by_name(self) -> tuple[str, ...] | None:
        parameters = list(self._parameters.values())
        first = parameters[0] if parameters else None
        if first and first.kind is first.VAR_KEYWORD:
            return FIELDS
        wants_request = first and first.name not in FIELDS and first.kind is not first.KEYWORD_ONLY
        if "messages" not in self._parameters or (wants_request and not self._is_required("messages")):
            return None
        return tuple(name for name in self._parameters if name in FIELDS)

    def _wants_a_request(self) -> bool:
        """Whatever `takes` says, which then only narrows the request, as it does for a command."""
        names = [name for name, it in self._parameters.items() if it.kind is not it.VAR_KEYWORD]
        has_too_few = len(names) == 1 and len(self.takes or ()) > 1
        return "messages" not in names and (names[:1] == ["request"] or has_too_few)

    def _pair_with_parameters(self, fields: tuple[str, ...]) -> dict[str, str]:
        unclaimed = (
            name
            for name, it in self._parameters.items()
            if name not in FIELDS and it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)
        )
        return {field if field in self._parameters else next(unclaimed, field): field for field in fields}

    def _is_required(self, name: str) -> bool:
        return name in self._parameters and self._parameters[name].default is inspect.Parameter.empty

    @property
    def _shown(self) -> str:
        """Without defaults, which may be prompts or keys."""
        return f"{getattr(self._function, '__name__', 'the builder')}({', '.join(self._parameters)})"


def _signature_of(function: Callable[..., object]) -> inspect.Signature:
    """A decorator with parameters of its own may supply those of the function inside, so its own come first."""
    try:
        outer = inspect.signature(function, follow_wrapped=False)
        passes_on = all(it.kind in (it.VAR_POSITIONAL, it.VAR_KEYWORD) for it in outer.parameters.values())
        inner = inspect.signature(function) if passes_on else outer
    except ValueError:  # a built-in may have none
        return inspect.signature(lambda request: None)
    return inner if "messages" in inner.parameters else outer
