"""Which markers a route reads, and the breakpoint that the provider adds unasked."""

from msgspec.structs import replace

from ...facts import FACTS, Certainty, ModelFacts, PlatformFacts
from ...jsonio import Body
from ...model import Block, Breakpoint, Dialect, Route
from ...model.prompt import Reading
from .cache import eligible_endings
from .fields import OPTIONS, object_in


def reading_of(platform: PlatformFacts, facts: ModelFacts, _: Dialect) -> Reading:
    takes_breakpoints = facts.takes_breakpoints and platform.takes_cache_options
    refuses: Certainty = (
        "no" if takes_breakpoints else "maybe" if platform.renames_models else platform.openai_validates
    )
    return Reading(
        ignores_billing_line=False,
        takes_cache_control=False,
        marks_only_parts=True,
        renders_reasoning_text=False,
        validates=platform.openai_validates,
        takes_breakpoints=takes_breakpoints,
        refuses_breakpoints=refuses,
        instructions_last=facts.instructions_last,
    )


def place_breakpoints(
    route: Route, body: Body, blocks: list[Block], letters: str, on_blocks: list[Breakpoint]
) -> list[Breakpoint]:
    options = object_in(body, OPTIONS) if route.facts.takes_breakpoints else {}
    ttl = options["ttl"] if options.get("ttl") in tuple(FACTS.openai.ttl_seconds) else route.cache.short_ttl
    points = [point if point.ttl else replace(point, ttl=ttl) for point in on_blocks]
    if options.get("mode") != "explicit":
        index = next(eligible_endings(letters), -1) if route.cache.takes_markers else len(blocks) - 1
        points.append(Breakpoint(index, ttl, automatic=True))
    return points
