"""The user's `start` function, and the conversations that it begins."""

import asyncio
import inspect
import re
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import count
from uuid import uuid4

from ..builders.deadline import Overdue, call_within
from ..errors import InputError
from ..facts import FACTS
from ..provider.examples import sentence

USUAL_MODEL = "claude-sonnet-4-6"
_SECONDS_FOR_A_QUESTION = 600
_FIRST_QUESTION = 1001
"""So that no question has the words of an answer."""
_CLAUDE = re.compile(r"claude-[\w.:@-]+")


class Application:
    def __init__(self, start: Callable[..., object]) -> None:
        """Raises InputError."""
        if not callable(start):
            raise InputError("`start` must be a function that begins a conversation, such as `lambda: Agent().ask`")
        self._start = start
        self._parameters = inspect.signature(start).parameters
        self._numbers = count(_FIRST_QUESTION)
        try:
            inspect.signature(start).bind(**self._arguments(USUAL_MODEL))
        except TypeError as error:
            raise InputError(
                f"`start` is given only `user` and `model`, and returns the function that takes a question: {error}"
            ) from None

    def models(self) -> list[str]:
        """The current models, behind the prefix of the default for `model`. Empty if `start` takes no Claude model."""
        if "model" not in self._parameters:
            return []
        if not isinstance(default := self._parameters["model"].default, str):
            return FACTS.current_models
        return [_CLAUDE.sub(model, default) for model in FACTS.current_models if _CLAUDE.search(default)]

    @contextmanager
    def conversation(self, model: str | None = None) -> Iterator[Callable[[], None]]:
        """Gives the function that asks its next question. A `start` that yields is resumed at the end."""
        ask = _finished(partial(self._start, **self._arguments(model)))
        with ExitStack() as ending:
            if isinstance(ask, AsyncGenerator):
                held = _HeldOpen(ask)
                ask = _finished(held.open)
                ending.callback(_finished, held.close)
            elif isinstance(ask, Generator):
                ending.callback(_finished, partial(list, ask))
                ask = _finished(partial(next, ask, None))
            if not callable(ask):
                raise InputError(f"`start` must return the function that takes a question, not {type(ask).__name__}")
            yield partial(self._ask, ask)

    def _arguments(self, model: str | None) -> dict[str, str]:
        arguments = {"user": str(uuid4())} if "user" in self._parameters else {}
        if (parameter := self._parameters.get("model")) and (model or parameter.default is parameter.empty):
            arguments["model"] = model or USUAL_MODEL
        return arguments

    def _ask(self, ask: Callable[[str], object]) -> None:
        answer = _finished(partial(ask, f"Please look into this for me. {sentence(next(self._numbers), 24)}"))
        # An answer that is streamed sends nothing until it is read.
        if isinstance(answer, AsyncIterator):
            _finished(partial(_read, answer))
        elif isinstance(answer, Iterator):
            _finished(partial(list, answer))


class _HeldOpen:
    """Runs an async `start` that yields in one task, since a task group must be left by the task that entered it."""

    def __init__(self, start: AsyncIterator[object]) -> None:
        self._start = start
        self._is_over = asyncio.Event()

    async def open(self) -> object:
        """Gives what `start` yields, or raises what it raises."""
        yielded = asyncio.get_running_loop().create_future()
        self._task = asyncio.create_task(self._run(yielded))
        await asyncio.wait([yielded, self._task], return_when=asyncio.FIRST_COMPLETED)
        return await (yielded if yielded.done() else self._task)

    async def close(self) -> None:
        self._is_over.set()
        await self._task

    async def _run(self, yielded: asyncio.Future[object]) -> None:
        yielded.set_result(await anext(self._start, None))
        await self._is_over.wait()
        await _read(self._start)


async def _read(pieces: AsyncIterator[object]) -> None:
    async for _ in pieces:
        pass


def _finished(call: Callable[[], object]) -> object:
    try:
        return call_within(call, _SECONDS_FOR_A_QUESTION)
    except Overdue:
        raise InputError(f"the application did not answer within {_SECONDS_FOR_A_QUESTION} seconds") from None
