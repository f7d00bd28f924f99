"""How axes are marked."""

from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from playout.exhibits import words

STEPS = [1, 2, 5, 10]  # between ticks

_MOST_LABELS = 12
_LETTERS_ACROSS = 45


def percent(share: float, _: Any) -> str:
    return f"{100 * share:.8g}%"


def whole(axes: Axes) -> None:
    axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True, min_n_ticks=1, steps=STEPS))


def log_scale(axes: Axes, which: str) -> None:
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_major_formatter(lambda value, _: words.power_of_ten(value))
    axis.set_minor_formatter(ticker.NullFormatter())


def label_places(axis: Axis, values: list[Any], offset: float = 0) -> None:
    """Name the places 0, 1, ... by these values, or by as many of them as fit."""
    every = -(-len(values) // _MOST_LABELS)
    labels = [words.short(value) for value in values[::every]]
    axis.set_ticks(np.arange(len(values))[::every] + offset, labels)
    if axis is axis.axes.xaxis and max(map(len, labels)) * len(labels) > _LETTERS_ACROSS:
        for label in axis.get_ticklabels():
            label.set(rotation=35, horizontalalignment="right")
