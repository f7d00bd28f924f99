"""Snakemake, run in this process so that killing playout leaves no scheduler behind.

This leans on Snakemake's argument parser and its logger, so pyproject.toml bounds its version.
"""

import io
import logging
import os
import shutil
import signal
import sys
from collections.abc import Callable
from contextlib import chdir, redirect_stderr
from pathlib import Path
from types import FrameType

import snakemake.cli
import snakemake.logging
from snakemake_interface_logger_plugins.common import LogEvent

from playout import fresh
from playout.bundle import bundled
from playout.errors import InputError, PlayoutError
from playout.launch.dag import FROZEN
from playout.launch.notices import passing_on_notices
from playout.launch.preparing import discard_damaged, get_ready
from playout.store.layout import Layout
from playout.store.records import Plan

_JOB_SECONDS = 0.5
_LAST_LINES, _MOST_CAUSES = 20, 3
_FULL = 1 << 20  # bytes free

Show = Callable[[str, float], None]
"""Is told the rule that has started, and the share of the work that is done."""


def execute(plan: Plan, layout: Layout, more: list[str], show: Show) -> str:
    """Run a plan's jobs, and return what Snakemake said. Call this with the folder's lock held."""
    discard_damaged(plan, layout)
    get_ready(plan, layout)
    os.environ |= fresh.environment()
    arguments = [
        *("--snakefile", str(bundled("Snakefile")), "--directory", str(layout.root)),
        *("--config", f"{FROZEN}={plan.name}.bin"),
        # The lock, the names of work and whole writes stand in for Snakemake's own bookkeeping.
        *("--rerun-triggers", "mtime", "--workflow-profile", "none"),
        *("--nolock", "--ignore-incomplete", "--drop-metadata"),
        *more,
    ]
    with passing_on_notices(layout, (jobs := _Jobs(plan, layout, show)).logs):
        status, said = _snakemake(arguments, jobs)
    if status == 2:
        raise InputError(f"Snakemake refused its arguments: {said.splitlines()[-1]}")
    if status:
        raise PlayoutError("\n".join(_causes(layout, jobs) or [_last_lines(said)]))
    return said


class _Jobs(logging.Filter):
    """Follows Snakemake's log."""

    def __init__(self, plan: Plan, layout: Layout, show: Show) -> None:
        super().__init__()
        playing = {layout.stored("shards", name): each for name, each in plan.seconds().items()}
        self._seconds = {
            str(file.relative_to(layout.root)): _JOB_SECONDS + playing.get(file, 0)
            for file in plan.outputs(layout)
            if not file.exists()
        }
        self._show, self._rule, self._done, self._total = show, "", 0.0, sum(self._seconds.values())
        self._running: dict[int, float] = {}
        self.logs: dict[int, list[str]] = {}  # of the jobs that have not finished
        self.failed_logs: dict[int, list[str]] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        details = vars(record)
        match details.get("event"):
            case LogEvent.JOB_INFO:
                outputs = map(str, details["output"])
                self._running[details["jobid"]] = sum(
                    self._seconds.get(each, 0) for each in outputs
                )
                self._rule, self.logs[details["jobid"]] = details["rule_name"], details["log"]
            case LogEvent.JOB_FINISHED:
                self.failed_logs.pop(details["job_id"], None)  # a retry succeeded
                self.logs.pop(details["job_id"], None)
                self._done += self._running.pop(details["job_id"], 0)
            case LogEvent.JOB_ERROR:
                self.failed_logs[details["jobid"]] = details["log"]
        if self._rule and self._total:
            self._show(self._rule, self._done / self._total)
        return True


def _snakemake(arguments: list[str], jobs: _Jobs) -> tuple[int, str]:
    """Returns the exit status, and what Snakemake said on standard error."""
    interrupted = []

    def interrupt(number: int, frame: FrameType | None) -> None:
        interrupted.append(number)  # Snakemake will stop its jobs, and swallow the exception
        raise KeyboardInterrupt

    said = io.StringIO()
    usual = signal.signal(signal.SIGINT, interrupt)
    snakemake.logging.logger.addFilter(jobs)
    try:
        with redirect_stderr(said), chdir(Path.cwd()):
            status = _main(arguments)
    finally:
        signal.signal(signal.SIGINT, usual)
    if interrupted:
        raise KeyboardInterrupt
    return status, said.getvalue()


def _main(arguments: list[str]) -> int:
    """Snakemake's own `main`, less its default limit on the rate of jobs.

    No argument turns that limit off, and it adds a timer for every job that then ticks for ever.
    """
    try:
        parser, parsed = snakemake.cli.parse_args(arguments)
        if vars(parsed.max_jobs_per_timespan) == {"max_jobs": 100, "timespan": 1}:
            parsed.max_jobs_per_timespan = None
        return 0 if snakemake.cli.args_to_api(parsed, parser) else 1
    except SystemExit as end:
        return int(end.code or 0)
    except Exception as error:
        print(error, file=sys.stderr)
        return 1


def _causes(layout: Layout, jobs: _Jobs) -> list[str]:
    """Each failed job's own error."""
    if shutil.disk_usage(layout.root).free < _FULL:
        return [f"the disk that holds {layout.root} is full"]
    errors: dict[str, str] = {}
    for logs in (
        jobs.failed_logs or jobs.logs
    ).values():  # the job's own, then any of its executor's
        rule, files = Path(logs[0]).parts[1], (layout.root / log for log in logs)
        if file := next((each for each in files if each.is_file() and each.stat().st_size), None):
            text = _last_lines(file.read_text(errors="replace"))
            errors.setdefault(text, f"{rule} failed ({file}):\n{text}")
    return list(errors.values())[:_MOST_CAUSES]


def _last_lines(text: str) -> str:
    return "\n".join(text.strip().splitlines()[-_LAST_LINES:])
