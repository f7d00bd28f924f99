"""The finding and the figures of a game that brings none of its own."""

import math
from collections.abc import Iterator

import numpy as np

from playout.exhibits import words
from playout.exhibits.charts import Figure, Table
from playout.exhibits.distributions import distribution
from playout.exhibits.results import Results
from playout.exhibits.sweeps import sweep_figures, where
from playout.stats.intervals import of_shares

_MOST_IN_FINDING = 3


def finding(results: Results) -> str:
    names = list(results.tallies)[:_MOST_IN_FINDING]
    parts = [_clause(results, name) for name in names]
    clauses = "; ".join(parts) if any(", " in each for each in parts) else words.listed(parts)
    sentences = [f"Over {words.counted(results.trials, 'trial')}{where(results)}, {clauses}."]
    if not all(
        results.tallies[name].varied or results.tallies[name].kind == "boolean" for name in names
    ):
        rarity = words.percent(of_shares(np.zeros(1), results.trials)[2][0], 2)
        sentences.append(
            f"Where an outcome never varied, another value could still have a chance of up to "
            f"{rarity}, and be of any size: a tail that no trial has shown cannot be judged."
        )
    return " ".join(sentences)


def figures(results: Results) -> Iterator[Figure]:
    for name, tally in results.tallies.items():
        is_share = tally.kind == "boolean"
        if not (is_share and results.swept):  # two bars add nothing to a curve
            yield Figure(
                name,
                distribution(results, name, words.short(name)),
                f"The distribution of {name}{where(results)}.",
                f"A chart of the distribution of {name}: {_clause(results, name)}.",
            )
        if tally.varied and math.isnan(results.get(f"mean_{name}").std_error):
            yield from sweep_figures(results, f"median_{name}", f"Median {words.short(name)}")
            continue
        label = f"{'Chance of' if is_share else 'Mean'} {words.short(name)}"
        yield from sweep_figures(results, f"mean_{name}", label, is_share)


def details(results: Results) -> Iterator[Table]:
    rows = []
    for name in results.tallies:
        mean, median = results.get(f"mean_{name}"), results.get(f"median_{name}")
        spell = words.share if results.tallies[name].kind == "boolean" else words.mean
        rows.append([name, spell(mean), words.like(median.estimate, median)])
    yield Table(f"Every outcome{where(results)}", ["Outcome", "Mean", "Median"], rows)


def _clause(results: Results, outcome: str) -> str:
    mean, tally = results.get(f"mean_{outcome}"), results.tallies[outcome]
    if tally.kind == "boolean":
        return f"{outcome} is true in {words.share(mean)}"
    if not tally.varied:
        return f"{outcome} is {words.mean(mean)} in all {words.counted(results.trials, 'trial')}"
    if math.isnan(mean.std_error):
        median = words.between(results.get(f"median_{outcome}"))
        return (
            f"the median of {outcome} is {median}, but its tail is too thinly seen or too "
            f"heavy to put a ± on its mean, which came to {words.mean(mean)}"
        )
    return f"the mean of {outcome} is {words.mean(mean)}"
