"""The anthropic SDK with automatic caching."""

from contextlib import suppress

import anthropic


def build(request, base_url):
    with anthropic.Anthropic(base_url=base_url, api_key="dummy") as client, suppress(anthropic.BadRequestError):
        client.messages.create(**request, cache_control={"type": "ephemeral"})
