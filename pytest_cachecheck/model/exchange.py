"""One HTTP request and what is known of its answer, whatever recorded it."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Struct

from ..jsonio import Body

FAKE_ID, FAKE_RESPONSE_ID = "msg_fake", "resp_fake"
"""How the ids of the fake provider's answers begin."""

_CACHE_FIELD = r"""(?xi)
    \b(?: cache_?control\w*+ | cache[ _]?point | prompt[ _-]?cach[\w-]*+ | cached_?content
        | [\w-]*cache-(?:ttl|diag)[\w-]*+ )  # betas
    (?!\\*["']\s*:)  # or else it is a key in the request, which the message only repeats
"""
_USUAL_TIERS = ("auto", "default", "standard")


def service_tier_of(value: object) -> str | None:
    """A `service_tier` field as `Reply` holds it."""
    return ("" if value in _USUAL_TIERS else value) if isinstance(value, str) else None


class Usage(Struct, frozen=True, gc=False):
    """Token counts. `input` excludes cached tokens, whatever the dialect reported."""

    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    """The part of `cache_write` that was written for the longer life: an hour, or on OpenAI twelve."""
    output: int = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write

    @property
    def cached(self) -> int:
        """What is in the cache afterwards."""
        return self.cache_read + self.cache_write

    @property
    def hit_ratio(self) -> float:
        return self.cache_read / self.prompt if self.prompt else 0.0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input + other.input,
            self.cache_read + other.cache_read,
            self.cache_write + other.cache_write,
            self.cache_write_1h + other.cache_write_1h,
            self.output + other.output,
        )

    def beyond(self, other: "Usage") -> "Usage":
        """By how much each count exceeds the other's, if it does."""
        written = max(self.cache_write - other.cache_write, 0)
        return Usage(
            max(self.input - other.input, 0),
            max(self.cache_read - other.cache_read, 0),
            written,
            min(max(self.cache_write_1h - other.cache_write_1h, 0), written),
            max(self.output - other.output, 0),
        )


class Iteration(Struct, frozen=True, gc=False):
    """One of the times that a model ran for a request."""

    usage: Usage
    model: str = ""
    """Empty if it is the request's own."""
    aside: bool = False
    """The iteration was a compaction or an advisor, whose prompt is not the request's."""


class Reply(Struct, frozen=True):
    usage: Usage | None = None
    iterated: bool = False
    """Server tools or compaction ran, so `usage` does not measure this request's prompt alone."""
    id: str | None = None
    content: list[Any] | None = None
    """The Messages API's content blocks. Those of a stream are read only if something will need them."""
    thought: bool = False
    """The answer holds thinking."""
    upstream: str | None = None
    """Who answered, if a gateway says."""
    iterations: tuple[Iteration, ...] = ()
    """If there are any, they are the bill, and `usage` is only a part of it."""
    fast: bool | None = None
    """Whether it was served in fast mode; None if it does not say."""
    service_tier: str | None = None
    """Such as `batch`, `flex` or `priority`. Empty for the usual tier; None if it does not say."""
    splits_writes: bool = False
    """The usage splits its cache writes by lifetime."""
    omits_cache: bool = False
    """The usage has no count for the cache, not even a zero."""
    omits_writes: bool = False
    """The usage has no count for cache writes."""
    unknown_count: str = ""
    """The name of a cache count in an unknown spelling, or of a count that is no number. `usage` lacks it."""
    summed: bool = False
    """`usage` adds up several calls."""
    stated_cost: float | None = None
    """The dollars that the recording itself gives for the prompt and the output."""
    model: str = ""
    """The model that answered, if it says."""
    convention: str = ""
    """The library by whose convention the input, as it was written, includes the cache."""
    breaks_convention: bool = False
    """The counts show that the input does not."""
    miss_reason: str = ""
    """The provider's own `diagnostics.cache_miss_reason.type`, such as `tools_changed`."""


class Span(Struct, frozen=True, gc=False):
    name: str
    trace: str
    start: float
    end: float


class Identity(Struct, frozen=True, gc=False):
    """What can show that another entry of a log tells of the same call."""

    ids: tuple[str, ...] = ()
    span: Span | None = None
    batch_item: str = ""
    """The `custom_id` that a batch's request shares with its result. The next batch may use it again."""
    session: str = ""
    """The coding agent's session that made the call."""
    retold: bool = False
    """The entry is not in that session's own log, but in a stream or in telemetry that tells of the same calls."""

    @property
    def all_ids(self) -> tuple[str, ...]:
        return (*self.ids, self.batch_item) if self.batch_item else self.ids


