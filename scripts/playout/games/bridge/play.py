"""The rules of the glass bridge."""

from collections.abc import Mapping
from typing import Annotated

import numpy as np
from annotated_types import Interval
from numpy.random import Generator

from playout.sampling.draws import Whole, count_hits
from playout.sampling.tally import Tally
from playout.stats.quantities import Quantities

BLOCK_TRIALS = 1 << 18

Players = Annotated[int, Interval(ge=1, le=10_000)]
Steps = Annotated[int, Interval(ge=0, le=10_000)]
Chance = Annotated[float, Interval(ge=0, le=1)]


def play(
    rng: Generator, trials: int, *, players: Players = 16, steps: Steps = 18, safe: Chance = 0.5
) -> dict[str, Whole]:
    """A line of `players` crosses a glass bridge. Each of its `steps` has two panes, and the
    leader picks the one that holds with chance `safe`. Otherwise the leader falls, the step is
    known from then on, and the next player leads. Whoever is left after the last step survives.
    """
    return {"survivors": cross(rng, trials, players, steps, safe)}


def cross(rng: Generator, trials: int, players: int, steps: int, safe: float) -> Whole:
    """How many players are left after the last step."""
    broken = steps - count_hits(rng, trials, steps, safe)
    # Each broken pane takes one player, while there are any.
    line = np.full(trials, players, np.min_scalar_type(players))
    left: Whole = line - np.minimum(broken, line)
    return left


def cost(*, steps: int, safe: float) -> float:
    return 1e-9 * (0.7 + steps * (0.04 if safe == 0.5 else 0.4))


def quantities(tallies: Mapping[str, Tally], *, players: int) -> Quantities:
    survivors = tallies["survivors"]
    own: Quantities = {"p_fewer_than_two": survivors.at_most(1)}
    for place in range(1, players + 1):  # the survivors are the end of the line
        own["p_player_survives", place] = survivors.trials - survivors.at_most(players - place)
    return own


def describe(outcomes: Mapping[str, int], *, players: int) -> dict[str, list[int]]:
    return {"lived": list(range(players - outcomes["survivors"] + 1, players + 1))}
