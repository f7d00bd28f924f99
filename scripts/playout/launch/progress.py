"""Following Snakemake's log: a bar while jobs run, and afterwards what failed."""

import logging
from pathlib import Path

from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

from playout.store.layout import Layout
from playout.store.plan import Plan

_JOB_SECONDS = 0.5


class Progress(logging.Filter):
    def __init__(self, plan: Plan, layout: Layout) -> None:
        super().__init__()
        self._work = {
            str(file.relative_to(layout.root)): len(positions) * part.play.seconds_per_trial
            for part in plan.parts
            for file, positions in zip(part.shard_files(layout), part.shards, strict=True)
        }
        missing = {file for file in plan.outputs(layout) if not file.exists()}
        self._bar = tqdm(
            total=sum(self._seconds(file.relative_to(layout.root)) for file in missing),
            bar_format="{desc:9} {percentage:3.0f}% |{bar:30}| {elapsed} so far, {remaining} to go",
            disable=None if missing else True,  # None is off unless on a terminal
            leave=False,
            smoothing=0,
        )
        self._running: dict[int, float] = {}
        self.failed_logs: dict[int, list[str]] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        details = vars(record)
        match details.get("event"):
            case LogEvent.JOB_INFO:
                self._running[details["jobid"]] = sum(map(self._seconds, details["output"]))
                self._bar.set_description_str(details["rule_name"])
            case LogEvent.JOB_FINISHED:
                self.failed_logs.pop(details["job_id"], None)  # a retry succeeded
                done = self._running.pop(details["job_id"], 0)
                self._bar.update(min(done, (self._bar.total or 0) - self._bar.n))
            case LogEvent.JOB_ERROR:
                self.failed_logs[details["jobid"]] = details["log"]
        return True

    def close(self) -> None:
        self._bar.close()

    def _seconds(self, output: str | Path) -> float:
        return _JOB_SECONDS + self._work.get(str(output), 0)
