"""A results folder, or a manifest alone, as its readers see it."""

from functools import cached_property
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from weakref import finalize

from playout.engine.inputs import Inputs
from playout.store import migrations, sealed
from playout.store.layout import Layout
from playout.store.manifest import FORMAT, Manifest
from playout.store.records import Sources
from playout.store.shards import ShardReader


class Published:
    def __init__(self, path: Path) -> None:
        self.manifest = Manifest.read(path)
        self.layout = Layout(path.absolute()) if path.is_dir() else None

    def shards(self, experiment: str) -> ShardReader | None:
        """Those that an experiment's results were made from, if the folder still has its store."""
        if self.layout and self.manifest.format < FORMAT and self.layout.store.exists():
            files = migrations.shard_files(self.layout)[experiment]
            return ShardReader(self._migrated, migrations.shards(files, self._migrated))
        if self.layout and self.sources and experiment in self.sources.played:
            return ShardReader(self.layout, self.sources.played[experiment])
        return None

    def inputs(self, experiment: str) -> Inputs:
        return self.sources.inputs.get(experiment, {}) if self.sources else {}

    @cached_property
    def sources(self) -> Sources | None:
        file = self.layout and self.layout.stored("sources", self.manifest.digests)
        return sealed.read(file, Sources) if file and file.exists() else None

    @cached_property
    def _migrated(self) -> Layout:
        finalize(self, rmtree, folder := mkdtemp(prefix="playout-"), ignore_errors=True)
        return Layout(Path(folder))
