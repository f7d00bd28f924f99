"""An experiment's results, as a game's `finding`, `figures`, `details` and `claims` see them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

import pandas as pd

from playout.exhibits.words import Estimate, spell
from playout.sampling.streams import canonical
from playout.sampling.tally import Tally


@dataclass(frozen=True)
class Results:
    """Seen from one point: at first the one nearest to the game's defaults."""

    values: dict[str, list[Any]]  # of every parameter
    defaults: dict[str, Any]
    fits: list[dict[str, float]]
    trials: int
    tables: dict[str, pd.DataFrame]  # by quantity, and indexed by the point's number
    tallies: Mapping[str, Tally]  # of the first point of view alone
    point: dict[str, Any]

    def __getitem__(self, name: str) -> Any:
        """A parameter, or a fitted value, at the point."""
        return self.point[name] if name in self.point else self.fits[self._number()][name]

    @property
    def swept(self) -> list[str]:
        return [name for name, values in self.values.items() if len(values) > 1]

    def get(self, quantity: str, at: float | None = None) -> Estimate:
        rows = self.rows(quantity, at=at)[list(Estimate._fields)]
        return Estimate(*(rows.iloc[0].tolist() if len(rows) else [math.nan] * 5))

    def rows(self, quantity: str, *along: str, at: float | None = None) -> pd.DataFrame:
        """A quantity's rows at the point, or at all that differ from it only `along` these."""
        changes = [
            dict(zip(along, each, strict=True)) for each in product(*map(self._indices, along))
        ]
        here = self._position()
        by_number = {self._number(here | change): change for change in changes}
        table = self.tables.get(quantity, next(iter(self.tables.values())).iloc[:0])
        rows = table[table.index.isin(list(by_number))]
        rows = rows.copy() if at is None else rows[rows["at"] == at].copy()
        for name in along:
            rows[name] = [self._shown(name, by_number[number][name]) for number in rows.index]
        return rows.reset_index(drop=True)

    def moved(self, **changes: Any) -> Self:
        """The same results, seen from another of their points."""
        return replace(self, point=self.point | changes)

    def at_defaults(self, *ignored: str, **changes: Any) -> Self | None:
        """Seen from the game's defaults with these changes, if the experiment has that point."""
        point = {}
        for name, values in self.values.items():
            wanted = self.point[name] if name in ignored else (self.defaults | changes).get(name)
            if not (found := [each for each in values if canonical(each) == canonical(wanted)]):
                return None
            point[name] = found[0]
        return self.moved(**point)

    def _indices(self, name: str) -> range:
        return range(len(self.values[name]))

    def _position(self) -> dict[str, int]:
        return {name: values.index(self.point[name]) for name, values in self.values.items()}

    def _number(self, position: dict[str, int] | None = None) -> int:
        number = 0
        for name, index in (position or self._position()).items():
            number = number * len(self.values[name]) + index
        return number

    def _shown(self, name: str, index: int) -> Any:
        """A parameter's value as an axis can take it: a number, or else a label."""
        value = self.values[name][index]
        if {type(value), type(self.values[name][-1])} <= {int, float}:  # numbers sort first
            return value
        text = spell(value)
        return f"list {index + 1}" if isinstance(value, list) and len(text) > 24 else text
