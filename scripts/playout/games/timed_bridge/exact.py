"""The timed bridge, exactly: the clock is independent of the panes."""

from functools import lru_cache

import numpy as np

from playout.games.bridge.exact import answers_from, chances_left
from playout.games.timed_bridge.clock import Clock
from playout.games.timed_bridge.convolution import chance_near_whole_caps, chance_of_reaching
from playout.sampling.portable import Reals
from playout.stats.exact_answers import summarise
from playout.stats.lognormal import LogNormal
from playout.stats.quantities import Answers

_FINENESS = 1024
_LEAST_ERROR = 1e-7


def exact(
    *,
    players: int,
    steps: int,
    safe: float,
    time_limit: float,
    step_cap: float,
    follow_time: float,
    meanlog: float,
    sdlog: float,
) -> Answers:
    clock = Clock.set(time_limit, step_cap, follow_time)
    too_late, _ = _too_late(players, steps, LogNormal(meanlog, sdlog), clock)
    in_time = 1 - too_late
    left = chances_left(players, steps, safe)
    leads = left[:0:-1]  # the chance that each place is the final leader

    # There are k or more survivors if k or more are left, and the kth of them is in time.
    or_more = leads.cumsum()[::-1] * in_time
    nobody = left[0] + leads.sum() * too_late[0]
    survivors = np.append(nobody, or_more - np.append(or_more[1:], 0))
    answers = answers_from(survivors, lives=np.convolve(leads, in_time)[:players])
    answers |= summarise("timed_out", np.array([in_time[0], too_late[0]]))
    answers["p_timeout"] = float(too_late[0])
    if follow_time:
        last = np.convolve(leads, np.append(np.diff(too_late), 0))[:players]
        last[-1] = leads @ in_time[::-1]
        answers |= summarise("first_survivor", np.append(nobody, leads * in_time[0]))
        answers |= summarise("last_survivor", np.append(nobody, last))
    return answers


def exact_error(
    *,
    players: int,
    steps: int,
    time_limit: float,
    step_cap: float,
    follow_time: float,
    meanlog: float,
    sdlog: float,
) -> float:
    clock = Clock.set(time_limit, step_cap, follow_time)
    return _too_late(players, steps, LogNormal(meanlog, sdlog), clock)[1]


@lru_cache(maxsize=256)
def _too_late(players: int, steps: int, model: LogNormal, clock: Clock) -> tuple[Reals, float]:
    """The chance that the clock kills the player 0, 1, ... places behind the final leader.

    Two lattices give a better answer than either (Richardson's), and a measure of its error.
    """
    marks = [clock.limit - behind * clock.follow for behind in range(players)]
    coarse, fine = (
        chance_of_reaching(marks, steps, model, clock, fineness)
        for fineness in (_FINENESS // 2, _FINENESS)
    )
    chances = np.maximum.accumulate((fine + (fine - coarse) / 3).clip(0, 1))
    spike = chance_near_whole_caps(marks, steps, model, clock)
    return chances, max(_LEAST_ERROR, 2 * float(abs(fine - coarse).max()), spike)
