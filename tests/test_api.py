"""playout from Python."""

import importlib
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from jupyter_client.manager import start_new_kernel

import playout
from helpers import DICE, digests, published, wait_for, write


@pytest.fixture(scope="module")
def study(small_run):
    return playout.load(small_run / "results")


def test_load_gives_each_table_as_its_csv(study, small_run):
    assert (list(study), study.seed) == (["bridge", "timed_bridge", "spider", "prisoners"], 5678)
    for name, results in study.items():
        table = pd.read_csv(small_run / f"results/tables/{name}.csv")
        pd.testing.assert_frame_equal(results.table, table, check_dtype=False, rtol=1e-14, atol=0)
    assert study["bridge"]["steps"] == 18
    assert study["timed_bridge"]["sdlog"] == pytest.approx(0.8824273)


def test_simulate_gives_the_numbers_of_a_run(study, dice_run):
    made = playout.simulate("bridge", trials=3e3, seed=5678, steps=range(17, 20))
    pd.testing.assert_frame_equal(made.table, study["bridge"].table)
    dice = playout.load(dice_run / "results")["dice"]
    pd.testing.assert_frame_equal(
        playout.simulate(dice_run / "dice.py", trials=4000).table, dice.table
    )


@pytest.mark.parametrize("source", ["store", "no store", "simulate"])
def test_outcomes_and_tallies_are_those_of_the_point(small, source):
    if source == "no store":
        shutil.rmtree(small / "results/store")
    results = playout.load(small / "results")["bridge"]
    if source == "simulate":
        results = playout.simulate("bridge", trials=3000, seed=5678, steps=np.arange(17, 20))
    for steps in 17, 18, 19:
        survivors = results.outcomes(range(1, 3001), steps=steps)["survivors"]
        there = results.moved(steps=steps)
        assert survivors.mean() == there.get("mean_survivors").estimate
        assert survivors.sum() == there.tallies["survivors"].total
    assert (survivors - 20).min() < 0
    picked = results.outcomes([2999, 5, 5, 10**11], steps=19)["survivors"]
    assert picked[:3].tolist() == survivors[[2999, 5, 5]].tolist()


@pytest.mark.slow
def test_load_runs_no_game_and_outcomes_need_it_handed_over(dice):
    write(dice, dice_py=f"import os\nos.makedirs('ran', exist_ok=True)\n{DICE}")
    playout.run(dice / "config.yaml", dice / "results")
    (dice / "ran").rmdir()
    results = playout.load(dice / "results", games=[dice / "dice.py"])["dice"]
    assert results.tallies["saw_six"].total == 4000 * results.get("mean_saw_six").estimate
    assert "<img" in results._repr_html_()
    with pytest.raises(playout.InputError, match=r"games=\["):
        playout.load(dice / "results")["dice"].outcomes(1)
    assert not (dice / "ran").exists()
    assert results.outcomes(range(1, 4001))["saw_six"].sum() == results.tallies["saw_six"].total
    write(dice, dice_py=DICE.replace("== 6", "== 5"))
    with pytest.raises(playout.InputError, match="its hash differs"):
        results.outcomes(1)


@pytest.mark.slow
def test_run_takes_a_dict_and_loaded_results_outlast_a_later_run(dice_run, tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, dice_py=DICE))
    config = {"seed": 1, "trials": 4e3, "shard_trials": 1024}
    config["experiments"] = {"dice": {"game": Path("dice.py")}}
    first = playout.run(config)["dice"]
    assert published(tmp_path / "results") == published(dice_run / "results")
    second = playout.run(config | {"seed": 2}, cores=1)["dice"]
    assert digests(tmp_path / "results") != digests(dice_run / "results")
    for results in first, second:
        mean = results.get("mean_saw_six").estimate
        assert results.outcomes(range(1, 4001))["saw_six"].mean() == mean
        assert int(results.tallies["saw_six"].total) / 4000 == mean


def test_a_function_is_a_game_and_its_results_are_never_stale():
    prize = [1]

    def lottery(rng, trials, *, tickets: int = 1):
        return {"won": prize[0] * rng.binomial(tickets, 0.5, trials)}

    results = playout.simulate(lottery, trials=1000, tickets=(1, 2))
    assert results.outcomes(range(1, 1001), tickets=2)["won"].max() == 2
    prize[0] = 100
    with pytest.raises(playout.InputError, match="the value prize has changed"):
        results.outcomes(1)
    assert playout.simulate(lottery, trials=1000).tallies["won"].highs[-1] == 100


