"""What comes before and after the jobs, however Snakemake was started."""

from collections.abc import Iterable
from pathlib import Path

from playout.bundle import bundled
from playout.errors import InputError
from playout.store import sealed
from playout.store.layout import MANIFEST, REPORT, Layout, table_path
from playout.store.manifest import Manifest
from playout.store.plan import Plan
from playout.store.publishing import require_free
from playout.study.document import Document


def read_config(files: Iterable[Path]) -> Document:
    """The given files, merged in order; or else ./config.yaml, or else the default study."""
    local = Path("config.yaml")
    first, *others = list(files) or [local if local.exists() else bundled("config.yaml")]
    document = Document.read(first)
    for file in others:
        document.update(Document.read(file))
    return document


def discard_damaged(plan: Plan, layout: Layout) -> None:
    """Snakemake takes any file that exists for done."""
    for file in plan.outputs(layout):
        if not sealed.is_intact(file):
            file.unlink(missing_ok=True)


def get_ready(plan: Plan, layout: Layout) -> None:
    """Call this with the folder's lock held."""
    tables = [table_path(part.experiment.name) for part in plan.parts]
    require_free(layout, [REPORT, MANIFEST, *tables])
    summary_file(layout, plan.fingerprint).unlink(missing_ok=True)
    plan.freeze(layout)


def summary_file(layout: Layout, plan: str) -> Path:
    return layout.logs / "publish" / f"{plan}.log"


def what_stands(layout: Layout, plan: str) -> str:
    """After a run that did not succeed: whose results does the folder hold?"""
    try:
        published = Manifest.read(layout.root / MANIFEST).plan
    except InputError:
        return "Nothing was published. The next run goes on from the work that was finished."
    if published == plan:
        return ""
    return (
        f"The results in {layout.root.absolute()} are those of an earlier run. "
        "The next run goes on from the work that was finished."
    )
