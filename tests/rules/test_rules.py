"""Discovering, checking and enforcing rules, against brute force."""

from itertools import permutations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from synthwidget.rules import Order, bounds, find_orders, one_to_one, partition
from synthwidget.rules.blocks import MissingTogether

# Few values and few rows, so that rules often hold.
CELLS = st.sampled_from([0.0, 1.0, 2.0, 3.0, np.nan])
TABLES = arrays(float, st.tuples(st.just(3), st.integers(1, 10)), elements=CELLS)
PAIRS = list(permutations(range(3), 2))


def texts(column):
    """Cells that can be compared, with missing equal to missing."""
    return [str(cell) for cell in column]


def determines(values, a, b):
    return len(set(zip(texts(values[a]), texts(values[b]), strict=True))) == len(set(texts(values[a])))


def exceeding(low, high):
    return sum(x > y for x, y in zip(low, high, strict=True))


@given(TABLES)
def test_a_partition_names_the_first_equal_row(values):
    cells = texts(values[0])
    assert partition(values[0]).tolist() == [cells.index(cell) for cell in cells]


@given(TABLES)
def test_columns_are_one_to_one_if_each_determines_the_other(values):
    assert one_to_one(values, 0, 1) == (determines(values, 0, 1) and determines(values, 1, 0))


@given(TABLES)
def test_orders_are_found_if_no_row_breaks_them(values):
    expected = [Order(a, b) for a, b in PAIRS if not exceeding(values[a], values[b])]
    assert find_orders(values, range(3), range(3)) == expected
    assert [Order(a, b) for a, b in PAIRS if Order(a, b).holds(values)] == expected


@given(TABLES, st.lists(st.sampled_from([Order(*pair) for pair in PAIRS])), st.integers(-1, 4))
def test_bounds_admit_just_the_values_that_keep_the_orders(values, orders, value):
    least, most = bounds(orders, 0, values)
    values[0] = value
    broken = np.zeros(values.shape[1], bool)
    for order in orders:
        broken |= order.violations(values) & (0 in order.columns)
    np.testing.assert_array_equal((least <= value) & (value <= most), ~broken)


@given(TABLES, st.booleans(), st.sampled_from(PAIRS))
def test_what_a_block_asks_of_some_columns_is_no_more_than_it_asks_of_all(values, led, known):
    rule = MissingTogether((0, 1, 2), led)
    part = rule.among(known)
    assert (part is None) == (led and 0 not in known)
    assert part is None or not (part.violations(values) & ~rule.violations(values)).any()
