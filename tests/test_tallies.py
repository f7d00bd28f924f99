"""Blocks, streams and tallies."""

import json
from fractions import Fraction
from itertools import pairwise
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playout.sampling import tally
from playout.sampling.blocks import block_at, blocks_over
from playout.sampling.streams import canonical, stream
from playout.sampling.tally import Tally

REALS = st.floats(-1e300, 1e300)
WHOLE = st.integers(-(10**30), 10**30) | st.integers(-5, 5)


def as_array(values):
    return np.array(values, float if isinstance(values[0], float) else object)


@pytest.mark.parametrize("longest", [8, 16, 4096])
def test_blocks_double_and_tile_the_trials(longest):
    blocks = list(blocks_over(range(5 * longest), longest))
    assert [block.number for block in blocks] == list(range(len(blocks)))
    assert blocks[0] == (0, 0, 8)
    for block, after in pairwise(blocks):
        assert (after.start, after.stop - after.start) == (block.stop, min(block.stop, longest))
        assert block_at(block.stop - 1, longest) == block


def test_no_two_seeds_share_a_block():
    seeds, blocks = [0, 1, 2, 2**32, 2**32 + 1, 2**64 + 1], [*range(50), 2**32, 2**32 + 1]
    words = [stream(s, bytes(32), b).bit_generator.random_raw(4) for s in seeds for b in blocks]
    assert np.unique(words).size == 4 * len(seeds) * len(blocks)


def test_canonical_spelling():
    assert canonical({"b": [3.0, 0.07, True], "a": "é"}) == '{"a":"\\u00e9","b":[3,0.07,true]}'


@given(st.lists(REALS, min_size=1, max_size=200) | st.lists(WHOLE, min_size=1, max_size=200))
def test_sums_are_exact(values):
    made = Tally.of(as_array(values))
    assert made.total == sum(map(Fraction, values))
    assert made.squares == sum(Fraction(value) ** 2 for value in values)


@given(
    st.lists(st.floats(-1e3, 1e3) | st.floats(1, 1.001), min_size=2, max_size=120)
    | st.lists(WHOLE, min_size=2, max_size=120),
    st.randoms(use_true_random=False),
)
def test_a_tally_does_not_depend_on_grouping_or_order(values, random):
    with mock.patch.object(tally, "MOST_VALUES", 100 if len(values) % 2 else 16):
        whole = Tally.of(as_array(values))
        random.shuffle(values)
        cuts = sorted({0, len(values), *(random.randrange(len(values)) for _ in range(4))})
        parts = [Tally.of(as_array(values[start:stop])) for start, stop in pairwise(cuts)]
        merged = parts[0]
        for part in parts[1:]:
            merged = Tally.merge([Tally.from_json(json.loads(json.dumps(part.to_json()))), merged])
    assert canonical(merged.to_json()) == canonical(whole.to_json())


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.uint16, np.int64, np.uint64])
@pytest.mark.parametrize("size", [9, 1 << 14, (1 << 14) + 1])
def test_every_way_of_counting_agrees(dtype, size):
    outcome = np.random.default_rng(1).integers(0, 100, 2 * size).astype(dtype)[::2]
    made, (values, counts) = Tally.of(outcome), np.unique(outcome, return_counts=True)
    assert (made.values.tolist(), made.counts.tolist()) == (values.tolist(), counts.tolist())


@pytest.mark.parametrize("kind", ["real", "whole"])
def test_a_tally_stays_small_however_many_values_it_meets(kind):
    rng = np.random.default_rng(1)
    draw = rng.standard_normal if kind == "real" else lambda n: rng.integers(-(2**62), 2**62, n)
    merged = Tally.merge([Tally.of(draw(50_000)) for _ in range(8)])
    assert (merged.kind, merged.trials) == (kind, 400_000)
    assert merged.values.size <= tally.MOST_VALUES


def test_counts_past_32_bits_stay_exact():
    merged = Tally.of(np.array([0, 3, 3], np.uint8))
    for _ in range(48):
        merged = Tally.merge([merged, merged])
    merged = Tally.from_json(Tally.merge([merged, Tally.of(np.array([3]))]).to_json())
    assert merged.counts.tolist() == [2**48, 2**49 + 1]
    assert merged.squares == 9 * (2**49 + 1)
