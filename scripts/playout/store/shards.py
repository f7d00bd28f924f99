"""Shard files, which hold the tallies of every point, and the digests of tallies."""

from collections.abc import Iterable
from pathlib import Path

from playout.games.playing import Player, Tallies
from playout.sampling.streams import canonical
from playout.sampling.tally import Tally
from playout.store import sealed
from playout.store.fingerprints import sha256

_MERGE_EVERY = 8  # shards


def write_shard(file: Path, points: list[Tallies]) -> None:
    sealed.write(file, [{name: each.to_json() for name, each in at.items()} for at in points])


def read_shard(file: Path) -> list[Tallies]:
    return [{name: Tally.from_json(each) for name, each in at.items()} for at in sealed.read(file)]


def add_up(shards: Iterable[list[Tallies]], players: list[Player]) -> list[Tallies]:
    """The total at each point, with only a few shards in memory at a time."""

    def merge(some: list[list[Tallies]]) -> list[Tallies]:
        return [player.merge(parts) for player, *parts in zip(players, *some, strict=True)]

    held: list[list[Tallies]] = []
    for shard in shards:
        held.append(shard)
        if len(held) == _MERGE_EVERY:
            held = [merge(held)]
    return merge(held)


def point_digest(tallies: Tallies) -> str:
    return sha256(canonical({name: each.to_json() for name, each in tallies.items()}).encode())


def experiment_digest(point_digests: Iterable[str]) -> str:
    return sha256("".join(point_digests).encode())
