"""Draw an experiment's figures, and word its findings."""

from playout.present.section import compose
from playout.steps import job
from playout.store import sealed
from playout.store.fingerprints import unchanged
from playout.store.layout import Layout
from playout.store.plan import Plan


def plot(layout: Layout, plan: str, section: str) -> None:
    part = next(part for part in Plan.thaw(layout.plan(plan)).parts if part.section == section)
    with unchanged(part.code, part.experiment.game):
        made = compose(part.experiment, sealed.read(layout.totals(part.totals)))
    sealed.write(layout.section(section), made)


if __name__ == "__main__":
    job.run(plot)
