"""The caches of OpenAI's models."""

from ...model import Vendor
from .cache import cache_of
from .markers import place_breakpoints, reading_of
from .options import read_options
from .refusals import unsupported
from .wording import FIXES

VENDOR = Vendor(
    name="openai",
    family="openai",
    label=" (OpenAI)",
    dialects=("chat", "responses"),
    cache_of=cache_of,
    reading_of=reading_of,
    read_options=read_options,
    place_breakpoints=place_breakpoints,
    has_plain_markers=lambda _: True,  # any number, with lifetimes in any order; what is refused is among the flaws
    unsupported=unsupported,
    fixes=FIXES,
)
