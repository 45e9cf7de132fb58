"""Other ways to place breakpoints on the same prompts."""

from collections.abc import Callable
from functools import lru_cache

from msgspec import Struct, structs

from ..conversations.matching import last_reply
from ..model import Breakpoint, Prompt, last_markable


def _nowhere(prompt: Prompt) -> list[int]:
    return []


def _head(prompt: Prompt) -> list[int]:
    return [
        last_markable(prompt.blocks, stop=prompt.system_start),
        last_markable(prompt.blocks, stop=prompt.messages_start),
    ]


def _end(prompt: Prompt) -> list[int]:
    # A pre-warming request ends with a placeholder that no real request repeats.
    placeholder = len(prompt.segments[-1].blocks) if prompt.prewarm and len(prompt.segments) > 2 else 0
    return [last_markable(prompt.blocks, stop=len(prompt.blocks) - placeholder)]


def _head_and_end(prompt: Prompt) -> list[int]:
    return _head(prompt) + _end(prompt)


def _head_and_last_two_turns(prompt: Prompt) -> list[int]:
    """The previous request ended just before the assistant last spoke."""
    reply = last_reply(prompt, len(prompt.blocks) - 1)
    return [*_head_and_end(prompt), last_markable(prompt.blocks, stop=reply.start)]


@lru_cache(maxsize=1024)
def _breakpoints(ttl: str, automatic: bool, *places: int) -> tuple[Breakpoint, ...]:
    return tuple(Breakpoint(index, ttl, automatic=automatic) for index in sorted(set(places) - {-1}))


class Policy(Struct, frozen=True):
    name: str
    summary: str
    places: Callable[[Prompt], list[int]]
    ttl: str | None = None
    """None for the model's shortest."""
    automatic: bool = False

    def apply(self, prompt: Prompt) -> Prompt:
        if not self.applies_to(prompt):
            return prompt
        points = _breakpoints(self.ttl or prompt.route.cache.short_ttl, self.automatic, *self.places(prompt))
        return structs.replace(prompt, breakpoints=points, held_marker=None)

    def offered(self, prompt: Prompt) -> bool:
        """Whether this request's platform and model take the policy's markers."""
        route = prompt.route
        refused = any(
            it.effect == "rejected" for it in route.cache.unsupported(structs.replace(self.apply(prompt), flaws=()))
        )
        return not refused and (route.dialect.takes_automatic or not self.automatic)

    def applies_to(self, prompt: Prompt) -> bool:
        """Whether it means anything to this request's model. If not, the request stays as it was recorded."""
        cache = prompt.route.cache
        return cache.takes_markers and (self.ttl is None or self.ttl in cache.lifetimes)


# Of equally cheap policies the earlier one is recommended.
POLICIES = {
    policy.name: policy
    for policy in (
        Policy("none", "no markers", _nowhere),
        Policy("tools-and-system", "the last tool and the last system block", _head),
        Policy("final-message", "tools, system and the final message", _head_and_end),
        Policy("rolling", "tools, system and the last two user turns", _head_and_last_two_turns),
        Policy("automatic", "the top-level marker alone", _end, automatic=True),
        Policy("one-hour", "as rolling, kept for an hour", _head_and_last_two_turns, ttl="1h"),
    )
}
