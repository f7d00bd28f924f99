"""The spider, exactly: its height is an absorbing Markov chain."""

import numpy as np

from playout.games.spider.play import LONG_GAMES
from playout.sampling.portable import Reals
from playout.stats.exact_answers import quantile, summarise
from playout.stats.quantities import Answers

_NEGLIGIBLE = 1e-17
_RAREST_LISTED, _MOST_LISTED = 1e-12, 4_000


def exact(*, spout: int, die: int, rain: float, spiders: int, rain_beats_exit: bool) -> Answers:
    wins = chances_of_winning(spout, die, rain, spiders, rain_beats_exit)
    turns = wins.sum(axis=0)
    listed = min(int(np.flatnonzero(turns >= _RAREST_LISTED)[-1]) + 1, _MOST_LISTED)
    answers = summarise("turns", turns, first=1, listed=listed)
    answers["mode_turns"] = int(turns.argmax()) + 1
    for share in LONG_GAMES:
        answers["quantile_turns", share] = quantile(turns, share, first=1)
    if spiders > 1:
        answers |= summarise("winner", wins.sum(axis=1), first=1)
    return answers


def chances_of_winning(
    spout: int, die: int, rain: float, spiders: int, rain_beats_exit: bool
) -> Reals:
    """The chance that each seat (rows) wins in each round (columns)."""
    roll = np.append(0, np.full(die, 1 / die))
    heights = np.append(1.0, np.zeros(spout))
    gets_out, still_in = [], [1.0]
    while still_in[-1] ** spiders > _NEGLIGIBLE:
        climbed = np.convolve(heights, roll)
        on_spout, past_top = climbed[: spout + 1], climbed[spout + 1 :].sum()
        washed_out = rain * past_top if rain_beats_exit else 0
        heights = (1 - rain) * on_spout
        heights[0] += rain * on_spout.sum() + washed_out
        gets_out.append((1 - rain) * past_top if rain_beats_exit else past_top)
        still_in.append(heights.sum())
    # Those in earlier seats must be in after this round, and the later ones after the last.
    earlier, before = np.arange(spiders)[:, None], np.array(still_in)
    return np.asarray(gets_out * before[1:] ** earlier * before[:-1] ** (spiders - 1 - earlier))
