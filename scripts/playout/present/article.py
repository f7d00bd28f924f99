"""The report as typed values: what it says, before it is written in any format."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from playout.exhibits import words
from playout.exhibits.words import Table
from playout.present.totals import Totals
from playout.sampling.digests import experiment_digest
from playout.stats import agreement, verdicts
from playout.stats.agreement import Check
from playout.stats.verdicts import Claim
from playout.study.model import Experiment, Study

_VERBS = {
    verdicts.HOLDS: ("holds", "hold"),
    verdicts.WITHIN_ERROR: ("is within sampling error", "are within sampling error"),
    verdicts.DIGITS_OFF: ("is off in its last digits", "are off in their last digits"),
    verdicts.WRONG: ("is wrong", "are wrong"),
}


@dataclass(frozen=True)
class Picture:
    name: str
    caption: str
    alt: str
    files: dict[str, bytes]  # by format


@dataclass(frozen=True)
class Section:
    finding: str
    rules: str
    credit: str
    figures: list[Picture]
    details: list[str | Table]
    precision: str
    claims: list[Claim]


@dataclass(frozen=True)
class Chapter:
    experiment: Experiment
    totals: Totals
    section: Section

    @property
    def digest(self) -> str:
        return experiment_digest(self.totals.digests)


class Article:
    def __init__(self, study: Study, chapters: list[Chapter], versions: dict[str, str]) -> None:
        self.study, self.chapters, self.versions = study, chapters, versions
        self.family = sum(chapter.totals.agreement.family for chapter in chapters)
        self.contradictions = contradictions([(c.experiment, c.totals) for c in chapters])
        self.ledger = _ledger(chapters)
        on_counts = _on_counts(chapters, self.contradictions)
        self.overall = [
            " ".join([on_counts, *_on_means(chapters)]),
            *_on_claims([claim for claims in self.ledger.values() for claim in claims]),
        ]

    @property
    def findings(self) -> list[str]:
        """The few lines that sum it up."""
        each = [f"{each.experiment.name}: {each.section.finding}" for each in self.chapters]
        return each + self.overall


def contradictions(experiments: list[tuple[Experiment, Totals]]) -> list[str]:
    failed = agreement.contradictions([totals.agreement for _, totals in experiments])
    pairs = zip(experiments, failed, strict=True)
    return [_contradiction(each, check) for (each, _), checks in pairs for check in checks]


def _contradiction(experiment: Experiment, check: Check) -> str:
    quantity = check.quantity + ("" if check.at is None else f" at {words.spell(check.at)}")
    return (
        f"{experiment.name_point(check.point)}: {quantity} had "
        f"{words.counted(check.hits, 'hit')} in {words.counted(experiment.trials, 'trial')}, where "
        f"the exact chance of {words.number(check.exact, 6)} expects "
        f"{words.number(check.exact * experiment.trials)}."
    )


def _on_counts(chapters: list[Chapter], contradictions: list[str]) -> str:
    counts = sum(chapter.totals.agreement.counts for chapter in chapters)
    if contradictions:
        return "Simulation and exact answers contradict each other: do not rely on these results."
    if not counts:
        return "No game gives an exact chance, so no count was checked."
    return f"No count contradicts its exact answer, of {counts:,} checked."


def _on_means(chapters: list[Chapter]) -> Iterator[str]:
    for chapter in chapters:
        if (z := chapter.totals.agreement.largest_z) > agreement.SUSPECT_Z:
            point, quantity = chapter.totals.agreement.largest_z_of
            yield (
                f"Beware {chapter.experiment.name_point(point)}: {quantity} is "
                f"{words.number(z, 2)} standard errors from its exact answer, so one of them is "
                "wrong, or the mean rests on trials too rare to have been seen."
            )


def _on_claims(claims: list[Claim]) -> list[str]:
    found = Counter(claim.verdict for claim in claims if claim.verdict in _VERBS)
    parts = [
        f"{count} {one if count == 1 else several}"
        for verdict, (one, several) in _VERBS.items()
        if (count := found[verdict])
    ]
    total = words.counted(found.total(), "published claim")
    return [f"Of {total}, {words.listed(parts)}."] if parts else []


def _ledger(chapters: list[Chapter]) -> dict[str, list[Claim]]:
    """Each game's claims, once, however many experiments play it."""
    ledger: dict[str, dict[str, Claim]] = {}
    for chapter in chapters:
        for claim in chapter.section.claims:
            ledger.setdefault(chapter.experiment.game.name, {}).setdefault(claim.text, claim)
    return {game: list(claims.values()) for game, claims in ledger.items()}
