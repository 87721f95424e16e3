"""A forest that gives a distribution over symbols, smoothed as far as held-out rows ask."""

import os
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from synthwidget.synthesis.nodes import LEFT, START, STOP, descend, join
from synthwidget.synthesis.trees import add_held_out_shares, grow

P = lambda k, d: type(d)(os.environ.get(k, d))
# A split is kept if it, or one below it, gains this much log-likelihood beyond chance.
_PRUNINGS = eval(P("PRUN", "(1.5, 3.0, 6.0)"))
_VALIDATION_ROWS = 4000
_DENSE_CELLS = 10_000_000


@dataclass(frozen=True, eq=False)
class Forest:
    """Trees whose leaves count the symbols of training rows.

    `groupings` merge neighbouring symbols ever more coarsely. To score a symbol, each grouping's share in the
    leaves is spread over the group as the whole table spreads it, and the results are mixed by `weights`.
    The last grouping is a single group, which keeps every score finite.
    """

    nodes: np.ndarray
    roots: np.ndarray
    # Nodes x symbols, filled for leaves only.
    leaf_shares: sparse.csr_array
    overall: np.ndarray
    groupings: np.ndarray
    weights: np.ndarray
    # Trees x training rows: whether the tree was grown without the row.
    held_out: np.ndarray
    # The mean log probability of the training rows' symbols, each under trees that did not see it.
    score: float

    def leaves(self, codes: np.ndarray, seed: int = 0) -> np.ndarray:
        return descend(self.nodes, self.roots, codes, seed)

    def shares(self, leaves: np.ndarray) -> np.ndarray:
        """Rows x symbols: the mean over trees of each symbol's share of the row's leaf."""
        return _summed(leaves, np.full(leaves.shape, 1 / len(leaves)), self.leaf_shares)

    def probability(self, leaves: np.ndarray, symbols: np.ndarray) -> np.ndarray:
        """The smoothed probability of one symbol a row."""
        found = sum(self._smoothed[tree, symbols] for tree in leaves) / len(leaves)
        return found + self.weights[-1] * self.overall[symbols]

    def held_out_shares(self, codes: np.ndarray, symbols: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """Training rows x classes, as `shares` would give them had the forest not seen the row."""
        leaves = self.leaves(codes)
        sizes = (self.nodes[:, STOP] - self.nodes[:, START])[leaves]
        votes = self.held_out / np.maximum(sizes - 1, 1)
        members = sparse.csr_array((np.ones(len(classes), np.float32), (np.arange(len(classes)), classes)))
        shares = _summed(leaves, votes * sizes, self.leaf_shares @ members)
        shares[np.arange(len(symbols)), classes[symbols]] -= votes.sum(axis=0)
        shares = shares.clip(min=0) + np.float32(1e-4) * (self.overall @ members).astype(np.float32)
        return shares / shares.sum(axis=1, keepdims=True)

    @cached_property
    def _smoothed(self) -> np.ndarray | sparse.csr_array:
        if len(self.groupings) == 2:
            shares = self.leaf_shares * self.weights[0]
            return shares.toarray() if np.prod(shares.shape) < _DENSE_CELLS else shares
        spread = sum(
            weight
            * (group[:, None] == group)
            * self.overall
            / np.bincount(group, self.overall + 1e-30)[group]
            for weight, group in zip(self.weights[:-1], self.groupings[:-1], strict=True)
        )
        return self.leaf_shares @ np.asarray(spread, np.float32)


def _summed(leaves: np.ndarray, weights: np.ndarray, table: sparse.csr_array) -> np.ndarray:
    """For each row, the weighted sum of the table's lines for its leaves."""
    trees, rows = leaves.shape
    reached = (weights.T.astype(np.float32).ravel(), leaves.T.ravel(), np.arange(rows + 1) * trees)
    picker = sparse.csr_array(reached, shape=(rows, table.shape[0]))
    return picker @ table.toarray() if table.shape[1] <= 64 else (picker @ table).toarray()


def fit_forest(
    codes: np.ndarray,
    unordered: np.ndarray,
    symbols: np.ndarray,
    groupings: np.ndarray,
    size: int,
    random: np.random.Generator,
) -> Forest:
    """Grow each tree on half of the rows, fill its leaves with all, and let the other half set the smoothing."""
    rows, alphabet = len(symbols), groupings.shape[1]
    xlogx = np.arange(rows + 1) * np.log(np.arange(rows + 1).clip(min=1))
    groups = np.ascontiguousarray(groupings[:-1, symbols])
    halves = random.random((size // 2, rows)) < 0.5
    held_out = np.concatenate([halves, ~halves])
    shares = np.zeros((len(_PRUNINGS), len(groups), rows))
    grown = []
    for out in held_out:
        bag, order = np.flatnonzero(~out).astype(np.int32), np.arange(rows, dtype=np.int32)
        tree, (own, above) = grow(
            codes, unordered, symbols, alphabet, bag, order, xlogx, random.integers(2**31)
        )
        for pruning, total in zip(_PRUNINGS, shares, strict=True):
            add_held_out_shares(
                tree[(own < pruning) & (above >= pruning)], order, out, groups, alphabet, total
            )
        grown.append((tree, own, above, order))

    counts = np.bincount(symbols, minlength=alphabet)
    checked = slice(None, None, max(1, rows // _VALIDATION_ROWS))
    weights, scores = _mix(shares[:, :, checked] / len(halves), symbols[checked], counts, groupings)
    best = int(scores.argmax())
    nodes, roots = join([_pruned(tree, own, above, _PRUNINGS[best]) for tree, own, above, _ in grown])
    donors = np.concatenate([symbols[order] for *_, order in grown])
    return Forest(
        nodes,
        roots,
        _leaf_shares(nodes, donors, alphabet),
        counts / rows,
        groupings,
        weights[best],
        held_out,
        scores[best],
    )


def _mix(
    shares: np.ndarray, symbols: np.ndarray, counts: np.ndarray, groupings: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each pruning, the likeliest weights of the groupings, by expectation-maximisation, and their score."""
    # A row is taken out of the counts too, or a symbol of its own would seem certain within its group.
    within = [
        (counts[symbols] - 0.99) / (np.bincount(group, counts)[group[symbols]] - 0.99) for group in groupings
    ]
    parts = np.concatenate([shares, np.ones_like(shares[:, :1])], axis=1) * within
    weights = np.full(parts.shape[:2], 1 / len(groupings))
    for _ in range(12):
        mixed = np.einsum("pg,pgr->pr", weights, parts)
        weights = (weights * np.einsum("pgr,pr->pg", parts, 1 / mixed) + 0.5) / (
            len(symbols) + len(groupings) / 2
        )
    return weights, np.log(mixed).mean(axis=1)


def _pruned(tree: np.ndarray, own: np.ndarray, above: np.ndarray, pruning: float) -> np.ndarray:
    kept = above >= pruning
    tree[:, LEFT] = np.where(own < pruning, 0, (np.cumsum(kept) - 1)[tree[:, LEFT]])
    return tree[kept]


def _leaf_shares(nodes: np.ndarray, donors: np.ndarray, alphabet: int) -> sparse.csr_array:
    leaves = np.flatnonzero(nodes[:, LEFT] == 0)
    leaves = leaves[np.argsort(nodes[leaves, START])]
    sizes = nodes[:, STOP] - nodes[:, START]
    cells, counts = np.unique(np.repeat(leaves * alphabet, sizes[leaves]) + donors, return_counts=True)
    leaf, symbol = np.divmod(cells, alphabet)
    starts = np.searchsorted(leaf, np.arange(len(nodes) + 1))
    return sparse.csr_array(
        ((counts / sizes[leaf]).astype(np.float32), symbol, starts), shape=(len(nodes), alphabet)
    )
