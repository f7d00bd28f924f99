"""Counts of one outcome, which add exactly and in any order.

A tally counts each value while there are at most `MOST_VALUES` of them. Past that it pools values
that share their leading bits, as many bits as fit. Its sums are always exact. All of this depends
only on the values that went in, never on how they were grouped.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from typing import Any, Literal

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
    values: Values  # ascending; of a pool, the least
    highs: Values  # the greatest of each pool, or else the values again
    counts: Counts
    total: int | Fraction
    squares: int | Fraction
    bits: int | None = None  # the leading bits that a pool shares, or None if there are no pools

    @classmethod
    def of(cls, outcome: Values) -> "Tally":
        if outcome.dtype.kind == "f":
            ordered = np.sort(outcome.astype(np.float64) + 0.0)  # adding makes -0.0 into 0.0
            ones = np.ones(ordered.size, np.int64)
            return cls("real", ordered, ordered, ones, *_exact_sums(ordered))._compact()
        values, counts = _count_whole(outcome)
        pairs = list(zip(values.tolist(), counts.tolist(), strict=True))
        total = sum(value * count for value, count in pairs)
        squares = sum(value * value * count for value, count in pairs)
        kind: Kind = "boolean" if outcome.dtype.kind == "b" else "whole"
        tally = cls(kind, values, values, counts, total, squares)
        return tally._compact() if values.size > MOST_VALUES else tally

    @classmethod
    def merge(cls, tallies: list["Tally"]) -> "Tally":
        values = np.concatenate([tally.values for tally in tallies])
        order = np.argsort(values, kind="stable")
        return cls(
            max((tally.kind for tally in tallies), key=_WIDER.index),
            values[order],
            np.concatenate([tally.highs for tally in tallies])[order],
            np.concatenate([tally.counts for tally in tallies])[order],
            sum(tally.total for tally in tallies),
            sum(tally.squares for tally in tallies),
            min((tally.bits for tally in tallies if tally.bits), default=None),
        )._compact()

    @property
    def trials(self) -> int:
        return int(self.counts.sum())

    def at_most(self, value: float) -> int:
        """How many trials gave this whole number or less."""
        below = self.values <= value
        if self.kind == "real" or (self.bits and (self.highs[below] > value).any()):
            raise ValueError(
                f"a tally of reals, or of over {MOST_VALUES:,} values, cannot count up to {value} "
                f"exactly: have `play` return a boolean outcome, such as x <= {value}"
            )
        return int(self.counts[below].sum())

    def exactly(self, values: Iterable[float]) -> dict[float, int]:
        """How many trials gave each value, but for any that lies in a pool with others."""
        counts = dict(zip(self.values.tolist(), self.counts.tolist(), strict=True))
        return {value: counts.get(value, 0) for value in values if not self._is_pooled(value)}

    def to_json(self) -> dict[str, Any]:
        pools = {"bits": self.bits, "highs": self.highs.tolist()} if self.bits else {}
        return pools | {
            "kind": self.kind,
            "values": self.values.tolist(),
            "counts": self.counts.tolist(),
            "total": str(self.total),
            "squares": str(self.squares),
        }

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Tally":
        if "bits" in record or record["kind"] == "real":
            values = np.array(record["values"], np.float64)
        else:
            values = _narrowed(np.array(record["values"], object))
        return cls(
            record["kind"],
            values,
            np.array(record["highs"], np.float64) if "bits" in record else values,
            np.array(record["counts"], np.int64),
            Fraction(record["total"]),
            Fraction(record["squares"]),
            record.get("bits"),
        )

    def _is_pooled(self, value: float) -> bool:
        if self.bits is None:
            return False
        at = max(int(self.values.searchsorted(float(value), side="right")) - 1, 0)
        in_pool = self.values[at] <= value <= self.highs[at] > self.values[at]
        return bool(in_pool or (self.kind == "whole" and abs(value) >= 2**FLOAT_BITS))

    def _compact(self) -> "Tally":
        """Count equal values together, and pool them if they are still too many."""
        if not (self.bits or self.kind == "real"):
            exact = self._grouped(self.values)
            if exact.values.size <= MOST_VALUES:
                return exact
        values, bits = self.values.astype(np.float64), self.bits or FLOAT_BITS
        while np.count_nonzero(np.diff(keys := _keep_bits(values, bits))) >= MOST_VALUES:
            bits -= 1
        is_exact = self.kind == "real" and not self.bits and bits == FLOAT_BITS
        floats = replace(self, values=values, highs=self.highs.astype(np.float64))
        return replace(floats._grouped(keys), bits=None if is_exact else bits)

    def _grouped(self, keys: Values) -> "Tally":
        starts = _starts(keys)
        highs, counts = (
            np.maximum.reduceat(self.highs, starts),
            np.add.reduceat(self.counts, starts),
        )
        return replace(self, values=self.values[starts], highs=highs, counts=counts)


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


def _keep_bits(values: Values, bits: int) -> Values:
    """Cut floats toward zero."""
    dropped = np.uint64((1 << FLOAT_BITS - bits) - 1)
    return (values.view(np.uint64) & ~dropped).view(np.float64)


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
