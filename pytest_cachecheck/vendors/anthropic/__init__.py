"""Claude's cache, and that of the other models that take its markers."""

from ...model import Vendor
from .cache import cache_of
from .markers import place_breakpoints, reading_of
from .options import read_options
from .refusals import has_plain_markers, unsupported
from .wording import FIXES

VENDOR = Vendor(
    name="anthropic",
    family="claude",
    label="",
    dialects=None,
    cache_of=cache_of,
    reading_of=reading_of,
    read_options=read_options,
    place_breakpoints=place_breakpoints,
    has_plain_markers=has_plain_markers,
    unsupported=unsupported,
    fixes=FIXES,
)
