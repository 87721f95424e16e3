"""What the trees of a forest and of boosting share: their table of nodes, their splits, and the way down.

A predictor is a code below 64, so that any split, of numbers or of labels, is one 64-bit mask.
"""

# ruff: noqa: NPY002 (compiled code has a generator of its own for each thread)

from collections.abc import Sequence

import numpy as np

from synthwidget.compiled import njit
from synthwidget.density.data.binning import CODES, UNKNOWN

# The columns of a table of nodes. LEFT is 0 in a leaf, the right child follows the left one, and a node's
# rows are those from START to STOP in its tree's order.
PREDICTOR, MASK, LEFT, START, STOP = range(5)


def join_trees(trees: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """One table for the nodes of several trees, with their rows laid end to end, and the root of each."""
    sizes = [len(tree) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    nodes = np.concatenate(trees)
    nodes[:, LEFT] += np.repeat(roots, sizes) * (nodes[:, LEFT] > 0)
    nodes[:, START:] += np.repeat(np.cumsum(nodes[roots, STOP]) - nodes[roots, STOP], sizes)[:, None]
    return nodes, roots


@njit(cache=True, nogil=True)
def find_leaves(nodes: np.ndarray, roots: np.ndarray, codes: np.ndarray, seed: int) -> np.ndarray:
    """The leaf that each row reaches in each tree, as trees x rows.

    Where its predictor is unknown, a row goes the way of a training row picked at random.
    """
    np.random.seed(seed)
    leaves = np.empty((len(roots), codes.shape[1]), np.int32)
    for tree in range(len(roots)):
        for row in range(codes.shape[1]):
            node = roots[tree]
            while nodes[node, LEFT]:
                code, left = codes[nodes[node, PREDICTOR], row], nodes[node, LEFT]
                if code == UNKNOWN:
                    picked = np.random.random() * (nodes[node, STOP] - nodes[node, START])
                    node = left + (nodes[node, START] + picked >= nodes[left, STOP])
                else:
                    node = left + 1 - ((nodes[node, MASK] >> code) & 1)
            leaves[tree, row] = node
    return leaves


@njit(cache=True, nogil=True)
def split_node(nodes: np.ndarray, node: int, left: int, rows: np.ndarray, column: np.ndarray, mask: int) -> None:
    """Give a node its children, and move the rows of the left one to the front."""
    start, stop = nodes[node, START], nodes[node, STOP]
    middle = start
    for position in range(start, stop):
        row = rows[position]
        rows[position] = rows[middle]
        rows[middle] = row
        middle += (mask >> column[row]) & 1
    nodes[node, MASK], nodes[node, LEFT] = mask, left
    nodes[left, START], nodes[left, STOP] = start, middle
    nodes[left + 1, START], nodes[left + 1, STOP] = middle, stop


@njit(cache=True, nogil=True)
def order_codes(table: np.ndarray, sizes: np.ndarray, unordered: bool, seen: np.ndarray) -> tuple[int, float]:
    """Write the codes that a node holds into `seen`, in the order in which to cut them.

    `table` is codes x classes. Labels are sorted along the first principal component of their class profiles, found
    by power iteration. Returns how many codes there are, and a penalty in log-likelihood for choosing among their
    cuts.
    """
    found = 0
    for code in range(CODES):
        seen[found] = code
        found += sizes[code] > 0
    if not unordered or found < 3:
        # Bonferroni: the log of the number of cuts.
        return found, np.log(max(found - 1, 1))
    classes, rows = table.shape[1], 0
    work = np.zeros((5, CODES))
    means, spreads, direction, product, scores = work[0], work[1], work[2], work[3], work[4]
    for index in range(found):
        rows += sizes[seen[index]]
        for each in range(classes):
            means[each] += table[seen[index], each]
            spreads[each] += abs(table[seen[index], each])
    for each in range(classes):
        means[each] /= rows
        product[each] = np.random.random() - 0.5
    # Only the order matters, so a rough component serves.
    for _ in range(3):
        for each in range(classes):
            direction[each], product[each] = product[each] / (spreads[each] + 1), 0
        for index in range(found):
            code, score = seen[index], 0.0
            for each in range(classes):
                score += (table[code, each] - means[each] * sizes[code]) * direction[each]
            scores[index] = score / (sizes[code] + 1)
            for each in range(classes):
                product[each] += scores[index] * (table[code, each] - means[each] * sizes[code])
    for index in range(1, found):
        while index and scores[index] < scores[index - 1]:
            scores[index], scores[index - 1] = scores[index - 1], scores[index]
            seen[index], seen[index - 1] = seen[index - 1], seen[index]
            index -= 1
    # Each further label doubles the possible splits, for which Bonferroni would charge log 2 = 0.69. The charge is a
    # little less, as those splits overlap and only some are tried.
    return found, 0.6 * (found - 2)


@njit(cache=True, nogil=True)
def mask_of(seen: np.ndarray, sizes: np.ndarray, found: int, cut: int, unordered: bool) -> int:
    """The mask that sends the first `cut` codes left. Labels that the node lacks go with the majority."""
    if not unordered:
        return ~(-2 << (seen[cut - 1] + seen[cut] - 1) // 2)
    left, right, majority = 0, 0, 0
    for index in range(found):
        if index < cut:
            left, majority = left | 1 << seen[index], majority + sizes[seen[index]]
        else:
            right, majority = right | 1 << seen[index], majority - sizes[seen[index]]
    return ~right if majority > 0 else left
