"""Holding the published files against those that an audit has made again."""

import base64
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playout.audit import compare
from playout.audit.contents import content
from playout.audit.record import DifferenceError
from playout.exhibits import words
from playout.store.fingerprints import has_digest
from playout.store.layout import REPORT, is_published_path, table_path
from playout.store.published import Published

_WARNING = re.compile(r' *<p class="warning">[^<]* warned [\d,]+ times?: \w+: [^<]*</p>\n')


class FileCheck:
    """A difference is the results' own only where nothing in the setting could have made it."""

    def __init__(
        self, published: Published, again: Published, changes: list[str], is_rounded: bool
    ) -> None:
        assert published.layout and again.layout
        self._theirs, self._ours = published.layout.root, again.layout.root
        self._was, self._now = published.manifest, again.manifest
        self._is_older, self._is_rounded = self._was.code != self._now.code, is_rounded
        self._changes = list(changes)
        for name, record in self._was.experiments.items():
            if not self._is_older and record.drawn_with != (
                here := self._now.experiments[name].drawn_with
            ):
                self._changes.append(
                    f"figures are drawn with {here} here, and were with {record.drawn_with}"
                )
        if is_rounded:
            self._changes.append("the trials are rounded otherwise here")
        self.unchecked: list[str] = []

    def run(self, errors: dict[str, float]) -> list[str]:
        """Say what was checked. `errors` are those declared for each experiment's exact answers."""
        tables = [table_path(name) for name in errors]
        self._check_list({REPORT, *tables})
        for path, error in zip(tables, errors.values(), strict=True):
            with _naming(path):
                leeway = compare.Leeway(error, self._is_older, self._is_rounded)
                excused = compare.tables(self._theirs / path, self._ours / path, leeway)
            self.unchecked += [f"{path}: {what}" for what in excused]
        with _naming(REPORT):
            self._check_report()
        figures = [path for path in self._was.files if path not in (REPORT, *tables)]
        if unlike := [path for path in figures if not self._is_same_figure(path)]:
            self.unchecked.append(
                f"{len(unlike)} of {len(figures)} figure files: {words.spell_all(unlike)}"
            )
        for path, digest in self._was.files.items():
            if not has_digest(self._theirs / path, digest):
                raise DifferenceError(
                    f"{path} is missing, or is not the file that the manifest lists"
                )

        present = [*self._theirs.glob("tables/**/[!.]*"), *self._theirs.glob("figures/**/[!.]*")]
        paths = {file.relative_to(self._theirs).as_posix() for file in present if file.is_file()}
        if others := sorted(paths - self._was.files.keys()):
            self.unchecked.append(
                f"files that the manifest does not list: {words.spell_all(others)}"
            )

        lines = ["The tables, the report and the figures match."]
        if self.unchecked:
            why = f", as {'; '.join(dict.fromkeys(self._changes))}" if self._changes else ""
            lines = [f"The tables' estimates match. This could not be checked{why}:"]
            lines += [f"  {each}" for each in self.unchecked]
        return lines

    def _check_list(self, always: set[str]) -> None:
        listed, made = self._was.files, self._now.files
        if unlisted := (always if self._is_older else made.keys()) - listed.keys():
            raise DifferenceError(f"the manifest does not list {min(unlisted)}")
        for name, record in self._was.experiments.items():
            if record.focus not in (None, self._now.experiments[name].focus) and not self._is_older:
                raise DifferenceError(
                    f"{name}: the manifest's focus is not the point that it gives"
                )
        for path in listed:
            if not is_published_path(path) or not (self._is_older or path in made):
                raise DifferenceError(f"the manifest lists {path}, which this study does not make")

    def _check_report(self) -> None:
        theirs, ours = _text(self._theirs, self._was.files), _text(self._ours, self._now.files)
        if self._is_rounded:
            for name, record in self._now.experiments.items():
                ours = ours.replace(record.digest, self._was.experiments[name].digest)
        if self._is_older and theirs != ours:
            self.unchecked.append(REPORT)
            return
        if _WARNING.findall(theirs) != _WARNING.findall(ours):
            self.unchecked.append(f"{REPORT}: its warnings, which are not those given here")
        theirs, ours = _WARNING.sub("", theirs), _WARNING.sub("", ours)
        if theirs != ours and self._changes and compare.are_alike_but_for_last_digits(theirs, ours):
            self.unchecked.append(f"{REPORT}: the last digits of some numbers")
        else:
            compare.texts(theirs, ours)

    def _is_same_figure(self, path: str) -> bool:
        theirs, ours = self._theirs / path, self._ours / path
        if ours.exists() and (
            theirs.read_bytes() == ours.read_bytes() or content(theirs) == content(ours)
        ):
            return True
        if not self._changes:
            raise DifferenceError(f"{path} is not the figure that these results give")
        return False


def _text(folder: Path, files: dict[str, str]) -> str:
    """The report, with each figure's name in place of the figure, where it is that very file."""
    text = (folder / REPORT).read_text("utf-8", "replace")
    for path in files:
        if path.endswith(".svg"):
            svg = (folder / path).read_bytes().replace(b"\r\n", b"\n")
            text = text.replace(f';base64,{base64.b64encode(svg).decode()}"', f';{path}"', 1)
    return text


@contextmanager
def _naming(path: str) -> Iterator[None]:
    try:
        yield
    except DifferenceError as error:
        raise DifferenceError(f"{path} {error}") from error
