"""What a check found. Only `Finding.quotes` and `Finding.clue` may hold prompt text."""

from collections import Counter
from typing import Literal, TypeAlias

from msgspec import Struct, field

from ..errors import InputError
from .exchange import Usage

Severity: TypeAlias = Literal["error", "warning"]
Effect: TypeAlias = Literal["rejected", "miss"]

USAGE_ONLY = "markers, since the log holds usage but no request bodies"
"""A key of `Report.not_judged`."""
_CLUE_REACH = 200


class Clue(Struct, frozen=True, gc=False):
    """What may lead to the line that wrote the text at fault. It is prompt text, and is never shown."""

    before: str = ""
    """The text just ahead of the change."""
    was: str = ""
    now: str = ""
    """The two versions from the change on. Without `was`, all of `now` is at fault."""
    may_be_data: bool = False
    """The text is a message's, so source that merely holds it may be a test's input."""
    tool: str = ""

    @classmethod
    def at(cls, position: int, was: str, now: str) -> "Clue":
        end = position + _CLUE_REACH
        return cls(now[max(position - _CLUE_REACH, 0) : position], was[position:end], now[position:end])


class Source(Struct, frozen=True):
    file: str
    line: int


class Finding(Struct, frozen=True, kw_only=True):
    rule: str = ""
    severity: Severity = "error"
    effect: Effect = "miss"
    """`rejected`: the provider answers 400. `miss`: it silently costs money."""
    reason: str | None = None
    """What broke the prefix, in the provider's words (`system_changed`, ...)."""
    file: str = ""
    line: int | None = None
    request: int = 0
    also: tuple[int, ...] = ()
    """Later requests with the same fault."""
    pointer: str = ""
    message: str
    fix: str
    fault: str = ""
    """Tells this fault from the rule's others in one file. Baselines store it, so it must never be reworded."""
    cause: str | None = None
    """The likely cause of a change: `clock`, `uuid`, `key-order`, ..."""
    character: int | None = None
    """Where the text at `pointer` first differs, from 0."""
    tokens_lost: int | None = None
    """Paid for again, over the whole run."""
    saves: float | None = None
    """The dollars that the fix takes off the bill; None without a price."""
    agent: str = ""
    """A digest that is the same for the same tools and system prompt in any file."""
    details: tuple[str, ...] = ()
    """Lines that show the fault without quoting a prompt."""
    quotes: tuple[tuple[str, str], ...] = ()
    """(label, excerpt) pairs of the user's text, for terminals only."""
    origin: str | None = None
    """`file:line` of the code that sent the request, when it was watched live."""
    source: Source | None = None
    """Where the project's own source holds the text at fault. An entry point works it out from the `clue`."""
    clue: Clue | None = None
    began: str | None = None
    """When its first request started, in ISO 8601."""

    def rank(self) -> tuple[bool, bool, float, int]:
        """For sorting: errors before warnings, and of each the refusals and then the largest loss first."""
        return (
            self.severity != "error",
            self.effect != "rejected",
            -(self.saves or 0),
            -(self.tokens_lost or 0),
        )


class Share(Struct, frozen=True, gc=False):
    """One request's part in the account, in dollars."""

    simulated: float
    """What the simulator charges for the request as it was sent."""
    necessary: float
    one_off: float
    unclaimed: float
    """What it still pays again once every fix is made, for no known cause."""


class RequestRecord(Struct, gc=False):
    file: str
    request: int
    line: int | None
    model: str
    breakpoints: int
    recorded: Usage | None
    predicted: Usage | None = None
    share: Share | None = None
    """None if its agent lost nothing, so that all of its bill was necessary; and outside `replay`."""


class Problem(Struct, frozen=True):
    """Input that could not be used."""

    message: str
    file: str | None = None
    line: int | None = None

    @classmethod
    def of(cls, error: InputError, file: str | None = None) -> "Problem":
        """`file` is for an error that names none."""
        return cls(error.message, error.file or file, error.line)


class AgentName(Struct, frozen=True, gc=False):
    """What an agent's owner would know it by. It quotes no prompt."""

    service: str
    """The log's own word for it; empty if there is none."""
    description: str

    def __str__(self) -> str:
        return self.service or self.description


class Report(Struct):
    findings: list[Finding] = field(default_factory=list)
    requests: list[RequestRecord] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    not_judged: Counter[str] = field(default_factory=Counter)
    """How many requests had something that could not be judged, by what it was."""
    files: int = 0
    passed_over: int = 0
    """Files in a folder that were not recordings."""
    other_traffic: int = 0
    """Exchanges that were not requests to a model that the kit knows how to judge."""
    ignored: int = 0
    """Findings that settings or `ignore=` turned off."""
    small_fixes: list[Finding] = field(default_factory=list)
    """Fixes that save too little to be findings. They are only rows of the account."""
    log_paths: dict[str, str] = field(default_factory=dict)
    """For each log with times, the path that was given for it."""
    agents: dict[str, AgentName] = field(default_factory=dict)
    """By `Finding.agent`. `replay` has every agent's, and `check` those of a log's findings."""

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "warning"]

    def failures(self, strict: bool = False) -> list[Finding]:
        return self.findings if strict else self.errors

    def exit_code(self, strict: bool = False) -> int:
        """0: clean. 1: a failure. 2: unusable input. 3: nothing was checked."""
        if self.problems:
            return 2
        if self.failures(strict):
            return 1
        return 0 if self.requests else 3

    def extend(self, other: "Report") -> None:
        self.findings += other.findings
        self.requests += other.requests
        self.problems += other.problems
        self.not_judged += other.not_judged
        self.files += other.files
        self.passed_over += other.passed_over
        self.other_traffic += other.other_traffic
        self.ignored += other.ignored
        self.small_fixes += other.small_fixes
        self.log_paths |= other.log_paths
        self.agents |= other.agents
