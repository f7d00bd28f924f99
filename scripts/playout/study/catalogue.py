"""`playout games`: each game's rules and parameters, read from its code."""

import textwrap

from playout.engine.game import Game
from playout.exhibits.words import spell
from playout.study.config import parameters_of


def describe(game: Game) -> str:
    rules = textwrap.fill(
        " ".join(game.rules.split()), 88, initial_indent="  ", subsequent_indent="  "
    )
    parameters = parameters_of(game).values()
    width = max((len(each.name) for each in parameters), default=0)
    lines = [
        f"  {each.name:{width}}  {each.allowed}; "
        + ("required" if each.is_required else f"default {spell(each.check(each.default))}")
        for each in parameters
    ]
    return "\n".join([game.name, rules, "", *lines])
