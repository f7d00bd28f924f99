"""The spider's part of the report."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from playout.exhibits import charts, ticks, words
from playout.exhibits.charts import Figure, Table
from playout.exhibits.distributions import distribution
from playout.exhibits.results import Results
from playout.exhibits.sweeps import extent, sweep_figures, where
from playout.games.spider.exact import chances_of_winning
from playout.games.spider.play import LONG_GAMES
from playout.sampling.portable import Reals
from playout.stats.intervals import of_shares

_MOST_RACES = 8


def finding(results: Results) -> str:
    who = "A spider" if results["spiders"] == 1 else f"The first of {results['spiders']} spiders"
    median, mode = (words.whole(results.get(f"{name}_turns")) for name in ("median", "mode"))
    return (
        f"{who}{where(results, 'spiders')} gets out in {words.mean(results.get('mean_turns'))} "
        f"{_unit(results)}s on average. The median game takes {median}, and the "
        f"commonest takes {mode}."
    )


def figures(results: Results) -> Iterator[Figure]:
    yield _turns(results)
    yield _still_playing(results)
    if results["spiders"] > 1:
        yield _winners(results)
    label = "Mean turns" if results.values["spiders"] == [1] else "Mean rounds"
    yield from sweep_figures(results, "mean_turns", label)


def details(results: Results) -> Iterator[str | Table]:
    if results.values["spiders"] != [1]:
        yield _turns_taken(results)
    lengths = {0.5: results.get("median_turns")}
    lengths |= {share: results.get("quantile_turns", share) for share in LONG_GAMES}
    yield Table(
        f"How many {_unit(results)}s it takes for most games to end{where(results)}",
        ["Games ended", "Simulated", "Exact"],
        [
            [f"{share:.0%}", words.number(length.estimate), words.number(length.exact)]
            for share, length in lengths.items()
        ],
    )


def _turns_taken(results: Results) -> str:
    taken = []
    for spiders in results.values["spiders"][:_MOST_RACES]:
        race = results.moved(spiders=spiders)
        seat = race.get("mean_winner").exact if spiders > 1 else 1
        turns = (race.get("mean_turns").exact - 1) * spiders + seat
        taken.append(f"{turns:,.1f} for {words.counted(spiders, 'spider')}")
    return (
        "In a round every spider has a turn, and `turns` counts rounds. The exact mean of the "
        f"turns that they take between them{where(results, 'spiders')} is {words.listed(taken)}."
    )


def exact_turns(results: Results) -> Reals:
    """The exact chances that the game lasts 1, 2, ... turns."""
    return np.asarray(chances_of_winning(**results.point).sum(axis=0))


def _turns(results: Results) -> Figure:
    axes = distribution(results, "turns", f"{_unit(results).title()}s to get out")
    centres = {name: results.get(f"{name}_turns").estimate for name in ("mean", "median", "mode")}
    labels = [f"{name} {words.number(value, 3)}" for name, value in centres.items()]
    for series, (label, value) in enumerate(zip(labels, centres.values(), strict=True), start=1):
        charts.guide(axes, label.capitalize(), x=value, series=series)
    return Figure(
        "turns",
        axes,
        f"How long the game lasts{where(results)}. The next figure follows its tail.",
        f"The distribution of {_unit(results)}s, with {words.listed(labels)}.",
    )


def _still_playing(results: Results) -> Figure:
    tally, unit = results.tallies["turns"], _unit(results)
    longest = int(tally.highs[-1])
    marks = np.linspace(0, longest - 1, min(longest, 100)).round()
    last_pool = tally.values.searchsorted(marks, side="right") - 1  # counts stop at a pool's end
    turns = np.maximum(marks, np.append(tally.highs, 0)[last_pool]).astype(int)
    playing = np.array([tally.trials - tally.at_most(turn) for turn in turns.tolist()], np.float64)
    _, low, high = of_shares(playing, tally.trials)
    exact = exact_turns(results)[::-1].cumsum()[::-1].take(turns, mode="clip")
    rows = {"at": turns, "estimate": playing / tally.trials, "low": low, "high": high}
    axes = charts.canvas(f"{unit.title()}s played", "Chance of still playing")
    charts.compare(axes, pd.DataFrame(rows | {"exact": exact})[playing > 0], "at")
    ticks.log_scale(axes, "y")
    return Figure(
        "still_playing",
        axes,
        f"The chance that the game is still going{where(results)}, on a log scale. The longest "
        f"game took {words.counted(longest, unit)}. The marks count the same games, so their "
        "errors are correlated.",
        f"The chance of still playing, from 1 at the start to {words.number(exact[-1], 2)} after "
        f"{words.counted(turns[-1], unit)}.",
    )


def _winners(results: Results) -> Figure:
    return Figure(
        "winners",
        distribution(results, "winner", "Seat of the winner"),
        f"Which seat wins the race{where(results)}. Seat 1 moves first.",
        f"The chance of winning against seat. {extent(results.rows('p_winner'))}",
    )


def _unit(results: Results) -> str:
    return "turn" if results["spiders"] == 1 else "round"
