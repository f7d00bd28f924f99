"""What cannot be recomputed, or is not independent, is not published."""

import json

import numpy as np
import pytest

from helpers import digests, experiment_of, playout, published, simulator_of, write
from playout.errors import InputError
from playout.stats.independence import shares_a_draw
from playout.study.rehearsal import rehearse

STUDY = "seed: 1\ntrials: 1e4\nexperiments: {it: {game: game.py}}"


def game(folder, body, top=""):
    lines = "".join(f"    {line}\n" for line in body.splitlines())
    source = f"import random, sys, time\nimport numpy as np\n{top}\ndef play(rng, trials):\n{lines}"
    return write(folder, game_py=source, config_yaml=STUDY) / "game.py"


@pytest.mark.slow
def test_the_order_of_a_set_is_the_same_in_every_run_replay_and_audit(tmp_path):
    body = "return {'x': np.array([len(card) for card in DECK])[rng.integers(0, 9, trials) % 7]}"
    game(tmp_path, body, "DECK = list({'a' * n for n in range(1, 8)})")
    trials = []
    for seed in "12":
        playout("run", "--results", seed, cwd=tmp_path, PYTHONHASHSEED=seed)
        replay = ["replay", "it", 3, "--results", seed, "--game", "game.py", "--json"]
        trials.append(json.loads(playout(*replay, cwd=tmp_path, PYTHONHASHSEED=seed + "0")))
    assert digests(tmp_path / "1") == digests(tmp_path / "2")
    assert trials[0] == trials[1]
    said = playout("audit", "1", "--game", "game.py", cwd=tmp_path, PYTHONHASHSEED="random")
    assert said.endswith("No difference found.\n")


RARELY = "return {'x': [%s if draw < 1 / 2000 else 0 for draw in rng.random(trials)]}"


@pytest.mark.parametrize(
    ("top", "body", "message"),
    [
        (
            "DECK = [1, 2]\nrandom.shuffle(DECK)",
            "return {'x': rng.choice(DECK, trials)}",
            "draws from `random` as it is imported",
        ),
        ("PRIZE = np.random.rand()", RARELY % "PRIZE", "draws from `np.random` as it is imported"),
        ("OWN = np.random.default_rng()", RARELY % "OWN.random()", "the value OWN differs"),
        ("PRIZE = time.time_ns()", RARELY % "PRIZE", "the value PRIZE differs"),
        ("", RARELY % "random.random()", "draws from the `random` module"),
        ("random.seed(1)", RARELY % "random.random()", "draws from the `random` module"),
        ("", "random.seed(int(rng.integers(99)))\n" + RARELY % "np.random.rand()", "`np.random`"),
        (
            "",
            "np.random.seed(1)\nreturn {'x': np.random.rand(trials) + rng.random(trials)}",
            "draws from the `np.random` module",
        ),
        ("", RARELY % "np.random.default_rng().random()", "different outcomes"),
        (
            "",
            "x = rng.random(trials)\n"
            "return {'x': x + (x.min() < 1e-5 and np.random.default_rng().random())}",
            "makes a generator with no seed",
        ),
        ("OWN = random.Random(1)", RARELY % "OWN.random()", "as it does in `OWN`"),
        (
            "FIRST = []",
            "FIRST or FIRST.append(rng.normal())\nreturn {'x': FIRST[0] + rng.random(trials)}",
            "as it does in `FIRST`",
        ),
        (
            "CALLS = [0]",
            "CALLS[0] += 1\nreturn {'x': rng.random(trials) + CALLS[0] / 1e6}",
            "as it does in `CALLS`",
        ),
        ("", "return {'x': rng.normal(0, 0.3) + rng.normal(0, 1, trials)}", "not independent"),
        ("", "return {'x': rng.normal(0, 1 + rng.random(), trials)}", "not independent"),
        ("", "return {'x': rng.random(trials) < rng.uniform(0.01, 0.03)}", "not independent"),
        ("", "return {'x': rng.normal(0, 1, trials).cumsum()}", "not independent"),
    ],
)
def test_what_is_refused(tmp_path, top, body, message):
    with pytest.raises(InputError, match=message):
        rehearse(experiment := experiment_of(game(tmp_path, body, top), trials=10**6))
        experiment.simulator(0).play(range(10**6))


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("", "random.seed(int(rng.integers(2**62)))\n" + RARELY % "random.random()"),
        ("", "np.random.seed(rng.integers(2**32))\nreturn {'x': np.random.rand(trials)}"),
        (
            "random.seed(1)\nDECK = random.sample(range(9), 9)",
            "return {'x': rng.choice(DECK, trials)}",
        ),
        ("", "random.seed(1)\nreturn {'x': rng.choice(random.sample(range(9), 3), trials)}"),
        ("import copy", "np.random.default_rng()\nreturn {'x': copy.copy(rng).random(trials)}"),
        ("", "return {'x': rng.spawn(1)[0].random(trials)}"),
        ("ROOM = np.zeros(4096)", "return {'x': rng.random(out=ROOM[:trials])}"),
    ],
)
def test_what_is_allowed(tmp_path, top, body):
    assert rehearse(experiment_of(game(tmp_path, body, top), trials=10_000))[0] > 0


# Each of these behaves until the jobs begin, so no rehearsal can be what stops it.
IN_A_JOB = "IS_JOB = lambda: 'steps' in sys.argv[0]\nKEPT = []"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "return {'x': np.full(trials, rng.random()) if IS_JOB() else rng.random(trials)}",
            "not independent in `x`",
        ),
        (
            "return {'x': rng.random(trials) + (IS_JOB() and random.random() > 2)}",
            "`random` module",
        ),
        (
            "x = rng.random(trials)\nIS_JOB() and not KEPT and KEPT.append(rng.random())\n"
            "return {'x': x + sum(KEPT)}",
            "different outcomes",
        ),
    ],
)
@pytest.mark.slow
def test_the_trials_themselves_are_checked_too(tmp_path, body, message):
    game(tmp_path, body, IN_A_JOB)
    assert message in playout("run", cwd=tmp_path, status=1)
    assert not published(tmp_path / "results")


@pytest.mark.parametrize(
    "draw",
    [
        "rng.normal(1e9, 1e-6, trials)",
        "rng.standard_cauchy(trials) ** 3",
        "rng.random(trials) < 1e-4",
        "rng.random(trials) < 0.5",
        "rng.poisson(0.3, trials)",
        "np.maximum(rng.normal(0, 1, trials), 0)",
        "1 + rng.normal(0, np.where(rng.random(trials) < 0.9, 1e-9, 1))",
    ],
)
def test_independent_trials_raise_alarms_no_more_often_than_stated(tmp_path, monkeypatch, draw):
    monkeypatch.setattr("playout.stats.independence.FALSE_ALARM", 0.01)
    usual, alarms = simulator_of(game(tmp_path, f"return {{'x': {draw}}}")), []
    for seed in range(200):
        played = type(usual)(usual.game, seed, {}, {}).play(range([100, 30_000][seed % 2]))
        alarms.append(shares_a_draw("x", played.tallies["x"], played.marks))
    assert np.sum(alarms) <= 7  # which a rate of 1% passes once in a thousand times
