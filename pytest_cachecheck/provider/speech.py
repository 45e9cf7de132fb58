"""What the fake model says at a step. A conversation's place among the tool turns is read from its history."""

import re
from base64 import b64encode
from itertools import cycle, groupby, islice

from ..model import Prompt
from .apis.common import json_text
from .examples import example, sentence
from .script import Arguments, Script, Step
from .terms import RequestOptions, Speech, Thought, Tool, ToolCall

# A call's id holds its turn, so that an agent that trims its history still reaches the end of the script.
_CALL_ID = re.compile(r"toolu_turn(\d{1,9})_")
_FINAL_ANSWER = re.compile(r"(?i)final_?(?:answer|result|output|response)\w*|attempt_completion|done|finish")


def speak(
    script: Script, step: Step, prompt: Prompt | None, options: RequestOptions, tools: list[Tool], serial: int
) -> Speech:
    """The answer to the provider's `serial`th request. `prompt` is None for a model that is not judged."""
    if prompt and prompt.prewarm:
        return Speech()
    if options.compacts:
        return Speech(summary=Thought(f"A summary of the conversation up to request {serial}.", _signature(serial)))
    thought = Thought(f"Considering what to do for request {serial}.", _signature(serial)) if script.thinking else None
    given = step.text if isinstance(step.text, str) else None
    if step.fail in ("refusal", "max-tokens"):
        unfinished = given or sentence(serial).removesuffix(".")
        return Speech(thought, unfinished, stopped="refusal" if step.fail == "refusal" else "max_tokens")
    if prompt and (calls := _calls(script, step, turns_played(prompt), options, tools, serial)):
        return Speech(thought, given or (sentence(serial) if step.text and step.calls else ""), calls)
    if options.output_schema and not given:
        return Speech(thought, json_text(example(options.output_schema, serial)))
    return Speech(thought, given or script.text or sentence(serial))


def _calls(
    script: Script, step: Step, played: int, options: RequestOptions, tools: list[Tool], serial: int
) -> tuple[ToolCall, ...]:
    is_due = bool(step.calls) or (played < script.tool_turns and not step.text)
    if options.tool_use == "none" or (options.tool_use == "auto" and not is_due):
        return ()
    arguments = script.tools if isinstance(script.tools, dict) else dict.fromkeys(script.tools)
    runnable = [tool.name for tool in tools if tool.is_runnable]
    chosen = [name for name in arguments if _find(tools, name)] if arguments else runnable[:1]
    wanted: list[tuple[str, Arguments]]
    if options.forced_tool:
        wanted = [(options.forced_tool, arguments.get(options.forced_tool))]
    elif isinstance(step.calls, list) and step.calls:
        wanted = [(call.name, call.arguments) for call in step.calls]
    elif is_due and chosen:
        count = script.parallel_calls if options.parallel else 1
        start = played * count % len(chosen)
        wanted = [(name, arguments.get(name)) for name in islice(cycle(chosen), start, start + count)]
    else:
        # Frameworks that insist on a call list the tool that takes the final answer last.
        last = runnable[-1:] if options.tool_use == "any" else []
        is_harmless = not script.named_only or all(name in arguments or _FINAL_ANSWER.fullmatch(name) for name in last)
        wanted = [(name, arguments.get(name)) for name in last if is_harmless]
    turn = played + 1 if is_due else 0
    return tuple(
        _call(f"toolu_turn{turn}_{serial}_{n}", _find(tools, name) or Tool(name), given, serial + n)
        for n, (name, given) in enumerate(wanted)
    )


def _find(tools: list[Tool], name: str) -> Tool | None:
    return next((tool for tool in tools if tool.is_named(name)), None)


def _call(id: str, tool: Tool, given: Arguments, serial: int) -> ToolCall:
    if tool.takes_text:
        text = example({}, serial) if given is None else given
        return ToolCall(id, tool, {"input": text if isinstance(text, str) else json_text(text)})
    arguments = example(tool.schema, serial) if given is None else given
    return ToolCall(id, tool, arguments if isinstance(arguments, dict) else {})


def turns_played(prompt: Prompt) -> int:
    """Tool turns since the model last answered in words."""
    turns = 0
    for role, segments in groupby(reversed(prompt.segments), key=lambda segment: segment.role):
        if role != "assistant":
            continue
        blocks = [block for segment in segments for block in segment.blocks]
        ids = [block.ref or "" for block in blocks if block.kind == "tool_use"]
        # Some agents send the model's calls back as text, ids and all.
        if ours := _CALL_ID.search(ids[0] if ids else " ".join(block.text or "" for block in blocks)):
            return turns + int(ours[1])
        if not ids:
            break
        turns += 1
    return turns


def _signature(serial: int) -> str:
    return b64encode(f"signed by the fake provider, answer {serial}".encode()).decode()
