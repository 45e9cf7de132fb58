"""A builder lost, changed, repeated or reordered something that its caller wrote.

The conformance suite looks for the case's system prompt, tools and blocks in what the builder sent.
Marking a block often means decoding and encoding it again, which can round a large integer, tidy a
signed thought or drop a field. Adding is allowed, and so are joining texts with whitespace, dropping
blank ones, and leaving out what Converse or chat has no form for.

Pass the caller's content through as it is, and add only markers.
"""

# There is no `check`: only the conformance suite has the builder's input.
EFFECT = "miss"
