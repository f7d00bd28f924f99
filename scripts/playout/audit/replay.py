"""`playout replay`: one trial, from the manifest and its own block alone."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from playout.audit.record import recorded_study
from playout.errors import InputError, suggest
from playout.exhibits import words
from playout.store.manifest import Manifest
from playout.study.config import TRIALS, parameters_of
from playout.study.document import Document
from playout.study.model import Experiment
from playout.study.parameters import BadValueError


def replay(
    results: Path, name: str, trial: str, at: Sequence[str], games: Sequence[Path]
) -> dict[str, Any]:
    try:
        number = TRIALS.check(trial)
    except BadValueError as error:
        raise InputError(f"TRIAL {error}") from error
    manifest = Manifest.read(results)
    if name not in manifest.experiments:
        raise InputError(f"there is no experiment {name!r}. {suggest(name, manifest.experiments)}")
    [experiment] = recorded_study(manifest, games, only=name).experiments
    players = experiment.players(manifest.experiments[name].fits)
    player = players[experiment.points.index(_point(experiment, at))]
    [played] = player.outcomes(range(number - 1, number))
    outcomes = {outcome: values.item() for outcome, values in played.items()}
    return {
        "experiment": name,
        "trial": number,
        "published": number <= experiment.trials,
        "at": experiment.at(player.point),
        "outcomes": outcomes,
        "details": player.ask("describe", outcomes, otherwise={}),
    }


def in_words(trial: dict[str, Any]) -> str:
    at = f" at {words.setting(trial['at'], trial['at'])}" if trial["at"] else ""
    beyond = "" if trial["published"] else " (beyond those published)"
    lines = [f"{trial['experiment']}{at}, trial {trial['trial']:,}{beyond}"]
    for name, value in (trial["outcomes"] | trial["details"]).items():
        text = words.spell_all(value, most=40) if isinstance(value, list) else words.spell(value)
        lines.append(f"  {name}: {text or 'none'}")
    return "\n".join(lines)


def _point(experiment: Experiment, at: Sequence[str]) -> dict[str, Any]:
    """The point nearest to the defaults, moved to the values given."""
    document = Document({})
    for assignment in at:
        document.override(assignment, "--at")
    point, parameters = dict(experiment.points[experiment.focus]), parameters_of(experiment.game)
    for name, given in document.tree.items():
        if name not in parameters:
            raise document.mistake((name,), f"unknown parameter. {suggest(name, parameters)}")
        try:
            point[name] = parameters[name].check(given)
        except BadValueError as error:
            raise document.mistake((name,), str(error)) from error
        if point[name] not in (values := experiment.values[name]):
            what = (
                f"the experiment has {words.spell_all(values)}, but not {words.spell(point[name])}"
            )
            raise document.mistake((name,), what)
    return point
