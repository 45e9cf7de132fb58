"""A builder marked a malformed raw block, edited it or turned it into prompt text.

A raw block is malformed when its text is not a JSON object: it is cut short, say, or is `null`. The
conformance suite expects a builder to step over it and leave its neighbours intact. When it is the
last block, no marker is required.

Keep it as the same string, or drop it.
"""

# There is no `check`: only the conformance suite has the builder's input.
EFFECT = "miss"
