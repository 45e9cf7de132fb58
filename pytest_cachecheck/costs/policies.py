"""Other ways to place breakpoints on the same prompts."""

from functools import lru_cache
from typing import TypeAlias

from msgspec import Struct, structs

from ..model import Breakpoint, CacheModel, Prompt, kinds, last_markable

Places: TypeAlias = tuple[int, int, int, int]
"""The last block that can take a marker, or -1, in each of these."""
_TOOLS, _SYSTEM, _PREVIOUS_REQUEST, _REQUEST = range(4)


def places_in(prompt: Prompt) -> Places:
    blocks = prompt.blocks
    # A pre-warming request ends with a placeholder that no real request repeats.
    placeholder = len(prompt.segments[-1].blocks) if prompt.prewarm and len(prompt.segments) > 2 else 0
    return (
        last_markable(blocks, 0, prompt.system_start),
        last_markable(blocks, 0, prompt.messages_start),
        last_markable(blocks, 0, kinds.before_last_reply(prompt.kinds) + 1),
        last_markable(blocks, 0, len(blocks) - placeholder),
    )


class Policy(Struct, frozen=True, eq=False):
    name: str
    summary: str
    marks: tuple[int, ...]
    """Which of the `Places`."""
    ttl: str | None = None
    """None for the model's shortest."""
    automatic: bool = False

    def apply(self, prompt: Prompt) -> Prompt:
        return with_breakpoints(prompt, self.breakpoints(prompt.route.cache, places_in(prompt)))

    @lru_cache(maxsize=1024)  # noqa: B019 (policies live as long as the program)
    def breakpoints(self, cache: CacheModel, places: Places) -> tuple[Breakpoint, ...] | None:
        """None if it means nothing to this model, so that the request stays as it was recorded."""
        if not self.applies_to(cache):
            return None
        indices = sorted({places[mark] for mark in self.marks} - {-1})
        return tuple(Breakpoint(index, self.ttl or cache.short_ttl, automatic=self.automatic) for index in indices)

    def offered(self, prompt: Prompt) -> bool:
        """Whether this request's platform and model take the policy's markers."""
        route = prompt.route
        refused = any(
            it.effect == "rejected" for it in route.vendor.unsupported(structs.replace(self.apply(prompt), flaws=()))
        )
        return not refused and (route.dialect.takes_automatic or not self.automatic)

    def applies_to(self, cache: CacheModel) -> bool:
        return cache.takes_markers and (self.ttl is None or self.ttl in cache.lifetimes)


def with_breakpoints(prompt: Prompt, points: tuple[Breakpoint, ...] | None) -> Prompt:
    return prompt if points is None else structs.replace(prompt, breakpoints=points, held_marker=None)


_ROLLING = (_TOOLS, _SYSTEM, _PREVIOUS_REQUEST, _REQUEST)
# Of equally cheap policies the earlier one is recommended.
POLICIES = {
    policy.name: policy
    for policy in (
        Policy("none", "no markers", ()),
        Policy("tools-and-system", "the last tool and the last system block", (_TOOLS, _SYSTEM)),
        Policy("final-message", "tools, system and the final message", (_TOOLS, _SYSTEM, _REQUEST)),
        Policy("rolling", "tools, system and the last two user turns", _ROLLING),
        Policy("automatic", "the top-level marker alone", (_REQUEST,), automatic=True),
        Policy("one-hour", "as rolling, kept for an hour", _ROLLING, ttl="1h"),
    )
}
