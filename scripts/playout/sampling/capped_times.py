"""Totals of capped log-normal times, in whole ticks.

A time is the quantile of a uniform number of 48 bits, which are drawn only as they are needed.
The first 8 bits of each time bound a total tightly enough to settle most trials, and 16 bits
settle nearly all.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from playout.sampling import portable
from playout.sampling.draws import Whole, batches, positions, raw
from playout.sampling.portable import Reals

Judge = Callable[[Whole, int], Whole]
"""Gives verdicts on totals, which are counted in units of so many ticks."""

_CELLS = 1 << 16
_UNITS = 2046  # in the cap: the rough bounds of 32 times add up in 16 bits
_PAIRS_AT_ONCE = 16
_HELD_DRAWS = 1 << 22


class CappedTimes:
    """Log-normal times in seconds, counted in ticks and cut off at `cap` ticks."""

    def __init__(self, meanlog: float, sdlog: float, ticks_per_second: int, cap: int) -> None:
        self._model, self._ticks_per_second, self._cap = (meanlog, sdlog), ticks_per_second, cap
        self._edges = self._in_ticks(_cell_edges(meanlog, sdlog))
        self._edges[0], self._edges[-1] = 0, cap

        # A time's rough lower and upper bound share one word, so one addition serves both.
        self._unit = cap // _UNITS + 1
        units = (self._edges[::256] // self._unit).astype(np.uint32)
        self._rough = units[:-1] | units[1:] + 1 << 16
        self._rough_pair = np.add.outer(self._rough, self._rough).ravel()

    def judge_totals(
        self, rng: Generator, trials: int, count: int, judge: Judge, limit: int
    ) -> Whole:
        """Apply `judge` to each trial's total of `count` times.

        `judge` must be monotone, and the same for all totals from `limit` on.
        """
        sizes = (batch.stop - batch.start for batch in batches(trials, count, _HELD_DRAWS))
        return np.concatenate([self._by_8_bits(rng, size, count, judge, limit) for size in sizes])

    def _by_8_bits(
        self, rng: Generator, trials: int, count: int, judge: Judge, limit: int
    ) -> Whole:
        drawn = []
        low, high = np.zeros((2, trials), np.uint32)
        for start in range(0, count, 2 * _PAIRS_AT_ONCE):
            bounds = np.zeros(trials, np.uint32)
            for done in range(start, min(start + 2 * _PAIRS_AT_ONCE, count), 2):
                table, bits = (self._rough_pair, 16) if done + 1 < count else (self._rough, 8)
                drawn.append(raw(rng, trials, bits))
                bounds += table.take(drawn[-1], mode="wrap")
            low += bounds & 0xFFFF
            high += bounds >> 16
            if int(low.min()) * self._unit >= limit:
                return judge(low, self._unit)

        verdicts = judge(low, self._unit)
        if (close := positions(verdicts != judge(high, self._unit))).size:
            pairs = np.array([row.take(close) for row in drawn], np.uint16)
            leading = np.concatenate([pairs & 0xFF, pairs >> 8])[:count]
            verdicts[close] = self._by_16_bits(rng, leading, judge)
        return verdicts

    def _by_16_bits(self, rng: Generator, leading: Whole, judge: Judge) -> Whole:
        cells = (leading << 8 | raw(rng, leading.size, 8).reshape(leading.shape)).astype(np.intp)
        verdicts = judge(self._edges.take(cells).sum(axis=0), 1)
        if (close := positions(verdicts != judge(self._edges[1:].take(cells).sum(axis=0), 1))).size:
            verdicts[close] = self._by_48_bits(rng, cells.take(close, axis=1), judge)
        return verdicts

    def _by_48_bits(self, rng: Generator, cells: Whole, judge: Judge) -> Whole:
        within = (raw(rng, cells.size, 32).reshape(cells.shape) + 0.5) * 2.0**-32
        seconds = _quantile((cells + within) / _CELLS, *self._model)
        return judge(self._in_ticks(seconds).sum(axis=0), 1)

    def _in_ticks(self, seconds: Reals) -> Whole:
        return (seconds * float(self._ticks_per_second)).clip(0, self._cap).astype(np.int64)


def _quantile(share: Reals, meanlog: float, sdlog: float) -> Reals:
    return portable.exp(np.minimum(meanlog + sdlog * portable.normal_quantile(share), 100))


@lru_cache(maxsize=8)
def _cell_edges(meanlog: float, sdlog: float) -> Reals:
    return _quantile(np.arange(_CELLS + 1) / _CELLS, meanlog, sdlog)
