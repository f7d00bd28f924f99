"""Intervals, the agreement check, verdicts, and numbers in prose."""

import math
from dataclasses import replace

import mpmath
import numpy as np
import pytest
from scipy import stats

from playout.exhibits import words
from playout.exhibits.words import Estimate
from playout.sampling.tally import Tally
from playout.stats import intervals, verdicts
from playout.stats.agreement import FALSE_ALARM, Agreement, contradictions
from playout.stats.estimates import Row, estimate, wanted
from playout.stats.verdicts import Claim


def trips(hits, trials, exact, error=0.0):
    agreement = Agreement()
    tallies = {"x": replace(Tally.of(np.array([0])), counts=np.array([trials]))}
    agreement.add(0, [Row("p", None, hits / trials, 0, 0, 1, exact)], {"p": hits}, tallies, error)
    return any(contradictions([agreement]))


@pytest.mark.parametrize(("hits", "trials"), [(0, 1), (0, 10**6), (3, 50), (50, 50), (2e6, 10**7)])
def test_shares_get_clopper_pearson_intervals(hits, trials):
    [std_error], [low], [high] = intervals.of_shares(np.array([float(hits)]), trials)
    expected = stats.binomtest(int(hits), trials).proportion_ci()
    assert math.isnan(std_error) == (hits in (0, trials))
    assert (low, high) == pytest.approx(expected, abs=2.5e-6 * (high - low))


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
    found = [intervals.of_mean(Tally.of(draw(rng, trials))) for _ in range(2000)]
    spreads = [each for each in found if not isinstance(each, str)]
    assert least <= np.mean([low <= mean <= high for _, low, high in spreads]) <= most


LIGHT = {
    "normal": (lambda rng, n: rng.normal(0, 1, n), 0),
    "exponential": (lambda rng, n: rng.exponential(1, n), 1),
    "log-normal 1": (lambda rng, n: rng.lognormal(0, 1, n), math.exp(0.5)),
    "geometric": (lambda rng, n: rng.geometric(0.1, n), 10),
    "rare": (lambda rng, n: rng.poisson(0.005, n), 0.005),
    "rare ruin": (lambda rng, n: (rng.random(n) > 0.01) * (991 + rng.binomial(18, 0.5, n)), 990),
}
HEAVY = {
    **{
        f"Pareto {a}": (lambda rng, n, a=a: 1 + rng.pareto(a, n), a / (a - 1))
        for a in (1.1, 1.5, 2, 3)
    },
    **{
        f"log-normal {s}": (lambda rng, n, s=s: rng.lognormal(0, s, n), math.exp(s * s / 2))
        for s in (1.5, 2, 3)
    },
    "rare and skewed": (lambda rng, n: (rng.random(n) < 0.02) * rng.exponential(1, n), 0.02),
    "rare and heavy": (lambda rng, n: (rng.random(n) < 0.01) * (1 + rng.pareto(1.5, n)), 0.03),
    "prizes": (
        lambda rng, n: rng.choice([0, 2, 10, 100, 1000], n, p=[0.7839, 0.2, 0.012, 0.004, 1e-4]),
        1.02,
    ),
    "losses": (lambda rng, n: -rng.pareto(1.5, n), -2),
    "Student 2": (lambda rng, n: rng.standard_t(2, n), 0),
    "St Petersburg 0.25": (lambda rng, n: 2 ** rng.geometric(0.75, n), 3),
}


@pytest.mark.parametrize("trials", [1000, pytest.param(10_000, marks=pytest.mark.slow)])
def test_the_intervals_that_are_given_cover(trials):
    """`pytest -s` prints the study."""
    rng, samples, given, covered = np.random.default_rng(2027), 400, {}, {}
    for name, (draw, mean) in (LIGHT | HEAVY).items():
        found = [intervals.of_mean(Tally.of(draw(rng, trials))) for _ in range(samples)]
        spreads = [each for each in found if not isinstance(each, str)]
        given[name], covered[name] = (
            len(spreads),
            sum(low <= mean <= high for _, low, high in spreads),
        )
        print(
            f"{trials} trials, {name}: {given[name]} of {samples} given, and {covered[name]} cover"
        )
        assert given[name] - covered[name] <= 0.07 * samples, name
    assert sum(covered.values()) >= 0.93 * sum(given.values())
    for name in LIGHT:
        assert given[name] >= 0.95 * samples, name
        assert covered[name] >= 0.93 * given[name], name
    for name in "Pareto 1.1", "Pareto 1.5", "log-normal 3", "losses":
        assert given[name] <= (0.1 if trials < 10_000 else 0.01) * samples, name


