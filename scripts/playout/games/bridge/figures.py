"""The bridge's part of the report."""

from collections.abc import Iterator

from playout.exhibits import charts, words
from playout.exhibits.charts import Figure
from playout.exhibits.distributions import distribution
from playout.exhibits.results import Results
from playout.exhibits.sweeps import extent, sweep_figures, where

RISK = 0.05


def finding(results: Results) -> str:
    return (
        f"Of {words.counted(results['players'], 'player')} on a bridge of "
        f"{words.counted(results['steps'], 'step')}{where(results, 'players', 'steps')}, "
        f"{words.mean(results.get('mean_survivors'))} survive on average. Fewer than two are "
        f"left in {words.share(results.get('p_fewer_than_two'))} of games."
    )


def figures(results: Results) -> Iterator[Figure]:
    yield survivors(results)
    yield survival_by_place(results)
    if "steps" in results.swept:
        yield _risk_by_steps(results)
        yield _survival_by_place_and_steps(results)
    yield from sweep_figures(results, "mean_survivors", "Mean survivors", shown="steps")


def details(results: Results) -> Iterator[str]:
    places = results.rows("p_player_survives")
    median = words.whole(results.get("median_survivors"))
    lucky = places["at"][places["exact"] > 0.5 + 1e-12]
    first = f"Place {lucky.min():.0f} is the first that" if len(lucky) else "No place in the line"
    yield (
        f"The median number of survivors{where(results)} is {median}. "
        f"{first} is more likely to live than to die."
    )
    if steps := longest_bridge(results):
        within, beyond = (results.moved(steps=each) for each in (steps, steps + 1))
        yield (
            f"The longest bridge that leaves fewer than two players at most {RISK:.0%} of the "
            f"time{where(results, 'steps')} has {words.counted(steps, 'step')}, where the risk is "
            f"{words.share(within.get('p_fewer_than_two'))}. One more step takes it to "
            f"{words.share(beyond.get('p_fewer_than_two'))}."
        )


def longest_bridge(results: Results) -> int | None:
    """The most steps with an exact risk up to `RISK`, if the sweep has the next one too."""
    rows = results.rows("p_fewer_than_two", "steps")
    safe_enough = rows["steps"][rows["exact"] <= RISK]
    is_shown = len(safe_enough) and safe_enough.max() + 1 in results.values["steps"]
    return int(safe_enough.max()) if is_shown else None


def survivors(results: Results) -> Figure:
    rows = results.rows("p_survivors")
    commonest = rows.iloc[int(rows["estimate"].argmax())]
    return Figure(
        "survivors",
        distribution(results, "survivors", "Survivors"),
        f"How many of the players survive{where(results)}.",
        f"The distribution of survivors. The commonest number is {commonest['at']:.0f}, "
        f"in {words.percent(commonest['estimate'])} of games.",
    )


def survival_by_place(results: Results) -> Figure:
    rows = results.rows("p_player_survives")
    axes = charts.canvas("Place in line", "Chance of surviving", shares=True)
    charts.compare(axes, rows, "at")
    return Figure(
        "survival_by_place",
        axes,
        f"Each player's chance of surviving{where(results)}. Place 1 leads at the start.",
        f"The chance of surviving against place in line. {extent(rows)}",
    )


def _risk_by_steps(results: Results) -> Figure:
    rows = results.rows("p_fewer_than_two", "steps")
    axes = charts.canvas("Steps", "Chance of fewer than two survivors", shares=True)
    charts.compare(axes, rows, "steps")
    charts.guide(axes, f"{RISK:.0%} risk", y=RISK)
    if steps := longest_bridge(results):
        charts.guide(axes, f"Longest bridge within it: {steps}", x=steps, series=2)
    return Figure(
        "risk_by_steps",
        axes,
        f"The risk that fewer than two survive, by the bridge's length{where(results, 'steps')}.",
        f"The risk of fewer than two survivors against steps. {extent(rows)}",
    )


def _survival_by_place_and_steps(results: Results) -> Figure:
    rows = results.rows("p_player_survives", "steps")
    labels = ["Place in line", "Steps", "Chance of surviving"]
    return Figure(
        "survival_by_place_and_steps",
        charts.heat_map(rows, "at", "steps", labels, shares=True),
        f"The simulated chance of surviving, by place and length{where(results, 'steps')}.",
        f"A heat map of the chance of surviving, by place in line and steps. {extent(rows)}",
    )
