"""Generated conversations, for the `hypothesis` extra: strategies, and one call that runs them through a builder.

Everything drawn is a request that the provider would take, apart from malformed raw blocks and blank text.
"""

import json
from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import count
from operator import add
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from .builders import Builder, Declared, Target, open_builder
from .builders.raw import RawType
from .config import Settings
from .conformance.cases import REQUIRED_FIELDS, Case, save
from .conformance.report import as_error, described, own_location
from .conformance.suite import CaseResult, SuiteOptions, ignoring, never_given, run_case
from .dialects.translation import media_block, text_block
from .engine.project import current_settings
from .jsonio import Json

try:
    import hypothesis
    from hypothesis import strategies as st
    from hypothesis.errors import Flaky, NoSuchExample
except ImportError as error:
    raise ImportError("generated conversations need Hypothesis: install pytest-cachecheck[hypothesis]") from error

__all__ = ["assert_conforms_on_generated", "conversations", "requests", "texts", "tool_inputs"]

_MOST_HANGS = 5
_MOST_SHRINKS = 1000
_PHASES = (hypothesis.Phase.generate, hypothesis.Phase.shrink)

_TOOLS = ("find", "book", "quote")
_PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC"
_IMAGE = media_block("image", "image/png", _PIXEL)
_MALFORMED = ("<<not json>>", "", "null", "4711", '{"type":"text","text":"Half a blo')
_KEYS = ("zone", "code", "cache_control", "type", "é")


@cache
def texts() -> st.SearchStrategy[str]:
    """Text that is not blank, with the whitespace, quotes and non-ASCII that builders get wrong."""
    edge = st.sampled_from(["", " ", "\n", "\t ", '"}', "\\", "<&>", "é包📦", "\u2028"])
    return st.tuples(edge, st.sampled_from("xyz"), edge).map("".join)


@cache
def tool_inputs() -> st.SearchStrategy[Json]:
    """Objects with keys in any order, integers of up to 64 bits, and keys that a marker also has."""
    integers = st.integers(-(2**63), 2**63 - 1) | st.just(2**53 + 1)
    leaves = st.one_of(st.none(), st.booleans(), integers, texts())
    keys = st.sampled_from(_KEYS)
    values = st.one_of(leaves, st.lists(leaves, max_size=2), st.dictionaries(keys, leaves, max_size=2))
    return st.dictionaries(keys, values, max_size=3)


def requests(*, raw: bool = True, markers: bool = True) -> st.SearchStrategy[Json]:
    """One request with some history, as a builder takes it."""
    return conversations(raw=raw, markers=markers).map(lambda case: json.loads(json.dumps([*case.requests()][-1])))


@st.composite
def conversations(draw: st.DrawFn, *, raw: bool = True, markers: bool = True, max_turns: int = 5) -> Case:
    """A case, whose `requests()` yields each turn. `raw` allows raw blocks, and `markers` the caller's own markers."""
    prose = texts().map(str.strip)
    system = draw(st.none() | prose | st.lists(prose.map(text_block), min_size=1, max_size=5))
    tools = [_tool(name) for name in _TOOLS[: draw(st.integers(1, len(_TOOLS)))]]
    opening = draw(_questions())
    turns = draw(st.lists(_turns(), max_size=max_turns - 1))
    messages = [_finished(opening, 0, raw, markers)]
    return Case(
        name="generated",
        request=REQUIRED_FIELDS | ({"system": system} if system else {}) | {"tools": tools, "messages": messages},
        turns=[[_finished(draft, number, raw, markers) for draft in turn] for number, turn in enumerate(turns, 1)],
    )


class _Draft(NamedTuple):
    """A message that does not depend on its place, so that shrinking can remove any turn."""

    role: str
    content: str | list[Json]
    marked: bool
    raw: bool
    malformed: str | None


def _drafts(role: str, content: st.SearchStrategy[Any]) -> st.SearchStrategy[_Draft]:
    malformed = st.sampled_from([*[None] * 10, *_MALFORMED])
    return st.builds(_Draft, st.just(role), content, st.booleans(), st.booleans(), malformed)


@cache
def _questions() -> st.SearchStrategy[_Draft]:
    ending = st.sampled_from([[], [], [], [_IMAGE], [text_block("")]])
    blocks = st.builds(add, st.lists(texts().map(text_block), min_size=1, max_size=3), ending)
    return _drafts("user", texts() | blocks)


