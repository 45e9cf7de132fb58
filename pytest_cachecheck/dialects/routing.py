"""Which dialect, platform and model a request is for. The URL decides; without one, the body's shape does."""

import re
from functools import lru_cache, partial
from urllib.parse import unquote

from ..config import Settings
from ..facts import FACTS, PLATFORMS, ModelFacts, model_facts
from ..jsonio import Body, dumps, loads, thaw
from ..model import Route, Tariff
from ..model.exchange import service_tier_of
from ..vendors import vendor_of
from . import responses
from .chat import CHAT
from .converse import CONVERSE
from .dialect import Address, DialectReader, Endpoint
from .messages import MESSAGES, mentions_marker
from .responses import RESPONSES

DIALECTS = (RESPONSES, CONVERSE, CHAT, MESSAGES)
"""The first that fits is taken, so the one that fits anything comes last."""

_LAST_WORDS = tuple(re.split(r"[/):]", endpoint.path)[-1] for dialect in DIALECTS for endpoint in dialect.endpoints)
_REQUEST_KEYS = frozenset(("model", "modelId", "max_tokens", "anthropic_version", "inferenceConfig", "toolConfig"))
_OTHER_VENDORS = r"""(?x)(?:^|\.)(?:
    openai\.com | openai\.azure\.com | generativelanguage\.googleapis\.com | groq\.com | mistral\.ai | deepseek\.com
  | x\.ai | cohere\.(?:ai|com) | cerebras\.ai | together\.(?:ai|xyz) | fireworks\.ai
)(?::\d+)?$"""


def route(url: str, body: Body, settings: Settings = Settings()) -> Route | None:
    """Where the request goes, or None if it is not one whose caching the kit can judge."""
    address = address_of(url)
    has_messages = type(body.get("messages")) is list
    if not (has_messages or _is_misshapen_request(address, body) or (not url and responses.is_request(body))):
        return None
    model = address.model or body.get("model") or body.get("modelId") or address.deployment
    model = model if isinstance(model, str) else ""
    dialect = address.dialect or _dialect_that_fits(body, model)
    platform = address.platform.name if address.platform else dialect.guess_platform(body, model)
    found = _resolve(
        dialect,
        platform,
        model,
        address.endpoint,
        body.get("speed") == "fast",
        service_tier_of(body["service_tier"]) or "" if "service_tier" in body else "",
        dumps(settings.models) if settings.models else b"{}",
    )
    vendor = found.vendor
    if vendor.dialects:  # a path that is not the API's may be the application's own
        is_judged = address.dialect is not None or not url
    else:
        is_judged = found.facts.family == vendor.family or dialect.may_hide_claude(found, address, body)
    return found if is_judged and settings.judges(vendor.name) else None


def _dialect_that_fits(body: Body, model: str) -> DialectReader:
    return next(dialect for dialect in DIALECTS if dialect.fits(body, model))


def route_of_model(model: str, settings: Settings) -> Route | None:
    """For a row that names a model but has no request; None if it is another vendor's."""
    found = _resolve(CHAT, "gateway", model, None, False, "", dumps(settings.models))
    return found if found.facts.family != "other" and settings.judges(found.vendor.name) else None


def deployment_of(url: str, body: Body) -> str:
    """What a request calls its model, on a platform where that name is the user's own choice."""
    address = address_of(url)
    name = body.get("model") or address.deployment
    is_renamed = address.deployment or (address.platform and address.platform.renames_models)
    return name if is_renamed and isinstance(name, str) else ""


def is_model_request(body: Body) -> bool:
    return isinstance(body.get("messages"), list) or ("input" in body and responses.is_request(body))


def history_of(body: Body) -> list[object]:
    """The conversation so far, still sliced."""
    history = body.get("messages", body.get("input")) if is_model_request(body) else []
    return history if isinstance(history, list) else [history]


