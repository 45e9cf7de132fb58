"""The markers and options that a model or a platform does not take."""

from collections.abc import Iterator

from ...facts import FACTS
from ...jsonio import Body
from ...model import Flaw, Prompt, Route
from ...model.vendor import RouteLimit
from ..fields import foreign_cache_fields
from .fields import KEY, OPTIONS, RETENTION, object_in

_LIFETIMES = FACTS.openai.ttl_seconds


def unsupported(prompt: Prompt) -> Iterator[RouteLimit]:
    for flaw in prompt.flaws:
        if flaw.kind == "unsupported":
            key = flaw.pointer.rpartition("/")[2]
            fix = f"leave out `{key}` for this model"
            yield RouteLimit(key, flaw.pointer, flaw.what, fix, certain=flaw.certain, disputed=True)


def refused_options(route: Route, body: Body) -> Iterator[Flaw]:
    if route.reading.validates == "no":
        return
    certain = route.reading.validates == "yes"
    if isinstance(key := body.get(KEY), str) and len(key) > FACTS.openai.longest_key:
        yield Flaw("key", f"/{KEY}", f"`{KEY}` is over {FACTS.openai.longest_key} characters", certain)
    if certain:  # no source says that OpenAI refuses these, as it does other fields that it does not know
        yield from foreign_cache_fields(body, "", (KEY, OPTIONS, RETENTION), certain=False)
    for pointer, what, is_known in _option_faults(route, body):
        yield Flaw("option", pointer, what, certain and is_known)


def _option_faults(route: Route, body: Body) -> Iterator[tuple[str, str, bool]]:
    """(pointer, fault, whether the refusal is established). Options on an earlier model are disputed, and pass."""
    options, retention, platform = object_in(body, OPTIONS), body.get(RETENTION), route.platform
    if not platform.takes_cache_options:
        for key in (key for key in (OPTIONS, RETENTION) if body.get(key) is not None):
            yield f"/{key}", f"{platform.name} does not take `{key}`", True
        return
    for key, known in (("ttl", tuple(_LIFETIMES)), ("mode", ("implicit", "explicit"))):
        if options.get(key) not in (None, *known):
            yield f"/{OPTIONS}/{key}", f'`{key}` must be "{known[0]}" or "{known[1]}"', route.facts.takes_breakpoints
    if retention not in (None, "in_memory", "24h"):
        yield f"/{RETENTION}", f'`{RETENTION}` must be "in_memory" or "24h"', True
    elif retention == "in_memory" and not route.facts.takes_in_memory:
        yield f"/{RETENTION}", 'this model does not take "in_memory"', not platform.renames_models
