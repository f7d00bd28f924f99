"""Exact solutions, against values computed apart from the project and against enumeration."""

import csv
import math
from collections import Counter
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
import yaml
from scipy import integrate, stats

from helpers import simulator_of
from playout.games.prisoners.exact import chance_free, poisson_limit
from playout.games.prisoners.strategies import optimal_flip
from playout.games.timed_bridge.clock import Clock
from playout.games.timed_bridge.convolution import chance_of_reaching
from playout.games.timed_bridge.uncertainty import timeout_interval
from playout.stats.lognormal import LogNormal

FIT = LogNormal(3.5781872, 0.8824273)
STEP = stats.lognorm(FIT.sdlog, scale=math.exp(FIT.meanlog))

with Path(__file__).with_name("exact_values.csv").open() as file:
    REFERENCE = list(csv.DictReader(file))


def exact(game, **parameters):
    return simulator_of(game, **parameters).ask("exact")


@pytest.mark.parametrize(
    ("game", "changed"), sorted({(row["game"], row["changed_parameters"]) for row in REFERENCE})
)
def test_reference_values(game, changed):
    pairs = (each.split("=") for each in changed.split())
    answers = exact(game, **{name: yaml.safe_load(value) for name, value in pairs})
    for row in REFERENCE:
        if (row["game"], row["changed_parameters"]) == (game, changed):
            key = (row["quantity"], float(row["at"])) if row["at"] else row["quantity"]
            within = {"abs": 1e-7} if game == "timed_bridge" else {"rel": 1e-10, "abs": 1e-18}
            assert answers[key] == pytest.approx(float(row["exact"]), **within), key


@pytest.mark.parametrize(("players", "steps", "safe"), [(3, 5, 0.5), (5, 3, 0.7), (1, 4, 0.2)])
def test_bridge_by_walking_every_path(players, steps, safe):
    survivors, lives = Counter(), Counter()
    for picks in product([True, False], repeat=steps):
        chance, line = math.prod(safe if held else 1 - safe for held in picks), [*range(players)]
        for held in picks:
            line = line if held else line[1:]
        survivors[len(line)] += chance
        lives.update(dict.fromkeys(line, chance))
    answers = exact("bridge", players=players, steps=steps, safe=safe)
    for count in range(players + 1):
        assert answers["p_survivors", count] == pytest.approx(survivors[count])
    for place in range(players):
        assert answers["p_player_survives", place + 1] == pytest.approx(lives[place])


def test_bridge_keeps_the_digits_of_rare_events():
    answers = exact("bridge", players=300, steps=300)
    assert answers["p_survivors", 300] == pytest.approx(2.0**-300, rel=1e-10, abs=0)
    assert answers["p_survivors", 1] == pytest.approx(300 * 2.0**-300, rel=1e-10, abs=0)


@pytest.mark.parametrize("rain_beats_exit", [True, False])
@pytest.mark.parametrize("spiders", [1, 2])
def test_spider_by_every_roll_and_spin(spiders, rain_beats_exit):
    spout, die, rain, rounds = 3, 3, Fraction(1, 4), 3
    ends = Counter()

    def move(heights, number, chance):
        turn, seat = divmod(number, spiders)
        for roll, wet in product(range(1, die + 1), [True, False]) if turn < rounds else ():
            branch, height = chance * (rain if wet else 1 - rain) / die, heights[seat] + roll
            if height > spout and not (wet and rain_beats_exit):
                ends[turn + 1] += branch
            else:
                move({**heights, seat: 0 if wet else height}, number + 1, branch)

    move(dict.fromkeys(range(spiders), 0), 0, Fraction(1))
    parameters = {"spiders": spiders, "rain_beats_exit": rain_beats_exit}
    answers = exact("spider", spout=spout, die=die, rain=0.25, **parameters)
    for turn in range(1, rounds + 1):
        assert answers["p_turns", turn] == pytest.approx(float(ends[turn]))


