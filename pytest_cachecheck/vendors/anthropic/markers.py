"""Which markers a route reads, and the breakpoints that a request asks for at its top level."""

from collections.abc import Iterator
from operator import attrgetter

from ...facts import ModelFacts, PlatformFacts
from ...jsonio import Body, objects_in, thaw
from ...model import Block, Breakpoint, Dialect, Route, last_markable
from ...model.prompt import Reading
from ...shapes import ttl_of

MARKER, INJECTION_POINTS = "cache_control", "cache_control_injection_points"


def reading_of(platform: PlatformFacts, facts: ModelFacts, dialect: Dialect) -> Reading:
    ignores_billing_line = facts.family in ("claude", "unknown")
    if dialect.name not in ("chat", "responses"):  # which only a gateway can pass on to Claude
        return Reading(ignores_billing_line)
    return Reading(
        ignores_billing_line,
        platform.message_markers,
        platform.takes_openai_marker,
        platform.skips_empty_system,
        platform.drops_responses_markers,
    )


def place_breakpoints(
    route: Route, body: Body, blocks: list[Block], letters: str, on_blocks: list[Breakpoint]
) -> list[Breakpoint]:
    if INJECTION_POINTS in body and route.platform.may_add_markers:
        marked = {point.index for point in on_blocks}
        injected = {it.index: it for it in _injected(route, body, blocks, letters) if it.index not in marked}
        room = max(route.cache.limit - len(on_blocks), 0)  # LiteLLM stops at the limit
        on_blocks = sorted([*on_blocks, *list(injected.values())[:room]], key=attrgetter("index"))
    if (marker := body.get(MARKER)) is None or not route.dialect.takes_automatic:
        return on_blocks
    return [*on_blocks, Breakpoint(last_markable(blocks), ttl_of(thaw(marker)), f"/{MARKER}", automatic=True)]


def _injected(route: Route, body: Body, blocks: list[Block], letters: str) -> Iterator[Breakpoint]:
    """LiteLLM marks the messages that have a point's role, or the message at its index."""
    ends = [index for index, letter in enumerate(letters) if letter.isupper() and blocks[index].role != "tool"]
    for number, point in enumerate(objects_in(thaw(body[INJECTION_POINTS]))):
        at = point.get("index")
        chosen = ends[at:][:1] if isinstance(at, int) else [it for it in ends if blocks[it].role == point.get("role")]
        for end in chosen if point.get("location") == "message" else ():
            if (index := last_markable(blocks, 0, end + 1)) >= 0:
                yield Breakpoint(index, ttl_of(point.get("control")), f"/{INJECTION_POINTS}/{number}", injected=True)
