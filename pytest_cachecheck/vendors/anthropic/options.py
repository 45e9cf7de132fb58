"""What a request for Claude asks of the cache at its top level, and what of that is refused."""

from collections.abc import Iterator

from ...jsonio import Body, thaw
from ...model import Flaw, Parameter, Route, Tier
from ...model.prompt import USUAL_THINKING_TURNS
from ...model.vendor import Options
from ...shapes import marker_flaws
from ..fields import foreign_cache_fields
from .markers import MARKER
from .parameters import read_parameters, refused_in_prewarming, thinking_binding, thinking_turns

_KEYED_TRAITS = {"citations": Tier.SYSTEM, "image": Tier.MESSAGES}
"""Content whose mere presence, anywhere, is part of a tier's key."""


def read_options(route: Route, body: Body, traits: frozenset[str]) -> Options:
    holders, turns = route.dialect.parameters_of(body), USUAL_THINKING_TURNS[route.facts.keeps_thinking]
    if parameters := read_parameters(holders, route.facts):
        turns = thinking_turns(parameters, turns)
    if traits:
        parameters += tuple([Parameter(it, tier, "", "true") for it, tier in _KEYED_TRAITS.items() if it in traits])
    flaws = list(_marker_flaws(route, body[MARKER])) if body.get(MARKER) is not None else []
    if not route.platform.is_gateway:
        for base, holder in holders:
            if base or not route.dialect.translated:  # Claude itself is handed these fields
                flaws += foreign_cache_fields(holder, base, (MARKER,), certain=True)
    if body.get("diagnostics") is not None:
        flaws.append(Flaw("diagnostics", "/diagnostics", "cache diagnostics"))
    if prewarm := body.get("max_tokens") == 0:
        flaws += refused_in_prewarming(route, body, parameters)
    binding = thinking_binding(holders, route.facts) if "thinking" in traits else "never"
    return Options(parameters, turns, prewarm, flaws, binding)


def _marker_flaws(route: Route, marker: object) -> Iterator[Flaw]:
    if route.dialect.takes_automatic:
        yield from marker_flaws("marker", thaw(marker), f"/{MARKER}")
    else:
        yield Flaw("misplaced", f"/{MARKER}", "at the top level, which Converse does not read", False)
