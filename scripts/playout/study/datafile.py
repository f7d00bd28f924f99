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
from typing import NamedTuple

from playout.errors import InputError, suggest
from playout.study.text import read_number, read_text

MOST_BYTES = 10_000_000

_WIDE_DIGITS = {wide: wide - 0xFEE0 for wide in range(0xFF0B, 0xFF1A)}  # with sign and marks
_PLAIN = {ord("−"): ord("-"), **_WIDE_DIGITS}
_HAS_DIGITS = re.compile(r"(?!\d{4}-\d\d-\d\d|\d\d?([./])\d\d?\1\d\d)\W{0,2}\d")  # but is no date
_MISSING = re.compile(r"#\S+[!?]|#?n/?a|nan|-?inf\w*|null|none|missing|-+|\?+", re.I)
_SUMMARY = re.compile(
    r"(grand |sub)?(totals?|sum|mean|average|avg|median|std|stdev|minimum|maximum)\b(?!-)", re.I
)
_UNITS = {"second", "sec", "s"}
_MEASURES = {"time", "timing", "duration", "value", "weight", *_UNITS}
_QUALIFIERS = {"step", "in", "per", "of", "taken", "measured"}
_BARE_COMMA = re.compile(r"-?\d+(,\d+)?")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[\xa0\u202f](?=\d{3}\b)")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


class Measurement(NamedTuple):
    value: float
    line: int


class _Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read_column(file: Path, column: str | int | None) -> list[Measurement]:
    """The numbers under a header, in a column counted from 1, or in the only column of numbers."""
    sheet = _Sheet(file)
    index = sheet.under(column) if isinstance(column, str) else sheet.find(column)
    return sheet.numbers(index)


