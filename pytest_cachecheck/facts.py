"""What providers document about caching, loaded from facts.json."""

import re
from collections.abc import Mapping
from functools import lru_cache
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
_OPENAI_ID = re.compile(r"(?:gpt-(?:4o|(4(?=\.)|[5-9])(?:\.(\d+))?)(?!\d)|(?:^|(?<=/))o[134](?!\w))[a-z0-9.-]*")
_NO_CONVERSATION = re.compile(r"tts|transcribe|image|realtime")

Certainty: TypeAlias = Literal["yes", "maybe", "no"]
Binding: TypeAlias = Literal["never", "by-account", "always"]
MessageMarkers: TypeAlias = Literal["unknown", "beside-a-string", "always"]
_Dollars: TypeAlias = Annotated[float, msgspec.Meta(ge=0, le=1e6)]
_Factor: TypeAlias = Annotated[float, msgspec.Meta(gt=0, le=1000)]
_Tokens: TypeAlias = Annotated[int, msgspec.Meta(ge=1)]


class Prices(Struct, frozen=True, cache_hash=True, forbid_unknown_fields=True):
    """US dollars per million tokens. The two writes are for the shorter and the longer life: on OpenAI, 30m and 12h."""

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
    """The shortest prefix that is cached, in tokens."""
    bedrock_minimum: _Tokens | None = None
    """The minimum on Bedrock, where it differs."""
    prices: Prices | None = None
    """US dollars per million tokens: `input`, `write-5m`, `write-1h`, `read` and, optionally, `output`. On OpenAI the
    writes are for 30 minutes and 12 hours, and equal `input` where writing is free."""
    long_prompt: _Tokens | None = None
    """Prompts over this many tokens are billed at the long prices."""
    long_prices: Prices | None = None
    """As `prices`, for a long prompt."""
    fast_factor: _Factor | None = None
    """What fast mode, or OpenAI's priority tier, multiplies every price by. Without it, such calls get no price."""
    ultrafast_factor: _Factor | None = None
    """What the ultrafast tier multiplies every price by."""
    dense_tokenizer: bool = False
    """The model counts more tokens for the same text."""
    default_effort: Literal["low", "medium", "high", "xhigh", "max"] | None = None
    """The effort of a request that names none. Without it, the default for thinking is unknown too."""
    thinks_by_default: bool = False
    """Leaving `thinking` out means adaptive thinking."""
    keeps_thinking: bool | None = None
    """Whether earlier turns' thinking stays in the prompt. Unset means unknown."""
    thinking_binding: Binding = "never"
    """Whether an edit ahead of replayed thinking is refused: `"never"`, `"by-account"` or `"always"`."""
    bedrock_thinking_binding: Binding | None = None
    """The binding on Bedrock, where it differs."""
    legacy: bool = False
    """Older than Opus 4.7."""
    bedrock_automatic: bool = False
    """Bedrock's InvokeModel takes the top-level marker for it, although it is `legacy`."""
    bedrock_five_minutes_only: bool = False
    """On Bedrock, the model takes no one-hour markers."""
    takes_prefill: bool = True
    """A request may end with an assistant message."""
    family: str = "claude"
    """`"claude"`, `"openai"`, `"nova"`, `"other"` or `"unknown"`."""
    takes_breakpoints: bool = False
    """An OpenAI model that caches at breakpoints, and charges for writes."""
    instructions_last: bool = False
    """The model puts the Responses API's `instructions` after the input, where they are never cached."""
    takes_in_memory: bool = False
    """The model takes `prompt_cache_retention: "in_memory"`."""

    def in_fast_mode(self) -> "ModelFacts":
        factor = self.fast_factor
        usual, long = (it.times(factor) if it and factor else None for it in (self.prices, self.long_prices))
        return replace(self, prices=usual, long_prices=long, fast_factor=1)

    def tier_factor(self, service_tier: str) -> float | None:
        """What a tier multiplies every price by; None if unknown. Claude's priority tier is capacity bought apart."""
        if self.family != "openai":
            return 1
        factors = {"fast": self.fast_factor, "ultrafast": self.ultrafast_factor, "flex": FACTS.openai.flex_factor}
        return factors.get("fast" if service_tier == "priority" else service_tier, 1)

    def scale(self, tokens: int) -> int:
        """This model's count for text that is estimated at four characters a token."""
        return round(tokens * _DENSE_TOKENIZER_FACTOR) if self.dense_tokenizer else tokens

    @property
    def tool_overhead(self) -> int:
        """The tokens that the provider adds to a prompt that has tools."""
        return 0 if self.family == "openai" else FACTS.tool_overhead[0]

    def scale_prefixes(self, sizes: list[int], overhead: int) -> list[int]:
        """As `scale`, for sizes that include the provider's overhead, which is the same for every tokenizer."""
        if not self.dense_tokenizer:
            return sizes
        return [round((size - overhead) * _DENSE_TOKENIZER_FACTOR) + overhead for size in sizes]


