"""Can a mean's standard error be trusted? See docs/statistics.md."""

import math
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import ndtri

from playout.sampling.groups import Counts
from playout.sampling.portable import Reals
from playout.sampling.tally import Tally

Doubt = Literal["unvaried", "heavy"]

_ENOUGH = 100  # trials: if so many share the variance, a tail's shape does not matter
_BUNCH = 6  # trials: if so many lie near the furthest, the tail ends there
_FEWEST = 4  # trials on a side, to judge it by
_RARE = 0.1  # of the trials: a side with fewer gets no benefit of the doubt
_SCANT = 20  # trials: too few to say how large a rare one can be
_LEAP = 4
_MARGIN = 2  # standard errors of Hill's estimate


class Tail(NamedTuple):
    is_heavy: bool = False
    allowance: float = 0  # what trials beyond the furthest one may add to the mean


def tails_of(tally: Tally) -> list[Tail]:
    """Below the median, and above. The outcome must have varied."""
    middle = tally.counts.cumsum().searchsorted(tally.trials / 2)
    # Whole numbers may be too far apart for int64, and too close together for floats.
    values = tally.values.astype(object) if tally.values.dtype.kind == "i" else tally.values
    offsets = (values - values[middle]).astype(np.float64)
    offsets /= (scale := abs(offsets).max() or 1)
    shared, tails = (tally.counts @ offsets**2) ** 2, []
    for side in -1, 1:
        beyond = side * offsets > 0
        distances, counts = abs(offsets[beyond])[::-side], tally.counts[beyond][::-side]
        is_rare, tail = counts.sum() < _RARE * tally.trials, Tail()
        if shared < _ENOUGH * (counts @ distances**4):
            is_unknown = (
                is_rare and tally.kind == "real" and 1 < counts.size <= counts.sum() < _SCANT
            )
            tail = (
                Tail(True)
                if is_unknown or _is_ladder(distances, counts)
                else _judge(distances, counts, is_rare)
            )
        tails.append(Tail(tail.is_heavy, tail.allowance * scale / tally.trials))
    return tails


def _is_ladder(distances: Reals, counts: Counts) -> bool:
    """Prizes that leap twice as they grow rarer may leap again unseen."""
    leaps = (distances[:-1] >= _LEAP * distances[1:]) & (counts.cumsum()[:-1] <= counts.sum() / 4)
    return bool(np.count_nonzero(leaps) > 1)


def _judge(distances: Reals, counts: Counts, is_rare: bool) -> Tail:
    """Do these, furthest first, fall off more slowly than those of a log-normal with σ = 1?"""
    trials = int(counts[:-1].sum())  # measured from the nearest, as a gap before it is no tail
    if trials < _FEWEST or counts[distances >= 0.8 * distances[0]].sum() >= _BUNCH:
        return Tail()
    excess, reached = distances[:-1] - distances[-1], counts[:-1].cumsum()
    furthest = min(int(3 * math.sqrt(trials)), trials // 2)
    if not (edge := excess[reached.searchsorted(furthest, "right")]):
        return Tail()
    taken = np.diff(np.minimum(reached, furthest), prepend=0)
    hill = taken @ np.log(np.maximum(excess, edge) / edge) / furthest
    weight = float(hill / _lognormal_hill(furthest / trials))
    is_heavy = weight > (1 if is_rare else 1 + _MARGIN / math.sqrt(furthest))
    return Tail(is_heavy, 3 * max(weight**2 - 0.6, 0) * float(distances[0]))


@lru_cache(maxsize=256)
def _lognormal_hill(share: float) -> float:
    """What Hill's estimate comes to, from this share of the values above the median."""
    edge, *further = np.expm1(-ndtri(share / 2 * np.append(1, (np.arange(500) + 0.5) / 500)))
    return float(np.log(np.array(further) / edge).mean())
