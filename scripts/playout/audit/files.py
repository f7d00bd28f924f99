"""Holding the published files against those that an audit has made again."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playout.audit import compare
from playout.audit.record import DifferenceError
from playout.exhibits import words
from playout.store.fingerprints import file_digest
from playout.store.layout import REPORT, is_published_path, table_path
from playout.store.published import Published


def check_files(
    published: Published, again: Published, errors: dict[str, float], changes: str
) -> tuple[list[str], bool]:
    """Returns what was checked, and whether that was all.

    `errors` are those declared for each experiment's exact answers, and `changes` the setting's.
    """
    assert published.layout and again.layout
    theirs, ours = published.layout.root, again.layout.root
    listed, made = published.manifest.files, again.manifest.files
    tables = [table_path(name) for name in published.manifest.experiments]
    if unlisted := ({REPORT, *tables} if changes else made.keys()) - listed.keys():
        raise DifferenceError(f"the manifest does not list {min(unlisted)}")
    for path in listed:
        if not is_published_path(path) or not (changes or path in made):
            raise DifferenceError(f"the manifest lists {path}, which this study does not make")

    new_rows = 0
    for name, error in errors.items():
        with _naming(path := table_path(name)):
            new_rows += compare.tables(theirs / path, ours / path, error, is_older=bool(changes))
    for path in [] if changes else sorted(made.keys() - tables):
        with _naming(path):
            compare.files(theirs / path, ours / path)
    for path, digest in listed.items():
        if file_digest(theirs / path) != digest:
            raise DifferenceError(f"{path} is missing, or is not the file that the manifest lists")

    lines = ["Tables match, and the figures and the report match byte for byte."]
    if changes:
        lines = [f"Tables match. Figures and the report were NOT checked, as {changes}."]
    if new_rows:
        lines.append(f"Today's tables have {words.counted(new_rows, 'row')} that these lack.")
    if others := sorted(_present(theirs) - listed.keys()):
        lines.append(f"Not part of these results, and not checked: {words.spell_all(others)}.")
    return lines, not changes


@contextmanager
def _naming(path: str) -> Iterator[None]:
    try:
        yield
    except DifferenceError as error:
        raise DifferenceError(f"{path} {error}") from error


def _present(folder: Path) -> set[str]:
    files = [*folder.glob("tables/*"), *folder.glob("figures/*/*")]
    return {file.relative_to(folder).as_posix() for file in files}
