"""Intervals, the agreement check, verdicts, and numbers in prose."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from playout.exhibits import words
from playout.exhibits.words import Estimate
from playout.sampling.tally import Tally
from playout.stats import intervals, verdicts
from playout.stats.agreement import FALSE_ALARM, Agreement, contradictions
from playout.stats.estimates import Row, estimate
from playout.stats.verdicts import Claim


def trips(hits, trials, exact, error=0.0):
    agreement = Agreement()
    tallies = {"x": replace(Tally.of(np.array([0])), counts=np.array([trials]))}
    agreement.add(0, [Row("p", None, hits / trials, 0, 0, 1, exact, hits)], tallies, 1, error)
    return any(contradictions([agreement]))


@pytest.mark.parametrize(("hits", "trials"), [(0, 1), (0, 10**6), (3, 50), (50, 50), (2e6, 10**7)])
def test_shares_get_clopper_pearson_intervals(hits, trials):
    [std_error], [low], [high] = intervals.of_shares(np.array([float(hits)]), trials)
    expected = stats.binomtest(int(hits), trials).proportion_ci()
    assert std_error > 0
    assert (low, high) == pytest.approx(expected, abs=1e-5 * std_error)


def test_shares_of_a_quadrillion_trials():
    std_errors, lows, highs = intervals.of_shares(np.array([0, 5, 3e14]), 10**15)
    assert highs[:2] * 1e15 == pytest.approx([3.6889, 11.668], rel=1e-4)
    assert (highs - lows)[2] == pytest.approx(2 * 1.96 * std_errors[2], rel=1e-3)


@pytest.mark.parametrize(
    ("draw", "mean", "trials", "least", "most"),
    [
        (lambda rng, n: rng.normal(5, 2, n), 5, 5, 0.935, 0.965),
        (lambda rng, n: rng.normal(1e9, 1e-3, n), 1e9, 300, 0.935, 0.965),
        (lambda rng, n: rng.exponential(1, n), 1, 30, 0.935, 0.98),
        (lambda rng, n: rng.poisson(3, n), 3, 300, 0.935, 0.97),
        (lambda rng, n: rng.poisson(0.002, n), 0.002, 1000, 0.95, 1),
        (lambda rng, n: 16 - rng.poisson(0.005, n), 15.995, 1000, 0.95, 1),
    ],
)
def test_intervals_of_means_cover(draw, mean, trials, least, most):
    rng = np.random.default_rng(1)
    spreads = [intervals.of_mean(Tally.of(draw(rng, trials))) for _ in range(2000)]
    assert least <= np.mean([low <= mean <= high for _, low, high in spreads]) <= most


def test_a_mean_after_no_hits_is_not_zero_give_or_take_zero():
    std_error, low, high = intervals.of_mean(Tally.of(np.zeros(1000, int)))
    assert std_error > 0
    assert (low, high) == pytest.approx(stats.binomtest(0, 1000).proportion_ci())


def test_reals_with_a_tiny_spread_beside_their_mean():
    noise = np.random.default_rng(1).normal(0, 1e-3, 200_000)
    values = 1e9 + noise
    rows = {row[:2]: row for row in estimate({"x": Tally.of(values)}, {}, {})}
    centred = values - 1e9
    assert rows["mean_x", None].std_error == pytest.approx(stats.sem(centred), rel=1e-9)
    assert rows["mean_x", None].estimate - 1e9 == pytest.approx(centred.mean(), abs=2e-7)
    assert rows["quantile_x", 0.95].estimate - 1e9 == pytest.approx(
        np.quantile(centred, 0.95), abs=1e-6
    )


@pytest.mark.parametrize("share", [0.05, 0.5, 0.99])
@pytest.mark.parametrize("trials", [1000, 300_000])
def test_quantiles_and_their_order_statistics(share, trials):
    values = np.sort(np.random.default_rng(1).lognormal(0, 1, trials))
    value, (_, low, high) = intervals.of_quantile(Tally.of(values), share)
    first, last = stats.binom.ppf([0.025, 0.975], trials, share).astype(int)
    assert low <= values[first - 1] <= values[last] <= high
    assert (low, high) == pytest.approx((values[first - 1], values[last]), rel=1e-3)
    assert value == pytest.approx(np.quantile(values, share, method="inverted_cdf"), rel=2e-4)


def test_a_pooled_quantile_never_passes_a_cap():
    capped = Tally.of(np.minimum(np.random.default_rng(1).exponential(3000, 100_000), 1000))
    assert capped.bits
    assert intervals.of_quantile(capped, 0.5) == (1000, (None, 1000, 1000))


def test_too_few_trials_leave_a_quantile_open():
    assert intervals.of_quantile(Tally.of(np.array([4, 9, 7])), 0.5) == (7, (None, None, None))


@pytest.mark.parametrize("trials", [1, 10, 200])
@pytest.mark.parametrize("chance", [1e-7, 0.01, 0.5])
def test_false_alarms_are_as_rare_as_promised(trials, chance):
    alarms = [hits for hits in range(trials + 1) if trips(hits, trials, chance)]
    assert stats.binom.pmf(alarms, trials, chance).sum() <= FALSE_ALARM


def test_the_check_at_its_extremes():
    assert trips(1, 10**6, 0.0)
    assert not trips(0, 10**6, 1e-7)
    half, deviation = 5 * 10**14, math.isqrt(10**15) // 2
    assert not trips(half + 4 * deviation, 10**15, 0.5)
    assert trips(half + 6 * deviation, 10**15, 0.5)
    assert not trips(half + 6 * deviation, 10**15, 0.5, error=1e-7)


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (Claim.stated("", "0.25", 0.254), verdicts.HOLDS),
        (Claim.stated("", "0.250", 0.254), verdicts.WRONG),
        (Claim.stated("", "1.386312", 1.386294), verdicts.DIGITS_OFF),
        (Claim.share("", "0.005", 0.0037, 1000), verdicts.WITHIN_ERROR),
        (Claim.share("", "0.005", 0.0037, 10**6), verdicts.WRONG),
        (Claim.share("", "50%", 0.504, 10**8), verdicts.WITHIN_ERROR),
        (Claim.mean("", "8.15", 8.139, 6, 200_000), verdicts.WITHIN_ERROR),
        (Claim.mean("", "8.15", 8.139, 6, 10**8), verdicts.WRONG),
    ],
)
def test_verdicts_follow_digits_and_trials(claim, verdict):
    assert claim.verdict == verdict


@pytest.mark.parametrize(
    ("value", "std_error", "text"),
    [
        (7.00123, 0.0021, "7.001 ± 0.002"),
        (8.13921, 0.00186, "8.1392 ± 0.0019"),
        (-123456, 310, "−123,500 ± 300"),
        (1e9 + 0.00123, 2e-4, "1,000,000,000.0012 ± 0.0002"),
        (3.14159e20, 2.1e17, "3.142 × 10²⁰ ± 2.1 × 10¹⁷"),
        (1e17, 2, "about 10¹⁷"),
        (4, math.nan, "4"),
    ],
)
def test_digits_go_as_far_as_the_standard_error(value, std_error, text):
    assert words.measured(Estimate(value, std_error, 0, 0, 0)).replace("\xa0", " ") == text
