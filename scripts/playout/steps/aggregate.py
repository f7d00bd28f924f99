"""Add up an experiment's shards, and make its table."""

from playout.present.totals import total
from playout.steps import job
from playout.store import sealed
from playout.store.fingerprints import unchanged
from playout.store.layout import Layout
from playout.store.plan import Plan
from playout.store.shards import add_up, read_shard


def aggregate(layout: Layout, plan: str, totals: str) -> None:
    part = next(part for part in Plan.thaw(layout.plan(plan)).parts if part.totals == totals)
    experiment, fits = part.experiment, part.play.fits(layout)
    with unchanged(part.code, experiment.game):
        points = add_up(map(read_shard, part.shard_files(layout)), experiment.players(fits))
        made = total(experiment, fits, points)
    sealed.write(layout.totals(totals), made)


if __name__ == "__main__":
    job.run(aggregate)
