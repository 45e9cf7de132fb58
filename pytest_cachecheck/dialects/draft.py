"""A segment under construction: what every dialect does once it knows what a piece of JSON means."""

from collections.abc import Callable
from typing import Any

from msgspec.json import encode
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from ..jsonio import dumps
from ..model import Block, Breakpoint, Flaw, Segment, kinds
from ..model.prompt import FlawKind, Reading
from ..shapes import marker_flaws, ttl_of

_CHARACTERS_PER_TOKEN = 4
BILLING_HEADER = "x-anthropic-billing-header:"
_LONGEST_KEPT_MEDIA = 4096
# A file's length says little about its tokens, so these lean low, and the prompt is flagged `unsized`.
_MEDIA_CHARACTERS_PER_TOKEN = 100
_MOST_IMAGE_TOKENS = 1600
MOST_ITEMS = 200_000
_USUAL_READING = Reading()
NO_TRAITS: frozenset[str] = frozenset()


class TooManyItems(ValueError):
    def __str__(self) -> str:
        return f"past the limit of {MOST_ITEMS:,} messages and blocks"


class Draft:
    __slots__ = ("_media_tokens", "blocks", "breakpoints", "flaws", "items", "reading", "role", "traits", "weight")

    def __init__(self, role: str, reading: Reading = _USUAL_READING) -> None:
        self.role = role
        self.reading = reading
        self.blocks: list[Block] = []
        self.breakpoints: list[Breakpoint] = []
        self.flaws: list[Flaw] = []
        self.traits = NO_TRAITS
        self.weight = 0
        """Roughly the bytes that the segment keeps alive."""
        self.items = 0
        """List items met so far, nested ones included."""
        self._media_tokens = 0

    def add(
        self,
        kind: str,
        path: str,
        value: Any,
        meaning: Any,
        *,
        text: str | None = None,
        ref: object = None,
        ordered: tuple[str, object] | None = None,
        unmarkable: str | None = None,
        rendered: bool = True,
    ) -> None:
        """Add a block. `meaning` is what is rendered besides `ref`, in any key order; `ordered` is (path, data)."""
        content = dumps((self.role, kind, meaning), sort_keys=True)
        if ordered:
            content += dumps(ordered[1])
        if kind == "thinking" or kind == "redacted_thinking":
            self.note("thinking")
            unmarkable = "a thinking block"
        if not rendered:
            self.note("unrendered")
        tokens, self._media_tokens = len(content) // _CHARACTERS_PER_TOKEN + self._media_tokens, 0
        self.weight += len(content)
        ref = ref if isinstance(ref, str) else None
        gist = xxh3_64_intdigest(content)
        self.blocks.append(
            Block(
                kind,
                self.role,
                path,
                value,
                hash((gist, ref)) if ref else gist,
                gist,
                tokens,
                text,
                ref,
                ordered[0] if ordered else None,
                unmarkable,
                rendered,
            )
        )

    def add_text(self, path: str, value: Any, text: str, extra: object = None) -> None:
        billing = self.role == "system" and text.startswith(BILLING_HEADER) and "\n" not in text.rstrip()
        billing = billing and self.reading.ignores_billing_line
        meaning = (text, extra) if extra else text
        self.add("text", path, value, meaning, text=text, unmarkable=why_blank(text), rendered=not billing)

    def add_invalid(self, path: str, value: Any, what: str, within: str = "") -> None:
        self.flaw("invalid", path + within, what)
        self.add("invalid", path, value, value, unmarkable="an invalid block")

    def add_non_object(self, path: str, value: object, what: str) -> None:
        self.add_invalid(path, value, f"{what} is {json_type(value)}, not an object")

    def withhold(self, why: str, start: int = 0) -> None:
        """The blocks from `start` on are no lasting part of the prompt."""
        self.note("unrendered")
        self.blocks[start:] = [withheld(block, why) for block in self.blocks[start:]]

    def scope_to_turn(self) -> None:
        """The message is cleared once the user speaks again, and yet stays a part of the history."""
        why = "a turn-scoped system message"
        self.blocks = [replace(block, digest=~block.digest, unmarkable=why) for block in self.blocks]

    def tolerate_marker(self) -> None:
        """The latest block is one that no builder need mark, but this marker on it is accepted."""
        self.blocks[-1] = replace(self.blocks[-1], unmarkable=None)

    def forbid_marker(self, why: str) -> None:
        self.blocks[-1] = replace(self.blocks[-1], unmarkable=why)

    def absorb(self, inner: "Draft") -> None:
        """Take over what was found among the parts of the latest block."""
        self.breakpoints += [replace(point, index=len(self.blocks) - 1) for point in inner.breakpoints]
        self.flaws += inner.flaws
        self.traits |= inner.traits

    def contents(self) -> list[object]:
        """What each block says, so that a text is the same as a string or as a part."""
        return [block.value if block.text is None else block.text for block in self.blocks]

    def mark(self, pointer: str, marker: object, *, ahead: int = 0, schema: str = "marker") -> None:
        """Put a breakpoint on the latest block, or `ahead` of it."""
        self.flaws += marker_flaws(schema, marker, pointer)
        self.breakpoints.append(Breakpoint(len(self.blocks) - 1 + ahead, ttl_of(marker), pointer))

    def flaw(self, kind: FlawKind, pointer: str, what: str, *, certain: bool = True) -> None:
        self.flaws.append(Flaw(kind, pointer, what, certain))

    def note(self, trait: str) -> None:
        self.traits |= {trait}

    def media(self, holder: object, key: str, *, image: bool) -> object:
        """Account for an image or file in the next block. Returns `holder`, a long payload swapped for its digest."""
        self.note("unsized")
        if image:
            self.note("image")
        payload = holder.get(key) if isinstance(holder, dict) else None
        if not isinstance(holder, dict) or not isinstance(payload, str) or len(payload) <= _LONGEST_KEPT_MEDIA:
            return holder
        tokens = len(payload) // _MEDIA_CHARACTERS_PER_TOKEN
        self._media_tokens += min(tokens, _MOST_IMAGE_TOKENS) if image else tokens
        digest = xxh3_64_intdigest(payload.encode(errors="replace"))
        return holder | {key: f"<{len(payload)} characters, digest {digest:x}>"}

    def add_content(self, content: object, path: str, read_part: Callable[[object, str, "Draft"], None]) -> None:
        """A string, or a list of parts in the dialect's own spelling."""
        if isinstance(content, str):
            self.add_text(path, content, content)
            return
        for index, part in enumerate(self.listed(content, path, "content that is no string")):
            read_part(part, f"{path}/{index}", self)

    def listed(self, value: object, path: str, what: str) -> list[Any]:
        """`value` if it is a list; else nothing, and a flaw unless it is null."""
        if isinstance(value, list):
            self.items += len(value)
            if self.items > MOST_ITEMS:
                raise TooManyItems
            return value
        if value is not None:
            self.flaw("invalid", path, f"{what} is {json_type(value)}, not a list")
        return []

    def opens_message(self, message: object, roles: tuple[str, ...]) -> bool:
        """Take the message's role; false, with a flaw, if it is no message."""
        if not isinstance(message, dict):
            self.flaw("invalid", "", f"a message is {json_type(message)}, not an object")
            return False
        if message.get("role") in roles:
            self.role = message["role"]
        else:
            self.flaw("invalid", "/role", f"a message's role must be one of {', '.join(roles)}")
        return True

    def finish(self) -> Segment:
        notable = bool(self.breakpoints or self.flaws or self.traits)
        letters = kinds.of_message("".join([kinds.letter(block.kind, block.role) for block in self.blocks]))
        blocks, points = tuple(self.blocks), tuple(self.breakpoints)
        return Segment(self.role, blocks, points, tuple(self.flaws), self.traits, notable, letters)


