"""What a test or a command sends, as a baseline stores it: tokens by model, part and lifetime, and no text."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

Part: TypeAlias = Literal["tools", "system", "messages"]
PARTS: tuple[Part, ...] = ("tools", "system", "messages")
PART_NAMES = {"tools": "tools", "system": "system prompt", "messages": "messages"}

_Count: TypeAlias = Annotated[int, Meta(ge=0, le=1 << 50)]
Tokens: TypeAlias = dict[Annotated[str, Meta(pattern=r"^(new|fresh|read|\d+[mh])$")], _Count]
"""One part's tokens, summed over the requests, and before any model's own tokenizer is allowed for.

Each token is `fresh`, `read`, or written under a lifetime such as `5m`. `new` counts again those of them that were sent
for the first time, which tells a longer prompt from a miss.
"""


class Billing(Struct, frozen=True, order=True, omit_defaults=True, forbid_unknown_fields=True):
    """All that decides which prices apply."""

    model: str
    fast: bool = False
    batch: bool = False
    service_tier: str = ""
    long_prompt: bool = False

    def __str__(self) -> str:
        terms = ["fast" * self.fast, "batch" * self.batch, self.service_tier, "long prompt" * self.long_prompt]
        name = self.model or "an unnamed model"
        return f"{name} ({', '.join(filter(None, terms))})" if any(terms) else name


class ModelUse(Billing, frozen=True, kw_only=True):
    requests: Annotated[int, Meta(ge=1, le=1 << 50)]
    tools: Tokens = {}
    system: Tokens = {}
    messages: Tokens = {}

    @property
    def billing(self) -> Billing:
        return Billing(self.model, self.fast, self.batch, self.service_tier, self.long_prompt)

    def tokens(self, part: Part) -> Tokens:
        return {"tools": self.tools, "system": self.system, "messages": self.messages}[part]


class Footprint(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    models: list[ModelUse] = []
    wording: dict[Part, str] = {}
    """For the cached tools and system prompts: a digest of each version's words, with spaces between the digests."""

    def by_billing(self) -> dict[Billing, ModelUse]:
        return {use.billing: use for use in self.models}

    def reworded_since(self, earlier: "Footprint") -> list[Part]:
        """The parts in which one version has taken another's place. An agent that came or went rewords nothing."""

        def is_reworded(part: Part) -> bool:
            old, new = (set(footprint.wording.get(part, "").split()) for footprint in (earlier, self))
            return bool(old - new and new - old)

        return list(filter(is_reworded, PARTS))