class _Sheet:
    def __init__(self, file: Path) -> None:
        self._file = file
        text = unicodedata.normalize("NFC", read_text(file, MOST_BYTES)).translate(_PLAIN)
        lines = [line for line in text.splitlines() if re.search(r"\d", line)]
        usual = (mark for mark in "\t;" if 2 * sum(mark in line for line in lines) > len(lines))
        self._separator = next(usual, ",")
        self._has_quotes = any('"' in line for line in lines)
        rows = list(self._rows(text))
        start = next((at for at, row in enumerate(rows) if _is_data(row)), None)
        if start is None:
            place = f"{file} line {rows[-1].line}" if rows else file
            raise InputError(f"{place}: found no numbers; give one on each line, with no units")
        self._above, self._data = rows[:start], rows[start:]

    def under(self, name: str) -> int:
        """The column that has this header. Everything below the header is data."""
        rows = self._above + self._data
        for at, row in enumerate(rows):
            if found := [n for n, cell in enumerate(row.cells) if _same_name(cell, name)]:
                if len(found) > 1:
                    raise self._mistake(row, f"{len(found)} columns are called {name!r}")
                self._above, self._data = rows[: at + 1], rows[at + 1 :]
                if not self._data:
                    raise self._mistake(row, "no numbers follow this header")
                if len(row.cells) == 1 and self._has_bare_commas():
                    self._rejoin_commas()
                self._check_widths(len(row.cells))
                return found[0]
        header = self._above[-1] if self._above else self._data[0]
        names = filter(None, header.cells) if self._above else ()
        raise self._mistake(header, f"no column is called {name!r}. {suggest(name, names)}")

    def find(self, number: int | None) -> int:
        """The column with this number, or else the only one that could be meant."""
        if number in (None, 1) and self._has_bare_commas() and not self._header_width():
            if not self._is_one_column():
                row = next(row for row in self._data if len(row.cells) == 2)
                raise self._mistake(
                    row,
                    f"is {','.join(row.cells)} one number or two? For one, write a decimal point, "
                    f"or name its header, as in {self._example('HEADER')}. For two, choose "
                    "a column by its header",
                )
            self._rejoin_commas()
        self._check_widths(self._header_width() or min(len(row.cells) for row in self._data))
        index = number - 1 if number else self._only_numeric()
        self._check_header(index)
        return index

    def numbers(self, index: int) -> list[Measurement]:
        cells = [row.cell(index) for row in self._data]
        marks = {mark for cell in cells for mark in ".," if mark in cell}
        # Only a number that cannot be in thousands shows which mark is the decimal one.
        proven = {m for cell in cells if not _THOUSANDS.fullmatch(cell) for m in marks if m in cell}
        proven |= {"."} if self._separator != ";" else set()
        measurements = []
        for row, cell in zip(self._data, cells, strict=True):
            if summary := next(filter(_SUMMARY.match, row.cells), None):
                raise self._mistake(row, f"looks like a summary ({summary}): remove the row")
            if (value := _number(cell)) is None:
                raise self._mistake(row, _not_a_number(cell, index))
            if "," in cell and len(marks) == 2:
                raise self._mistake(row, f"{cell} has a comma, but other numbers have a point")
            if _THOUSANDS.fullmatch(cell) and cell[-4] not in proven:
                both = f"{cell[:-4]}{cell[-3:]} or {cell}0"
                raise self._mistake(row, f"is the mark in {cell} for thousands? Write {both}")
            measurements.append(Measurement(value, row.line))
        return measurements

    def _rows(self, text: str) -> Iterator[_Row]:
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

    def _header_width(self) -> int:
        """How many columns the header has, or 0 if what is above the data may be a title."""
        return width if self._above and (width := len(self._above[-1].cells)) > 1 else 0

    def _has_bare_commas(self) -> bool:
        """Could this be one column, which a spreadsheet saved with decimal commas?"""
        lines = [self._separator.join(row.cells) for row in self._data]
        has_commas = any("," in line for line in lines) and self._separator == ","
        return has_commas and not self._has_quotes and all(map(_BARE_COMMA.fullmatch, lines))

    def _is_one_column(self) -> bool:
        """Is the line above a header, and not the title of two columns?"""
        if not self._above or _numbers_the_rows([row.cell(0) for row in self._data]):
            return False
        above = self._above[-1].cell(0)
        is_unit = _is_heading(above) and bool(_words(above) & _UNITS)
        return is_unit or any(len(row.cells) == 1 for row in self._data)

    def _rejoin_commas(self) -> None:
        self._data = [_Row(row.line, [",".join(row.cells)]) for row in self._data]

    def _only_numeric(self) -> int:
        header = self._above[-1] if self._header_width() else _Row(self._data[0].line, [])
        width = min(max(len(row.cells) for row in [header, *self._data]), 1_000)
        columns = [[row.cell(index) for row in self._data] for index in range(width)]
        is_table = sum(map(any, columns)) > 1 or header.cells
        likely = [
            index
            for index, cells in enumerate(columns)
            if _words(header.cell(index)) & _MEASURES
            or (_has_numbers(cells) and not (is_table and _numbers_the_rows(cells)))
        ]
        if len(likely) == 1:
            return likely[0]
        names = [header.cell(index) or str(index + 1) for index in likely or range(width)]
        raise self._mistake(
            header,
            f"which column is meant: {', '.join(names):.200}? Give one value on each line, "
            f"and choose as in {self._example(names[-1])}",
        )

    def _check_header(self, index: int) -> None:
        """Make sure that the row just above the data is a header, and not a bad first value."""
        if not self._above or index >= len((row := self._above[-1]).cells):
            return
        cell = row.cell(index)
        is_title = len(re.findall(r"[^\W\d]{4,}", cell)) > 1
        if not cell or _MISSING.fullmatch(cell) or (_HAS_DIGITS.match(cell) and not is_title):
            raise self._mistake(row, _not_a_number(cell, index))
        if _is_heading(cell):
            return
        for earlier in self._above[-2:-1]:
            spans_the_row = sum(map(bool, earlier.cells)) >= min(sum(map(bool, row.cells)), 2)
            is_close = earlier.line + 1 == row.line or " " not in earlier.cell(index)
            if earlier.cell(index) and spans_the_row and is_close:  # so that may be the header
                hint = f"If it is the header, say so as in {self._example(cell)}"
                raise self._mistake(row, f"{_not_a_number(cell, index)}. {hint}")

    def _check_widths(self, usual: int) -> None:
        """A row with cells to spare may have a decimal comma, which would shift its columns."""
        widths = {len(row.cells) for row in self._data}
        for row in self._data:
            if any(row.cells[usual:]) or (len(widths) > 1 and len(row.cells) > max(usual, 2)):
                hint = ": is a comma in a number?" if self._separator == "," else ""
                raise self._mistake(row, f"has {len(row.cells)} cells, not {usual}{hint}")

    def _example(self, column: str | int) -> str:
        return f"{{file: {self._file.name}, column: {column!s:.60}}}"

    def _mistake(self, row: _Row, what: str) -> InputError:
        return InputError(f"{self._file} line {row.line}: {what}")


def _not_a_number(cell: str, index: int) -> str:
    return f"{cell!r:.60} is not a number" if cell else f"column {index + 1} is empty"


def _number(cell: str) -> float | None:
    return read_number(_SPACED_THOUSANDS.sub("", cell).replace(",", "."))


def _has_numbers(cells: list[str]) -> bool:
    """Any number, or mostly such things as `36 s`."""
    filled = list(filter(None, cells))
    mostly_digits = 0 < len(filled) <= 2 * sum(bool(_HAS_DIGITS.match(cell)) for cell in filled)
    return mostly_digits or any(_number(cell) is not None for cell in filled)


def _is_heading(cell: str) -> bool:
    return bool(_words(cell) & _MEASURES) and _words(cell) <= _MEASURES | _QUALIFIERS


def _words(cell: str) -> set[str]:
    return {word.removesuffix("s") or word for word in re.findall(r"[^\W_]+", cell.casefold())}


def _is_data(row: _Row) -> bool:
    return any(_number(cell) is not None for cell in row.cells)


def _same_name(cell: str, name: str) -> bool:
    return cell.casefold().split() == unicodedata.normalize("NFC", name).casefold().split()


def _numbers_the_rows(cells: list[str]) -> bool:
    first = _number(cells[0])
    counts_on = (_number(cell) == at for at, cell in enumerate(cells, start=first == 1))
    return len(cells) > 1 and all(counts_on)
