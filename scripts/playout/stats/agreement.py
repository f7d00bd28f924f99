"""Do the estimates agree with the exact answers?

Only counts can fail a run, as only they have exact tails at any number of trials. The family of
checks is every exact answer that the games give, which is settled before any trial is played.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from playout.sampling.tally import Tallies, trials_in
from playout.stats.estimates import Cell, Row
from playout.stats.intervals import at_least, at_most

FALSE_ALARM = 1e-6
SUSPECT_Z = 5  # a mean further off than this earns a word of advice
KEPT = 10  # of each experiment's worst checks

_ROUNDING = 1e-12  # relative: what arithmetic in floats may do to any exact answer


class Check(NamedTuple):
    tail: float  # the two-sided chance of a count as far from the exact answer
    point: int
    quantity: str
    at: Cell
    hits: int
    exact: float


@dataclass
class Agreement:
    """How one experiment fares, over all its points."""

    family: int = 0
    counts: int = 0
    covered: int = 0
    means: int = 0
    largest_z: float = 0.0
    largest_z_of: tuple[int, str] = (0, "")  # the point and the quantity
    worst: list[Check] = field(default_factory=list)

    def add(
        self, point: int, rows: Sequence[Row], tallies: Tallies, answers: int, error: float
    ) -> None:
        """Check a point, whose game gave `answers` exact answers, each good to `error`."""
        trials = trials_in(tallies)
        varied = {f"mean_{name}" for name, tally in tallies.items() if tally.varied}
        self.family += answers
        counted = []
        for row in rows:
            if row.exact is None or row.estimate is None:
                continue
            if row.hits is not None:
                counted.append((row, row.hits, row.exact))
            elif row.std_error and row.quantity in varied:
                self.means += 1
                gap = abs(row.estimate - row.exact) - math.ulp(row.exact)
                if (z := gap / row.std_error) > self.largest_z:
                    self.largest_z, self.largest_z_of = z, (point, row.quantity)
        if not counted:
            return
        numbers = [(hits, exact, row.low, row.high) for row, hits, exact in counted]
        hits, exact, low, high = np.array(numbers, np.float64).T
        slack = error + _ROUNDING * exact
        least, most = (exact - slack).clip(0, 1), (exact + slack).clip(0, 1)
        tails = 2 * np.minimum(at_least(hits, trials, most), at_most(hits, trials, least))
        self.counts += len(counted)
        self.covered += int(np.count_nonzero((low <= most) & (least <= high)))
        for index in tails.argsort(kind="stable")[:KEPT]:
            row, *compared = counted[index]
            self.worst.append(Check(min(float(tails[index]), 1), point, *row[:2], *compared))
        self.worst = sorted(self.worst, key=attrgetter("tail"))[:KEPT]


def contradictions(agreements: Sequence[Agreement]) -> list[list[Check]]:
    """The verdict on a whole study: the checks that each of its experiments fails."""
    least = threshold(sum(each.family for each in agreements))
    return [[check for check in each.worst if check.tail < least] for each in agreements]


def threshold(family: int) -> float:
    """The tail below which a count contradicts its exact answer, by Bonferroni's bound."""
    return FALSE_ALARM / max(family, 1)
