"""A study once it is checked: plain values, which jobs can read without the config."""

from dataclasses import dataclass, fields
from functools import cached_property
from itertools import product
from typing import Any, Self

from playout.games.game import Game, Point
from playout.games.playing import Player, Tallies
from playout.sampling.streams import canonical

FIT_DIGITS = 12

# What a table has after its parameters.
COLUMNS = ("quantity", "at", "estimate", "std_error", "low", "high", "exact", "trials")


@dataclass(frozen=True)
class Sweep:
    """A game, a seed and points: all that a trial's result depends on."""

    game: Game
    seed: int
    values: dict[str, list[Any]]  # of every parameter, ascending; the points are all combinations

    @cached_property
    def points(self) -> list[Point]:
        combinations = product(*self.values.values())
        return [dict(zip(self.values, each, strict=True)) for each in combinations]

    @property
    def swept(self) -> list[str]:
        return [name for name, values in self.values.items() if len(values) > 1]

    def at(self, point: Point) -> Point:
        """What tells a point from the others: its swept parameters."""
        return {name: point[name] for name in self.swept}

    @cached_property
    def focus(self) -> int:
        """The number of the point nearest to the game's defaults."""
        usual = self.game.defaults
        nearest = {name: _nearest(values, usual.get(name)) for name, values in self.values.items()}
        return self.points.index(nearest)

    def fit(self) -> list[Point]:
        """The fitted values at each point, rounded so that they are a record to play from."""
        if self.game.hook("fit") is None:
            return [{} for _ in self.points]
        varying = [name for name in self.game.takes("fit", self.values) if name in self.swept]
        keys = [canonical([point[name] for name in varying]) for point in self.points]
        fits: dict[str, Point] = {}
        for key, point in zip(keys, self.points, strict=True):
            if key not in fits:
                fitted = self.game.ask("fit", arguments=point)
                with self.game.running("the result of fit"):
                    fits[key] = {name: _rounded(value) for name, value in fitted.items()}
        return [fits[key] for key in keys]

    def players(self, fits: list[Point]) -> list[Player]:
        pairs = zip(self.points, fits, strict=True)
        return [Player(self.game, self.seed, point, fitted) for point, fitted in pairs]

    def play(self, fits: list[Point], positions: range) -> list[Tallies]:
        return [player.tally(positions) for player in self.players(fits)]

    def to_json(self) -> dict[str, Any]:
        record = {field.name: getattr(self, field.name) for field in fields(self)}
        return record | {"game": self.game.location}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        record = record | {"game": Game(record["game"])}
        return cls(**record)


@dataclass(frozen=True)
class Experiment(Sweep):
    name: str
    trials: int
    shard_trials: int | None

    def as_config(self) -> dict[str, Any]:
        """The experiment with nothing left implicit, and no trace of where its files were."""
        game = self.game.name if self.game.is_built_in else f"./{self.game.path.name}"
        shards = {"shard_trials": self.shard_trials} if self.shard_trials else {}
        # A lone list of lists keeps its outer list, or it would read back as a sweep.
        given = {
            name: each if len(each) > 1 or depth(each[0]) > 1 else each[0]
            for name, each in self.values.items()
        }
        return {"game": game, "trials": self.trials, **shards, **given}


@dataclass(frozen=True)
class Study:
    seed: int
    experiments: list[Experiment]

    def as_config(self) -> dict[str, Any]:
        experiments = {each.name: each.as_config() for each in self.experiments}
        return {"seed": self.seed, "experiments": experiments}


def depth(value: Any) -> int:
    """How deeply lists are nested in a value."""
    return 1 + max(map(depth, value), default=0) if isinstance(value, list | tuple) else 0


def _rounded(value: float) -> float:
    rounded = float(f"{value:.{FIT_DIGITS}g}")
    canonical(rounded)  # refuses NaN and infinity
    return value if type(value) is int else rounded


def _nearest(values: list[Any], default: Any) -> Any:
    if all(isinstance(each, int | float) for each in [*values, default]):
        return min(values, key=lambda value: abs(value - default))
    return next((value for value in values if canonical(value) == canonical(default)), values[0])
