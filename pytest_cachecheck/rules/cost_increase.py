"""The prompts cost more than they did, by more than `max-cost-increase` allows.

A test or a `run` command is compared with its entry in the baseline. If the increase is meant,
update the baseline. If a test's prompts really differ from run to run, as with a live model or
random data, ignore this rule in that test, which leaves it unpriced.

`replay` compares a builder with a recording. When it misses a threshold, this finding names the
first request that got worse, whatever the settings ignore.
"""

# There is no `check`: only an entry point has the earlier cost.
EFFECT = "miss"
