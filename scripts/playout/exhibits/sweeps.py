"""How a quantity changes over the swept parameters, whichever they are."""

import pandas as pd
from matplotlib.axes import Axes

from playout.exhibits import charts, words
from playout.exhibits.charts import Figure
from playout.exhibits.results import Results
from playout.sampling.streams import canonical
from playout.stats.columns import column_of

_MOST_CURVES = 6


def where(results: Results, *varying: str) -> str:
    """Which point a figure or a sentence is about, where it is swept or not the default."""
    held = [
        name
        for name, value in results.point.items()
        if name not in varying
        and (
            name in results.swept
            or canonical(value) != canonical(results.defaults.get(name, value))
        )
    ]
    return f" at {words.setting(results.point, held)}" if held else ""


def sweep_figures(
    results: Results, quantity: str, label: str, shares: bool = False, shown: str = ""
) -> list[Figure]:
    """Figures that between them vary every swept parameter, unless only `shown` is swept."""
    if results.swept == [shown]:
        return []
    swept = sorted(results.swept, key=lambda name: -len(results.values[name]))
    groups = [swept[start : start + 2] for start in range(0, len(swept), 2)]
    return [_figure(results, quantity, label, shares, along) for along in groups]


def _figure(results: Results, quantity: str, label: str, shares: bool, along: list[str]) -> Figure:
    rows, x, y = results.rows(quantity, *along), column_of(along[0]), column_of(along[-1])
    if len(along) == 1:
        kind, axes = "A curve", charts.canvas(along[0], label, shares=shares)
        _curve(axes, rows, x)
    elif len(results.values[along[1]]) <= _MOST_CURVES:
        kind, axes = "A family of curves", charts.canvas(along[0], label, shares=shares)
        for series, (value, curve) in enumerate(rows.groupby(y, sort=False)):
            _curve(axes, curve, x, series, f"{along[1]} = {words.short(value)}")
    else:
        kind, axes = "A heat map", charts.heat_map(rows, x, y, [*along, label], shares)
    caption = f"{label} by {words.listed(along)}{where(results, *along)}."
    if kind == "A family of curves":
        caption += f" {key(rows)}"
    return Figure(
        f"{quantity}_by_{'_and_'.join(along)}",
        axes,
        caption,
        f"{kind} of {words.listed(along)} against this: {label}. {extent(rows, shares)}",
    )


def _curve(axes: Axes, rows: pd.DataFrame, x: str, series: int = 0, label: str = "") -> None:
    if rows["exact"].isna().all() and pd.api.types.is_numeric_dtype(rows[x]):
        # Dotted, as it only leads the eye: a full line is an exact answer.
        charts.line(axes, rows[x], rows["estimate"], charts.COLOURS[series], linestyle=":")
    charts.compare(axes, rows, x, series, label)


def key(rows: pd.DataFrame) -> str:
    """What a caption must say where the legend names series."""
    exact = ", and lines are exact" if rows["exact"].notna().any() else ""
    return f"Marks are simulated, with 95% intervals{exact}."


def extent(rows: pd.DataFrame, shares: bool = True) -> str:
    spell = words.percent if shares else words.number
    return f"It runs from {spell(rows['estimate'].min())} to {spell(rows['estimate'].max())}."
