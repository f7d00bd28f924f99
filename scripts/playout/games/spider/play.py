"""The rules of the spider's climb."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Annotated

import numpy as np
from annotated_types import Interval
from numpy.random import Generator

from playout.sampling.draws import Die, Flags, Rolls, Whole
from playout.sampling.tally import Tally
from playout.stats.quantities import Choice, Quantile, Quantities

BLOCK_TRIALS = 1 << 19
LONG_GAMES = (0.9, 0.95, 0.99)

_FEW_GAMES = 500  # dropping fewer saves less than it costs


def play(
    rng: Generator,
    trials: int,
    *,
    spout: Annotated[int, Interval(ge=0, le=1_000)] = 10,
    die: Annotated[int, Interval(ge=1, le=1_000)] = 6,
    rain: Annotated[float, Interval(ge=0, le=1)] = 0.3,
    spiders: Annotated[int, Interval(ge=1, le=100)] = 1,
    rain_beats_exit: bool = True,
) -> dict[str, Whole]:
    """A spider starts at the bottom of a `spout`. On each turn it climbs by the roll of a `die`,
    then spins: with chance `rain` it is washed back to the bottom. It is out when it ends a turn
    above the top. If `rain_beats_exit` is false, a roll that passes the top wins before the spin.

    Several `spiders` take turns in seat order, and the first one out ends the game, whose length
    is then counted in rounds.
    """
    moves = Rolls(rng, _possible_moves(spout, die, rain, rain_beats_exit), expected=16 * trials)
    heights = np.zeros((spiders, trials), _height_type(spout, die))
    stretches: list[tuple[Whole, Whole]] = []
    while heights.size:  # play a stretch of every game, then drop those that ended
        made, playing = _play_stretch(moves, heights, spout)
        stretches.append((made, unfinished := np.flatnonzero(playing)))
        heights = heights.take(unfinished, axis=1)

    before_exit = _join(stretches)  # how many moves come before the one that wins
    if spiders == 1:
        return {"turns": before_exit + 1}
    rounds = before_exit // spiders
    return {"turns": rounds + 1, "winner": before_exit - rounds * spiders + 1}


def _play_stretch(moves: Rolls, heights: Whole, spout: int) -> tuple[Whole, Flags]:
    """Play rounds until most games end: how many moves did each outlast, and is it still on?"""
    spiders, games = heights.shape
    made, playing = np.zeros(games, np.uint8), np.ones(games, np.bool_)
    for _ in range(255 // spiders):  # as many as a byte can count
        for height in heights:
            move = moves.take(games)
            height += np.abs(move)  # climb
            playing &= height <= spout  # out, if above the top
            height *= (move > 0).view(np.int8)  # rain
            made += playing.view(np.uint8)
        if np.count_nonzero(playing) <= max(games // 3 - _FEW_GAMES, 0):
            break
    return made, playing


def _join(stretches: list[tuple[Whole, Whole]]) -> Whole:
    """Each game's moves, over all the stretches that it was in."""
    longest = sum(int(made.max()) for made, _ in stretches)
    total = np.zeros(0, np.min_scalar_type(longest + 1))
    for made, unfinished in reversed(stretches):
        later, total = total, made.astype(total.dtype)
        total[unfinished] = later + made.max()  # an unfinished game made every move
    return total


@lru_cache(maxsize=8)
def _possible_moves(spout: int, die: int, rain: float, rain_beats_exit: bool) -> Die:
    """A move is a roll, made negative if rain follows. Where rain beats the exit, it is 0."""
    dry = list(range(1, die + 1))
    wet = [0] if rain_beats_exit else [-roll for roll in dry]
    chances = [(1 - Fraction(rain)) / len(dry)] * len(dry) + [Fraction(rain) / len(wet)] * len(wet)
    return Die(np.array(dry + wet, _height_type(spout, die)), chances)


def _height_type(spout: int, die: int) -> type[np.int8 | np.int16]:
    return np.int8 if spout + die < 128 else np.int16


def quantities(tallies: Mapping[str, Tally]) -> Quantities:
    turns = tallies["turns"]
    own: Quantities = {("quantile_turns", share): Quantile("turns", share) for share in LONG_GAMES}
    per_value = turns.counts / (turns.highs - turns.values + 1)
    own["mode_turns"] = Choice(int(turns.values[per_value.argmax()]))
    return own
