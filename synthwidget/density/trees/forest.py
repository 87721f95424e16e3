"""A probability forest over states, pruned and smoothed by its out-of-bag likelihood."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from synthwidget.density.trees.growing import add_out_of_bag_probs, grow
from synthwidget.density.trees.nodes import LEFT, START, STOP, find_leaves, join_trees

# Each tree is grown without one fold. Two thirds of the rows is about the 63% that a bootstrap holds.
_FOLDS = 3
# The gains in log-likelihood that a split may be asked for. A gain of 3 is a likelihood ratio of 20, and each next one
# squares that.
_MIN_GAINS = (3, 6, 12)
# About how many rows choose the pruning and the few mixture weights. More would mainly cost time.
_VALIDATION_ROWS = 4000
# A dense table is quicker to index, and is used up to 80 MB.
_DENSE_CELLS = 10_000_000
# Bounds the time, and stops short of convergence: the weights stay nearer to their even start, so scores are smoother
# than the likeliest weights would make them.
_EM_STEPS = 12


@dataclass(frozen=True, eq=False)
class Forest:
    """Trees whose leaves count the states of training rows.

    Scores are smoothed by linear interpolation (Jelinek-Mercer) over `groupings`, which merge neighbouring states
    ever more coarsely. Each grouping's share in the leaves is spread over the group as the prior spreads it, and the
    results are mixed by `weights`. The last grouping is a single group, which keeps every score finite.
    """

    nodes: np.ndarray
    roots: np.ndarray
    # Nodes x states, filled for leaves only.
    leaf_probs: sparse.csr_array
    # Each state's share of all training rows.
    prior: np.ndarray
    groupings: np.ndarray
    weights: np.ndarray

    def predict(self, codes: np.ndarray, seed: int = 0) -> np.ndarray:
        """Rows x states: the mean over trees of each state's share of the row's leaf."""
        leaves, trees = find_leaves(self.nodes, self.roots, codes, seed).T, len(self.roots)
        reached = np.full(leaves.size, 1 / trees, np.float32), leaves.ravel(), np.arange(len(leaves) + 1) * trees
        return (sparse.csr_array(reached, shape=(len(leaves), len(self.nodes))) @ self.leaf_probs).toarray()

    def probability(self, codes: np.ndarray, states: np.ndarray) -> np.ndarray:
        """The smoothed probability of one state a row."""
        leaves = find_leaves(self.nodes, self.roots, codes, 0)
        found = sum(self._smoothed[tree, states] for tree in leaves) / len(leaves)
        return found + self.weights[-1] * self.prior[states]

    @cached_property
    def _smoothed(self) -> np.ndarray | sparse.csr_array:
        if len(self.groupings) == 2:
            probs = self.leaf_probs * self.weights[0]
            return probs.toarray() if np.prod(probs.shape) < _DENSE_CELLS else probs
        spread = sum(
            weight * (group[:, None] == group) * self.prior / np.bincount(group, self.prior + 1e-30)[group]
            for weight, group in zip(self.weights[:-1], self.groupings[:-1], strict=True)
        )
        return self.leaf_probs @ np.asarray(spread, np.float32)


def fit_forest(
    codes: np.ndarray,
    unordered: np.ndarray,
    states: np.ndarray,
    groupings: np.ndarray,
    size: int,
    random: np.random.Generator,
) -> tuple[Forest, float]:
    """Grow each tree on two thirds of the rows, fill its leaves with all, and let the rest set the smoothing.

    Post-pruning keeps a split if it, or one below it, gains enough log-likelihood. The out-of-bag rows choose that
    threshold among `_MIN_GAINS`. Returns the forest, and the mean log probability that it gives to their states.
    """
    rows, n_states = len(states), groupings.shape[1]
    xlogx = np.arange(rows + 1) * np.log(np.arange(rows + 1).clip(min=1))
    groups = np.ascontiguousarray(groupings[:-1, states])
    folds = random.integers(_FOLDS, size=(size // _FOLDS, rows))
    out_of_bag = np.concatenate([folds == fold for fold in range(_FOLDS)])
    probs = np.zeros((len(_MIN_GAINS), len(groups), rows))
    grown = []
    for out in out_of_bag:
        bag, order = np.flatnonzero(~out).astype(np.int32), np.arange(rows, dtype=np.int32)
        tree, (own, above) = grow(codes, unordered, states, n_states, bag, order, xlogx, int(random.integers(2**31)))
        for min_gain, total in zip(_MIN_GAINS, probs, strict=True):
            add_out_of_bag_probs(tree[(own < min_gain) & (above >= min_gain)], order, out, groups, n_states, total)
        grown.append((tree, own, above, order))

    counts = np.bincount(states, minlength=n_states)
    checked = slice(None, None, max(1, rows // _VALIDATION_ROWS))
    weights, scores = _mixture_weights(probs[:, :, checked] / len(folds), states[checked], counts, groupings)
    best = int(scores.argmax())
    nodes, roots = join_trees([_pruned(tree, own, above, _MIN_GAINS[best]) for tree, own, above, _ in grown])
    donors = np.concatenate([states[order] for *_, order in grown])
    return Forest(
        nodes,
        roots,
        _leaf_probs(nodes, donors, n_states),
        counts / rows,
        groupings,
        weights[best],
    ), scores[best]


def _mixture_weights(
    probs: np.ndarray, states: np.ndarray, counts: np.ndarray, groupings: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each pruning, the groupings' likeliest weights, by expectation-maximisation, and their score."""
    # Leave-one-out, or a state of one row would seem certain within its group. Taking 0.99 for 1 avoids 0 / 0.
    within = [(counts[states] - 0.99) / (np.bincount(group, counts)[group[states]] - 0.99) for group in groupings]
    parts = np.concatenate([probs, np.ones_like(probs[:, :1])], axis=1) * within
    weights = np.full(parts.shape[:2], 1 / len(groupings))
    for _ in range(_EM_STEPS):
        mixed = np.einsum("pg,pgr->pr", weights, parts)
        # Half a row for each grouping (Jeffreys' prior) keeps every weight above zero.
        weights = (weights * np.einsum("pgr,pr->pg", parts, 1 / mixed) + 0.5) / (len(states) + len(groupings) / 2)
    return weights, np.log(mixed).mean(axis=1)


def _pruned(tree: np.ndarray, own: np.ndarray, above: np.ndarray, min_gain: float) -> np.ndarray:
    kept = above >= min_gain
    tree[:, LEFT] = np.where(own < min_gain, 0, (np.cumsum(kept) - 1)[tree[:, LEFT]])
    return tree[kept]


def _leaf_probs(nodes: np.ndarray, donors: np.ndarray, n_states: int) -> sparse.csr_array:
    leaves = np.flatnonzero(nodes[:, LEFT] == 0)
    leaves = leaves[np.argsort(nodes[leaves, START])]
    sizes = nodes[:, STOP] - nodes[:, START]
    cells, counts = np.unique(np.repeat(leaves * n_states, sizes[leaves]) + donors, return_counts=True)
    leaf, state = np.divmod(cells, n_states)
    starts = np.searchsorted(leaf, np.arange(len(nodes) + 1))
    return sparse.csr_array(((counts / sizes[leaf]).astype(np.float32), state, starts), shape=(len(nodes), n_states))
