"""How far a token estimate can be trusted. Exact counts cannot be computed offline."""

from ..facts import FACTS
from .exchange import Usage
from .prompt import Prompt

MARGIN = 1.5
"""An estimate is surely over a minimum if it is this many times as large."""
FEW_DOZEN = 60
"""Tokens: a line of text, and more than the provider's own framing makes two counts of one prefix differ by."""
USUAL_MINIMUM = 1024
"""Stands in for an unknown model's, in findings that are only warnings."""

# Real traffic runs to 7.9 characters a token. Usage further below the estimate is a mock's.
_LEAST_PLAUSIBLE_SHARE = 0.4
# No recorded prompt of over 300 tokens is further above its estimate.
_GREATEST_UNDERESTIMATE = 1.35


def prompt_size(prompt: Prompt, recorded: Usage | None) -> tuple[int, bool]:
    """The whole prompt's tokens, and whether the provider counted them."""
    estimate = prompt.tokens
    if recorded and recorded.prompt >= estimate * _LEAST_PLAUSIBLE_SHARE:
        return recorded.prompt, True
    return estimate, False


def at_most(prompt: Prompt, index: int) -> float:
    """A generous bound on the tokens in the prefix that ends with this block."""
    if "unsized" in prompt.traits:
        return float("inf")
    fewest, most = FACTS.tool_overhead if prompt.system_start else (0, 0)
    return (prompt.size(index) - fewest) * _GREATEST_UNDERESTIMATE + most


def may_be_cached(prompt: Prompt, index: int, recorded: Usage | None) -> bool:
    """Whether the prefix that ends with this block may reach the model's minimum."""
    minimum = prompt.route.cache.minimum or 0
    if recorded:
        if recorded.cached:
            return True
        tokens, counted = prompt_size(prompt, recorded)
        if counted and tokens < minimum:
            return False
    return at_most(prompt, index) >= minimum


def about(tokens: int) -> str:
    """An estimate, with no more digits than it deserves."""
    return f"about {round(tokens, min(2 - len(str(tokens)), 0)):,} tokens"
