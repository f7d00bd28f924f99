"""Fit a game's model to its measured data."""

from playout.steps import job
from playout.store import sealed
from playout.store.fingerprints import unchanged
from playout.store.layout import Layout
from playout.store.plan import SweepPlan


def fit(layout: Layout, sweep: str) -> None:
    plan = SweepPlan.thaw(layout.sweep(sweep))
    with unchanged(plan.code, plan.sweep.game):
        fits = plan.sweep.fit()
    sealed.write(layout.fit(sweep), fits)


if __name__ == "__main__":
    job.run(fit)
