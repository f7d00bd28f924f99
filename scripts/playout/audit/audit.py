"""`playout audit`: make a study again from its manifest, in an empty folder, and compare."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from playout import fresh
from playout.audit import compare
from playout.audit.files import FileCheck
from playout.audit.record import DifferenceError, game_of, require_recorded_files
from playout.engine.inputs import Inputs, names_of
from playout.engine.outcomes import OutcomeError
from playout.engine.playing import Played
from playout.errors import InputError
from playout.exhibits import words
from playout.launch.profiles import executor_arguments
from playout.launch.run import all_cores
from playout.present.totals import Totals
from playout.sampling.digests import experiment_digest, point_digest
from playout.store import sealed
from playout.store.fingerprints import versions
from playout.store.layout import Layout
from playout.store.published import Published
from playout.store.records import Made, Part, Plan
from playout.store.sealed import DamagedError
from playout.store.shards import Shard, ShardReader, write_shard

Show = Callable[[str, float], None]


class Verdict(NamedTuple):
    lines: list[str]
    has_unchecked: bool  # of what it was given


def audit(target: Path, games: Sequence[Path], sample: int | None, show: Show) -> Verdict:
    """Say what was checked, or raise the first difference."""
    with TemporaryDirectory(prefix="playout-audit-") as scratch, _as_difference():
        return _Audit(Published(target), Layout(Path(scratch))).run(games, sample, show)


class _Audit:
    def __init__(self, published: Published, scratch: Layout) -> None:
        self._published, self._manifest, self._scratch = published, published.manifest, scratch
        readers = {name: published.shards(name) for name in self._manifest.experiments}
        self._rounded: set[str] = set()  # the experiments whose trials' last bits differ here
        self._stored = {name: reader for name, reader in readers.items() if reader}
        self._every = [
            (name, at) for name, each in self._stored.items() for at in range(len(each.shards))
        ]

    def run(self, handed: Sequence[Path], sample: int | None, show: Show) -> Verdict:
        if sample and not self._stored:
            raise InputError("--sample checks stored shards, and these results have none")
        count = min(sample or len(self._every), len(self._every))
        self._chosen = set(secrets.SystemRandom().sample(self._every, count))
        games = {
            name: game_of(self._published, name, handed) for name in self._manifest.experiments
        }
        shards = {name: reader.shards for name, reader in self._stored.items()}
        arguments = self._manifest, games, shards, self._scratch, all_cores()
        with fresh.started("playout.audit.rerun:plan_again", *arguments) as planned:
            from playout.launch.scheduler import execute  # while the plan is being made

            plan, have_new_outcomes = planned()
        self._plan: Plan = plan
        for part in plan.parts:
            self._copy_unchosen(part)
        # A stored shard lacks any outcome that its game has gained, and no table can do without.
        self._presents = self._published.layout and not (
            have_new_outcomes and count < len(self._every)
        )
        until = [] if self._presents else ["--until", "simulate"]
        local = executor_arguments(None, all_cores(), self._scratch.root, set())
        try:
            execute(plan, self._scratch, [*local, *until], show)
            for part in plan.parts:
                self._check_trials(part)
            on_files, has_unchecked = self._check_files()
        except DifferenceError as error:
            raise DifferenceError(f"{error}\n{self._likely_cause()}") from error
        is_whole = len(self._stored) == len(plan.parts) and count == len(self._every)
        verdict = "No difference found." if is_whole else "No difference in what was checked."
        if has_unchecked:
            verdict = "The numbers hold, but not all that was published could be checked."
        return Verdict([*self._on_trials(), *on_files, verdict], has_unchecked)

    def _twins(self, part: Part, chosen: bool) -> list[tuple[Shard, Shard]]:
        """The stored shards that were chosen, or those that were not, each with the plan's."""
        if not (reader := self._stored.get(name := part.experiment.name)):
            return []
        pairs = enumerate(zip(reader.shards, part.played.shards, strict=True))
        return [pair for at, pair in pairs if ((name, at) in self._chosen) == chosen]

    def _copy_unchosen(self, part: Part) -> None:
        """Snakemake then takes them for played."""
        for shard, twin in self._twins(part, chosen=False):
            reader, keys = self._stored[part.experiment.name], part.played.keys
            points = ((keys[number], reader.part(shard, number)) for number in shard.points)
            write_shard(self._scratch.stored("shards", twin.name), twin.positions, points, dict)

    def _check_trials(self, part: Part) -> None:
        experiment, name = part.experiment, part.experiment.name
        again, stored = ShardReader(self._scratch, part.played), self._stored.get(name)
        record, may_round = self._manifest.experiments[name], not experiment.game.is_built_in
        for shard, twin in self._twins(part, chosen=True):
            for number in shard.points:
                was = self._stored[name].part(shard, number).tallies
                now = record.covered(again.part(twin, number).tallies)
                if not (difference := compare.tallies(was, now)):
                    continue
                if not (may_round and compare.are_alike_but_for_rounding(was, now)):
                    trials = f"the shard of trials {shard.start + 1:,} to {shard.stop:,}"
                    raise DifferenceError(f"{experiment.name_point(number)}: {trials} {difference}")
                self._rounded.add(name)
        for number, point in enumerate(record.points):
            tallies = record.covered(Played.join((stored or again).parts(number)).tallies)
            if (digest := point_digest(tallies)) == point.digest:
                continue
            has_reals = any(tally.kind == "real" for tally in tallies.values())
            if stored or not (may_round and has_reals and self._presents):
                raise DifferenceError(
                    f"{experiment.name_point(number)}: the manifest has the digest "
                    f"{point.digest:.16}…, but the trials give {digest:.16}…"
                )
            self._rounded.add(name)  # unless its table shows more than rounding
        if experiment_digest(point.digest for point in record.points) != record.digest:
            raise DifferenceError(f"{name}: its digest is not that of its points")

    def _check_files(self) -> tuple[list[str], bool]:
        """What was checked, and whether any was not."""
        changes = list(self._changes_of_setting())
        if not self._published.layout:
            lines = ["This is a manifest alone: no shards, tables, figures or report were checked."]
            if changes:
                lines.append(f"The setting differs, to no effect: {'; '.join(changes)}.")
            return lines, False
        if not self._presents:
            return [
                "A game has gained an outcome, so only a whole audit can check the files."
            ], True
        errors = {}
        for part in self._plan.parts:
            totals = sealed.read(self._scratch.stored("totals", part.totals), Made[Totals])
            errors[part.experiment.name] = totals.content.exact_error
        check = FileCheck(
            self._published, Published(self._scratch.root), changes, bool(self._rounded)
        )
        check.unchecked += [
            f"{name}: the last bits of its reals, and so its digest"
            for name in sorted(self._rounded)
        ]
        return check.run(errors), bool(check.unchecked)

    def _inputs(self, part: Part) -> Inputs:
        reader, inputs = ShardReader(self._scratch, part.played), dict(part.inputs)
        for shard in reader.shards:
            inputs |= reader.contents(shard).inputs
        return inputs

    def _changes_of_setting(self) -> Iterator[str]:
        """How this setting differs from the one that made the results."""
        here, there = versions(), dict(self._manifest.versions)
        for part in self._plan.parts:
            recorded = self._manifest.experiments[part.experiment.name].libraries
            for name, version in names_of("library", self._inputs(part)).items():
                if name in recorded.keys() - here.keys():
                    here[name], there[name] = version, recorded[name]
        for name, version in here.items():
            if there.get(name) != version:
                yield f"{name} is {version} here and was {there.get(name, 'unknown')}"
        if self._manifest.code != self._plan.code:
            yield "playout's code differs"

    def _likely_cause(self) -> str:
        causes = list(self._changes_of_setting())
        for part in self._plan.parts:
            record, inputs = self._manifest.experiments[part.experiment.name], self._inputs(part)
            require_recorded_files(part.experiment.game, record, inputs)
            causes += [
                f"{part.experiment.name} reads the {each}, which may differ"
                for each in record.private
            ]
            if not (self._published.layout or part.experiment.game.is_built_in):
                causes.append(
                    "this processor may round reals otherwise, which only a folder can show"
                )
        if not causes:
            return "Code and versions are the manifest's, so the difference is in the results."
        return (
            f"That may come from the setting: {'; '.join(causes)}. But only an edit to the code, "
            "and no version or release, changes the tallies of a built-in game."
        )

    def _on_trials(self) -> Iterator[str]:
        every, chosen = len(self._every), len(self._chosen)
        if chosen == every:
            trials = sum(each.trials * len(each.points) for each in self._plan.study.experiments)
            against = "every stored shard and " if self._stored else ""
            played = words.counted(trials, "trial")
            match = "but for rounding" if self._rounded else f"{against}every digest"
            yield f"Played all {played} again: they match {match}."
            if self._published.layout and not self._stored:
                yield "The store lacks these trials, so no stored shards were checked."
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


@contextmanager
def _as_difference() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise DifferenceError(f"{error.filename} is missing") from error
    except DamagedError as error:
        raise DifferenceError(str(error)) from error
    except OutcomeError as error:
        raise DifferenceError(f"the stored shards are not of one game, which {error}") from error