@pytest.mark.parametrize(
    ("prisoners", "heads", "flip"), [(1, 0.5, 1), (4, 0.5, 0.3), (5, 0.7, 0.6)]
)
def test_prisoners_by_every_choice_and_coin(prisoners, heads, flip):
    chances = {"rests": 1 - flip, "heads": flip * heads, "tails": flip * (1 - heads)}
    cases = product(chances, repeat=prisoners)
    free = sum(math.prod(map(chances.get, c)) for c in cases if "heads" in c and "tails" not in c)
    answers = exact("prisoners", prisoners=prisoners, heads=heads, flips=[flip])
    assert answers["p_free", flip] == pytest.approx(free)


@pytest.mark.parametrize("heads", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("prisoners", [2, 60, 10_000, 10**9])
def test_no_neighbour_beats_the_optimal_flip(prisoners, heads):
    best = optimal_flip(prisoners, heads)
    below, at, above = chance_free(prisoners, heads, [best * 0.999, best, best * 1.001])
    assert below < at > above


def test_a_billion_prisoners_reach_the_poisson_limit():
    best = optimal_flip(10**9, 0.5)
    assert poisson_limit(0.5) == pytest.approx((2 * math.log(2), 0.25))
    assert (best * 10**9, chance_free(10**9, 0.5, best)) == pytest.approx(poisson_limit(0.5), 1e-9)


@pytest.mark.parametrize("limit", [30, 150, 200, 250, 399.9, 400])
def test_two_timed_steps_by_quadrature(limit):
    def second_reaches(first):
        return STEP.sf(limit - first) if limit - first <= 200 else 0

    corners = [each for each in (limit - 200, limit) if 0 < each < 200] or None
    under, _ = integrate.quad(lambda t: STEP.pdf(t) * second_reaches(t), 0, 200, points=corners)
    simulator = simulator_of("timed_bridge", steps=2, time_limit=limit)
    expected = under + STEP.sf(200) * second_reaches(200)
    assert simulator.ask("exact")["p_timeout"] == pytest.approx(
        expected, abs=simulator.ask("exact_error")
    )


def test_capped_steps_that_add_up_to_the_limit_time_out():
    all_capped = pytest.approx(STEP.sf(0.1) ** 3, abs=1e-14)
    assert exact("timed_bridge", steps=3, step_cap=0.1, time_limit=0.3)["p_timeout"] == all_capped
    assert exact("timed_bridge", steps=3, step_cap=0.1, time_limit=0.300001)["p_timeout"] == 0


@pytest.mark.parametrize(
    ("steps", "limit", "cap", "times"),
    [
        (18, 960, 200, None),
        (3, 450, 200, None),
        (1000, 50_000, 200, None),
        (18, 3000, 3000, None),
        (18, 540.1, 200, [30, 30.01]),
        (5, 500, 400, [0.01, 5, 3000]),
    ],
)
def test_the_declared_error_bounds_the_convolution(steps, limit, cap, times):
    data = {"step_times": times} if times else {}
    simulator = simulator_of("timed_bridge", steps=steps, time_limit=limit, step_cap=cap, **data)
    clock = Clock.set(limit, cap, 0)
    [finer] = chance_of_reaching([clock.limit], steps, LogNormal(**simulator.fitted), clock, 8192)
    assert abs(simulator.ask("exact")["p_timeout"] - finer) <= simulator.ask("exact_error") < 1e-6


def test_the_fit_and_its_interval():
    assert simulator_of("timed_bridge").fitted == pytest.approx(FIT._asdict(), abs=5e-8)
    assert FIT.std_errors(17) == pytest.approx((0.2140201, 0.1513350), abs=5e-8)
    interval = timeout_interval(18, FIT, 17, Clock.set(960, 200, 0))
    assert interval == pytest.approx((0.01, 0.96), abs=0.005)
