"""The study that a manifest records. It brings in no code but what the auditor hands over."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from playout.engine.game import Game, built_in_games, game_at
from playout.engine.inputs import Inputs, names_of
from playout.errors import InputError, PlayoutError
from playout.store.fingerprints import has_digest
from playout.store.manifest import ExperimentRecord, Manifest
from playout.store.published import Published
from playout.study.config import resolve
from playout.study.document import Document
from playout.study.model import Study


class DifferenceError(PlayoutError):
    """The results are not what their seed gives."""


def game_of(published: Published, experiment: str, handed: Sequence[Path]) -> Game:
    """The game that an experiment played, found without running any code."""
    played = str(published.manifest.entry(experiment).get("game"))
    if played in built_in_games():
        return Game(played)
    name = Path(played).name
    if not (named := [game for game in map(game_at, handed) if game.path.name == name]):
        raise InputError(
            f"{experiment} plays {name!r}, a game of its own. Code is run only if you hand it "
            "over: read it, then add --game with its path (in Python, games=[...])"
        )
    recorded = published.manifest.experiments[experiment].game_files
    if not recorded.keys() & {name, "play.py"}:
        raise DifferenceError(f"{experiment}: the manifest has no hash of its game")
    files = recorded | names_of("file", published.inputs(experiment))

    def unlike(game: Game) -> list[str]:
        return [
            name for name, digest in files.items() if not has_digest(game.folder / name, digest)
        ]

    game = min(named, key=lambda game: len(unlike(game)))
    if code := [each for each in unlike(game) if each.endswith(".py") and each[:2] != ".."]:
        raise InputError(
            f"{game.folder / code[0]} is not what made these results: its hash differs"
        )
    return game


def require_recorded_files(game: Game, record: ExperimentRecord, inputs: Inputs) -> None:
    """Of what the game has read, a file is known by its hash, since it may have been moved."""
    for name in names_of("code", inputs) | names_of("file", inputs):
        file = Path(os.path.normpath(game.folder / name))
        digests = [each for path, each in record.game_files.items() if Path(path).name == file.name]
        if digests and not any(has_digest(file, each) for each in digests):
            why = "its hash differs" if file.exists() else "it is missing"
            raise InputError(f"{file} is not what made these results: {why}")


def recorded_study(manifest: Manifest, games: Mapping[str, Game]) -> Study:
    """Those of its experiments whose games are given, each with its recorded fits."""
    config = manifest.study | {"experiments": {name: manifest.entry(name) for name in games}}
    study = resolve(Document.of(config, "the manifest's study", None), games)
    for experiment in study.experiments:
        record = manifest.experiments[experiment.name]
        if list(map(experiment.at, experiment.points)) != [point.at for point in record.points]:
            raise DifferenceError(f"{experiment.name}: the manifest's digests are for other points")
        for recorded, again in zip(record.fits, experiment.fits, strict=True):
            _compare_fits(experiment.name, recorded, again)
    recorded_fits = (replace(e, fits=manifest.experiments[e.name].fits) for e in study.experiments)
    return Study(study.seed, list(recorded_fits))


def _compare_fits(experiment: str, recorded: dict[str, float], again: dict[str, float]) -> None:
    for name in sorted(recorded.keys() | again.keys()):
        was, now = recorded.get(name), again.get(name)
        if was is None or now is None or not math.isclose(was, now, rel_tol=2e-11, abs_tol=1e-14):
            raise DifferenceError(
                f"{experiment}: the fit records {name} {was}, but its data give {now}"
            )
