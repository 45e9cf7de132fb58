"""What the fake model says. It keeps no state: a conversation's place in the script is read from its history."""

import re
from base64 import b64encode
from collections.abc import Callable, Sequence
from itertools import cycle, groupby, islice
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from ..errors import InputError
from ..model import Prompt
from .apis.common import json_text
from .examples import example
from .terms import RequestOptions, Speech, Thought, ToolCall

LATENCY = 0.05
"""Seconds for which a cold request waits, so that others that started with it can arrive."""

# A call's id holds its turn, so that an agent that trims its history still reaches the end of the script.
_CALL_ID = re.compile(r"toolu_turn(\d{1,9})_")


class Script(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    tool_turns: Annotated[int, Meta(ge=0)] = 0
    parallel_calls: Annotated[int, Meta(ge=1, le=1000)] = 1
    thinking: bool = False
    tools: list[str] | dict[str, dict[str, Any] | None] = []
    text: Annotated[str, Meta(pattern=r"\S")] = "Done."
    latency: Annotated[float, Meta(ge=0, le=60)] = LATENCY

    @classmethod
    def parse(cls, fields: object) -> "Script":
        try:
            return msgspec.convert(msgspec.to_builtins(fields), cls)
        except (msgspec.ValidationError, TypeError) as error:
            raise InputError(f"cannot use the script: {error}") from None

    def play(
        self, prompt: Prompt | None, options: RequestOptions, schema_of: Callable[[Any], object], serial: int
    ) -> Speech:
        """The answer to the provider's `serial`th request. `prompt` is None for a model that is not judged."""
        if prompt and prompt.prewarm:
            return Speech()
        if options.compacts:
            return Speech(summary=Thought(f"A summary of the conversation up to request {serial}.", _signature(serial)))
        thought = _thought(serial) if self.thinking else None
        if prompt and (calls := self._calls(prompt, options, schema_of, serial)):
            return Speech(thought, calls=calls)
        return Speech(
            thought, json_text(example(options.output_schema, serial)) if options.output_schema else self.text
        )

    def _calls(
        self, prompt: Prompt, options: RequestOptions, schema_of: Callable[[Any], object], serial: int
    ) -> tuple[ToolCall, ...]:
        played = _turns_played(prompt)
        scripted = played < self.tool_turns
        if options.tool_use == "none" or (options.tool_use == "auto" and not scripted):
            return ()
        schemas = {tool.ref: schema_of(tool.value) for tool in prompt.blocks[: prompt.system_start] if tool.ref}
        callable_tools = [name for name, schema in schemas.items() if schema is not None]
        chosen = [name for name in self.tools if name in schemas] if self.tools else callable_tools[:1]
        names: Sequence[str]
        if options.forced_tool:
            names = [options.forced_tool]
        elif scripted and chosen:
            count = self.parallel_calls if options.parallel else 1
            start = played * count % len(chosen)
            names = list(islice(cycle(chosen), start, start + count))
        else:
            # Frameworks that insist on a call list the tool that takes the final answer last.
            names = callable_tools[-1:] if options.tool_use == "any" else []
        turn = played + 1 if scripted else 0
        return tuple(
            ToolCall(f"toolu_turn{turn}_{serial}_{n}", name, self._arguments(name, schemas.get(name), serial + n))
            for n, name in enumerate(names)
        )

    def _arguments(self, name: str, schema: object, serial: int) -> dict[str, Any]:
        given = self.tools.get(name) if isinstance(self.tools, dict) else None
        arguments = example(schema, serial) if given is None else given
        return arguments if isinstance(arguments, dict) else {}


class ToolTurns:
    """How far clients went with the scripts' tool turns. A loop that never ran says nothing about its caching."""

    def __init__(self) -> None:
        self._most_scripted = 0
        self._was_called = False
        self._was_answered = False

    def note(self, script: Script, prompt: Prompt, speech: Speech) -> None:
        self._most_scripted = max(self._most_scripted, script.tool_turns)
        self._was_answered |= self._was_called and _turns_played(prompt) > 0
        self._was_called |= bool(script.tool_turns and speech.calls)

    def shortfall(self, script: Script) -> list[str]:
        """`script` is the present one, which may have met no request."""
        scripted = max(self._most_scripted, script.tool_turns)
        if scripted and not self._was_called:
            return ["the script has tool turns, but no request offered a tool that it could call"]
        if scripted > 1 and not self._was_answered:
            return [f"the script has {scripted} tool turns, but no request came back with a tool's result"]
        return []


def _turns_played(prompt: Prompt) -> int:
    """Tool turns since the model last answered in words."""
    turns = 0
    for role, segments in groupby(reversed(prompt.segments), key=lambda segment: segment.role):
        if role != "assistant":
            continue
        ids = [block.ref or "" for segment in segments for block in segment.blocks if block.kind == "tool_use"]
        if not ids:
            break
        if ours := _CALL_ID.match(ids[0]):
            return turns + int(ours[1])
        turns += 1
    return turns


def _thought(serial: int) -> Thought:
    return Thought(f"Considering what to do for request {serial}.", _signature(serial))


def _signature(serial: int) -> str:
    return b64encode(f"signed by the fake provider, answer {serial}".encode()).decode()
