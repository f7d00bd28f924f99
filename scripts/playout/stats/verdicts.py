"""Judging a published figure by its value, its printed digits and its own number of trials."""

import math
from decimal import Decimal
from typing import NamedTuple, Self

from scipy.special import ndtr

from playout.stats.intervals import at_least, at_most

HOLDS = "holds"
WITHIN_ERROR = "within sampling error"
DIGITS_OFF = "last digits off"
WRONG = "wrong"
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
        tail = min(float(at_least(fewest, trials, truth)), float(at_most(most, trials, truth)))
        return cls(text, published, truth, _test(tail), trials, note)

    @classmethod
    def mean(cls, text: str, published: str, truth: float, deviation: float, trials: int) -> Self:
        """A simulated mean of an outcome with the given standard deviation."""
        value, rounding = _read(published)
        z = (abs(value - truth) - rounding) / (deviation / math.sqrt(trials))
        return cls(text, published, truth, _test(float(ndtr(-z))), trials)


def _read(published: str) -> tuple[float, float]:
    """A printed number, and how far rounding may have moved it."""
    number = Decimal(published.removesuffix("%")).scaleb(-2 * published.endswith("%"))
    return float(number), 10.0 ** int(number.as_tuple().exponent) / 2


def _compare(value: float, truth: float, rounding: float) -> str:
    if abs(value - truth) <= rounding:
        return HOLDS
    return DIGITS_OFF if math.isclose(value, truth, rel_tol=NEARLY) else WRONG


def _test(tail: float) -> str:
    return WITHIN_ERROR if 2 * tail >= LEVEL else WRONG
