"""A game that fails says where, and how to see it again."""

import os
import re
import shlex
import signal

import pytest

import playout as api
from helpers import (
    DICE,
    DICE_STUDY,
    experiment_of,
    played_in_shards,
    playout,
    published,
    simulator_of,
    start,
    write,
)
from playout.study.rehearsal import rehearse

STUDY = "seed: 7\ntrials: 2e7\nexperiments: {it: {game: my game.py, k: [1, 2, 3], board: {4: 1}}}"

RARE = """
import ctypes, os, sys, warnings
import numpy as np

def play(rng, trials, *, k=1, board={{}}):
    x = rng.random(trials)
    if k == 2 and (x < {chance}).any():
        {fault}
    return {{"x": x}}
"""


def rare(folder, fault, chance):
    """With no `chance`, the fault is too rare for the trials that a rehearsal can reach."""
    if chance is None:
        harmless = rare(folder, "pass", 0) / "my game.py"
        simulator = simulator_of(harmless, seed=7, k=2, board={4: 1})
        chance = float(simulator.outcomes(range(1 << 19))["x"].min())
    game = RARE.format(fault=fault, chance=chance)
    return write(folder, config_yaml=STUDY, **{"my game_py": game})


@pytest.mark.parametrize(
    ("fault", "message", "where"),
    [
        ("1 / 0", "my game.py line 8: ZeroDivisionError", "the block of trials"),
        pytest.param("sys.exit(0)", "line 8: SystemExit", "the block", marks=pytest.mark.slow),
        pytest.param("os._exit(0)", "ended its process", "the block", marks=pytest.mark.slow),
        (
            "ctypes.string_at(0)",
            r"crashed \(Segmentation fault\) at .*my game.py line 8",
            "the block",
        ),
        ("x[x.argmin()] = np.nan", "returned NaN in `x`", "trial "),
    ],
)
@pytest.mark.parametrize("chance", [None, 1], ids=["in a job", "before the jobs"])
def test_a_failure_names_its_point_and_trials_and_can_be_repeated(
    tmp_path, fault, message, where, chance
):
    said = playout("run", cwd=rare(tmp_path, fault, chance), status=2 if chance else 1)
    assert re.search(message, said)
    assert f"That was in my game(k=2, board={{4: 1}}), in {where}" in said
    assert not published(tmp_path / "results")
    program, *arguments = shlex.split(re.search("To repeat it: (.*)", said)[1])
    assert program == "playout"
    assert re.search(message, playout(*arguments, cwd="/", status=2))


@pytest.mark.slow
@pytest.mark.parametrize("loop", ["while True: pass", "sum(iter(int, 1))"], ids=["Python", "C"])
@pytest.mark.parametrize("chance", [None, 1], ids=["in a job", "before the jobs"])
def test_a_loop_that_never_ends_is_found_and_can_be_interrupted(tmp_path, loop, chance):
    run = start(rare(tmp_path, loop, chance))
    try:
        said = "".join(run.stdout.readline() for _ in range(4))
    finally:
        os.killpg(run.pid, signal.SIGINT)
    assert re.search(
        r"not returned for \d+ seconds, and is still running at .*game.py line 8", said
    )
    assert "my game(k=2" in said
    assert "playout replay" in said
    assert "Interrupted." in run.communicate(timeout=60)[0]
    assert run.returncode == 130


WARNING = "[warnings.warn(f'did not converge at {each}') for each in x[x < 1e-3]]"


def test_warnings_are_counted_and_shown_once(tmp_path):
    said = playout("run", "--set", "trials=1e5", cwd=rare(tmp_path, WARNING, 1e-3))
    [line] = [line for line in said.splitlines() if "converge" in line]
    assert re.match(r"it warned \d+ times: UserWarning: did not converge at ", line)
    assert line in (tmp_path / "results/report.html").read_text()
    with pytest.warns(UserWarning, match=line.removeprefix("it")) as caught:
        api.simulate(tmp_path / "my game.py", seed=7, trials=1e5, k=2, board={4: 1})
    assert len(caught) == 1


def test_the_count_of_warnings_does_not_depend_on_the_shards(tmp_path):
    experiment = experiment_of(rare(tmp_path, WARNING, 1e-3) / "my game.py", trials=20_000, k=2)
    simulator, [whole] = experiment.simulator(0), played_in_shards(experiment)
    cut = simulator.join(map(simulator.play, [range(7000), range(7000, 7001), range(7001, 20_000)]))
    [(_, count)] = whole.warned.values()
    assert cut.warned == whole.warned
    assert count == (simulator.outcomes(range(20_480))["x"] < 1e-3).sum()


def test_a_fault_beyond_the_trials_that_were_asked_for_is_no_fault(tmp_path):
    game = (
        "def play(rng, trials): return {'x': rng.random(trials) * ([1] * 2047 + [1e999])[:trials]}"
    )
    file = write(tmp_path, game_py="BLOCK_TRIALS = 2048\n" + game.replace("1e999", "float('nan')"))
    experiment = experiment_of(file / "game.py", trials=2100)
    assert rehearse(experiment)
    assert played_in_shards(experiment)[0].tallies["x"].trials == 2100
    with pytest.raises(api.InputError, match="in trial 4,096"):
        played_in_shards(experiment_of(file / "game.py", trials=4096))


@pytest.mark.slow
def test_a_notebooks_backend_is_not_inherited(tmp_path):
    write(tmp_path, config_yaml=DICE_STUDY, dice_py="import matplotlib.pyplot\n" + DICE)
    for command in ["run"], ["audit", "--game", "dice.py"], ["games", "dice.py"]:
        playout(*command, cwd=tmp_path, MPLBACKEND="module://not_installed.backend_inline")
