"""Which dialect, platform and model a request is for. The URL decides; without one, the body's shape does."""

import re
from functools import lru_cache
from urllib.parse import unquote

from ..cache.models import cache_model
from ..config import Settings
from ..facts import FACTS, PLATFORMS, model_facts
from ..jsonio import Body, dumps, loads
from ..model import Route
from .chat import CHAT
from .converse import CONVERSE
from .dialect import Address, Dialect
from .messages import MESSAGES

DIALECTS = (CONVERSE, CHAT, MESSAGES)
"""The first that fits is taken, so the one that fits anything comes last."""


def route(url: str, body: Body, settings: Settings = Settings()) -> Route | None:
    """Where the request goes, or None if it is not one whose caching the kit can judge."""
    address = address_of(url)
    if not (is_model_request(body) or _is_misshapen_request(address, body)):
        return None
    model = address.model or body.get("model") or body.get("modelId")
    model = model if isinstance(model, str) else ""
    dialect = address.dialect or next(it for it in DIALECTS if it.fits(body, model))
    platform = address.platform.name if address.platform else dialect.guess_platform(body, model)
    found = _resolve(dialect, platform, model, address.counts_tokens, dumps(settings.models))
    return found if found.facts.family == "claude" or dialect.may_hide_claude(found, address, body) else None


def is_model_request(body: Body) -> bool:
    return isinstance(body.get("messages"), list)


def may_hold_request(content: bytes) -> bool:
    """A look at a body's bytes, to spare the parsing of other traffic."""
    return b'"messages"' in content


def _is_misshapen_request(address: Address, body: Body) -> bool:
    return address.dialect is not None and ("model" in body or "messages" in body or "claude" in address.model)


def names_model_endpoint(url: str) -> bool:
    """Whether a request to this URL must be a model's, so that an unreadable body is worth an error."""
    address = address_of(url)
    if address.model:
        return address.dialect is CONVERSE or "claude" in address.model
    # Plenty of services have a `/messages`.
    return address.dialect is CHAT or _split(url)[1].endswith(MESSAGES.usual_path)


def _split(url: str) -> tuple[str, str]:
    """Host and path. Not `urlsplit`: recorders leave placeholders in hosts that it refuses."""
    host, _, path = url.partition("?")[0].rpartition("://")[2].partition("/")
    return host.lower(), "/" + unquote(path).rstrip("/")


@lru_cache(maxsize=256)
def address_of(url: str) -> Address:
    host, path = _split(url)
    by_host = next((platform for platform in FACTS.platforms if platform.answers_at(host)), None)
    for dialect in DIALECTS:
        for endpoint in dialect.endpoints:
            if found := re.search(endpoint.path + "$", path):
                platform = PLATFORMS[endpoint.platform] if endpoint.platform else by_host or PLATFORMS["gateway"]
                return Address(True, dialect, endpoint, platform, found.groupdict().get("model", ""))
    return Address(bool(url), platform=by_host)


@lru_cache(maxsize=256)
def _resolve(dialect: Dialect, platform: str, model: str, counts_tokens: bool, overrides: bytes) -> Route:
    facts = model_facts(model, PLATFORMS[platform], loads(overrides))
    return Route(
        dialect, PLATFORMS[platform], model, facts, cache_model(PLATFORMS[platform], facts, dialect.name), counts_tokens
    )
