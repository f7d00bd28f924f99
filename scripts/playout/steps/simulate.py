"""Play one shard."""

import numpy as np

from playout.errors import PlayoutError
from playout.steps import job
from playout.store.fingerprints import unchanged
from playout.store.layout import Layout, read_trials
from playout.store.plan import SweepPlan
from playout.store.shards import write_shard


def simulate(layout: Layout, sweep: str, trials: str) -> None:
    plan, positions = SweepPlan.thaw(layout.sweep(sweep)), read_trials(trials)
    if plan.numpy not in (None, np.__version__):
        raise PlayoutError(f"the run began with NumPy {plan.numpy}, but this is {np.__version__}")
    with unchanged(plan.code, plan.sweep.game):
        points = plan.sweep.play(plan.fits(layout), positions)
    write_shard(layout.shard(sweep, positions), points)


if __name__ == "__main__":
    job.run(simulate)
