"""Measures what a test or a command sends, so that unchanged code measures the same in every run.

The figures are those of a run without luck. Whatever the code does not decide is given one fixed outcome:

- a path, a number or a date has its usual length;
- requests come one at a time, shortest first, and time passes only when the test moves the provider's clock;
- between such moves, a clock that two requests may read alike does not tick;
- tools that are shuffled never come in the same order twice.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import asdict, replace
from xxhash import xxh3_64_intdigest

from ..bounded import keep
from ..costs.footprint import PARTS, Billing, Footprint, ModelUse, Part, Tokens
from ..costs.simulator import Cache, Outcome
from ..facts import canonical_id
from ..jsonio import parts_of
from ..model import Block, CacheRequest, Prompt, Tier
from ..model.kinds import before_last_reply
from .values import plain_words, without_times, without_values

_CHARACTERS_PER_TOKEN = 4
_SLACK = 3
"""Tokens by which a block may differ from the baseline and be unchanged, since a random name looks like fixed text."""
_MILLISECOND_DECIMALS = 3
_MOST_WORDINGS = 16
_MOST_REMEMBERED_BLOCKS = 50_000


class _MeasuredBlock(NamedTuple):
    tokens: int
    digest: int
    shape: int
    """A digest of its text without the values."""
    timeless: int
    """A digest of its text without the times of day."""
    decimals: int | None
    """The decimals of a second in the finest of those times; None if there is no time."""
    wording: int
    """The sum of its words' digests, which the order of a set does not change. Only the setup has one."""


_HIDDEN = _MeasuredBlock(0, 0, 0, 0, None, 0)
_measured_blocks: dict[int, _MeasuredBlock] = {}
"""By digest. Most of a suite's tests send the same tools and system prompt."""


def _measure(block: Block) -> _MeasuredBlock:
    if block.digest not in _measured_blocks:
        scalars = (str(it) for it in parts_of(block.value) if isinstance(it, str | int | float) and it != block.ref)
        text = block.text if block.text is not None else "\n".join(scalars)
        (fixed, length), (timeless, decimals) = without_values(text), without_times(text)
        words = Counter(plain_words(f"{block.ref or ''} {fixed}") if block.role in ("tool", "system") else ())
        escapes = text.count("\\") - fixed.count("\\")  # a block's size counts each backslash of a Windows path twice
        measured = _MeasuredBlock(
            tokens=max(block.tokens + round((length - len(text) - escapes) / _CHARACTERS_PER_TOKEN), 0),
            digest=block.digest,
            shape=hash((block.role, fixed)),
            timeless=hash((block.role, block.ref, timeless)),
            decimals=decimals,
            wording=sum(xxh3_64_intdigest(word.encode(errors="replace")) * times for word, times in words.items()),
        )
        keep(_measured_blocks, block.digest, measured, _MOST_REMEMBERED_BLOCKS)
        return measured
    return _measured_blocks[block.digest]


class _Request(NamedTuple):
    outline: CacheRequest
    """Without keys and sizes, which would fill the memory in a long conversation."""
    blocks: list[_MeasuredBlock]
    bases: tuple[int, int, int]
    trailing: int
    """As `Prompt.trailing`."""

    def span(self, tier: Tier) -> range:
        bounds = (0, self.outline.system_start, self.outline.messages_start, len(self.blocks))
        return range(bounds[tier], bounds[tier + 1])

    def blocks_of(self, tier: Tier) -> list[_MeasuredBlock]:
        return self.blocks[self.span(tier).start : self.span(tier).stop]

    def place_in_line(self) -> tuple[object, ...]:
        """A request comes after the one that it continues, and the order of the rest is not the threads'."""
        markers = [(point.index, point.ttl) for point in self.outline.breakpoints]
        return self.outline.time, len(self.blocks), markers, sum([block.tokens for block in self.blocks])

    def agent(self) -> tuple[object, ...]:
        """The same in whatever order its tools come."""
        return frozenset(self.blocks_of(Tier.TOOLS)), *(block.shape for block in self.blocks_of(Tier.SYSTEM))


