"""Naming the first place where what is published differs from what was recomputed."""

import csv
import math
import re
from decimal import Decimal
from fractions import Fraction
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from playout.audit.record import DifferenceError
from playout.exhibits import words
from playout.present.table import Line, read_table
from playout.sampling.digests import point_digest
from playout.sampling.tally import Tallies, Tally
from playout.stats.columns import COLUMNS

_CONTEXT = 40  # characters
_FINENESS = 10**9  # a real outcome that is rounded otherwise moves by less than one part in so many
_LONG_DECIMAL = re.compile(r"\d+\.\d{3,}")

Cells = dict[str, str]


class Leeway(NamedTuple):
    error: float  # that the game declares for its exact answers
    is_older: bool  # other code wrote the table
    is_rounded: bool  # the trials' last bits differ here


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


def are_alike_but_for_rounding(stored: Tallies, played: Tallies) -> bool:
    """Another processor may round np.exp otherwise, which moves only a real's last bits."""

    def is_near(one: Tally, other: Tally) -> bool:
        if one.kind != "real" or other.kind != "real":
            return point_digest({"": one}) == point_digest({"": other})
        is_square_near = abs(Fraction(one.squares - other.squares)) * _FINENESS <= one.squares
        return (
            is_square_near
            and ((one.total - other.total) * _FINENESS) ** 2 <= one.squares * one.trials
        )

    return stored.keys() == played.keys() and all(is_near(stored[n], played[n]) for n in stored)


def tables(published: Path, recomputed: Path, leeway: Leeway) -> list[str]:
    """Match rows by point, quantity and `at`. Returns what only an older release excuses."""
    with (
        published.open(encoding="utf-8-sig", errors="replace") as theirs,
        recomputed.open(encoding="utf-8") as ours,
    ):
        try:
            (header, found), (whole_header, points) = read_table(theirs), read_table(ours)
            kept = [column for column in whole_header if column in header or column in COLUMNS]
            if header != (kept if leeway.is_older else whole_header):
                raise DifferenceError(f"line 1 should be {','.join(whole_header)}")
            lacking, other_intervals = 0, list[int]()
            for lines, expected in zip_longest(found, points, fillvalue=list[Line]()):
                rows = (dict(zip(whole_header, cells, strict=True)) for _, cells in expected)
                left = {(row["quantity"], row["at"]): row for row in rows}
                other_intervals += [
                    line[0] for line in lines if not _matches(header, line, left, leeway)
                ]
                if left and not (leeway.is_older and lines):
                    raise DifferenceError(f"lacks the row {','.join(left.popitem()[1].values())}")
                lacking += len(left)
        except csv.Error as problem:
            raise DifferenceError(f"is not CSV: {problem}") from problem
    excused = [f"{words.counted(lacking, 'row')} that today's table has besides"] if lacking else []
    if other_intervals:
        lines_in = words.spell_all(other_intervals)
        excused.append(f"errors and intervals that were computed otherwise, in lines {lines_in}")
    return excused


def _matches(
    header: list[str], line: Line, rows: dict[tuple[str, str], Cells], leeway: Leeway
) -> bool:
    """Take a line's row from `rows`. False if only an older release's intervals differ."""
    number, given = line[0], dict(zip(header, line[1], strict=False))
    if len(line[1]) != len(header) or not (row := rows.pop((given["quantity"], given["at"]), None)):
        raise DifferenceError(f"line {number}: recomputing gives no such row")
    unlike = [c for c in header if given[c] != row[c] and not _is_near(c, given[c], row, leeway)]
    for column in unlike:
        if not (leeway.is_older and column in ("std_error", "low", "high")):
            raise DifferenceError(
                f"line {number}: {column} is {given[column] or 'empty'}, "
                f"but recomputing gives {row[column] or 'nothing'}"
            )
    return not unlike


def _is_near(column: str, given: str, row: Cells, leeway: Leeway) -> bool:
    """Estimates are ratios of whole numbers, the same everywhere. The rest pass through SciPy."""
    try:
        was, now = float(given), float(row[column])
    except ValueError:
        return False
    width = float(row["high"]) - float(row["low"]) if row["low"] and row["high"] else 0
    if leeway.is_rounded and column in ("estimate", "std_error", "low", "high"):
        return math.isclose(was, now, rel_tol=1 / _FINENESS, abs_tol=1e-6 * width)
    if column in ("low", "high"):
        return abs(was - now) <= 2.5e-7 * width + 2 * math.ulp(now)
    if column == "exact":
        return math.isclose(was, now, rel_tol=1e-10, abs_tol=min(leeway.error, 1e-12) + 1e-290)
    return column == "std_error" and math.isclose(was, now, rel_tol=1e-12)


def are_alike_but_for_last_digits(theirs: str, ours: str) -> bool:
    """Does each long decimal differ by no more than one in its last place, and nothing else?"""
    if _LONG_DECIMAL.sub("#", theirs) != _LONG_DECIMAL.sub("#", ours):
        return False
    pairs = zip_longest(_LONG_DECIMAL.findall(theirs), _LONG_DECIMAL.findall(ours), fillvalue="0")
    return all(
        abs(Decimal(a) - (now := Decimal(b))).scaleb(-int(now.as_tuple().exponent)) <= 1
        for a, b in pairs
    )


def texts(theirs: str, ours: str) -> None:
    if theirs != ours:
        at = next(at for at, (a, b) in enumerate(zip_longest(theirs, ours)) if a != b)
        line = theirs.count("\n", 0, at) + 1
        around = slice(max(at - _CONTEXT, theirs.rfind("\n", 0, at) + 1), at + _CONTEXT)
        raise DifferenceError(
            f"line {line} has {theirs[around]!r}, but recomputing gives {ours[around]!r}"
        )
