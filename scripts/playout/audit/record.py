"""The study that a manifest records. It brings in no code but what the auditor hands over."""

import math
from collections.abc import Sequence
from pathlib import Path

from playout.errors import InputError, PlayoutError
from playout.games.game import Game
from playout.store.fingerprints import first_changed
from playout.store.manifest import Manifest
from playout.study.config import game_at, resolve
from playout.study.document import Document, Origin
from playout.study.model import Study


class DifferenceError(PlayoutError):
    """The results are not what their seed gives."""


def recorded_study(manifest: Manifest, handed: Sequence[Path], only: str | None = None) -> Study:
    config = manifest.study
    entries = config.get("experiments")
    if not isinstance(entries, dict) or list(entries) != list(manifest.experiments):
        raise DifferenceError("the manifest's study and its digests name different experiments")
    games = list(map(game_at, handed))

    def own_game(experiment: str) -> Game:
        name = Path(entries[experiment]["game"]).name
        named = [game for game in games if game.path.name == name]
        if not named:
            raise InputError(
                f"plays {name!r}, a game of its own. Code is run only if you hand it over: "
                "read it, then add --game with its path"
            )
        recorded = manifest.experiments[experiment].game_files
        if not recorded.keys() & {name, "play.py"}:
            raise DifferenceError(f"{experiment}: the manifest has no hash of its game")
        changed = [first_changed(recorded, game) for game in named]
        if all(changed):
            raise InputError(f"{changed[0]} is not what made these results: its hash differs")
        return named[changed.index(None)]

    if only is not None:
        config = config | {"experiments": {only: entries[only]}}
    study = resolve(Document(config, {(): Origin("the manifest's study", None)}), own_game)
    for experiment in study.experiments:
        record = manifest.experiments[experiment.name]
        if list(map(experiment.at, experiment.points)) != [point.at for point in record.points]:
            raise DifferenceError(f"{experiment.name}: the manifest's digests are for other points")
        if not all(record.shards) or record.shard_ends[-1:] != [experiment.trials]:
            raise DifferenceError(
                f"{experiment.name}: the manifest's shards do not make its trials"
            )
        for recorded, again in zip(record.fits, experiment.fit(), strict=True):
            _compare_fits(experiment.name, recorded, again)
    return study


def _compare_fits(experiment: str, recorded: dict[str, float], again: dict[str, float]) -> None:
    for name in sorted(recorded.keys() | again.keys()):
        was, now = recorded.get(name), again.get(name)
        if was is None or now is None or not math.isclose(was, now, rel_tol=2e-11, abs_tol=1e-14):
            raise DifferenceError(
                f"{experiment}: the fit records {name} {was}, but its data give {now}"
            )
