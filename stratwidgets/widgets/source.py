"""The user's data behind an explorer: its points, its other columns, and where it came from."""

import os
from collections.abc import Sequence
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from IPython import get_ipython

from stratwidgets._types import Ints
from stratwidgets.inputs import as_row
from stratwidgets.io import Cloud, check_output, load_points, read_cloud
from stratwidgets.io.atomic import FilePath
from stratwidgets.neighbors import Metric, make_search

_MAX_LINES = 10
_MAX_TEXT = 48


class Source:
    """Reads and indexes the data once. `options` are those of `load_points`."""

    def __init__(
        self,
        data: Any,
        metric: Metric = "euclidean",
        metric_params: dict[str, Any] | None = None,
        **options: Any,
    ) -> None:
        if unknown := options.keys() - signature(load_points).parameters.keys():
            raise TypeError(f"The explorer takes no argument {unknown.pop()!r}.")
        self.metric, self.metric_params, self.options = metric, metric_params, options
        self.path = os.fspath(data) if isinstance(data, str | os.PathLike) else None
        self._file = None if self.path is None else Path(self.path).expanduser().resolve()
        self.variable = _variable_holding(data)
        if metric == "precomputed":
            matrix = read_cloud(data, **options).points if self.path else data
            self.search = make_search(matrix, metric)
            index = data.index if isinstance(data, pd.DataFrame) else range(len(self.search))
            self.cloud = Cloud(self.search.points, [], _table=pd.DataFrame(index=index))
        else:
            self.cloud = read_cloud(data, **options)
            self.search = make_search(self.cloud.points, metric, metric_params)

    def column(self, name: Any, others: Sequence[str] = ()) -> "pd.Series":
        """A column by its name, or by `("column", name)` where the name means something else."""
        if isinstance(name, tuple) and len(name) == 2 and name[0] == "column":
            name = name[1]
        columns = [*self.cloud.annotations, *self.cloud.names]
        if name not in columns:
            choices = ", ".join(map(repr, [*others, *columns][:20]))
            raise ValueError(f"Cannot colour by {name!r}. Choose from {choices}.")
        return self.cloud.table[name]

    def resolve(self, method: Any) -> Any:
        """A projection, with names of columns turned into what `project` takes."""
        if not isinstance(method, tuple | list) or not all(isinstance(x, str) for x in method):
            return method
        if missing := [name for name in method if name not in self.cloud.table]:
            raise ValueError(f"There is no column {missing[0]!r} to project onto.")
        if all(name in self.cloud.names for name in method):
            return tuple(map(self.cloud.names.index, method))
        return self.cloud.table[list(method)]

    def positions(self, rows: Any) -> Ints:
        """Ascending row numbers, from row numbers, a mask, or a part of the table or its index."""
        n_rows = len(self.search)
        if isinstance(rows, pd.Series) and rows.dtype.kind == "b":
            same_order = rows.index.equals(self.cloud.table.index)
            rows = rows.fillna(False).to_numpy(bool) if same_order else rows[rows].index
        if isinstance(rows, pd.DataFrame | pd.Index):
            labels, index = getattr(rows, "index", rows), self.cloud.table.index
            if len(unknown := labels.difference(index)):
                raise KeyError(f"The table has no row with the index {unknown[0]!r}.")
            rows = index.isin(labels)
        rows = np.ravel([] if rows is None else sorted(rows) if isinstance(rows, set) else rows)
        if rows.dtype.kind == "b":
            if len(rows) != n_rows:
                raise ValueError(f"The mask has {len(rows):,} entries for {n_rows:,} points.")
            rows = np.flatnonzero(rows)
        for extreme in np.sort(rows)[[0, -1]].tolist() if len(rows) else ():
            as_row(extreme, n_rows)
        positions = np.unique(rows.astype(int) % n_rows)
        positions.flags.writeable = False
        return positions

    def describe(self, row: int) -> list[str]:
        """A row's index and annotations, a line each."""
        table = self.cloud.table
        cells = [(name, table[name].iloc[row]) for name in self.cloud.annotations[:_MAX_LINES]]
        if not table.index.equals(pd.RangeIndex(len(table))):
            cells.insert(0, (table.index.name or "index", table.index[row]))
        return [f"{_short(name)}: {_short(value)}" for name, value in cells]

    def output(self, path: FilePath, suffixes: Sequence[str]) -> Path:
        """A checked path to write to, which is not the file that the data came from."""
        path = check_output(path, suffixes)
        if self._file is not None and path.resolve() == self._file:
            raise ValueError(f"{path.name} is the input. Choose another name for the output.")
        return path

    def as_code(self) -> str:
        """An expression for the points."""
        options = dict(self.options)
        if self.cloud.annotations:
            options["columns"] = self.cloud.names
        arguments = "".join(f", {name}={as_literal(value)}" for name, value in options.items())
        if self.path is not None:
            return f"sw.load_points({self.path!r}{arguments})"
        return f"sw.io.read_cloud({self.variable}{arguments}).points" if options else self.variable


def as_literal(value: Any) -> str:
    """Code for a plain value. Text is quoted, whatever it holds."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {as_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | range | pd.Index):
        return "[" + ", ".join(map(as_literal, value)) + "]"
    if callable(value):
        return str(getattr(value, "__name__", "metric"))
    return repr(value.tolist() if hasattr(value, "tolist") else value)


def _variable_holding(data: Any) -> str:
    variables = getattr(get_ipython(), "user_ns", {})
    names = (name for name, value in list(variables.items()) if value is data)
    return next((name for name in names if name.isidentifier() and name[0] != "_"), "X")


def _short(value: Any) -> str:
    text = (
        f"{value:.6g}" if isinstance(value, float | np.floating) else " ".join(str(value).split())
    )
    return text if len(text) <= _MAX_TEXT else text[: _MAX_TEXT - 1] + "…"
