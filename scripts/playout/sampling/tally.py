"""Counts of one outcome, which add exactly and in any order.

A tally counts each value while there are at most `MOST_VALUES` of them. Past that it rounds
values toward zero, keeping as many leading bits as fit. Its sums are always exact. All of this
depends only on the values that went in, never on how they were grouped.
"""

from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

MOST_VALUES = 1 << 14
FLOAT_BITS = 53

Kind = Literal["boolean", "whole", "real"]
Values = NDArray[Any]
Counts = NDArray[np.int64]

_WIDER: list[Kind] = ["boolean", "whole", "real"]


@dataclass(frozen=True, eq=False)
class Tally:
    kind: Kind
    values: Values  # ascending
    counts: Counts
    total: int | Fraction
    squares: int | Fraction
    bits: int | None = None  # the leading bits that values keep, or None if they are not rounded

    @classmethod
    def of(cls, outcome: Values) -> Self:
        if outcome.dtype.kind == "f":
            ordered = np.sort(outcome.astype(np.float64) + 0.0)  # adding makes -0.0 into 0.0
            values, counts = _group(ordered, np.ones(ordered.size, np.int64))
            return cls._fitted("real", values, counts, *_exact_sums(ordered), None)
        values, counts = _count_whole(outcome)
        pairs = list(zip(values.tolist(), counts.tolist(), strict=True))
        total = sum(value * count for value, count in pairs)
        squares = sum(value * value * count for value, count in pairs)
        kind: Kind = "boolean" if outcome.dtype.kind == "b" else "whole"
        return cls._fitted(kind, values, counts, total, squares, None)

    @classmethod
    def merge(cls, tallies: list[Self]) -> Self:
        values = np.concatenate([tally.values for tally in tallies])
        order = np.argsort(values, kind="stable")
        counts = np.concatenate([tally.counts for tally in tallies])
        return cls._fitted(
            max((tally.kind for tally in tallies), key=_WIDER.index),
            *_group(values[order], counts[order]),
            sum(tally.total for tally in tallies),
            sum(tally.squares for tally in tallies),
            min((tally.bits for tally in tallies if tally.bits), default=None),
        )

    @classmethod
    def _fitted(
        cls,
        kind: Kind,
        values: Values,
        counts: Counts,
        total: int | Fraction,
        squares: int | Fraction,
        bits: int | None,
    ) -> Self:
        if bits or kind == "real" or values.size > MOST_VALUES:
            values, counts = _group(values.astype(np.float64), counts)
            if bits or kind == "whole" or values.size > MOST_VALUES:
                bits = _most_bits(values, bits or FLOAT_BITS)
                values, counts = _group(_keep_bits(values, bits), counts)
        return cls(kind, values, counts, total, squares, bits)

    @property
    def trials(self) -> int:
        return int(self.counts.sum())

    def at_most(self, value: float) -> int:
        """How many trials gave this value or less."""
        return int(self.counts[self.values <= value].sum())

    def ranges(self) -> tuple[Values, Values]:
        """The least and the greatest number that each of `values` stands for."""
        if self.bits is None:
            return self.values, self.values
        far = (self.values.view(np.uint64) | np.uint64(_dropped(self.bits))).view(np.float64)
        far = np.trunc(far) if self.kind == "whole" else far
        return np.minimum(self.values, far), np.maximum(self.values, far)

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "bits": self.bits,
            "values": self.values.tolist(),
            "counts": self.counts.tolist(),
            "total": str(self.total),
            "squares": str(self.squares),
        }

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        rounded = record["bits"] or record["kind"] == "real"
        values = np.array(record["values"], np.float64 if rounded else object)
        return cls(
            record["kind"],
            values if rounded else _narrowed(values),
            np.array(record["counts"], np.int64),
            Fraction(record["total"]),
            Fraction(record["squares"]),
            record["bits"],
        )


def _count_whole(outcome: Values) -> tuple[Values, Counts]:
    if outcome.dtype.kind == "b":
        hits = np.count_nonzero(outcome)
        counts = np.array([outcome.size - hits, hits])
    elif outcome.dtype.kind == "O" or not 0 <= outcome.min() <= (top := outcome.max()) < 1 << 16:
        values, counts = np.unique(outcome, return_counts=True)
        return _narrowed(values), counts
    elif top < 128 and outcome.size >= 1 << 14 and outcome.size % 2 == 0:
        # Counting bytes two at a time halves the slowest part of the quickest games.
        pairs = np.ascontiguousarray(outcome, np.uint8).view(np.uint16)
        size = int(top) + 1
        grid = np.bincount(pairs, minlength=256 * size).reshape(size, 256)[:, :size]
        counts = grid.sum(axis=0) + grid.sum(axis=1)
    else:
        counts = np.bincount(outcome.astype(np.intp, copy=False))
    values = np.flatnonzero(counts)
    return values, counts[values]


def _narrowed(values: Values) -> Values:
    """Ascending whole numbers as int64 if they fit, and else as Python's own."""
    fits = -(2**63) <= int(values[0]) <= int(values[-1]) < 2**63
    return values.astype(np.int64 if fits else object)


def _starts(ordered: Values) -> NDArray[np.intp]:
    """Where each run of equal values begins."""
    return np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))


def _group(ordered: Values, counts: Counts) -> tuple[Values, Counts]:
    starts = _starts(ordered)
    return ordered[starts], np.add.reduceat(counts, starts)


def _dropped(bits: int) -> int:
    return (1 << FLOAT_BITS - bits) - 1


def _keep_bits(values: Values, bits: int) -> Values:
    return (values.view(np.uint64) & ~np.uint64(_dropped(bits))).view(np.float64) + 0.0


def _most_bits(ordered: Values, bits: int) -> int:
    while np.count_nonzero(np.diff(_keep_bits(ordered, bits))) >= MOST_VALUES:
        bits -= 1
    return bits


def _exact_sums(ordered: Values) -> tuple[Fraction, Fraction]:
    """The sum and the sum of squares of sorted floats, with no rounding at all.

    Floats of one exponent are whole multiples of one unit. Cut into limbs of 18 bits, those and
    their products add up in int64.
    """
    fractions, exponents = np.frexp(ordered)
    whole = np.ldexp(fractions, FLOAT_BITS).astype(np.int64)
    limbs = {0: whole & 0x3FFFF, 18: whole >> 18 & 0x3FFFF, 36: whole >> 36}
    starts = _starts(exponents)
    lowest = int(exponents.min())
    shifts = (exponents[starts] - lowest).astype(object)

    def add(terms: Counts, shift: Values) -> int:
        return int((np.add.reduceat(terms, starts).astype(object) << shift).sum())

    total = sum(add(limb, shifts + place) for place, limb in limbs.items())
    squares = sum(add(limbs[i] * limbs[j], 2 * shifts + i + j) for i, j in product(limbs, limbs))
    unit = Fraction(2) ** (lowest - FLOAT_BITS)
    return total * unit, squares * unit * unit
