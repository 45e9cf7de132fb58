"""JSON Pointers (RFC 6901) into a user's request body."""

# The APIs' own words. Any other key may be the user's data, and leaving one out only shortens a pointer.
_API_KEYS = frozenset(
    """
    additionalModelRequestFields anthropic_beta betas bytes cacheControl cachePoint cache_control caller citations
    cited_text compaction container content context context_management data defer_loading definition description
    diagnostics document effort encrypted_content file file_data format function id image image_url is_error
    max_tokens mcp_servers media_type messages model modelId name outputConfig output_config output_format
    parallel_tool_calls prompt_cache_breakpoint reasoning reasoningContent reasoningText reasoning_details
    reasoning_effort response_format role scope signature skills source speed status stream strict system
    task_budget text textFormat thinking thinking_blocks thread title tool toolChoice toolConfig toolResult toolSpec
    toolUse toolUseId tool_call_id tool_calls tool_changes tool_choice tool_references tool_use_id tools
    toolset_name ttl type url
    call_id conversation instructions mode output previous_response_id prompt prompt_cache_key prompt_cache_options
    prompt_cache_retention service_tier summary user verbosity
    """.split()
)
_USER_DATA_KEYS = frozenset("arguments configs input inputSchema input_examples input_schema json parameters".split())


def step(key: object) -> str:
    """One step of a pointer."""
    return "/" + str(key).replace("~", "~0").replace("/", "~1")


def keys(pointer: str) -> list[str]:
    return [key.replace("~1", "/").replace("~0", "~") for key in pointer.split("/")[1:]]


def split_at_user_data(pointer: str) -> tuple[str, str]:
    """The part of a pointer that may be published, and the rest. A key in a tool's input can be an email address."""
    steps = pointer.split("/")[1:]
    for position, key in enumerate(steps):
        if position == 0 and key == "input":  # the Responses API's history, and no tool's input
            continue
        if key in _USER_DATA_KEYS or not (key in _API_KEYS or key.isdecimal()):
            public = "".join(f"/{key}" for key in steps[: position + (key in _USER_DATA_KEYS)])
            return public, pointer.removeprefix(public)
    return pointer, ""


def readable(pointer: str) -> str:
    """`/messages/0/content/1` as `messages[0].content[1]`."""
    return "".join(f"[{key}]" if key.isdecimal() else f".{key}" for key in keys(pointer)).removeprefix(".")
