"""A tally that grows a block at a time, in bounded memory."""

import numpy as np

from playout.sampling.groups import MOST_VALUES, Counts, Values
from playout.sampling.tally import Tally

# Tallying has a fixed cost, so blocks shorter than this wait for others.
_LONG_BLOCK = 1 << 16
_MOST_HELD, _MOST_HELD_IN_ALL = 1 << 19, 1 << 22
_MOST_PARTS = 16
# From so many values on, a compiled loop repays its compiling.
_TO_POOL, _TO_COUNT = 100_000_000, 400_000_000


class RunningTally:
    def __init__(self, trials: int = 0, outcomes: int = 1) -> None:
        """It is to get so many `trials`, beside the tallies of so many `outcomes` in all."""
        self._work = trials * outcomes
        self._room = max(min(_MOST_HELD_IN_ALL // outcomes, _MOST_HELD), _LONG_BLOCK)
        self._parts: list[Tally] = []
        self._batch: Values = np.empty(0)
        self._held = 0
        self._least = 0
        self._counts: Counts | None = None  # from `_least` on, around a few whole numbers seen

    def add(self, values: Values) -> None:
        if self._counts is not None and values.dtype == self._batch.dtype:
            if (counted := self._count(values, self._least, self._counts)) == values.size:
                return
            values = values[counted:]
        if values.size >= _LONG_BLOCK:
            self._tally(values)
            return
        if self._held + values.size > self._batch.size or values.dtype != self._batch.dtype:
            self._flush()
            if values.dtype != self._batch.dtype or not self._batch.size:
                self._stop_counting()
                self._batch = np.empty(self._room, values.dtype)
            elif self._counts is None and self._work >= _TO_COUNT:
                self._start_counting()
        self._batch[self._held : self._held + values.size] = values
        self._held += values.size

    def add_tally(self, tally: Tally) -> None:
        self._parts.append(tally)
        held = sum(part.values.size for part in self._parts)
        if len(self._parts) == _MOST_PARTS or held > 3 * MOST_VALUES:
            self._parts = [Tally.merge(self._parts)]

    def total(self) -> Tally:
        self._flush()
        self._stop_counting()
        return Tally.merge(self._parts)

    def _flush(self) -> None:
        if self._held:
            self._tally(self._batch[: self._held])
            self._held = 0

    def _tally(self, values: Values) -> None:
        is_long = self._parts and self._work >= _TO_POOL
        self.add_tally(Tally.of(values, self._parts[0].bits if is_long else None))

    def _start_counting(self) -> None:
        last, dtype = self._parts[-1], self._batch.dtype
        if last.kind != "whole" or dtype.kind != "i":
            return
        least, most = int(last.values[0]), int(last.highs[-1])
        if most - least < MOST_VALUES // 2 and abs(least) < 2**62:
            from playout.sampling.compiled import count

            self._count, self._least = count, least - MOST_VALUES // 4
            self._counts = np.zeros(MOST_VALUES, np.int64)

    def _stop_counting(self) -> None:
        if self._counts is not None and self._counts.any():
            self.add_tally(Tally.of_counts(self._least, self._counts))
        self._counts = None
