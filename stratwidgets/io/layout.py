"""What separates the cells of a text table, and where its header and its data begin."""

import csv
import re
from collections import Counter
from itertools import pairwise

from stratwidgets.io.cells import MISSING, is_number

Row = list[str]

_DELIMITERS = "\t;|,"
_PROSE = {"a", "the", "of", "in", "on", "for", "from", "with", "by", "and", "my"}
_OPTIONS = "Pass header=True if it names the columns, or header=False if it is a point."
_LEAST_NUMBERED = 5  # So many evenly spaced whole numbers are no point, but names.


def split(line: str, delimiter: str) -> Row:
    """One line's cells, trimmed. The delimiter " " stands for any white space."""
    if '"' not in line:
        return line.split() if delimiter == " " else [c.strip() for c in line.split(delimiter)]
    line = " ".join(line.split()) if delimiter == " " else line
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def find_delimiter(lines: list[str]) -> str:
    """The delimiter that turns most of these lines into numbers."""
    tables = {mark: [split(line, mark) for line in lines] for mark in _DELIMITERS + " "}
    numbers = {
        mark: [cell for row in rows for cell in row if is_number(cell)]
        for mark, rows in tables.items()
    }
    explained = {mark: sum(map(len, cells)) + len(cells) for mark, cells in numbers.items()}
    others = {mark: sum(map(len, tables[mark])) - len(numbers[mark]) for mark in tables}
    best = max(_DELIMITERS, key=lambda mark: (explained[mark], len(numbers[mark])))
    # Spaces also occur within cells, as in "Site 12", so they have more to prove.
    poor = len(numbers[best]) <= len(lines)
    return (
        " " if explained[" "] > explained[best] and (poor or others[" "] < others[best]) else best
    )


def usual_width(rows: list[Row]) -> int:
    """The commonest length of the rows with numbers; of the later rows, in a tie."""
    return Counter(len(row) for row in reversed(rows) if _has_number(row)).most_common(1)[0][0]


def numeric_columns(rows: list[Row]) -> list[int]:
    """The positions at which most of these rows hold a number."""
    counts = Counter(i for row in rows for i, cell in enumerate(row) if is_number(cell))
    return sorted(i for i, count in counts.items() if 2 * count > len(rows))


def find_header(
    rows: list[Row], body: list[Row], delimiter: str, header: bool | None
) -> tuple[Row | None, int]:
    """The names of the columns, if there are any, and the position of the first row of data.

    `rows` are the table's first rows, and `body` some rows from further down.
    """
    width, numeric = usual_width(body), numeric_columns(body)
    start = next((i for i, row in enumerate(rows) if _is_data(row, numeric)), len(rows))
    above = [(i, row) for i, row in enumerate(rows[:start]) if _can_name(row, width, body)]
    if header is False:
        return None, start
    if above:
        # A title may stand above the names, and their units below them.
        at, names = max(above, key=lambda item: (*_merit(item[1]), item[0]))
        below = range(at + 1, start)
        start = next((i for i in below if _is_damaged(rows[i], numeric)), start)
        return [""] * (width - len(names)) + names, start
    if start < len(rows) and (header or _numbers_are_names(rows[start], body, numeric)):
        return rows[start], start + 1
    if start and _is_damaged(rows[start - 1], numeric, strictly=True):
        return None, start - 1
    if start and delimiter != " " and sum(map(bool, rows[start - 1])) > 1:
        if not _has_number(rows[start - 1]):
            raise ValueError(
                f"The header has {len(rows[start - 1])} names, but the rows have {width} cells. "
                "If commas both separate cells and mark decimals, save the file with semicolons. "
                "If that line is a title, pass header=False."
            )
    return None, start


def names_in_comment(comment: str, delimiter: str, width: int) -> Row | None:
    """The names in a line such as "# x y z", which `numpy.savetxt` writes."""
    for mark in (delimiter, " ", ","):
        names = split(comment.lstrip("#%/ \t"), mark)
        prose = _PROSE.intersection(name.lower() for name in names) - {"a"}
        if len(names) == width and not _has_number(names) and not prose:
            return names
    return None


def _has_number(row: Row) -> bool:
    return any(map(is_number, row))


def _at(row: Row, positions: list[int]) -> Row:
    return [row[i] if i < len(row) else "" for i in positions]


def _is_data(row: Row, numeric: list[int]) -> bool:
    """Whether numbers stand in most of the places for them, or in all that a short row has."""
    count = sum(map(is_number, _at(row, numeric)))
    return 2 * count > len(numeric) or 0 < count == sum(map(bool, row))


def _is_damaged(row: Row, numeric: list[int], *, strictly: bool = False) -> bool:
    """Whether a row above the first clean one is a point all the same, and must not be dropped."""
    cells = _at(row, numeric)
    if all(cell.lower() in MISSING for cell in cells):
        return all(cells)
    if strictly:
        return all(re.match(r"\W?\d", cell) or cell.lower() in MISSING[1:] for cell in cells)
    return any(re.match(r"\W?\d[^/]*$", cell) for cell in cells)


def _can_name(row: Row, width: int, body: list[Row]) -> bool:
    numeric = numeric_columns(body)
    if _has_number(_at(row, numeric)) or _is_damaged(row, numeric, strictly=True):
        return False
    if len(row) == width - 1:
        # R writes no name above its row names, and some programs end each row with a delimiter.
        if not any(other[-1] for other in body):
            row.append("")
        elif 0 in numeric and not all(other[0].isdigit() for other in body):
            return False
        else:
            return len({other[0] for other in body}) == len(body) and not _is_prose(row)
    named = sum(map(bool, _at(row, numeric)))
    return len(row) >= width and named >= max(len(numeric) - 1, min(len(numeric), 2), 1)


def _is_prose(row: Row) -> bool:
    return bool(_PROSE.intersection(cell.lower() for cell in row) - {"a"})


def _merit(names: Row) -> tuple[bool, bool]:
    units = all(re.fullmatch(r"[(\[].*[)\]]|", name) for name in names)
    return {"x", "y"} <= {name.lower() for name in names}, len(set(names)) == len(
        names
    ) and not units


def _numbers_are_names(row: Row, body: list[Row], numeric: list[int]) -> bool:
    """Whether a first row with numbers is a header, such as pandas's 0, 1, 2."""
    cells = _at(row, numeric)
    if row[0] == "" and row[1:] == [str(i) for i in range(len(row) - 1)]:
        return True
    shown = ", ".join(row[:6])
    if any(not is_number(cell) and cell.lower() not in MISSING for cell in cells):
        raise ValueError(f"The first row ({shown}) mixes text with numbers. {_OPTIONS}")
    whole_below = any(
        cell.isdigit() for other in body if other != row for cell in _at(other, numeric)
    )
    if whole_below or len(body) < 2 or not all(cell.isdigit() for cell in cells):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(cells)}
    if len(cells) >= _LEAST_NUMBERED:
        return len(steps) == 1 and min(steps) > 0
    if steps == {1} and cells[0] == "0":
        raise ValueError(f"The first row ({shown}) may be a point or a header. {_OPTIONS}")
    return False
