"""A vcrpy configuration whose cassettes are safe to commit, and faithful enough to check.

vcrpy applies these filters again on replay, to today's request and to the loaded ones, so each is idempotent.
"""

import json
import re
from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import urlsplit

# Lists of what may be stored, since no list of secrets is ever complete.
_HEADERS = frozenset(
    {
        "accept",
        "anthropic-beta",
        "anthropic-version",
        "content-encoding",
        "content-type",
        "date",
        "location",
        "retry-after",
        "retry-after-ms",
        "x-amzn-bedrock-cache-read-input-token-count",
        "x-amzn-bedrock-cache-write-input-token-count",
        "x-amzn-bedrock-input-token-count",
        "x-amzn-bedrock-output-token-count",
        "x-amzn-errortype",
        "x-should-retry",
    }
)
_PARAMETERS = frozenset({"after_id", "alt", "api-version", "before_id", "beta", "limit", "page"})

_HIDDEN = "REDACTED"
_ACCOUNTS = (
    (re.compile(r"(?i)(arn(?::|%3A)aws[\w-]*(?:(?::|%3A)[\w-]*){2}(?::|%3A)|<Account>)\d{12}"), r"\g<1>000000000000"),
    (re.compile(r"(\bprojects/)[^/\s\"]+(?=/locations/)"), rf"\1{_HIDDEN}"),
    (re.compile(r"(gateway\.ai\.cloudflare\.com/v1/)[^/\s\"]+"), rf"\1{_HIDDEN}"),
)
# Cloud clients trade one credential for another (OAuth, STS) before they call the model: in JSON, XML or a form.
_CREDENTIAL_FIELD = re.compile(
    r"""(?ix) ( (?<![\w/])
    (?: (?:access|id|refresh|session|subject|identity|web_?identity)_?token | (?:client_?)?(?:secret|assertion)
        | api_?key | secret_?access_?key | access_?key_?id | password | (?:organization|workspace|account)_?id )
    (?: "\s*:\s*" | [=>] ) ) [^"&<\s]+"""
)
# The parameters of a model's request or answer that are private. In a prompt's text the quotes would be escaped.
_PRIVATE_PARAMETER = re.compile(rb'("(?:authorization_token|bucketOwner)"\s*:\s*")(?:[^"\\]|\\.)+')
_RESOURCE_PARAMETER = re.compile(
    rb'("(?:model|modelId|invokedModelId|guardrailIdentifier|guardrailArn)"\s*:\s*"arn:(?:[\w-]*:){3})\d{12}'
)
_CREDENTIAL_HEADER = re.compile(r"auth|key|token|secret|cookie|organi[sz]ation|workspace|account")
_SHORTEST_SECRET = 8


def vcr_config(
    *, allow_headers: Iterable[str] = (), allow_parameters: Iterable[str] = (), **options: Any
) -> dict[str, Any]:
    """Keyword arguments for `vcr.VCR` or `vcr.use_cassette`, or the value of pytest-recording's `vcr_config` fixture.

    Other `options` are passed on. Record hooks among them run first, and never replace the ones here.
    """
    scrubber = _Scrubber(_HEADERS | {name.lower() for name in allow_headers}, _PARAMETERS | set(allow_parameters))
    return {
        **options,
        "decode_compressed_response": True,
        "before_record_request": [*_hooks(options.get("before_record_request")), scrubber.request],
        "before_record_response": [*_hooks(options.get("before_record_response")), scrubber.response],
    }


def _hooks(given: Any) -> list[Callable[[Any], Any]]:
    return [given] if callable(given) else list(given or ())


class _Scrubber:
    def __init__(self, headers: frozenset[str], parameters: frozenset[str]) -> None:
        self._headers = headers
        self._parameters = parameters
        self._secrets: set[str] = set()
        """Credentials seen in requests, which an error message may repeat."""

    def request(self, request: Any) -> Any:
        for name in [name for name in request.headers if name.lower() not in self._headers]:
            value = request.headers.pop(name)
            if _CREDENTIAL_HEADER.search(name.lower()):
                secret = (value.decode("latin-1") if isinstance(value, bytes) else str(value)).rpartition(" ")[2]
                if len(secret) >= _SHORTEST_SECRET:
                    self._secrets.add(secret)
        request.uri = self._url(request.uri)
        if isinstance(request.body, dict):
            # aiohttp's `json=` would be stored as a mapping with sorted keys, and key order is part of a prompt.
            request.body = json.dumps(request.body, default=str)
        if isinstance(request.body, bytes):
            to_model = b'"messages"' in request.body
            request.body = _model_body(request.body) if to_model else self._other_body(request.body)
        return request

    def response(self, response: dict[str, Any]) -> dict[str, Any]:
        response["headers"] = {
            name: [self._url(value) for value in values] if name.lower() == "location" else values
            for name, values in response["headers"].items()
            if name.lower() in self._headers
        }
        if "url" in response:
            response["url"] = self._url(response["url"])
        body = response.get("body", {}).get("string")
        if isinstance(body, bytes) and b":event-type" not in body:  # AWS's event streams carry checksums
            response["body"]["string"] = _model_body(body) if b'"usage"' in body else self._other_body(body)
        return response

    def _url(self, url: str) -> str:
        parts = urlsplit(url)
        query = "&".join(pair for pair in parts.query.split("&") if pair.partition("=")[0] in self._parameters)
        return _without_accounts(parts._replace(netloc=parts.netloc.rpartition("@")[2], query=query).geturl())

    def _other_body(self, body: bytes) -> bytes:
        text = _CREDENTIAL_FIELD.sub(rf"\1{_HIDDEN}", _without_accounts(body.decode("latin-1")))
        for secret in sorted(self._secrets, key=len, reverse=True):
            text = text.replace(secret, _HIDDEN)
        return text.encode("latin-1")


def _model_body(body: bytes) -> bytes:
    """Prompts and answers are left as they are, since one changed byte in a history is a finding."""
    return _RESOURCE_PARAMETER.sub(rb"\g<1>000000000000", _PRIVATE_PARAMETER.sub(rb"\1" + _HIDDEN.encode(), body))


def _without_accounts(text: str) -> str:
    for pattern, replacement in _ACCOUNTS:
        text = pattern.sub(replacement, text)
    return text
