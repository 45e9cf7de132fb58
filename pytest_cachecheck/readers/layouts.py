"""Where each recorder keeps a request and its response, and where a log of our own or the user's does."""

from functools import lru_cache, partial
from typing import Any

from msgspec.structs import asdict, replace

from ..config import LogPaths
from ..dialects import is_bare_request
from ..jsonio import Json, first_at, object_at
from ..model import Exchange
from .entries import Layout
from .paths import Getter, at, opened, value_at
from .stored import SideCar, braintrust_body, from_base64, har_body, nock_body, paired_body, vcr_body

CARRIERS_TIME = "@logged"
"""The key under which an entry gets the time in its line's prefix, or in the record that carried it."""
LOGGED_KEYS = ("timestamp", "@timestamp", "created_at", "ts", "start_time", "startTime", "created", CARRIERS_TIME)
TIME_KEYS = ("time", *LOGGED_KEYS)
MODEL_KEYS = ("model", "modelId")
USAGE_KEYS = ("usageDetails", "usage_details", "usage", "usage_metadata")
"""Langfuse has an older `usage` too, which leaves out the cache."""
_ID_KEYS = frozenset(("id", "response_id", "message_id", "request_id", "requestId"))
_FAKE_PROVIDERS_KEY = "answered_by"
_PROVIDERS_IDS = ("msg_", "resp_", "chatcmpl-", "gen-", "req_")


_logged, _usage = partial(first_at, keys=LOGGED_KEYS), partial(first_at, keys=USAGE_KEYS)


def is_timed_log(first: Exchange) -> bool:
    """Whether the file that opens with this exchange is production's traffic, which other files may hold more of."""
    return first.time is not None and not first.from_test and _FAKE_PROVIDERS_KEY not in (first.entry or ())


def _own_ids(entry: Json) -> list[str] | None:
    """Only a provider's ids count. A service's own may number its rows, or its users' requests."""
    if _FAKE_PROVIDERS_KEY in entry:  # the fake provider numbers its answers afresh in every recording
        return None
    if _ID_KEYS.isdisjoint(entry):
        return []
    return [it for it in map(entry.get, _ID_KEYS) if isinstance(it, str) and it.startswith(_PROVIDERS_IDS)]


LOG = Layout(
    needs_body=True,
    ids=_own_ids,
    url=at("url"),
    body=at("body"),
    sliced=True,
    headers=at("headers"),
    session=at("session"),
    status=at("status"),
    response=at("response"),
    usage=_usage,
    model=at("model"),
    service_tier=at("service_tier"),
    cost=lambda entry: entry.get("cost") or entry.get("cost_usd"),
    started=at("time"),
    responded=at("responded"),
    logged=_logged,
)
BARE_BODY = Layout(body=lambda entry: entry, sliced=True, logged=lambda entry: first_at(entry, TIME_KEYS))
USAGE_ROW = replace(
    LOG,
    body=None,
    needs_body=False,
    among_others=True,
    session=at("session", "session_id"),
    usage=lambda entry: _usage(entry) or entry,
    model=partial(first_at, keys=MODEL_KEYS),
    service_tier=lambda entry: "batch" if str(entry.get("batch")).lower() == "true" else entry.get("service_tier"),
)
"""A row's counts are in an object of their own, or beside its model."""


@lru_cache
def users_layout(paths: LogPaths) -> Layout:
    """`[tool.cachecheck.log]`. What it leaves out is where our own log has it."""
    given = {name: path for name, path in asdict(paths).items() if path and name != "entries"}
    getters: dict[str, Any] = {
        "started" if name == "time" else name: partial(value_at, dotted=path) for name, path in given.items()
    }
    layout = replace(LOG, **getters, sliced="body" not in given, among_others=True)

    def has(entry: Json, *fields: Getter | None) -> bool:
        return any(get and get(entry) is not None for get in fields)

    def fits(entry: Json) -> bool:
        # The other formats stay readable, so a field that they share with this one is not enough.
        if "body" in given:
            return has(entry, layout.body) or ("usage" in given and has(entry, layout.usage))
        return has(entry, layout.body, layout.usage) and has(entry, *getters.values())

    return replace(layout, fits=fits)


# vcrpy, go-vcr, Ruby's VCR, R's vcr and cassetter. `parsed_body` is Pydantic AI's; vcrpy once wrote `content`.
VCR = Layout(
    url=at("request.uri", "request.url"),
    body=at("request.parsed_body", "request.body", "request.content"),
    headers=at("request.headers"),
    unwrap=vcr_body,
    may_sort_keys=True,
    status=at("response.status.code", "response.code", "response.status_code", "response.status"),
    response=at("response.parsed_body", "response.body", "response.content"),
    response_headers=at("response.headers"),
    wait=at("response.duration"),
    logged=at("recorded_at"),
)
_stored_type = at("request.body.type")
CASSETTER = replace(
    VCR,
    fits=lambda entry: "recorded_at" in entry and _stored_type(entry) in ("json", "text", "binary", "none"),
    response_headers=None,
)
"""Cassetter does not save its interactions in the order of sending, which only `recorded_at` tells exactly."""
BRAINTRUST = replace(VCR, unwrap=braintrust_body, logged=at("recordedAt"))


