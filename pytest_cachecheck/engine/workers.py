"""Spreads many recordings over the machine's cores, and gives the results in the order that one core would.

A worker is a fresh interpreter that takes pickles on its standard input. `multiprocessing` would either fork a
process that may have threads, or run the caller's main script again; and its workers outlive a parent that is killed.
"""

import os
import pickle
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import partial
from typing import IO, Any, TypeAlias, TypeVar

from ..readers import Source, noting_ids, without_overlaps
from ..readers.damage import YAML_SUFFIXES
from ..readers.limits import MB

T = TypeVar("T")
Progress: TypeAlias = Callable[[int], None]
"""Is told how many more requests have been read."""
Job: TypeAlias = Callable[[list[Source], Progress | None], T]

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
    job: Job[T], groups: list[list[Source]], progress: Progress | None, *, spread: bool
) -> Generator[T, None, None]:
    """`job` of each group, with each response in only one. With `spread` it must pickle, as must its result."""
    if len(groups) < 2:
        yield from _run_each(job, groups, progress, spread)
        return
    results, noted = zip(*_run_each(partial(_noting_ids, job), groups, progress, spread), strict=True)
    again = without_overlaps(list(noted))
    redone = dict(zip(again, _run_each(job, list(again.values()), None, spread), strict=True))
    yield from (redone.get(position, result) for position, result in enumerate(results))


def _noting_ids(job: Job[T], group: list[Source], progress: Progress | None) -> tuple[T, list[Source]]:
    group = noting_ids(group)
    return job(group, progress), group


def _run_each(job: Job[T], groups: list[list[Source]], progress: Progress | None, spread: bool) -> Iterator[T]:
    weights = _weights(groups) if spread and len(groups) > 1 else None
    workers = min(_cores(), 1 + (sum(weights) - max(weights)) // _WORTH_A_WORKER, len(groups)) if weights else 1
    if weights and workers > 1:
        yield from _in_workers(job, list(_batches(groups, weights)), min(workers, _MOST_WORKERS), progress)
    else:
        yield from (job(group, progress) for group in groups)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _weights(groups: list[list[Source]]) -> list[int] | None:
    """None if only this process can read some source."""
    if any(source.is_stream for group in groups for source in group):
        return None
    return [sum(map(_weight, group)) for group in groups]


def _weight(source: Source) -> int:
    is_slow = source.suffix in YAML_SUFFIXES or source.name.endswith(".gz")
    return _FOR_A_FILE + source.size * (_SLOW_FORMAT_FACTOR if is_slow else 1)


def _batches(groups: list[list[Source]], weights: list[int]) -> Iterator[list[list[Source]]]:
    start = load = 0
    for index, weight in enumerate(weights):
        if load and load + weight > _BATCH:
            yield groups[start:index]
            start, load = index, 0
        load += weight
    yield groups[start:]


def _in_workers(job: Job[T], batches: list[list[list[Source]]], count: int, progress: Progress | None) -> Iterator[T]:
    import subprocess
    from concurrent.futures import ThreadPoolExecutor
    from queue import SimpleQueue

    from ..processes import ProcessTree

    idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()

    def delegate(batch: list[list[Source]]) -> list[T] | None:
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
            yield from (job(group, progress) for group in batch) if results is None else results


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
    """A worker's life: for each batch it sends counts of requests, and then the list of results."""
    untold = 0

    def count(requests: int) -> None:
        nonlocal untold
        untold += requests
        if untold >= _REQUESTS_A_MESSAGE:
            _send(untold, sys.stdout.buffer)
            untold = 0

    while True:
        job, batch = pickle.load(sys.stdin.buffer)
        _send([job(group, count) for group in batch], sys.stdout.buffer)
