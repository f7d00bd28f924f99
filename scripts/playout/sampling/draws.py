"""Draws made from raw bits and decided in integers, so that they are the same everywhere.

Generator's own distributions change between NumPy versions, and spend 64 bits where a few will
do. The chances of these draws are exact.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from math import lcm
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Whole = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

_TICKETS = 1 << 16
_ROLLS_AT_ONCE = 1 << 18
_MOST_PRIZES = 2_500  # any more, and over 2% of the tickets would be spare


def raw(rng: Generator, count: int, bits: int) -> Whole:
    """`count` uniform numbers of 8, 16, 32 or 64 bits, cut from each word lowest first."""
    words = rng.bit_generator.random_raw(-(-count * bits // 64))
    return words.astype("<u8", copy=False).view(f"<u{bits // 8}")[:count]


def batches(trials: int, draws_each: int, draws: int) -> Iterator[slice]:
    """Split trials into runs that make about `draws` draws, to bound their memory."""
    size = max(draws // max(draws_each, 1), 64)
    return (slice(start, min(start + size, trials)) for start in range(0, trials, size))


def positions(flags: Flags) -> NDArray[np.intp]:
    """`np.flatnonzero`, but three times as fast when one flag in fifty is set."""
    if flags.size % 8 or flags.size < 1 << 14:
        return np.flatnonzero(flags)
    words = flags.view(np.uint64)
    busy = np.flatnonzero(words != 0)
    within = np.flatnonzero(words.take(busy).view(np.bool_))
    return busy.take(within >> 3) << 3 | within & 7


class Lottery:
    """Draws prizes in proportion to whole-number weights, by tickets of 16 bits.

    Each prize gets as many whole tickets as its weight pays for. A spare ticket enters another
    lottery, weighted by what each prize is still owed.
    """

    def __init__(self, prizes: Whole, weights: NDArray[np.object_]) -> None:
        tickets = (weights * _TICKETS // weights.sum()).astype(np.intp)
        self._prizes, self._owed = prizes, weights * _TICKETS % weights.sum()
        self._sold = int(tickets.sum())
        self._table = np.resize(np.repeat(prizes, tickets), _TICKETS)

    def draw(self, rng: Generator, count: int) -> Whole:
        tickets = raw(rng, count, 16)
        prizes = self._table.take(tickets, mode="wrap")  # the quickest mode
        if (spare := positions(tickets > self._sold - 1)).size:
            prizes[spare] = self._rest.draw(rng, spare.size)
        return prizes

    @cached_property
    def _rest(self) -> Self:
        return type(self)(self._prizes, self._owed)


class Die:
    """A die with any whole numbers for faces, and any chances. One ticket makes several rolls."""

    def __init__(self, faces: Whole, chances: Sequence[Fraction]) -> None:
        self._faces = faces
        self._together = next(n for n in (4, 2, 1) if faces.size**n <= _MOST_PRIZES or n == 1)
        runs = np.stack(np.meshgrid(*[faces] * self._together, indexing="ij"), axis=-1)
        prizes = runs.ravel().view(f"u{self._together * faces.itemsize}")
        self._lottery = Lottery(prizes, _weights_of_runs(chances, self._together))

    def roll(self, rng: Generator, count: int) -> Whole:
        """At least `count` rolls."""
        runs = self._lottery.draw(rng, -(-count // (8 * self._together)) * 8)
        return runs.view(self._faces.dtype)


class Rolls:
    """A supply of a die's rolls, made in bulk because each call has a fixed cost."""

    def __init__(self, rng: Generator, die: Die, expected: int) -> None:
        self._rng, self._die, self._at_once = rng, die, min(expected, _ROLLS_AT_ONCE)
        self._unused = die.roll(rng, 0)

    def take(self, count: int) -> Whole:
        if self._unused.size < count:
            self._unused = self._die.roll(self._rng, max(self._at_once // count, 1) * count)
        taken, self._unused = self._unused[:count], self._unused[count:]
        return taken


def spin(rng: Generator, count: int, chance: float) -> Flags:
    """`count` events that each happen with the given chance."""
    return np.unpackbits(_eight_spins(rng, -(-count // 8), chance), count=count).view(np.bool_)


def count_hits(rng: Generator, trials: int, spins: int, chance: float) -> Whole:
    """For each trial, how many of its `spins` events happen."""
    hits = np.zeros(trials, np.min_scalar_type(spins))
    for done in range(0, spins, 8):
        eight = _eight_spins(rng, trials, chance)
        if spins - done < 8:
            eight &= (1 << spins - done) - 1
        hits += np.bitwise_count(eight)
    return hits


def _eight_spins(rng: Generator, count: int, chance: float) -> NDArray[np.uint8]:
    """Bytes whose bits are each set with the given chance."""
    draws = raw(rng, count, 8) if chance == 0.5 else _byte_lottery(chance).draw(rng, count)
    return draws.view(np.uint8)


@lru_cache(maxsize=8)
def _byte_lottery(chance: float) -> Lottery:
    weights = _weights_of_runs([1 - Fraction(chance), Fraction(chance)], 8)
    return Lottery(np.arange(256, dtype=np.uint8), weights)


def _weights_of_runs(chances: Sequence[Fraction], length: int) -> NDArray[np.object_]:
    """Whole-number weights of all runs of independent draws, in dictionary order."""
    scale = lcm(*(chance.denominator for chance in chances))
    weights = np.array([int(chance * scale) for chance in chances], object)
    return np.ravel(reduce(np.multiply.outer, [weights] * length))