def _har_wait(entry: Json) -> float | None:
    """The phases before `receive`. One that does not apply is -1, and `connect` includes `ssl`."""
    timings = entry.get("timings")
    if not isinstance(timings, dict) or not isinstance(wait := timings.get("wait"), int | float) or wait < 0:
        return None
    phases = map(timings.get, ("blocked", "dns", "connect", "send", "wait"))
    return sum(phase for phase in phases if isinstance(phase, int | float) and 0 < phase < 1e12) / 1000


HAR = Layout(
    url=at("request.url"),
    body=at("request.postData"),
    body_size=at("request.bodySize"),
    headers=at("request.headers"),
    unwrap=har_body,
    status=at("response.status"),
    response=at("response.content"),
    started=at("startedDateTime"),
    wait=_har_wait,
)


def _or_base64(plain: Getter, encoded: Getter) -> Getter:
    return lambda entry: plain(entry) or from_base64(encoded(entry))


_mock_body = _or_base64(at("when.body", "when.json_body_str", "when.json_body"), at("when.body_base64"))

HTTPMOCK = Layout(
    url=at("when.path"),
    body=lambda entry: opened(_mock_body(entry)),  # rig sorts the keys within the text
    headers=at("when.header"),
    may_sort_keys=True,
    status=at("then.status"),
    response=_or_base64(at("then.body", "then.json_body_str", "then.json_body"), at("then.body_base64")),
    response_headers=at("then.header"),
)

_pair_response = at("response.body", "response.body_raw")
_pair_address, _pair_path = at("request.url", "request.uri"), at("request.path")


def _pair_url(entry: Json) -> object:
    """A proxy may log only the path. So does any web server, but without the body."""
    return _pair_address(entry) or ((path := _pair_path(entry)) and "body" in object_at(entry, "request") and path)


# The Anthropic SDK's snapshots, Datadog's test agent and ReqLLM.
PAIR = Layout(
    known_by=("request",),
    fits=lambda entry: isinstance(_pair_url(entry), str),
    keeps_order=True,
    url=_pair_url,
    body=at("request.body", "request.canonical_json"),
    headers=at("request.headers"),
    unwrap=paired_body,
    may_sort_keys=True,
    status=at("response.status.code", "response.status_code", "response.status"),
    response=lambda entry: entry.get("chunks") or _pair_response(entry),
    response_headers=at("response.headers"),
    logged=lambda entry: entry.get("captured_at") or _logged(entry),
)

CLAUDE_TRACE = replace(
    PAIR,
    fits=lambda entry: "logged_at" in entry and PAIR.fits(entry),
    keeps_order=False,
    may_sort_keys=False,
    status=lambda entry: PAIR.status_of(entry) if entry.get("response") else 0,
    ids=_own_ids,
    started=at("request.timestamp"),
    responded=at("response.timestamp"),
)
TIMED_PAIR = replace(PAIR, fits=lambda entry: _logged(entry) and PAIR.fits(entry), keeps_order=False, ids=_own_ids)
"""A service's own log in that shape."""

_sent = at("request_body", "requestBody", "request.body", "request")


def _is_request_without_url(entry: Json) -> bool:
    """Rows for evaluation have messages under `request` too, and so has a batch, which is not run as it is listed."""
    sent = opened(_sent(entry))
    return isinstance(sent, dict) and "custom_id" not in entry and is_bare_request(sent, expected=False)


REQUEST_AND_RESPONSE = replace(
    LOG,
    known_by=("request", "request_body", "requestBody"),
    fits=_is_request_without_url,
    body=_sent,
    sliced=False,
    session=at("session", "session_id"),
    status=at("status", "status_code", "response.status_code", "response.status"),
    response=at("response_body", "responseBody", "response.body", "response"),
)
"""What a wrapper around an SDK logs, which never sees the URL."""

_wiremock_response = _or_base64(at("response.body", "response.jsonBody"), at("response.base64Body"))
_wiremock_file, _wiremock_patterns = at("response.bodyFileName"), at("request.bodyPatterns")

WIREMOCK = replace(
    PAIR,
    fits=_wiremock_patterns,
    among_others=True,
    url=at("request.url", "request.urlPath", "request.urlPattern", "request.urlPathPattern"),
    body=at("request.bodyPatterns.0.equalToJson", "request.bodyPatterns.0.equalTo"),
    response=lambda entry: (
        SideCar(name, "__files") if isinstance(name := _wiremock_file(entry), str) else _wiremock_response(entry)
    ),
)

NOCK = Layout(
    known_by=("scope",),
    fits=lambda entry: isinstance(entry.get("scope"), str) and isinstance(entry.get("path"), str),
    keeps_order=True,
    url=lambda entry: entry["scope"] + entry["path"],
    body=at("body"),
    headers=at("reqheaders"),
    unwrap=nock_body,
    status=at("status"),
    response=at("response"),
    response_headers=at("rawHeaders", "headers"),
)
