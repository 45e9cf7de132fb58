"""A request as the cache sees it, free of any dialect's spelling.

Blocks are shared between all the requests that repeat them, so nothing here may be edited.
"""

from bisect import bisect_right
from enum import IntEnum
from itertools import accumulate
from typing import Any, Literal, TypeAlias

from msgspec import Struct

from ..facts import Binding, Certainty, MessageMarkers, ModelFacts, PlatformFacts
from .cache import CacheModel
from .dialect import Dialect
from .tariff import Tariff
from .vendor import Vendor

FlawKind: TypeAlias = Literal[
    "invalid",
    "malformed",
    "misplaced",
    "nested",
    "scope",
    "diagnostics",
    "prewarm",
    "thread",
    "dropped",
    "unsupported",
    "foreign",
    "option",
    "key",
]
EVERY_TURN = 1 << 30
USUAL_THINKING_TURNS = {True: EVERY_TURN, False: 0, None: None}
"""`Prompt.thinking_turns`, by `ModelFacts.keeps_thinking`."""


class Tier(IntEnum):
    """The parts of a prompt in cache order. A change loses its own tier and every later one."""

    TOOLS = 0
    SYSTEM = 1
    MESSAGES = 2


class Block(Struct, frozen=True, gc=False):
    kind: str
    """In the Messages API's words (`text`, `tool_use`, `thinking`, ...), or `tool`, or `invalid`."""
    role: str
    """`tool` for a tool definition, else `system`, `user` or `assistant`."""
    path: str
    """JSON Pointer from the block's segment. `Prompt.pointer` gives the whole one."""
    stored: Any
    """The block's `value`, or None where the block holds nothing but the type and the text."""
    digest: int
    """Equal exactly when the provider renders the same thing. Markers are left out."""
    gist: int
    """The digest, leaving out the id of a call, which a translator may mint afresh."""
    tokens: int
    """An estimate, at four characters a token."""
    text: str | None = None
    """The prose of a text or thinking block."""
    ref: str | None = None
    """A tool's name, the id of a call (on its result too), or the signature of thinking."""
    ordered: str | None = None
    """Pointer from the block to the user data whose key order the provider keeps."""
    unmarkable: str | None = None
    """Why the block can take no marker, if it cannot."""
    rendered: bool = True
    """False if the provider never shows it to the model, whatever surrounds it."""
    loads: "tuple[Block, ...]" = ()
    """The deferred tools that are rendered here, because it refers to them."""

    @property
    def value(self) -> Any:
        """The user's JSON for the block, less markers and null fields. A plain string stays one."""
        return {"type": "text", "text": self.text} if self.stored is None and self.text is not None else self.stored

    @property
    def across_dialects(self) -> tuple[str, str | None, str | None]:
        """Each dialect spells tools, calls and media its own way, so those are known by name, id and order."""
        return self.kind, self.ref, self.text

    @property
    def is_thinking(self) -> bool:
        return self.kind in ("thinking", "redacted_thinking")

    @property
    def is_server_result(self) -> bool:
        """The result of a tool that the provider ran itself."""
        return self.kind.endswith("_tool_result")

    @property
    def starts_turn(self) -> bool:
        """The user speaks, as opposed to returning a tool's result."""
        return self.role == "user" and self.kind != "tool_result"


class Breakpoint(Struct, frozen=True, gc=False, cache_hash=True, array_like=True):
    index: int
    """The index of the block that the breakpoint closes, in `Prompt.blocks`; -1 if there is none."""
    ttl: str = "5m"
    pointer: str = ""
    """The JSON Pointer to the marker itself."""
    automatic: bool = False
    """The provider places it: for the request's top-level marker or, if it has no pointer, unasked."""
    injected: bool = False
    """A gateway is asked to place it."""


class Flaw(Struct, frozen=True, gc=False):
    """Something that a dialect saw and could not express as blocks and breakpoints. Rules judge it."""

    kind: FlawKind
    pointer: str
    what: str
    """In words that quote no prompt."""
    certain: bool = True
    """The provider is known to refuse it."""


