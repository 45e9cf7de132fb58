"""Each library as a builder for the conformance suite: `cache_case.assert_conforms(build, **OPTIONS)`.

An adapter says a case in the library's own terms, and lets the library mark it and send it to a fake provider. The
suite judges what went over the wire. `OPTIONS` rules out the input that the adapter has no terms for.
"""


def blocks_of(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content
