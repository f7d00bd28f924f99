"""`playout run`: plan a study, hold its folder, and have Snakemake run the jobs."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from playout import fresh
from playout.errors import InputError, PlayoutError, explain
from playout.exhibits import words
from playout.launch.profiles import executor_arguments, is_local
from playout.store.layout import Layout
from playout.store.lock import lock
from playout.study.document import Document

if TYPE_CHECKING:
    from playout.store.records import Part

_OURS = ("--configfiles", "--directory")


class Ended(NamedTuple):
    summary: str
    has_published: bool  # which a dry run has not
    contradicts: bool
    games: list[Path]  # the study's own


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run(
    document: Document,
    results: Path,
    cores: int | None,
    profile: str | None,
    more: Sequence[str],
    show: Callable[[str, float], None],
) -> Ended:
    flags = {argument.partition("=")[0] for argument in more}
    for flag in sorted(flags):  # Snakemake takes any start of a long flag for all of it
        if flag in ("-C", "-d") or (len(flag) > 3 and any(each.startswith(flag) for each in _OURS)):
            raise InputError(f"{flag} is for plain Snakemake: use CONFIG, --set and --results")
    layout, cores = Layout(results.absolute()), cores or all_cores()
    arguments = [*executor_arguments(profile, cores, layout.root, flags), *more]
    to_fill = cores if is_local(profile, flags) else 1
    with fresh.started("playout.launch.planning:plan_config", document, layout, to_fill) as planned:
        # These take as long to import as the plan takes to make.
        from playout.launch.preparing import read_receipt, what_stands
        from playout.launch.scheduler import execute

        plan = planned()
    try:
        with lock(layout):
            said = execute(plan, layout, arguments, show)
            receipt = read_receipt(layout)
    except InputError:
        raise
    except (PlayoutError, OSError) as error:
        raise PlayoutError(f"{explain(error)}\n{what_stands(layout)}") from error
    games = [each.game.path for each in plan.study.experiments if not each.game.is_built_in]
    if receipt:
        return Ended(receipt.summary(layout), True, bool(receipt.contradictions), games)
    return Ended("\n".join([said, *map(_describe, plan.parts)]), False, False, games)


def _describe(part: "Part") -> str:
    if not (minutes := [shard.seconds / 60 for shard in part.played.shards if shard.seconds]):
        return f"{part.experiment.name}: nothing to play"
    return (
        f"{part.experiment.name}: {words.counted(len(minutes), 'shard')} of up to "
        f"{words.number(max(minutes), 2)} minutes, {words.number(sum(minutes), 2)} in all"
    )
