"""The commands' own behaviour."""

import sys

import pytest

from helpers import playout, write
from playout.store.published import Published


def test_a_simulate_job_imports_nothing_heavy(small):
    sources = Published(small / "results").sources
    for played in sources.played.values():
        step = [sys.executable, "-X", "importtime", "-m", "playout.steps.simulate"]
        said = playout("results", sources.plan, played.shards[0].name, cwd=small, command=step)
        imported = {line.rpartition("|")[2].strip() for line in said.splitlines()}
        assert "numpy" in imported
        assert not imported & {"pandas", "scipy", "matplotlib", "pydantic", "snakemake"}


def test_games_lists_parameters_defaults_and_limits(tmp_path):
    said = " ".join(playout("games", cwd=tmp_path).split())
    assert "players a whole number from 1 to 10,000; default 16" in said
    assert "rain_beats_exit true or false; default true" in said
    assert "step_times a list of 2 to 100,000 values" in said


def test_init_never_overwrites(tmp_path):
    write(tmp_path, dice_py="mine")
    assert "already exists" in playout("init", ".", cwd=tmp_path, status=2)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


@pytest.mark.slow
def test_a_dry_run_shows_the_plan_and_plays_nothing(tmp_path):
    said = playout("run", "--set", "trials=1e12", "--", "-n", "--quiet", "rules", cwd=tmp_path)
    assert "shards of up to 10 minutes" in said
    assert not list(tmp_path.glob("results/store/shards"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "none.yaml"], "none.yaml: No such file"),
        (["run", "--set", "trials=1.5"], "--set: trials: must be a whole number"),
        (["run", "--profile", "./none"], "does not exist"),
        (["run", "--", "--no-such-flag"], "unrecognized arguments: --no-such-flag"),
        (["run", "--", "--config", "seed=1"], "use CONFIG, --set and --results"),
        (["run", "--profile", "slurm", "--results", "it's $(x)"], "cannot hand the path"),
        (["run", "--set", "trials=1e12", "--set", "shard_trials=8"], "limit of 50,000 shards"),
        (["audit"], "does not exist"),
        (["clean"], "does not exist"),
    ],
)
def test_bad_input_exits_2(tmp_path, arguments, message):
    assert message in playout(*arguments, cwd=tmp_path, status=2)
