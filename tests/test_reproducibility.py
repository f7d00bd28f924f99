"""A trial's result depends on the seed, the game, the point and its number, and nothing else."""

import hashlib
import json
import sys
from itertools import islice

import numpy as np
import pytest

from helpers import (
    ROOT,
    SMALL,
    digest_of,
    digests,
    experiment_of,
    manifest,
    plan_of,
    playout,
    published,
    shard_stamps,
    simulator_of,
    study_in,
    study_of,
    tallies_of,
    trials_in_shards,
    write,
)
from playout.sampling.blocks import blocks_over
from playout.sampling.digests import point_digest


def digests_of(text, *changes):
    return {each.name: digest_of(each) for each in study_of(text, *changes).experiments}


def test_the_pinned_results_hold():
    said = playout("audit", "results/pinned.json", cwd=ROOT)
    assert "Played all 111,000,000 trials again: they match every digest" in said


@pytest.mark.slow
def test_the_pinned_results_hold_with_the_vector_units_off():
    def units(**environment):
        asking = (
            "import numpy; print(*numpy.show_config('dicts')['SIMD Extensions'].get('found', []))"
        )
        return playout("-c", asking, cwd=ROOT, command=[sys.executable], **environment).split()

    if not (found := units()):
        pytest.skip("NumPy uses no optional vector unit on this processor")
    off = {"NPY_DISABLE_CPU_FEATURES": " ".join(found)}
    assert units(**off) == []
    assert "match every digest" in playout("audit", "results/pinned.json", cwd=ROOT, **off)


def test_the_pinned_results_are_of_the_default_study():
    pinned = json.loads((ROOT / "results/pinned.json").read_text())
    assert pinned["study"] == study_in(ROOT).as_config()


def test_kernels_keep_their_numbers_away_from_the_defaults():
    said = playout("audit", "tests/pinned_variants.json", cwd=ROOT)
    assert "Played all 18,600,000 trials again: they match every digest" in said


@pytest.mark.parametrize("shard_trials", [8, 777, 10**9])
def test_sharding_changes_nothing(small_run, shard_trials):
    assert digests_of(SMALL, f"shard_trials={shard_trials}") == digests(small_run / "results")


def test_names_order_and_spelling_change_nothing(small_run):
    reworded = """
    experiments:
      z: {prisoners: [4, 2.0, 3], game: prisoners, heads: 0.5, flips: {from: 0.01, to: 1, by: 0.01}}
      y: {game: spider, rain_beats_exit: true, spiders: 2.0}
      x: {game: timed_bridge, follow_time: 30.0, time_limit: 960}
      w: {game: bridge, safe: 0.50, steps: {from: 17, to: 19}}
    trials: 3e3
    seed: 5678
    """
    assert [*digests_of(reworded).values()][::-1] == [*digests(small_run / "results").values()]


def test_an_added_point_moves_no_other():
    few, more = (experiment_of("bridge", trials=500, steps=steps) for steps in ([5, 9], [5, 7, 9]))
    assert [*map(point_digest, tallies_of(few))] == [*map(point_digest, tallies_of(more))][::2]


def test_seeds_and_points_have_streams_of_their_own():
    simulators = [simulator_of("bridge", seed) for seed in (0, 1, 2, 2**32 + 1)]
    simulators += [
        simulator_of("bridge", safe=0.5, players=17),
        simulator_of("timed_bridge", time_limit=1e9),
    ]
    runs = [range(start, stop) for _, start, stop in blocks_over(range(64, 4096), 4096)]
    blocks = [each.outcomes(run)["survivors"] for each in simulators for run in runs]
    shapes = {(block - block.min())[:64].tobytes() for block in blocks}
    assert len(shapes) == len(blocks)


@pytest.mark.slow
def test_files_are_the_same_whatever_the_folder_zone_locale_or_cores(small_run, tmp_path):
    folder = write(tmp_path / 'it\'s {a} "café" $HOME', config_yaml=SMALL)
    (folder / "matplotlibrc").write_text("font.size: 30\nsavefig.bbox: tight\n")
    environment = {"TZ": "Asia/Kathmandu", "LC_ALL": "C", "PYTHONHASHSEED": "7"}
    rc = str(folder / "matplotlibrc")
    playout("run", "--cores", 1, "--results", "o ut", cwd=folder, MATPLOTLIBRC=rc, **environment)
    assert published(folder / "o ut") == published(small_run / "results")


