"""Naming the first place where what is published differs from what was recomputed."""

import csv
import math
from itertools import zip_longest
from pathlib import Path

from playout.audit.record import DifferenceError
from playout.present.table import Line, read_table
from playout.sampling.digests import point_digest
from playout.sampling.tally import Tallies
from playout.study.model import COLUMNS

_CONTEXT = 40  # characters


def tallies(stored: Tallies, played: Tallies) -> str | None:
    if point_digest(stored) == point_digest(played):
        return None
    if stored.keys() != played.keys():
        return f"has the outcomes {', '.join(stored)}, not {', '.join(played)}"
    for name, tally in stored.items():
        have, want = (
            dict(zip(each.values.tolist(), each.counts.tolist(), strict=True))
            for each in (tally, played[name])
        )
        for value in sorted(have.keys() | want.keys()):
            if (was := have.get(value, 0)) != (now := want.get(value, 0)):
                return f"counts {name} = {value} in {was:,} trials, but playing again gives {now:,}"
    return "has sums that playing again does not give"


def tables(published: Path, recomputed: Path, error: float, is_older: bool) -> int:
    """Match rows by point, quantity and `at`. Returns how many an older table lacks."""
    with (
        published.open(encoding="utf-8-sig", errors="replace", newline="") as theirs,
        recomputed.open(encoding="utf-8", newline="") as ours,
    ):
        try:
            (header, found), (whole_header, points) = read_table(theirs), read_table(ours)
            kept = [column for column in whole_header if column in header or column in COLUMNS]
            if header != (kept if is_older else whole_header):
                raise DifferenceError(f"line 1 should be {','.join(whole_header)}")
            lacking = 0
            for lines, expected in zip_longest(found, points, fillvalue=list[Line]()):
                rows = (dict(zip(whole_header, cells, strict=True)) for _, cells in expected)
                keyed = {(row["quantity"], row["at"]): row for row in rows}
                left = _match(header, lines, keyed, error)
                if left and not (is_older and lines):
                    raise DifferenceError(f"lacks the row {','.join(left[0].values())}")
                lacking += len(left)
        except csv.Error as problem:
            raise DifferenceError(f"is not CSV: {problem}") from problem
    return lacking


def _match(
    header: list[str], lines: list[Line], rows: dict[tuple[str, str], dict[str, str]], error: float
) -> list[dict[str, str]]:
    """Returns the rows of a point that no line has."""
    for number, cells in lines:
        given = dict(zip(header, cells, strict=False))
        if len(cells) != len(header) or not (
            row := rows.pop((given["quantity"], given["at"]), None)
        ):
            raise DifferenceError(f"line {number}: recomputing gives no such row")
        for column, cell in given.items():
            if cell != row[column] and not _within_rounding(column, cell, row, error):
                raise DifferenceError(
                    f"line {number}: {column} is {cell or 'empty'}, "
                    f"but recomputing gives {row[column] or 'nothing'}"
                )
    return list(rows.values())


def _within_rounding(column: str, given: str, row: dict[str, str], error: float) -> bool:
    """Estimates are ratios of whole numbers, the same everywhere. The rest pass through SciPy."""
    try:
        was, now = float(given), float(row[column])
        if column in ("low", "high") and row["std_error"]:
            return abs(was - now) <= 1e-6 * float(row["std_error"]) + 2 * math.ulp(now)
    except ValueError:
        return False
    if column == "exact":
        return math.isclose(was, now, rel_tol=1e-10, abs_tol=min(error, 1e-12) + 1e-290)
    return column == "std_error" and math.isclose(was, now, rel_tol=1e-12)


def files(published: Path, recomputed: Path) -> None:
    theirs, ours = published.read_bytes(), recomputed.read_bytes()
    if theirs == ours:
        return
    at = next(at for at, (a, b) in enumerate(zip_longest(theirs, ours)) if a != b)
    if published.suffix not in (".html", ".svg"):
        raise DifferenceError(f"differs from byte {at:,} on")
    line = theirs.count(b"\n", 0, at) + 1
    around = slice(max(at - _CONTEXT, theirs.rfind(b"\n", 0, at) + 1), at + _CONTEXT)
    was, now = (data[around].decode(errors="ignore") for data in (theirs, ours))
    raise DifferenceError(f"line {line} has {was!r}, but recomputing gives {now!r}")
