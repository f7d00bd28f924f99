"""An experiment's merged tallies, made into its table and its agreement with exact answers."""

import csv
import io
from dataclasses import asdict
from typing import Any

from playout.exhibits.words import spell
from playout.games.answers import declared_error, quantities_and_answers
from playout.games.game import Point
from playout.games.playing import Tallies
from playout.present.records import Totals
from playout.stats.agreement import Agreement
from playout.stats.estimates import Row, estimate
from playout.store.shards import point_digest
from playout.study.model import COLUMNS, Experiment


def total(experiment: Experiment, fits: list[Point], points: list[Tallies]) -> Totals:
    columns = _parameter_columns(experiment)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*columns, *COLUMNS])
    agreement, errors = Agreement(), []
    lengths: list[int] = []
    for player, tallies in zip(experiment.players(fits), points, strict=True):
        own, answers = quantities_and_answers(player, tallies)
        rows = estimate(tallies, own, answers)
        errors.append(declared_error(player))
        agreement.add(len(lengths), rows, experiment.trials, len(answers), errors[-1])
        lengths.append(len(rows))
        point = [_cell(player.point[name]) for name in columns]
        writer.writerows([*point, *_cells(row), experiment.trials] for row in rows)
    return Totals(
        table=text.getvalue(),
        rows=lengths,
        fits=fits,
        digests=list(map(point_digest, points)),
        focus={name: tally.to_json() for name, tally in points[experiment.focus].items()},
        agreement=asdict(agreement),
        exact_error=max(errors),
    )


def _parameter_columns(experiment: Experiment) -> list[str]:
    """Those that hold a single value at a point, and any list that tells points apart."""
    values = experiment.values.items()
    return [name for name, each in values if len(each) > 1 or not isinstance(each[0], list)]


def _cells(row: Row) -> list[str]:
    numbers = row[1:-1]
    return [_cell(row.quantity), *("" if each is None else spell(each) for each in numbers)]


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_cell, value))}]"
    # A spreadsheet would run text that starts like a formula.
    is_risky = isinstance(value, str) and value.lstrip(" \t\r\n").startswith(tuple("=+-@"))
    return f"'{value}" if is_risky else spell(value)
