"""Each library as a builder for the conformance suite.

An adapter says a case's request in the library's own terms, and lets the library mark it and send it to a fake
provider. The suite judges what went over the wire, so the provider's 400 is of no interest here. What the library
has no terms for is skipped. No library takes raw blocks.
"""

from pytest_cachecheck.conformance.builders import Unsupported


def blocks_of(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def expect(part, *keys):
    """Skip the case if this part of its request has a field that the adapter would lose."""
    if extra := sorted(key for key, value in part.items() if value is not None and key not in ("type", *keys)):
        raise Unsupported(f"the adapter cannot pass on {', '.join(extra)}")


def marker_of(part):
    return {"cache_control": part["cache_control"]} if part.get("cache_control") else {}
