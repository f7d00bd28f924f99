"""A few numbers about one block, which show whether it plays the same again, and whether it
differs from other blocks by more than chance.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from playout.sampling.groups import Values

MARKED_BLOCKS = 128

_ROUNDING = 1e-12  # another processor may round np.exp otherwise


class Trace(NamedTuple):
    """Of one outcome."""

    first: float
    below: int  # how many later trials gave less than the first
    above: int
    total: float


class Mark(NamedTuple):
    start: int
    stop: int
    traces: dict[str, Trace]

    @classmethod
    def of(cls, start: int, stop: int, outcomes: Mapping[str, Values]) -> "Mark":
        return cls(start, stop, {name: _trace(values) for name, values in outcomes.items()})

    def fits(self, outcomes: Mapping[str, Values]) -> bool:
        """Could these be the outcomes that were marked?"""
        if outcomes.keys() != self.traces.keys():
            return False
        for name, values in outcomes.items():
            was, now = self.traces[name], _trace(values)
            slack = _ROUNDING * abs(values.astype(np.float64)).sum()
            if max(abs(was.first - now.first), abs(was.total - now.total)) > slack:
                return False
        return True


def _trace(values: Values) -> Trace:
    floats = values.astype(np.float64, copy=False)
    below, above = np.count_nonzero(floats < floats[0]), np.count_nonzero(floats > floats[0])
    return Trace(float(floats[0]), int(below), int(above), float(floats.sum()))