def is_bare_request(body: Body, *, expected: bool) -> bool:
    """Whether an object that no URL vouches for is a request. Agents' events and training rows have messages too.

    An event has a `type`, and a training row ends with the answer. Messages alone do only where a request is expected.
    """
    if not is_model_request(body) or "type" in body:
        return False
    if not _REQUEST_KEYS.isdisjoint(body) or mentions_marker(body):
        return True
    last = thaw(history_of(body)[-1:])
    return expected and any(isinstance(it, dict) and it.get("role", "assistant") != "assistant" for it in last)


def model_named_in(text: bytes) -> str:
    """The model that a body names, even if it cannot be parsed."""
    found = re.search(rb"""\bmodel["']*\s*[:=]\s*["']*([\w./:@-]{1,200})""", text)
    return found[1].decode() if found else ""


def mentioned_endpoints(text: bytes) -> list[str]:
    """Where text in any layout, with its escapes removed, shows a request that would be judged: its addresses."""
    model = "claude" if b"claude-" in text else model_named_in(text)
    # Everything from a slash on, which is a path, or a host and a path if a second slash follows.
    addresses = {found.decode() for found in re.findall(rb"/[\w/.:%@~-]{6,300}", text)}
    likely = (it for it in addresses if it.endswith(_LAST_WORDS))  # a lock file has thousands
    found = [it for it in likely if names_model_endpoint(f":{it}" if it[1] == "/" else it, model)]
    # YAML leaves its keys bare, and `eyJ` is how a JSON object begins in base64.
    has_body = found and (may_hold_request(re.sub(rb"\b(\w{1,20}):", rb'"\1":', text)) or b"eyJ" in text)
    return found if has_body else []


def may_hold_request(content: bytes, url: str = "") -> bool:
    """A look at a body's bytes, to spare the parsing of other traffic."""
    return b'"messages"' in content or (b'"model"' in content and address_of(url).dialect is RESPONSES)


def _is_misshapen_request(address: Address, body: Body) -> bool:
    return address.dialect is not None and ("model" in body or "messages" in body or "claude" in address.model)


def names_model_endpoint(url: str, model: str = "") -> bool:
    """Whether a request to this URL would be judged, so that an unreadable body is worth an error.

    `model` is what such a body still shows of its model.
    """
    address = address_of(url)
    if address.platform is None or re.search(_OTHER_VENDORS, _split(url)[0]):
        return False
    if model and not address.model and model_facts(model, address.platform, {}).family in ("other", "openai"):
        return False
    if address.model:
        family = model_facts(address.model, address.platform, {}).family
        return family == "claude" or (family == "unknown" and address.dialect is CONVERSE)
    if address.dialect is RESPONSES:
        return "claude" in model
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
                model, deployment = found.groupdict().get("model", ""), re.search(r"/deployments/([^/]+)/", path)
                return Address(True, dialect, endpoint, platform, model, deployment[1] if deployment else "")
    return Address(bool(url), platform=by_host)


@lru_cache(maxsize=256)
def _resolve(
    dialect: DialectReader,
    name: str,
    model: str,
    endpoint: Endpoint | None,
    fast: bool,
    service_tier: str,
    overrides: bytes,
) -> Route:
    platform, endpoint = PLATFORMS[name], endpoint or Endpoint("", "")
    model_named = lru_cache(maxsize=8)(partial(model_facts, platform=platform, overrides=loads(overrides)))
    facts = model_named(model)
    vendor = vendor_of(facts.family)
    if vendor.dialects and dialect.name not in vendor.dialects:  # how it is translated is not known
        facts, vendor = ModelFacts(model, family="other"), vendor_of("other")
    reading, cache = (
        vendor.reading_of(platform, facts, dialect),
        vendor.cache_of(platform, facts, dialect, endpoint.batch),
    )
    tariff = Tariff(facts, fast, endpoint.batch or service_tier == "batch", model_named, service_tier)
    return Route(
        dialect, platform, model, facts, vendor, cache, tariff, reading, endpoint.counts_tokens, endpoint.streams
    )
