"""What separates the cells of a text table, and where its header and its data begin."""

import csv
import re
from collections import Counter
from itertools import pairwise

from stratwidgets.io.cells import MISSING, is_number

Row = list[str]

_DELIMITERS = "\t;|,"
_VALUE = re.compile(r"[-+$€£]?\d[\d.,]*\s?[a-zµ%°]{0,3}|#[A-Z/0]+[!?]")
_BY_SEMICOLON = re.compile(r'\d[" ]*;|;[-+$€£" ]*\d')
_PROSE = {"the", "of", "in", "on", "for", "from", "with", "by", "and", "my"}
_OPTIONS = "Pass header=True if it names the columns, or header=False if it is a point."
_LEAST_NUMBERED = 5  # So many evenly spaced whole numbers are no point, but names.


def split(line: str, delimiter: str) -> Row:
    """One line's cells, trimmed. The delimiter " " stands for any white space."""
    if '"' not in line:
        return line.split() if delimiter == " " else [c.strip() for c in line.split(delimiter)]
    line = " ".join(line.split()) if delimiter == " " else line
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # With this delimiter the quotes enclose no cell.
        cells = line.split(delimiter)
    return [cell.strip() for cell in cells]


def find_delimiter(lines: list[str]) -> str:
    """The delimiter that turns most of these lines into numbers."""
    tables = {mark: [split(line, mark) for line in lines] for mark in _DELIMITERS + " "}
    # A line such as 1,5 is taken for two cells, not for one number.
    numbers = {
        mark: [c for row in rows for c in row if is_number(c) and (len(row) > 1 or "," not in c)]
        for mark, rows in tables.items()
    }
    explained = {mark: sum(map(len, cells)) + len(cells) for mark, cells in numbers.items()}
    others = {mark: sum(map(len, tables[mark])) - len(numbers[mark]) for mark in tables}
    best = max(_DELIMITERS, key=lambda mark: (explained[mark], len(numbers[mark])))
    if all(";" in line for line in lines) and any(map(_BY_SEMICOLON.search, lines)):
        return best  # Then a space groups thousands.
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
    width, numeric = len(body[0]), numeric_columns(body)
    clean = next(
        (i for i, row in enumerate(rows) if all(map(is_number, _at(row, numeric)))), len(rows)
    )
    above = [
        (*_merit(names), i, names)
        for i, row in enumerate(rows[:clean])
        if header is not False and (names := _as_names(row, body, numeric))
    ]
    if above:
        # A title may stand above the names, and their units below them.
        *_, at, names = max(above)
        below = (i for i in range(at + 1, clean) if not _is_units(rows[i], numeric))
        return names, next(below, clean)
    start = next((i for i in range(clean) if _is_damaged(rows[i], width, numeric)), clean)
    if header is False or start == len(rows):
        return None, start
    if header or _numbers_are_names(rows[start], body, numeric):
        return rows[start], start + 1
    title = rows[start - 1] if start and delimiter != " " else []
    if 1 < len(title) < width and all(title) and not _has_number(title):
        raise ValueError(
            f"The header has {len(title)} names, but the rows have {width} cells. "
            "If commas both separate cells and mark decimals, save the file with semicolons. "
            "If that line is a title, pass header=False."
        )
    return None, start


def names_in_comment(comment: str, delimiter: str, width: int) -> Row | None:
    """The names in a line such as "# x y z", which `numpy.savetxt` writes."""
    for mark in (delimiter, " ", ","):
        names = split(comment.lstrip("#%/ \t"), mark)
        if len(names) == width and not _has_number(names) and not _is_prose(names):
            return names
    return None


def _has_number(row: Row) -> bool:
    return any(map(is_number, row))


def _at(row: Row, positions: list[int]) -> Row:
    return [row[i] if i < len(row) else "" for i in positions]


def _is_value(cell: str) -> bool:
    """Whether a cell was meant as a number: it is one, or one with a unit, or marks a gap."""
    return bool(_VALUE.fullmatch(cell)) or is_number(cell) or cell.lower() in MISSING[1:]


def _is_units(row: Row, numeric: list[int]) -> bool:
    cells = _at(row, numeric)
    return not _has_number(cells) and not all(map(_is_value, cells))


def _is_damaged(row: Row, width: int, numeric: list[int]) -> bool:
    """Whether a row above the first clean one is a point all the same, and must not be dropped."""
    cells = [cell for cell in _at(row, numeric) if cell]
    if cells and all(map(_is_value, cells)):
        return True
    # A title may hold a whole number, but hardly more.
    numbers = [cell for cell in cells if is_number(cell)]
    is_title = not numbers or (len(numbers) == 1 and numbers[0].isdigit() and len(cells) > 2)
    return len(row) == width and not (is_title and not is_number(row[0]))


def _as_names(row: Row, body: list[Row], numeric: list[int]) -> Row | None:
    """The row as a name for each column, if it can be that."""
    if len(row) == len(body[0]) - 1:
        firsts = [other[0] for other in body]
        if not any(other[-1] for other in body):  # Each row ends with a delimiter.
            row = [*row, ""]
        elif len(set(firsts)) == len(body) and (0 not in numeric or "".join(firsts).isdigit()):
            row = [] if _is_prose(row) else ["", *row]  # R has no name for its row names.
    cells = [cell for cell in _at(row, numeric) if cell]
    enough = len(cells) >= max(len(numeric) - 1, min(len(numeric), 2))
    is_point = _has_number(cells) or all(map(_is_value, cells))
    return row if len(row) >= len(body[0]) and enough and not is_point else None


def _is_prose(row: Row) -> bool:
    return bool(_PROSE.intersection(cell.lower() for cell in row))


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
    if _has_number(cells) and not all(not c or is_number(c) or c.lower() in MISSING for c in cells):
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
