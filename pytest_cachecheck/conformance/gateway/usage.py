"""Whether the client is told what the provider counted, in the names that the client's dialect has for that."""

from collections.abc import Iterator
from typing import NamedTuple

from ...jsonio import Json, object_at, objects_in
from ...model import Dialect, Finding, Usage
from ...model.report import Severity
from ...readers.paths import at
from ...readers.responses import decoded_response, merged_events
from ...readers.spellings import ANTHROPIC, CHAT
from .client import Call

USAGE_MISREPORTED = "usage-misreported"


class _Count(NamedTuple):
    names: tuple[str, ...]
    """The usual name first."""
    tokens: int
    meaning: str
    if_absent: Severity | None = "error"


def misreported_usage(call: Call, upstream: Dialect) -> list[Finding]:
    """At most one finding. `upstream` is the dialect in which the gateway heard from the provider."""
    bills = [it.reply.usage for it in call.arrivals if it.reply and it.reply.usage]
    told = _usage_in(call.answer.body)
    verdicts = [_compared(told, bill, call.prompt.route.dialect, upstream) for bill in bills]
    return min(verdicts, key=lambda found: (bool(found), any(it.severity == "error" for it in found)), default=[])


def _usage_in(answer: bytes) -> Json:
    response = decoded_response(answer, whole=False)
    if isinstance(response, list):
        response = merged_events(objects_in(response), keep_content=False)
    return object_at(response, "usage") if isinstance(response, dict) else {}


def _compared(told: Json, bill: Usage, client: Dialect, upstream: Dialect) -> list[Finding]:
    if not told:
        return [_finding("the answer has no usage", "pass the provider's usage on to the client", "error")]
    findings = []
    for count in _chat_counts(bill, upstream) if client.translated else _messages_counts(bill, upstream):
        name, value = f"`usage.{count.names[0]}`", at(*count.names)(told)
        fix, counted = f"report in {name} {count.meaning}", f"the provider counted {count.tokens:,}"
        if value is None and count.tokens and count.if_absent:
            findings.append(_finding(f"{name} is missing", fix, count.if_absent, counted))
        elif value is not None and value != count.tokens:
            shown = f"{value:,}" if isinstance(value, int | float) else "no number"
            findings.append(_finding(f"{name} is wrong", fix, "error", f"{counted}, and the client is told {shown}"))
    return sorted(findings, key=Finding.rank)[:1]


def _messages_counts(bill: Usage, upstream: Dialect) -> Iterator[_Count]:
    yield _Count(ANTHROPIC.read, bill.cache_read, "the tokens that were read from the cache")
    yield _Count(ANTHROPIC.write, bill.cache_write, "the tokens that were written to the cache")
    yield _Count(ANTHROPIC.input, bill.input, "only the tokens that were neither read nor written")
    if not upstream.translated:  # or else the gateway may not have heard the lifetimes
        yield _Count(ANTHROPIC.long, bill.cache_write_1h, "the writes for an hour, which cost more", "warning")
        yield _Count(ANTHROPIC.short, bill.cache_write - bill.cache_write_1h, "the writes for five minutes", None)


def _chat_counts(bill: Usage, upstream: Dialect) -> Iterator[_Count]:
    yield _Count(CHAT.read, bill.cache_read, "the tokens that were read from the cache")
    yield _Count(CHAT.input, bill.prompt, "the whole prompt, with what was read and written")
    # Chat long had no name for writes, so gateways have chosen several, or none.
    yield _Count(CHAT.write + ANTHROPIC.write, bill.cache_write, "the tokens written, which cost more", "warning")
    if not upstream.translated:
        yield _Count(CHAT.long, bill.cache_write_1h, "the writes for an hour, which cost more", None)


def _finding(message: str, fix: str, severity: Severity, *details: str) -> Finding:
    return Finding(rule=USAGE_MISREPORTED, severity=severity, message=message, fix=fix, details=details)
