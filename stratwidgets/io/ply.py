"""The vertices of a PLY file.

VTK's reader rounds them to float32, which moves map coordinates by decimetres. It also drops
the scanner's own properties, and crashes the process on a file that is cut short.
"""

from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import numpy as np

_BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
# The other types, such as uchar and float32, are spelled as NumPy spells them.
_TYPES = {"char": "i1", "uchar": "u1", "int": "i4", "uint": "u4", "float": "f4"}


def read_ply(path: Path) -> Any:
    """A structured array with a field for each property of the vertices."""
    with path.open("rb") as file:
        if file.readline(8).strip() != b"ply":
            raise ValueError("it does not begin with 'ply'")
        lines = takewhile(lambda line: line.strip() != b"end_header", file)
        header = [line.decode(errors="replace").split() for line in lines]
        (_, form, _), (_, element, count), *rest = (
            words for words in header if words[:1] in (["format"], ["element"], ["property"])
        )
        fields = [words[1:] for words in takewhile(lambda words: words[0] == "property", rest)]
        if element != "vertex" or any(len(field) != 2 for field in fields):
            raise ValueError("the vertices must come first, and hold no lists")
        record = np.dtype([(name, _TYPES.get(kind, kind)) for kind, name in fields])
        if form == "ascii":
            # Keep every digit that is written, whatever the header says.
            wide = [(name, "f8" if record[name].kind == "f" else "i8") for _, name in fields]
            vertices = np.loadtxt(islice(file, int(count)), dtype=wide, ndmin=1)
        else:
            room = path.stat().st_size // record.itemsize
            stored = record.newbyteorder(_BYTE_ORDERS[form])  # type: ignore[arg-type]
            vertices = np.fromfile(file, stored, min(int(count), room)).astype(record)
    if len(vertices) < int(count):
        raise ValueError(f"it ends after {len(vertices):,} of its {int(count):,} points")
    return vertices
