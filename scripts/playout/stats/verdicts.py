"""Judging a published figure by its value, its printed digits and its own number of trials.

The truth that it is held against may be simulated too. Then both errors count.
"""

import math
from decimal import Decimal
from typing import NamedTuple, Self

from scipy.special import ndtr

from playout.stats.intervals import at_least, at_most
from playout.stats.quantities import Simulated

HOLDS = "holds"
WITHIN_ERROR = "within sampling error"
DIGITS_OFF = "last digits off"
WRONG = "wrong"
UNDECIDED = "undecided"
ANSWERED = "answered here"

LEVEL = 0.01  # of the two-sided test that calls a simulated figure wrong
NEARLY = 1e-4  # the relative error up to which a calculated figure only has its last digits off


class Claim(NamedTuple):
    text: str
    published: str
    truth: float
    verdict: str
    trials: int | None = None
    note: str = ""
    error: float | None = None  # of the truth, if that is simulated

    @classmethod
    def stated(
        cls, text: str, published: str, truth: float, trials: int | None = None, note: str = ""
    ) -> Self:
        """A figure that should be right to its last printed digit."""
        value, rounding = _read(published)
        return cls(text, published, truth, _compare(value, truth, rounding), trials, note)

    @classmethod
    def formula(cls, text: str, published: str, value: float, truth: float) -> Self:
        return cls(text, published, truth, _compare(value, truth, 1e-12))

    @classmethod
    def share(cls, text: str, published: str, truth: float, trials: int, note: str = "") -> Self:
        """A share of simulated trials, tested as whichever count it may have been rounded from."""
        value, rounding = _read(published)
        fewest = math.ceil((value - rounding) * trials)
        most = math.floor((value + rounding) * trials)
        # Ours may be off by as much as the two errors together exceed theirs alone.
        theirs = math.sqrt(max(value * (1 - value), 0) / trials)
        slack = 2.576 * (math.hypot(theirs, _error(truth)) - theirs)
        tail = min(
            float(at_least(fewest, trials, min(truth + slack, 1))),
            float(at_most(most, trials, max(truth - slack, 0))),
        )
        return cls(text, published, truth, _test(tail), trials, note)

    @classmethod
    def mean(cls, text: str, published: str, truth: float, deviation: float, trials: int) -> Self:
        """A simulated mean of an outcome with the given standard deviation."""
        value, rounding = _read(published)
        error = math.hypot(deviation / math.sqrt(trials), _error(truth))
        return cls(text, published, truth, _within(abs(value - truth) - rounding, error), trials)


def _read(published: str) -> tuple[float, float]:
    """A printed number, and how far rounding may have moved it."""
    number = Decimal(published.removesuffix("%")).scaleb(-2 if published.endswith("%") else 0)
    return float(number), 10.0 ** int(number.as_tuple().exponent) / 2


def _error(truth: float) -> float:
    if math.isnan(truth):
        raise ValueError("there is no exact answer to hold this claim against: give the estimate")
    return truth.error if isinstance(truth, Simulated) else 0


def _compare(value: float, truth: float, rounding: float) -> str:
    if error := _error(truth):
        return _within(abs(value - truth) - rounding, error)
    if abs(value - truth) <= rounding:
        return HOLDS
    return DIGITS_OFF if math.isclose(value, truth, rel_tol=NEARLY) else WRONG


def _within(gap: float, error: float) -> str:
    return _test(float(ndtr(-gap / error)) if error else float(gap <= 0))


def _test(tail: float) -> str:
    if math.isnan(tail):
        return UNDECIDED
    return WITHIN_ERROR if 2 * tail >= LEVEL else WRONG
