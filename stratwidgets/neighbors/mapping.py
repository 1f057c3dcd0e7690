"""Apply one function to the annulus of every point, on all cores or on a cluster."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

from stratwidgets._types import Floats, Ints
from stratwidgets.neighbors.base import CHUNK_PAIRS, Neighborhoods, Search
from stratwidgets.parallel import checkpoint, run_tasks, task_count
from stratwidgets.ragged import Ragged

Result = TypeVar("Result")

_SAMPLE_SIZE = 48
_SECONDS_PER_PAIR = 1e-8


class TooManyNeighborsError(ValueError):
    """An annulus holds more points than the work on it can take."""

    def __init__(self, size: int, limit: int) -> None:
        super().__init__(size, limit)
        self.size, self.limit = size, limit

    def __str__(self) -> str:
        return f"A neighbourhood holds {self.size:,} points, and the limit is {self.limit:,}."


def map_annuli(
    work: Callable[[Search, Neighborhoods], Result],
    search: Search,
    inner: float | Floats,
    outer: float | Floats,
    *,
    centres: Ints | None = None,
    max_size: float = np.inf,
    effort: float = 1.0,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Iterator[tuple[Ints, Result]]:
    """Yield the centres of each chunk of annuli, and what `work` makes of that chunk.

    Parameters
    ----------
    work
        Takes a search and a chunk. On a cluster the search covers only a part of the cloud,
        numbered from 0, so the result must not depend on row numbers.
    inner, outer
        Numbers, or arrays with one radius for each row of the cloud.
    centres
        The rows to visit; all of them by default.
    max_size
        A larger annulus raises `TooManyNeighborsError`, nearly always before any work is done.
    effort
        The cost of `work` on a pair of points, where a barcode in degree 1 has 1.
    """
    centres = search.order if centres is None else centres[search.visiting_order(centres)]
    inner, outer = np.broadcast_to(inner, len(search)), np.broadcast_to(outer, len(search))
    if len(centres) == 0:
        return
    sizes = _sample_sizes(search, centres, inner, outer, max_size)
    pairs = len(centres) * np.mean(20 + 5 * sizes + effort * sizes**2 / 2)
    parts = np.array_split(
        centres, min(task_count(pairs * _SECONDS_PER_PAIR, n_jobs), len(centres))
    )
    tasks = [
        _Task(work, search, part, inner[part], outer[part], max_size, CHUNK_PAIRS / effort)
        for part in parts
    ]
    for part, results in zip(
        parts, run_tasks(tasks, n_jobs=n_jobs, progress=progress), strict=True
    ):
        done = 0
        for count, result in results:
            yield part[done : done + count], result
            done += count


def _sample_sizes(
    search: Search, centres: Ints, inner: Floats, outer: Floats, max_size: float
) -> Ints:
    """The sizes of a few annuli, spread over the cloud."""
    # Steps of under half the limit cannot pass over a clump that breaks it.
    sample = centres[:: 1 + int(min(len(centres) / _SAMPLE_SIZE, max_size / 2))]
    sizes, members = [], []
    for _, sets in search.annuli(sample, inner[sample], outer[sample]):
        sizes.append(_checked_sizes(sets, max_size))
        members.append(sets.values[sets.starts[:-1][sizes[-1] > 0]])
    if len(centres) == len(search):
        # A dense clump shows in the sample, but it is its neighbours whose annuli it fills.
        sample = np.concatenate(members)
        for _, sets in search.annuli(sample, inner[sample], outer[sample]):
            _checked_sizes(sets, max_size)
    return np.concatenate(sizes)


def _checked_sizes(sets: Ragged, max_size: float) -> Ints:
    sizes = sets.sizes
    if sizes.max() > max_size:
        raise TooManyNeighborsError(int(sizes.max()), int(max_size))
    return sizes


@dataclass
class _Task(Generic[Result]):
    work: Callable[[Search, Neighborhoods], Result]
    search: Search
    centres: Ints
    inner: Floats
    outer: Floats
    max_size: float
    max_pairs: float

    def __call__(self) -> list[tuple[int, Result]]:
        results = []
        for chunk in self.search.annuli(self.centres, self.inner, self.outer, self.max_pairs):
            checkpoint()
            _checked_sizes(chunk.sets, self.max_size)
            results.append((len(chunk.centres), self.work(self.search, chunk)))
        return results

    def __getstate__(self) -> dict[str, Any]:
        return self._shipped_state

    @cached_property
    def _shipped_state(self) -> dict[str, Any]:
        # Threads share the cloud. A task that travels takes only the points that it can reach.
        rows = self.search.within_reach(self.centres, float(self.outer.max()))
        local = {"search": self.search.subset(rows), "centres": np.searchsorted(rows, self.centres)}
        return self.__dict__ | local
