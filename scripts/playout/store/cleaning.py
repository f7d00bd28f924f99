"""Deleting stored work that the published results do not use."""

import re
from collections import Counter
from pathlib import Path

from playout.exhibits import words
from playout.store import migrations, sealed
from playout.store.layout import MANIFEST, NAME, SHARD, Layout
from playout.store.lock import lock
from playout.store.manifest import FORMAT, Manifest
from playout.store.published import Published
from playout.store.records import Plan

_KINDS = {
    "shard": rf"store/shards/{SHARD}\.bin|{migrations.OLD_SHARD}",
    "other stored file": rf"store/[a-z]+/{NAME}\.bin|{migrations.OLD_WORK}",
    "unfinished file": rf"store/([a-z]+/({NAME}/)?)?{NAME}\{sealed.PARTIAL}",
    "log": rf"logs/[a-z]+/({NAME}|{SHARD})\.log|{migrations.OLD_LOG}",
}


def clean(layout: Layout) -> str:
    """Returns what was freed, in words."""
    Manifest.read(layout.root / MANIFEST)  # without one this may be anybody's folder
    deleted: Counter[str] = Counter()
    size = 0
    with lock(layout):
        used = {_work_name(file.relative_to(layout.root)) for file in _used(layout)}
        for file in [*layout.store.rglob("*"), *layout.logs.rglob("*")]:
            path = file.relative_to(layout.root)
            forms = (kind for kind, form in _KINDS.items() if re.fullmatch(form, path.as_posix()))
            if (kind := next(forms, None)) and file.is_file() and _work_name(path) not in used:
                deleted[kind] += 1
                size += file.stat().st_size
                file.unlink()
                if re.fullmatch(NAME, file.parent.name) and not any(file.parent.iterdir()):
                    file.parent.rmdir()
    if not deleted:
        return "Nothing to free: the published results use all the stored work."
    kinds = words.listed(words.counted(count, kind) for kind, count in deleted.items())
    return f"Freed {words.number(size / 1e6, 3)} MB: {kinds}."


def _used(layout: Layout) -> list[Path]:
    published = Published(layout.root)
    if published.manifest.format < FORMAT:
        return [file for each in migrations.shard_files(layout).values() for file in each.values()]
    if not (sources := published.sources):
        return []
    shards = [shard for each in sources.played.values() for shard in each.shards]
    plan = sealed.read_if_intact(layout.stored("plans", sources.plan), Plan)
    return [
        layout.stored("sources", published.manifest.digests),
        *(layout.stored("shards", shard.name) for shard in shards),
        *(plan.outputs(layout) if plan else []),
    ]


def _work_name(path: Path) -> str:
    """What a stored file and its log share."""
    return "/".join(path.with_suffix("").parts[2:])
