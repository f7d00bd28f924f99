"""The rules of the coin-flipping prisoners."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated

import numpy as np
from annotated_types import Interval, Len
from numpy.random import Generator

from playout.games.prisoners.strategies import optimal_flip, strategies
from playout.sampling.draws import Flags, Whole, batches, raw, spin
from playout.sampling.tally import Tally
from playout.stats.quantities import Choice, Quantities

BLOCK_TRIALS = 1 << 17
MAIN_QUANTITY = "p_free_at_best"

Chance = Annotated[float, Interval(ge=0, le=1)]
Flips = Annotated[tuple[Chance, ...], Len(1, 10_001)]

PERCENTS = tuple(percent / 100 for percent in range(1, 101))

# A prisoner's number has 63 bits. The first 15 settle nearly every trial.
_FIRST_BITS, _LATER_BITS = 15, 48
_UNSETTLED = 0


def play(
    rng: Generator,
    trials: int,
    *,
    prisoners: Annotated[int, Interval(ge=1, le=100_000)] = 4,
    heads: Chance = 0.5,
    flips: Flips = PERCENTS,
) -> dict[str, Whole]:
    """Each of the `prisoners` may flip a coin, which shows heads with chance `heads`. All go free
    if at least one coin is flipped and none shows tails. They cannot talk, so they share a
    strategy: each privately draws a uniform number, and flips if it is below the agreed chance.

    Every strategy in `flips`, and the best possible one, is scored on the same draws.
    """
    thresholds, first_above = _scales(prisoners, heads, flips)
    first_win, first_loss = np.empty((2, trials), first_above.dtype)
    for batch in batches(trials, prisoners, 1 << 20):
        count = prisoners * (batch.stop - batch.start)
        numbers = raw(rng, count, 16).reshape(prisoners, -1)
        numbers >>= 16 - _FIRST_BITS
        shows_heads = spin(rng, count, heads).reshape(prisoners, -1)
        win, loss = map(first_above.take, _lowest(numbers, shows_heads, _FIRST_BITS))

        if (close := np.flatnonzero((win == _UNSETTLED) | (loss == _UNSETTLED))).size:
            later = raw(rng, prisoners * close.size, 64).reshape(prisoners, -1) >> 64 - _LATER_BITS
            numbers = numbers.take(close, axis=1).astype(np.uint64) << _LATER_BITS | later
            lowest = _lowest(numbers, shows_heads.take(close, axis=1), _FIRST_BITS + _LATER_BITS)
            win[close], loss[close] = thresholds.searchsorted(lowest, side="right") + 1
        first_win[batch], first_loss[batch] = win, loss
    return {"first_win": first_win, "first_loss": first_loss}


def _lowest(numbers: Whole, shows_heads: Flags, bits: int) -> tuple[Whole, Whole]:
    """Strategies above the lowest number flip a coin. Those above the lowest tails lose."""
    of_tails = shows_heads.view(np.uint8).astype(numbers.dtype)
    of_tails <<= bits  # heads are put beyond every strategy
    of_tails |= numbers
    return numbers.min(axis=0), of_tails.min(axis=0)


@lru_cache(maxsize=8)
def _scales(prisoners: int, heads: float, flips: tuple[float, ...]) -> tuple[Whole, Whole]:
    """The strategies as whole numbers, and the first one above a number, by its first bits."""
    scale = 2.0 ** (_FIRST_BITS + _LATER_BITS)
    thresholds = np.ceil(np.array(strategies(prisoners, heads, flips)) * scale).astype(np.uint64)
    cells = (thresholds >> _LATER_BITS).astype(np.intp)
    first_above = np.bincount(cells, minlength=2 << _FIRST_BITS).cumsum() + 1
    first_above[cells[thresholds % (1 << _LATER_BITS) > 0]] = _UNSETTLED
    return thresholds, first_above.astype(np.min_scalar_type(thresholds.size + 1))


def cost(*, prisoners: int, heads: float) -> float:
    return 1e-9 * (3 + prisoners * (0.65 if heads == 0.5 else 1))


def quantities(
    tallies: Mapping[str, Tally], *, prisoners: int, heads: float, flips: Flips
) -> Quantities:
    wins = {
        flip: tallies["first_win"].at_most(number) - tallies["first_loss"].at_most(number)
        for number, flip in enumerate(strategies(prisoners, heads, flips), start=1)
    }
    return {
        **{("p_free", flip): wins[flip] for flip in sorted(flips)},
        "best_flip": Choice(max(sorted(flips), key=wins.__getitem__)),
        "optimal_flip": None,
        "p_free_at_best": wins[optimal_flip(prisoners, heads)],
    }


def describe(
    outcomes: Mapping[str, int], *, prisoners: int, heads: float, flips: Flips
) -> dict[str, list[float]]:
    winners = slice(outcomes["first_win"] - 1, outcomes["first_loss"] - 1)
    return {"free_at": list(strategies(prisoners, heads, flips)[winners])}