def test_a_functions_helpers_and_files_are_watched_too(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(write(tmp_path, pay_py="PRIZE = 1", n_txt="1"))
    pay = importlib.import_module("pay")

    def lottery(rng, trials):
        return {"x": pay.PRIZE * int((tmp_path / "n.txt").read_text()) * rng.random(trials)}

    for change in lambda: setattr(pay, "PRIZE", 2), lambda: write(tmp_path, n_txt="22"):
        results = playout.simulate(game=lottery, trials=9)
        change()
        with pytest.raises(playout.InputError, match="has changed since"):
            results.outcomes(trials=1)
    del sys.modules["pay"]


def test_an_imported_play_has_the_numbers_of_its_file(dice_run, monkeypatch):
    monkeypatch.syspath_prepend(dice_run)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    made = playout.simulate(importlib.import_module("dice").play, trials=4000)
    del sys.modules["dice"]
    pd.testing.assert_frame_equal(made.table, playout.load(dice_run / "results")["dice"].table)


def test_an_edited_helper_counts_though_the_caller_has_imported_it(tmp_path, monkeypatch):
    game = "import sides\ndef play(rng, trials): return {'x': rng.integers(0, sides.N, trials)}"
    monkeypatch.syspath_prepend(write(tmp_path, game_py=game, sides_py="N = 3"))
    mine = importlib.import_module("sides")
    write(tmp_path, sides_py="N = 9")
    assert playout.simulate(tmp_path / "game.py", trials=999).tallies["x"].highs[-1] == 8
    assert sys.modules.pop("sides") is mine


@pytest.mark.skipif(not sys.flags.hash_randomization, reason="this Python has a run's hash seed")
def test_simulate_gives_no_numbers_that_a_run_would_not(tmp_path):
    game = """
    DECK = [len(card) for card in {"a" * n for n in range(20)}]
    def play(rng, trials): return {"x": rng.choice(DECK, trials)}
    """
    with pytest.raises(playout.InputError, match=r"use sorted"):
        playout.simulate(write(tmp_path, game_py=game) / "game.py", trials=999)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: playout.simulate("brige"), "Did you mean bridge"),
        (lambda _: playout.simulate("bridge", step=3), "Did you mean steps"),
        (lambda _: playout.simulate("bridge", trials=0.5), "trials: must be a whole number"),
        (lambda _: playout.simulate(lambda rng, trials: 1 / 0), "test_api.py line .*ZeroDivision"),
        (
            lambda _: playout.run({"seed": 1, "experiments": {"bridge": {"steps": -1}}}),
            "steps: must",
        ),
        (lambda _: playout.run({"experiments": {"a": {"game": print}}}), "or use simulate"),
        (lambda _: playout.simulate(5), "a name, a path or a function"),
        (lambda study: study["bridge"].rows("mean_survivors", "step"), "Did you mean steps"),
        (lambda _: playout.run("none.yaml"), "No such file"),
        (lambda _: playout.load("nowhere"), "does not exist"),
        (lambda study: study["brige"], "Did you mean bridge"),
        (lambda study: study["bridge"].outcomes(range(5)), "count from 1"),
        (lambda study: study["bridge"].outcomes(1, step=17), "Did you mean steps"),
        (lambda study: study["bridge"].outcomes(1, steps=5), "Allowed: 17, 18, 19"),
    ],
)
def test_mistakes_are_exceptions(study, call, message):
    with pytest.raises(playout.InputError, match=message):
        call(study)


def test_a_contradiction_is_raised_with_its_results(tmp_path):
    write(tmp_path, dice_py=DICE + "def exact(): return {'mean_saw_six': 0.1}")
    config = {"seed": 1, "trials": 999, "experiments": {"it": {"game": tmp_path / "dice.py"}}}
    with pytest.raises(playout.ContradictionError, match="mean_saw_six had") as raised:
        playout.run(config, tmp_path / "results")
    assert raised.value.results["it"].get("mean_saw_six").exact == 0.1


STATE = """
import copy, os, signal, sys, warnings, matplotlib, numpy, random
def state():
    signals = [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)]
    drawing = dict(matplotlib.rcParams), matplotlib.get_backend()
    imports = list(sys.path), list(sys.meta_path), list(sys.path_hooks)
    chance = random.getstate(), numpy.random.get_state()[1].tolist()
    return signals, sys.stdout, sys.stderr, os.getcwd(), dict(os.environ), drawing, imports, chance
import matplotlib.pyplot, playout, seaborn
matplotlib.pyplot.close(matplotlib.pyplot.figure())
matplotlib.rcParams["font.size"] = 30
before = state()
"""


@pytest.mark.slow
def test_in_a_jupyter_kernel(tmp_path):
    write(tmp_path / "games", dice_py=DICE)
    manager, client = start_new_kernel(kernel_name="python3", cwd=tmp_path)

    def cell(code):
        outputs = []
        reply = client.execute_interactive(code, output_hook=outputs.append, timeout=300)
        assert reply["content"]["status"] == "ok", reply["content"]
        contents = [each["content"] for each in outputs]
        shown = [each["data"] for each in contents if "data" in each]
        return "".join(each.get("text", "") for each in contents), shown

    try:
        cell(STATE)
        config = {"seed": 1, "experiments": {"<b>": {"game": "games/dice.py", "rolls": [1, 4]}}}
        for call in f"playout.run({config})", "playout.simulate('games/dice.py', rolls=[1, 4])":
            said, [shown] = cell(call)
            assert re.search(r"simulate +\d+% \|", said)
            assert all(each in shown["text/html"] for each in ("<table", "mean_saw_six", "<img"))
            assert "<b>" not in shown["text/html"]
        cell("def coin(rng, trials): return {'heads': rng.random(trials) < 0.5}")
        assert "mean_heads" in cell("playout.simulate(coin)")[1][0]["text/plain"]
        cell("assert state() == before and not matplotlib.pyplot.get_fignums()")

        asked = client.execute(
            "playout.run({'seed': 1, 'experiments': {'spider': {'trials': 1e11}}})"
        )
        wait_for(lambda: len(list(tmp_path.glob("results/logs/simulate/*"))) == 2)
        manager.interrupt_kernel()
        reply = client.get_shell_msg(timeout=60)
        assert reply["parent_header"]["msg_id"] == asked
        assert reply["content"]["ename"] == "KeyboardInterrupt"
        cell(f"assert state() == before; playout.run({config})")  # so the lock is free
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
