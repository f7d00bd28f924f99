"""The commands as a user runs them: their time, their memory, and how both grow."""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))
from helpers import ROOT, study_in, write

COMMAND = Path(sys.executable).with_name("playout")
CORES = 2
FOLDERS = itertools.count()


def timed(*arguments, cwd):
    """Seconds, and the peak megabytes of the largest process."""
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([COMMAND, *map(str, arguments)], cwd=cwd, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"playout {arguments} failed"
    return time.perf_counter() - started, usage.ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def best(*arguments, cwd):
    return min(timed(*arguments, cwd=cwd)[0] for _ in range(3))


def fresh(scratch, config=None):
    return write(
        scratch / str(next(FOLDERS)), config_yaml=config or (ROOT / "config.yaml").read_text()
    )


def run(folder, *changes):
    return timed("run", "--cores", CORES, *(f"--set={each}" for each in changes), cwd=folder)


def row(work, measured, target):
    print(f"| {work} | {measured} | {target} |", flush=True)


def everyday(scratch):
    folders = [fresh(scratch) for _ in range(3)]
    seconds, megabytes = min(map(run, folders))
    row("the default study from nothing", f"{seconds:.1f} s", "14 s")
    row("its largest process", f"{megabytes:.0f} MB", "400 MB")
    for work, arguments, target in [
        ("nothing to do", ["run"], "2.5 s"),
        ("`--help`", ["--help"], "0.3 s"),
        ("a replay of trial 1", ["replay", "bridge", 1], "1 s"),
        ("a replay of trial 1e11", ["replay", "timed_bridge", "1e11"], "1 s"),
        ("an audit of the folder", ["audit"], ""),
        ("a dry run of 1e12 trials", ["run", "--set", "trials=1e12", "--", "-n"], "seconds"),
    ]:
        row(work, f"{best(*arguments, cwd=folders[0]):.2f} s", target)


def kernel_seconds(folder, *changes):
    """What one core would need for the study's trials alone, scaled up from a few blocks."""
    total = 0
    for experiment in study_in(folder, *changes).experiments:
        block = experiment.game.block_trials
        sample = range(block, block * (1 + max(experiment.trials // block // 10, 1)))
        started = time.perf_counter()
        for simulator in experiment.simulators():
            simulator.play(sample)
        total += (time.perf_counter() - started) * experiment.trials / len(sample)
    return total


def long_runs(scratch):
    more = ["trials=1e8", "experiments.spider.trials=1e9"]
    one = "seed: 1\nexperiments: {spider: {trials: 2.5e10}}"
    for work, folder, changes in [
        ("100 times the trials", fresh(scratch), more),
        ("2.5e10 spiders", fresh(scratch, one), []),
    ]:
        seconds, megabytes = run(folder, *changes)
        share = kernel_seconds(folder, *changes) / CORES / seconds
        row(work, f"{seconds:.0f} s, at {share:.0%} of the kernels' rate", "90%")
        row("its largest process", f"{megabytes:.0f} MB", "400 MB")


def growth(scratch):
    studies = {
        "points": (1000, lambda n: f"bridge: {{safe: {{from: {1 / n}, to: 1, by: {1 / n}}}}}"),
        "shards": (50, lambda n: f"timed_bridge: {{trials: {n << 16}, shard_trials: {1 << 16}}}"),
        "experiments": (
            3,
            lambda n: ", ".join(f"e{k}: {{game: spider, spout: {k}}}" for k in range(n)),
        ),
    }
    for kind, (few, entries) in studies.items():
        took = []
        for count in few, 10 * few:
            folder = fresh(scratch, f"seed: 1\ntrials: 1e4\nexperiments: {{{entries(count)}}}")
            took.append(run(folder)[0] + timed("audit", cwd=folder)[0])
        measured = f"{took[0]:.0f} s, then {took[1]:.0f} s: {took[1] / took[0]:.1f} times"
        row(f"run and audit {few:,} {kind}, then {10 * few:,}", measured, "10 times")


if __name__ == "__main__":
    print("\n| work | measured | target |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        for part in everyday, long_runs, growth:
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(Path(folder))
