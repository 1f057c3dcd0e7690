"""The commands `detect`, `describe` and `graph`: read a file, fit, and write the result."""

from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import stratwidgets as sw
from stratwidgets import io
from stratwidgets.cli.arguments import (
    DESCRIBING,
    READING,
    RECONSTRUCTING,
    Options,
    detecting,
    given,
    spelled,
)
from stratwidgets.io.writers import check_graph, check_table


def detect(arguments: Namespace) -> None:
    from stratwidgets.anomalies.methods import METHODS

    output = _output(arguments, io.TABLE_SUFFIXES)
    detector = _configured(METHODS[arguments.method](), arguments, detecting())
    cloud = _read(arguments, arguments.metric)
    check_table(cloud.table, output, n_more_columns=4)
    positions = _positions(arguments, cloud) if output.suffix.lower() == ".vtp" else None
    columns = detector.fit(cloud.search).result_columns()
    results = {"label_name" if name == "class" else name: columns[name] for name in columns}
    table = cloud.with_results(results)
    io.save_table(table, output, positions)
    counts = sorted(Counter(detector.labels_.tolist()).items())
    found = ", ".join(f"{count:,} {sw.Label(label).name.lower()}" for label, count in counts)
    new = ", ".join(table.columns[-len(results) :])
    _say(arguments, _used(detector, detector.PARAMETERS), f"Found {found}.")
    _say(arguments, f"Wrote {output}, with the new columns {new}.")


def describe(arguments: Namespace) -> None:
    suffixes = list(dict.fromkeys([*io.SPACE_SUFFIXES, *io.TABLE_SUFFIXES]))
    output = arguments.output and _output(arguments, suffixes)
    estimator = _configured(sw.SpaceReconstructor(), arguments, DESCRIBING)
    cloud = _read(arguments, arguments.metric)
    if output and output.suffix.lower() not in io.SPACE_SUFFIXES:
        check_table(cloud.table, output, n_more_columns=4)
    space = estimator.fit(cloud.search)
    print(space.description_, flush=True)
    if space.manifolds_:
        _say(arguments, space.to_frame().round(2).to_string())
    if output:
        if output.suffix.lower() in io.SPACE_SUFFIXES:
            io.save_space(space, output)
        else:
            io.save_table(cloud.with_results(space.result_columns()), output)
        _say(arguments, f"Wrote {output}.")


def graph(arguments: Namespace) -> None:
    output = _output(arguments, io.GRAPH_SUFFIXES)
    estimator = _configured(sw.GraphReconstructor(), arguments, RECONSTRUCTING)
    cloud = _read(arguments, "euclidean", arguments.tracks)
    check_graph(cloud.names, cloud.transformer, output)
    tracks = None if arguments.tracks is None else cloud.column(arguments.tracks)
    fitted = estimator.fit(cloud.search, tracks=tracks).mapped_back(cloud.transformer, cloud.names)
    io.save_graph(fitted, output)
    sizes = f"Vertices: {len(fitted.vertices_):,}, edges: {len(fitted.edges_):,}"
    outliers = f"outliers: {(fitted.labels_ < 0).sum():,}"
    _say(arguments, _used(fitted, ["epsilon"]), f"{sizes}, {outliers}.", f"Wrote {output}.")


def _output(arguments: Namespace, suffixes: Sequence[str]) -> Path:
    output, source = Path(arguments.output).expanduser(), arguments.file.expanduser()
    if output.exists() and source.exists() and output.samefile(source):
        raise ValueError(f"{output} is the input, which is never overwritten. Name another output.")
    return io.check_output(output, suffixes)


def _configured(estimator: Any, arguments: Namespace, options: Options) -> Any:
    parameters = given(arguments, options)
    if foreign := sorted(parameters.keys() - estimator.get_params().keys()):
        raise ValueError(f"{spelled(foreign[0])} does not apply to this method.")
    if "progress" in estimator.get_params():
        parameters["progress"] = not arguments.quiet
    return estimator.set_params(**parameters)


def _read(arguments: Namespace, metric: str, aside: str | None = None) -> io.Cloud:
    """The column `aside` is no coordinate, even if it holds numbers."""
    cloud = io.read_cloud(arguments.file, metric=metric, **given(arguments, READING))
    if aside in cloud.names:
        cloud = cloud.with_coordinates([name for name in cloud.names if name != aside])
    space = f"in {len(cloud.names):,} dimensions" if cloud.names else "by their distances"
    _say(arguments, f"Read {cloud.points.shape[0]:,} points {space}. {cloud.note}".strip())
    return cloud


def _positions(arguments: Namespace, cloud: io.Cloud) -> Any:
    from stratwidgets.neighbors import make_search
    from stratwidgets.projection import project

    is_plain = cloud.names and cloud.transformer is None
    view = project(make_search(cloud.points) if is_plain else cloud.search)
    _say(arguments, f"Positions: {view.description}")
    return view.coordinates


def _used(estimator: Any, names: Any) -> str:
    """The numbers that were given or chosen, spelled as options."""
    values = {name: getattr(estimator, f"{name}_") for name in names}
    used = [f"{spelled(name)} {value:.6g}" for name, value in values.items() if value is not None]
    return f"Used {' '.join(used)}"


def _say(arguments: Namespace, *lines: str) -> None:
    if not arguments.quiet:
        print(*lines, sep="\n", flush=True)
