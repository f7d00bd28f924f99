"""`playout run`: Snakemake, with a lock, resuming, a progress bar and plain errors.

Snakemake runs in this process, so that killing playout leaves no scheduler behind.
"""

import io
import shutil
import signal
import sys
from contextlib import chdir, closing, redirect_stderr
from pathlib import Path
from types import FrameType

import snakemake.cli
import snakemake.logging

from playout.bundle import bundled
from playout.errors import InputError, PlayoutError, explain
from playout.exhibits import words
from playout.launch.dag import FROZEN
from playout.launch.preparing import discard_damaged, get_ready, summary_file, what_stands
from playout.launch.profiles import executor_arguments
from playout.launch.progress import Progress
from playout.store.layout import Layout
from playout.store.lock import lock
from playout.store.plan import Plan

_OURS = ("--configfiles", "--directory")
_LAST_LINES = 20
_FULL = 1 << 20  # bytes free


def run(plan: Plan, results: Path, cores: int, profile: str | None, more: list[str]) -> None:
    flags = {argument.partition("=")[0] for argument in more}
    for flag in sorted(flags):  # Snakemake takes any start of a long flag for all of it
        if flag in ("-C", "-d") or (len(flag) > 3 and any(each.startswith(flag) for each in _OURS)):
            raise InputError(f"{flag} is for plain Snakemake: use CONFIG, --set and --results")
    layout = Layout(results.absolute())
    arguments = [
        *("--snakefile", str(bundled("Snakefile")), "--directory", str(layout.root)),
        *("--config", f"{FROZEN}={layout.plan(plan.fingerprint).name}"),
        *executor_arguments(profile, cores, layout.root, flags),
        # The lock, fingerprints and whole writes stand in for Snakemake's own bookkeeping.
        *("--rerun-triggers", "mtime", "--workflow-profile", "none"),
        *("--nolock", "--ignore-incomplete", "--drop-metadata"),
        *more,
    ]
    try:
        with lock(layout):
            discard_damaged(plan, layout)
            get_ready(plan, layout)
            with closing(Progress(plan, layout)) as progress:
                status, said = _snakemake(arguments, progress)
    except OSError as error:
        raise _failure([explain(error)], plan, layout) from error
    summary = summary_file(layout, plan.fingerprint)
    if status == 2:
        raise InputError(f"Snakemake refused its arguments: {said.splitlines()[-1]}")
    if status:
        raise _failure(_causes(layout, progress, said), plan, layout)
    if summary.exists():
        print(summary.read_text(), end="")
    else:  # a dry run, or another that only informs
        print(said, *_describe(plan), sep="\n", file=sys.stderr)


def _snakemake(arguments: list[str], progress: Progress) -> tuple[int, str]:
    """Returns the exit status, and what Snakemake said on standard error."""
    interrupted = []

    def interrupt(number: int, frame: FrameType | None) -> None:
        interrupted.append(number)  # Snakemake will stop its jobs, and swallow the exception
        raise KeyboardInterrupt

    said = io.StringIO()
    usual = signal.signal(signal.SIGINT, interrupt)
    snakemake.logging.logger.addFilter(progress)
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


def _failure(causes: list[str], plan: Plan, layout: Layout) -> PlayoutError:
    return PlayoutError("\n".join([*causes, what_stands(layout, plan.fingerprint)]).strip())


def _causes(layout: Layout, progress: Progress, said: str) -> list[str]:
    """Each failed job's own error, or failing that Snakemake's."""
    if shutil.disk_usage(layout.root).free < _FULL:
        return [f"the disk that holds {layout.root} is full"]
    errors: dict[str, str] = {}
    for logs in progress.failed_logs.values():  # the job's own, then any of its executor's
        rule, files = Path(logs[0]).parts[1], (layout.root / log for log in logs)
        if file := next((each for each in files if each.is_file() and each.stat().st_size), None):
            heading = "" if rule == "publish" else f"{rule} failed ({file}):\n"
            errors.setdefault(_last_lines(file.read_text(errors="replace")), heading)
    return [heading + error for error, heading in errors.items()] or [_last_lines(said)]


def _last_lines(text: str) -> str:
    return "\n".join(text.strip().splitlines()[-_LAST_LINES:])


def _describe(plan: Plan) -> list[str]:
    lines = []
    for part in plan.parts:
        minutes = [len(positions) * part.play.seconds_per_trial / 60 for positions in part.shards]
        lines.append(
            f"{part.experiment.name}: {words.counted(len(minutes), 'shard')} of up to "
            f"{words.number(max(minutes), 2)} minutes, {words.number(sum(minutes), 2)} in all"
        )
    return lines
