"""The timed bridge's part of the report."""

from collections.abc import Iterator

import numpy as np
import seaborn as sns
from scipy.stats import lognorm

from playout.exhibits import charts, words
from playout.exhibits.charts import Figure, Table
from playout.exhibits.results import Results
from playout.exhibits.sweeps import extent, key, sweep_figures, where
from playout.games.bridge import exact as untimed
from playout.games.bridge.figures import survival_by_place, survivors
from playout.games.timed_bridge.clock import Clock
from playout.games.timed_bridge.uncertainty import timeout_chance, timeout_interval
from playout.stats.lognormal import LogNormal
from playout.stats.quantities import Answers

_IN_THE_SHOW = 3
_Z = 1.96


def finding(results: Results) -> str:
    without = words.number(_untimed(results)["mean_survivors"])
    return (
        f"With {words.counted(results['time_limit'], 'second')} for "
        f"{words.counted(results['steps'], 'step')}{where(results, 'time_limit', 'steps')}, time "
        f"runs out in {words.share(results.get('p_timeout'))} of games. On average "
        f"{words.mean(results.get('mean_survivors'))} survive, against {without} with no clock."
    )


def figures(results: Results) -> Iterator[Figure]:
    yield _step_times(results)
    yield survivors(results)
    yield survival_by_place(results)
    if "steps" in results.swept:
        yield _clock_by_steps(results)
    yield from sweep_figures(results, "mean_survivors", "Mean survivors", shown="steps")
    yield _fit_sensitivity(results)


def details(results: Results) -> Iterator[str | Table]:
    model, count, timeout = (
        fitted_model(results),
        len(results["step_times"]),
        results.get("p_timeout"),
    )
    low, high = timeout_interval(results["steps"], model, count, _clock(results))
    yield (
        f"The chance of a timeout{where(results)} has two 95% intervals. The Monte Carlo one, "
        f"{words.percent(timeout.low, 4)} to {words.percent(timeout.high, 4)}, takes the fit for "
        f"the truth, and narrows with more trials. The fit's own, from {_roughly(low, 0)} to "
        f"{_roughly(high, 0)}, allows for its resting on {count:,} timings, and narrows only with "
        "more timings. It varies meanlog and sdlog together, by their normal and chi-square pivots."
    )
    if results["players"] >= _IN_THE_SHOW:
        yield (
            f"In the show, {_IN_THE_SHOW} players survived. Here exactly that many survive in "
            f"{words.share(results.get('p_survivors', _IN_THE_SHOW))} of timed games"
            f"{where(results)}, and with no clock the exact chance is "
            f"{words.percent(_untimed(results)['p_survivors', _IN_THE_SHOW], 4)}."
        )
    summary = summarise_times(results["step_times"])
    rows = [[name, words.number(value)] for name, value in summary.items()]
    yield Table(f"The {count:,} measured step times", ["Summary", "Seconds"], rows)
    fitted = zip(model._fields, model, model.std_errors(count), strict=True)
    rows = [[name, f"{value:.4f}", f"{std_error:.4f}"] for name, value, std_error in fitted]
    yield Table("The log-normal fit", ["Parameter", "Estimate", "Standard error"], rows)


def summarise_times(times: list[float]) -> dict[str, float]:
    least, lower, median, upper, most = np.quantile(times, [0, 0.25, 0.5, 0.75, 1]).tolist()
    return {
        "Minimum": least,
        "Lower quartile": lower,
        "Median": median,
        "Upper quartile": upper,
        "Mean": float(np.mean(times)),
        "Maximum": most,
    }


