"""Every field of a request that the installed SDKs know is classed here, so that a new release shows what to look at.

Only a field that is missing from the tables fails. An older SDK, which lacks some of them, passes.
"""

import typing
from importlib import import_module

import botocore.session
import pytest
from typing_extensions import is_typeddict

from pytest_cachecheck import dialects
from pytest_cachecheck.jsonio import slice_value
from tests.faults import wires
from tests.traffic import assistant, call, request, result, text, thinking, user


def names(words):
    return set(words.split())


PROMPT = names("tools system messages toolConfig.tools")
"""Where the content is."""
PARAMETERS = {
    "model": "claude-opus-5",
    "speed": "fast",
    "betas": ["a-beta"],
    "tool_choice": {"type": "any"},
    "thinking": {"type": "enabled", "budget_tokens": 1024},
    "context_management": {"edits": [{"type": "clear_tool_uses_20250919"}]},
    "container.skills": [{"type": "anthropic", "skill_id": "xlsx"}],
    "output_format": {"type": "json_schema", "schema": {}},
    "output_config.effort": "low",
    "output_config.format": {"type": "json_schema", "schema": {}},
    "output_config.task_budget": {"type": "tokens", "total": 50_000},
}
CONVERSE_PARAMETERS = {
    "modelId": "anthropic.claude-opus-5",
    "toolConfig.toolChoice": {"any": {}},
    "additionalModelRequestFields": {"thinking": {"type": "adaptive"}},
    "outputConfig.effort": "low",
    "outputConfig.textFormat": {"type": "json_schema"},
}
"""Each is in the cache key, whole. The values differ from the default."""
NEITHER = names("""
    billing_policy cache_control compaction container.id diagnostics fallback_credit_token fallbacks inference_geo
    max_tokens mcp_servers metadata resumption server_timeout_minutes service_tier stop_sequences stream temperature
    thread top_k top_p user_profile_id workspace_id
    additionalModelResponseFieldPaths guardrailConfig inferenceConfig performanceConfig projectIdentifier
    promptVariables requestMetadata serviceTier
""")
"""Not known to enter the key."""

MARKERS = names("cache_control cachePoint")
MESSAGE_FIELDS = names("role content clear_at output_config")
"""Unlike a block's, a message's own field counts only if a dialect reads it."""
CONTENT = names("""
    active allowed_callers allowed_domains audio blocked_domains bucketOwner bytes caching caller citations
    citationsContent cited_text city client_tool_results close_tab configs context country cursor_position data
    default_config defer_loading definition description display_height_px display_number display_width_px document
    documentChar documentChunk documentIndex documentPage document_index document_title domain double_click
    download_id eager_input_streaming effort enable_zoom enabled encrypted_content encrypted_index encrypted_stdout
    end end_block_index end_char_index end_page_number error error_code error_message file_id file_type file_upload
    find form_input format from get_page_text guardContent hold_key hover id image input inputSchema input_examples
    input_schema is_error is_file_update javascript_exec json key left_click left_click_drag left_mouse_down
    left_mouse_up lines list_tabs location max_characters max_content_tokens max_tokens max_uses max_wait_seconds
    mcp_server_name media_type message middle_click model mouse_move name navigate new_lines new_start new_tab
    num_lines old_lines old_start oversized_image page_age path properties qualifiers read_console read_network
    read_page reasoningContent reasoningText redactedContent region required response_inclusion retrieved_at
    return_code right_click s3Location screenshot scroll scroll_to searchResult searchResultIndex
    searchResultLocation search_result_index serverName server_name server_tool_results signature size_bytes source
    sourceContent start start_block_index start_char_index start_line start_page_number state_changes status stderr
    stdout stop_reason strict switch_tab systemTool tab_id tabs text thinking timezone title to tool toolAddition
    toolRemoval toolResult toolSpec toolUse toolUseId tool_changes tool_id tool_name tool_references tool_use_id
    tools toolset_name total_lines transformations trigger triple_click ttl type uri url url_sources use_cache
    user_input user_location video wait web zoom
""")
"""Of a tool or a block, at any depth."""


