"""Finds text that a new conversation shares with an earlier request although the two start differently."""

from operator import attrgetter

from ..model import Block, Prompt
from .index import LARGE_BLOCK, LAST_WORDS, Index
from .matching import prose
from .past import PastRequest, Place
from .text import endings_in, is_near_the_middle, last_words, sample_of

LARGE = 200
"""Tokens. Less than this, shared between conversations, is not worth a marker."""
LONG_HISTORY = 1000
"""Tokens that make a history worth finding again in a side call."""

_EDGE = 512
"""Characters at each end of a large text, by which to find another that starts or ends alike."""
_tokens_of = attrgetter("tokens")


class SharedText:
    def __init__(self, index: Index) -> None:
        self.index = index
        self._has_long_history = False

    def find(self, place: Place, prompt: Prompt, sibling: PastRequest | None) -> None:
        """`sibling` is a request of the same agent under another setup, if its own is new."""
        if large := sorted(_large_new_blocks(place, prompt), key=_tokens_of, reverse=True):
            place.large_blocks = large
            place.similar = self._similar(large, place.source, sibling)
            place.quoted = self._quoted(large) if self._has_long_history else None
        elif sibling and prompt.size(prompt.messages_start - 1) - prompt.size(place.sent_before) >= LARGE:
            place.similar = sibling

    def add_opening(self, past: PastRequest, place: Place) -> None:
        for block in place.large_blocks:
            for key in _large_keys(block):
                self.index.keys[key] = past
        past.sample = sample_of(place.large_blocks[0].text or "")

    def add_long_history(self, past: PastRequest, last: Block) -> None:
        self._has_long_history = True
        self.index.keys[hash(last_words(prose(last))) ^ LAST_WORDS] = past

    def _similar(
        self, large: list[Block], source: PastRequest | None, sibling: PastRequest | None
    ) -> PastRequest | None:
        found = self.index.find([key for block in large for key in _large_keys(block)])
        if found or sibling:
            return found[0] if found else sibling
        has_sample = source and source.sample and is_near_the_middle(source.sample, large[0].text or "")
        return source if has_sample else None

    def _quoted(self, large: list[Block]) -> PastRequest | None:
        endings = (ending for block in large if block.text for ending in endings_in(block.text))
        found = self.index.find(hash(ending) ^ LAST_WORDS for ending in endings)
        return max(found, key=lambda past: past.request, default=None)


def _large_new_blocks(place: Place, prompt: Prompt) -> list[Block]:
    end = prompt.messages_start if place.has_new_reply else len(prompt.blocks)
    return [block for block in prompt.blocks[place.sent_before + 1 : end] if block.tokens >= LARGE]


def _large_keys(block: Block) -> tuple[int, ...]:
    if block.text is None:
        return (block.digest ^ LARGE_BLOCK,)
    return hash(block.text[:_EDGE]) ^ LARGE_BLOCK, hash(block.text[-_EDGE:]) ^ LARGE_BLOCK
