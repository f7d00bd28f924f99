"""Putting finished files in place, without ever losing one that playout did not write."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from playout.errors import InputError
from playout.store import sealed
from playout.store.fingerprints import file_digest
from playout.store.layout import MANIFEST, REPORT, Layout, is_published_path
from playout.store.manifest import Manifest
from playout.store.records import Report

Written = dict[str, list[str]]
"""The paths that playout may have published, each with the digests that it may have there."""


class Receipt(Struct):
    """Left by a run that has published, for whoever started it."""

    findings: list[str]
    contradictions: list[str]
    notes: list[str]  # on edited files that were set aside

    def summary(self, layout: Layout) -> str:
        report = f"Report: {(layout.root / REPORT).absolute()}"
        return "\n".join([*self.findings, *self.contradictions, *self.notes, report])

    @staticmethod
    def file(layout: Layout) -> Path:
        return layout.store / "receipt.bin"


def publish(layout: Layout, stored: Path) -> None:
    """Make the files of a stored report the published ones, in its order: all, or none."""
    report, written = sealed.read(stored, Report), _written(layout)
    wanted = {path: digest for path, (_, digest) in report.files.items()}
    require_free(layout, wanted)
    present = {path: file_digest(layout.root / path) for path in [*written, *wanted]}
    changed = [path for path in wanted if present[path] != wanted[path]]
    left_over = [path for path in written if path not in wanted and present[path]]
    edited = [
        path for path in changed + left_over if present[path] not in ("", *written.get(path, []))
    ]

    with _staging(layout) as staging:
        # Everything that needs room on the disk comes before the first rename.
        new = {
            path: _stage(staging, sealed.chunks(stored, report.files[path][0])) for path in changed
        }
        old = {
            path: Path(shutil.copy2(layout.root / path, _stage(staging, [])))
            for path in [*left_over, *changed]
            if present[path]
        }
        sealed.write(layout.stored("sources", report.digests), report.sources)
        during = written | {path: [*written.get(path, []), wanted[path]] for path in wanted}
        sealed.write(_ledger(layout), during)
        notes = [_set_aside(layout, path, present[path]) for path in edited]
        with ExitStack() as undoing:
            for path in [*left_over, *changed]:
                _put(layout, path, new.get(path))
                undoing.callback(_put, layout, path, old.get(path))
            sealed.write(
                Receipt.file(layout), Receipt(report.findings, report.contradictions, notes)
            )
            undoing.pop_all()
    with suppress(OSError):  # the longer list is as safe
        sealed.write(_ledger(layout), {path: [digest] for path, digest in wanted.items()})


@contextmanager
def _staging(layout: Layout) -> Iterator[Path]:
    staging = layout.root / ".staging"  # the store may be a link to another disk
    staging.mkdir(exist_ok=True)
    try:
        yield staging
    finally:
        for partial in staging.glob(f"{'[0-9a-f]' * 16}{sealed.PARTIAL}"):  # a killed run's too
            partial.unlink()
        with suppress(OSError):
            staging.rmdir()


def _stage(staging: Path, chunks: Iterable[bytes]) -> Path:
    with sealed.partial_file(staging) as file:
        file.writelines(chunks)
    return Path(file.name)


def _put(layout: Layout, path: str, staged: Path | None) -> None:
    """Rename a staged file into place, or with none remove what is there."""
    file = layout.root / path
    if staged:
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            staged.replace(file)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(file)) from error
        return
    file.unlink()
    if path.startswith("figures/"):
        with suppress(OSError):  # it has other files
            file.parent.rmdir()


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
    written = sealed.read_if_intact(_ledger(layout), Written) or {}
    if not written:  # the store is gone, but a manifest also lists what was published
        with suppress(InputError):
            files = Manifest.read(layout.root / MANIFEST).files
            files[MANIFEST] = file_digest(layout.root / MANIFEST)
            written = {path: [digest] for path, digest in files.items()}
    return {path: digests for path, digests in written.items() if is_published_path(path)}


def _ledger(layout: Layout) -> Path:
    return layout.store / "published.bin"


def _set_aside(layout: Layout, path: str, digest: str) -> str:
    kept = Path("edited", digest[:16], path)
    (layout.root / kept).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(layout.root / path, layout.root / kept)
    return f"{path} had been edited since it was published. That version is now {kept}."
