"""What providers and libraries call their token counts, in responses, logs and spans alike.

A dot in a name leads into an object, or is a part of a span's attribute. Whether the input includes the cache is
written down for each writer, since the same name means both.
"""

from msgspec import Struct


class Spelling(Struct, frozen=True, kw_only=True):
    writer: str
    includes_cache: bool
    """The writer's input count includes the tokens that were read and written too."""
    is_providers: bool = False
    """The provider defines it. A library's convention may not be kept by everything that borrows its names."""
    is_summed: bool = False
    """Each row adds up a period's calls."""
    input: tuple[str, ...]
    read: tuple[str, ...] = ()
    write: tuple[str, ...] = ()
    short: tuple[str, ...] = ()
    """What was written for the shorter life."""
    long: tuple[str, ...] = ()
    output: tuple[str, ...] = ()
    reasoning: tuple[str, ...] = ()
    """Output that `output` leaves out."""
    total: tuple[str, ...] = ()


ANTHROPIC = Spelling(
    writer="Anthropic",
    includes_cache=False,
    is_providers=True,
    input=("input_tokens",),
    read=("cache_read_input_tokens",),
    write=("cache_creation_input_tokens",),
    short=("cache_creation.ephemeral_5m_input_tokens",),
    long=("cache_creation.ephemeral_1h_input_tokens",),
    output=("output_tokens",),
)
UNCACHED_IN_A_SPAN = "span.uncached_input_tokens"
"""What `spans` calls the input of an instrumentation that departs from OpenTelemetry's convention."""

_CHAT, _LITELLM = "prompt_tokens_details.", "prompt_tokens_details.cache_creation_token_details.ephemeral_"
_RESPONSES, _LANGCHAIN = "input_tokens_details.", "input_token_details."
_LANGCHAIN_TIERS = ("", "priority_", "flex_")
_GEN_AI, _OPENINFERENCE = "gen_ai.usage.", "llm.token_count."

CHAT = Spelling(
    writer="OpenAI's Chat Completions, OpenRouter, LiteLLM",
    includes_cache=True,
    is_providers=True,
    input=("prompt_tokens",),
    read=(_CHAT + "cached_tokens",),
    write=(_CHAT + "cache_write_tokens", _CHAT + "cache_creation_tokens"),
    short=(_LITELLM + "5m_input_tokens", _LITELLM + "30m_input_tokens"),
    long=(_LITELLM + "1h_input_tokens", _LITELLM + "12h_input_tokens"),
    output=("completion_tokens",),
)

