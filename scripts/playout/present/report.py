"""The report: one HTML file that needs nothing else, and the few lines that sum it up."""

import json
import re
import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, TemplateSyntaxError
from markupsafe import Markup, escape

from playout.bundle import bundled
from playout.errors import PlayoutError
from playout.exhibits import words
from playout.present.records import Report, Section, Totals
from playout.stats import agreement, verdicts
from playout.stats.agreement import Check
from playout.store.layout import table_path
from playout.store.shards import experiment_digest
from playout.study.model import Experiment, Study

_VERBS = {
    verdicts.HOLDS: ("holds", "hold"),
    verdicts.WITHIN_ERROR: ("is within sampling error", "are within sampling error"),
    verdicts.DIGITS_OFF: ("is off in its last digits", "are off in their last digits"),
    verdicts.WRONG: ("is wrong", "are wrong"),
}


@dataclass(frozen=True)
class Chapter:
    experiment: Experiment
    section: Section
    agreement: dict[str, Any]
    digest: str

    @classmethod
    def of(cls, experiment: Experiment, totals: Totals, section: Section) -> "Chapter":
        return cls(experiment, section, totals["agreement"], experiment_digest(totals["digests"]))


def render(study: Study, chapters: list[Chapter], versions: dict[str, str]) -> Report:
    family = sum(chapter.agreement["family"] for chapter in chapters)
    contradictions = [
        _contradiction(chapter.experiment, check)
        for chapter in chapters
        for check in map(Check._make, chapter.agreement["worst"])
        if check.tail < agreement.threshold(family)
    ]
    ledger = _ledger(chapters)
    claims = [claim for each in ledger.values() for claim in each]
    on_agreement = " ".join([_on_counts(chapters, contradictions), *_on_means(chapters)])
    overall = [on_agreement, *_on_claims(claims)]
    html = _fill(
        study=study,
        chapters=chapters,
        overall=overall,
        contradictions=contradictions,
        ledger=ledger,
        family=family,
        versions=versions,
        config=_as_yaml(study.as_config()),
    )
    findings = [f"{each.experiment.name}: {each.section['finding']}" for each in chapters]
    return Report(html=html, findings=findings + overall, contradictions=contradictions)


def name_point(experiment: Experiment, number: int) -> str:
    setting = words.setting(experiment.points[number], experiment.swept)
    return f"{experiment.name}, {setting}" if setting else experiment.name


def _contradiction(experiment: Experiment, check: Check) -> str:
    quantity = check.quantity + ("" if check.at is None else f" at {words.spell(check.at)}")
    return (
        f"{name_point(experiment, check.point)}: {quantity} had "
        f"{words.counted(check.hits, 'hit')} in {words.counted(experiment.trials, 'trial')}, where "
        f"the exact chance of {words.number(check.exact, 6)} expects "
        f"{words.number(check.exact * experiment.trials)}."
    )


def _on_counts(chapters: list[Chapter], contradictions: list[str]) -> str:
    counts = sum(chapter.agreement["counts"] for chapter in chapters)
    if contradictions:
        return "Simulation and exact answers contradict each other: do not rely on these results."
    if not counts:
        return "No game gives an exact chance, so no count was checked."
    return f"No count contradicts its exact answer, of {counts:,} checked."


def _on_means(chapters: list[Chapter]) -> Iterator[str]:
    for chapter in chapters:
        if (z := chapter.agreement["largest_z"]) > agreement.SUSPECT_Z:
            point, quantity = chapter.agreement["largest_z_of"]
            yield (
                f"Beware {name_point(chapter.experiment, point)}: {quantity} is "
                f"{words.number(z, 2)} standard errors from its exact answer, so one of them is "
                "wrong, or the mean rests on trials too rare to have been seen."
            )


def _on_claims(claims: list[dict[str, Any]]) -> list[str]:
    found = Counter(claim["verdict"] for claim in claims if claim["verdict"] in _VERBS)
    parts = [
        f"{found[each]} {verbs[found[each] > 1]}" for each, verbs in _VERBS.items() if found[each]
    ]
    total = words.counted(found.total(), "published claim")
    return [f"Of {total}, {words.listed(parts)}."] if parts else []


def _ledger(chapters: list[Chapter]) -> dict[str, list[dict[str, Any]]]:
    """Each game's claims, once, however many experiments play it."""
    ledger: dict[str, dict[str, Any]] = {}
    for chapter in chapters:
        for claim in chapter.section["claims"]:
            ledger.setdefault(chapter.experiment.game.name, {}).setdefault(claim["text"], claim)
    return {game: list(claims.values()) for game, claims in ledger.items()}


def _prose(text: str) -> Markup:
    """Text as it is, but for `names` in backticks."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


def _fill(**context: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(bundled("report")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"prose": _prose, "shell": shlex.quote, "table_path": table_path}
    environment.globals |= {"words": words, "check": agreement, "verdicts": verdicts}
    try:
        return environment.get_template("report.html").render(context)
    except TemplateSyntaxError as error:
        raise PlayoutError(f"{error.filename} line {error.lineno}: {error.message}") from error


def _as_yaml(value: Any, indent: str = "") -> str:
    """A config that reads back as it was: names bare, and other text in quotes."""
    if isinstance(value, dict):
        lines = (
            f"\n{indent}{_as_yaml(key)}: {_as_yaml(value[key], indent + '  ')}" for key in value
        )
        return "".join(lines).replace(": \n", ":\n")
    if isinstance(value, list):
        return f"[{', '.join(map(_as_yaml, value))}]"
    if isinstance(value, str) and not re.fullmatch(r"(?!(true|false|null)$)[a-z_]+", value):
        return json.dumps(value, ensure_ascii=False)
    return words.spell(value)
