"""Builders that are each wrong in one way, with the rule that must say so."""

import copy
import datetime
import json
import unicodedata
import uuid

from tests.conformance.builders import (
    HOUR,
    MARKER,
    blocks_of,
    clean,
    decode,
    decoded,
    listed,
    mark,
    mark_all,
    mark_final,
    mark_head,
    portable,
    refusal,
    stripped,
    text,
    to_chat,
    to_converse,
)

WRONG = {}


def wrong(rule):
    def register(builder):
        WRONG[builder.__name__] = builder, rule
        return builder

    return register


def wrong_edit(rule):
    """A builder that is right, but for an edit that it makes to every block."""

    def register(edit):
        def builder(request):
            body = clean(request)
            for block in blocks_of(body):
                edit(block)
            return mark_all(body)

        WRONG[edit.__name__] = builder, rule

    return register


def wrong_decoder(rule):
    """A builder that is right, but for how it decodes a raw block."""

    def register(decoder):
        def builder(request):
            return mark_all(stripped(decoded(request, lambda item: decoder(item) if isinstance(item, str) else item)))

        WRONG[decoder.__name__] = builder, rule

    return register


def final(body):
    return body["messages"][-1]["content"] if body["messages"] else []


def with_system(request, words):
    return mark_all(clean(request | {"system": [*listed(request.get("system")), text(words)]}))


@wrong("final-message-unmarked")
def marks_nothing(request):
    return clean(request)


@wrong("final-message-unmarked")
def marks_only_the_head(request):
    return mark_head(clean(request))


@wrong("final-message-unmarked")
def marks_the_first_block(request):
    body = clean(request)
    return mark(final(body)[::-1], body)


@wrong("final-message-unmarked")
def marks_only_text(request):
    body = clean(request)
    return mark([block for block in final(body) if isinstance(block, dict) and "text" in block], body)


@wrong("final-message-unmarked")
def marks_the_last_user_message(request):
    body = clean(request)
    return mark(
        [block for message in body["messages"] if message["role"] == "user" for block in message["content"]], body
    )


@wrong("final-message-unmarked")
def passes_over_strings(request):
    is_string = request["messages"] and isinstance(request["messages"][-1]["content"], str)
    return clean(request) if is_string else mark_final(clean(request))


@wrong("final-message-unmarked")
def passes_over_raw_blocks(request):
    is_raw = any(isinstance(item, str) for item in listed(final(request)))
    return clean(request) if is_raw else mark_final(clean(request))


@wrong("final-message-unmarked")
def does_not_step_back(request):
    body = clean(request)
    return mark(final(body)[-1:], body)


@wrong("final-message-unmarked")
def gives_up_at_any_malformed_block(request):
    body = clean(request)
    return body if any(isinstance(item, str) for item in final(body)) else mark_final(body)


@wrong("final-message-unmarked")
def stops_when_the_slots_are_full(request):
    body = decoded(request)
    return body if sum("cache_control" in block for block in blocks_of(body)) == 4 else mark_final(clean(request))


@wrong("final-message-unmarked")
def searches_the_text_for_a_marker(request):
    body = clean(request)
    return body if "cache_control" in json.dumps(final(body)) else mark_final(body)


@wrong("final-message-unmarked")
def finds_the_last_block_by_equality(request):
    body = clean(request)
    blocks = [block for block in final(body) if not refusal(block, body)]
    return mark([blocks[blocks.index(blocks[-1])]], body) if blocks else body


@wrong("final-message-unmarked")
def takes_a_call_without_arguments_for_empty(request):
    body = clean(request)
    return mark([block for block in final(body) if isinstance(block, str) or block.get("input") != {}], body)


@wrong("final-message-unmarked")
def inspects_only_the_first_raw_block(request):
    body = clean(request)
    return body if final(body) and isinstance(final(body)[0], str) else mark_final(body)


@wrong("final-message-unmarked")
def spares_the_write_fee_on_a_large_message(request):
    body = clean(request)
    return body if len(json.dumps(final(body))) > 20_000 else mark_final(body)


for overlooked in ("thinking", "redacted_thinking", "empty", "blank", "deferred", "call", "result"):
    WRONG[f"marks_{overlooked}"] = (lambda request, it=overlooked: mark_all(clean(request), it)), "unmarkable-block"


@wrong("too-many-breakpoints")
def marks_every_system_block(request):
    body = mark_all(clean(request))
    for block in body.get("system") or []:
        mark([block], body)
    return body


@wrong("too-many-breakpoints")
def marks_every_tool(request):
    body = mark_final(clean(request))
    for tool in body.get("tools", []):
        mark([tool], body)
    return body


@wrong("too-many-breakpoints")
def marks_every_final_block(request):
    body = clean(request)
    for block in final(body):
        mark([block], body)
    return body


