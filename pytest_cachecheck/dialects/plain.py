"""Most messages and system prompts are text and the usual marker. A typed decoder proves that quickly."""

from typing import Literal

from msgspec import DecodeError, Raw, Struct
from msgspec.json import Decoder
from xxhash import xxh3_64_intdigest

from ..bounded import keep
from ..model import Block, Breakpoint, Segment, kinds
from .dialect import Parsed
from .draft import BILLING_HEADER, NO_TRAITS, plain_text

_MOST_SYSTEM_BLOCKS = 256
_KINDS = {role: kinds.of_message(kinds.letter("text", role)) for role in ("user", "assistant")}
_UNMARKED: tuple[Breakpoint, ...] = ()
_MARKED = {ttl: (Breakpoint(0, ttl, "/content/0/cache_control"),) for ttl in ("5m", "1h")}


class _Marker(Struct, forbid_unknown_fields=True, gc=False):
    type: Literal["ephemeral"]
    ttl: Literal["5m", "1h"] = "5m"


class _Text(Struct, forbid_unknown_fields=True, gc=False):
    type: Literal["text"]
    text: str
    cache_control: _Marker | None = None


class _Message(Struct, forbid_unknown_fields=True, gc=False):
    role: Literal["user", "assistant"]
    content: str | tuple[_Text]


_decode = Decoder(_Message).decode
_decode_text = Decoder(_Text).decode
_system_blocks: dict[int, tuple[Block, tuple[Breakpoint, ...]]] = {}


def read_plain_message(raw: Raw) -> Parsed | None:
    try:
        message = _decode(raw)
    except (DecodeError, UnicodeError):
        return None
    role, content = message.role, message.content
    if isinstance(content, str):
        block, points = plain_text(role, "/content", content, content), _UNMARKED
    else:
        part = content[0]
        block = plain_text(role, "/content/0", None, part.text)
        points = _MARKED[part.cache_control.ttl] if part.cache_control else _UNMARKED
    return (Segment(role, (block,), points, (), NO_TRAITS, bool(points), _KINDS[role]), len(raw)) if block else None


def read_plain_system(items: object) -> Parsed | None:
    """Each user may have a system prompt of their own, whose long first block is then parsed and kept only once."""
    if type(items) is not list or len(items) > _MOST_SYSTEM_BLOCKS:
        return None
    blocks: list[Block] = []
    points: tuple[Breakpoint, ...] = ()
    new_bytes = 0
    for index, raw in enumerate(items):
        if (known := _system_blocks.get(key := xxh3_64_intdigest(raw, index))) is None:
            try:
                part = _decode_text(raw)
            except (DecodeError, UnicodeError):
                return None
            block = plain_text("system", f"/{index}", None, part.text)
            if block is None or part.text.startswith(BILLING_HEADER):
                return None
            marker = part.cache_control
            known = block, (Breakpoint(index, marker.ttl, f"/{index}/cache_control"),) if marker else ()
            new_bytes += len(raw)
        keep(_system_blocks, key, known, _MOST_SYSTEM_BLOCKS)
        blocks.append(known[0])
        points += known[1]
    letters = kinds.of_message(kinds.SYSTEM * len(blocks))
    return Segment("system", tuple(blocks), points, (), NO_TRAITS, bool(points), letters), new_bytes
