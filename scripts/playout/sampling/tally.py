"""Counts of one outcome, which add exactly and in any order.

A tally counts each value while there are at most `MOST_VALUES` of them. Past that it pools values
that share their leading bits, as many bits as fit. Its sums are always exact. All of this depends
only on the values that went in, never on how they were grouped.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal

import numpy as np

from playout.sampling import groups, sums
from playout.sampling.groups import FLOAT_BITS, MOST_VALUES, Counts, Groups, Values

Kind = Literal["boolean", "whole", "real"]

_WIDER: list[Kind] = ["boolean", "whole", "real"]


@dataclass(frozen=True, eq=False)
class Tally:
    kind: Kind
    values: Values  # these four are its groups
    highs: Values
    counts: Counts
    bits: int | None
    total: int | Fraction
    squares: int | Fraction

    @classmethod
    def of(cls, outcome: Values, bits: int | None = None) -> "Tally":
        """Given the `bits` of a tally that this one is to join, compiled loops need no sort."""
        if outcome.dtype.kind == "b":
            hits = int(np.count_nonzero(outcome))
            seen = np.flatnonzero(counts := np.array([outcome.size - hits, hits]))
            return cls("boolean", seen, seen, counts[seen], None, hits, hits)
        if outcome.dtype.kind == "f":
            reals = np.add(outcome, 0.0, dtype=np.float64)  # adding makes -0.0 into 0.0
            add_up = sums.of_many_reals if bits else sums.of_reals
            return cls("real", *_grouped(reals, bits), *add_up(reals))
        least, most = int(outcome.min()), int(outcome.max())
        if most - least >= MOST_VALUES:
            size = max(-least, most).bit_length()
            return cls("whole", *_grouped(outcome, bits), *sums.of_whole(outcome, size))
        return cls.of_counts(least, groups.count_from(least, most - least, outcome))

    @classmethod
    def of_counts(cls, least: int, counts: Counts) -> "Tally":
        """From how often `least`, `least` + 1, ... occurred."""
        seen = np.flatnonzero(counts)
        values, counts = seen.astype(object) + least, counts[seen]
        weighed, narrow = values * counts, groups.narrowed(values)
        return cls("whole", narrow, narrow, counts, None, weighed.sum(), (weighed * values).sum())

    @classmethod
    def merge(cls, tallies: list["Tally"]) -> "Tally":
        if len(tallies) == 1:
            return tallies[0]
        kind = max((tally.kind for tally in tallies), key=_WIDER.index)
        parts = [Groups(each.values, each.highs, each.counts, each.bits) for each in tallies]
        return cls(
            kind,
            *groups.joined(parts, is_real=kind == "real"),
            sum(tally.total for tally in tallies),
            sum(tally.squares for tally in tallies),
        )

    @property
    def trials(self) -> int:
        return int(self.counts.sum())

    @property
    def varied(self) -> bool:
        return bool(self.values[0] != self.highs[-1])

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
        if self.kind != "real" and not self.bits:
            counts = dict(zip(self.values.tolist(), self.counts.tolist(), strict=True))
            return {value: counts.get(value, 0) for value in values}
        found = {}
        for value in values:
            low, high = value - (near := self.rounding(value)), value + near
            touched = slice(self.highs.searchsorted(low), self.values.searchsorted(high, "right"))
            is_alone = (self.values[touched] >= low).all() and (self.highs[touched] <= high).all()
            if is_alone and (self.kind == "real" or abs(value) < 2**FLOAT_BITS):
                found[value] = int(self.counts[touched].sum())
        return found

    def rounding(self, value: float) -> float:
        """How far arithmetic may have moved a real from `value`, as it does 3 * 0.1 from 0.3."""
        if self.kind != "real":
            return 0
        size, epsilon = self._precision
        return max(abs(value), size) * epsilon

    @cached_property
    def _precision(self) -> tuple[float, float]:
        """The usual size of its values, and a few times the precision that they were made in."""
        quartiles = self.counts.cumsum().searchsorted([self.trials / 4, self.trials * 3 / 4])
        # Round numbers fit in single precision too, but do not fill it.
        digits = int(np.bitwise_or.reduce(self.values.view(np.int64)))
        is_single = not digits % 2 ** (FLOAT_BITS - 24) and digits % 2 ** (FLOAT_BITS - 20)
        is_single = is_single and (self.values % 1).any()
        return float(abs(self.values[quartiles]).max()), 2e-7 if is_single else 2e-15


Tallies = dict[str, Tally]


def trials_in(tallies: Tallies) -> int:
    return next(iter(tallies.values())).trials


def _grouped(values: Values, bits: int | None) -> Groups:
    if bits:
        return groups.by_pooling(np.ascontiguousarray(values, np.float64), bits)
    return groups.by_sorting(values)
