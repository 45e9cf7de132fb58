"""Fixes in the words of OpenAI's API."""

from ...model import Prompt
from ...model.vendor import Fixes

_MARK_NEWEST = "leave `prompt_cache_options.mode` out, or keep every earlier marker and mark the final message too"


def _write_less(prompt: Prompt) -> str:
    mark_less = "mark only what recurs within the entry's life"
    return f'set `prompt_cache_options.mode` to "explicit", and {mark_less}' if prompt.implicit else mark_less


FIXES = Fixes(
    marker=lambda _: 'send {"mode": "explicit"}, with "ttl": "12h" for twelve hours',
    marker_place=lambda _: "put the marker on a content part, turning string content into one text part first",
    mark_newest=lambda _: _MARK_NEWEST,
    mark_on_every_path=_MARK_NEWEST,
    longer_life='ask for "ttl": "12h" on this marker',
    longer_shared_life='ask for "ttl": "12h" on the marker that ends the developer messages',
    shorter_life='drop "ttl": "12h": pauses of over half an hour are too rare to pay for it',
    write_less=_write_less,
    same_tools="send the same tools on every request, and narrow the choice with `tool_choice`",
    late="into the newest message",
)