SPELLINGS = (
    CHAT,
    ANTHROPIC,
    Spelling(
        writer="OpenAI's Responses",
        includes_cache=True,
        is_providers=True,
        input=("input_tokens",),
        read=(_RESPONSES + "cached_tokens",),
        write=(_RESPONSES + "cache_write_tokens",),
        short=(_RESPONSES + "cache_write_tokens_details.ttl_30m_tokens",),
        long=(_RESPONSES + "cache_write_tokens_details.ttl_12h_tokens",),
    ),
    Spelling(
        writer="Bedrock's Converse, the Agent SDK's totals",
        includes_cache=False,
        is_providers=True,
        input=("inputTokens",),
        read=("cacheReadInputTokens",),
        write=("cacheWriteInputTokens", "cacheCreationInputTokens"),
        short=("cacheDetails.5m", "cacheCreationEphemeral5mInputTokens"),
        long=("cacheDetails.1h", "cacheCreationEphemeral1hInputTokens"),
        output=("outputTokens",),
    ),
    Spelling(
        writer="Bedrock's invocation logs",
        includes_cache=False,
        is_providers=True,
        input=("input.inputTokenCount", "inputTokenCount"),
        read=("input.cacheReadInputTokenCount", "cacheReadInputTokenCount"),
        write=("input.cacheWriteInputTokenCount", "cacheWriteInputTokenCount"),
        output=("output.outputTokenCount", "outputTokenCount"),
    ),
    Spelling(
        writer="Anthropic's usage reports",
        includes_cache=False,
        is_providers=True,
        is_summed=True,
        input=("usage_input_tokens_no_cache", "uncached_input_tokens"),
        read=("usage_input_tokens_cache_read",),
        short=("usage_input_tokens_cache_write_5m",),
        long=("usage_input_tokens_cache_write_1h",),
        output=("usage_output_tokens",),
    ),
    Spelling(
        writer="OpenAI's usage reports",
        includes_cache=True,
        is_providers=True,
        is_summed=True,
        input=("input_tokens",),
        read=("input_cached_tokens",),
        write=("input_cache_write_tokens",),
        short=("input_cache_write_30m_tokens",),
        long=("input_cache_write_12h_tokens",),
    ),
    Spelling(
        writer="LangChain",
        includes_cache=True,
        input=("input_tokens",),
        read=tuple(f"{_LANGCHAIN}{tier}cache_read" for tier in _LANGCHAIN_TIERS),
        write=tuple(f"{_LANGCHAIN}{tier}cache_creation" for tier in _LANGCHAIN_TIERS),
        short=(_LANGCHAIN + "ephemeral_5m_input_tokens",),
        long=(_LANGCHAIN + "ephemeral_1h_input_tokens",),
        total=("total_tokens",),
    ),
    Spelling(
        writer="Pydantic AI",
        includes_cache=True,
        input=("input_tokens",),
        read=("cache_read_tokens",),
        write=("cache_write_tokens",),
        long=("cache_write_1h_tokens", "details.ephemeral_1h_input_tokens"),
    ),
    Spelling(
        writer="Claude Code's telemetry",
        includes_cache=False,
        input=("input_tokens",),
        read=("cache_read_tokens",),
        write=("cache_creation_tokens",),
        short=("cache_creation_5m_tokens",),
        long=("cache_creation_1h_tokens",),
    ),
    Spelling(
        writer="Codex",
        includes_cache=True,
        input=("input_tokens", "input_token_count"),
        read=("cached_input_tokens", "cached_token_count", "cached_tokens"),
        write=("cache_write_input_tokens", "cache_write_token_count"),
        output=("output_token_count",),
    ),
    Spelling(
        writer="The Vercel AI SDK",
        includes_cache=True,
        input=("inputTokens", "ai.usage.inputTokens"),
        read=(
            "inputTokenDetails.cacheReadTokens",
            "cachedInputTokens",
            "ai.usage.inputTokenDetails.cacheReadTokens",
            "ai.usage.cachedInputTokens",
        ),
        write=("inputTokenDetails.cacheWriteTokens", "ai.usage.inputTokenDetails.cacheWriteTokens"),
        short=("raw.cache_creation.ephemeral_5m_input_tokens",),
        long=(
            "raw.cache_creation.ephemeral_1h_input_tokens",
            f"raw.{_RESPONSES}cache_write_tokens_details.ttl_12h_tokens",
        ),
        output=("ai.usage.outputTokens",),
        total=("totalTokens", "ai.usage.totalTokens"),
    ),
    Spelling(
        writer="Langfuse",
        includes_cache=False,
        input=("input",),
        read=("input_cache_read", "input_cached_tokens"),
        write=("input_cache_creation", "input_cache_write_tokens", "input_cache_write"),
        short=("input_cache_creation_5m", "input_ephemeral_5m_input_tokens"),
        long=("input_cache_creation_1h", "input_ephemeral_1h_input_tokens"),
        output=("output",),
        reasoning=("output_reasoning", "output_reasoning_tokens"),
    ),
    Spelling(
        writer="pi, OpenClaw",
        includes_cache=False,
        input=("input",),
        read=("cacheRead",),
        write=("cacheWrite",),
        long=("cacheWrite1h",),
    ),
    Spelling(
        writer="OpenTelemetry",
        includes_cache=True,
        input=(_GEN_AI + "input_tokens", _GEN_AI + "prompt_tokens"),
        read=(
            _GEN_AI + "cache_read.input_tokens",
            _GEN_AI + "cache_read_input_tokens",
            _GEN_AI + "details.cache_read_tokens",
            _GEN_AI + "details.cache_read_input_tokens",
        ),
        write=(
            _GEN_AI + "cache_write.input_tokens",
            _GEN_AI + "cache_creation.input_tokens",
            _GEN_AI + "cache_creation_input_tokens",
            _GEN_AI + "cache_write_input_tokens",
            _GEN_AI + "details.cache_write_tokens",
            _GEN_AI + "details.cache_creation_input_tokens",
        ),
        short=("anthropic.usage.cache_creation.ephemeral_5m_input_tokens",),
        long=(
            "anthropic.usage.cache_creation.ephemeral_1h_input_tokens",
            _GEN_AI + "details.ephemeral_1h_input_tokens",
        ),
        output=(_GEN_AI + "output_tokens", _GEN_AI + "completion_tokens"),
        total=(_GEN_AI + "total_tokens",),
    ),
    Spelling(writer="botocore's and OpenLLMetry's Bedrock spans", includes_cache=False, input=(UNCACHED_IN_A_SPAN,)),
    Spelling(
        writer="OpenInference",
        includes_cache=True,
        input=(_OPENINFERENCE + "prompt",),
        read=(_OPENINFERENCE + "prompt_details.cache_read",),
        write=(_OPENINFERENCE + "prompt_details.cache_write",),
        output=(_OPENINFERENCE + "completion",),
        total=(_OPENINFERENCE + "total",),
    ),
)
"""Of the spellings that name a row's input, the first that also names the most of its cache counts is taken."""

INPUT_NAMES = frozenset(name for spelling in SPELLINGS for name in spelling.input) - {"input"}
"""Names that show a row to hold counts. `input` is as often a prompt."""
COUNT_NAMES = tuple(
    dict.fromkeys(
        name
        for it in SPELLINGS
        for name in (*it.input, *it.read, *it.write, *it.short, *it.long, *it.output, *it.reasoning, *it.total)
    )
)
