"""A vcrpy configuration that leaves credentials out of cassettes, and keeps them faithful enough to check.

vcrpy applies these filters again on replay, to today's request and to the loaded ones, so each is idempotent.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from inspect import signature
from typing import Any
from urllib.parse import urlsplit

from ..errors import InputError
from .rewriting import uncompressed
from .secrets import Secrets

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
_VCR_FILTERS = ("filter_headers", "filter_query_parameters", "filter_post_data_parameters")


def vcr_config(
    *, allow_headers: Iterable[str] = (), allow_parameters: Iterable[str] = (), **options: Any
) -> dict[str, Any]:
    """Keyword arguments for `vcr.VCR` or `vcr.use_cassette`, or the value of pytest-recording's `vcr_config` fixture.

    Other `options` are passed on. Record hooks among them run first, and never replace the ones here.
    """
    from vcr import VCR, __version__

    if options.get("drop_unused_requests") and __version__.startswith(("8.0.", "8.1.")):
        raise InputError(
            "`drop_unused_requests` needs vcrpy 8.2 or later: before that it saves requests with their keys"
        )

    scrubber = _Scrubber(_HEADERS | {name.lower() for name in allow_headers}, _PARAMETERS | set(allow_parameters))
    # vcrpy runs its own filters ahead of every hook, where they would take a key away before it had been seen.
    filters = {name: options.pop(name) for name in _VCR_FILTERS if name in options}
    filtered = [VCR(**filters).get_merged_config()["before_record_request"]] if filters else []
    given = _hooks(options.get("before_record_request"))
    config = {
        **options,
        "decode_compressed_response": True,
        "before_record_request": [scrubber.note, *filtered, *given, scrubber.request],
        "before_record_response": [*_hooks(options.get("before_record_response")), scrubber.response],
    }
    if "before_save_interaction" in signature(VCR).parameters:
        config["before_save_interaction"] = [*_hooks(options.get("before_save_interaction")), scrubber.interaction]
    else:
        from .save_hook import SaveHook

        on_saving = SaveHook(scrubber.interaction)
        config["before_record_request"].append(on_saving.request)
        config["before_record_response"].append(on_saving.response)
    return config


def _hooks(given: Any) -> list[Callable[..., Any]]:
    return [given] if callable(given) else list(given or ())


class _Scrubber:
    def __init__(self, headers: frozenset[str], parameters: frozenset[str]) -> None:
        self._headers = headers
        self._parameters = parameters
        self._secrets = Secrets()

    def note(self, request: Any) -> Any:
        self._note_headers_and_url(request)
        self._secrets.scrub_body(_body_of(request) or b"")
        return request

    def request(self, request: Any) -> Any:
        self._note_headers_and_url(request)  # a hook may have added to them
        headers = {
            name: self._header(value) for name, value in request.headers.items() if name.lower() in self._headers
        }
        body = _body_of(request)
        if request.headers.get("content-encoding") == "zstd":  # a JSON cassette can hold only text
            headers = {name: value for name, value in headers.items() if name.lower() != "content-encoding"}
            body = body and (uncompressed(body) or body)
        # A new one, since a request that was given a file or an iterator would store its body as such.
        return type(request)(request.method, self._url(request.uri), body and self._secrets.scrub_body(body), headers)

    def response(self, response: dict[str, Any]) -> dict[str, Any]:
        body = response.get("body", {}).get("string")
        if isinstance(body, bytes):
            response["body"]["string"] = self._secrets.scrub_body(body)
        elif isinstance(body, str):
            response["body"]["string"] = self._secrets.scrub_body(body.encode()).decode()
        response["headers"] = {
            name: list(map(self._url if name.lower() == "location" else self._header, values))
            for name, values in response["headers"].items()
            if name.lower() in self._headers
        }
        if "url" in response:
            response["url"] = self._url(response["url"])
        if "message" in response.get("status", ()):
            response["status"]["message"] = self._header(response["status"]["message"])
        return response

    def interaction(self, request: Any, response: dict[str, Any], *_: Any) -> tuple[Any, dict[str, Any]]:
        """Once more on saving, for a secret that was stored before any request had shown it to be one."""
        return self.request(request), self.response(response)

    def _note_headers_and_url(self, request: Any) -> None:
        for name, value in request.headers.items():
            if name.lower() not in self._headers:
                self._secrets.note_header(name, value.decode("latin-1") if isinstance(value, bytes) else str(value))
        self._secrets.note_url(request.uri, self._parameters)

    def _header(self, value: Any) -> Any:
        if isinstance(value, bytes):
            return self._secrets.scrub_header(value.decode("latin-1")).encode("latin-1")
        return self._secrets.scrub_header(value) if isinstance(value, str) else value

    def _url(self, url: str) -> str:
        self._secrets.note_url(url, self._parameters)
        parts = urlsplit(url)
        query = "&".join(pair for pair in parts.query.split("&") if pair.partition("=")[0] in self._parameters)
        return self._secrets.scrub_url(parts._replace(query=query).geturl())


def _body_of(request: Any) -> bytes | None:
    """None for no body, and for one that cannot be searched for secrets. A cassette replays without it."""
    body = request.body
    if request.headers.get("content-encoding") == "br":
        return None
    if isinstance(body, dict | list):
        # aiohttp's `json=` would be stored as a mapping with sorted keys, and key order is part of a prompt.
        return json.dumps(body, default=str).encode()
    if hasattr(body, "read"):
        body = body.read()
    if isinstance(body, Iterator):
        return b"".join(chunk.encode() if isinstance(chunk, str) else chunk for chunk in body)
    return bytes(body) if isinstance(body, bytes | bytearray | memoryview) else None
