"""An experiment's section of the report: its figures, and the words that go with them."""

import math
import re
from collections.abc import Callable
from decimal import ROUND_CEILING, Context
from functools import lru_cache
from typing import Any

from playout.engine.game import Game
from playout.errors import InputError
from playout.exhibits import words
from playout.exhibits.charts import Figure, Table
from playout.exhibits.results import Results
from playout.exhibits.sweeps import where
from playout.present import defaults, style
from playout.present.article import Picture, Section
from playout.present.fonts import supply_fonts
from playout.sampling.tally import Tallies
from playout.stats.estimates import Row
from playout.stats.quantities import Simulated
from playout.stats.verdicts import Claim
from playout.study.model import Experiment


def results_of(
    experiment: Experiment,
    rows_at: Callable[[int], list[Row]],
    tallies_at: Callable[[int], Tallies],
) -> Results:
    return Results(
        experiment.values,
        experiment.game.defaults,
        experiment.fits,
        experiment.trials,
        experiment.points[experiment.focus],
        lru_cache(maxsize=16)(rows_at),
        lru_cache(maxsize=2)(tallies_at),
    )


def compose(game: Game, results: Results) -> Section:
    def told(hook: str, kind: Any, otherwise: Callable[[Results], Any]) -> list[Any]:
        if game.hook(hook) is None:
            return list(otherwise(results))
        items = game.ask(hook, results, arguments={}) or []
        if not (isinstance(items, list) and all(isinstance(item, kind) for item in items)):
            raise InputError(f"{game.path}: `{hook}` gave {items!r:.80}: see docs/add-a-game.md")
        return items

    with style.house_style():
        drawn = told("figures", Figure, defaults.figures)
        figures, fonts, lacking = _export(game, drawn)
    remarks = []
    if lacking:
        remarks.append(
            f"No installed font has the letters {''.join(sorted(lacking))}, so figures show boxes "
            "for them. Install one, such as a Noto font, and run again."
        )
    return Section(
        finding=str(game.ask("finding", results, arguments={}) or defaults.finding(results)),
        rules=game.rules,
        credit=str(game.hook("CREDIT") or ""),
        figures=figures,
        details=[_as_text(each) for each in told("details", str | Table, defaults.details)],
        precision=_one_more_digit(results, game.hook("MAIN_QUANTITY")),
        claims=[_with_error(each) for each in told("claims", Claim, lambda _: [])],
        drawn_with=", ".join([*style.machinery(), *sorted(fonts)]),
        remarks=remarks,
    )


def _export(game: Game, figures: list[Figure]) -> tuple[list[Picture], set[str], set[str]]:
    """Also returns the other fonts that were needed, and the letters that no font has."""
    exported: dict[str, Picture] = {}
    fonts, lacking = set[str](), set[str]()
    for figure in figures:
        name = re.sub(r"\W+", "_", figure.name)[:60] or "figure"
        while name.casefold() in exported:
            name += "_"
        with game.running("figures"):
            chart = style.finished(figure.axes)
        used, missed = supply_fonts(chart)
        with game.running("figures"):
            files = style.export(chart, has_other_fonts=bool(used))
        fonts, lacking = fonts | used, lacking | missed
        exported[name.casefold()] = Picture(name, str(figure.caption), str(figure.alt), files)
    return list(exported.values()), fonts, lacking


def _with_error(claim: Claim) -> Claim:
    error = claim.truth.error if isinstance(claim.truth, Simulated) else claim.error
    return claim._replace(truth=float(claim.truth), error=error)


def _as_text(detail: str | Table) -> str | Table:
    if isinstance(detail, str):
        return str(detail)
    header, *rows = (list(map(str, row)) for row in [detail.header, *detail.rows])
    return Table(str(detail.title), header, rows)


def _one_more_digit(results: Results, quantity: str | None) -> str:
    """A digit counts as known when the 95% interval reaches under half a unit either way."""
    quantity = quantity or f"mean_{next(iter(results.tallies))}"
    main = results.get(quantity)
    reach = (main.high - main.low) / 2
    if not reach > 0:
        return f"These trials cannot say what more would add to `{quantity}`."
    unit = 10.0 ** math.ceil(math.log10(2 * reach))
    # With no hits or no misses yet, the interval shrinks with the trials and not with their root.
    power = 1 if main.estimate in (0, 1) and math.isnan(main.std_error) else 2
    needed = results.trials * (reach / (unit / 20)) ** power
    needed = float(Context(prec=2, rounding=ROUND_CEILING).create_decimal(needed))
    return (
        f"With {words.counted(results.trials, 'trial')}, `{quantity}`{where(results)} is known to "
        f"the nearest {words.number(unit)}: its 95% interval reaches {words.number(reach, 2)} "
        f"either way. One more digit would take about {words.counted(needed, 'trial')}."
    )
