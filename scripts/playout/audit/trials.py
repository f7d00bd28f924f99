"""Playing a manifest's trials again, against its stored shards and its digests."""

from collections.abc import Collection
from concurrent.futures import Executor
from pathlib import Path

from tqdm import tqdm

from playout.audit import compare, workers
from playout.audit.record import DifferenceError
from playout.games.playing import Tallies
from playout.present.report import name_point
from playout.store.layout import Layout
from playout.store.manifest import ExperimentRecord
from playout.store.plan import ExperimentPlan
from playout.store.sealed import DamagedError
from playout.store.shards import add_up, experiment_digest, point_digest, read_shard
from playout.study.shards import split


class Replaying:
    """One experiment's chosen shards, which the pool starts on at once."""

    def __init__(
        self,
        part: ExperimentPlan,
        record: ExperimentRecord,
        chosen: Collection[range],
        pool: Executor,
        cores: int,
    ) -> None:
        self._experiment, self._record = part.experiment, record
        self._players = part.experiment.players(record.fits)
        self.job = workers.job_of(part.experiment, record.fits)
        self._pieces = {}
        for shard in sorted(chosen, key=lambda positions: positions.start):
            seconds = len(shard) * part.play.seconds_per_trial
            runs = split(shard, min(cores, 1 + int(seconds)), part.experiment.game.block_trials)
            self._pieces[shard] = [pool.submit(workers.play, self.job, run) for run in runs]

    def totals(self, store: Layout | None) -> list[Tallies]:
        """The tallies of every point, once they are found to be those of the manifest."""
        shards = tqdm(self._record.shards, self._experiment.name, leave=False, disable=None)
        points = add_up((self._shard(positions, store) for positions in shards), self._players)
        digests = list(map(point_digest, points))
        for number, (digest, recorded) in enumerate(zip(digests, self._record.points, strict=True)):
            if digest != recorded.digest:
                raise DifferenceError(
                    f"{name_point(self._experiment, number)}: the manifest has the digest "
                    f"{recorded.digest:.16}…, but the trials give {digest:.16}…"
                )
        if experiment_digest(digests) != self._record.digest:
            raise DifferenceError(f"{self._experiment.name}: its digest is not that of its points")
        return points

    def _shard(self, positions: range, store: Layout | None) -> list[Tallies]:
        pieces = (piece.result() for piece in self._pieces.pop(positions, []))
        if store is None:
            return add_up(pieces, self._players)
        file = store.shard(self._record.store, positions)
        stored = self._read(file, positions)
        if results := list(pieces):
            for number, played in enumerate(add_up(results, self._players)):
                if difference := compare.tallies(stored[number], played):
                    raise DifferenceError(
                        f"{name_point(self._experiment, number)}: {file} {difference}"
                    )
        return stored

    def _read(self, file: Path, positions: range) -> list[Tallies]:
        name = self._experiment.name
        try:
            stored = read_shard(file)
        except FileNotFoundError as error:
            raise DifferenceError(f"{name}: {file} is missing") from error
        except (DamagedError, ValueError, TypeError, LookupError, AttributeError) as error:
            raise DifferenceError(f"{name}: {file} is damaged") from error
        trials = {tally.trials for point in stored for tally in point.values()}
        if len(stored) != len(self._players) or not all(stored) or trials != {len(positions)}:
            raise DifferenceError(f"{name}: {file} does not hold {len(positions):,} trials a point")
        return stored