@pytest.mark.parametrize("values", [np.zeros(1000, int), np.full(9, -0.1), np.array([3])])
def test_an_outcome_that_never_varied_has_no_interval(values):
    assert intervals.of_mean(Tally.of(values)) == "unvaried"


def binomial_at_most(hits, trials, chance):
    """In 40 digits: by its terms where they are few, and else as the integral of a beta."""
    with mpmath.workdps(40):
        p, n = mpmath.mpf(chance), mpmath.mpf(trials)
        if trials - hits < hits and trials - hits < 3000:
            return 1 - binomial_at_most(trials - hits - 1, trials, 1 - p)
        if hits < 3000:
            terms = [mpmath.exp(n * mpmath.log1p(-p))]
            for k in range(hits):
                terms.append(terms[-1] * (n - k) / (k + 1) * p / (1 - p))
            return mpmath.fsum(terms)
        a, b = hits + 1, n - hits
        scale = mpmath.loggamma(a + b) - mpmath.loggamma(a) - mpmath.loggamma(b)
        spread = mpmath.sqrt(a * b / n**3)

        def density(x):
            return mpmath.exp(scale + (a - 1) * mpmath.log(x) + (b - 1) * mpmath.log1p(-x))

        return mpmath.quad(density, mpmath.linspace(p, p + 14 * spread, 8))


@pytest.mark.parametrize("trials", [10**4, 1_099_431_936, 10**12, 10**15])
def test_intervals_of_shares_against_arbitrary_precision(trials):
    counts = [
        1,
        5,
        999,
        1000,
        1001,
        5000,
        10**6 - 1,
        10**6,
        trials // 3,
        trials - 1000,
        trials - 999,
    ]
    counts = [hits for hits in counts if hits < trials]
    _, lows, highs = intervals.of_shares(np.array(counts, float), trials)
    for hits, low, high in zip(counts, lows.tolist(), highs.tolist(), strict=True):
        assert low < hits / trials < high
        for end, count, chance in (low, hits - 1, 0.975), (high, hits, 0.025):
            # The true end lies within a float or two, or else its tail is right to 2e-6.
            more, less = (binomial_at_most(count, trials, end + n * math.ulp(end)) for n in (-2, 2))
            assert less - 2e-6 < chance < more + 2e-6, (hits, end)


@pytest.mark.parametrize("trials", [2, 3, 30, 1001, 10**9, 10**15])
@pytest.mark.parametrize("tail", [0.025, 1e-6, 1e-12])
def test_students_reach_against_arbitrary_precision(trials, tail):
    with mpmath.workdps(40):
        n, reach = mpmath.mpf(trials - 1), mpmath.mpf(intervals.student_reach(trials, tail))
        scale = mpmath.exp(mpmath.loggamma((n + 1) / 2) - mpmath.loggamma(n / 2)) / mpmath.sqrt(
            n * mpmath.pi
        )
        ends = [reach, 1.1 * reach, 2 * reach, 10 * reach, mpmath.inf]
        beyond = mpmath.quad(lambda t: scale * (1 + t * t / n) ** (-(n + 1) / 2), ends)
    assert float(beyond) == pytest.approx(tail, rel=1e-5, abs=0)


def test_reals_with_a_tiny_spread_beside_their_mean():
    noise = np.random.default_rng(1).normal(0, 1e-3, 200_000)
    values = 1e9 + noise
    tallies = {"x": Tally.of(values)}
    rows = {row[:2]: row for row in estimate(tallies, wanted(tallies, {}, {}), {})}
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