def plain_text(role: str, path: str, value: Any, text: str) -> Block | None:
    """What `Draft.add_text` makes of a text with no other field; None if it is blank. A test holds the two to that.

    The text must be whole Unicode, as a typed decoder's is.
    """
    content = encode((role, "text", text))
    digest, tokens = xxh3_64_intdigest(content), len(content) // _CHARACTERS_PER_TOKEN
    return Block("text", role, path, value, digest, digest, tokens, text) if text and not text.isspace() else None


def withheld(block: Block, why: str) -> Block:
    return replace(block, unmarkable=why, rendered=False)


def why_blank(text: str) -> str | None:
    """Why text cannot be marked, if there is nothing in it."""
    if not text:
        return "an empty text block"
    return "a blank text block" if text.isspace() else None


def json_type(value: object) -> str:
    names = {dict: "an object", list: "a list", str: "a string", bool: "a boolean", type(None): "null"}
    return names.get(type(value), "a number")


def with_other_fields(meaning: object, value: dict[str, Any], known: tuple[str, ...]) -> object:
    """A field is content unless it is known not to be. `known` are those that `meaning` has dealt with."""
    others = {name: field for name, field in value.items() if name not in known and field not in ([], {}, "")}
    return (meaning, others) if others else meaning


def without(value: dict[str, Any], key: str) -> dict[str, Any]:
    """A copy that lacks `key` and null fields, neither of which the provider renders."""
    return {name: field for name, field in value.items() if field is not None and name != key}
