"""The work that a study needs, each piece under its fingerprint. Jobs read a frozen copy."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from playout.games.game import Point
from playout.store import sealed
from playout.store.fingerprints import Code, code_of, fingerprint, templates, versions
from playout.store.layout import Layout
from playout.study.model import Experiment, Study, Sweep
from playout.study.shards import shards_of


@dataclass(frozen=True)
class SweepPlan:
    """All that a fit or simulate job is told."""

    sweep: Sweep
    code: Code
    numpy: str | None  # Generator's own distributions, which a user's game calls, change with it
    has_fit: bool
    seconds_per_trial: float

    @cached_property
    def fingerprint(self) -> str:
        sweep = self.sweep
        return fingerprint(sweep.game.name, sweep.seed, sweep.values, self.code, self.numpy)

    def fits(self, layout: Layout) -> list[Point]:
        return sealed.read(layout.fit(self.fingerprint)) if self.has_fit else self.sweep.fit()

    def to_json(self) -> dict[str, Any]:
        sweep = Sweep(self.sweep.game, self.sweep.seed, self.sweep.values)
        plain = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return plain | {"sweep": sweep.to_json()}

    @classmethod
    def from_json(cls, record: Any) -> Self:
        return cls(**record | {"sweep": Sweep.from_json(record["sweep"])})

    @classmethod
    def thaw(cls, file: Path) -> Self:
        return cls.from_json(sealed.read(file))


@dataclass(frozen=True)
class ExperimentPlan:
    experiment: Experiment
    play: SweepPlan
    shards: list[range]
    code: Code  # what makes the table and the figures
    totals: str
    section: str

    @classmethod
    def of(cls, experiment: Experiment, seconds_per_trial: float, libraries: Any) -> Self:
        game = experiment.game
        play = SweepPlan(
            experiment,
            code_of("study/model.py", game, "play"),
            None if game.is_built_in else np.__version__,
            game.hook("fit") is not None,
            seconds_per_trial,
        )
        counting = code_of("present/totals.py", game, "exact")
        drawing = code_of("present/section.py", game, "figures", "claims")
        totals = fingerprint(play.fingerprint, experiment.trials, counting, libraries)
        section = fingerprint(totals, drawing)
        code = play.code | counting | drawing
        return cls(experiment, play, list(shards_of(experiment)), code, totals, section)

    def shard_files(self, layout: Layout) -> list[Path]:
        return [layout.shard(self.play.fingerprint, positions) for positions in self.shards]

    def played(self, layout: Layout) -> list[Path]:
        """The fit, if the game has one, and the shards."""
        return [layout.fit(self.play.fingerprint)] * self.play.has_fit + self.shard_files(layout)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "experiment": self.experiment.to_json(),
            "play": self.play.to_json(),
            "shards": [[positions.start, positions.stop] for positions in self.shards],
        }

    @classmethod
    def from_json(cls, record: Any) -> Self:
        parts = {
            "experiment": Experiment.from_json(record["experiment"]),
            "play": SweepPlan.from_json(record["play"]),
            "shards": [range(*ends) for ends in record["shards"]],
        }
        return cls(**record | parts)


@dataclass(frozen=True)
class Plan:
    parts: list[ExperimentPlan]
    code: Code  # what makes the report
    versions: dict[str, str]

    @classmethod
    def of(cls, study: Study) -> Self:
        # Imported here to keep SciPy out of the jobs that only thaw a plan.
        from playout.study.rehearsal import rehearse

        # Rehearsals come first, since they show which data files the games read.
        costs, libraries = list(map(rehearse, study.experiments)), versions()
        pairs = zip(study.experiments, costs, strict=True)
        parts = [ExperimentPlan.of(experiment, cost, libraries) for experiment, cost in pairs]
        return cls(parts, code_of("present/report.py") | templates(), libraries)

    @property
    def study(self) -> Study:
        return Study(self.parts[0].experiment.seed, [part.experiment for part in self.parts])

    @cached_property
    def fingerprint(self) -> str:
        sections = [[part.experiment.name, part.section] for part in self.parts]
        return fingerprint(self.study.as_config(), sections, self.code)

    @property
    def code_digest(self) -> str:
        """Names all the code that makes the tables, the figures and the report."""
        return fingerprint(self.code, [part.code for part in self.parts])

    def outputs(self, layout: Layout) -> list[Path]:
        """Every file that this plan's jobs make."""
        files = [layout.report(self.fingerprint)]
        for part in self.parts:
            files += [
                layout.totals(part.totals),
                layout.section(part.section),
                *part.played(layout),
            ]
        return files

    def freeze(self, layout: Layout) -> None:
        for part in self.parts:
            sealed.write(layout.sweep(part.play.fingerprint), part.play.to_json())
        parts = [part.to_json() for part in self.parts]
        record = {"parts": parts, "code": self.code, "versions": self.versions}
        sealed.write(layout.plan(self.fingerprint), record)

    @classmethod
    def thaw(cls, file: Path) -> Self:
        record = sealed.read(file)
        return cls(**record | {"parts": list(map(ExperimentPlan.from_json, record["parts"]))})
