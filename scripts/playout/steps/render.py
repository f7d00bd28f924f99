"""Fill the report's templates."""

from playout.present import report
from playout.steps import job
from playout.store import sealed
from playout.store.fingerprints import unchanged
from playout.store.layout import Layout
from playout.store.plan import Plan


def render(layout: Layout, plan: str) -> None:
    frozen = Plan.thaw(layout.plan(plan))
    chapters = [
        report.Chapter.of(
            part.experiment,
            sealed.read(layout.totals(part.totals)),
            sealed.read(layout.section(part.section)),
        )
        for part in frozen.parts
    ]
    with unchanged(frozen.code, None):
        made = report.render(frozen.study, chapters, frozen.versions)
    sealed.write(layout.report(plan), made)


if __name__ == "__main__":
    job.run(render)
