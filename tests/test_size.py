"""Studies that are large or slow. Their time and memory are in the benchmarks."""

import pytest

from helpers import plan_of, write
from playout.errors import InputError


def study(folder, outcome, trials, points=1, more=""):
    game = f"import time\ndef play(rng, trials, *, k=1):\n    {more}\n    return {{'x': {outcome}}}"
    entry = f"{{game: game.py, k: {{from: 1, to: {points}}}}}"
    return write(
        folder, game_py=game, config_yaml=f"seed: 1\ntrials: {trials}\nexperiments: {{it: {entry}}}"
    )


def test_too_many_rows_are_refused_before_any_job(tmp_path):
    with pytest.raises(
        InputError, match=r"about (29|30),\d+,\d+ rows, and the limit is 10,000,000"
    ):
        plan_of(study(tmp_path, "rng.integers(0, 15_000, trials)", 1e5, points=2000))


@pytest.mark.parametrize(
    ("values", "trials"), [(6, 1e5), (10**6, 1e5), (15_000, 1000)], ids=["few", "pooled", "unseen"]
)
def test_values_that_make_few_rows_are_not_refused(tmp_path, values, trials):
    [part] = plan_of(
        study(tmp_path, f"rng.integers(0, {values}, trials)", trials, points=2000)
    ).parts
    assert sum(len(shard.points) for shard in part.played.shards) == 2000
    assert len(part.played.shards) < 200


@pytest.mark.parametrize(("trials", "cores"), [(10**8, 2), (10**6, 64), (20_000, 4)])
def test_a_slow_game_with_no_cost_gets_short_shards_that_fill_the_cores(tmp_path, trials, cores):
    folder = study(tmp_path, "rng.random(trials)", trials, more="time.sleep(0.01 * trials)")
    shards = plan_of(folder, cores=cores).parts[0].played.shards
    assert max(len(shard.positions) for shard in shards) * 0.01 <= 600
    assert len(shards) >= cores
    assert sum(len(shard.positions) for shard in shards) == trials
