"""A builder gave no request, so `conform` or `replay` had nothing to judge.

It raised, exited, hung, returned something else, or wrote more than its answers to standard output.
The failure shows its traceback or standard error. Settings cannot turn this rule off.

Give a request for every input. To skip a kind of input that your application never has, name it in
`never`. To skip one input, raise
`pytest_cachecheck.conformance.builders.Unsupported`, or answer `unsupported` from a command.
"""

# There is no `check`: there is no request to look at.
EFFECT = "rejected"