class Caller(Struct, frozen=True, gc=False):
    """What a request's headers say about which cache it meets."""

    account: int | None
    """A digest of its credential, which is never kept."""
    betas: frozenset[str]

    @classmethod
    def of(cls, headers: Mapping[str, str]) -> "Caller":
        """`headers` has names in lower case."""
        credential = headers.get("x-api-key") or headers.get("api-key") or headers.get("authorization") or ""
        # AWS signs each request afresh, so only the key that it names is the account's.
        credential = credential.partition("/")[0] if credential.startswith("AWS4-") else credential
        betas = frozenset(headers.get("anthropic-beta", "").replace(",", " ").split())
        return cls(hash(credential) if credential else None, betas)


class Exchange(Struct, frozen=True):
    body: Body | None
    """None when the request had no body, or one that is not a JSON object."""
    url: str = ""
    request: int = 0
    """Position among all of the source's HTTP exchanges, from 0."""
    line: int | None = None
    time: float | None = None
    """When the request started, as nearly as the recording tells, in seconds since the epoch."""
    status: int | None = None
    """0 if the recording says that no response came."""
    reply: Reply | None = None
    unreadable: str | None = None
    """Why a body that was sent is not in `body`. It matters only if the URL is a model's."""
    keys_sorted: bool = False
    """The recorder reordered the body's keys."""
    origin: str | None = None
    """`file:line` of the user's code that sent the request, when it was watched live."""
    session: str | None = None
    """The conversation that the log says it belongs to."""
    caller: Caller | None = None
    """None if its headers were not recorded."""
    reread: "Callable[[], Exchange] | None" = None
    """Reads it from its file again, while that is open, so that nobody need keep its body."""
    size: int = 0
    """The bytes of the line of a log that holds it; 0 if unknown."""
    entry: Mapping[str, Any] | None = None
    """The whole of what the recorder stored, for `replay --by`."""
    model: str = ""
    """Without a `body`: the model that a row of usage names, or that a damaged body still shows."""
    time_is_start: bool = False
    """`time` is the start itself, to a fraction of a second. Otherwise it cannot show that two requests overlapped."""
    responded: float | None = None
    """When the response began. It is no more exact than `time`."""
    identity: Identity | None = None
    """None in a test's recording, whose ids may be scrubbed and whose entries are all separate calls."""
    error: str = ""
    """The text of a 400. It may quote the prompt."""
    from_test: bool = False
    """A test recorder wrote it, so its timing and routing are a test's and not production's."""
    events: tuple[str, ...] = ()
    """What a session's log says happened since the conversation's previous call: `compaction`, `model`, `thinking`."""
    session_may_be_fresh: bool = False
    """The logger makes up a `session` for a call that names none. One that never recurs says nothing."""
    hides_system: bool = False
    """The logger may have left the system prompt out, so the body has one short block in its place."""
    file: str = ""
    """Empty unless it is read among other files."""

    @property
    def failed(self) -> bool:
        """The request was refused, or never answered."""
        return self.status is not None and not 0 < self.status < 400

    @property
    def refused_cache_field(self) -> str:
        """The cache field that its 400 names, if any."""
        found = re.search(_CACHE_FIELD, self.error) if self.error else None
        return found[0] if found else ""

    @property
    def found_no_model(self) -> bool:
        """The request's model or address does not exist, so no provider looked at what it asked."""
        return self.status == 404

    @property
    def is_simulated(self) -> bool:
        """Our own fake provider answered it. That only repeats the kit's rules, and is no evidence for them."""
        return bool(self.reply and self.reply.id and self.reply.id.startswith((FAKE_ID, FAKE_RESPONSE_ID)))

    @property
    def accepted(self) -> bool:
        """The recording shows that a provider took the request."""
        return not self.failed and bool(self.status or (self.reply and self.reply.usage)) and not self.is_simulated

    @property
    def ready(self) -> float | None:
        """When what it wrote became readable, if the recording's times are exact enough to tell."""
        return self.responded if self.time_is_start else None

    @property
    def certain_session(self) -> str | None:
        """A session that may keep two requests apart, however alike their prompts are."""
        return None if self.session_may_be_fresh else self.session

    @property
    def usage_only(self) -> bool:
        """A row that can be billed, by `model` and `reply.usage`, but not judged."""
        return self.body is None and self.unreadable is None and bool(self.model)
