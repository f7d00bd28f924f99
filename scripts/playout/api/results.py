"""What the API returns."""

import base64
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from playout.engine.outcomes import Outcomes
from playout.errors import InputError, UnknownNameError
from playout.exhibits import words
from playout.exhibits.results import Results
from playout.present.table import parameter_columns
from playout.sampling.groups import Values
from playout.stats.columns import COLUMNS, column_of
from playout.stats.estimates import Row
from playout.study.config import MOST_TRIALS
from playout.study.model import points_of

MOST_REPLAYED = 100_000_000

_ROWS_SHOWN = 30


@dataclass(frozen=True, eq=False, repr=False)
class ExperimentResults(Results):
    """The results that a game's hooks see, with their table and their trials."""

    name: str
    outcomes_at: Callable[[int, Values], Outcomes]  # by the point's number, and positions
    figures: Callable[[], dict[str, bytes]]  # as SVG, by name

    @property
    def table(self) -> pd.DataFrame:
        """Every estimate: the experiment's CSV, as a data frame."""
        return self._table(lambda row: True)

    def outcomes(self, trials: int | Iterable[int], **point: Any) -> pd.DataFrame:
        """Play these trials again, at the point or at another. Trials count from 1."""
        numbers = _trial_numbers(trials)
        distinct, places = np.unique(numbers, return_inverse=True)
        played = self.outcomes_at(self.moved(**point).number, distinct - 1)
        columns = {name: _widened(values)[places] for name, values in played.items()}
        return pd.DataFrame(columns, pd.Index(numbers, name="trial"))

    def __repr__(self) -> str:
        return f"{self._heading()}\n{self._summary().to_string(max_rows=_ROWS_SHOWN, index=False)}"

    def _repr_html_(self) -> str:
        table = self._summary().to_html(max_rows=_ROWS_SHOWN, index=False, na_rep="")
        images = (
            f'<img alt="{escape(name)}" style="max-width: 100%" '
            f'src="data:image/svg+xml;base64,{base64.b64encode(svg).decode()}">'
            for name, svg in self.figures().items()
        )
        # The classes keep a notebook from reading a user's dollar signs as mathematics.
        content = f"<h4>{escape(self._heading())}</h4>{table}{''.join(images)}"
        return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'

    def _heading(self) -> str:
        points = f" at each of {len(self.fits):,} points" if self.swept else ""
        return f"{self.name}: {words.counted(self.trials, 'trial')}{points}"

    def _summary(self) -> pd.DataFrame:
        table = self._table(lambda row: row.at is None and not row.quantity.startswith("median_"))
        return table[[*map(column_of, self.swept), "quantity", *COLUMNS[2:-1]]].dropna(
            axis=1, how="all"
        )

    def _table(self, is_kept: Callable[[Row], bool]) -> pd.DataFrame:
        quantities, numbers, lengths = [], [], []
        for number in range(len(self.fits)):
            rows = list(filter(is_kept, self.rows_at(number)))
            quantities += [row.quantity for row in rows]
            numbers.append(np.array([row[1:7] for row in rows], np.float64).reshape(-1, 6))
            lengths.append(len(rows))
        points = pd.DataFrame(points_of(self.values), columns=parameter_columns(self.values))
        points = points.rename(columns=column_of)
        table = points.iloc[np.repeat(np.arange(len(lengths)), lengths)].reset_index(drop=True)
        cells = dict(zip(COLUMNS[1:-1], np.concatenate(numbers).T, strict=True))
        return table.assign(quantity=quantities, **cells, trials=self.trials)


@dataclass(frozen=True, eq=False, repr=False)
class StudyResults(Mapping[str, ExperimentResults]):
    """The results of each experiment, by its name."""

    seed: int
    report: Path
    experiments: dict[str, ExperimentResults]

    def __getitem__(self, name: str) -> ExperimentResults:
        if name not in self.experiments:
            raise UnknownNameError("experiment", name, self.experiments)
        return self.experiments[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.experiments)

    def __len__(self) -> int:
        return len(self.experiments)

    def __repr__(self) -> str:
        return f"<A study of {words.listed(self)}, with seed {self.seed}: {self.report}>"

    def _repr_html_(self) -> str:
        return "".join(each._repr_html_() for each in self.values())


def _trial_numbers(trials: int | Iterable[int]) -> Values:
    if isinstance(trials, range):
        if len(trials) > MOST_REPLAYED:
            raise InputError(f"outcomes takes at most {MOST_REPLAYED:,} trials at a time")
        numbers: Values = np.arange(trials.start, trials.stop, trials.step)
    else:
        numbers = np.array(list(trials) if isinstance(trials, Iterable) else [trials])
    is_whole = numbers.ndim == 1 and numbers.dtype.kind in "iuf" and (numbers % 1 == 0).all()
    if not (is_whole and numbers.size and numbers.min() >= 1 and numbers.max() <= MOST_TRIALS):
        raise InputError(
            f"outcomes takes trials' numbers, which count from 1, as in range(1, 1001), "
            f"not {trials!r:.60}"
        )
    return numbers.astype(np.int64)


def _widened(values: Values) -> Values:
    """A kernel's narrow integers would wrap in a user's arithmetic."""
    is_narrow = values.dtype.kind in "iu" and values.itemsize < 8
    return values.astype(np.int64) if is_narrow else values
