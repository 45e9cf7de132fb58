"""A gateway dropped or moved a client's marker, or shortened its lifetime.

Each marker buys something of its own: one on the system prompt lets conversations share it, and one that
asks for an hour outlasts a pause. A gateway loses them when it rebuilds a block from the fields that it
knows, or joins a marked text with the next. It may add markers, lengthen a lifetime, and take off an
earlier marker to stay within four.

Keep each `cache_control` on its block, with its `ttl`. If the gateway is meant to place every marker
itself, pass `--never caller-markers`, and the cases are sent without any.
"""

# There is no `check`: only `conform --gateway` has what the client sent.
EFFECT = "miss"
