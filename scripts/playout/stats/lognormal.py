"""The log-normal model of measured times, fitted by maximum likelihood."""

import math
from collections.abc import Sequence
from statistics import fmean, pstdev
from typing import NamedTuple


class LogNormal(NamedTuple):
    meanlog: float
    sdlog: float

    @classmethod
    def fit(cls, times: Sequence[float]) -> "LogNormal":
        logs = [math.log(time) for time in times]
        return cls(fmean(logs), pstdev(logs))

    def std_errors(self, count: int) -> tuple[float, float]:
        """The standard errors of meanlog and sdlog, when fitted to `count` times."""
        return self.sdlog / math.sqrt(count), self.sdlog / math.sqrt(2 * count)