@st.composite
def _turns(draw: st.DrawFn) -> list[_Draft]:
    """A reply and what follows it: few enough blocks to stay in the lookback window."""
    reply: list[Json] = [{"type": "thinking", "thinking": text} for text in draw(st.lists(texts(), max_size=1))]
    calls = draw(st.lists(st.tuples(tool_inputs(), texts()), max_size=3))
    reply += [text_block(text) for text in draw(st.lists(texts(), min_size=0 if calls else 1, max_size=1))]
    reply += [{"type": "tool_use", "name": _TOOLS[0], "input": arguments} for arguments, _ in calls]
    results = [{"type": "tool_result", "content": result} for _, result in calls]
    return [
        draw(_drafts("assistant", st.just(reply))),
        draw(_drafts("user", st.just(results)) if calls else _questions()),
    ]


def _finished(draft: _Draft, turn: int, raw: bool, markers: bool) -> Json:
    if isinstance(draft.content, str):
        return {"role": draft.role, "content": draft.content}
    blocks: list[Any] = [dict(block) for block in draft.content]
    ids = (f"toolu_{turn}_{number}" for number in count())
    for block in blocks:
        if block["type"] == "thinking":
            block["signature"] = b64encode(b"signature %d" % turn).decode()
        elif block["type"] in ("tool_use", "tool_result"):
            block["id" if block["type"] == "tool_use" else "tool_use_id"] = next(ids)
    ends_blank = blocks[-1].get("text") == ""
    if markers and draft.marked and not ends_blank:
        blocks[-1]["cache_control"] = {"type": "ephemeral"}
    if raw and draft.raw:
        blocks = [json.dumps(block, ensure_ascii=False) for block in blocks]
        if draft.malformed is not None and len(blocks) > 1 and not ends_blank:
            blocks.insert(-1, draft.malformed)
    return {"role": draft.role, "content": blocks}


def _tool(name: str) -> Json:
    return {"name": name, "description": f"The {name} tool.", "input_schema": {"type": "object", "properties": {}}}


def assert_conforms_on_generated(
    builder: Target,
    *,
    raw: RawType = str,
    never: str | Iterable[str] = (),
    takes: str | Iterable[str] | None = None,
    input: str | None = None,
    ignore: str | Iterable[str] = (),
    cases: st.SearchStrategy[Case] | None = None,
    max_examples: int = 100,
    save_in: str | PathLike[str] = "cachecheck-cases",
    timeout: float | None = None,
) -> None:
    """Run generated conversations through a builder. A failure is shrunk, and saved in `save_in` as a case file.

    Every run tries the same conversations. `cases` replaces the default strategy, `conversations()`.
    The other arguments are those of `cache_case.assert_conforms`.
    """
    __tracebackhide__ = True
    settings = ignoring(current_settings(), ignore)
    options = SuiteOptions(never=never_given(never, takes_raw=raw is not None))
    ruled_out = options.ruled_out(settings)
    with open_builder(Declared(builder, takes, input), raw=raw, timeout=timeout) as opened:
        takes_raw = "raw" not in ruled_out and opened.interface.input == "messages"
        search = Search(opened, settings, options, max_examples)
        search.run(conversations(raw=takes_raw, markers="caller-markers" not in ruled_out) if cases is None else cases)

    if failure := search.failure:
        saved = save(failure.case, Path(save_in))
        findings = described(replace(failure, case=saved), own_location(opened.source, (saved.file, None)), rerun="")
        hint = f"saved as {saved.file}; list its folder as `cases` in [tool.cachecheck] to run it with the suite"
        raise as_error(findings, hint)
    if not search.judged:
        raise AssertionError("nothing was checked: the builder supports none of the generated conversations")


class _SmallEnough(BaseException):
    """Ends a shrink that would take minutes. Hypothesis would take an Exception for another failure."""


class Search:
    def __init__(self, builder: Builder, settings: Settings, options: SuiteOptions, max_examples: int) -> None:
        self._builder = builder
        self._settings = settings
        self._options = options
        self._max_examples = max_examples
        self.failure: CaseResult | None = None
        self.judged = 0

    def run(self, cases: st.SearchStrategy[Case]) -> None:
        repeatable = hypothesis.settings(
            max_examples=self._max_examples, derandomize=True, database=None, deadline=None, phases=_PHASES
        )
        # A builder that fails only now and then has still failed, so its last failure stands.
        with suppress(NoSuchExample, Flaky, _SmallEnough):
            hypothesis.find(cases, self._fails, settings=repeatable)

    def _fails(self, case: Case) -> bool:
        is_slow = self._builder.timeout.hangs >= _MOST_HANGS or self.judged >= self._max_examples + _MOST_SHRINKS
        if self.failure and is_slow:
            raise _SmallEnough
        result = run_case(case, self._builder, self._settings, self._options)
        self.judged += result.outcome != "skipped"
        if result.failed:
            self.failure = result
        return result.failed
