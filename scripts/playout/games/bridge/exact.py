"""The bridge, exactly: the number of broken panes is binomial."""

import numpy as np

from playout.sampling.portable import Reals
from playout.stats.exact_answers import by_value, summarise
from playout.stats.intervals import at_least, at_most
from playout.stats.quantities import Answers


def exact(*, players: int, steps: int, safe: float) -> Answers:
    left = chances_left(players, steps, safe)
    return answers_from(left, lives=left[:0:-1].cumsum())


def chances_left(players: int, steps: int, safe: float) -> Reals:
    """The chances that 0, 1, ... `players` are left after the last step."""
    held = steps - players + np.arange(players + 2)  # the panes that must hold to leave so many
    below, above = at_most(held - 1, steps, safe), at_least(held, steps, safe)
    # Differences of the smaller tail keep the digits of rare events.
    chances = np.where(below[1:] < 0.5, np.diff(below), -np.diff(above)) + 0.0
    chances[0] = below[1]
    return chances


def answers_from(survivors: Reals, lives: Reals) -> Answers:
    """All of a bridge's answers, from the chances of each number and each place surviving."""
    return {
        **summarise("survivors", survivors),
        **by_value("p_player_survives", lives, first=1),
        "p_fewer_than_two": min(float(survivors[:2].sum()), 1),
    }
