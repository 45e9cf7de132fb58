"""What providers document about caching, loaded from facts.json. No other module holds such a number."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from msgspec import Struct

MILLION = 1_000_000
_DENSE_TOKENIZER_FACTOR = 1.3
_MODEL_ID = re.compile(r"claude-[a-z0-9.-]+")
_RELEASE_SUFFIX = re.compile(r"(-\d{8})?(-v\d+)?(-latest)?$")

_Dollars: TypeAlias = Annotated[float, msgspec.Meta(ge=0, le=1e6)]
_Tokens: TypeAlias = Annotated[int, msgspec.Meta(ge=1)]


class Prices(Struct, frozen=True, forbid_unknown_fields=True):
    """US dollars per million tokens."""

    input: _Dollars
    write_5m: _Dollars
    write_1h: _Dollars
    read: _Dollars
    output: _Dollars = 0


class ModelFacts(Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    minimum: _Tokens | None = None
    """The shortest prefix that is cached, in tokens; None if unknown."""
    bedrock_minimum: _Tokens | None = None
    prices: Prices | None = None
    long_prompt: _Tokens | None = None
    """Prompts over this many tokens are billed at `long_prices`."""
    long_prices: Prices | None = None
    dense_tokenizer: bool = False
    keeps_thinking: bool | None = None
    """Whether earlier turns' thinking stays in the prompt; None if unknown."""
    thinking_binding: Literal["never", "by-account", "always"] = "never"
    """Whether an edit ahead of replayed thinking is refused."""
    legacy: bool = False
    """Older than Opus 4.7."""
    bedrock_five_minutes_only: bool = False
    takes_prefill: bool = True
    """A request may end with an assistant message."""
    family: Literal["claude", "nova", "other", "unknown"] = "claude"

    def prices_for(self, prompt_tokens: int) -> Prices | None:
        if self.long_prices and self.long_prompt is not None and prompt_tokens > self.long_prompt:
            return self.long_prices
        return self.prices

    def scale(self, tokens: int, *, with_tools: bool) -> int:
        """This model's count for a prompt estimated at four characters a token."""
        scaled = round(tokens * _DENSE_TOKENIZER_FACTOR) if self.dense_tokenizer else tokens
        return scaled + FACTS.tool_overhead[0] * with_tools


class PlatformFacts(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    hosts: tuple[str, ...]
    """Fragments of the hosts that it answers at."""
    port: int | None = None
    """Where a proxy listens by default, on any host."""
    collapses_tool_runs: bool = True
    """A run of tool calls, or of their results, is one position in the lookback window."""
    takes_scope: bool = True
    takes_diagnostics: bool = True
    uncached_dialects: tuple[str, ...] = ()
    """Its endpoints for these ignore markers."""
    legacy_automatic: bool = True
    """Models older than Opus 4.7 take the top-level marker."""
    message_markers: bool = False
    """A marker on a chat message itself, rather than on a part, is known to work."""
    rejects_extra_markers: bool = True
    may_add_markers: bool = False
    """It can cache a request that has no marker, by a setting or an effort of its own."""

    def answers_at(self, host: str) -> bool:
        return any(part in host for part in self.hosts) or host.endswith(f":{self.port}")


class Facts(Struct, frozen=True, forbid_unknown_fields=True):
    as_of: str
    sources: dict[str, str]
    max_breakpoints: int
    lookback: int
    """Positions that a marker checks, its own included."""
    ttl_seconds: dict[str, int]
    tool_overhead: tuple[int, int]
    """The fewest and the most tokens that defining any tool adds to a prompt."""
    platforms: list[PlatformFacts]
    models: list[ModelFacts]


FACTS = msgspec.json.decode(Path(__file__).with_name("facts.json").read_bytes(), type=Facts)
PLATFORMS = {platform.name: platform for platform in FACTS.platforms}
MODELS = {model.id: model for model in FACTS.models}

_OTHER_FAMILIES = re.compile(
    r"gpt|gemini|gemma|llama|mistral|mixtral|qwen|deepseek|glm|kimi|minimax|grok|cohere|titan|jamba|palmyra|nemotron"
    r"|^(openai/)?o\d"
)


def canonical_id(spelling: str) -> str:
    """`us.anthropic.claude-opus-4-6-v1` and `anthropic/claude-opus-4.6` are both `claude-opus-4-6`."""
    found = _MODEL_ID.search(spelling.lower())
    if not found:
        return spelling
    name = _RELEASE_SUFFIX.sub("", found[0].replace(".", "-"), count=1).removesuffix("-0")
    # Gateways also put the version before the family, as Anthropic did up to 3.7.
    return re.sub(r"^claude-([4-9](?:-\d)?)-([a-z]+)$", r"claude-\2-\1", name)


def model_facts(spelling: str, platform: PlatformFacts, overrides: Mapping[str, Mapping[str, Any]]) -> ModelFacts:
    """The facts for a model, under the user's overrides. An unknown model gets no invented ones."""
    name = canonical_id(spelling)
    by_id = {canonical_id(key): facts for key, facts in overrides.items()}
    changes = dict(overrides.get(spelling) or overrides.get(name) or by_id.get(name) or {})
    name = canonical_id(changes.pop("like", name))
    facts = MODELS.get(name) or ModelFacts(name, family=_family(spelling.lower()))
    if facts.bedrock_minimum and platform.name.startswith("bedrock"):
        facts = msgspec.structs.replace(facts, minimum=facts.bedrock_minimum)
    return msgspec.convert(msgspec.to_builtins(facts) | changes, ModelFacts) if changes else facts


def _family(spelling: str) -> Literal["claude", "nova", "other", "unknown"]:
    if re.search(r"claude|anthropic|opus|sonnet|haiku", spelling):
        return "claude"
    if "amazon.nova" in spelling:
        return "nova"
    return "other" if _OTHER_FAMILIES.search(spelling) else "unknown"
