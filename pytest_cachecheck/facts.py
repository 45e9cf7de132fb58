"""What providers document about caching, loaded from facts.json. No other module holds such a number."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from msgspec import Struct
from msgspec.structs import replace

MILLION = 1_000_000
_DENSE_TOKENIZER_FACTOR = 1.3
_FAST = "-fast"
"""How a model's id asks for fast mode, on Foundry."""
_MODEL_ID = re.compile(r"claude-[a-z0-9.-]+")
_RELEASE_SUFFIX = re.compile(r"(-\d{8})?(-v\d+)?(-latest)?$")

Binding: TypeAlias = Literal["never", "by-account", "always"]
MessageMarkers: TypeAlias = Literal["unknown", "beside-a-string", "always"]
_Dollars: TypeAlias = Annotated[float, msgspec.Meta(ge=0, le=1e6)]
_Tokens: TypeAlias = Annotated[int, msgspec.Meta(ge=1)]


class Prices(Struct, frozen=True, forbid_unknown_fields=True):
    """US dollars per million tokens."""

    input: _Dollars
    write_5m: _Dollars
    write_1h: _Dollars
    read: _Dollars
    output: _Dollars = 0

    def times(self, factor: float) -> "Prices":
        return Prices(*[price * factor for price in msgspec.structs.astuple(self)])


class ModelFacts(Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    minimum: _Tokens | None = None
    """The shortest prefix that is cached, in tokens; None if unknown."""
    bedrock_minimum: _Tokens | None = None
    prices: Prices | None = None
    long_prompt: _Tokens | None = None
    """Prompts over this many tokens are billed at `long_prices`."""
    long_prices: Prices | None = None
    fast_factor: Annotated[float, msgspec.Meta(gt=0, le=1000)] | None = None
    """What fast mode multiplies every price by; None if unknown."""
    dense_tokenizer: bool = False
    default_effort: Literal["low", "medium", "high", "xhigh", "max"] | None = None
    """None if unknown, and `thinks_by_default` is then unknown too."""
    thinks_by_default: bool = False
    """Leaving `thinking` out means adaptive thinking."""
    keeps_thinking: bool | None = None
    """Whether earlier turns' thinking stays in the prompt; None if unknown."""
    thinking_binding: Binding = "never"
    """Whether an edit ahead of replayed thinking is refused."""
    bedrock_thinking_binding: Binding | None = None
    legacy: bool = False
    """Older than Opus 4.7."""
    bedrock_automatic: bool = False
    """Bedrock's InvokeModel takes the top-level marker for it, although it is `legacy`."""
    bedrock_five_minutes_only: bool = False
    takes_prefill: bool = True
    """A request may end with an assistant message."""
    family: Literal["claude", "nova", "other", "unknown"] = "claude"

    def in_fast_mode(self) -> "ModelFacts":
        factor = self.fast_factor
        usual, long = (it.times(factor) if it and factor else None for it in (self.prices, self.long_prices))
        return replace(self, prices=usual, long_prices=long, fast_factor=1)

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
    message_markers: MessageMarkers = "unknown"
    """When a marker on a chat message itself, rather than on a part, works."""
    takes_openai_marker: bool = False
    """It turns a chat part's `prompt_cache_breakpoint` into a five-minute marker."""
    skips_empty_system: bool = False
    """It leaves out a chat request's empty system text, and any marker on that."""
    rejects_extra_markers: bool = True
    may_repair_markers: bool = False
    """By a setting of its own, it trims a chat request's markers to the limit and takes them off thinking."""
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
    batch_factor: float
    """What a Message Batch multiplies every price by."""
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
    facts = MODELS.get(name.removesuffix(_FAST)) or ModelFacts(name, family=_family(spelling.lower()))
    if facts.id != name:
        facts = replace(facts.in_fast_mode(), id=name)
    if platform.name.startswith("bedrock"):
        binding = facts.bedrock_thinking_binding or facts.thinking_binding
        facts = replace(facts, minimum=facts.bedrock_minimum or facts.minimum, thinking_binding=binding)
    return msgspec.convert(msgspec.to_builtins(facts) | changes, ModelFacts) if changes else facts


def _family(spelling: str) -> Literal["claude", "nova", "other", "unknown"]:
    if re.search(r"claude|anthropic|opus|sonnet|haiku", spelling):
        return "claude"
    if "amazon.nova" in spelling:
        return "nova"
    return "other" if _OTHER_FAMILIES.search(spelling) else "unknown"
