"""An experiment's section of the report: its figures, and the words that go with them."""

import base64
import io
import math
import re
from decimal import ROUND_CEILING, Context
from typing import Any

import numpy as np
import pandas as pd

from playout.errors import InputError
from playout.exhibits import words
from playout.exhibits.charts import Figure, Table
from playout.exhibits.results import Results
from playout.exhibits.sweeps import where
from playout.games.game import Game
from playout.present import defaults, style
from playout.present.records import Section, Totals
from playout.sampling.tally import Tally
from playout.stats.intervals import unvaried_error
from playout.stats.verdicts import Claim
from playout.study.model import COLUMNS, Experiment


def compose(experiment: Experiment, totals: Totals) -> Section:
    game, results = experiment.game, _results(experiment, totals)

    def told(hook: str, kind: Any) -> list[Any]:
        if game.hook(hook) is None:
            return list(getattr(defaults, hook)(results)) if hook != "claims" else []
        items = game.ask(hook, results, arguments={}) or []
        if not (isinstance(items, list) and all(isinstance(item, kind) for item in items)):
            raise InputError(f"{game.path}: `{hook}` gave {items!r:.80}: see docs/add-a-game.md")
        return items

    with style.house_style():
        figures = _export(game, told("figures", Figure))
    finding = game.ask("finding", results, arguments={}) or defaults.finding(results)
    return Section(
        finding=str(finding),
        rules=game.rules,
        credit=game.hook("CREDIT") or "",
        figures=figures,
        details=[_plain(each) for each in told("details", str | Table)],
        precision=_one_more_digit(results, game.hook("MAIN_QUANTITY")),
        claims=[claim._asdict() for claim in told("claims", Claim)],
    )


def _results(experiment: Experiment, totals: Totals) -> Results:
    numbers = dict.fromkeys(COLUMNS[1:-1], "float64")
    table = pd.read_csv(
        io.StringIO(totals["table"]),
        usecols=list(COLUMNS[:-1]),
        dtype={"quantity": "category", **numbers},
    )
    table.index = pd.Index(np.repeat(np.arange(len(totals["rows"])), totals["rows"]))
    return Results(
        values=experiment.values,
        defaults=experiment.game.defaults,
        fits=totals["fits"],
        trials=experiment.trials,
        tables={str(name): rows for name, rows in table.groupby("quantity", observed=True)},
        tallies={name: Tally.from_json(each) for name, each in totals["focus"].items()},
        point=experiment.points[experiment.focus],
    )


def _export(game: Game, figures: list[Figure]) -> list[dict[str, Any]]:
    exported: dict[str, dict[str, Any]] = {}
    for figure in figures:
        name = re.sub(r"\W+", "_", figure.name)[:60] or "figure"
        while name.casefold() in exported:
            name += "_"
        with game.running("figures"):
            files = style.export(figure.axes)
        encoded = {suffix: base64.b64encode(data).decode() for suffix, data in files.items()}
        record = {"name": name, "caption": figure.caption, "alt": figure.alt, "files": encoded}
        exported[name.casefold()] = record
    return list(exported.values())


def _plain(detail: str | Table) -> Any:
    if isinstance(detail, str):
        return detail
    rows = [list(map(str, row)) for row in detail.rows]
    return {"title": detail.title, "header": list(detail.header), "rows": rows}


def _one_more_digit(results: Results, quantity: str | None) -> str:
    """A digit counts as known when the 95% interval reaches under half a unit either way."""
    quantity = quantity or f"mean_{next(iter(results.tallies))}"
    main = results.get(quantity)
    reach = (main.high - main.low) / 2
    if not reach > 0:
        return (
            f"These trials show no spread in `{quantity}`, so they cannot say what more would add."
        )
    unit = 10.0 ** math.ceil(math.log10(2 * reach))
    # With no variation yet, the interval shrinks with the trials and not with their root.
    power = 1 if math.isclose(main.std_error, unvaried_error(results.trials)) else 2
    needed = results.trials * (reach / (unit / 20)) ** power
    needed = float(Context(prec=2, rounding=ROUND_CEILING).create_decimal(needed))
    return (
        f"With {words.counted(results.trials, 'trial')}, `{quantity}`{where(results)} is known to "
        f"the nearest {words.number(unit)}: its 95% interval reaches {words.number(reach, 2)} "
        f"either way. One more digit would take about {words.counted(needed, 'trial')}."
    )
