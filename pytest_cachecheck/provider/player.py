"""Decides which of a script's steps and rules a request gets, and keeps track of how much of the script was played."""

import re
from collections import Counter

from ..conversations.matching import asked_until, last_reply, prose, system_text
from ..model import Prompt
from .script import Rule, Script, Step
from .speech import turns_played
from .terms import RequestOptions, Speech, Tool

_USUAL, _WORDS, _TOO_LONG = Step(), Step(text=True), Step(fail="too-long")
_ASKS_FOR_SUMMARY = re.compile(
    r"(?i)\bsummari[sz]e\b|\b(?:create|write|produce|provide|generate|give|make)\b[^.\n]{0,60}\bsummary\b"
)
_OF_CONVERSATION = re.compile(r"(?i)\b(?:conversation|chat|history|transcript|context|session|so far|above)\b")


class Player:
    def __init__(self) -> None:
        self._most_tool_turns = 0
        self._was_called = False
        self._was_answered = False
        self._main_setup: int | None = None
        """The setup of the latest request that offered tools or continued a conversation."""
        self.load(Script())

    def load(self, script: Script) -> None:
        self.script = script
        self.turns = 0
        """How many requests this script has met, less the side calls."""
        self.failures = 0
        """How many of this script's have been played."""
        self.follow_ups = 0
        """How many requests held an earlier answer."""
        self.most_calls = 0
        """In one answer."""
        self.refused: Prompt | None = None
        """The prompt that a step refused as too long, until a shorter one comes."""
        self._steps = [Step(fail=step) if isinstance(step, str) else step for step in reversed(script.steps)]
        self._uses: Counter[int] = Counter()
        """By the identity of a step or a rule, since two may be alike."""

    def step_for(self, prompt: Prompt, options: RequestOptions, tools: list[Tool]) -> Step:
        """The step is used up only by `played`, since the request may yet be rejected."""
        if prompt.prewarm or prompt.route.counts_tokens:
            return _USUAL
        if self.refused and not _is_shorter(prompt, self.refused):
            return _TOO_LONG
        for rule in self.script.rules:
            if self._uses[id(rule)] != rule.times and _applies(rule, prompt):
                return rule
        if options.compacts or _asks_for_summary(prompt):
            return _WORDS
        if self._steps and not self._is_aside(prompt, tools) and _can_make(self._steps[-1], tools):
            return self._steps[-1]
        return _USUAL

    def played(self, step: Step, prompt: Prompt, tools: list[Tool], speech: Speech) -> None:
        is_aside = self._is_aside(prompt, tools)
        self._uses[id(step)] += 1
        self.turns += not is_aside
        self.failures += step.fail is not None
        self.follow_ups += _continues(prompt)
        self.most_calls = max(self.most_calls, len(speech.calls))
        if step.fail != "too-long" and step is not _WORDS and not is_aside:
            self.refused = None
        if self._steps and step is self._steps[-1]:
            if step.fail == "too-long":
                self.refused = prompt
            if self._uses[id(step)] == (step.times or 1):
                self._steps.pop()
        if tools or _continues(prompt):
            self._main_setup = prompt.setup
        self._most_tool_turns = max(self._most_tool_turns, self.script.tool_turns)
        self._was_answered = self._was_answered or (self._was_called and turns_played(prompt) > 0)
        self._was_called |= bool(speech.calls and (self.script.tool_turns or step.calls))

    @property
    def has_called_tools(self) -> bool:
        return self._was_called

    def shortfall(self) -> list[str]:
        """What was scripted and never happened. A loop that never ran says nothing about its caching."""
        tool_turns = max(self._most_tool_turns, self.script.tool_turns)
        if tool_turns and not self._was_called:
            return ["the script has tool turns, but no request offered a tool that it could call"]
        if tool_turns > 1 and not self._was_answered:
            return [f"the script has {tool_turns} tool turns, but no request came back with a tool's result"]
        if self._steps:
            number = len(self.script.steps) - len(self._steps) + 1
            why = "offered its tools" if isinstance(self._steps[-1].calls, list) else "came for it"
            return [f"step {number} of the script was not played to its end, since no request {why}"]
        return []

    def _is_aside(self, prompt: Prompt, tools: list[Tool]) -> bool:
        """A question of its own beside the conversation, as for a title, which must not use up a step."""
        return self._main_setup not in (None, prompt.setup) and not tools and not _continues(prompt)


def _continues(prompt: Prompt) -> bool:
    return bool(last_reply(prompt, asked_until(prompt)))


def _is_shorter(prompt: Prompt, refused: Prompt) -> bool:
    """Dropping messages counts too: a test's history is so small that the request to summarise it may outweigh it."""
    blocks, refused_blocks = (len(it.blocks) - it.messages_start for it in (prompt, refused))
    return prompt.tokens < refused.tokens or blocks < refused_blocks


def _can_make(step: Step, tools: list[Tool]) -> bool:
    calls = step.calls if isinstance(step.calls, list) else []
    return all(any(tool.is_named(call.name) for tool in tools) for call in calls)


def _applies(rule: Rule, prompt: Prompt) -> bool:
    if prompt.tokens <= (rule.over_tokens or -1) or (rule.model or "") not in prompt.route.model:
        return False
    newest = prompt.blocks[last_reply(prompt, asked_until(prompt)).stop :] if rule.contains else []
    return any((rule.contains or "") in text for text in (system_text(prompt), *map(prose, newest)))


def _asks_for_summary(prompt: Prompt) -> bool:
    """An agent that compacts its history still offers its tools, to keep the cache, and cannot go on from a call."""
    last = prompt.blocks[-1].text if len(prompt.blocks) > prompt.messages_start else None
    return bool(last and _ASKS_FOR_SUMMARY.search(last) and _OF_CONVERSATION.search(last))
