"""The report's charts: estimates are marks with intervals, and exact answers are lines."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import figure, ticker
from matplotlib.axes import Axes

from playout.exhibits import words
from playout.exhibits.results import Results
from playout.sampling.portable import Reals
from playout.sampling.tally import Tally

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = "osD^vPX"
GREY = "#555555"
WIDTH = 5.6  # inches: a page's text, and still legible on a phone

_MOST_MARKS = 120
_MOST_TICKS = 10
_STEPS = [1, 2, 5, 10]  # between ticks
_DASH: dict[str, Any] = {"linestyle": "", "marker": "_", "markersize": 22}  # a line of one point


class Figure(NamedTuple):
    name: str
    axes: Axes
    caption: str
    alt: str


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def canvas(x: str, y: str, *, shares: bool = False) -> Axes:
    return panels(x, y, height=3.5, shares=shares)[0]


def panels(x: str, *ys: str, height: float = 4.8, shares: bool = False) -> list[Axes]:
    """Charts stacked over one x axis. With `shares`, the first is marked in percent."""
    chart = figure.Figure(figsize=(WIDTH, height), layout="constrained")
    stack = list(chart.subplots(len(ys), sharex=True, squeeze=False).ravel())
    for axes, label in zip(stack, ys, strict=True):
        axes.set(xlabel=x, ylabel=label)
        axes.xaxis.label.set_visible(axes is stack[-1])
        axes.locator_params("y", steps=_STEPS)
    if shares:
        in_percent(stack[0])
    return stack


def in_percent(axes: Axes) -> None:
    axes.yaxis.set_major_formatter(_percent)


def _percent(share: float, _: Any) -> str:
    return f"{100 * share:.8g}%"


def whole_ticks(axes: Axes) -> None:
    axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True, min_n_ticks=1, steps=_STEPS))


def compare(axes: Axes, rows: pd.DataFrame, x: str, series: int = 0, label: str = "") -> None:
    """Draw a quantity's rows. Without a label, the legend tells estimates from exact answers."""
    colour, is_numeric = COLOURS[series], pd.api.types.is_numeric_dtype(rows[x])
    places = rows[x].to_numpy(np.float64) if is_numeric else np.zeros(1)
    is_log = (
        places.size > 2
        and places[0] > 0
        and places[-1] >= max(100 * places[0], 8 * np.median(places))
    )
    gaps = np.diff(np.log(places) if is_log else places)
    if rows["exact"].notna().any():
        # A line across a wide gap would make up the answers in between.
        style = {} if gaps.size and (gaps.max() <= 12 * np.median(gaps)) else _DASH
        line(
            axes,
            rows[x],
            rows["exact"],
            colour if label else GREY,
            "" if label else "Exact",
            **style,
        )
    marks = rows.iloc[:: -(-len(rows) // _MOST_MARKS) or 1]
    axes.vlines(marks[x], marks["low"], marks["high"], color=colour, linewidth=1)
    sns.scatterplot(
        x=marks[x].to_numpy(),
        y=marks["estimate"].to_numpy(),
        ax=axes,
        color=colour,
        marker=MARKERS[series],
        s=22 if len(marks) <= 40 else 9,
        linewidth=0,
        zorder=3,
        clip_on=False,
        label=label or "Simulated, with 95% interval",
        legend=False,
    )
    if not is_numeric:
        axes.margins(x=0.5 / len(rows))
        _thin_ticks(axes, list(rows[x]), 0)
    elif is_log:
        log_scale(axes, "x")
    elif (places % 1 == 0).all():
        whole_ticks(axes)


def line(axes: Axes, x: Any, y: Any, colour: str = GREY, label: str = "", **style: Any) -> None:
    if len(x) == 1:
        style |= _DASH
    axes.plot(np.asarray(x), np.asarray(y), color=colour, linewidth=1.1, label=label, **style)


def guide(axes: Axes, label: str, *, x: float | None = None, y: float = 0, series: int = 1) -> None:
    """A dashed line across the chart, upright if `x` is given."""
    dashes = ("-", "--", ":", "-.")[series % 4]
    draw, place = (axes.axhline, y) if x is None else (axes.axvline, x)
    draw(place, color=COLOURS[series], linestyle=dashes, linewidth=1.2, label=label)


def distribution(results: Results, outcome: str, label: str) -> Axes:
    """An outcome at the point: value by value if there are few, and else as a histogram."""
    tally, rows = results.tallies[outcome], results.rows(f"p_{outcome}")
    if len(rows) > 40:
        chances = rows[["estimate", "exact"]].max(axis=1)
        visible = rows["at"][chances >= chances.max() / 500]
        rows = rows[rows["at"].between(visible.min(), visible.max())]
    if tally.kind == "real" or tally.bits or len(rows) > _MOST_MARKS:
        return _histogram(tally, label)
    axes = canvas(label, "Share of trials", shares=True)
    if tally.kind == "boolean":
        rows = rows.assign(at=["false", "true"])
    elif rows["at"].abs().max() > 1e12 or _is_far_flung(rows["at"].to_numpy()):
        rows = rows.assign(at=_labels(rows["at"], tally))
    axes.bar(rows["at"], rows["estimate"], color=COLOURS[0], alpha=0.18, linewidth=0)
    if rows["exact"].notna().any():
        level = np.arange(len(rows)) if rows["at"].dtype != float else rows["at"]
        axes.hlines(rows["exact"], level - 0.5, level + 0.5, color=GREY, lw=1.1, label="Exact")
    compare(axes, rows.assign(exact=np.nan), "at")
    axes.set_ylim(bottom=0)
    return axes


def _is_far_flung(values: Reals) -> bool:
    return bool(np.ptp(values) > 2 * _MOST_MARKS or values[-1] >= max(100, 8 * np.median(values)))


def _labels(values: "pd.Series[float]", tally: Tally) -> list[str]:
    """Far-flung values, each in a place of its own. Floats cannot tell the largest apart."""
    labels = [words.number(value) for value in values]
    if len(set(labels)) < len(labels) == tally.values.size:
        return [f"…{str(value)[-8:]}" for value in tally.values]
    return labels


def _histogram(tally: Tally, label: str) -> Axes:
    lows, highs = tally.values.astype(np.float64), tally.highs.astype(np.float64)
    reached = tally.counts.cumsum() / tally.trials
    first, middle, last = reached.searchsorted([0.001, 0.5, 0.999])
    if highs[last] - lows[first] < 1e-4 * abs(base := tally.values.item(first)) and first < last:
        # Ticks could not show so small a spread beside so large a number.
        label = f"{label} − {words.spell(base)}" if base > 0 else f"{label} + {words.spell(-base)}"
        lows, highs = ((each - base).astype(np.float64) for each in (tally.values, tally.highs))
    low, high = lows[first], highs[last]
    is_log = low > 0 and high > 100 * lows[middle]
    if is_log:
        edges = np.geomspace(low * (1 - 1e-9), high * (1 + 1e-9), 61)
    elif tally.kind == "whole":  # every bar must span equally many possible values
        unit = math.gcd(*map(int, np.diff(lows[first : last + 1]))) or 1
        width = unit * np.ceil((high - low + unit) / unit / 60)
        edges = low - unit / 2 + width * np.arange((high - low) // width + 2)
    else:
        pad = (high - low) * 1e-9 or abs(high) / 100 or 0.5
        edges = np.linspace(low - pad, high + pad, 61)
    below = np.column_stack([np.append(0, reached[:-1]), reached]).ravel()
    shares = np.diff(np.interp(edges, np.column_stack([lows, highs]).ravel(), below))
    axes = canvas(f"{label} (middle 99.8% of trials)", "Share of trials", shares=True)
    axes.stairs(shares, edges, fill=True, color=COLOURS[0], alpha=0.6, label="Simulated")
    if is_log:
        log_scale(axes, "x")
    return axes


def log_scale(axes: Axes, which: str) -> None:
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_major_formatter(lambda value, _: words.power_of_ten(value))
    axis.set_minor_formatter(ticker.NullFormatter())


def heat_map(rows: pd.DataFrame, x: str, y: str, labels: Sequence[str], shares: bool) -> Axes:
    """Estimates as colours. The labels are those of x, y and the colours."""
    grid = rows.pivot(index=y, columns=x, values="estimate")
    grid = grid.reindex(index=rows[y].unique(), columns=rows[x].unique())
    axes = panels(labels[0], labels[1], height=4)[0]
    bar = {"label": labels[2], "format": ticker.FuncFormatter(_percent) if shares else None}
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
    _thin_ticks(axes, list(grid.columns), 0.5)
    every = -(-len(grid) // _MOST_TICKS)
    axes.set_yticks(np.arange(len(grid))[::every] + 0.5, map(short, grid.index[::every]))
    return axes


def short(value: Any) -> str:
    text = words.spell(value.item() if isinstance(value, np.generic) else value)
    return text if len(text) <= 24 else f"{text[:23]}…"


def _thin_ticks(axes: Axes, values: list[Any], offset: float) -> None:
    every = -(-len(values) // (_MOST_TICKS + 2))
    labels = [short(value) for value in values[::every]]
    axes.set_xticks(np.arange(len(values))[::every] + offset, labels)
    if max(map(len, labels)) * len(labels) > 45:
        for label in axes.get_xticklabels():
            label.set(rotation=35, horizontalalignment="right")