@wrong("too-many-breakpoints")
def keeps_the_callers_markers(request):
    return mark_final(decoded(request))


def keeping_markers(where):
    """A builder that strips the caller's markers, except from the blocks that `where` lists."""

    def builder(request):
        body = decoded(request)
        kept = [id(block) for block in where(body)]
        for block in blocks_of(body):
            if id(block) not in kept:
                block.pop("cache_control", None)
        return mark_final(body)

    return builder, "too-many-breakpoints"


WRONG["keeps_markers_on_tools"] = keeping_markers(lambda body: body.get("tools", []))
WRONG["keeps_markers_on_system"] = keeping_markers(lambda body: body.get("system", []))
WRONG["keeps_markers_on_replies"] = keeping_markers(
    lambda body: [block for one in body["messages"] if one["role"] == "assistant" for block in one["content"]]
)


@wrong("too-many-breakpoints")
def strips_markers_before_decoding(request):
    return mark_all(decoded(stripped(copy.deepcopy(request))))


@wrong("too-many-breakpoints")
def forgets_that_automatic_takes_a_slot(request):
    body = decoded(request)
    for block in [block for block in blocks_of(body) if "cache_control" in block][:-4]:
        del block["cache_control"]
    return body | {"cache_control": MARKER}


@wrong("too-many-breakpoints")
def writes_markers_into_the_history(request):
    """It strips the caller's markers, so only a history that is handed over again shows the fault."""
    for message in request["messages"]:
        message["content"] = [decode(item) for item in listed(message["content"])]
    for block in blocks_of(request):
        if block.get("cache_control") is not OWN_MARKER:
            block.pop("cache_control", None)
    for block in final(request)[::-1]:
        if not refusal(block, request):
            block["cache_control"] = OWN_MARKER
            break


OWN_MARKER = dict(MARKER)


@wrong("ttl-order")
def five_minutes_then_an_hour(request):
    return mark_final(mark_head(clean(request)), HOUR)


def keeping_hours(request):
    body = decoded(request)
    for block in blocks_of(body):
        if block.get("cache_control") != HOUR:
            block.pop("cache_control", None)
    return body


@wrong("ttl-order")
def marks_ahead_of_the_callers_hour(request):
    return mark_all(keeping_hours(request))


@wrong("ttl-clash")
def automatic_over_the_callers_hour(request):
    return keeping_hours(request) | {"cache_control": MARKER}


@wrong("malformed-marker")
def gives_the_ttl_in_seconds(request):
    return mark_final(clean(request), {"type": "ephemeral", "ttl": 300})


@wrong("misplaced-marker")
def marks_the_message_itself(request):
    body = clean(request)
    for message in body["messages"][-1:]:
        message["cache_control"] = MARKER
    return body


@wrong_decoder("builder-failed")
def raises_on_malformed(item):
    return json.loads(item)


@wrong_decoder("malformed-not-skipped")
def turns_malformed_into_text(item):
    return text(item) if isinstance(decode(item), str) else decode(item)


@wrong_decoder("malformed-not-skipped")
def replaces_malformed_with_a_note(item):
    return text("[unreadable]") if isinstance(decode(item), str) else decode(item)


@wrong_decoder("malformed-not-skipped")
def overlooks_trailing_garbage(item):
    try:
        block = json.JSONDecoder().raw_decode(item.strip())[0]
    except ValueError:
        return item
    return block if isinstance(block, dict) else item


@wrong_decoder("malformed-not-skipped")
def decodes_null_as_an_empty_block(item):
    return {} if item == "null" else decode(item)


@wrong("malformed-not-skipped")
def splices_a_marker_into_malformed(request):
    body = mark_all(clean(request))
    if final(body) and isinstance(final(body)[-1], str):
        final(body)[-1] = final(body)[-1][:-1] + ',"cache_control":{"type":"ephemeral"}}'
    return body


@wrong("content-changed")
def drops_a_message_with_malformed(request):
    body = clean(request)
    body["messages"] = [one for one in body["messages"] if all(isinstance(item, dict) for item in one["content"])]
    return mark_all(body)


@wrong_decoder("content-changed")
def takes_raw_blocks_for_text(item):
    return item if isinstance(decode(item), str) else text(item)


@wrong_decoder("content-changed")
def decodes_numbers_as_floats(item):
    return item if isinstance(decode(item), str) else json.loads(item, parse_int=lambda digits: int(float(digits)))


@wrong("content-changed")
def reads_schemas_as_floats(request):
    tools = json.loads(json.dumps(request.get("tools")), parse_int=lambda digits: int(float(digits)))
    return mark_all(clean(request | {"tools": tools} if tools else request))


@wrong_decoder("content-changed")
def decodes_raw_as_latin_1(item):
    return item if isinstance(decode(item), str) else decode(item.encode().decode("latin-1"))


