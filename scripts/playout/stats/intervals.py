"""Standard errors and 95% intervals that stay sound for rare events."""

import math
from bisect import bisect_left
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from playout.sampling.portable import Reals
from playout.sampling.tally import Tally
from playout.stats.tails import Doubt, tails_of

TAIL = 0.025

_MANY = 1e6  # past this, a beta quantile follows from three moments to 1e-6 of its spread
_MISS = 1e-6  # how far from its chance a quantile may be


class Spread(NamedTuple):
    std_error: float | None
    low: float | None
    high: float | None


def at_most(hits: ArrayLike, trials: int | Reals, chance: float | Reals) -> Reals:
    """The binomial chance of so many hits or fewer."""
    count = np.asarray(hits, np.float64)
    tail = special.betaincc(count + 1, trials - count, chance)
    return np.where(count >= trials, 1.0, np.where(count < 0, 0.0, tail))


def at_least(hits: ArrayLike, trials: int | Reals, chance: float | Reals) -> Reals:
    """The binomial chance of so many hits or more."""
    count = np.asarray(hits, np.float64)
    tail = special.betainc(count, trials - count + 1, chance)
    return np.where(count <= 0, 1.0, np.where(count > trials, 0.0, tail))


def of_shares(hits: Reals, trials: int) -> tuple[Reals, Reals, Reals]:
    """Standard errors, which are NaN with no hits or no misses, and Clopper-Pearson intervals."""
    misses = trials - hits
    variance = np.where(hits * misses > 0, hits * misses / trials**3, np.nan)
    low = np.where(hits > 0, beta_quantile(hits, misses + 1, TAIL), 0)
    high = np.where(misses > 0, beta_quantile(hits + 1, misses, 1 - TAIL), 1)
    return np.sqrt(variance), low, high


def beta_quantile(a: ArrayLike, b: ArrayLike, share: float) -> Reals:
    a, b = np.broadcast_arrays(np.maximum(a, 1e-9), np.maximum(b, 1e-9))
    z, size = special.ndtri(share), a + b
    skew = 2 * (b - a) * np.sqrt((size + 1) / (a * b)) / (size + 2)
    guesses = np.array((a + np.sqrt(a * b / (size + 1)) * (z + skew * (z * z - 1) / 6)) / size)
    few = np.minimum(a, b) < _MANY  # SciPy's inverse slows down as the counts grow
    guesses[few] = special.betaincinv(a[few], b[few], share)
    # And it is wrong at some shapes, such as 1000 and 1e9.
    wrong = ~(abs(special.betainc(a, b, guesses) - share) < _MISS)
    if wrong.any():
        guesses[wrong] = _by_halving(a[wrong], b[wrong], share)
    return guesses


def _by_halving(a: Reals, b: Reals, share: float) -> Reals:
    """Search the floats from 0 to 1, which are in the order of their bits, and round outward."""
    low, high = np.zeros(a.size, np.int64), np.ones(a.size).view(np.int64)
    for _ in range(62):
        middle = (low + high) // 2
        is_below = special.betainc(a, b, middle.view(np.float64)) < share
        low, high = np.where(is_below, middle, low), np.where(is_below, high, middle)
    return (low if share < 0.5 else high).view(np.float64)


def student_reach(trials: int, tail: float) -> float:
    """How many standard errors a mean passes with this chance, by Student's distribution."""
    reach = -float(special.stdtrit(trials - 1, tail))
    if not math.isclose(special.stdtr(trials - 1, -reach), tail, rel_tol=1e-4):
        raise ArithmeticError(f"SciPy's inverse of Student's distribution fails at {trials} trials")
    return reach


def of_mean(tally: Tally) -> Spread | Doubt:
    """Student's interval, widened where the mean rests on a few rare trials.

    Each end also allows for one more trial at that extreme, which is what Clopper-Pearson does
    for a share, and for a long tail's further ones. Or else this says why there is no interval.
    """
    if not tally.varied:
        return "unvaried"
    below, above = tails_of(tally)
    if below.is_heavy or above.is_heavy:
        return "heavy"
    trials, mean = tally.trials, Fraction(tally.total, tally.trials)
    least, most = Fraction(tally.values[:1].item()), Fraction(tally.highs[-1:].item())
    scatter = tally.squares - mean * tally.total
    is_never_negative = least == 0  # or so it is taken
    if tally.kind != "real":
        least, most = least if is_never_negative else least - 1, most + 1
    reach = Fraction(student_reach(trials, TAIL) * (std_error := error_of_mean(tally)))
    low = min(mean - reach, _with_one_more(trials, mean, scatter, least, most))
    high = max(mean + reach, _with_one_more(trials, mean, scatter, most, least))
    low, high = low - Fraction(below.allowance), high + Fraction(above.allowance)
    if is_never_negative:
        low = max(low, Fraction(0))
    return Spread(std_error, _outward(low, -1), _outward(high, 1))


def error_of_mean(tally: Tally) -> float:
    scatter = tally.squares - Fraction(tally.total, tally.trials) * tally.total
    return _root(scatter / (tally.trials * (tally.trials - 1)))


def _outward(end: Fraction, side: int) -> float:
    """Round away from the estimate, so that an interval finer than floats still covers."""
    near = float(end)
    return near if (Fraction(near) - end) * side >= 0 else math.nextafter(near, side * math.inf)


def _with_one_more(
    trials: int, mean: Fraction, scatter: Fraction, near: Fraction, far: Fraction
) -> Fraction:
    """The interval's end toward `near`, by a beta with the moments of one more trial there."""
    gap = (mean - near) / (far - near) * trials / (trials + 1)
    if not gap:
        return near
    variance = (scatter / (far - near) ** 2 / (trials + 1) + gap * gap / trials) / (trials + 2)
    size = gap * (1 - gap) / variance - 1
    a, b = (float(min(size * side, Fraction(1e100))) for side in (gap, 1 - gap))
    return near + (far - near) * Fraction(float(beta_quantile(a, b, TAIL)))


def _root(square: Fraction) -> float:
    """A square root whose square may be beyond the range of floats."""
    halvings = (square.numerator.bit_length() - square.denominator.bit_length()) // 2
    return math.ldexp(math.sqrt(square / Fraction(4) ** halvings), halvings)


def of_quantile(tally: Tally, share: float) -> tuple[float, Spread]:
    """A quantile and the order statistics around it. Few trials may leave an end open."""
    lows, highs = tally.values, tally.highs
    reached = tally.counts.cumsum()
    first, last = _ranks_around(tally.trials, share)
    rank = max(math.ceil(Fraction(str(share)) * tally.trials), 1)
    below, index, above = reached.searchsorted([first, rank, last]).tolist()
    value = lows.item(index)
    if tally.bits:  # take a pool's values as evenly spread
        within = (rank - 0.5 - reached[index]) / tally.counts[index] + 1
        value += float(within * (highs[index] - value))
    low = lows.item(below) if first >= 1 else None
    high = highs.item(above) if last <= tally.trials else None
    return round(value) if tally.kind == "whole" else value, Spread(None, low, high)


@lru_cache(maxsize=64)
def _ranks_around(trials: int, share: float) -> tuple[int, int]:
    def binomial_quantile(level: float) -> int:
        counts = range(trials + 1)
        return bisect_left(counts, level, key=lambda hits: float(at_most(hits, trials, share)))

    return binomial_quantile(TAIL), binomial_quantile(1 - TAIL) + 1
