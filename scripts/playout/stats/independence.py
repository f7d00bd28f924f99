"""Do the trials of a block share a draw?

If not, then whatever a block's first trial gave, the number of later ones below it is binomial, at
the chance that all the trials show. Fisher's method joins the blocks' tails. Since only counts
enter, rare or huge values raise no alarm.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import gammaincc

from playout.sampling.marks import Mark
from playout.sampling.tally import Tally
from playout.stats.intervals import at_least, at_most

FALSE_ALARM = 1e-12


def shares_a_draw(outcome: str, tally: Tally, marks: Sequence[Mark]) -> bool:
    first, below, above, _ = np.array([mark.traces[outcome] for mark in marks]).T
    later = np.array([mark.stop - mark.start - 1 for mark in marks])
    lows, highs = tally.values.astype(np.float64), tally.highs.astype(np.float64)
    reached = np.append(0, tally.counts.cumsum()) / tally.trials
    # The first trial may lie within a pool, so each chance is known only between two bounds.
    under = reached[[highs.searchsorted(first), lows.searchsorted(first)]]
    over = 1 - reached[[lows.searchsorted(first, "right"), highs.searchsorted(first, "right")]]
    is_under = under[1] >= over[1]  # with ties, the larger side says more
    hits, (least, most) = np.where(is_under, below, above), np.where(is_under, under, over)
    tails = 2 * np.minimum(at_least(hits, later, most), at_most(hits, later, least))
    return bool(gammaincc(len(marks), -np.log(tails.clip(1e-300, 1)).sum()) < FALSE_ALARM)
