"""Grows one classification tree (CART, with the entropy criterion) and checks it on out-of-bag rows.

The target is a state, of which there may be thousands, so each node merges them into a few classes.
"""

# ruff: noqa: NPY002 (compiled code has a generator of its own for each thread)

import numpy as np

from synthwidget.compiled import njit
from synthwidget.density.data.binning import CODES
from synthwidget.density.trees.nodes import LEFT, PREDICTOR, START, STOP, mask_of, order_codes, split_node

# About how many classes a large node tells apart. More would see finer differences of shape, at a cost in time and in
# noise.
_CLASSES = 10
# The fewest rows of the bag in a leaf. Half as many again join it from outside the bag, so that a draw has about six
# donors or more.
_LEAF = 4
# The penalty that a predictor is tried, once some split gains. Skipping a few decorrelates the trees; skipping many
# would miss the one predictor that fixes a column.
_SHARE_TRIED = 0.85


@njit(cache=True, nogil=True)
def _classify(states: np.ndarray, rows: np.ndarray, counts: np.ndarray, classes: np.ndarray) -> int:
    """Merge neighbouring states into classes of about equal size, and write the class of each row."""
    counts[:] = 0
    most = 0
    for row in rows:
        counts[states[row]] += 1
        most = max(most, counts[states[row]])
    # Classes grow with the root of the rows, as a histogram's bins do. A dominant state takes one class, and must not
    # leave all the others to share the next.
    share = max(1.0, (len(rows) - most) / (min(_CLASSES, 2 + int(np.sqrt(len(rows)) / 2)) - 1))
    current, filled = 0, 0
    for state in range(len(counts)):
        count = counts[state]
        if count and filled and filled + count / 2 > share and current < 2 * _CLASSES - 1:
            current, filled = current + 1, 0
        filled += count
        counts[state] = current
    for position in range(len(rows)):
        classes[position] = counts[states[rows[position]]]
    return current + 1


@njit(cache=True, nogil=True)
def _best_split(
    codes: np.ndarray,
    unordered: np.ndarray,
    rows: np.ndarray,
    classes: np.ndarray,
    count: int,
    xlogx: np.ndarray,
) -> tuple[float, int, int]:
    """The best split on a random part of the predictors: its gain, predictor and mask.

    The gain is the multinomial log-likelihood ratio (half the G statistic), less its expectation under independence,
    which is half the degrees of freedom, and less the penalty for choosing the cut.
    """
    table, work = np.zeros((CODES, count), np.int32), np.zeros((4, CODES), np.int32)
    totals, left, sizes, seen = work[0], work[1], work[2], work[3]
    for position in range(len(rows)):
        totals[classes[position]] += 1
    before = (count - 1) / 2 - xlogx[len(rows)]
    for each in range(count):
        before += xlogx[totals[each]]
    best, chosen, mask = -np.inf, -1, 0
    first = int(np.random.random() * len(codes))
    for turn in range(len(codes)):
        if best > 0 and np.random.random() > _SHARE_TRIED:
            continue
        predictor = (first + turn) % len(codes)
        column = codes[predictor]
        for position in range(len(rows)):
            code = column[rows[position]]
            table[code, classes[position]] += 1
            sizes[code] += 1
        found, penalty = order_codes(table, sizes, unordered[predictor], seen)
        taken, cut = 0, 0
        for index in range(found):
            taken += sizes[seen[index]]
            gain = -xlogx[taken] - xlogx[len(rows) - taken] - before - penalty
            for each in range(count):
                left[each] += table[seen[index], each]
                table[seen[index], each] = 0
                gain += xlogx[left[each]] + xlogx[totals[each] - left[each]]
            if gain > best and _LEAF <= taken <= len(rows) - _LEAF:
                best, cut = gain, index + 1
        if cut:
            chosen, mask = predictor, mask_of(seen, sizes, found, cut, unordered[predictor])
        left[:] = 0
        sizes[:] = 0
    return best, chosen, mask


@njit(cache=True, nogil=True)
def grow(
    codes: np.ndarray,
    unordered: np.ndarray,
    states: np.ndarray,
    n_states: int,
    bag: np.ndarray,
    order: np.ndarray,
    xlogx: np.ndarray,
    seed: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Grow a tree on the rows in `bag`, and sort all rows, in `order`, into its leaves.

    Returns the nodes and two rows of gains: the best at or below each node, and its parent's.
    """
    np.random.seed(seed)
    most = 2 * (len(bag) // _LEAF) + 1
    nodes, bagged = np.zeros((most, 5), np.int64), np.zeros((most, 5), np.int64)
    gains = np.zeros((2, most))
    counts, classes = np.zeros(n_states, np.int32), np.zeros(len(bag), np.int32)
    nodes[0, STOP], bagged[0, STOP] = len(order), len(bag)
    node, used = -1, 1
    while node + 1 < used:
        node += 1
        gains[0, node] = -np.inf
        rows = bag[bagged[node, START] : bagged[node, STOP]]
        count = _classify(states, rows, counts, classes) if len(rows) >= 2 * _LEAF else 0
        if count < 2:
            continue
        gain, predictor, mask = _best_split(codes, unordered, rows, classes, count, xlogx)
        if predictor >= 0:
            gains[0, node], nodes[node, PREDICTOR] = gain, predictor
            split_node(nodes, node, used, order, codes[predictor], mask)
            split_node(bagged, node, used, bag, codes[predictor], mask)
            used += 2
    for node in range(used - 1, -1, -1):
        left = nodes[node, LEFT]
        if left:
            gains[0, node] = max(gains[0, node], gains[0, left], gains[0, left + 1])
            gains[1, left] = gains[1, left + 1] = gains[0, node]
    gains[1, 0] = np.inf
    return nodes[:used], gains[:, :used]


@njit(cache=True, nogil=True)
def add_out_of_bag_probs(
    leaves: np.ndarray,
    order: np.ndarray,
    out_of_bag: np.ndarray,
    groups: np.ndarray,
    n_states: int,
    probs: np.ndarray,
) -> None:
    """For each grouping and out-of-bag row, add the share of its leaf's other rows that are in its group."""
    counts = np.zeros(n_states, np.int32)
    for grouping in range(len(groups)):
        group = groups[grouping]
        for leaf in range(len(leaves)):
            rows = order[leaves[leaf, START] : leaves[leaf, STOP]]
            for row in rows:
                counts[group[row]] += 1
            each = 1 / max(1, len(rows) - 1)
            for row in rows:
                probs[grouping, row] += out_of_bag[row] * (counts[group[row]] - 1) * each
            for row in rows:
                counts[group[row]] = 0
