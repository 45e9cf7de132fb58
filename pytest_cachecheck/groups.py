"""Sorts things into groups, given pairs that belong together."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

_Member = TypeVar("_Member", bound=Hashable)


def group_leaders(pairs: Iterable[tuple[_Member, _Member]]) -> dict[_Member, _Member]:
    """For each member of a pair, the one member that stands for its whole group."""
    leaders: dict[_Member, _Member] = {}

    def leader_of(member: _Member) -> _Member:
        while (leader := leaders.setdefault(member, member)) != member:
            leaders[member] = leaders[leader]  # which keeps long chains from forming
            member = leader
        return member

    for first, second in pairs:
        leader = leader_of(first)
        leaders[leader_of(second)] = leader
    return {member: leader_of(member) for member in leaders}
