"""A game with real outcomes, and parameters that carry their own limits."""

from typing import Annotated, Literal

import numpy as np
from annotated_types import Interval


def play(
    rng,
    trials,
    *,
    load: Annotated[float, Interval(gt=0, le=2)] = 0.8,
    customers: Annotated[int, Interval(ge=2, le=1000)] = 20,
    service: Literal["fixed", "exponential"] = "exponential",
):
    """A till opens, and `customers` arrive at random, `load` of them a minute on average. Serving
    one takes a minute: exactly, or on average, as `service` says. How long does the last one wait?
    """
    wait = np.zeros(trials)
    for _ in range(customers - 1):
        served_in = 1 if service == "fixed" else rng.exponential(1, trials)
        wait = np.maximum(wait + served_in - rng.exponential(1 / load, trials), 0)
    return {"wait": wait, "had_to_wait": wait > 0}
