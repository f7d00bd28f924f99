"""The game's clock, which counts whole ticks so that reaching the limit exactly is no accident."""

from decimal import Decimal
from typing import NamedTuple, Self

_DIGITS = 14  # of the limit: 10,000 steps that long still add up in int64


class Clock(NamedTuple):
    ticks_per_second: int
    limit: int
    cap: int
    follow: int

    @classmethod
    def set(cls, time_limit: float, step_cap: float, follow_time: float) -> Self:
        per_second: int = 10 ** (_DIGITS - 1 - Decimal(str(time_limit)).adjusted())
        # Any wait as long as the limit is fatal, so longer ones need not be told apart.
        limit, cap, follow = (
            round(Decimal(str(min(seconds, time_limit))) * per_second)
            for seconds in (time_limit, step_cap, follow_time)
        )
        return cls(per_second, limit, cap, follow)
