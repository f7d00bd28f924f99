"""What the post says of the bridge."""

from collections.abc import Iterator

from playout.exhibits import words
from playout.exhibits.results import Results
from playout.games.bridge.figures import RISK, longest_bridge
from playout.stats.verdicts import ANSWERED, Claim

CREDIT = (
    "After John Paul Helveston's post of 2021 on the Squid Game bridge, "
    "kept at github.com/jhelvy/jhelvy_quarto."
)

_RISKS = {18: "0.005", 19: "0.008", 20: "0.024", 21: "0.040", 22: "0.057", 23: "0.107"}


def claims(results: Results) -> Iterator[Claim]:
    if post := results.at_defaults():
        yield expected_survivors(post, "7")
        yield Claim.share("Fewer than two survive", "0.0036", _risk(post), 10_000)
    for steps, published in _RISKS.items():
        if post := results.at_defaults(steps=steps):
            yield Claim.share(f"Fewer than two survive {steps} steps", published, _risk(post), 1000)
    if (post := results.at_defaults("steps")) and (longest := longest_bridge(post)):
        yield Claim(f"The longest bridge with at most {RISK:.0%} risk", "asked", longest, ANSWERED)


def expected_survivors(post: Results, published: str) -> Claim:
    return Claim.stated(
        "Median survivors, called the expected number",
        published,
        post.get("median_survivors").exact,
        trials=10_000,
        note=f"The mean is {words.number(post.get('mean_survivors').exact, 6)}.",
    )


def _risk(post: Results) -> float:
    return post.get("p_fewer_than_two").exact