class Meter:
    def __init__(self) -> None:
        self._requests: list[_Request] = []
        self._time = 0.0
        self._stand_ins: dict[int, int] = {}
        """By the digest of a block that holds a time, the digest under which the cache knows that block."""

    def advance(self, seconds: float) -> None:
        self._time += seconds

    def add(self, prompt: Prompt) -> None:
        """Take a request that the provider would bill."""
        blocks = [_HIDDEN if index in prompt.hidden else _measure(block) for index, block in enumerate(prompt.blocks)]
        # Conversations that start together may start in one millisecond. A reply always takes longer.
        most_decimals = _MILLISECOND_DECIMALS if before_last_reply(prompt.kinds) < 0 else 0
        for block in blocks:
            if block.decimals is not None and block.digest not in self._stand_ins:
                may_repeat = block.decimals <= most_decimals
                self._stand_ins[block.digest] = hash((block.timeless, self._time)) if may_repeat else block.digest
        trailing = sum(_measure(block).tokens for block in prompt.segments[1].blocks) if prompt.trailing else 0
        outline = replace(CacheRequest.of(prompt, self._time), keys=[], sizes=[])
        self._requests.append(_Request(outline, blocks, prompt.bases, trailing))

    def footprint(self, known: Footprint | None, *, minimum_sizes: bool) -> Footprint:
        """A part that is within the slack of the `known` footprint gets the known figures, so that nothing moves."""
        tallies: defaultdict[Billing, _Tally] = defaultdict(_Tally)
        for request, keyed, outcome in self._served(minimum_sizes):
            tallies[_billing_of(keyed)].add(request, keyed.sizes, outcome)
        wording = {PARTS[tier]: digests for tier in (Tier.TOOLS, Tier.SYSTEM) if (digests := self._wording(tier))}
        reworded = Footprint(wording=wording).reworded_since(known) if known else []
        earlier = known.by_billing() if known else {}
        uses = [tally.use(billing, earlier.get(billing), reworded) for billing, tally in sorted(tallies.items())]
        return Footprint(uses, wording)

    def _served(self, minimum_sizes: bool) -> Iterator[tuple[_Request, CacheRequest, Outcome]]:
        orders = defaultdict(set)
        for request in self._requests:
            orders[request.agent()].add(tuple(request.blocks_of(Tier.TOOLS)))
        shared = Cache()
        for request in sorted(self._requests, key=_Request.place_in_line):
            cache = Cache() if len(orders[request.agent()]) > 1 else shared
            keyed = self._keyed(request)
            scaled = [keyed.route.facts.scale(size) for size in keyed.sizes] if minimum_sizes else None
            outcome = cache.peek(keyed, scaled.__getitem__ if scaled else None)
            cache.commit(keyed, outcome)
            yield request, keyed, outcome

    def _keyed(self, request: _Request) -> CacheRequest:
        outline, keys, key = request.outline, [], 0
        for tier in Tier:
            key = hash((key, request.bases[tier]))
            for block in request.blocks_of(tier):
                if block is not _HIDDEN:
                    key = hash((key, self._stand_ins.get(block.digest, block.digest)))
                keys.append(key)
        overhead = outline.route.facts.tool_overhead if outline.system_start else 0
        _, *sizes = accumulate([block.tokens for block in request.blocks], initial=overhead)
        return replace(outline, keys=keys, sizes=sizes, tokens=sum(sizes[-1:]) + request.trailing)

    def _wording(self, tier: Tier) -> str:
        """A digest of the text up to the first marker that covers any of it. Later text empties no cache whole."""
        digests = set()
        for request in self._requests:
            span = request.span(tier)
            if marked := [point.index for point in request.outline.breakpoints if point.index >= span.start]:
                start = request.blocks[span.start : min(min(marked) + 1, span.stop)]
                digests.add(sum(block.wording for block in start) % (1 << 32))
        return " ".join(f"{digest:08x}" for digest in sorted(digests)[:_MOST_WORDINGS])


def _billing_of(request: CacheRequest) -> Billing:
    route, tariff = request.route, request.route.tariff
    is_long = route.facts.long_prompt is not None and route.facts.scale(request.tokens) > route.facts.long_prompt
    return Billing(canonical_id(route.model), tariff.fast, tariff.batch, tariff.service_tier, is_long)


class _Tally:
    """The requests to one model."""

    def __init__(self) -> None:
        self._requests = 0
        self._tokens = {part: Counter[str]() for part in PARTS}
        self._blocks = {part: Counter[str]() for part in PARTS}
        self._shapes: set[int] = set()

    def add(self, request: _Request, sizes: list[int], outcome: Outcome) -> None:
        self._requests += 1
        starts = [0, *sizes]
        writes = sorted((point.index + 1, point.ttl) for point in outcome.writes)
        start = 0
        for stop, billed_as in ((outcome.hit + 1, "read"), *writes, (len(sizes), "fresh")):
            for tier, part in zip(Tier, PARTS, strict=True):
                span = request.span(tier)
                if blocks := range(max(start, span.start), min(stop, span.stop)):
                    self._tokens[part][billed_as] += starts[blocks.stop] - starts[blocks.start]
                    self._blocks[part][billed_as] += len(blocks)
            start = stop
        self._tokens["system"]["fresh"] += request.trailing
        self._blocks["system"]["fresh"] += bool(request.trailing)
        for tier, index in self._new_blocks(request):
            self._tokens[PARTS[tier]]["new"] += starts[index + 1] - starts[index]

    def _new_blocks(self, request: _Request) -> list[tuple[Tier, int]]:
        """The newest turn. At a conversation's start: all of its history, and what is unheard of in its setup."""
        blocks, history = request.blocks, request.span(Tier.MESSAGES)
        newest = range(max(before_last_reply(request.outline.kinds) + 1, history.start), history.stop)
        if any(block.shape in self._shapes for block in blocks[history.start : newest.start] if block is not _HIDDEN):
            new = [(Tier.MESSAGES, index) for index in newest]
        else:
            setup = ((tier, index) for tier in (Tier.TOOLS, Tier.SYSTEM) for index in request.span(tier))
            new = [(tier, index) for tier, index in setup if blocks[index].shape not in self._shapes]
            new += ((Tier.MESSAGES, index) for index in history)
        self._shapes.update(blocks[index].shape for _, index in new)
        return new

    def use(self, billing: Billing, known: ModelUse | None, reworded: list[Part]) -> ModelUse:
        def tokens(part: Part) -> Tokens:
            if known and known.requests == self._requests and part not in reworded and self._is_near(part, known):
                return known.tokens(part)
            return dict(sorted((+self._tokens[part]).items()))

        tools, system, messages = map(tokens, PARTS)
        return ModelUse(**asdict(billing), requests=self._requests, tools=tools, system=system, messages=messages)

    def _is_near(self, part: Part, known: ModelUse) -> bool:
        now, then = self._tokens[part], Counter(known.tokens(part))
        return all(
            abs(now[billed_as] - then[billed_as]) <= _SLACK * self._blocks[part][billed_as]
            for billed_as in (now | then).keys() - {"new"}
        )
