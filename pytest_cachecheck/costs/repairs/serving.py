"""Repairs that change no prompt, but let the provider serve what was intact."""

from collections.abc import Iterable, Iterator
from typing import Self

from msgspec.structs import replace

from ..sent import SentRequest
from . import Repair, Stage


class ServeIntact(Repair, frozen=True, gc=False):
    """The request reads and writes what its markers ask for, although the recording shows that it did not."""

    stage = Stage.OTHER_MISSES
    request: int

    @classmethod
    def apply(cls, repairs: list[Self], traffic: Iterable[SentRequest]) -> Iterator[SentRequest]:
        missed = {repair.request for repair in repairs}
        return (replace(it, was_missed=False, unserved=0) if it.number in missed else it for it in traffic)


class StayOnRoute(ServeIntact, frozen=True, gc=False):
    """The request goes to the cache that its conversation's earlier requests went to."""

    stage = Stage.ROUTES


class StayInReach(ServeIntact, frozen=True, gc=False):
    """The request has a marker within the narrowest window that its platform may have."""

    stage = Stage.TIMING


class WaitForWriter(ServeIntact, frozen=True, gc=False):
    """No request starts before the response to the one that writes its prefix has begun."""

    stage = Stage.TIMING

    @classmethod
    def apply(cls, repairs: list[Self], traffic: Iterable[SentRequest]) -> Iterator[SentRequest]:
        return (replace(request, ready=None) for request in super().apply(repairs, traffic))