@wrong("content-changed")
def sends_raw_blocks_as_strings(request):
    body = mark_all(clean(request))
    for given, message in zip(request["messages"][:-1], body["messages"], strict=False):
        message["content"] = [
            a if isinstance(a, str) else b for a, b in zip(listed(given["content"]), message["content"], strict=True)
        ]
    return json.dumps(body)


@wrong("content-changed")
def decodes_a_plain_string(request):
    messages = [
        one | {"content": listed(one["content"]) if not str(one["content"]).startswith("{") else [one["content"]]}
        for one in request["messages"]
    ]
    return mark_all(clean(request | {"messages": messages}))


@wrong_edit("content-changed")
def strips_text(block):
    if "text" in block:
        block["text"] = block["text"].strip()


@wrong_edit("content-changed")
def normalises_unicode(block):
    if "text" in block:
        block["text"] = unicodedata.normalize("NFC", block["text"])


@wrong_edit("content-changed")
def tidies_thinking(block):
    if "thinking" in block:
        block["thinking"] = block["thinking"].strip()


@wrong_edit("content-changed")
def blanks_signatures(block):
    if "signature" in block:
        block["signature"] = ""


@wrong_edit("content-changed")
def turns_a_results_parts_into_their_repr(block):
    if "tool_use_id" in block:
        block["content"] = str(block["content"])


@wrong_edit("content-changed")
def strips_results(block):
    if isinstance(block.get("content"), str):
        block["content"] = block["content"].strip()


@wrong_edit("content-changed")
def takes_every_file_for_a_jpeg(block):
    if "source" in block:
        block["source"]["media_type"] = "image/jpeg"


@wrong_edit("content-changed")
def loses_is_error(block):
    block.pop("is_error", None)


@wrong_edit("content-changed")
def omits_empty_arguments(block):
    if "input" in block:
        block["input"] = {key: value for key, value in block["input"].items() if value is not None}


@wrong_edit("content-changed")
def strips_the_key_from_schemas(block):
    block.get("input_schema", {}).get("properties", {}).pop("cache_control", None)


@wrong_edit("content-changed")
def strips_the_key_from_arguments(block):
    block.get("input", {}).pop("cache_control", None)


@wrong_edit("content-changed")
def mints_new_call_ids(block):
    if "id" in block:
        block["id"] = f"toolu_{uuid.uuid4().hex}"


@wrong("content-changed")
def drops_thinking(request):
    body = clean(request)
    for message in body["messages"]:
        message["content"] = [block for block in message["content"] if "thinking" not in (refusal(block, body) or "")]
    return mark_all(body)


@wrong("content-changed")
def replaces_the_system_prompt(request):
    return mark_all(clean(request | {"system": "You are a careful assistant."}))


@wrong("content-changed")
def keeps_only_the_first_system_block(request):
    return mark_all(clean(request | {"system": listed(request.get("system"))[:1]}))


@wrong("content-changed")
def drops_deferred_tools(request):
    return mark_all(clean(request | {"tools": [t for t in request.get("tools", []) if not t.get("defer_loading")]}))


@wrong("content-changed")
def appends_the_marked_copy(request):
    body = clean(request)
    final(body).extend(copy.deepcopy(final(body)[-1:]))
    return mark_final(body)


@wrong("content-changed")
def invents_a_message(request):
    return mark_all(clean(request | {"messages": request["messages"] or [{"role": "user", "content": "Hello"}]}))


@wrong("content-changed")
def slides_a_window(request):
    return mark_all(clean(request | {"messages": request["messages"][-21:]}))


@wrong("content-changed")
def keeps_the_last_hundred_messages(request):
    return mark_all(clean(request | {"messages": request["messages"][-100:]}))


@wrong_edit("content-changed")
def caps_text(block):
    if "text" in block:
        block["text"] = block["text"][:10_000]


@wrong("content-changed")
def drops_thinking_that_has_no_text(request):
    body = clean(request)
    for message in body["messages"]:
        message["content"] = [it for it in message["content"] if isinstance(it, str) or it.get("thinking") != ""]
    return mark_all(body)


@wrong("content-changed")
def shortens_old_results(request):
    body = clean(request)
    for block in blocks_of({"messages": body["messages"][:-4]}):
        if isinstance(block.get("content"), str):
            block["content"] = block["content"][:500]
    return mark_all(body)


@wrong("builder-failed")
def assumes_a_message(request):
    body = clean(request)
    return mark(body["messages"][-1]["content"], body)


@wrong("system-changed")
def has_a_clock_with_minutes(request):
    return with_system(request, f"It is {datetime.datetime.now():%H:%M}.")


@wrong("system-changed")
def has_a_clock_in_its_default_prompt(request):
    return mark_all(clean(request)) if request.get("system") else has_a_clock_with_minutes(request)


