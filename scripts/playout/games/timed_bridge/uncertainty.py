"""How far the chance of a timeout moves with the fit, which rests on a few timings."""

import numpy as np
from scipy.stats import chi2, norm

from playout.games.timed_bridge.clock import Clock
from playout.games.timed_bridge.convolution import chance_of_reaching
from playout.stats.lognormal import LogNormal

_FINENESS = 24  # good to about 1e-4, which is plenty for this


def timeout_chance(steps: int, model: LogNormal, clock: Clock) -> float:
    return float(chance_of_reaching([clock.limit], steps, model, clock, _FINENESS)[0])


def timeout_interval(steps: int, fit: LogNormal, count: int, clock: Clock) -> tuple[float, float]:
    """A 95% interval that varies sdlog by its chi-square pivot, and meanlog by its normal one."""
    sdlogs = fit.sdlog * np.sqrt(count / chi2.ppf((np.arange(24) + 0.5) / 24, count - 1))
    pivots = norm.ppf((np.arange(1000) + 0.5) / 1000)
    knots = np.linspace(pivots[0], pivots[-1], 15)
    chances = []
    for sdlog in np.minimum(sdlogs, 30):
        models = (LogNormal(fit.meanlog + z * sdlog / count**0.5, sdlog) for z in knots)
        at_knots = np.clip(
            [timeout_chance(steps, model, clock) for model in models], 1e-9, 1 - 1e-9
        )
        # On the probit scale the chance is nearly straight between knots.
        chances.append(norm.cdf(np.interp(pivots, knots, norm.ppf(at_knots))))
    low, high = np.quantile(chances, [0.025, 0.975])
    return float(low), float(high)
