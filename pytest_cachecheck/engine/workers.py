"""Spreads many recordings over the machine's cores, and gives the results in the order that one core would.

A worker is a fresh interpreter that takes pickles on its standard input. `ProcessPoolExecutor` cannot replace that:
it either forks a process that may have threads, or runs the caller's main script again; its workers outlive a parent
that is killed; and before Python 3.14 it has no way to end a busy worker, so Ctrl-C could wait for a whole log.
"""

import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import IO, Any, TypeAlias, TypeVar

from ..readers.damage import YAML_SUFFIXES
from ..readers.limits import MB
from ..readers.sources import Source
from .file_groups import FileGroup, Progress

T = TypeVar("T")
Job: TypeAlias = Callable[[FileGroup, Progress | None], T]

# Work is weighed in the bytes of a plain log that take as long to check.
_FOR_A_FILE = MB // 16
_SLOW_FORMAT_FACTOR = 8
_WORTH_A_WORKER = 48 * MB
_BATCH = 8 * MB
_MOST_WORKERS = 16
"""A container may show all of its host's cores, and have the memory for few."""
_REQUESTS_A_MESSAGE = 500
_START = f"import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); from {__name__} import serve; serve()"


def run_each(
    job: Job[T], groups: list[FileGroup], progress: Progress | None, *, spread: bool
) -> Iterator[tuple[T, FileGroup]]:
    """`job` of each group, with the group as its reading left it. With `spread` the job and its result must pickle."""
    weights = [sum(map(_weight, group.sources)) for group in groups] if spread and len(groups) > 1 else []
    workers = min(_cores(), 1 + (sum(weights) - max(weights)) // _WORTH_A_WORKER, len(groups)) if weights else 1
    if workers > 1 and not any(source.is_stream for group in groups for source in group.sources):
        yield from _in_workers(job, list(_batches(groups, weights)), min(workers, _MOST_WORKERS), progress)
    else:
        yield from ((job(group, progress), group) for group in groups)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _weight(source: Source) -> int:
    is_slow = source.suffix in YAML_SUFFIXES or source.name.endswith(".gz")
    return _FOR_A_FILE + source.size * (_SLOW_FORMAT_FACTOR if is_slow else 1)


def _batches(groups: list[FileGroup], weights: list[int]) -> Iterator[list[FileGroup]]:
    start = load = 0
    for index, weight in enumerate(weights):
        if load and load + weight > _BATCH:
            yield groups[start:index]
            start, load = index, 0
        load += weight
    yield groups[start:]


def _in_workers(
    job: Job[T], batches: list[list[FileGroup]], count: int, progress: Progress | None
) -> Iterator[tuple[T, FileGroup]]:
    import subprocess
    from concurrent.futures import ThreadPoolExecutor
    from queue import SimpleQueue

    from ..processes import ProcessTree

    idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()

    def delegate(batch: list[FileGroup]) -> list[tuple[T, FileGroup]] | None:
        worker = idle.get()
        try:
            _send((job, batch), worker.stdin)
            return _receive(worker.stdout, progress)
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        finally:
            idle.put(worker)

    with ExitStack() as running:
        pipes, threads = running.enter_context(ExitStack()), ThreadPoolExecutor(count)
        running.callback(threads.shutdown, cancel_futures=True)  # after the workers' end, which frees the threads
        for _ in range(count):
            argv = sys.executable, "-P", "-c", _START
            tree = ProcessTree(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
            running.callback(tree.kill)
            pipes.callback(_close_pipes, tree.process)
            _send(sys.path, tree.process.stdin)
            idle.put(tree.process)
        for batch, results in zip(batches, threads.map(delegate, batches), strict=True):
            # What a worker died of is met again here, where it is reported as it would have been without workers.
            yield from ((job(group, progress), group) for group in batch) if results is None else results


def _close_pipes(worker: AbstractContextManager[object]) -> None:
    with suppress(BrokenPipeError), worker:
        pass


def _send(message: object, pipe: IO[bytes] | None) -> None:
    assert pipe
    pickle.dump(message, pipe)
    pipe.flush()


def _receive(pipe: IO[bytes] | None, progress: Progress | None) -> list[Any]:
    assert pipe
    while isinstance(message := pickle.load(pipe), int):
        if progress:
            progress(message)
    return list(message)


def serve() -> None:
    """A worker's main loop. For each batch it sends counts of requests, and then the list of results."""
    untold = 0

    def count(requests: int) -> None:
        nonlocal untold
        untold += requests
        if untold >= _REQUESTS_A_MESSAGE:
            _send(untold, sys.stdout.buffer)
            untold = 0

    while True:
        job, batch = pickle.load(sys.stdin.buffer)
        _send([(job(group, count), group) for group in batch], sys.stdout.buffer)
