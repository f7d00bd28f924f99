"""Write the tables, the figures, the report and the manifest, all into one stored file."""

import hashlib
from collections.abc import Iterable

from playout.present.article import Article, Chapter, Section
from playout.present.page import write_page
from playout.present.table import write_table
from playout.present.totals import Totals, decode_rows
from playout.steps import job
from playout.store import sealed
from playout.store.layout import MANIFEST, REPORT, Layout, figure_path, table_path
from playout.store.manifest import FORMAT, ExperimentRecord, Manifest
from playout.store.records import Made, Plan, Report, Sources
from playout.store.sealed import Span


def render(layout: Layout, plan: Plan) -> None:
    files: dict[str, tuple[Span, str]] = {}
    chapters, records, sources = [], {}, Sources(plan.name, {}, {})

    def add(path: str, chunks: Iterable[bytes]) -> None:
        digest = hashlib.sha256()
        files[path] = writer.add(chunks, digest), digest.hexdigest()

    with sealed.writing(layout.stored("reports", plan.name)) as writer:
        for part in plan.parts:
            experiment, name = part.experiment, part.experiment.name
            made = sealed.read(file := layout.stored("totals", part.totals), Made[Totals])
            drawn = sealed.read(layout.stored("sections", part.section), Made[Section])
            rows = (decode_rows(sealed.fetch(file, span)) for span in made.rows)
            add(table_path(name), write_table(experiment, rows))
            for figure in drawn.content.figures:
                for suffix, data in figure.files.items():
                    add(figure_path(name, f"{figure.name}.{suffix}"), [data])
            totals, inputs = made.content, part.inputs | made.inputs | drawn.inputs
            chapters.append(Chapter(experiment, totals, drawn.content, part.game_at))
            records[name] = ExperimentRecord.of(
                experiment, totals.digests, totals.outcomes, totals.focus, inputs
            )
            records[name].game_at, records[name].drawn_with = part.game_at, drawn.content.drawn_with
            sources.played[name], sources.inputs[name] = part.played, inputs

        article = Article(plan.study, chapters, plan.versions)
        add(REPORT, [write_page(article).encode()])
        listed = {path: digest for path, (_, digest) in files.items()}
        config = plan.study.as_config()
        manifest = Manifest(FORMAT, config, plan.versions, plan.code, records, listed)
        add(MANIFEST, [manifest.to_bytes()])
        told = article.findings, article.contradictions
        writer.seal(Report(files, *told, sources, manifest.digests))


if __name__ == "__main__":
    job.run(render)
