"""The chart of an outcome's distribution, whatever its kind and range."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from playout.exhibits import ticks, words
from playout.exhibits.charts import COLOURS, GREY, MOST_MARKS, canvas, compare, is_far_flung
from playout.exhibits.results import Results
from playout.sampling.tally import Tally


def distribution(results: Results, outcome: str, label: str) -> Axes:
    """An outcome at the point: value by value if there are few, and else as a histogram."""
    tally, rows = results.tallies[outcome], results.rows(f"p_{outcome}")
    if len(rows) > 40:
        chances = rows[["estimate", "exact"]].max(axis=1)
        visible = rows["at"][chances >= chances.max() / 500]
        rows = rows[rows["at"].between(visible.min(), visible.max())]
    if tally.kind == "real" or tally.bits or len(rows) > MOST_MARKS:
        return _histogram(tally, label)
    axes = canvas(label, "Share of trials", shares=True)
    if tally.kind == "boolean":
        rows = rows.assign(at=["false", "true"])
    elif (
        rows["at"].abs().max() > 1e12
        or np.ptp(rows["at"]) > 2 * MOST_MARKS
        or is_far_flung(rows["at"].to_numpy())
    ):
        rows = rows.assign(at=_labels(rows["at"], tally))
    axes.bar(rows["at"], rows["estimate"], color=COLOURS[0], alpha=0.18, linewidth=0)
    if rows["exact"].notna().any():
        level = np.arange(len(rows)) if rows["at"].dtype != float else rows["at"]
        axes.hlines(rows["exact"], level - 0.5, level + 0.5, color=GREY, lw=1.1, label="Exact")
    compare(axes, rows.assign(exact=np.nan), "at")
    axes.set_ylim(bottom=0)
    return axes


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
        ticks.log_scale(axes, "x")
    return axes
