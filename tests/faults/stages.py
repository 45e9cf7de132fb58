"""Healthy traffic to start from, the circumstances that a scenario is played in, and the verdict that it must get."""

from collections.abc import Callable
from copy import deepcopy
from functools import cache
from typing import NamedTuple

import pytest

from tests import traffic
from tests.faults import wires
from tests.traffic import assistant, call, judge, marked, request, result, text, thinking, user

prose = cache(traffic.prose)


def image(seed):
    data = "iVBORw0KGgo" + prose(seed).replace(" ", "")[:201]
    return {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}


def tool(name, **fields):
    properties = {"berth": {"type": "string"}, "tide": {"enum": ["ebb", "flood", "slack"]}}
    schema = {"type": "object", "properties": properties, "required": ["berth", "tide"]}
    return traffic.tool(name, input_schema=schema, **fields)


def mark(items, index=-1, ttl=None):
    items[index] = marked(items[index], ttl)


def final(body):
    return body["messages"][-1]["content"]


def cached(body, ttl=None):
    """What a correct builder does: one marker ends the system prompt and one ends the conversation."""
    if "system" in body:
        mark(body["system"], ttl=ttl)
    mark(final(body), ttl=ttl)
    return body


def all_cached(bodies):
    return [cached(body) for body in bodies]


def continued(body, *messages, **fields):
    return deepcopy(body | fields | {"messages": [*body["messages"], *messages]})


def blocks_of(body, kind):
    return [block for message in body["messages"] for block in message["content"] if block["type"] == kind]


def _shorthand(content):
    is_plain = len(content) == 1 and isinstance(content, list) and content[0].keys() == {"type", "text"}
    return content[0]["text"] if is_plain else content


