"""The prisoners, exactly: all go free if nobody flips tails, unless nobody flips at all."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlog1py

from playout.games.prisoners.strategies import optimal_flip, strategies
from playout.sampling.portable import Reals
from playout.stats.exact_answers import summarise
from playout.stats.quantities import Answers


def exact(*, prisoners: int, heads: float, flips: tuple[float, ...]) -> Answers:
    ordered, best = sorted(flips), optimal_flip(prisoners, heads)
    free = chance_free(prisoners, heads, ordered)
    scored = np.array(strategies(prisoners, heads, flips))
    return {
        **{("p_free", flip): chance for flip, chance in zip(ordered, free.tolist(), strict=True)},
        "best_flip": ordered[free.argmax()],
        "optimal_flip": best,
        "p_free_at_best": float(chance_free(prisoners, heads, best)),
        **summarise("first_win", _first_with_anyone(prisoners, scored), first=1),
        **summarise("first_loss", _first_with_anyone(prisoners, scored * (1 - heads)), first=1),
    }


def exact_error() -> float:
    return 1e-14  # chances of strategies that nearly coincide are differences of near equals


def chance_free(prisoners: int, heads: float, flip: ArrayLike) -> Reals:
    """(1 - p(1 - heads))^N - (1 - p)^N, in a form that keeps its digits for any N."""
    chance = np.asarray(flip, np.float64)
    no_tails = 1 - chance * (1 - heads)
    flipped = np.divide(chance * heads, no_tails, out=np.ones_like(chance), where=no_tails > 0)
    someone_flips = -np.expm1(xlog1py(prisoners, -flipped.clip(0, 1)))
    return np.asarray(_nobody(prisoners, chance * (1 - heads)) * someone_flips)


def poisson_limit(heads: float) -> tuple[float, float]:
    """The coins flipped at best, and the chance of going free, as the prisoners grow many."""
    coins = -math.log1p(-heads) / heads
    return coins, math.exp(-coins * (1 - heads)) - math.exp(-coins)


def _nobody(prisoners: int, chance: Reals) -> Reals:
    return np.asarray(np.exp(xlog1py(prisoners, -chance)))


def _first_with_anyone(prisoners: int, chances: Reals) -> Reals:
    """The distribution of the first of rising chances that befalls any prisoner."""
    return -np.diff(_nobody(prisoners, chances), prepend=1, append=0)
