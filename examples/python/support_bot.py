"""An application's request builder. It does not import the kit."""

PERSONA = "You are the support assistant of a courier. Be brief."


def build_request(request):
    """Put the persona first, and leave the one breakpoint to the provider's automatic caching."""
    system = [{"type": "text", "text": PERSONA}, *_unmarked(request.get("system") or [])]
    messages = [message | {"content": _unmarked(message["content"])} for message in request["messages"]]
    tools = _unmarked(request.get("tools", []))
    return request | {"tools": tools, "system": system, "messages": messages, "cache_control": {"type": "ephemeral"}}


def _unmarked(content):
    """The caller's markers could use up the four slots, or clash with the automatic one."""
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [{key: value for key, value in block.items() if key != "cache_control"} for block in content]
