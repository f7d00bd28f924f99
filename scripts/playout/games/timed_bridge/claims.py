"""What the post says of the timed bridge."""

from collections.abc import Iterator

from playout.exhibits.results import Results
from playout.games.bridge import claims as bridge
from playout.games.timed_bridge.figures import fitted_model, summarise_times
from playout.stats.verdicts import Claim

CREDIT = bridge.CREDIT

_SUMMARY = {
    "Minimum": "10",
    "Lower quartile": "20",
    "Median": "28",
    "Upper quartile": "66",
    "Mean": "53.65",
    "Maximum": "184",
}


def claims(results: Results) -> Iterator[Claim]:
    if post := results.at_defaults(*results.values.keys() - {"step_times"}):
        times, model = post["step_times"], fitted_model(post)
        for name, value in summarise_times(times).items():
            yield Claim.stated(f"{name} of the step times", _SUMMARY[name], value)
        of_meanlog, of_sdlog = model.std_errors(len(times))
        yield Claim.stated("meanlog", "3.5781872", model.meanlog)
        yield Claim.stated("Standard error of meanlog", "0.2140201", of_meanlog)
        yield Claim.stated("sdlog", "0.8824273", model.sdlog)
        yield Claim.stated("Standard error of sdlog", "0.1513350", of_sdlog)
    if post := results.at_defaults():
        yield bridge.expected_survivors(post, "5")