class Stage(NamedTuple):
    wire: wires.Wire = wires.api
    turns: int = 5
    tiny: bool = False
    """Prompts of a unit test's size, judged as inside pytest: without minimum sizes."""
    strings: bool = False
    """A lone unmarked text block is sent as a string."""
    crowded: bool = False
    """Other conversations take turns with the one under test."""

    def __str__(self):
        flags = [flag for flag in ("tiny", "strings", "crowded") if getattr(self, flag)]
        return "-".join([self.wire.__name__, str(self.turns), *flags])

    def words(self, seed, characters=500):
        return prose(seed, max(40, characters // 100) if self.tiny else characters)

    def opening(self, app="harbour"):
        tools = [tool(name) for name in ("look_up", f"{app}_book", f"{app}_cancel")]
        return {"tools": tools, "system": [text(self.words(f"{app} rules", 12_000))]}

    def ask(self, *messages, app="harbour", **fields):
        return deepcopy(request(*messages, **self.opening(app) | fields))

    def grow(self, seed, step, **fields):
        """Unmarked requests, each with the messages of one more `step`."""
        history = [user(self.words(f"{seed} task"))]
        bodies = [self.ask(*history, **fields)]
        for turn in range(1, self.turns):
            history += step(f"{seed}{turn}", turn)
            bodies.append(self.ask(*history, **fields))
        return bodies

    def exchange(self, key, _turn=0):
        return [assistant(self.words(f"{key} answer")), user(self.words(f"{key} question"))]

    def tool_round(self, key, _turn=0):
        use = call(f"toolu_{key}", berth=key, tide="ebb")
        return [assistant(self.words(f"{key} plan", 80), use), user(result(use["id"], self.words(f"{key} found", 900)))]

    def reasoned_round(self, key, turn):
        """Two tool rounds, then an answer and a new question, all with thinking."""
        reply, following = self.tool_round(key) if turn % 3 else self.exchange(key)
        return [assistant(thinking(self.words(f"{key} thought")), *reply["content"]), following]

    def chat(self, seed="ada", **fields):
        return self.grow(seed, self.exchange, **fields)

    def terse_chat(self, seed="ada", **fields):
        bodies = self.grow(seed, lambda key, _: [assistant(f"Done, and filed as {key}."), user("Next")], **fields)
        return [body | {"messages": [user(f"Hi {seed}"), *body["messages"][1:]]} for body in bodies]

    def agent(self, seed="ada", **fields):
        return self.grow(seed, self.tool_round, **fields)

    def reasoner(self, seed="ada", **fields):
        budget = {"max_tokens": 8000, "thinking": {"type": "enabled", "budget_tokens": 2000}}
        return self.grow(seed, self.reasoned_round, **budget | fields)

    def send(self, body):
        if self.strings:
            messages = [message | {"content": _shorthand(message["content"])} for message in body["messages"]]
            system = {"system": _shorthand(body["system"])} if "system" in body else {}
            body = body | system | {"messages": messages}
        return self.wire(body)

    def judge(self, bodies):
        report = judge(*(self.send(body).entry() for body in bodies), sizes=not self.tiny)
        assert not report.problems
        assert len(report.requests) == len(bodies)
        return report


STAGES = [
    Stage(wires.api),
    Stage(wires.api, turns=20, strings=True),
    Stage(wires.api, crowded=True),
    Stage(wires.bare_messages, turns=2),
    Stage(wires.bare_messages, tiny=True, strings=True),
    Stage(wires.vertex, turns=2, tiny=True),
    Stage(wires.invoke, strings=True),
    Stage(wires.converse, crowded=True),
    Stage(wires.bare_converse, turns=3, tiny=True),
    Stage(wires.chat, strings=True, crowded=True),
    Stage(wires.bare_chat, turns=3),
    Stage(wires.responses, strings=True, crowded=True),
]


def interleave(*conversations):
    longest = max(map(len, conversations))
    return [bodies[turn] for turn in range(longest) for bodies in conversations if turn < len(bodies)]


def summary(report):
    return [
        f"{f.severity} {f.rule} at request {f.request} {f.pointer} ({f.cause}): {f.message}" for f in report.findings
    ]


def assert_quiet(report):
    assert not report.problems
    assert report.requests
    assert not report.findings, summary(report)


def assert_one(report, rule, severity="error", at="", cause=None):
    """The finding, which must be the only one. A `severity` of None is for where the documents leave it open."""
    assert not report.problems
    assert [finding.rule for finding in report.findings] == [rule], summary(report)
    [finding] = report.findings
    assert finding.severity == (severity or finding.severity), summary(report)
    assert f"{finding.pointer}/".startswith(f"{at}/"), summary(report)
    assert finding.cause == (cause or finding.cause), summary(report)
    return finding


def untouched(body, turn):
    return cached(body)


class Fault(NamedTuple):
    """A faulty builder, the healthy one nearest to it, and the single finding that tells them apart."""

    build: Callable[[dict, int], object]
    """Edits and marks the request of one turn, in place."""
    rule: str
    at: str = ""
    """A pointer into the Messages body of turn `first`. The finding points there, or deeper."""
    cause: str | None = None
    severity: str | None = "error"
    first: int = 1
    """The first turn that suffers."""
    needs: int = 0
    """How many requests it takes to be sure, if more than up to `first`."""
    twin: Callable[[dict, int], object] = untouched
    base: Callable[..., list[dict]] = Stage.chat
    on: tuple[wires.Wire, ...] = wires.EVERY
    large: bool = False
    once: bool = False
    """It happens on one turn. Where that is a tiny one, or one of many, only an assertion is sure to fail for it."""

    def conversation(self, stage, build, seed="ada"):
        # A tiny loss has to recur to matter.
        least = max(self.first + 1, self.needs) + 2 * stage.tiny
        bodies = self.base(stage._replace(turns=max(stage.turns, least)), seed)
        for turn, body in enumerate(bodies):
            build(body, turn)
        return bodies

    def play(self, stage, build):
        """The conversation under test, and all of the traffic."""
        own = self.conversation(stage, build)
        if not stage.crowded:
            return own, own
        stranger = [cached(body) for body in stage.agent("cy", app="orchard")]
        return own, interleave(self.conversation(stage, self.twin, "bo"), own, stranger)

    def assert_caught(self, stage):
        own, everything = self.play(stage, self.build)
        if self.once and (stage.tiny or len(everything) > 10):
            report = stage.judge(everything)
            assert {it.rule for it in report.findings} <= {self.rule}
            assert not (stage.tiny and report.errors)
            report = judge(
                *(stage.send(body).entry() for body in everything),
                sizes=False,
                demands_marker=True,
                demands_prefix=True,
                one_test=True,
            )
            return assert_one(report, self.rule, self.severity)
        numbers = [number for number, body in enumerate(everything) if any(body is mine for mine in own)]
        place = stage.send(own[self.first]).place(self.at)
        finding = assert_one(stage.judge(everything), self.rule, self.severity, place, self.cause)
        # Two tiny turns that differ could be strangers', so it may take a third.
        assert finding.request in numbers[self.first : self.first + 1 + stage.tiny], finding
        assert set(finding.also) <= set(numbers)
        return finding

    def assert_twin_is_quiet(self, stage):
        assert_quiet(stage.judge(self.play(stage, self.twin)[1]))


class Faults(list):
    """A file's faults. Calling it decorates a faulty builder with the rest of its Fault."""

    def __call__(self, *verdict, **details):
        return lambda build: self.append(Fault(build, *verdict, **details))

    def on_every_stage(self):
        cases = [
            pytest.param(fault, stage, id=f"{fault.build.__name__}-{stage}")
            for fault in self
            for stage in STAGES
            if stage.wire in fault.on and not (fault.large and stage.tiny)
        ]
        return pytest.mark.parametrize(("fault", "stage"), cases)


class Oddities(list):
    """A file's healthy scenarios. Calling it decorates a function from a stage to its requests."""

    def __call__(self, on=wires.EVERY):
        return lambda scenario: self.append((scenario, on))

    def on_every_stage(self):
        # A scenario brings its own crowd, and needs a few turns to be odd in.
        stages = dict.fromkeys(stage._replace(turns=min(stage.turns, 8) + 2, crowded=False) for stage in STAGES)
        cases = [
            pytest.param(scenario, stage, id=f"{scenario.__name__}-{stage}")
            for scenario, on in self
            for stage in stages
            if stage.wire in on
        ]
        return pytest.mark.parametrize(("scenario", "stage"), cases)
