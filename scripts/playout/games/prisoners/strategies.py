"""The strategies that a trial scores: each of `flips`, and the best there is."""

from collections.abc import Sequence
from decimal import Context, Decimal, localcontext
from functools import lru_cache


@lru_cache(maxsize=256)
def optimal_flip(prisoners: int, heads: float) -> float:
    """The chance of flipping that frees the prisoners most often."""
    if prisoners == 1 or heads == 1:
        return 1.0
    if heads < 1e-20:  # the limit of what follows; with no heads at all, any strategy loses
        return 1 / prisoners
    # Decimals stay accurate for a billion prisoners, and round alike on every machine.
    with localcontext(Context(prec=50)):
        growth = (-(1 - Decimal(heads)).ln() / (prisoners - 1)).exp() - 1
        return float(growth / (growth + Decimal(heads)))


def strategies(prisoners: int, heads: float, flips: Sequence[float]) -> tuple[float, ...]:
    """All the scored strategies, ascending. Outcomes number them from 1."""
    return tuple(sorted({*flips, optimal_flip(prisoners, heads)}))
