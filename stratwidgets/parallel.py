"""Run tasks on threads or through joblib, with progress and a prompt stop."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, partial
from numbers import Integral
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

import joblib
from joblib.parallel import get_active_backend

from stratwidgets._progress import progress_bar

Result = TypeVar("Result")

_TASK_SECONDS = 0.02
_LEAST_TASK_SECONDS = 0.002
_MAX_TASKS = 256


class CancelledError(Exception):
    """Nobody wants this computation's result any more."""


class Monitor:
    """Follows a computation from outside: hears of its progress, and can cancel it."""

    def __init__(
        self, report: Callable[[float], None] | None = None, parent: "Monitor | None" = None
    ) -> None:
        self.report = report
        self._parent = parent
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        self._cancelled.set()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set() or (self._parent is not None and self._parent.cancelled)

    def __reduce__(self) -> tuple[Any, ...]:
        return Monitor, ()  # Another process cannot be reached; joblib stops it instead.


_monitor: ContextVar[Monitor | None] = ContextVar("monitor", default=None)


@contextmanager
def watched_by(monitor: Monitor) -> Iterator[None]:
    """Put all that is computed within this block under `monitor`."""
    token = _monitor.set(monitor)
    try:
        yield
    finally:
        _monitor.reset(token)


def checkpoint() -> None:
    """Raise `CancelledError` if the running computation has been cancelled."""
    monitor = _monitor.get()
    if monitor is not None and monitor.cancelled:
        raise CancelledError


def report_progress(share: float) -> None:
    """Tell whoever follows the running computation how much of its present step is done."""
    monitor = _monitor.get()
    if monitor is not None and monitor.report is not None:
        monitor.report(share)


@contextmanager
def showing_progress(enabled: bool) -> Iterator[None]:
    """One progress bar for all the steps within this block, unless it is watched already."""
    if not enabled or _monitor.get() is not None:
        yield
        return
    with progress_bar() as show, watched_by(Monitor(show)):
        yield


def task_count(seconds: float, n_jobs: int | None = None) -> int:
    """Into how many tasks to cut work that takes about this long on one core."""
    count = 1 + int(seconds / _TASK_SECONDS)
    threads = _thread_count(n_jobs)
    if threads and threads > 1:
        # Even a short run is shared out, and in pieces small enough to end together.
        count = max(count, min(int(seconds / _LEAST_TASK_SECONDS), 2 * threads))
    return min(count, max(_MAX_TASKS, 8 * (threads or 0)))


def run_tasks(
    tasks: Sequence[Callable[[], Result]],
    *,
    n_jobs: int | None = None,
    progress: bool = False,
    travel: bool = True,
) -> list[Result]:
    """The tasks' results, in order.

    They run on `n_jobs` threads (`None`: all cores), or on the back end that
    `joblib.parallel_config` names, if they can `travel`. Long tasks should call `checkpoint` now
    and then.
    """
    threads = _thread_count(n_jobs) or (None if travel else 1)
    monitor = Monitor(parent=_monitor.get())
    run = partial(_run, monitor=monitor)
    if threads == 1 or len(tasks) <= 1:
        stream: Iterable[Result] = map(run, tasks)
    elif threads:
        stream = _on_threads(run, tasks, threads)
    else:
        streams = get_active_backend()[0].supports_return_generator
        pool = joblib.Parallel(
            n_jobs or -1, return_as="generator" if streams else "list", batch_size=1
        )
        stream = pool(map(joblib.delayed(run), tasks))
    results: list[Result] = []
    with showing_progress(progress):
        try:
            for result in stream:
                results.append(result)
                report_progress(len(results) / len(tasks))
        finally:
            monitor.cancel()  # After Ctrl-C or an error, the other threads stop too.
    return results


def _thread_count(n_jobs: int | None) -> int | None:
    """How many threads to use, or None if the user has given joblib another back end."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs must be a number of threads, or None for all; got {n_jobs!r}.")
    backend = get_active_backend(prefer="threads")[0]
    if not getattr(backend, "uses_threads", False) or not backend.supports_sharedmem:
        return None
    return int(backend.effective_n_jobs(n_jobs or get_active_backend()[1] or _all_cores()))


@cache
def _all_cores() -> int:
    return int(joblib.cpu_count())


def _on_threads(
    run: Callable[[Any], Result], tasks: Sequence[Any], threads: int
) -> Iterator[Result]:
    # joblib's own threads look for results every 10 ms, which is as long as a small fit takes.
    pool = ThreadPoolExecutor(threads)
    try:
        finished: SimpleQueue[Future[Result]] = SimpleQueue()
        futures = [pool.submit(run, task) for task in tasks]
        for future in futures:
            future.add_done_callback(finished.put)
        for future in futures:
            while not future.done():
                # Any task's error ends the run. Windows hears Ctrl-C only between waits.
                with suppress(Empty):
                    finished.get(timeout=0.1).result()
            yield future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _run(task: Callable[[], Result], monitor: Monitor) -> Result:
    with watched_by(monitor):
        checkpoint()
        return task()
