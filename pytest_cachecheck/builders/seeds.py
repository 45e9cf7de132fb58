"""Picks the hash seed of a restart. With any seed at all, a set of two tools would keep its order half of the time."""

import marshal
import os
import subprocess
import sys
from collections.abc import Iterable

from ..jsonio import objects_in, parts_of, thaw
from ..model import Exchange

_SEEDS = range(2, 12)
# marshal is built in, whereas importing json would double the time that each of these Pythons takes.
_COUNT_REORDERED = "import marshal, sys; print(sum(list(set(it)) != it for it in marshal.load(sys.stdin.buffer)))"


def seed_that_reorders(exchanges: Iterable[Exchange]) -> int:
    """The seed that reorders the most lists in these requests' tools, had they been sets."""
    lists = [list(names) for names in {names for exchange in exchanges for names in _lists_in(exchange)}]
    seeds = [seed for seed in _SEEDS if str(seed) != os.environ.get("PYTHONHASHSEED")]
    reordered = {seeds[0]: 0}
    for seed in seeds if lists else ():
        argv, env = [sys.executable, "-S", "-P", "-c", _COUNT_REORDERED], os.environ | {"PYTHONHASHSEED": str(seed)}
        reordered[seed] = int(subprocess.check_output(argv, input=marshal.dumps(lists), env=env))
        if reordered[seed] == len(lists):
            break
    return max(reordered, key=reordered.__getitem__)


def _lists_in(exchange: Exchange) -> Iterable[tuple[str, ...]]:
    """The names of the tools, and each list of words in them, such as an `enum`."""
    body = exchange.body or {}
    parts = list(parts_of(thaw(body.get("tools") or body.get("toolConfig"))))
    names = [part.get("name") for part in objects_in(parts) if isinstance(part.get("name"), str)]
    for listed in (names, *parts):
        if isinstance(listed, list) and len(listed) > 1 and all(isinstance(word, str) for word in listed):
            yield tuple(listed)
