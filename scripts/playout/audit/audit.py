"""`playout audit`: play the trials again, and compare everything that follows from them."""

import secrets
from collections.abc import Iterator, Sequence
from pathlib import Path

from playout.audit import compare, workers
from playout.audit.record import DifferenceError, recorded_study
from playout.audit.trials import Replaying
from playout.errors import InputError
from playout.exhibits import words
from playout.present.records import Section, Totals, figure_files
from playout.present.report import Chapter, render
from playout.store.fingerprints import fingerprint, sha256
from playout.store.layout import REPORT, Layout, is_published_path, table_path
from playout.store.manifest import Manifest
from playout.store.plan import Plan


class Audit:
    def __init__(self, target: Path, games: Sequence[Path], sample: int | None = None) -> None:
        self._manifest = manifest = Manifest.read(target)
        self._plan = Plan.of(recorded_study(manifest, games))
        self._target, self._is_folder = target, target.is_dir()
        self._store = Layout(target) if Layout(target).store.exists() else None
        self._changes = "; ".join(self._changes_of_setting())
        self._draws = self._is_folder and not self._changes
        if sample and not self._store:
            raise InputError(f"--sample checks stored shards, and {target} has none")
        records = manifest.experiments.items()
        self._shards = [(name, shard) for name, record in records for shard in record.shards]
        count = min(sample or len(self._shards), len(self._shards))
        self._chosen = secrets.SystemRandom().sample(self._shards, count)

    def run(self, cores: int) -> list[str]:
        """Say what was checked, or raise the first difference."""
        try:
            presented = self._recompute(cores)
            if self._is_folder:
                self._check_files(presented)
        except DifferenceError as error:
            raise DifferenceError(f"{error}\n{self._likely_cause()}") from error
        is_whole = self._draws and self._store and len(self._chosen) == len(self._shards)
        verdict = "No difference found." if is_whole else "No difference found in what was checked."
        return [*self._on_trials(), *self._on_files(), verdict]

    def _recompute(self, cores: int) -> list[tuple[Totals, Section | None]]:
        with workers.pool(cores) as pool:
            replays, presenting = [], []
            for part in self._plan.parts:
                name = part.experiment.name
                chosen = [shard for each, shard in self._chosen if each == name]
                replays.append(
                    Replaying(part, self._manifest.experiments[name], chosen, pool, cores)
                )
            for replay in replays:
                points = replay.totals(self._store)
                if self._is_folder:
                    presenting.append(pool.submit(workers.present, replay.job, points, self._draws))
            return [each.result() for each in presenting]

    def _check_files(self, presented: list[tuple[Totals, Section | None]]) -> None:
        study, chapters = self._plan.study, []
        drawn: dict[str, bytes] = {}
        for experiment, (totals, section) in zip(study.experiments, presented, strict=True):
            path = table_path(experiment.name)
            _require(
                path, compare.tables(self._published(path), totals["table"], totals["exact_error"])
            )
            if section:
                drawn |= figure_files(experiment.name, section)
                chapters.append(Chapter.of(experiment, totals, section))
        if self._draws:
            drawn[REPORT] = render(study, chapters, self._plan.versions)["html"].encode()
        for path, data in drawn.items():
            is_text = path.endswith((".html", ".svg"))
            _require(path, compare.files(self._published(path), data, is_text))
        tables = {table_path(experiment.name) for experiment in study.experiments}
        for path in sorted({REPORT, *tables, *drawn} - self._manifest.files.keys()):
            raise DifferenceError(f"the manifest does not list {path}")
        for path, digest in self._manifest.files.items():
            if not is_published_path(path) or (self._draws and path not in {*drawn, *tables}):
                raise DifferenceError(f"the manifest lists {path}, which this study does not make")
            if sha256(self._published(path)) != digest:
                raise DifferenceError(f"{path} is not the file that the manifest lists")

    def _published(self, path: str) -> bytes:
        if not (self._target / path).is_file():
            raise DifferenceError(f"{path} is missing")
        return (self._target / path).read_bytes()

    def _changes_of_setting(self) -> Iterator[str]:
        """How this setting differs from the one that made the results."""
        for name, here in self._plan.versions.items():
            if (there := self._manifest.versions.get(name, "unknown")) != here:
                yield f"{name} is {here} here and was {there}"
        if self._manifest.code != self._plan.code_digest:
            records = self._manifest.experiments
            plays_alike = all(
                records[part.experiment.name].play_code == fingerprint(part.play.code)
                for part in self._plan.parts
            )
            yield f"the code that {'presents results' if plays_alike else 'plays'} differs"

    def _likely_cause(self) -> str:
        if not self._changes:
            return "Code and versions are the manifest's, so the difference is in the results."
        return (
            f"The setting differs too: {self._changes}. That may be the cause, though only an edit "
            "to the code, and no version or release, changes the tallies of a built-in game."
        )

    def _on_trials(self) -> Iterator[str]:
        every, chosen = len(self._shards), len(self._chosen)
        if chosen == every:
            trials = sum(each.trials * len(each.points) for each in self._plan.study.experiments)
            against = "every stored shard and " if self._store else ""
            played = words.counted(trials, "trial")
            yield f"Played all {played} again: they match {against}every digest."
            return
        yield (
            f"Played {chosen:,} of {every:,} shards again, picked at random: they match. "
            "All the stored shards add up to the manifest's digests."
        )
        yield (
            f"A sample says nothing of the other {every - chosen:,} shards' trials. It misses one "
            f"forged shard {words.percent(1 - chosen / every)} of the time, and a forged tenth of "
            f"them at most {words.percent(0.9**chosen)} of the time."
        )

    def _on_files(self) -> Iterator[str]:
        if not self._is_folder:
            yield "This is a manifest alone: no shards, tables, figures or report were checked."
            if self._changes:
                yield f"The setting differs, to no effect: {self._changes}."
            return
        if not self._store:
            yield "The folder has no store/, so no stored shards were checked."
        if self._draws:
            yield "Tables match, and the figures and the report match byte for byte."
        else:
            yield f"Tables match. Figures and the report were NOT checked, as {self._changes}."
        present = [*self._target.glob("tables/*"), *self._target.glob("figures/*/*")]
        paths = {file.relative_to(self._target).as_posix() for file in present}
        if others := sorted(paths - self._manifest.files.keys()):
            yield f"Not part of these results, and not checked: {words.spell_all(others)}."


def _require(path: str, difference: str | None) -> None:
    if difference:
        raise DifferenceError(f"{path} {difference}")
