"""Today's request has lost, moved or shortened a breakpoint that its cassette recorded.

A cassette is matched by method and URL, so it replays green, cached usage and all, after a builder
stops sending markers. While a test is watched, each request's breakpoints are compared with those
of the recording that answered it. Rewording a prompt is no drift.

Restore the breakpoint, or record the cassette again if the change is meant.
"""

# There is no `check`: only the watcher has both requests.
EFFECT = "miss"