def _step_times(results: Results) -> Figure:
    times, cap, model = results["step_times"], results["step_cap"], fitted_model(results)
    shows_cap = cap <= 3 * max(times)
    end = 1.08 * max(*times, cap if shows_cap else 0)
    start = min(times) / 1.08 if min(times) > 0.5 * end else 0
    axes = charts.canvas("Time for one step (seconds)", "Density (per second)")
    bins = np.linspace(start, end, min(max(round(3 * len(times) ** 0.5), 10), 60) + 1)
    style = {"color": charts.COLOURS[0], "alpha": 0.35, "edgecolor": "white"}
    sns.histplot(x=times, bins=bins, stat="density", ax=axes, label="Measured", **style)
    grid = np.linspace(start, end, 400)
    density = lognorm.pdf(grid, model.sdlog, scale=np.exp(model.meanlog))
    charts.line(axes, grid, density, label="Fitted log-normal")
    if shows_cap:
        charts.guide(axes, f"Cap: {words.number(cap)} s", x=cap)
    above = lognorm.sf(cap, model.sdlog, scale=np.exp(model.meanlog))
    return Figure(
        "step_times",
        axes,
        f"The {len(times):,} measured step times, under their fit: meanlog {model.meanlog:.3f}, "
        f"sdlog {model.sdlog:.3f}. The cap cuts short {words.percent(above)} of the fit's steps.",
        f"A histogram of step times from {words.number(min(times))} to "
        f"{words.number(max(times))} seconds, under the fitted density.",
    )


def _clock_by_steps(results: Results) -> Figure:
    timeouts, means = (results.rows(name, "steps") for name in ("p_timeout", "mean_survivors"))
    top, bottom = charts.panels("Steps", "Chance of a timeout", "Mean survivors", shares=True)
    charts.compare(top, timeouts, "steps", label="With the clock")
    charts.compare(bottom, means, "steps", label="With the clock")
    without = [_untimed(results.moved(steps=steps))["mean_survivors"] for steps in means["steps"]]
    charts.line(bottom, means["steps"], without, charts.COLOURS[1], "No clock", linestyle="--")
    return Figure(
        "clock_by_steps",
        top,
        f"Timeouts and survivors by the bridge's length{where(results, 'steps')}. {key(means)}",
        f"Two charts against steps. Above is the chance of a timeout. {extent(timeouts)} Below "
        f"is the mean of survivors, beside the untimed game's. {extent(means, shares=False)}",
    )


def _fit_sensitivity(results: Results) -> Figure:
    model, count = fitted_model(results), len(results["step_times"])
    std_error, _ = model.std_errors(count)

    def timeout_at(meanlog: float) -> float:
        return timeout_chance(results["steps"], model._replace(meanlog=meanlog), _clock(results))

    meanlogs = model.meanlog + std_error * np.linspace(-3, 3, 61)
    ends = model.meanlog - _Z * std_error, model.meanlog + _Z * std_error
    axes = charts.canvas("meanlog (log seconds)", "Chance of a timeout", shares=True)
    axes.axvspan(*ends, color=charts.COLOURS[1], alpha=0.12, lw=0, label=f"Fit ± {_Z} s.e.")
    charts.line(axes, meanlogs, list(map(timeout_at, meanlogs)), label="Exact")
    at_fit = results.rows("p_timeout").assign(at=model.meanlog, exact=np.nan)
    charts.compare(axes, at_fit, "at", label="Simulated at the fit")
    low, high = (_roughly(timeout_at(end), 1) for end in ends)
    return Figure(
        "fit_sensitivity",
        axes,
        f"What {count:,} timings pin down. Moving meanlog {_Z} standard errors either way moves "
        f"the chance of a timeout{where(results)} from {low} to {high}.",
        f"The chance of a timeout against meanlog: {low} to {high} over the fit's interval.",
    )


def _roughly(chance: float, places: int) -> str:
    """A rough percentage that claims neither 0% nor 100%."""
    least = 10.0**-places / 100
    if not least / 2 < chance < 1 - least / 2:
        return f"under {least:.{places}%}" if chance < 0.5 else f"over {1 - least:.{places}%}"
    return f"{chance:.{places}%}"


def _untimed(results: Results) -> Answers:
    return untimed.exact(players=results["players"], steps=results["steps"], safe=results["safe"])


def fitted_model(results: Results) -> LogNormal:
    return LogNormal(results["meanlog"], results["sdlog"])


def _clock(results: Results) -> Clock:
    return Clock.set(results["time_limit"], results["step_cap"], results["follow_time"])
