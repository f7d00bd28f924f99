"""The rules of the glass bridge with a time limit."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
from annotated_types import Interval, Len, Unit
from numpy.random import Generator
from numpy.typing import NDArray

from playout.games.bridge import play as bridge
from playout.games.bridge.play import Chance, Players, Steps
from playout.games.timed_bridge.clock import Clock
from playout.sampling.capped_times import CappedTimes
from playout.sampling.draws import Whole
from playout.sampling.tally import Tally
from playout.stats.lognormal import LogNormal
from playout.stats.quantities import Quantities

BLOCK_TRIALS = 1 << 17

# The steps of the show, in seconds, as timed by John Paul Helveston.
MEASURED = (36, 20, 25, 49, 66, 22, 112, 10, 115, 184, 144, 18, 22, 36, 28, 15, 10)

Seconds = Annotated[float, Interval(ge=0.001, le=1_000_000_000)]
Wait = Annotated[float, Interval(ge=0, le=1_000_000_000)]
Times = Annotated[tuple[Seconds, ...], Len(2, 100_000), Unit("seconds")]

_step_times = lru_cache(maxsize=8)(CappedTimes)


def fit(*, step_times: Times = MEASURED) -> dict[str, float]:
    model = LogNormal.fit(step_times)
    if model.sdlog < 1e-6:
        raise ValueError("the step times are all equal, and a fit needs some that differ")
    return model._asdict()


def play(
    rng: Generator,
    trials: int,
    meanlog: float,
    sdlog: float,
    *,
    players: Players = 16,
    steps: Steps = 18,
    safe: Chance = 0.5,
    time_limit: Seconds = 960,
    step_cap: Seconds = 200,
    follow_time: Wait = 0,
) -> dict[str, NDArray[Any]]:
    """A line of `players` crosses a glass bridge against the clock. At each of its `steps` the
    leader picks the pane that holds with chance `safe`, or else falls, and the next player leads.

    Each step takes a time drawn from a log-normal distribution fitted to the measured
    `step_times`, but never more than the `step_cap`. If the steps' total reaches the `time_limit`,
    everyone dies. Each player behind the final leader gets off a `follow_time` after the one
    ahead, and lives only if that is before the limit. All times are in seconds.
    """
    clock = Clock.set(time_limit, step_cap, follow_time)
    left = bridge.cross(rng, trials, players, steps, safe)

    def time_allows(total: Whole, unit: int) -> Whole:
        """How many players could get off before the limit, after steps of `total` units."""
        if not clock.follow:
            return (total < -(-clock.limit // unit)).astype(left.dtype) * players
        overrun = total * np.int64(unit) - clock.limit
        return (-(overrun // clock.follow)).clip(0, players).astype(left.dtype)

    times = _step_times(meanlog, sdlog, clock.ticks_per_second, clock.cap)
    allowed = times.judge_totals(rng, trials, steps, time_allows, clock.limit)
    survivors = np.minimum(left, allowed)
    outcomes = {"survivors": survivors, "timed_out": allowed == 0}
    if follow_time:  # the end of the line can die too, so say who lived; 0 is nobody
        fallen, anyone = players - left, survivors > 0
        outcomes["first_survivor"] = (fallen + 1) * anyone
        outcomes["last_survivor"] = (fallen + survivors) * anyone
    return outcomes


def cost(*, steps: int, safe: float, follow_time: float) -> float:
    return bridge.cost(steps=steps, safe=safe) + 1e-9 * steps * (1.6 if follow_time else 0.7)


def quantities(tallies: Mapping[str, Tally], *, players: int, follow_time: float) -> Quantities:
    own = bridge.quantities(tallies, players=players)
    own["p_timeout"] = int(tallies["timed_out"].total)
    if follow_time:
        first, last = tallies["first_survivor"], tallies["last_survivor"]
        for place in range(1, players + 1):
            own["p_player_survives", place] = first.at_most(place) - last.at_most(place - 1)
    return own


def describe(outcomes: Mapping[str, int], *, players: int) -> dict[str, list[int]]:
    return bridge.describe(outcomes, players=outcomes.get("last_survivor", players))
