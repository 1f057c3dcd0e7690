"""Tables and graphs to PyVista meshes, and meshes to tables."""

from typing import TYPE_CHECKING, Any

import numpy as np

from stratwidgets._types import Floats
from stratwidgets.inputs import as_points
from stratwidgets.io.columns import choose_columns, column_values
from stratwidgets.io.names import distinct_names

if TYPE_CHECKING:
    import pandas as pd


def mesh_table(mesh: Any) -> "pd.DataFrame":
    """The columns x, y and z, then one for each component of the mesh's point data."""
    import pandas as pd

    if hasattr(mesh, "n_blocks"):
        mesh = mesh.combine()
    names, columns = list("xyz"), list(np.array(mesh.points, dtype=float).reshape(-1, 3).T)
    for name in mesh.point_data:
        values = np.array(mesh.point_data[name])
        if values.ndim == 1:
            # A table saved as a mesh repeats its coordinates.
            if name not in names[:3] or not np.array_equal(values, columns[names.index(name)]):
                names.append(name)
                columns.append(values)
        else:
            components = list(values.reshape(len(values), -1).T)
            names += [f"{name}_{i}" for i in range(len(components))]
            columns += components
    return pd.DataFrame(dict(zip(distinct_names(names), columns, strict=True)))


def table_polydata(frame: "pd.DataFrame", coordinates: Any = None) -> Any:
    """A `pyvista.PolyData` with a point for each row, and the columns as point data.

    `coordinates` holds two or three numbers a row. By default they are the frame's own.
    """
    import pyvista as pv

    if coordinates is None:
        coordinates = np.column_stack(
            [column_values(frame[name]) for name in choose_columns(frame)]
        )
    positions = _in_space(as_points(coordinates))
    if len(positions) != len(frame):
        raise ValueError(f"There are {len(positions):,} positions for {len(frame):,} rows.")
    mesh = pv.PolyData(positions)
    _attach(mesh.GetPointData(), plain_table(frame))
    return mesh


def graph_polydata(graph: Any) -> Any:
    """A fitted `GraphReconstructor` as a `pyvista.PolyData`.

    Each vertex is a point cell and each edge a line. The cell data `stratum` numbers them as
    `labels_` does.
    """
    import pyvista as pv

    n_vertices = len(graph.vertices_)
    points, lines, n_points = [graph.vertices_], [], n_vertices
    for (start, end), path in zip(graph.edges_, graph.edge_paths_, strict=True):
        lines += [len(path), start, *range(n_points, n_points + len(path) - 2), end]
        points.append(path[1:-1])
        n_points += len(path) - 2
    mesh = pv.PolyData(
        _in_space(np.vstack(points)),
        verts=np.column_stack([np.ones(n_vertices, dtype=int), np.arange(n_vertices)]).ravel(),
        lines=np.array(lines) if lines else None,
    )
    mesh.cell_data["stratum"] = np.arange(mesh.n_cells)
    return mesh


def plain_table(frame: "pd.DataFrame") -> "pd.DataFrame":
    """The frame with distinct names of text, and its index as columns unless it counts the rows."""
    import pandas as pd

    index, names = frame.index, [str(name) for name in frame.columns]
    plain = frame.set_axis(range(len(names)), axis=1).reset_index(drop=True)
    if any(name is not None for name in index.names) or not index.equals(pd.RangeIndex(len(index))):
        levels = index.set_names(range(index.nlevels)).to_frame(index=False)
        wanted = ["index" if name is None else str(name) for name in index.names]
        # The columns keep their names, and the index gives way.
        names = distinct_names(names + wanted)
        names = names[-len(wanted) :] + names[: -len(wanted)]
        plain = pd.concat([levels, plain], axis=1)
    return plain.set_axis(distinct_names(names), axis=1)


def _in_space(points: Floats) -> Floats:
    if points.shape[1] > 3:
        raise ValueError(
            f"A mesh has three dimensions, and these points have {points.shape[1]}. "
            "Choose another format, or give 3D coordinates."
        )
    return np.pad(points, [(0, 0), (0, 3 - points.shape[1])])


def _attach(data: Any, frame: "pd.DataFrame") -> None:
    import pyvista as pv
    from vtkmodules.vtkCommonCore import vtkStringArray

    for name, column in frame.items():
        # Gaps need floats, which would round long ids.
        is_long = column.dtype.kind in "iu" and column.hasnans and (column.abs() > 2**53).any()
        if column.dtype.kind in "biuf" and not is_long:
            values = column_values(column) if column.hasnans else np.array(column.to_numpy())
            array = pv.convert_array(
                values.astype(np.uint8) if values.dtype == bool else values, deep=True
            )
        else:  # PyVista's own conversion takes ASCII only.
            array = vtkStringArray()
            for cell in column.astype("string").fillna("").tolist():
                array.InsertNextValue(cell)
        array.SetName(name or "unnamed")
        data.AddArray(array)
