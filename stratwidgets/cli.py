"""The `stratwidgets` command. It imports nothing heavy until there is work to do."""

import argparse
import os
import re
import shutil
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import stratwidgets as sw

_FIRST_TUTORIAL = "01-quick-start.ipynb"
_JUPYTER_SWITCHES = ("--no-browser", "--allow-root", "--debug", "-y")
_DETECTORS = {
    "cohomology": "GeometricAnomalyDetector",
    "multiscale": "MultiscaleDetector",
    "local-pca": "LocalPCADetector",
}
#: Each option's name in Python, its type and its help.
_Options = dict[str, tuple[Any, str]]
_READING: _Options = {
    "columns": (str, "the coordinates: names, or positions from 0, with commas between"),
    "transpose": (bool, "the file has one point a column"),
    "header": (bool, "whether a row names the columns"),
    "delimiter": (str, "what separates the cells"),
    "decimal": (str, "the decimal mark: . or ,"),
    "encoding": (str, "for text that is not Unicode, such as cp1252"),
    "key": (str, "the sheet or variable"),
    "drop_missing": (bool, "leave out the rows that lack a coordinate"),
}
_DETECTING: _Options = {
    "inner_radius": (float, "r, in the data's units (cohomology)"),
    "outer_radius": (float, "s, in the data's units (cohomology)"),
    "min_persistence": (float, "the length that a bar must exceed (cohomology)"),
    "radius": (float, "the radius of each ball (local-pca)"),
    "threshold": (float, "the share of variance beyond dim that flags a point (local-pca)"),
    "n_neighbors": (int, "the points in a neighbourhood (multiscale)"),
    "dim": (int, "1 for curves, 2 for surfaces"),
    "metric": (str, "a metric of scikit-learn, or precomputed"),
    "n_jobs": (int, "the number of threads"),
}
_RECONSTRUCTING: _Options = {
    "epsilon": (float, "how far the points lie from the graph"),
    "method": (str, "robust or paper"),
    "n_jobs": _DETECTING["n_jobs"],
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    argv = list(sys.argv[1:] if argv is None else argv)
    parser = _parser()
    is_lab = argv[:1] == ["lab"] and not {"-h", "--help"}.intersection(argv)
    arguments = None if is_lab else parser.parse_args(argv)
    try:
        if arguments is None:
            _lab(argv[1:])
        else:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: _complain("warning", message)
                arguments.run(arguments)
    except (OSError, ValueError, TypeError, MemoryError) as error:
        _complain("error", str(error) or "There is not enough memory.")
        return 1
    except KeyboardInterrupt:
        _complain("error", "Interrupted.")
        return 130
    return 0


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"stratwidgets: error: {message}. See `{self.prog} --help`.\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="stratwidgets", description=sw.__doc__)
    parser.add_argument("--version", action="version", version=f"%(prog)s {sw.__version__}")
    commands = parser.add_subparsers(required=True, metavar="{lab,detect,graph}")
    text = "copy the tutorials to a folder, and open the first in JupyterLab"
    lab = commands.add_parser(
        "lab", help=text, description=text, epilog="Other options, such as --port, go to Jupyter."
    )
    lab.add_argument("folder", metavar="FOLDER", nargs="?", help="default: stratwidgets-tutorials")
    for name, run, text, formats, options in [
        ("detect", _detect, "label each point", "csv, parquet, xlsx or vtp", _DETECTING),
        ("graph", _graph, "reconstruct a graph", "graphml, vtp, csv or parquet", _RECONSTRUCTING),
    ]:
        command = commands.add_parser(name, help=text, description=text, allow_abbrev=False)
        command.set_defaults(run=run)
        command.add_argument("file", metavar="FILE", type=Path, help="a table or mesh of points")
        command.add_argument(
            "-o", "--output", metavar="OUT", required=True, help=f"a {formats} file"
        )
        command.add_argument("-q", "--quiet", action="store_true", help="no progress or summary")
        parameters = command.add_argument_group("parameters (chosen from the data if left out)")
        if name == "detect":
            parameters.add_argument("--method", choices=_DETECTORS, default="cohomology")
        _add(parameters, options)
        _add(command.add_argument_group("reading FILE (found from it if left out)"), _READING)
    return parser


def _add(group: Any, options: _Options) -> None:
    for name, (kind, text) in options.items():
        switch = argparse.BooleanOptionalAction if name == "header" else "store_true"
        how = {"action": switch} if kind is bool else {"type": kind}
        group.add_argument(_flag(name), help=text, default=None, **how)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _given(arguments: argparse.Namespace, options: _Options) -> dict[str, Any]:
    return {name: value for name in options if (value := getattr(arguments, name)) is not None}


def _complain(kind: str, message: Any) -> None:
    """Print one line, in which Python's keywords have become this command's options."""
    names = "|".join({*_READING, *_DETECTING, *_RECONSTRUCTING})
    text = " ".join(str(message).split()).replace("header=False", "--no-header")
    text = re.sub(r"load_points\(path, (\S+)\)", r"\1", text)
    text = re.sub(rf"\b({names})=(?:True|(?=\.?(?: |$)))", lambda m: _flag(m[1]), text)
    text = re.sub(rf"\b(?:{names})(?==)|\b(?:inner|outer)_radius\b", lambda m: _flag(m[0]), text)
    print(f"stratwidgets: {kind}: {text}", file=sys.stderr)


def _lab(arguments: list[str]) -> None:
    from stratwidgets.datasets.shipped import shipped_folder

    folder = Path("stratwidgets-tutorials")
    for position, argument in enumerate(arguments):
        before = arguments[position - 1] if position else ""
        is_value = before.startswith("-") and "=" not in before and before not in _JUPYTER_SWITCHES
        if not argument.startswith("-") and not is_value:
            folder = Path(arguments.pop(position)).expanduser()
            break
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file. Name a folder for the tutorials.")
    folder.mkdir(parents=True, exist_ok=True)
    shipped = shipped_folder("notebooks")
    for source in sorted(shipped.rglob("*")):
        parts = source.relative_to(shipped).parts
        target = folder.joinpath(*parts)
        if (
            source.is_file()
            and not os.path.lexists(target)
            and not any(p[0] in "._" for p in parts)
        ):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
    print(f"The tutorials are in {folder}. Your edits there are kept.", flush=True)
    # Kernels and their `!pip` must be this environment's, whether or not it is activated.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")
    os.chdir(folder)
    from jupyterlab.labapp import LabApp

    ours = ["--ServerApp.root_dir=.", f"--LabApp.default_url=/lab/tree/{_FIRST_TUTORIAL}"]
    LabApp.launch_instance([*ours, *arguments])


def _detect(arguments: argparse.Namespace) -> None:
    import numpy as np

    from stratwidgets import io

    output = _output(arguments, io.TABLE_SUFFIXES)
    detector = _estimator(_DETECTORS[arguments.method], arguments, _DETECTING)
    cloud = _read(arguments)
    labels = detector.fit_predict(cloud.points)
    names = np.array([label.name.lower() for label in sw.Label])
    results = {"label": labels, "label_name": names[labels - min(sw.Label)]}
    for column, attribute in {"n_bars": "n_bars_", "score": "scores_"}.items():
        if hasattr(detector, attribute):
            results[column] = getattr(detector, attribute)
    view = None
    if output.suffix.lower() == ".vtp":
        from stratwidgets.neighbors import make_search
        from stratwidgets.projection import project

        is_matrix = arguments.metric == "precomputed"
        view = project(make_search(cloud.points, "precomputed" if is_matrix else "euclidean"))
        _say(arguments, f"Positions: {view.description}")
    table = cloud.with_results(results)
    io.save_table(table, output, view and view.coordinates)
    counts = (
        f"{np.sum(labels == label):,} {label.name.lower()}" for label in sw.Label if label in labels
    )
    _say(arguments, _parameters(detector, _DETECTING), f"Found {', '.join(counts)}.")
    _say(
        arguments,
        f"Wrote {output}, with the new columns {', '.join(table.columns[-len(results) :])}.",
    )


def _graph(arguments: argparse.Namespace) -> None:
    from stratwidgets import io

    output = _output(arguments, io.GRAPH_SUFFIXES)
    graph = _estimator("GraphReconstructor", arguments, _RECONSTRUCTING)
    cloud = _read(arguments)
    if output.suffix.lower() == ".vtp" and len(cloud.names) > 3:
        raise ValueError(f"A mesh cannot hold {len(cloud.names)} dimensions. Write GraphML.")
    io.save_graph(graph.fit(cloud.points), output)
    sizes = f"Vertices: {len(graph.vertices_):,}, edges: {len(graph.edges_):,}"
    outliers = f"outliers: {(graph.labels_ < 0).sum():,}"
    _say(
        arguments, _parameters(graph, _RECONSTRUCTING), f"{sizes}, {outliers}.", f"Wrote {output}."
    )


def _output(arguments: argparse.Namespace, suffixes: Sequence[str]) -> Path:
    from stratwidgets.io import check_output

    output, source = Path(arguments.output).expanduser(), arguments.file.expanduser()
    if output.exists() and source.exists() and output.samefile(source):
        raise ValueError(f"{output} is the input, which is never overwritten. Name another output.")
    return check_output(output, suffixes)


def _estimator(name: str, arguments: argparse.Namespace, options: _Options) -> Any:
    estimator, given = getattr(sw, name)(), _given(arguments, options)
    if foreign := sorted(given.keys() - estimator.get_params().keys()):
        raise ValueError(f"{_flag(foreign[0])} does not apply to this method.")
    if "progress" in estimator.get_params():
        given["progress"] = not arguments.quiet
    return estimator.set_params(**given)


def _read(arguments: argparse.Namespace) -> Any:
    from stratwidgets.io import read_cloud

    options = _given(arguments, _READING)
    if "columns" in options:
        options["columns"] = [name.strip() for name in options["columns"].split(",")]
    if options.get("delimiter") == r"\t":
        options["delimiter"] = "\t"
    cloud = read_cloud(arguments.file, **options)
    n_points, n_columns = cloud.points.shape
    _say(arguments, f"Read {n_points:,} points in {n_columns} dimensions. {cloud.note}".strip())
    return cloud


def _parameters(estimator: Any, options: _Options) -> str:
    """The numbers that were given or chosen, as the options that would repeat the run."""
    values = {name: getattr(estimator, f"{name}_", None) for name in options}
    used = [f"{_flag(name)} {value:.6g}" for name, value in values.items() if value is not None]
    return f"Used {' '.join(used)}" if used else ""


def _say(arguments: argparse.Namespace, *lines: str) -> None:
    if not arguments.quiet:
        print(*filter(None, lines), sep="\n", flush=True)


if __name__ == "__main__":
    sys.exit(main())
