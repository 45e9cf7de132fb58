"""Fixes, as changes to one agent's requests. A rule proposes a repair for each request on which it sees its fault."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum, auto
from typing import ClassVar, Self

from msgspec import Struct

from ..sent import SentRequest


class Stage(IntEnum):
    """The order in which repairs are made and priced: what the provider serves, prefixes, markers, lifetimes."""

    ROUTES = auto()
    TIMING = auto()
    OTHER_MISSES = auto()
    TOOLS = auto()
    SYSTEM = auto()
    PARAMETERS = auto()
    HISTORY = auto()
    SIDE_CALLS = auto()
    SHARED_TEXT = auto()
    NEWEST_MARKERS = auto()
    SHARED_MARKERS = auto()
    NEEDLESS_MARKERS = auto()
    LIFETIMES = auto()


class Repair(Struct, frozen=True, gc=False):
    stage: ClassVar[Stage]

    @classmethod
    def apply(cls, repairs: list[Self], traffic: Iterable[SentRequest]) -> Iterator[SentRequest]:
        """The traffic with all of these repairs made. The requests that are given must not be edited."""
        raise NotImplementedError


def repaired(traffic: Iterable[SentRequest], repairs: Iterable[Repair]) -> Iterable[SentRequest]:
    by_kind = defaultdict(list)
    for repair in repairs:
        by_kind[type(repair)].append(repair)
    for kind in sorted(by_kind, key=lambda kind: kind.stage):
        traffic = kind.apply(by_kind[kind], traffic)
    return traffic
