"""What a provider would count and charge for Messages bodies, by its documents. It shares no code with the package."""

import json
from itertools import accumulate, zip_longest
from typing import NamedTuple


class Piece(NamedTuple):
    role: str
    content: str
    tokens: int
    ttl: str | None


class Counts(NamedTuple):
    fresh: int
    read: int
    written: int
    written_for_long: int


class Provider:
    """One cache. A real tokenizer packs prose and JSON differently, so each has its own characters per token."""

    tool_overhead = 0

    def __init__(self, prose=4.0, schemas=4.0):
        self.densities = prose, schemas
        self.entries = {}

    def pieces(self, body):
        settings = json.dumps(body.get("output_config"))
        parts = [("tool", body.get("tools", [])), ("system", body.get("system", []))]
        found = []
        for role, blocks in parts + [(message["role"], message["content"]) for message in body["messages"]]:
            for block in blocks:
                plain = {key: value for key, value in block.items() if key != "cache_control"}
                content = plain.get("text") or json.dumps(plain, separators=(",", ":"))
                tokens = 4 + round(len(content) / self.densities[role == "tool"])
                tokens += self.tool_overhead * (role == "tool" and not found)
                ttl = block["cache_control"].get("ttl", "short") if "cache_control" in block else None
                found.append(Piece(role, self.salt(role, settings) + content, tokens, ttl))
        return found

    def salt(self, role, settings):
        return settings

    def send(self, body, now):
        pieces = self.pieces(body)
        keys = list(accumulate((piece.content for piece in pieces), lambda key, text: hash((key, text)), initial=0))[1:]
        sizes = list(accumulate(piece.tokens for piece in pieces))
        marks = {index: ttl for index, ttl in self.marks(body, pieces).items() if sizes[index] >= 1024}

        def is_live(index):
            return keys[index] in self.entries and now <= sum(self.entries[keys[index]])

        hit = max(filter(is_live, self.searched(body, pieces, marks)), default=None)
        for index in {*marks, hit} - {None}:
            life = self.entries[keys[index]][1] if is_live(index) else self.lives[marks[index] != "short"]
            self.entries[keys[index]] = now, life
        read = 0 if hit is None else sizes[hit]
        end = max([read, *(sizes[index] for index in marks)])
        long_end = max([read, *(sizes[index] for index, ttl in marks.items() if ttl != "short")])
        return Counts(sizes[-1] - end, read, end - read, long_end - read)

    def dollars(self, counts):
        fresh, read, short, long = self.prices
        short_writes = counts.written - counts.written_for_long
        return (counts.fresh * fresh + counts.read * read + short_writes * short + counts.written_for_long * long) / 1e6


class Claude(Provider):
    model, prices, lives, tool_overhead = "claude-sonnet-4-6", (3, 0.3, 3.75, 6), (300, 3600), 280

    def salt(self, role, settings):
        return settings if role in ("user", "assistant") else ""

    def marks(self, body, pieces):
        return {index: piece.ttl for index, piece in enumerate(pieces) if piece.ttl}

    def searched(self, body, pieces, marks):
        return [index for mark in marks for index in range(max(mark - 19, 0), mark + 1)]


class ExplicitGPT(Claude):
    """From GPT-5.6 on, in explicit mode: a request looks only at its own markers."""

    model, prices, lives, tool_overhead = "gpt-6-sol", (2, 0.2, 2.5, 5), (1800, 43_200), 0
    salt = Provider.salt

    def searched(self, body, pieces, marks):
        return marks


class EarlierGPT(Provider):
    """Any start that was sent in the last half hour is read, in steps of 128 tokens, and writing is free."""

    model, prices, lives = "gpt-5.4", (2.5, 0.25, 2.5, 2.5), (1800, 1800)

    def send(self, body, now):
        pieces = self.pieces(body)
        earlier = (sent for sent, then in self.entries.items() if now - then <= self.lives[0])
        shared = max((_shared_tokens(pieces, sent) for sent in earlier), default=0)
        self.entries[tuple(pieces)] = now
        read = shared - shared % 128 if shared >= 1024 else 0
        return Counts(sum(piece.tokens for piece in pieces) - read, read, 0, 0)


def _shared_tokens(pieces, earlier):
    tokens = 0
    for new, old in zip(pieces, earlier, strict=False):
        if new.content != old.content:
            alike = next((at for at, pair in enumerate(zip_longest(new.content, old.content)) if pair[0] != pair[1]))
            return tokens + new.tokens * alike // len(new.content)
        tokens += new.tokens
    return tokens
