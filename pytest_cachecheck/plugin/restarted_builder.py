"""A builder that a test passes as a function, restarted by running that test again in a child pytest."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pytest
from msgspec.structs import asdict

from ..builders import Builder, BuilderError, BuilderInput, Built, Timeout, Unsupported
from ..builders.answers import answer_for, built_from
from ..conformance.cases import Case
from ..jsonio import Json, dumps, loads
from . import restart

_START_FACTOR = 6
_ANSWERS: pytest.StashKey[dict[tuple[str, int, int, bytes], Json]] = pytest.StashKey()
"""By test, assertion, turn and request."""


class RestartedBuilder(Builder):
    """Even the first turn is built in a child. This process has an unknown hash seed, and what other tests left."""

    def __init__(self, function: Builder, item: pytest.Item, test: str, assertion: int, cases: Sequence[Case]) -> None:
        """`assertion` tells this builder from others in the `test`. `cases` are all that will restart it."""
        super().__init__(Timeout(function.timeout.timeout * _START_FACTOR), function.interface)
        self._item = item
        self._test = test
        self._assertion = assertion
        self._cases = cases
        self._answers = item.config.stash.setdefault(_ANSWERS, {})
        self._turn = 0
        self._hash_seed = 1

    def restart(self, hash_seed: int) -> None:
        self._turn += 1
        self._hash_seed = hash_seed

    def build_within(self, call: BuilderInput, seconds: float) -> Built:
        if self._key(call.request) not in self._answers:
            # A child takes seconds to import an SDK, so it builds this turn of the other cases too.
            requests = {self._key(request): request for request in (call.request, *self._same_turn_of_each_case())}
            question = {"assertion": self._assertion, "requests": [*requests.values()], "clock": call.clock}
            try:
                answers = restart.ask_restarted(self._item, question, hash_seed=self._hash_seed, seconds=seconds)
            except restart.RestartFailed as failure:
                raise Unsupported(f"the builder cannot be restarted, since {failure}") from None
            self._answers.update(zip(requests, answers, strict=True))
        return built_from(self._answers.pop(self._key(call.request)))

    def _key(self, request: Json) -> tuple[str, int, int, bytes]:
        return self._test, self._assertion, self._turn, dumps(request)

    def _same_turn_of_each_case(self) -> Iterator[Json]:
        for case in self._cases:
            with suppress(ValueError):  # the case will be skipped
                yield from map(self.interface.given, islice(case.requests(), self._turn, self._turn + 1))


def answer_the_parent(function: Builder, item: pytest.Item, assertion: int) -> None:
    """In a child that was started for this assertion, it ends the process. Anywhere else it does nothing."""
    question = restart.question_for(item)
    if question is None or question["assertion"] != assertion:
        return
    answers = [_answer(function, BuilderInput(request, clock=question["clock"])) for request in question["requests"]]
    # Each child has a `tmp_path` of its own, which stands for a folder that a real restart keeps.
    own_folder = json.dumps(str(Path(item.config.option.basetemp).resolve()), ensure_ascii=False)[1:-1]
    restart.answer(item, loads(dumps(answers).replace(own_folder.encode(), b"/tmp/pytest")))


def _answer(function: Builder, call: BuilderInput) -> Json:
    try:
        return asdict(function.build(call))
    except (Unsupported, BuilderError) as failure:
        return answer_for(failure)
