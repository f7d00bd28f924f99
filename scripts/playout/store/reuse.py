"""Finding the stored trials that are still those of a game.

A folder of shards is a lineage: all that one game played with one seed, while its inputs stood
still. If any input of any of them has changed, or a block plays otherwise, none is used.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from playout.engine.game import Game
from playout.engine.playing import Simulator
from playout.engine.soundness import REPLAY_SECONDS, first_unrepeated
from playout.store import sealed
from playout.store.fingerprints import fingerprint, new_name
from playout.store.layout import Layout
from playout.store.shards import Contents, read_marks


class Piece(NamedTuple):
    """A run of trials at one point, and the shard that has it."""

    start: int
    stop: int
    shard: str


class Lineage:
    def __init__(self, name: str) -> None:
        self.name = name
        self.pieces: defaultdict[str, list[Piece]] = defaultdict(list)  # by the point's key

    def add(self, piece: Piece, keys: Iterable[str]) -> None:
        for key in keys:
            self.pieces[key].append(piece)

    def cover(self, key: str, trials: int) -> tuple[list[Piece], list[range]]:
        """Pieces that hold a point's first trials once each, and the gaps that they leave."""
        used, gaps, reached = [], [], 0
        for piece in sorted(self.pieces[key], key=lambda piece: (piece.start, -piece.stop)):
            if reached <= piece.start and piece.stop <= trials:
                used.append(piece)
                gaps.append(range(reached, piece.start))
                reached = piece.stop
        return used, [gap for gap in [*gaps, range(reached, trials)] if gap]


def key_of(simulator: Simulator) -> str:
    return fingerprint(simulator.key.hex(), simulator.point, simulator.fitted)


def find_lineage(
    layout: Layout, game: Game, seed: int, points: Mapping[str, Simulator], taken: Collection[str]
) -> Lineage:
    """The fullest one that holds at these points, or else a new one. Others' are `taken`."""
    stem = fingerprint(game.name, seed, game.as_imported)
    folders = {each: sorted(each.glob("*.bin")) for each in layout.store.glob(f"shards/{stem}-*")}
    for folder in sorted(folders, key=lambda each: (-len(folders[each]), each)):
        if folder.name in taken:
            continue
        if (shards := _unchanged(game, folders[folder])) is not None and _repeat(shards, points):
            lineage = Lineage(folder.name)
            for file, each in shards.items():
                lineage.add(Piece(each.start, each.stop, f"{folder.name}/{file.stem}"), each.points)
            return lineage
    return Lineage(new_name(stem))


def _unchanged(game: Game, files: list[Path]) -> dict[Path, Contents] | None:
    shards: dict[Path, Contents] = {}
    checked: set[tuple[str, str]] = set()
    for file in files:
        if contents := sealed.read_if_intact(file, Contents):
            if game.first_changed(dict(contents.inputs.items() - checked)):
                return None
            checked |= contents.inputs.items()
            shards[file] = contents
    return shards


def _repeat(shards: dict[Path, Contents], points: Mapping[str, Simulator]) -> bool:
    held = defaultdict(list)
    for file, contents in sorted(shards.items(), key=lambda each: each[1].start):
        for key in contents.points.keys() & points.keys():
            held[key].append((file, contents.points[key][1]))
    for key, places in held.items():
        first_and_last = dict.fromkeys([places[0], places[-1]])
        marks = [mark for place in first_and_last for mark in read_marks(*place)]
        if marks and first_unrepeated(points[key], marks, REPLAY_SECONDS / len(held)):
            return False
    return True
