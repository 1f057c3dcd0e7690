"""Each vector instruction against NumPy."""

import operator

import numba
import numpy as np
import pytest

from stratwidgets._numba import lanes
from stratwidgets._numba.lanes import LANES, load, store

RNG = np.random.default_rng(0)
FLOATS = RNG.normal(size=(2, 3 * LANES))
FLOATS[1, ::3] = FLOATS[0, ::3]  # Ties.
WORDS = RNG.integers(0, 2**64, size=(2, 3 * LANES), dtype=np.uint64)  # Half have the top bit set.
START = 3  # Not aligned.
EIGHT = slice(START, START + LANES)


def stored(out):
    """The lanes that a kernel has put at START. It must have left the rest alone."""
    assert not np.delete(out, EIGHT).any()
    return out[EIGHT]


@pytest.mark.parametrize(
    ("operation", "reference", "values"),
    [
        *((op, op, FLOATS) for op in (operator.add, operator.sub, operator.mul)),
        *((op, op, WORDS) for op in (operator.add, operator.and_, operator.or_, operator.xor)),
        *((lanes.minimum, np.minimum, values) for values in (FLOATS, WORDS)),
        *((lanes.maximum, np.maximum, values) for values in (FLOATS, WORDS)),
    ],
)
def test_lane_by_lane(operation, reference, values):
    @numba.njit
    def apply(left, right, out):
        store(out, START, operation(load(left, START), load(right, START)))

    out = np.zeros_like(values[0])
    apply(*values, out)
    np.testing.assert_array_equal(stored(out), reference(*values[:, EIGHT]))


def test_a_number_stands_for_eight_of_itself():
    @numba.njit
    def apply(values, out):
        store(out, START, load(values, START) * 3 - 0.25 + lanes.repeat(1.5))

    out = np.zeros_like(FLOATS[0])
    apply(FLOATS[0], out)
    np.testing.assert_array_equal(stored(out), FLOATS[0, EIGHT] * 3 - 0.25 + 1.5)


def test_a_comparison_gives_one_bit_a_lane_and_nan_is_never_at_most():
    left, right = FLOATS[:, EIGHT].copy()
    left[1] = np.nan
    bits = numba.njit(lambda left, right: load(left, 0) <= load(right, 0))(left, right)
    assert bits == np.packbits(left <= right, bitorder="little")[0]


def test_a_partial_load_fills_up_with_zeros():
    @numba.njit
    def apply(values, count, out):
        store(out, START, lanes.load_some(values, START, count))

    for count in range(-1, LANES + 2):
        out = np.zeros_like(FLOATS[0])
        apply(FLOATS[0], count, out)
        expected = np.where(np.arange(LANES) < count, FLOATS[0, EIGHT], 0)
        np.testing.assert_array_equal(stored(out), expected)


def test_the_bits_of_floats_at_a_flat_index_take_the_lanes_numbers():
    @numba.njit
    def apply(matrix, out):
        store(out, START, lanes.as_words(load(matrix, 20)) ^ lanes.counting())

    out = np.zeros_like(WORDS[0])
    apply(FLOATS, out)
    expected = FLOATS.ravel()[20:28].view(np.uint64) ^ np.arange(LANES, dtype=np.uint64)
    np.testing.assert_array_equal(stored(out), expected)


def test_reductions():
    @numba.njit
    def apply(floats, words):
        eight = load(words, 0)
        ones = lanes.bit_count(words[0])
        return lanes.total(load(floats, 0)), lanes.least(eight), lanes.any_set(eight), ones

    single_bits = np.eye(LANES, dtype=np.uint64) << np.uint64(63)
    for words in (*WORDS.reshape(-1, LANES), *single_bits, np.zeros(LANES, dtype=np.uint64)):
        total, *rest = apply(FLOATS[0], words)
        assert total == pytest.approx(FLOATS[0, :LANES].sum(), rel=1e-14)
        assert rest == [words.min(), words.any(), np.bitwise_count(words[0])]


def test_a_square_is_stored_transposed():
    @numba.njit
    def apply(x, out):
        first = load(x, 0), load(x, 8), load(x, 16), load(x, 24)
        rows = (*first, load(x, 32), load(x, 40), load(x, 48), load(x, 56))
        lanes.store_transposed(out, START, out.shape[1], rows)

    square, out = RNG.normal(size=(LANES, LANES)), np.zeros((LANES, 3 * LANES))
    apply(square, out)
    np.testing.assert_array_equal([stored(row) for row in out], square.T)
