"""Most messages are one text, with or without the usual marker. A typed decoder proves that, and spares the rest."""

from typing import Literal

from msgspec import DecodeError, Raw, Struct
from msgspec.json import Decoder

from ..model import Breakpoint, Segment
from .draft import NO_TRAITS, plain_text

_MARKED = (Breakpoint(0, pointer="/content/0/cache_control"),)


class _Marker(Struct, forbid_unknown_fields=True, gc=False):
    type: Literal["ephemeral"]


class _Text(Struct, forbid_unknown_fields=True, gc=False):
    type: Literal["text"]
    text: str
    cache_control: _Marker | None = None


class _Message(Struct, forbid_unknown_fields=True, gc=False):
    role: Literal["user", "assistant"]
    content: str | tuple[_Text]


_decode = Decoder(_Message).decode


def read_plain_message(raw: Raw) -> Segment | None:
    try:
        message = _decode(raw)
    except (DecodeError, UnicodeError):
        return None
    role, content = message.role, message.content
    if isinstance(content, str):
        block, is_marked = plain_text(role, "/content", content, content), False
    else:
        text, is_marked = content[0].text, content[0].cache_control is not None
        block = plain_text(role, "/content/0", {"type": "text", "text": text}, text)
    if block.unmarkable:
        return None
    return Segment(role, (block,), _MARKED if is_marked else (), (), NO_TRAITS, block.tokens, is_marked)
