"""How clients are pointed at the fake provider, and kept from being intercepted on the way."""

import os
from collections.abc import Callable
from typing import Any

from ..capture.patching import Hook, Method, Patches
from .listener import HOST

# Variable -> what its client expects after the server's URL. A platform's name selects that platform's rules.
_BASE_URLS = {
    "ANTHROPIC_BASE_URL": "",
    "ANTHROPIC_API_URL": "",  # LangChain
    "ANTHROPIC_API_BASE": "",  # litellm
    "ANTHROPIC_AWS_BASE_URL": "",
    "ANTHROPIC_GOOGLE_CLOUD_BASE_URL": "",
    "ANTHROPIC_BEDROCK_BASE_URL": "",
    "ANTHROPIC_BEDROCK_MANTLE_BASE_URL": "/bedrock-messages",
    "ANTHROPIC_FOUNDRY_BASE_URL": "/foundry",
    "ANTHROPIC_VERTEX_BASE_URL": "/v1",
    "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": "",
    "AWS_BEDROCK_RUNTIME_ENDPOINT": "",  # litellm
    "OPENAI_BASE_URL": "/v1",
    "OPENAI_API_BASE": "/v1",  # LangChain
    "OPENROUTER_API_BASE": "/openrouter/v1",
}
# Clients refuse to start without a key, and one that ignores its base URL must not spend real money.
_KEYS = ("ANTHROPIC_API_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY")


def client_variables(url: str) -> dict[str, str]:
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
    if direct != "*" and HOST not in direct.split(","):
        direct = f"{direct},{HOST}".lstrip(",")
    return {
        **{name: url + path for name, path in _BASE_URLS.items()},
        **dict.fromkeys(_KEYS, "dummy"),
        **dict.fromkeys(("NO_PROXY", "no_proxy"), direct),
    }


def cassette_bypass(url: str) -> Patches:
    """While installed, vcrpy neither replays, blocks nor records a request to `url`, whenever it is imported."""

    def passing(method: Method) -> Callable[..., Any]:
        def unless_ours(cassette: object, request: Any, *rest: object) -> Any:
            return None if request.uri.startswith(f"{url}/") else method(cassette, request, *rest)

        return unless_ours

    methods = ("filter_request", "can_play_response_for", "append")
    return Patches(Hook("vcr.cassette", "Cassette", method, passing) for method in methods)
