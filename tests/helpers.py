"""What the tests share: studies from text, played in this process or through the command."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import textwrap
import time
from pathlib import Path

import yaml

from playout.games.answers import declared_error, quantities_and_answers
from playout.stats.agreement import Agreement, threshold
from playout.stats.estimates import estimate
from playout.store import sealed
from playout.store.shards import add_up, experiment_digest, point_digest
from playout.study.config import resolve
from playout.study.document import Document
from playout.study.shards import shards_of

ROOT = Path(__file__).parents[1]
PLAYOUT = [sys.executable, "-P", "-m", "playout"]

SMALL = """
seed: 5678
trials: 3000
shard_trials: 1000
experiments:
  bridge: {steps: [17, 18, 19]}
  timed_bridge: {follow_time: 30}
  spider: {spiders: 2}
  prisoners: {prisoners: [2, 3, 4]}
"""

DICE = """
def play(rng, trials, *, rolls: int = 4, sides: int = 6):
    return {"saw_six": (rng.integers(1, sides + 1, (trials, rolls)) == 6).any(axis=1)}

BLOCK_TRIALS = 1024
"""
DICE_STUDY = "seed: 1\ntrials: 4000\nshard_trials: 1024\nexperiments: {dice: {game: dice.py}}\n"


def write(folder, **files):
    """Write files, named with `_` for their last dot, and return the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / ".".join(name.rsplit("_", 1))).write_text(textwrap.dedent(text), encoding="utf-8")
    return folder


def study_in(folder, *changes):
    document = Document.read(folder / "config.yaml")
    for change in changes:
        document.override(change)
    return resolve(document)


def study_of(text, *changes):
    with tempfile.TemporaryDirectory() as folder:
        return study_in(write(Path(folder), config_yaml=text), *changes)


def experiment_of(game, seed=1, trials=1, **parameters):
    entry = {"game": str(game), **parameters}
    config = {"seed": seed, "trials": trials, "experiments": {"it": entry}}
    return study_of(yaml.safe_dump(config)).experiments[0]


def player_of(game, seed=1, **parameters):
    experiment = experiment_of(game, seed, **parameters)
    return experiment.players(experiment.fit())[0]


def totals_of(experiment):
    fits = experiment.fit()
    shards = (experiment.play(fits, positions) for positions in shards_of(experiment))
    return add_up(shards, experiment.players(fits))


def digest_of(experiment):
    return experiment_digest(map(point_digest, totals_of(experiment)))


def rows_of(player, trials, judged_by=None):
    """A point's rows, and whether any contradicts its exact answer."""
    judge = judged_by or player
    tallies = player.tally(range(trials))
    own, answers = quantities_and_answers(judge, tallies)
    rows = estimate(tallies, own, answers)
    agreement = Agreement()
    agreement.add(0, rows, trials, len(answers), declared_error(judge))
    return rows, any(check.tail < threshold(agreement.family) for check in agreement.worst)


def playout(*arguments, cwd, status=0, command=PLAYOUT, **environment):
    """Run the command, and return all that it said."""
    done = subprocess.run(
        [*command, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    assert done.returncode == status, done.stdout
    assert "Traceback" not in done.stdout, done.stdout
    return done.stdout


def start(folder, *arguments, **environment):
    return subprocess.Popen(
        [*PLAYOUT, "run", *arguments],
        cwd=folder,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def manifest(results):
    return json.loads((results / "manifest.json").read_text(encoding="utf-8"))


def digests(results):
    return {name: each["digest"] for name, each in manifest(results)["experiments"].items()}


def published(results):
    files = [*results.glob("*.*"), *results.glob("tables/*"), *results.glob("figures/*/*")]
    return {str(file.relative_to(results)): file.read_bytes() for file in files if file.is_file()}


def shard_files(results):
    return sorted(results.glob("store/shards/*/*.json"))


def shard_stamps(results):
    """Changes for any shard that is written again."""
    return {file: (file.stat().st_ino, file.stat().st_mtime_ns) for file in shard_files(results)}


def copy_of(folder, target):
    return Path(shutil.copytree(folder, target / folder.name))


def forge_shard(file):
    """Move one trial from one value to another, and make the checksum match."""
    points = sealed.read(file)
    counts = next(iter(points[0].values()))["counts"]
    counts[counts.index(max(counts))] -= 1
    counts[counts.index(min(counts))] += 1
    sealed.write(file, points)
