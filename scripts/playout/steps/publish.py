"""Put the tables, figures and report in place, then the manifest, and sum them up."""

from playout.errors import PlayoutError
from playout.present.records import Report, Totals, figure_files
from playout.steps import job
from playout.store import publishing, sealed
from playout.store.layout import MANIFEST, REPORT, Layout, table_path
from playout.store.manifest import ExperimentRecord, Manifest
from playout.store.plan import Plan


def publish(layout: Layout, plan: str) -> None:
    frozen = Plan.thaw(layout.plan(plan))
    files, records = {}, {}
    for part in frozen.parts:
        name = part.experiment.name
        totals: Totals = sealed.read(layout.totals(part.totals))
        files[table_path(name)] = totals["table"].encode()
        files |= figure_files(name, sealed.read(layout.section(part.section)))
        records[name] = ExperimentRecord.of(part, totals["fits"], totals["digests"])
    report: Report = sealed.read(layout.report(plan))
    files[REPORT] = report["html"].encode()
    files[MANIFEST] = Manifest.of(frozen, records, files).to_bytes()
    notes = publishing.publish(layout, files)

    lines = [*report["findings"], *report["contradictions"], *notes]
    summary = "\n".join([*lines, f"Report: {(layout.root / REPORT).absolute()}"])
    if report["contradictions"]:
        raise PlayoutError(summary)
    print(summary)


if __name__ == "__main__":
    job.run(publish)
