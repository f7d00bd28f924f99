"""Put the tables, figures and report in place, and then the manifest."""

from playout.steps import job
from playout.store import publishing
from playout.store.layout import Layout
from playout.store.records import Plan


def publish(layout: Layout, plan: Plan) -> None:
    publishing.publish(layout, layout.stored("reports", plan.name))


if __name__ == "__main__":
    job.run(publish)
