"""Finding a row that sums up the others, by its place and its value and in any language."""

from collections.abc import Iterator

import numpy as np

from playout.sampling.portable import Reals

_MOST_ROWS = 20  # that are looked at, of those at the end and of those that stand out
_TELLING = ("mean", "standard deviation")  # a measurement often equals the least, but rarely these


def summaries(
    values: Reals, units: Reals, odd: list[int], has_labels: bool
) -> Iterator[tuple[int, str]]:
    """`units` are those of each value's last digit. The `odd` rows stand out by their form."""

    def matches(row: int, others: Reals) -> dict[str, float]:  # rounded, or cut short
        gaps = {name: (each - values[row]) / units[row] for name, each in _of(others).items()}
        return {name: gap for name, gap in gaps.items() if -0.5 <= gap < 1}

    for row in sorted({0, *odd[:_MOST_ROWS], *range(values.size)[-_MOST_ROWS:]}):
        if (others := values[:row] if row else values[1:]).size < 2:
            continue
        for name, gap in matches(row, others).items():
            is_sharp = abs(gap) < 1e-6 or units[row] < others.std() / 50
            is_telling = has_labels and row and name in _TELLING and is_sharp
            is_sum = name == "sum" and (others.size > 2 or (has_labels and row))
            rest = (matches(later, others) for later in range(row + 1, values.size) if row)
            if (row in odd and (row or name in ("sum", *_TELLING))) or (
                (is_telling or is_sum) and all(rest)
            ):
                yield row, name


def _of(values: Reals) -> dict[str, float]:
    with np.errstate(all="ignore"):
        spread, n = values.std(ddof=1), values.size
        known = {"sum": values.sum(), "mean": values.mean(), "standard deviation": spread}
        known |= {"spread": values.std(), "variance": spread**2, "standard error": spread / n**0.5}
        return known | {
            "median": np.median(values),
            "least": values.min(),
            "greatest": values.max(),
            "count": n,
        }
