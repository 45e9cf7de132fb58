"""What production will put an application through, as data. The names are public: they are test ids and options.

The idle plugin never imports this package. `plugin/scenario_playing.py` plays a scenario to a function, and
`cli/scenarios.py` to a command.
"""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ..provider.script import Failure, Script, Step
from ..rules import Mode

MODE = Mode(sizes=False, in_scenario=True)


class Scenario(Struct, frozen=True, kw_only=True):
    name: str
    about: str
    requests: int = 3
    """Questions are asked until each conversation has sent this many."""
    conversations: int = 1
    differ_in: Literal["user", "process", "model"] = "user"
    """What sets its conversations apart."""
    pause: float = 0
    """Seconds between questions."""
    tool_turns: int = 0
    """For each question."""
    parallel_calls: int = 1
    thinking: bool = False
    failure: Failure | None = None
    after: int = 3
    """How many requests are answered before the failure."""
    needs_tools: bool = False
    needs_length: bool = False
    may_give_up: bool = True
    """An application that cannot get through it has no fault of caching for that."""

    def script(self, own: Script, *, has_tools: bool, asks_questions: bool) -> Script:
        """`own` is the user's, whose tools, words and rules stay.

        Where the kit cannot ask questions, as of a command, tool rounds make the conversation as long as it must be.
        """
        # Conversations of one request each would be told, wrongly, that what they write is never read.
        compares_commands = not asks_questions and (self.conversations > 1 or self.differ_in != "user")
        tool_turns = max(self.tool_turns, compares_commands) if has_tools else 0
        is_stretched = has_tools and not asks_questions and bool(self.needs_length or self.failure)
        steps: list[Step | Failure] = []
        if self.failure:
            steps = [Step(calls=is_stretched, times=self.after), self.failure]
        if is_stretched:
            steps.append(Step(calls=True, times=self.requests - (self.after if self.failure else 0)))
        return replace(
            own,
            tool_turns=tool_turns,
            parallel_calls=self.parallel_calls,
            thinking=self.thinking,
            named_only=bool(own.tools) or not has_tools,
            steps=steps,
            latency=0,
        )


def _failure(name: Failure, about: str, *, after: int = 3, requests: int = 18) -> Scenario:
    """The scenario is so long that one loss is under a tenth of the turns, and a lasting loss is over a tenth."""
    return Scenario(name=name, about=about, failure=name, after=after, requests=requests, tool_turns=1)


# Plainest first, so that a cause is shown with the scenario that is easiest to understand.
_ALL = (
    Scenario(name="chat", about="a chat, with time passing over the hour", requests=9, pause=270, may_give_up=False),
    Scenario(
        name="tools", about="six rounds of tool calls", requests=14, tool_turns=6, needs_tools=True, may_give_up=False
    ),
    Scenario(
        name="parallel", about="25 tool calls at once", requests=6, tool_turns=2, parallel_calls=25, needs_tools=True
    ),
    Scenario(name="thinking", about="answers that begin with signed thinking", requests=9, tool_turns=2, thinking=True),
    Scenario(name="long", about="sixty requests in one conversation", requests=60, tool_turns=1, needs_length=True),
    Scenario(name="users", about="four users, one after another", requests=2, conversations=4, may_give_up=False),
    Scenario(name="restart", about="a new process, with another hash seed", requests=2, differ_in="process"),
    _failure("overload", "the provider is overloaded once"),
    _failure("outage", "an overload that the SDK's own retries do not get past"),
    _failure("cut-stream", "the connection drops part-way through an answer"),
    _failure("refusal", "the model refuses to go on with an answer"),
    _failure("max-tokens", "an answer stops at max_tokens"),
    _failure("too-long", "a prompt is refused as too long, until a shorter one comes", after=12, requests=30),
    Scenario(name="models", about="each current Claude model", differ_in="model"),
)
SCENARIOS = {scenario.name: scenario for scenario in _ALL}
