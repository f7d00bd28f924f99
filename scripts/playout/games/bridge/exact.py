"""The bridge, exactly: the number of broken panes is binomial."""

import numpy as np
from scipy.stats import binom

from playout.sampling.portable import Reals
from playout.stats.distributions import by_value, summarise
from playout.stats.quantities import Answers


def exact(*, players: int, steps: int, safe: float) -> Answers:
    left = chances_left(players, steps, safe)
    return answers_from(left, lives=left[:0:-1].cumsum())


def chances_left(players: int, steps: int, safe: float) -> Reals:
    """The chances that 0, 1, ... `players` are left after the last step."""
    held = steps - players + np.arange(players + 1)
    chances = np.asarray(binom.pmf(held, steps, safe))
    chances[0] = binom.cdf(held[0], steps, safe)
    return chances


def answers_from(survivors: Reals, lives: Reals) -> Answers:
    """All of a bridge's answers, from the chances of each number and each place surviving."""
    return {
        **summarise("survivors", survivors),
        **by_value("p_player_survives", lives, first=1),
        "p_fewer_than_two": min(float(survivors[:2].sum()), 1),
    }
