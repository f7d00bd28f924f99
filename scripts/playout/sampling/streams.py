"""One random stream for each block of each point. See docs/reproducibility.md."""

import hashlib
import json
from typing import Any

import numpy as np

SEED_BYTES = 16
BLOCK_BYTES = 8


def canonical(value: Any) -> str:
    """The one spelling of a value: JSON with sorted keys, no spaces, and 3.0 as 3."""
    return json.dumps(_plain(value), sort_keys=True, separators=(",", ":"), allow_nan=False)


def _plain(value: Any) -> Any:
    match value:
        case float() if value.is_integer():
            return int(value)
        case list() | tuple():
            return [_plain(item) for item in value]
        case dict():
            return {key: _plain(item) for key, item in value.items()}
    return value


def point_key(game: str, changed: dict[str, Any]) -> bytes:
    """Name a point by its game and the parameters that differ from their defaults."""
    return hashlib.sha256(canonical([game, changed]).encode()).digest()


def stream(seed: int, key: bytes, block: int) -> np.random.Generator:
    # Every field has a fixed width, since SeedSequence takes [1, 7] and [1, 7, 0] for the same.
    entropy = seed.to_bytes(SEED_BYTES, "little") + key + block.to_bytes(BLOCK_BYTES, "little")
    words = np.frombuffer(entropy, "<u4").astype(np.uint32)
    return np.random.Generator(np.random.PCG64DXSM(np.random.SeedSequence(words)))
