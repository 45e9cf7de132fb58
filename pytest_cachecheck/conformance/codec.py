"""Carries raw blocks into a Python builder as its own type, and back out as text."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from operator import attrgetter
from typing import Any

from .builder import Unsupported
from .raw import decode_block

_PROBE = '{"type":"text","text":"probe"}'


class RawCodec:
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
