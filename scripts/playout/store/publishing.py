"""Putting finished files in place, without ever losing one that playout did not write."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from playout.errors import InputError
from playout.store import sealed
from playout.store.fingerprints import sha256
from playout.store.layout import MANIFEST, Layout, is_published_path
from playout.store.manifest import Manifest

Written = dict[str, list[str]]
"""The paths that playout may have published, each with the digests that it may have there."""


def publish(layout: Layout, files: dict[str, bytes]) -> list[str]:
    """Make these the published files, in order. Returns notes on any that were set aside."""
    written = _written(layout)
    require_free(layout, files)
    present = {path: _digest(layout.root / path) for path in [*written, *files]}
    wanted = {path: sha256(data) for path, data in files.items()}
    changed = [path for path in files if present[path] != wanted[path]]
    left_over = [path for path in written if path not in files and present[path]]
    edited = [
        path for path in changed + left_over if present[path] not in ("", *written.get(path, []))
    ]

    # Everything that needs room on the disk comes before the first rename.
    staged, staging = {}, layout.root / ".staging"  # the store may be a link to another disk
    staging.mkdir(exist_ok=True)
    try:
        for path in changed:
            (layout.root / path).parent.mkdir(parents=True, exist_ok=True)
            staged[path] = sealed.write_partial(staging, files[path])
        during = written | {path: [*written.get(path, []), wanted[path]] for path in files}
        sealed.write(_ledger(layout), during)
        notes = [_set_aside(layout, path, present[path]) for path in edited]
        for path in left_over:
            _remove(layout, path)
        for path, partial in staged.items():
            partial.replace(layout.root / path)
    finally:
        for partial in staging.glob(f"{'[0-9a-f]' * 16}{sealed.PARTIAL}"):  # a killed run's too
            partial.unlink()
        with suppress(OSError):
            staging.rmdir()
    sealed.write(_ledger(layout), {path: [digest] for path, digest in wanted.items()})
    return notes


def require_free(layout: Layout, paths: Iterable[str]) -> None:
    """Refuse to publish where somebody else's file is."""
    written = _written(layout)
    for path in paths:
        file = layout.root / path
        taken = [each for each in file.parents[: path.count("/")] if each.is_file()]
        if file.is_dir() or (path not in written and (file.exists() or file.is_symlink())):
            taken.append(file)
        if taken:
            raise InputError(
                f"{taken[0].absolute()} is in the way, and playout did not write it: "
                "move it, or choose another folder with --results"
            )


def _written(layout: Layout) -> Written:
    written: Written = sealed.read(_ledger(layout)) if sealed.is_intact(_ledger(layout)) else {}
    if not written:  # the store is gone, but a manifest also lists what was published
        with suppress(InputError):
            files = Manifest.read(layout.root / MANIFEST).files
            files[MANIFEST] = _digest(layout.root / MANIFEST)
            written = {path: [digest] for path, digest in files.items()}
    return {path: digests for path, digests in written.items() if is_published_path(path)}


def _ledger(layout: Layout) -> Path:
    return layout.store / "published.json"


def _digest(file: Path) -> str:
    return sha256(file.read_bytes()) if file.is_file() else ""


def _set_aside(layout: Layout, path: str, digest: str) -> str:
    kept = Path("edited", digest[:16], path)
    sealed.write_whole(layout.root / kept, (layout.root / path).read_bytes())
    return f"{path} had been edited since it was published. That version is now {kept}."


def _remove(layout: Layout, path: str) -> None:
    file = layout.root / path
    file.unlink()
    if path.startswith("figures/") and not any(file.parent.iterdir()):
        file.parent.rmdir()
