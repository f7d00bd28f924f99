"""What the rules need to know: which files feed which job, and what a job will use."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, Self

from playout.errors import PlayoutError, explain
from playout.launch.preparing import (
    discard_damaged,
    get_ready,
    read_config,
    summary_file,
    what_stands,
)
from playout.store.layout import Layout, read_trials
from playout.store.lock import lock
from playout.store.plan import Plan, SweepPlan
from playout.study.config import resolve

FROZEN = "playout_plan"
"""The config key by which `playout run` says that it has done all but run the jobs."""

_SLOWER_NODES = 4


class Dag:
    URGENT = 10**12  # light steps go first, so that they overlap with other experiments' shards

    def __init__(self, layout: Layout, plan: Plan | None, is_prepared: bool) -> None:
        self.layout, self._plan, self._is_prepared = layout, plan, is_prepared
        self.name = plan.fingerprint if plan else "remote"
        self._parts = plan.parts if plan else []
        self._sweeps = {part.play.fingerprint: part.play for part in self._parts}
        self._lock: BinaryIO | None = None

    @classmethod
    def of(cls, workflow: Any) -> Self:
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # a job has one core
        frozen = workflow.config.get(FROZEN)
        layout = Layout(Path() if frozen else Path("results"))
        if not workflow.is_main_process:  # on a cluster's node, where the config may have changed
            return cls(layout, None, is_prepared=True)
        if frozen:
            return cls(layout, Plan.thaw(layout.plan(Path(frozen).stem)), is_prepared=True)

        with _explained():
            document = read_config(map(Path, workflow.overwrite_configfiles))
            for assignment in workflow.config_settings.config_args or ():
                document.override(assignment, "--config", merge=True)
            plan = Plan.of(resolve(document))
            if not workflow.output_settings.dryrun:
                discard_damaged(plan, layout)
        return cls(layout, plan, is_prepared=False)

    def start(self) -> None:
        if self._plan and not self._is_prepared:
            with _explained():
                self._lock = lock(self.layout)
                get_ready(self._plan, self.layout)

    def finish(self) -> None:
        if not self._is_prepared:
            summary = summary_file(self.layout, self.name)
            said = summary.read_text() if summary.exists() else ""
            print((said + what_stands(self.layout, self.name)).strip())

    def fit(self, wildcards: Any) -> list[Path]:
        return [self.layout.fit(wildcards.sweep)] * self._sweep(wildcards).has_fit

    def shards(self, wildcards: Any) -> list[Path]:
        part = next(part for part in self._parts if part.totals == wildcards.totals)
        return part.played(self.layout)

    def totals(self, wildcards: Any) -> Path:
        part = next(part for part in self._parts if part.section == wildcards.section)
        return self.layout.totals(part.totals)

    def sections(self, _: Any) -> list[Path]:
        totals = [self.layout.totals(part.totals) for part in self._parts]
        return totals + [self.layout.section(part.section) for part in self._parts]

    def everything(self, _: Any) -> list[Path]:
        """Shards too, so that one that was lost is played again, and an audit finds it."""
        return self._plan.outputs(self.layout) if self._plan else []

    def seconds(self, wildcards: Any) -> float:
        return len(read_trials(wildcards.trials)) * self._sweep(wildcards).seconds_per_trial

    def minutes(self, wildcards: Any, attempt: int) -> int:
        return (5 + math.ceil(_SLOWER_NODES * self.seconds(wildcards) / 60)) << attempt - 1

    def megabytes(self, wildcards: Any, attempt: int) -> int:
        """Enough for Snakemake, a block, and every point's tallies at their largest."""
        points = math.prod(map(len, self._sweep(wildcards).sweep.values.values()))
        return (800 + points // 2) << attempt - 1

    def _sweep(self, wildcards: Any) -> SweepPlan:
        name = wildcards.sweep
        return self._sweeps.get(name) or SweepPlan.thaw(self.layout.sweep(name))


@contextmanager
def _explained() -> Iterator[None]:
    """Snakemake would wrap an exception in a traceback of the Snakefile."""
    try:
        yield
    except (PlayoutError, OSError) as error:
        print(f"Error: {explain(error)}", file=sys.stderr)
        sys.exit(getattr(error, "exit_status", 1))