class Segment(Struct, frozen=True, eq=False, gc=False):
    """The tool list, the system prompt or one message: the unit that is parsed once and shared.

    Its indices and pointers are relative, because a message can move between requests.
    """

    role: str
    blocks: tuple[Block, ...]
    breakpoints: tuple[Breakpoint, ...]
    flaws: tuple[Flaw, ...]
    traits: frozenset[str]
    """What it holds that matters beyond itself: `image`, `thinking`, `citations`, `unsized`, ..."""
    notable: bool
    """The segment has breakpoints, flaws or traits. Most messages have none, and assembly skips them."""
    kinds: str
    """A letter of `model.kinds` for each block."""


class Parameter(Struct, frozen=True, gc=False):
    """A request parameter that enters the cache key."""

    name: str
    tier: Tier
    """The first tier that a change loses."""
    pointer: str
    value: str
    """As JSON; empty if it spells out the default."""


class Reading(Struct, frozen=True, cache_hash=True):
    """Where routes differ on what the same message means. `PlatformFacts` and `ModelFacts` explain the rest."""

    ignores_billing_line: bool = True
    """Claude leaves out a system block that holds only Claude Code's billing header."""
    message_markers: MessageMarkers = "unknown"
    takes_openai_marker: bool = False
    skips_empty_system: bool = False
    drops_part_markers: bool = False
    takes_cache_control: bool = True
    """`cache_control` is the model's own marker. Otherwise its marker is `prompt_cache_breakpoint`."""
    marks_only_parts: bool = False
    """No marker works on a tool or on a whole message."""
    renders_reasoning_text: bool = True
    """The model is shown a reasoning item's text, and not something that the item stands for."""
    validates: Certainty = "no"
    """Whether OpenAI's own checks apply to the request as it was sent."""
    takes_breakpoints: bool = False
    refuses_breakpoints: Certainty = "no"
    instructions_last: bool = False


class Route(Struct, frozen=True, gc=False):
    """Where a request goes."""

    dialect: Dialect
    platform: PlatformFacts
    model: str
    """As the user spelled it; empty if the request does not say."""
    facts: ModelFacts
    vendor: Vendor
    cache: CacheModel
    tariff: Tariff
    reading: Reading
    counts_tokens: bool = False
    """The endpoint validates markers, but never caches."""
    streams: bool = False
    """The endpoint does, whatever the body says."""


