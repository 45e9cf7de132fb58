"""Tells a deployment from a change that one conversation makes: after a deployment, nobody starts the old way."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from msgspec import Struct

from ..model import Prompt, Tier

_MOST_VERSIONS = 100_000
_SEVERAL_CONVERSATIONS = 3


class _Use(Struct, gc=False):
    """How one version of a part of the setup is used. Times are the numbers of requests."""

    first: int
    last_opening: int = -1
    openings: int = 0
    arrivals: int = 0
    """How many conversations changed to it."""


class Switch(NamedTuple):
    """The versions that only one of two prompts has, of one part."""

    old: tuple[int, ...]
    new: tuple[int, ...]

    @classmethod
    def between(cls, earlier: Prompt, later: Prompt, part: str) -> Self:
        before, after = _versions(earlier, part), _versions(later, part)
        return cls(tuple(before - after), tuple(after - before))


def _versions(prompt: Prompt, part: str) -> set[int]:
    """A system prompt has one for each block too, since a block of each user's own makes the whole unique."""
    if part == "tools":
        return {prompt.content_digest(prompt.system_start - 1) if prompt.system_start else Tier.TOOLS}
    if part != "system":
        return {prompt.bases[Tier.MESSAGES]}
    blocks = prompt.blocks[prompt.system_start : prompt.messages_start]
    whole = prompt.content_digest(prompt.messages_start - 1) if blocks else Tier.SYSTEM
    return {whole, *[block.digest for block in blocks if block.rendered]}


class Deployments:
    """Ask only after the last request, since what follows a change shows what it was."""

    def __init__(self) -> None:
        self._uses: dict[int, _Use] = {}
        self._latest: tuple[int | None, list[_Use]] = None, []
        """The setup of the latest opening, which the next nearly always has too, with its versions' uses."""

    def note_opening(self, prompt: Prompt, number: int) -> None:
        if prompt.setup != self._latest[0]:
            versions = [version for part in ("tools", "system", "parameters") for version in _versions(prompt, part)]
            self._latest = prompt.setup, [self._use_of(version, number) for version in versions]
        for use in self._latest[1]:
            use.last_opening = number
            use.openings += 1

    def note_change(self, switch: Switch, number: int) -> None:
        for version in switch.new:
            self._use_of(version, number).arrivals += 1

    def is_deployed(self, switch: Switch, *, openings: int = 1) -> bool:
        """Whether at least this many conversations open with what is new, and from then on none with what is old."""
        return self._replaces(switch.old, [use for use in self._known(switch.new) if use.openings >= openings])

    def is_made_together(self, switch: Switch) -> bool:
        """Whether several conversations made the change, and from then on none opened with what is old."""
        made = [use for use in self._known(switch.new) if use.arrivals >= _SEVERAL_CONVERSATIONS]
        return self._replaces(switch.old, made)

    def _replaces(self, old: Iterable[int], new: list[_Use]) -> bool:
        last_old = max([use.last_opening for use in self._known(old)], default=-1)
        return any(use.first > last_old for use in new)

    def _known(self, versions: Iterable[int]) -> list[_Use]:
        return [self._uses[version] for version in versions if version in self._uses]

    def _use_of(self, version: int, number: int) -> _Use:
        if (use := self._uses.get(version)) is None:
            if len(self._uses) >= _MOST_VERSIONS:  # nearly all are one conversation's own, which no deployment is
                self._uses = {key: it for key, it in self._uses.items() if it.openings + it.arrivals > 1}
                self._uses = self._uses if len(self._uses) < _MOST_VERSIONS // 2 else {}
            use = self._uses[version] = _Use(number)
        return use
