"""The cached tools or system prompt hold the present minute, so the cache is lost when it turns.

A test is over within the minute, and sees every request read the cache. In production each turn
that comes in a new minute pays for the whole conversation again. This is a warning, given where
the time of sending is known: in a watched test, `cache_server`, `serve` and `run`. It is withdrawn
if the same text is still sent in a later minute, as the time at which a conversation began is.
`cache_server.advance(60)` between two turns settles it either way.

Give the date alone, or put the time in the newest user message and leave it there.
"""

# There is no `check`: a recording's times may be in any zone, or the recorder's own.
EFFECT = "miss"
