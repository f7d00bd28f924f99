"""The prisoners' part of the report."""

import math
from collections.abc import Iterator

from playout.exhibits import charts, ticks, words
from playout.exhibits.charts import Figure, Table
from playout.exhibits.results import Results
from playout.exhibits.sweeps import extent, key, sweep_figures, where
from playout.exhibits.words import Estimate
from playout.games.prisoners.exact import chance_free, poisson_limit
from playout.games.prisoners.strategies import optimal_flip

_FLIP, _FREE = "Chance of flipping, p", "Chance of going free"
_BILLION = 10**9
_CLOSED_FORMS = {2: "2/3", 3: "(6 − 2√2)/7", 4: "(2∛2 − 2)/(2∛2 − 1)"}


def finding(results: Results) -> str:
    return (
        f"For {words.counted(results['prisoners'], 'prisoner')}{where(results, 'prisoners')}, no "
        f"strategy beats flipping with chance {words.number(results.get('optimal_flip').exact)}, "
        f"which wins freedom in {words.share(results.get('p_free_at_best'))} of games."
    )


def figures(results: Results) -> Iterator[Figure]:
    yield _strategies(results)
    yield _simulated_against_exact(results)
    if "prisoners" in results.swept:
        yield _strategies_by_prisoners(results)
        yield _best_by_prisoners(results)
        yield _coins_flipped(results)
    best = "Best chance of going free"
    yield from sweep_figures(results, "p_free_at_best", best, shares=True, shown="prisoners")


def details(results: Results) -> Iterator[str | Table]:
    yield (
        "Every strategy is scored on the same trials, so the errors along a curve are correlated: "
        "neighbours tend to be high or low together. Of the strategies in `flips`"
        f"{where(results)}, {words.number(results.get('best_flip').estimate)} won most often, and "
        f"{words.number(results.get('best_flip').exact)} has the best exact chance."
    )
    best = results.rows("p_free").sort_values("estimate", ascending=False, kind="stable").head(10)
    estimates = [Estimate(*row) for row in best[list(Estimate._fields)].to_numpy()]
    yield Table(
        f"The strategies that won most often{where(results)}",
        [_FLIP, "Simulated", "Exact"],
        [
            [words.number(flip), words.measured(each), f"{each.exact:.5f}"]
            for flip, each in zip(best["at"], estimates, strict=True)
        ],
    )
    if 0 < (heads := results["heads"]) < 1:
        yield _many_prisoners(heads)
    if heads == 0.5:
        forms = (
            f"{form} = {optimal_flip(prisoners, heads):.6f} for {prisoners}"
            for prisoners, form in _CLOSED_FORMS.items()
        )
        yield f"With a fair coin, the best p for a few prisoners is {words.listed(forms)}."


def _many_prisoners(heads: float) -> str:
    coins, chance = poisson_limit(heads)
    best = optimal_flip(_BILLION, heads)
    fair = " For a fair coin that is λ = 2 ln 2, and the chance is 1/2 − 1/4 = 1/4."
    aside = fair if heads == 0.5 else ""
    return (
        "With many prisoners, the number of coins flipped is Poisson with mean λ = Np. No tails "
        "shows with chance exp(−λ(1 − `heads`)), but exp(−λ) of that is the chance that "
        f"nobody flips. The difference peaks at {words.percent(chance, 4)}, where λ = "
        f"{words.number(coins, 7)}.{aside} A billion prisoners should each flip "
        f"with chance {words.number(best, 7)}, and would go free "
        f"{words.percent(float(chance_free(_BILLION, heads, best)), 10)} of the time."
    )


def _strategies(results: Results) -> Figure:
    rows, best = results.rows("p_free"), results.get("best_flip").estimate
    axes = charts.canvas(_FLIP, _FREE, shares=True)
    charts.compare(axes, rows.assign(exact=math.nan), "at")
    charts.guide(axes, f"Best tried: {words.number(best)}", x=best)
    return Figure(
        "strategies",
        axes,
        f"How often each strategy frees {_who(results)}.",
        f"The chance of going free against p, highest at {words.number(best)}. {extent(rows)}",
    )


def _simulated_against_exact(results: Results) -> Figure:
    rows = results.rows("p_free")
    gaps = rows[["estimate", "low", "high", "exact"]].sub(rows["exact"], axis=0) * 100
    top, bottom = charts.panels(_FLIP, _FREE, "Simulated − exact\n(% points)", shares=True)
    charts.compare(top, rows, "at")
    charts.compare(bottom, gaps.assign(at=rows["at"]), "at")
    largest = words.number(gaps["estimate"].abs().max(), 2)
    return Figure(
        "simulated_against_exact",
        top,
        f"The simulated curve against the exact one, for {_who(results)}, with their differences "
        "below. These wander together, since all strategies share the same trials.",
        f"Simulated and exact chances of going free, at most {largest} percentage points apart.",
    )


def _strategies_by_prisoners(results: Results) -> Figure:
    sizes = results.values["prisoners"][: len(charts.COLOURS)]
    axes = charts.canvas(_FLIP, _FREE, shares=True)
    for series, size in enumerate(sizes):
        rows = results.moved(prisoners=size).rows("p_free")
        charts.line(axes, rows["at"], rows["exact"], charts.COLOURS[series])
        marks = rows.iloc[:: -(-len(rows) // 34)].assign(exact=math.nan)
        charts.compare(axes, marks, "at", series, f"N = {size}")
    return Figure(
        "strategies_by_prisoners",
        axes,
        f"The strategies for N = {sizes[0]} to {sizes[-1]} prisoners"
        f"{where(results, 'prisoners')}. {key(rows)}",
        f"Curves of the chance of going free against p, for {len(sizes)} numbers of prisoners.",
    )


def _best_by_prisoners(results: Results) -> Figure:
    flips, chances = (
        results.rows(each, "prisoners") for each in ("optimal_flip", "p_free_at_best")
    )
    top, bottom = charts.panels("Prisoners, N", "Best p", _FREE)
    charts.line(top, flips["prisoners"], flips["exact"], label="Exact")
    top.set_ylim(bottom=0)
    charts.compare(bottom, chances, "prisoners")
    bottom.yaxis.set_major_formatter(ticks.percent)
    if 0 < results["heads"] < 1:
        _, limit = poisson_limit(results["heads"])
        charts.guide(bottom, f"Limit: {words.percent(limit)}", y=limit)
    return Figure(
        "best_by_prisoners",
        top,
        f"The best strategy, and the chance of going free with it{where(results, 'prisoners')}.",
        f"Two charts against the number of prisoners. Above is the best p, and below is its "
        f"chance of freedom. {extent(chances)}",
    )


def _coins_flipped(results: Results) -> Figure:
    rows, heads = results.rows("optimal_flip", "prisoners"), results["heads"]
    coins = rows["prisoners"] * rows["exact"]
    axes = charts.canvas("Prisoners, N", "N × best p")
    charts.line(axes, rows["prisoners"], coins, label="Exact")
    ticks.whole(axes)
    if 0 < heads < 1:
        limit, _ = poisson_limit(heads)
        formula = "2 ln 2 = " if heads == 0.5 else ""
        charts.guide(axes, f"Limit: {formula}{words.number(limit)}", y=limit)
    return Figure(
        "coins_flipped",
        axes,
        f"The coins that the best strategy flips, on average{where(results, 'prisoners')}.",
        f"N times the best p against N, from {words.number(coins.iloc[0])} to "
        f"{words.number(coins.iloc[-1])}.",
    )


def _who(results: Results) -> str:
    return words.counted(results["prisoners"], "prisoner") + where(results, "prisoners")