@pytest.mark.slow
def test_plain_snakemake_gives_the_same_files(small_run, tmp_path):
    snakemake = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile"]
    write(tmp_path, study_yaml=SMALL.replace("5678", "1"), config_yaml="not: read")
    arguments = ["--cores", "all", "--configfile", "study.yaml", "--config", "seed=5678"]
    assert "simulate" in playout(*arguments, "-n", cwd=tmp_path, command=snakemake)
    assert "digraph" in playout(*arguments, "--dag", cwd=tmp_path, command=snakemake)
    assert not (tmp_path / "results").exists()
    assert "Report: " in playout(*arguments, cwd=tmp_path, command=snakemake)
    assert published(tmp_path / "results") == published(small_run / "results")
    said = playout("--cores", 1, cwd=tmp_path, command=snakemake, status=2)
    assert "line 1: not: unknown key" in said


def test_more_trials_play_only_the_new_ones(dice):
    before = shard_stamps(dice / "results")
    playout("run", "--set", "trials=6000", cwd=dice)
    after = shard_stamps(dice / "results")
    assert before.items() <= after.items()
    assert trials_in_shards(after.keys() - before) == 2000
    [fresh] = study_in(dice, "trials=6000", "shard_trials=1e9").experiments
    assert digests(dice / "results") == {"dice": digest_of(fresh)}


def test_a_trillion_trials_are_a_few_thousand_jobs_of_minutes():
    plan = plan_of(ROOT, "trials=1e12", "experiments.spider.trials=1e12", cores=1)
    minutes = [seconds / 60 for seconds in plan.seconds().values() if seconds]
    assert len(minutes) < 4000
    assert np.median(minutes) > 2
    assert max(minutes) <= 10


def test_a_stranger_can_recompute_bridge_trials_from_the_docs():
    """docs/reproducibility.md, in plain integers and with nothing of playout's or NumPy's."""
    seed, block, length, steps = 5678, 4, 64, 19  # trials 65 to 128
    key = hashlib.sha256(b'["bridge",{"steps":19}]').digest()
    entropy = seed.to_bytes(16, "little") + key + block.to_bytes(8, "little")
    words = pcg64_dxsm(
        seed_sequence([int.from_bytes(entropy[n : n + 4], "little") for n in range(0, 56, 4)])
    )
    held = [0] * length
    for done in range(0, steps, 8):
        row = b"".join(word.to_bytes(8, "little") for word in islice(words, length // 8))
        held = [
            h + (byte % 2 ** min(8, steps - done)).bit_count()
            for h, byte in zip(held, row, strict=True)
        ]
    played = simulator_of("bridge", seed, steps=steps).outcomes(range(64, 128))
    assert played["survivors"].tolist() == [max(16 - (steps - each), 0) for each in held]


def seed_sequence(entropy):
    def hasher(constant, multiplier):
        def hashed(value):
            nonlocal constant
            value ^= constant
            constant = constant * multiplier % 2**32
            value = value * constant % 2**32
            return value ^ value >> 16

        return hashed

    def mix(x, y):
        value = (0xCA01F9DD * x - 0x4973F715 * y) % 2**32
        return value ^ value >> 16

    hashed, final = hasher(0x43B0D7E5, 0x931E8875), hasher(0x8B51F9DD, 0x58F38DED)
    pool = [hashed(word) for word in entropy[:4]]
    for source in range(4):
        pool = [p if at == source else mix(p, hashed(pool[source])) for at, p in enumerate(pool)]
    for word in entropy[4:]:
        pool = [mix(p, hashed(word)) for p in pool]
    halves = [final(p) for p in pool * 2]
    return [halves[n] | halves[n + 1] << 32 for n in range(0, 8, 2)]


def pcg64_dxsm(words):
    increment = (words[2] << 65 | words[3] << 1 | 1) % 2**128
    start = increment + (words[0] << 64 | words[1])
    state = (start * 0x2360ED051FC65DA44385DF649FCCF645 + increment) % 2**128
    while True:
        high, low = divmod(state, 2**64)
        high = (high ^ high >> 32) * 0xDA942042E4DD58B5 % 2**64
        yield (high ^ high >> 48) * (low | 1) % 2**64
        state = (state * 0xDA942042E4DD58B5 + increment) % 2**128


def test_digests_follow_the_documented_serialisation(small_run):
    record = manifest(small_run / "results")["experiments"]["bridge"]
    survivors = simulator_of("bridge", 5678).outcomes(range(3000))["survivors"].astype(int)
    values, counts = (each.tolist() for each in np.unique(survivors, return_counts=True))
    text = (
        f'{{"survivors":{{"counts":{counts},"kind":"whole",'
        f'"squares":"{(survivors**2).sum()}","total":"{survivors.sum()}","values":{values}}}}}'
    )
    assert (
        hashlib.sha256(text.replace(" ", "").encode()).hexdigest() == record["points"][1]["digest"]
    )
    joined = "".join(point["digest"] for point in record["points"])
    assert hashlib.sha256(joined.encode()).hexdigest() == record["digest"]
