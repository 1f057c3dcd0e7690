"""Run tasks through joblib, with progress and a prompt stop."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral
from typing import Any, TypeVar

import joblib

Result = TypeVar("Result")

_TASK_SECONDS = 0.02
_MAX_TASKS = 256
_QUIET_SECONDS = 2.0  # A shorter run shows no progress bar.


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


def task_count(seconds: float) -> int:
    """Into how many tasks to cut work that takes about this long on one core."""
    return min(1 + int(seconds / _TASK_SECONDS), _MAX_TASKS)


def run_tasks(
    tasks: Sequence[Callable[[], Result]], *, n_jobs: int | None = None, progress: bool = False
) -> list[Result]:
    """The tasks' results, in order.

    They run on `n_jobs` threads (`None`: all cores), or on the back end that
    `joblib.parallel_config` names. Long tasks should call `checkpoint` now and then.
    """
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs must be a number of threads, or None for all; got {n_jobs!r}.")
    outer = _monitor.get()
    monitor = Monitor(parent=outer)
    pool = joblib.Parallel(
        n_jobs=1 if len(tasks) == 1 else n_jobs or -1,
        prefer="threads",
        return_as="generator",
        batch_size=1,
    )
    results: list[Result] = []
    with _progress_bar(progress and outer is None) as show:
        report = outer.report if outer is not None and outer.report else show
        try:
            for result in pool(joblib.delayed(_run)(task, monitor) for task in tasks):
                results.append(result)
                report(len(results) / len(tasks))
        finally:
            monitor.cancel()  # After Ctrl-C or an error, the other threads stop too.
    return results


def _run(task: Callable[[], Result], monitor: Monitor) -> Result:
    with watched_by(monitor):
        checkpoint()
        return task()


@contextmanager
def _progress_bar(enabled: bool) -> Iterator[Callable[[float], None]]:
    started = time.monotonic()
    bar: Any = None

    def show(share: float) -> None:
        nonlocal bar
        if bar is not None:
            bar.update(share - bar.n)
        elif enabled and share < 1 and time.monotonic() - started > _QUIET_SECONDS:
            from tqdm.auto import tqdm

            layout = "{l_bar}{bar}| {remaining} left"
            bar = tqdm(total=1, initial=share, bar_format=layout, leave=False)

    try:
        yield show
    finally:
        if bar is not None:
            bar.close()
