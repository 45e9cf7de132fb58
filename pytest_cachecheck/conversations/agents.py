"""Which requests come from one agent: the same tools and system prompt, but for what varies in them."""

import re
from collections import deque

from xxhash import xxh3_64_hexdigest

from ..model import Prompt
from .index import Index
from .matching import replaces_system, system_text, tool_names
from .past import Agent, PastRequest
from .text import sample_of, text_keys

_SAME_START = 64
_NAMING_CHARACTERS = 300
_RECENT_AGENTS = 16
_MOST_COMPARED = 3


class Agents:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._recent: deque[tuple[str, PastRequest]] = deque(maxlen=_RECENT_AGENTS)
        self._keys: list[int] = []
        self._sample = ""

    def find(self, prompt: Prompt, sent_before: int, source: PastRequest | None) -> tuple[Agent, PastRequest | None]:
        """For a setup that is new: its agent, and an earlier request of that agent's if there is one."""
        head, is_logged = prompt.messages_start - 1, "unlogged-system" not in prompt.traits
        self._keys, self._sample = [], ""
        shares_most = sent_before >= prompt.system_start and 2 * prompt.size(sent_before) >= prompt.size(head)
        if source and shares_most and is_logged:
            return source.agent, source
        system, model = system_text(prompt), prompt.route.facts.id
        features = (
            [*text_keys(system), hash(_without_numbers(system[:_SAME_START]))]
            if system and is_logged
            else map(hash, tool_names(prompt) or {""})
        )
        self._keys = [hash((model, feature)) for feature in features]
        by_sample = [past for sample, past in reversed(self._recent) if sample in system and past.can_load]
        for past in list(dict.fromkeys([*self._index.find(self._keys), *by_sample]))[:_MOST_COMPARED]:
            if _is_same_agent(self._index.load(past), prompt):
                return past.agent, past
        self._sample = sample_of(system)
        return Agent(_name(prompt, system if is_logged else f"{system} {model}")), None

    def add(self, past: PastRequest) -> None:
        """Remember the request that `find` was last asked about."""
        for key in self._keys:
            self._index.keys[key] = past
        if self._sample:
            self._recent.append((self._sample, past))


def _is_same_agent(earlier: Prompt, later: Prompt) -> bool:
    if earlier.route.facts.id != later.route.facts.id:
        return False
    old, new = tool_names(earlier), tool_names(later)
    if replaces_system(earlier, later):  # passages may outweigh the instructions that they follow
        was, now = (_without_numbers(system_text(prompt)[:_SAME_START]) for prompt in (earlier, later))
        return old == new and was == now
    is_mostly_system = 2 * later.size(later.system_start - 1) < later.size(later.messages_start - 1)
    return old == new or not old.isdisjoint(new) or is_mostly_system


def _name(prompt: Prompt, system: str) -> str:
    words = _without_numbers(f"{system[:_NAMING_CHARACTERS]} {system[-_NAMING_CHARACTERS:]}").split()
    return xxh3_64_hexdigest(" ".join([*words, *sorted(tool_names(prompt))]).encode(errors="replace"))[:8]


def _without_numbers(text: str) -> str:
    return re.sub(r"\d[\w:.-]*", "#", text)
