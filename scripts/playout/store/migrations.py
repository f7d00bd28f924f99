"""Reading what earlier releases wrote. Nothing else in playout knows an old format.

Format 1 kept a shard as JSON, with the same trials of every point, and listed it in the manifest.
"""

import hashlib
import json
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct

from playout.engine.playing import Played
from playout.sampling.groups import narrowed
from playout.sampling.tally import Kind, Tally
from playout.store.layout import MANIFEST, NAME, Layout
from playout.store.sealed import DamagedError
from playout.store.shards import Shard, Shards, write_shard

# A built-in game may have gained others since, which those digests do not cover.
_OUTCOMES = {
    "bridge": ["survivors"],
    "timed_bridge": ["survivors", "timed_out", "first_survivor", "last_survivor"],
    "spider": ["turns", "winner"],
    "prisoners": ["first_win", "first_loss"],
}

OLD_WORK = rf"store/((plans|sweeps|fits|totals|sections|reports)/{NAME}|published)\.json"
OLD_SHARD = rf"store/shards/{NAME}/\d+-\d+\.json"
OLD_LOG = rf"logs/(fit/{NAME}|simulate/{NAME}/\d+-\d+)\.log"


class _Experiment(Struct):
    store: Annotated[str, Meta(pattern=f"^{NAME}$")]
    shard_ends: list[int]
    points: list[Any]


class _Manifest(Struct):
    study: dict[str, Any]
    experiments: dict[str, _Experiment]


class _Tally(Struct):
    kind: Kind
    values: list[int | float]
    counts: list[int]
    total: str
    squares: str
    bits: int | None = None
    highs: list[float] = []


def manifest(record: dict[str, Any]) -> dict[str, Any]:
    old = msgspec.convert(record, _Manifest)
    entries = msgspec.convert(old.study.get("experiments"), dict[str, dict[str, Any]])
    for name in old.experiments.keys() & entries:
        record["experiments"][name]["outcomes"] = _OUTCOMES.get(str(entries[name].get("game")))
    return record


def shard_files(layout: Layout) -> dict[str, dict[range, Path]]:
    """Those that the published results of format 1 were made from, by experiment."""
    old = msgspec.convert(json.loads((layout.root / MANIFEST).read_bytes()), _Manifest)
    return {
        name: {
            range(start, stop): layout.store / f"shards/{each.store}/{start + 1}-{stop}.json"
            for start, stop in pairwise([0, *each.shard_ends])
        }
        for name, each in old.experiments.items()
    }


def shards(files: dict[range, Path], into: Layout) -> Shards:
    """Write an experiment's shards again, in today's format and in another folder."""
    written = Shards([], [])
    for positions, file in files.items():
        points = [Played(each, [], {}) for each in _read_shard(file)]
        written.keys = list(map(str, range(len(points))))
        name = f"{file.parent.name}/{file.stem}-00000000"
        write_shard(
            into.stored("shards", name), positions, zip(written.keys, points, strict=True), dict
        )
        written.shards.append(Shard(name, positions.start, positions.stop, [*range(len(points))]))
    return written


def _read_shard(file: Path) -> list[dict[str, Tally]]:
    head, _, body = file.read_bytes().rstrip().removesuffix(b"}").partition(b'","content":')
    checksum = hashlib.sha256(f"{file.parent.name}/{file.name}\n".encode() + body).hexdigest()
    try:
        if head != b'{"sha256":"' + checksum.encode():
            raise ValueError("it does not match its checksum")
        points = msgspec.json.decode(body, type=list[dict[str, _Tally]])
        return [{name: _tally(each) for name, each in point.items()} for point in points]
    except (LookupError, ValueError, ArithmeticError, msgspec.DecodeError) as error:
        raise DamagedError(f"{file} is damaged: {error}") from error


def _tally(old: _Tally) -> Tally:
    is_float = old.bits or old.kind == "real"
    values = np.array(old.values, float) if is_float else narrowed(np.array(old.values, object))
    highs = np.array(old.highs) if old.bits else values
    sums = Fraction(old.total), Fraction(old.squares)
    return Tally(old.kind, values, highs, np.array(old.counts), old.bits, *sums)