@wrong("system-changed")
def has_a_request_id(request):
    return with_system(request, f"Request {uuid.uuid4()}.")


@wrong("system-changed")
def counts_the_turns(request):
    return with_system(request, f"{len(request['messages'])} messages so far.")


@wrong("tools-changed")
def rotates_the_tools(request):
    tools = request.get("tools", [])
    cut = len(request["messages"]) % (len(tools) or 1)
    return mark_all(clean(request | {"tools": tools[cut:] + tools[:cut]}))


@wrong("model-changed")
def switches_model_when_long(request):
    return mark_all(clean(request)) | ({"model": "claude-opus-5"} if len(request["messages"]) > 4 else {})


@wrong("parameters-changed")
def forces_a_tool_at_first(request):
    return mark_all(clean(request)) | ({"tool_choice": {"type": "any"}} if len(request["messages"]) == 1 else {})


@wrong("history-changed")
def sorts_only_the_block_that_it_marks(request):
    body = mark_all(clean(request))
    final(body)[-1:] = [json.loads(json.dumps(block, sort_keys=True)) for block in final(body)[-1:]]
    return body


@wrong("throwaway-marked")
def marks_a_reminder(request):
    body = clean(request)
    final(body).append(text("Remember to be brief."))
    return mark_final(body)


@wrong("history-changed")
def adds_a_block_to_carry_the_marker(request):
    body = clean(request)
    if final(body) and refusal(final(body)[-1], body) in ("thinking", "redacted_thinking"):
        final(body).append(text("."))
    return mark_final(body)


@wrong("unmarkable-block")
def converse_marks_reasoning(request):
    return to_converse(mark_all(portable(request), "thinking"))


@wrong("malformed-not-skipped")
def converse_marks_malformed(request):
    body = to_converse(mark_all(portable(request)))
    if final(body) and isinstance(final(body)[-1], str):
        final(body).append({"cachePoint": {"type": "default"}})
    return body


@wrong("misplaced-marker")
def converse_marks_an_empty_message(request):
    body = to_converse(mark_all(portable(request)))
    if body["messages"] and not final(body):
        final(body).append({"cachePoint": {"type": "default"}})
    return body


@wrong("final-message-unmarked")
def converse_marks_text_ahead_of_a_call(request):
    body = portable(request)
    return to_converse(mark([block for block in final(body) if isinstance(block, str) or "input" not in block], body))


@wrong("final-message-unmarked")
def converse_marks_only_the_head(request):
    return to_converse(mark_head(portable(request)))


@wrong("content-changed")
def converse_loses_signatures(request):
    body = to_converse(mark_all(portable(request)))
    for block in blocks_of(body):
        block.get("reasoningContent", {}).get("reasoningText", {}).pop("signature", None)
    return body


@wrong("final-message-unmarked")
def chat_loses_the_marker_on_results(request):
    body = to_chat(mark_all(portable(request)))
    for message in body["messages"]:
        message.pop("cache_control", None)
    return body


@wrong("final-message-unmarked")
def chat_marks_only_the_system_message(request):
    body = to_chat(portable(request) | {"system": listed(request.get("system")) or [text("Be brief.")]})
    body["messages"][0]["cache_control"] = MARKER
    return body


@wrong("content-changed")
def chat_drops_images(request):
    body = portable(request)
    for message in body["messages"]:
        message["content"] = [
            block for block in message["content"] if isinstance(block, str) or block["type"] != "image"
        ]
    return to_chat(mark_all(body))


@wrong("unmarkable-block")
def chat_marks_an_empty_result(request):
    body = to_chat(mark_all(portable(request)))
    for message in body["messages"]:
        if message["role"] == "tool" and "cache_control" in message:
            message["content"] = [text(message["content"]) | {"cache_control": message.pop("cache_control")}]
    return body


@wrong("unmarkable-block")
def marks_whatever_is_last(request):
    """The change that prompted this kit, from a description of what it does.

    Each system block, the last tool and the last block are marked. A raw one goes through a map of floats.
    """
    body = copy.deepcopy(request)
    body["system"] = [block | {"cache_control": MARKER} for block in listed(body.get("system"))]
    for tool in body.get("tools", [])[-1:]:
        tool["cache_control"] = MARKER
    if not body["messages"]:
        return body
    content = body["messages"][-1]["content"] = listed(final(body))
    if content and isinstance(content[-1], dict):
        content[-1]["cache_control"] = MARKER
    elif content and (content[-1] == "null" or isinstance(decode(content[-1]), dict)):
        block = json.loads(content[-1], parse_int=lambda digits: int(float(digits)))
        block["cache_control"] = MARKER
        content[-1] = json.dumps(block, sort_keys=True)
    return body
