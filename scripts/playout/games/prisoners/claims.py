"""What the post says of the prisoners."""

import math
from collections.abc import Iterator

from playout.exhibits.results import Results
from playout.games.prisoners.exact import chance_free, poisson_limit
from playout.stats.verdicts import Claim

CREDIT = (
    "After David Robinson's post of 2020 on FiveThirtyEight's Riddler of 1 May, "
    "kept at github.com/dgrtwo/dgrtwo.github.com."
)

_TRIALS = 100_000
_RANKED = {0.35: "0.286", 0.37: "0.286", 0.36: "0.285", 0.30: "0.284", 0.34: "0.284"}
_PLACES = ("first", "second", "third", "fourth", "fifth")
_BEST = {2: ("2/3", 2 / 3), 3: ("(6 − 2√2)/7", (6 - 2 * math.sqrt(2)) / 7)}


def claims(results: Results) -> Iterator[Claim]:
    if post := results.at_defaults("flips"):
        yield from _four_prisoners(post)
    for size, (published, value) in _BEST.items():
        if post := results.at_defaults("flips", prisoners=size):
            truth = post.get("optimal_flip").exact
            yield Claim.formula(f"Best p for {size} prisoners", published, value, truth)
    if post := results.at_defaults("flips", "prisoners"):
        coins, chance = poisson_limit(post["heads"])
        yield Claim.stated("Coins flipped, in the Poisson limit", "1.386312", coins)
        yield Claim.stated("Chance of going free, in the Poisson limit", "0.25", chance)


def _four_prisoners(post: Results) -> Iterator[Claim]:
    exact = {flip: float(chance_free(4, 0.5, flip)) for flip in [0.2, 1, *_RANKED]}
    if 0.2 in post["flips"]:
        yield Claim.stated("Going free at p = 0.2", "0.2465", exact[0.2])
    if 1 in post["flips"]:
        yield Claim.formula("Going free at p = 1", "1/16", 1 / 16, exact[1])
    true_order = sorted(_RANKED, key=exact.__getitem__, reverse=True)
    for place, (flip, published) in enumerate(_RANKED.items()):
        if flip in post["flips"]:
            true_place = true_order.index(flip)
            note = ""
            if place != true_place:
                ranked, really = _PLACES[place], _PLACES[true_place]
                note = f"The post ranks it {ranked} of these; it is really {really}."
            text = f"Going free at p = {flip:.2f}"
            yield Claim.share(text, published, exact[flip], _TRIALS, note)
    yield Claim.stated("Best p", "0.3420391", post.get("optimal_flip").exact)
    yield Claim.stated("Going free at the best p", "0.2848424", post.get("p_free_at_best").exact)
