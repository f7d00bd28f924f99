"""The finding and the figures of a game that brings none of its own."""

from collections.abc import Iterator

from playout.exhibits import words
from playout.exhibits.charts import Figure, Table
from playout.exhibits.distributions import distribution
from playout.exhibits.results import Results
from playout.exhibits.sweeps import sweep_figures, where

_MOST_IN_FINDING = 3


def finding(results: Results) -> str:
    clauses = [_clause(results, name) for name in list(results.tallies)[:_MOST_IN_FINDING]]
    return (
        f"Over {words.counted(results.trials, 'trial')}{where(results)}, {words.listed(clauses)}."
    )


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
        label = f"{'Chance of' if is_share else 'Mean'} {words.short(name)}"
        yield from sweep_figures(results, f"mean_{name}", label, is_share)


def details(results: Results) -> Iterator[Table]:
    rows = []
    for name in results.tallies:
        mean, median = results.get(f"mean_{name}"), results.get(f"median_{name}")
        rows.append([name, words.mean(mean), words.like(median.estimate, mean)])
    yield Table(f"Every outcome{where(results)}", ["Outcome", "Mean", "Median"], rows)


def _clause(results: Results, outcome: str) -> str:
    mean = results.get(f"mean_{outcome}")
    if results.tallies[outcome].kind == "boolean":
        return f"{outcome} is true in {words.share(mean)}"
    return f"the mean of {outcome} is {words.mean(mean)}"
