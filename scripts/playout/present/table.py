"""An experiment's table as CSV, written and read a point at a time."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from playout.engine.arguments import Pairs, as_typed
from playout.exhibits.words import spell
from playout.stats.columns import COLUMNS, column_of
from playout.stats.estimates import Cell, Row
from playout.study.model import Experiment, Sweep

Line = tuple[int, list[str]]
"""A row's line number, and its cells."""


def parameter_columns(values: Sweep) -> list[str]:
    """Those that hold a single value at a point, and any list that tells points apart."""
    return [name for name, each in values.items() if len(each) > 1 or not isinstance(each[0], list)]


def write_table(experiment: Experiment, rows: Iterable[list[Row]]) -> Iterator[bytes]:
    columns = parameter_columns(experiment.values)
    yield _as_csv([[*map(column_of, columns), *COLUMNS]])
    for point, at_point in zip(experiment.points, rows, strict=True):
        first = [_cell(point[name]) for name in columns]
        yield _as_csv([*first, *_cells(row), experiment.trials] for row in at_point)


def read_table(text: Iterable[str]) -> tuple[list[str], Iterator[list[Line]]]:
    """The header, and the lines of each point in turn."""
    reader = csv.reader(text)
    header = next(reader, [])
    lines = ((reader.line_num, cells) for cells in reader)
    points = groupby(lines, lambda line: line[1][: len(header) - len(COLUMNS)])
    return header, (list(each) for _, each in points)


def row_of(cells: Sequence[str]) -> Row:
    quantity, *numbers, _ = cells[-len(COLUMNS) :]
    is_guarded = quantity.startswith("'") and _is_risky(quantity[1:])
    return Row(quantity[1:] if is_guarded else quantity, *map(_number, numbers))  # type: ignore[arg-type]


def _as_csv(rows: Iterable[Sequence[Any]]) -> bytes:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def _cells(row: Row) -> list[str]:
    numbers = ("" if each is None else str(each).removesuffix(".0") for each in row[1:7])
    return [_cell(row.quantity), *numbers]


def _cell(value: Any) -> str:
    if isinstance(value, Pairs):
        return as_typed(value)
    if isinstance(value, list):
        return f"[{', '.join(map(_cell, value))}]"
    return f"'{value}" if isinstance(value, str) and _is_risky(value) else spell(value)


def _is_risky(text: str) -> bool:
    """A spreadsheet would run text that starts like a formula."""
    return text.lstrip(" \t\r\n").startswith(("=", "+", "-", "@"))


def _number(cell: str) -> Cell:
    if not cell:
        return None
    return int(cell) if cell.removeprefix("-").isdigit() else float(cell)
