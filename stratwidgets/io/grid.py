"""Lines of text to columns of cells."""

from contextlib import suppress
from typing import Any

import numpy as np

from stratwidgets.io.layout import Row, split

_SPACE, _NEWLINE = b" \n"


def text_columns(lines: list[str], rest: str, delimiter: str, width: int) -> list[Any]:
    """The cells as Arrow columns of text, with nulls for the empty ones.

    `rest` holds further lines that nobody has looked at. They must all be plain rows.
    """
    import pyarrow as pa

    if not lines:
        raise ValueError("It holds a header, but no rows.")
    text = "\n".join([*lines, rest] if rest else lines)
    quoted = '"' in text
    if not (quoted and f'{delimiter} "' in text):  # Arrow takes a quote after a space for text.
        raw = np.frombuffer(text.encode(), dtype=np.uint8)
        n_rows = np.count_nonzero(raw == _NEWLINE) + 1 if rest else len(lines)
        with suppress(pa.ArrowInvalid):  # The rows differ in length.
            columns = _even(
                _single_spaced(raw) if delimiter == " " else raw, delimiter, width, quoted
            )
            may_have_empty_rows = rest and all(column.null_count for column in columns)
            if len(columns[0]) == n_rows and not may_have_empty_rows:
                return columns
    if rest:
        raise ValueError("The rest has empty rows, or rows of another length.")
    rows = [_padded(split(line, delimiter), width, i) for i, line in enumerate(lines)]
    return [pa.array([c or None for c in cells], pa.string()) for cells in zip(*rows, strict=True)]


def _single_spaced(raw: Any) -> Any:
    """The bytes with one space between the cells, and none at the ends of a line."""
    raw = np.maximum(raw, (raw != _NEWLINE) * np.uint8(_SPACE))  # Tabs and returns are spaces.
    raw = raw[(raw != _SPACE) | np.append(False, raw[:-1] > _SPACE)]
    return raw[(raw != _SPACE) | np.append(raw[1:] != _NEWLINE, False)]


def _even(raw: Any, delimiter: str, width: int, quoted: bool) -> list[Any]:
    import pyarrow as pa
    from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

    types = {str(i): pa.string() for i in range(width)}
    table = read_csv(
        pa.py_buffer(raw),
        ReadOptions(column_names=list(types), block_size=1 << 22),
        ParseOptions(delimiter=delimiter, newlines_in_values=quoted),
        ConvertOptions(
            check_utf8=False, column_types=types, null_values=[""], strings_can_be_null=True
        ),
    )
    return list(table.columns)


def _padded(row: Row, width: int, position: int) -> Row:
    """A row may leave out its last cells, but it may not have more than the others."""
    if any(row[width:]):
        raise ValueError(
            f"Row {position} has {len(row)} cells, but the others have {width}: "
            f"{', '.join(row)[:80]!r}."
        )
    return row[:width] + [""] * (width - len(row))