class PlatformFacts(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    hosts: tuple[str, ...]
    """Fragments of the hosts that it answers at."""
    is_gateway: bool = False
    """The platform builds the provider's request anew, so a field that the provider refuses may never reach it."""
    port: int | None = None
    """Where a proxy listens by default, on any host."""
    lookback: int | None = None
    """The positions that a marker was measured to check here, where the platform documents 20 blocks of any kind."""
    lookback_skips_thinking: bool = False
    takes_scope: bool = True
    takes_diagnostics: bool = True
    uncached_dialects: tuple[str, ...] = ()
    """The platform's endpoints for these dialects ignore markers."""
    takes_top_level_marker: bool = False
    """In chat and Responses requests too."""
    legacy_automatic: bool = True
    """Models older than Opus 4.7 take the top-level marker."""
    message_markers: MessageMarkers = "unknown"
    """When a marker on a chat message itself, rather than on a part, works."""
    takes_openai_marker: bool = False
    """The platform turns a chat part's `prompt_cache_breakpoint` into a five-minute marker."""
    skips_empty_system: bool = False
    """The platform leaves out a chat request's empty system text, and any marker on that."""
    rejects_extra_markers: bool = True
    may_repair_markers: bool = False
    """By a setting of its own, it trims a chat request's markers to the limit and takes them off thinking."""
    may_add_markers: bool = False
    """The platform can cache a request that has no marker, by a setting or an effort of its own."""
    drops_responses_markers: bool = False
    """In a Responses request for Claude, it reads `cache_control` only at the top level."""
    openai_validates: Certainty = "maybe"
    """Whether a request for an OpenAI model meets OpenAI's own checks as it was sent."""
    renames_models: bool = False
    """A request names a deployment, which may be of another model than it seems."""
    takes_cache_options: bool = True
    """OpenAI's breakpoints, options and retention."""

    def answers_at(self, host: str) -> bool:
        return any(part in host for part in self.hosts) or host.endswith(f":{self.port}")


class OpenAIFacts(Struct, frozen=True, forbid_unknown_fields=True):
    ttl_seconds: dict[str, int]
    breakpoints_written: int
    """The latest so many, the implicit one included."""
    markers_searched: tuple[int, int]
    """The first so many, and the latest so many. Where sources differ, the most."""
    lookback: int
    """Endings of messages that the implicit breakpoint checks, its own included."""
    longest_key: int
    automatic_step: int
    """Without breakpoints, a read is rounded down to a multiple of this."""
    automatic_sure_minimum: int
    """Without breakpoints the minimum varies, up to this."""
    flex_factor: float
    """What the flex tier multiplies every price by."""


class Facts(Struct, frozen=True, forbid_unknown_fields=True):
    as_of: str
    sources: dict[str, str]
    max_breakpoints: int
    lookback: int
    """Positions that a marker checks, its own included."""
    ttl_seconds: dict[str, int]
    batch_factor: float
    """What a batch multiplies every price by."""
    tool_overhead: tuple[int, int]
    """The fewest and the most tokens that defining any tool adds to a prompt."""
    openai: OpenAIFacts
    current_models: list[str]
    """The Claude models that anybody can use, and that are not being retired."""
    platforms: list[PlatformFacts]
    models: list[ModelFacts]


FACTS = msgspec.json.decode(Path(__file__).with_name("facts.json").read_bytes(), type=Facts)
PLATFORMS = {platform.name: platform for platform in FACTS.platforms}
MODELS = {model.id: model for model in FACTS.models}

_OTHER_FAMILIES = re.compile(
    r"gpt|gemini|gemma|llama|mistral|mixtral|qwen|deepseek|glm|kimi|minimax|grok|cohere|titan|jamba|palmyra|nemotron"
    r"|^(openai/)?o\d"
)


@lru_cache(maxsize=256)
def canonical_id(spelling: str) -> str:
    """`us.anthropic.claude-opus-4-6-v1` and `anthropic/claude-opus-4.6` are both `claude-opus-4-6`."""
    found = _MODEL_ID.search(spelling.lower())
    if not found:
        gpt = _OPENAI_ID.search(spelling.lower())
        return re.sub(r"-\d{4}-\d\d-\d\d$", "", gpt[0]) if gpt else spelling
    name = _RELEASE_SUFFIX.sub("", found[0].replace(".", "-"), count=1).removesuffix("-0")
    # Gateways also put the version before the family, as Anthropic did up to 3.7.
    return re.sub(r"^claude-([4-9](?:-\d)?)-([a-z]+)$", r"claude-\2-\1", name)


def is_same_model(spelling: str, other: str) -> bool:
    return canonical_id(spelling).removesuffix(_FAST) == canonical_id(other).removesuffix(_FAST)


@lru_cache(maxsize=256)
def openai_version(spelling: str) -> tuple[int, int] | None:
    """The version of an OpenAI model that has a prompt cache. GPT-4o and the o series count as 4.0."""
    found = _OPENAI_ID.search(spelling.lower())
    return None if not found or _NO_CONVERSATION.search(found[0]) else (int(found[1] or 4), int(found[2] or 0))


def model_facts(spelling: str, platform: PlatformFacts, overrides: Mapping[str, Mapping[str, Any]]) -> ModelFacts:
    """The facts for a model, under the user's overrides. An unknown model gets no invented ones."""
    name = canonical_id(spelling)
    by_id = {canonical_id(key): facts for key, facts in overrides.items()}
    changes = dict(overrides.get(spelling) or overrides.get(name) or by_id.get(name) or {})
    name = canonical_id(changes.pop("like", name))
    facts = MODELS.get(name.removesuffix(_FAST)) or _unlisted(name, spelling)
    if facts.id != name:
        facts = replace(facts.in_fast_mode(), id=name)
    if platform.name.startswith("bedrock"):
        binding = facts.bedrock_thinking_binding or facts.thinking_binding
        facts = replace(facts, minimum=facts.bedrock_minimum or facts.minimum, thinking_binding=binding)
    return msgspec.convert(msgspec.to_builtins(facts) | changes, ModelFacts) if changes else facts


def _unlisted(name: str, spelling: str) -> ModelFacts:
    """OpenAI's cache goes by generation, so such a model has all but the prices of the newest that is no newer."""
    if version := openai_version(name):
        listed = ((found, model) for model in FACTS.models if (found := openai_version(model.id)) and found <= version)
        return replace(max(listed, key=lambda pair: pair[0])[1], id=name, prices=None)
    return ModelFacts(name, family=_family(spelling.lower()))


def _family(spelling: str) -> str:
    if re.search(r"claude|anthropic|opus|sonnet|haiku", spelling):
        return "claude"
    if "amazon.nova" in spelling:
        return "nova"
    return "other" if _OTHER_FAMILIES.search(spelling) else "unknown"
