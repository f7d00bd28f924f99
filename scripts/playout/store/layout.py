"""Where everything lives in a results folder."""

import re
from dataclasses import dataclass
from pathlib import Path

FINGERPRINT = "[0-9a-f]{16}"
TRIALS = r"\d+-\d+"

REPORT = "report.html"
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Layout:
    root: Path

    @property
    def store(self) -> Path:
        return self.root / "store"

    @property
    def logs(self) -> Path:
        return self.root / "logs"

    def plan(self, fingerprint: str) -> Path:
        return self._stored("plans", fingerprint)

    def sweep(self, fingerprint: str) -> Path:
        return self._stored("sweeps", fingerprint)

    def fit(self, sweep: str) -> Path:
        return self._stored("fits", sweep)

    def shard(self, sweep: str, positions: range) -> Path:
        return self._stored(f"shards/{sweep}", name_trials(positions))

    def totals(self, fingerprint: str) -> Path:
        return self._stored("totals", fingerprint)

    def section(self, fingerprint: str) -> Path:
        return self._stored("sections", fingerprint)

    def report(self, fingerprint: str) -> Path:
        return self._stored("reports", fingerprint)

    def _stored(self, folder: str, name: str) -> Path:
        return self.store / folder / f"{name}.json"


def name_trials(positions: range) -> str:
    return f"{positions.start + 1}-{positions.stop}"


def read_trials(name: str) -> range:
    first, last = map(int, name.split("-"))
    return range(first - 1, last)


def table_path(experiment: str) -> str:
    return f"tables/{experiment}.csv"


def figure_path(experiment: str, file: str) -> str:
    return f"figures/{experiment}/{file}"


def is_published_path(path: str) -> bool:
    """Could playout publish this? A record that names anything else is not acted on."""
    name = r"[^./\0][^/\0]*"
    pattern = rf"tables/{name}\.csv|figures/{name}/{name}\.(svg|pdf|png)"
    return path in (REPORT, MANIFEST) or bool(re.fullmatch(pattern, path))
