"""What the post says of the spider."""

from collections.abc import Iterator

import numpy as np

from playout.exhibits.results import Results
from playout.games.spider.figures import exact_turns
from playout.stats.verdicts import Claim

CREDIT = (
    "After the statsonthecloud blog's post on the Insey Winsey Spider game, "
    "whose code is kept at github.com/statsonthecloud/blog."
)

_TRIALS = 200_000


def claims(results: Results) -> Iterator[Claim]:
    if not (post := results.at_defaults()):
        return
    chances, mean = exact_turns(post), post.get("mean_turns").exact
    turns = np.arange(1, chances.size + 1)
    deviation = float(np.sqrt(chances @ (turns - mean) ** 2))
    yield Claim.stated("Fewest turns", "2", int(turns[chances > 0][0]), _TRIALS)
    yield Claim.stated("Commonest number of turns", "3", post.get("mode_turns").exact, _TRIALS)
    yield Claim.mean("Mean turns", "8.15", mean, deviation, _TRIALS)
    median = f"The median is {post.get('median_turns').exact:.0f}."
    yield Claim.share("Games that end within 8 turns", "50%", chances[:8].sum(), _TRIALS, median)
