"""`playout games`: each game's rules and parameters, read from its code."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from playout.engine.game import Game, built_in_games, game_at
from playout.exhibits.words import spell
from playout.study.config import parameters_of


def catalogue(files: Sequence[Path]) -> str:
    return "\n\n".join(
        map(_describe, map(game_at, files) if files else map(Game, built_in_games()))
    )


def _describe(game: Game) -> str:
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
