"""Cells of text to numbers."""

import re
from collections.abc import Iterable
from typing import Any

_NUMBER = re.compile(r"[-+−]?(\d+\.?|\d*[.,]\d+)([eEdD][-+−]?\d+)?|[-+]?[iI]nf")
_GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
#: What stands for no value in a column of numbers. In a column of text it is text.
MISSING = ("", "na", "nan", "-nan", "n/a", "#n/a", "null", "none", "-", "?")


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with either decimal mark."""
    return _NUMBER.fullmatch(cell) is not None


def decimal_mark(cells: Iterable[str], delimiter: str) -> str:
    """The mark that most of these numbers use. A comma counts only if it cannot group thousands."""
    numbers = [cell for cell in cells if is_number(cell)]
    commas = [cell for cell in numbers if "," in cell]
    proven = delimiter == ";" or not all(_GROUPED.fullmatch(cell) for cell in commas)
    return "," if proven and len(commas) > sum("." in cell for cell in numbers) else "."


def typed(cells: Any, decimal: str) -> Any:
    """An Arrow column of text as integers or floats, if that loses nothing; else as it is."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if cells.null_count == len(cells):
        return cells.cast(pa.float64())
    numbers = _parsed(cells, decimal)
    if numbers is None:
        return cells
    trimmed = pc.utf8_trim_whitespace(cells.filter(numbers.is_valid()))
    if not pc.all(pc.match_substring_regex(trimmed[:100], r"^-?\d+$")).as_py():
        return numbers
    try:
        integers = trimmed.cast(pa.int64())
    except pa.ArrowInvalid:
        # Whole numbers too long for 64 bits are codes.
        return cells if pc.all(pc.utf8_is_digit(trimmed)).as_py() else numbers
    if pc.any(pc.match_substring_regex(trimmed, r"^0\d")).as_py():
        return cells  # A code such as 007.
    if numbers.null_count:
        return pc.if_else(numbers.is_valid(), pc.utf8_trim_whitespace(cells), None).cast(pa.int64())
    return integers


def _parsed(cells: Any, decimal: str) -> Any:
    import pyarrow as pa
    import pyarrow.compute as pc

    if decimal == ",":
        # A point here may group thousands, so it is made unreadable.
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "'"), ",", ".")
    try:
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        cells = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
    cells = pc.if_else(pc.is_in(cells, pa.array(MISSING)), None, cells)
    cells = pc.replace_substring(pc.replace_substring(cells, "−", "-"), "d", "e")  # d: Fortran
    try:
        return cells.cast(pa.float64()) if cells.null_count < len(cells) else None
    except pa.ArrowInvalid:
        return None
