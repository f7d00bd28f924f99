"""A column of measurements from a text file, as a spreadsheet or a person saved it.

Blank rows, a title and a header are passed over. Every other row must give a number that can be
read in only one way.
"""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from statistics import mode
from typing import NamedTuple

import numpy as np

from playout.errors import InputError, suggest
from playout.study.summaries import summaries
from playout.study.text import Unit, read_measure, read_text

MOST_BYTES = 10_000_000

_PLAIN = {ord("−"): ord("-")} | {wide: wide - 0xFEE0 for wide in range(0xFF0B, 0xFF1B)}
_HAS_DIGITS = re.compile(r"(?!\d{4}-\d\d-\d\d|\d\d?([./])\d\d?\1\d\d)\W{0,2}\d")  # but is no date
_MISSING = re.compile(r"(#\S+[!?]|#?n/?a|nan|-?inf\w*|null|none|missing|-+|\?+)?", re.I)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


class _Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read_column(file: Path, column: str | int | None, unit: Unit) -> dict[int, float]:
    """By line: the numbers under a header, in a column counted from 1, or in the only such one."""
    sheet = _Sheet(file, unit)
    return sheet.numbers(sheet.under(column) if isinstance(column, str) else sheet.find(column))


class _Sheet:
    def __init__(self, file: Path, unit: Unit) -> None:
        self._file, self._unit = file, unit
        text = unicodedata.normalize("NFC", read_text(file, MOST_BYTES)).translate(_PLAIN)
        lines = [line for line in text.splitlines() if re.search(r"\d", line)]
        usual = (mark for mark in "\t;" if 2 * sum(mark in line for line in lines) > len(lines))
        self._separator = next(usual, ",")
        self._is_bare = self._separator == "," and not any('"' in line for line in lines)
        self._rows = list(self._read(text))
        starts = (at for at, row in enumerate(self._rows) if any(map(_is_number, row.cells)))
        if (start := next(starts, None)) is None:
            place = f"{file} line {self._rows[-1].line}" if self._rows else file
            raise InputError(f"{place}: found no numbers; give one on each line, with no units")
        self._start_at(start)

    def under(self, name: str) -> int:
        """The column that has this header. Everything below the header is data."""
        wanted = unicodedata.normalize("NFC", name).casefold().split()
        for at, row in enumerate(self._rows):
            if found := [
                n for n, cell in enumerate(row.cells) if cell.casefold().split() == wanted
            ]:
                if len(found) > 1 or row is self._rows[-1]:
                    what = f"{len(found)} columns are called {name!r}"
                    raise self._mistake(row, what if found[1:] else "no numbers follow this header")
                self._start_at(at + 1)
                self._settle_width(len(row.cells), is_one_column=len(row.cells) == 1)
                return found[0]
        names = filter(None, self._header.cells)
        raise self._mistake(self._header, f"no column is called {name!r}. {suggest(name, names)}")

    def find(self, number: int | None) -> int:
        """The column with this number, or else the only one that could be meant."""
        width, narrowest = len(self._header.cells), min(len(row.cells) for row in self._data)
        is_one_column = width == 1 and (narrowest == 1 or self._unit.is_named(self._header.cell(0)))
        is_one_column &= number in (None, 1) and not _numbers_the_rows(self._column(0))
        if number in (None, 1) and width < 2 and not is_one_column and (row := self._bare_comma()):
            ways = f"write a decimal point, or name its header: {self._example('HEADER')}"
            what = f"is {','.join(row.cells)} one number or two? For one, {ways}"
            raise self._mistake(row, f"{what}. For two, choose a column by its header")
        self._settle_width(width if width > 1 else narrowest, is_one_column)
        index = number - 1 if number else self._only_numeric()
        if index < width:
            self._check_header(index)
        return index

    def numbers(self, index: int) -> dict[int, float]:
        cells, header = self._column(index), self._header.cell(index)
        if other := self._unit.other_in(header):
            what = f"this column is in {other}: give it in {self._unit.name}, and head it so"
            raise self._mistake(self._header, what)
        marks = {mark for cell in cells for mark in ".," if mark in cell}
        # Only a number that cannot be in thousands shows which mark is the decimal one.
        proven = {m for cell in cells if not _THOUSANDS.fullmatch(cell) for m in marks if m in cell}
        proven |= {"."} if self._separator != ";" else set()
        has_seconds = marks or self._unit.is_named(header) or any(c.count(":") > 1 for c in cells)
        for row, cell in zip(self._data, cells, strict=True):
            if not _is_number(cell):
                raise self._mistake(row, _not_a_number(cell, index))
            if "," in cell and len(marks) == 2:
                raise self._mistake(row, f"{cell} has a comma, but other numbers have a point")
            if _THOUSANDS.fullmatch(cell) and cell[-4] not in proven:
                both = f"{cell[:-4]}{cell[-3:]} or {cell}0"
                raise self._mistake(row, f"is the mark in {cell} for thousands? Write {both}")
            if ":" in cell and not has_seconds:
                raise self._mistake(
                    row, f"is {cell} in minutes or hours? Write 0:{cell} or {cell}:00"
                )
        values = [read_measure(cell) or 0 for cell in cells]
        self._check_summaries(values, cells, self._column(0 if index else 1))
        return {row.line: value for row, value in zip(self._data, values, strict=True)}

    def _read(self, text: str) -> Iterator[_Row]:
        stream = io.StringIO(re.sub(r'" +(?=[,;\t\r\n]|$)', '"', text), newline="")
        reader = csv.reader(stream, delimiter=self._separator, skipinitialspace=True, strict=True)
        line = 1
        try:
            for cells in reader:
                if any(stripped := [cell.strip() for cell in cells]):
                    yield _Row(line, stripped)
                line = reader.line_num + 1
        except csv.Error as error:
            raise self._mistake(_Row(line, []), f"check the quotes here: {error}") from error

    def _start_at(self, start: int) -> None:
        self._above, self._data = self._rows[:start], self._rows[start:]
        self._header = self._above[-1] if start else _Row(self._data[0].line, [])

    def _column(self, index: int) -> list[str]:
        return [row.cell(index) for row in self._data]

    def _bare_comma(self) -> _Row | None:
        """The first row with a comma, if this could be one column saved with decimal commas."""
        could = all(re.fullmatch(r"-?[\d:]+(,\d+)?", ",".join(row.cells)) for row in self._data)
        return next((row for row in self._data if row.cells[1:] and could and self._is_bare), None)

    def _settle_width(self, usual: int, is_one_column: bool) -> None:
        """A row with cells to spare may have a decimal comma, which would shift its columns."""
        if is_one_column and self._bare_comma():
            self._data = [_Row(row.line, [",".join(row.cells)]) for row in self._data]
        widths = {len(row.cells) for row in self._data}
        for row in self._data:
            if any(row.cells[usual:]) or (len(widths) > 1 and len(row.cells) > max(usual, 2)):
                hint = ": is a comma in a number?" if self._separator == "," else ""
                raise self._mistake(row, f"has {len(row.cells)} cells, not {usual}{hint}")

    def _only_numeric(self) -> int:
        header = self._header if self._header.cells[1:] else _Row(self._data[0].line, [])
        width = min(max(len(row.cells) for row in [header, *self._data]), 1_000)
        columns = dict(enumerate(map(self._column, range(width))))
        is_table = sum(map(any, columns.values())) > 1 or header.cells
        named = [at for at in columns if self._unit.is_named(header.cell(at))]
        numeric = [at for at, cells in columns.items() if _has_numbers(cells)]
        likely = {at for at in numeric if not (is_table and _numbers_the_rows(columns[at]))}
        if len(likely := likely.union(named)) == 1:
            return likely.pop()
        names = ", ".join(header.cell(at) or str(at + 1) for at in sorted(likely or columns))
        example = self._example(header.cell(named[0]) if named else "ONE OF THEM")
        raise self._mistake(header, f"which column is meant: {names:.200}? Choose as in {example}")

    def _check_header(self, index: int) -> None:
        """Make sure that the row just above the data is a header, and not a bad first value."""
        row, cell = self._header, self._header.cell(index)
        is_title = len(re.findall(r"[^\W\d]{4,}", cell)) > 1
        if _MISSING.fullmatch(cell) or (_HAS_DIGITS.match(cell) and not is_title):
            raise self._mistake(row, _not_a_number(cell, index))
        if len(self._above) > 1 and not self._unit.is_named(cell):
            earlier = self._above[-2]
            spans_the_row = sum(map(bool, earlier.cells)) >= min(sum(map(bool, row.cells)), 2)
            is_close = earlier.line + 1 == row.line or " " not in earlier.cell(index)
            if earlier.cell(index) and spans_the_row and is_close:  # so that may be the header
                hint = f"If it is the header, say so as in {self._example(cell)}"
                raise self._mistake(row, f"{_not_a_number(cell, index)}. {hint}")

    def _check_summaries(self, values: list[float], cells: list[str], labels: list[str]) -> None:
        forms = [(bool(label), bool(re.match(r"\W*\d", label))) for label in labels]
        usual, gaps = mode(forms), np.flatnonzero(np.diff([row.line for row in self._data]) > 1) + 1
        odd = [at for at, form in enumerate(forms) if form != usual]
        odd += gaps.tolist() if gaps.size == 1 and gaps[0] > len(cells) / 2 else []
        units = 0.1 ** np.array([len(re.sub(r"^[^.,]*.?", "", cell)) for cell in cells])
        floats = np.array([min(value, 1e300) for value in values], np.float64)
        if found := next(summaries(floats, units, odd, usual == (True, False)), None):
            what = f"looks like a summary, as {cells[found[0]]} is the {found[1]} of other rows"
            raise self._mistake(
                self._data[found[0]], f"{what}: remove it, or else move it among them"
            )

    def _example(self, column: str) -> str:
        return f"{{file: {self._file.name}, column: {column:.60}}}"

    def _mistake(self, row: _Row, what: str) -> InputError:
        return InputError(f"{self._file} line {row.line}: {what}")


def _not_a_number(cell: str, index: int) -> str:
    return f"{cell!r:.60} is not a number" if cell else f"column {index + 1} is empty"


def _is_number(cell: str) -> bool:
    return read_measure(cell) is not None


def _has_numbers(cells: list[str]) -> bool:
    """Any number, or mostly such things as `36 s`."""
    digits = sum(bool(_HAS_DIGITS.match(cell)) for cell in cells)
    return 0 < sum(map(bool, cells)) <= 2 * digits or any(map(_is_number, cells))


def _numbers_the_rows(cells: list[str]) -> bool:
    counting = enumerate(cells, start=1 if read_measure(cells[0]) == 1 else 0)
    return len(cells) > 1 and all(read_measure(cell) == at for at, cell in counting)