class Prompt(Struct, frozen=True, gc=False):
    route: Route
    segments: list[Segment]
    """Tools, system, then one for each message. The first two are always there."""
    blocks: list[Block]
    """Every block, in cache order."""
    system_start: int
    messages_start: int
    breakpoints: tuple[Breakpoint, ...]
    """In cache order, the automatic one last."""
    flaws: tuple[Flaw, ...]
    parameters: tuple[Parameter, ...]
    traits: frozenset[str]
    hidden: frozenset[int]
    """Indices of the blocks that are sent, but that the provider leaves out of the prompt."""
    kinds: str
    """A letter of `model.kinds` for each block."""
    keys: list[int]
    """For each block, the cache key of the prefix that ends with it."""
    bases: tuple[int, int, int]
    """For each tier, a digest of the platform, the model and the parameters that its keys depend on."""
    seeds: tuple[int, int, int]
    """For each tier, a digest of all that its keys depend on besides its own blocks."""
    setup: int
    """The last seed, which stands for everything but the messages: platform, model, tools, system and parameters."""
    sizes: list[int]
    """For each block, the estimated tokens of the prefix that ends with it."""
    tokens: int
    """The estimated size of the whole prompt."""
    stands_alone: bool
    """The request can be judged only by itself."""
    prewarm: bool = False
    """`max_tokens: 0`: the request only fills the cache, and its final message is a placeholder."""
    inherited: int = 0
    """How many messages a thread's server holds: they are in `segments`, but not in the body."""
    thinking_binding: Binding = "never"
    """Whether an edit ahead of the thinking that it replays is refused."""
    thinking_turns: int | None = None
    """How many of the assistant's turns keep their thinking: 0 for only the one in progress; None if unknown."""
    trailing: int = 0
    """The tokens of a system prompt that is placed behind every breakpoint. Its blocks are among the hidden."""
    implicit: bool = False
    """The prompt's last breakpoint is one that the provider adds unasked."""
    partial: bool = False
    """A thread's continuation whose history is unknown."""
    held_marker: Breakpoint | None = None
    """The last marker among the messages that a thread's server holds. It still reads, but takes no slot."""

    def tier(self, index: int) -> Tier:
        if index >= self.messages_start:
            return Tier.MESSAGES
        return Tier.SYSTEM if index >= self.system_start else Tier.TOOLS

    def span(self, tier: Tier) -> range:
        """The indices of its blocks."""
        bounds = (0, self.system_start, self.messages_start, len(self.blocks))
        return range(bounds[tier], bounds[tier + 1])

    def content_digest(self, index: int) -> int:
        """A digest of the blocks of one tier up to this one, whatever comes before that tier."""
        return self.keys[index] ^ self.seeds[self.tier(index)]

    @property
    def history_digest(self) -> int:
        """A digest of all the messages, whatever the setup."""
        return self.keys[-1] ^ self.setup if len(self.keys) > self.messages_start else 0

    @property
    def marker_count(self) -> int:
        return len(self.breakpoints) - self.implicit

    @property
    def opts_out(self) -> bool:
        """The request has turned off the caching that it would have had unasked."""
        return self.route.cache.works_unasked and not self.breakpoints

    @property
    def hides_history(self) -> bool:
        """The prompt's inherited messages only stand in for those that the server holds."""
        return self.inherited > 0 and self.route.dialect.continues is not None

    @property
    def message_count(self) -> int:
        return len(self.segments) - 2

    @property
    def last_marked(self) -> int:
        """Index of the last block with a breakpoint; -1 if there is none."""
        points = self.breakpoints
        # The automatic one is listed last, but can step back past a marker that is on an ineligible block.
        if not points:
            return -1
        return max(points[-1].index, points[-2:][0].index) if points[-1].automatic else points[-1].index

    @property
    def compaction(self) -> int | None:
        """The digest of the last block by which the provider itself compacted the history, if any."""
        blocks = reversed(self.blocks) if "compaction" in self.traits else ()
        return next((block.digest for block in blocks if block.kind == "compaction"), None)

    @property
    def marks_history(self) -> bool:
        return self.last_marked >= self.messages_start

    def size(self, index: int) -> int:
        """As `sizes`, for an index that may be -1."""
        return self.sizes[index] if index >= 0 else 0

    def locate(self, index: int) -> tuple[int, int]:
        """The position of a block's segment in `segments`, and the block's own within it."""
        starts = [0, *accumulate([len(segment.blocks) for segment in self.segments])]
        position = bisect_right(starts, index) - 1
        return position, index - starts[position]

    def pointer(self, index: int) -> str:
        """JSON Pointer to a block in the user's body."""
        position, dialect = self.locate(index)[0], self.route.dialect
        if "bare" in self.segments[position].traits and position >= 2 + self.inherited:
            return f"/{dialect.history_key}"
        base = segment_pointer(dialect, position, self.inherited)
        return base if base == dialect.held_pointer else base + self.blocks[index].path


def chained_seeds(bases: tuple[int, int, int], tools: int, system: int) -> tuple[int, int, int]:
    """`Prompt.seeds`, from the last `content_digest` of the tools and of the system prompt, or the tier's number."""
    return bases[0], hash((bases[1], tools)), hash((bases[2], tools, system))


def last_markable(blocks: list[Block], start: int = 0, stop: int | None = None) -> int:
    """Index of the last block in this range that can take a marker; -1 if there is none."""
    index = (len(blocks) if stop is None else stop) - 1
    while index >= start and blocks[index].unmarkable:
        index -= 1
    return index if index >= start else -1


def first_kept_thinking(blocks: list[Block], turns: int) -> int:
    """Index of the block ahead of which the provider strips thinking. `turns` is as in `Prompt.thinking_turns`."""
    answered = False
    for index in reversed(range(len(blocks) if turns < len(blocks) else 0)):
        block = blocks[index]
        if block.starts_turn:
            turns, answered = turns - answered, False
            if turns <= 0:
                return index
        answered |= block.role == "assistant"
    return 0


def segment_pointer(dialect: Dialect, position: int, inherited: int) -> str:
    """JSON Pointer to the segment at this position of `Prompt.segments`."""
    if position >= 2 + inherited:
        return f"/{dialect.history_key}/{position - 2 - inherited}"
    if inherited and (position >= 2 or dialect.continues is None):
        return dialect.held_pointer
    return f"/{dialect.system_key}" if position else dialect.tools_pointer
