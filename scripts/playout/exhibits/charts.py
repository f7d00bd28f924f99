"""The report's charts: estimates are marks with intervals, and exact answers are lines."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib import figure, ticker
from matplotlib.axes import Axes

from playout.exhibits import ticks
from playout.exhibits.words import Table as Table
from playout.sampling.portable import Reals

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
GREY = "#555555"
MOST_MARKS = 120

_WIDTH = 5.6  # inches: a page's text, and still legible on a phone
_MARKERS = "osD^vPX"
_DASH: dict[str, Any] = {"linestyle": "", "marker": "_", "markersize": 22}  # a line of one point


class Figure(NamedTuple):
    name: str
    axes: Axes
    caption: str
    alt: str


def canvas(x: str, y: str, *, shares: bool = False) -> Axes:
    return panels(x, y, height=3.5, shares=shares)[0]


def panels(x: str, *ys: str, height: float = 4.8, shares: bool = False) -> list[Axes]:
    """Charts stacked over one x axis. With `shares`, the first is marked in percent."""
    chart = figure.Figure(figsize=(_WIDTH, height), layout="constrained")
    stack = list(chart.subplots(len(ys), sharex=True, squeeze=False).ravel())
    for axes, label in zip(stack, ys, strict=True):
        axes.set(xlabel=x, ylabel=label)
        axes.xaxis.label.set_visible(axes is stack[-1])
        axes.locator_params("y", steps=ticks.STEPS)
    if shares:
        stack[0].yaxis.set_major_formatter(ticks.percent)
    return stack


def compare(axes: Axes, rows: pd.DataFrame, x: str, series: int = 0, label: str = "") -> None:
    """Draw a quantity's rows. Without a label, the legend tells estimates from exact answers."""
    is_numeric = pd.api.types.is_numeric_dtype(rows[x])
    places = rows[x].to_numpy(np.float64) if is_numeric else np.zeros(1)
    is_log = places.size > 2 and places[0] > 0 and is_far_flung(places / places[0])
    if rows["exact"].notna().any():
        # A line across a wide gap would make up the answers in between.
        gaps = np.diff(np.log(places) if is_log else places)
        style = {} if gaps.size and gaps.max() <= 12 * np.median(gaps) else _DASH
        colour, name = (COLOURS[series], "") if label else (GREY, "Exact")
        line(axes, rows[x], rows["exact"], colour, name, **style)
    usual = "Simulated, with 95% interval" if rows["low"].notna().any() else "Simulated"
    _marks(axes, rows, x, series, label or usual)
    if not is_numeric:
        axes.margins(x=0.5 / len(rows))
        ticks.label_places(axes.xaxis, list(rows[x]))
    elif is_log:
        ticks.log_scale(axes, "x")
    elif (places % 1 == 0).all():
        ticks.whole(axes)


def is_far_flung(values: Reals) -> bool:
    """Would most of these ascending values crowd at the start of an even axis?"""
    return bool(values[-1] >= max(100, 8 * np.median(values)))


def _marks(axes: Axes, rows: pd.DataFrame, x: str, series: int, label: str) -> None:
    shown = rows.iloc[:: -(-len(rows) // MOST_MARKS) or 1]
    axes.vlines(shown[x], shown["low"], shown["high"], color=COLOURS[series], linewidth=1)
    axes.scatter(
        shown[x].to_numpy(),
        shown["estimate"].to_numpy(),
        color=COLOURS[series],
        marker=_MARKERS[series],
        s=22 if len(shown) <= 40 else 9,
        linewidth=0,
        zorder=3,
        clip_on=False,
        label=label,
    )


def line(axes: Axes, x: Any, y: Any, colour: str = GREY, label: str = "", **style: Any) -> None:
    if len(x) == 1:
        style |= _DASH
    axes.plot(np.asarray(x), np.asarray(y), color=colour, linewidth=1.1, label=label, **style)


def guide(axes: Axes, label: str, *, x: float | None = None, y: float = 0, series: int = 1) -> None:
    """A dashed line across the chart, upright if `x` is given."""
    dashes = ("-", "--", ":", "-.")[series % 4]
    draw, place = (axes.axhline, y) if x is None else (axes.axvline, x)
    draw(place, color=COLOURS[series], linestyle=dashes, linewidth=1.2, label=label)


def heat_map(rows: pd.DataFrame, x: str, y: str, labels: Sequence[str], shares: bool) -> Axes:
    """Estimates as colours. The labels are those of x, y and the colours."""
    import seaborn as sns  # takes a second, and most games have no heat map

    grid = rows.pivot(index=y, columns=x, values="estimate")
    grid = grid.reindex(index=rows[y].unique(), columns=rows[x].unique())
    axes = panels(labels[0], labels[1], height=4)[0]
    bar = {"label": labels[2], "format": ticker.FuncFormatter(ticks.percent) if shares else None}
    sns.heatmap(
        grid,
        ax=axes,
        cmap="cividis",
        cbar_kws=bar,
        xticklabels=False,
        yticklabels=False,
        rasterized=grid.size > 2_000,
        linewidths=0.4,  # in each cell's own colour, which hides the seams between them
        linecolor="face",
    )
    axes.invert_yaxis()
    axes.set(xlabel=labels[0], ylabel=labels[1])
    axes.grid(visible=False)
    ticks.label_places(axes.xaxis, grid.columns.tolist(), 0.5)
    ticks.label_places(axes.yaxis, grid.index.tolist(), 0.5)
    return axes
