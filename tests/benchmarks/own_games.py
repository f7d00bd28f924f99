"""A user's `play` through `playout run` on one core, beside the same draws in bare NumPy."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from commands import fresh, row, timed

SECONDS = 50  # that NumPy needs for each case's trials

# The outcomes, and how many times as long as NumPy a run may take.
CASES = {
    "one normal outcome": ("{'x': rng.normal(0, 1, trials)}", 2.5),
    "five": ("{name: rng.normal(0, 1, trials) for name in 'abcde'}", 2.5),
    "whole numbers under a million": ("{'x': rng.integers(0, 10**6, trials)}", 5),
    "whole numbers from −50 to 50": ("{'x': rng.integers(-50, 51, trials)}", 1.5),
    "a boolean": ("{'x': rng.random(trials) < 0.5}", 1.5),
}


def numpy_seconds(source):
    """For a trial's draws with their mean and variance, in batches of the size that suits it."""
    exec(source, game := {})
    rng, rates = np.random.Generator(np.random.PCG64DXSM(1)), []
    np.empty(30 << 20, np.uint8)  # keeps freed memory mapped, as playout does
    for size in 1 << 16, 1 << 18, 1 << 20:
        started, trials = time.perf_counter(), 0
        while time.perf_counter() < started + 1:
            for values in game["play"](rng, size).values():
                values.mean(), values.var()
            trials += size
        rates.append((time.perf_counter() - started) / trials)
    return min(rates)


def speed(scratch):
    for work, (outcomes, target) in CASES.items():
        if sys.argv[2:] and not any(word in work for word in sys.argv[2:]):
            continue
        source = f"def play(rng, trials):\n    return {outcomes}\n"
        before = numpy_seconds(source)
        trials = int(float(f"{SECONDS / before:.0e}"))
        folder = fresh(scratch, f"seed: 1\nexperiments: {{it: {{game: it.py, trials: {trials}}}}}")
        (folder / "it.py").write_text(source)
        ours = timed("run", "--cores", 1, cwd=folder)[0] / trials
        peer = (before + numpy_seconds(source)) / 2
        took = f"{ours * 1e9:.1f} ns against {peer * 1e9:.1f}: {ours / peer:.2f} times"
        row(f"{work}, {trials:.0e} trials", took, f"{target} times")


def size(scratch):
    real = "{it: {game: it.py, trials: 1e5, mu: {from: 1, to: 2000}}}"
    many = "{prisoners: {trials: 1e4, heads: {from: 0.0001, to: 1, by: 0.0001}}}"
    for work, entry in ("2,000 points of a real outcome", real), ("10,000 prisoners points", many):
        folder = fresh(scratch, f"seed: 1\nexperiments: {entry}")
        source = "def play(rng, trials, *, mu=0.0): return {'x': rng.normal(mu, 1, trials)}"
        (folder / "it.py").write_text(source)
        seconds, megabytes = timed("run", cwd=folder)
        disk = sum(file.stat().st_size for file in folder.rglob("*")) / 1e6
        row(work, f"{megabytes:.0f} MB a process; {disk:.0f} MB on disk; {seconds:.0f} s", "400 MB")


if __name__ == "__main__":
    print("\n| work | measured | target |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        for part in speed, size:
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(Path(folder))
