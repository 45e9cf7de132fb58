"""The markers that are valid elsewhere, but that a platform or a model does not take."""

from collections.abc import Iterator

from ...model import Breakpoint, Prompt, Route
from ...model.vendor import RouteLimit

_OWN_MARKER = 'send "cache_control": {"type": "ephemeral"} in its place'


def has_plain_markers(prompt: Prompt) -> bool:
    """Each marker is on a block of its own that can take it, and none outlasts the one before it."""
    route, cache, points = prompt.route, prompt.route.cache, prompt.breakpoints
    is_bedrocks_api = not route.platform.legacy_automatic  # where only the default kind suits every model
    index, ttl = -1, cache.short_ttl if is_bedrocks_api else cache.long_ttl
    for point in points:
        outlasts_the_last = point.ttl != ttl and point.ttl != cache.short_ttl
        if outlasts_the_last or point.index <= index or prompt.blocks[point.index].unmarkable:
            return False
        index, ttl = point.index, point.ttl
    if points and is_bedrocks_api and points[-1].automatic:
        return False
    return not points or (len(points) <= cache.limit and cache.caches and route.facts.family != "nova")


def refuses_top_level_marker(route: Route) -> bool:
    return not route.platform.legacy_automatic and route.facts.legacy and not route.facts.bedrock_automatic


def unsupported(prompt: Prompt) -> Iterator[RouteLimit]:
    platform, facts, cache = prompt.route.platform, prompt.route.facts, prompt.route.cache
    for flaw in prompt.flaws:
        if {"scope": not platform.takes_scope, "diagnostics": not platform.takes_diagnostics}.get(flaw.kind):
            message = f"{platform.name} does not take {flaw.what}"
            yield RouteLimit(flaw.what, flaw.pointer, message, f"remove `{flaw.kind}` on this route")
        elif flaw.kind == "foreign" and not platform.is_gateway:
            yield RouteLimit(
                flaw.what, flaw.pointer, f"{flaw.what} is another API's marker", _OWN_MARKER, disputed=True
            )
    if prompt.breakpoints and not cache.caches:
        message = "Anthropic's OpenAI-compatible endpoint does not cache, and ignores markers"
        yield RouteLimit("chat", prompt.breakpoints[0].pointer, message, "use /v1/messages", "miss")
    if platform.legacy_automatic:
        return  # the rest concerns Bedrock's own API
    for point in prompt.breakpoints:
        if point.automatic and refuses_top_level_marker(prompt.route):
            message = f"{platform.name} does not take the top-level marker for {facts.id}"
            yield RouteLimit("automatic", point.pointer, message, "mark the last block instead", disputed=True)
        if facts.family == "nova" and _is_among_tools(prompt, point):
            fix = "for this model, mark only the system prompt and the messages"
            yield RouteLimit("tools", point.pointer, "Nova takes no cache point in its tools", fix)
        if point.ttl == cache.long_ttl and facts.bedrock_five_minutes_only:
            message = f"{platform.name} caches {facts.id} for five minutes only"
            yield RouteLimit("ttl", f"{point.pointer}/ttl", message, "drop `ttl`", certain=False)


def _is_among_tools(prompt: Prompt, point: Breakpoint) -> bool:
    """A cache point that opens a later list also follows the last tool. A policy's has no pointer."""
    in_list = not point.pointer or point.pointer.startswith(prompt.route.dialect.tools_pointer)
    return point.index < prompt.system_start and in_list
