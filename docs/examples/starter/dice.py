def play(rng, trials, *, rolls: int = 4):
    """Roll a die `rolls` times: does a six show?"""
    return {"saw_six": (rng.integers(1, 7, (trials, rolls)) == 6).any(axis=1)}


def exact(*, rolls):
    """Optional: with it, every run checks that the simulation agrees."""
    return {"mean_saw_six": 1 - (5 / 6) ** rolls}
