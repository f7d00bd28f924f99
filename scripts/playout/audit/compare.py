"""Naming the first place where what is published differs from what was recomputed."""

import csv
import io
import math
from itertools import zip_longest

from playout.games.playing import Tallies
from playout.store.shards import point_digest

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


def tables(published: bytes, recomputed: str, exact_error: float) -> str | None:
    header, *rows = csv.reader(io.StringIO(recomputed, newline=""))
    reader = csv.reader(io.StringIO(published.decode("utf-8-sig", "replace"), newline=""))
    try:
        if next(reader, None) != header:
            return f"line 1 should be {','.join(header)}"
        for found, row in zip_longest(reader, rows):
            if found != row and (what := _row(header, found, row, exact_error)):
                return f"line {reader.line_num + (found is None)}: {what}"
    except csv.Error as error:
        return f"line {reader.line_num}: {error}"
    return None


def _row(
    header: list[str], found: list[str] | None, row: list[str] | None, error: float
) -> str | None:
    if row is None:
        return "is one too many"
    if found is None or len(found) != len(row):
        return f"should be {','.join(row)}"
    cells = dict(zip(header, row, strict=True))
    for (column, cell), given in zip(cells.items(), found, strict=True):
        if given != cell and not _within_rounding(column, given, cells, error):
            return f"{column} is {given or 'empty'}, but recomputing gives {cell or 'nothing'}"
    return None


def _within_rounding(column: str, given: str, cells: dict[str, str], error: float) -> bool:
    """Estimates are ratios of whole numbers, the same everywhere. The rest pass through SciPy."""
    try:
        was, now = float(given), float(cells[column])
        if column in ("low", "high") and cells["std_error"]:
            return abs(was - now) <= 1e-6 * float(cells["std_error"]) + 2 * math.ulp(now)
    except ValueError:
        return False
    if column == "exact":
        return math.isclose(was, now, rel_tol=1e-10, abs_tol=min(error, 1e-12) + 1e-290)
    return column == "std_error" and math.isclose(was, now, rel_tol=1e-12)


def files(published: bytes, recomputed: bytes, is_text: bool) -> str | None:
    if published == recomputed:
        return None
    at = next(at for at, (a, b) in enumerate(zip_longest(published, recomputed)) if a != b)
    if not is_text:
        return f"differs from byte {at:,} on"
    line = published.count(b"\n", 0, at) + 1
    around = slice(max(at - _CONTEXT, published.rfind(b"\n", 0, at) + 1), at + _CONTEXT)
    was, now = (data[around].decode(errors="ignore") for data in (published, recomputed))
    return f"line {line} has {was!r}, but recomputing gives {now!r}"
