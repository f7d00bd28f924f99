"""Deleting stored work that the published results do not use."""

import re
from collections import Counter
from pathlib import Path

from playout.exhibits import words
from playout.store import sealed
from playout.store.layout import FINGERPRINT, MANIFEST, TRIALS, Layout
from playout.store.lock import lock
from playout.store.manifest import Manifest
from playout.store.plan import Plan

_WORK = rf"{FINGERPRINT}(/{TRIALS})?"
_KINDS = {
    "shard": rf"store/shards/{_WORK}\.json",
    "other stored file": rf"store/(plans|sweeps|fits|totals|sections|reports)/{_WORK}\.json",
    "unfinished file": rf"store/([a-z]+/({FINGERPRINT}/)?)?{FINGERPRINT}\{sealed.PARTIAL}",
    "log": rf"logs/(fit|simulate|aggregate|plot|render|publish)/{_WORK}\.log",
}


def clean(layout: Layout) -> str:
    """Returns what was freed, in words."""
    Manifest.read(layout.root / MANIFEST)  # without one this may be anybody's folder
    deleted: Counter[str] = Counter()
    size = 0
    with lock(layout):
        used = _used(layout, Manifest.read(layout.root))
        for file in [*layout.store.rglob("*"), *layout.logs.rglob("*")]:
            path = file.relative_to(layout.root)
            forms = (kind for kind, form in _KINDS.items() if re.fullmatch(form, path.as_posix()))
            if (kind := next(forms, None)) and file.is_file() and _work_name(path) not in used:
                deleted[kind] += 1
                size += file.stat().st_size
                file.unlink()
                if re.fullmatch(FINGERPRINT, file.parent.name) and not any(file.parent.iterdir()):
                    file.parent.rmdir()
    if not deleted:
        return "Nothing to free: the published results use all the stored work."
    kinds = words.listed(words.counted(count, kind) for kind, count in deleted.items())
    return f"Freed {words.number(size / 1e6, 3)} MB: {kinds}."


def _used(layout: Layout, manifest: Manifest) -> set[str]:
    records = manifest.experiments.values()
    files = [layout.shard(each.store, shard) for each in records for shard in each.shards]
    files += [layout.fit(each.store) for each in records]
    if sealed.is_intact(plan := layout.plan(manifest.plan)):
        files += Plan.thaw(plan).outputs(layout)
    return {_work_name(file.relative_to(layout.root)) for file in files}


def _work_name(path: Path) -> str:
    """What a stored file and its log share: the fingerprint, and a shard's trials."""
    return "/".join(path.with_suffix("").parts[2:])