def sdk_members(kind):
    if is_typeddict(kind):
        return list(typing.get_type_hints(kind).items())
    return [member for argument in typing.get_args(kind) for member in sdk_members(argument)]


def botocore_members(shape):
    if shape.type_name == "list":
        return botocore_members(shape.member)
    return list(shape.members.items()) if shape.type_name == "structure" else []


def sdk(package):
    return import_module(f"{package}.message_create_params").MessageCreateParamsStreaming, sdk_members


def bedrock(operation):
    service = botocore.session.get_session().get_service_model("bedrock-runtime")
    return service.operation_model(operation).input_shape, botocore_members


def request_fields(root, members):
    """An object that the tables name only in parts is opened."""
    groups = {name.partition(".")[0] for name in (*PROMPT, *PARAMETERS, *CONVERSE_PARAMETERS) if "." in name}
    for name, kind in members(root):
        yield from [(f"{name}.{part}", inner) for part, inner in members(kind)] if name in groups else [(name, kind)]


def fields_within(kinds, members):
    found, seen = set(), set()
    while kinds:
        for name, kind in members(kinds.pop()):
            found.add(name)
            if name not in MARKERS and repr(kind) not in seen:
                seen.add(repr(kind))
                kinds.append(kind)
    return found


@pytest.mark.parametrize(
    ("load", "name"),
    [(sdk, "anthropic.types"), (sdk, "anthropic.types.beta"), (bedrock, "Converse"), (bedrock, "ConverseStream")],
)
def test_every_field_is_classed(load, name):
    root, members = load(name)
    fields = dict(request_fields(root, members))
    assert fields.keys() - PROMPT - PARAMETERS.keys() - CONVERSE_PARAMETERS.keys() - NEITHER == set()
    assert {field for field, _ in members(fields["messages"])} - MESSAGE_FIELDS == set()
    within = fields_within([fields[field] for field in PROMPT & fields.keys()], members)
    assert {"text", "signature", "description"} <= within, "the walk no longer reaches the blocks"
    assert within - CONTENT - MESSAGE_FIELDS - MARKERS == set()


def key(body):
    sliced = slice_value(body)
    prompt = dialects.parse(dialects.route("", sliced), sliced)
    return prompt.keys[-1]


def with_field(body, path, value):
    outer, _, inner = path.partition(".")
    return body | {outer: {inner: value} if inner else value}


@pytest.mark.parametrize(
    ("wire", "table"), [(wires.bare_messages, PARAMETERS), (wires.bare_converse, CONVERSE_PARAMETERS)]
)
def test_each_parameter_is_in_the_key(wire, table):
    body = wire(request(user("Hello"))).body
    assert [path for path, value in table.items() if key(with_field(body, path, value)) == key(body)] == []


def test_no_other_field_of_the_request_is():
    body = request(user("Hello"))
    elsewhere = NEITHER - {"inferenceConfig"}  # which would make it a Converse request
    assert [path for path in elsewhere if key(with_field(body, path, "other")) != key(body)] == []


@pytest.mark.parametrize(
    "block", [text("Hi"), thinking("Hm"), call("a"), result("a"), {"type": "container_upload", "file_id": "a"}]
)
def test_any_field_of_a_block_is_content(block):
    plain, other = key(request(assistant(block))), (CONTENT | {"not_invented_yet"}) - {"type"}
    assert [field for field in other if key(request(assistant(block | {field: "other"}))) == plain] == []


@pytest.mark.parametrize("name", ["toolUse", "toolResult"])
def test_so_is_any_field_of_a_converse_block(name):
    def converse(**fields):
        return key({"modelId": "claude", "messages": [user({name: {"toolUseId": "a", **fields}})]})

    assert converse() != converse(type="server_tool_use") != converse(type="server_tool_use", not_invented_yet=1)
