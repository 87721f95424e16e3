"""The exact nearest-neighbour search, compiled with numba. Distance is the sum over columns of min(|a - b|, 1)."""

import numpy as np
from scipy.spatial import cKDTree

from synthwidget.compiled import njit

# Rows a block: a few vector registers' worth, and few enough for tight bounds.
_BLOCK = 64


class Index:
    """Rows in blocks of similar rows, with each block's bounds, so that a search can skip most blocks."""

    def __init__(self, points: np.ndarray, labels: np.ndarray) -> None:
        rows, columns = points.shape
        # The tree only supplies an order that keeps similar rows together.
        order = cKDTree(points, leafsize=_BLOCK // 2, balanced_tree=False).indices
        order = np.pad(order, (0, -rows % _BLOCK), mode="edge")
        self.blocks = np.ascontiguousarray(points[order].reshape(-1, _BLOCK, columns).transpose(0, 2, 1))
        self.lows = np.ascontiguousarray(self.blocks.min(axis=2).T)
        self.highs = np.ascontiguousarray(self.blocks.max(axis=2).T)
        self.order = order
        self.labels = labels[order].astype(np.int64)
        self.labels[rows:] = -1

    def nearest(self, queries: np.ndarray, skip: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Each query's k least distances, ascending, and the nearest row. Rows labelled `skip` are passed over."""
        distances = np.full((len(queries), k), np.inf, dtype=np.float32)
        nearest = np.zeros(len(queries), dtype=np.int64)
        _search(queries, skip, self.blocks, self.lows, self.highs, self.labels, distances, nearest)
        return distances, self.order[nearest]


@njit(cache=True, nogil=True, fastmath={"nnan", "nsz"}, error_model="numpy")
def _search(
    queries: np.ndarray,
    skip: np.ndarray,
    blocks: np.ndarray,
    lows: np.ndarray,
    highs: np.ndarray,
    labels: np.ndarray,
    distances: np.ndarray,
    nearest: np.ndarray,
) -> None:
    count, columns, size = blocks.shape
    last = distances.shape[1] - 1
    zero, one = np.float32(0), np.float32(1)
    bounds = np.empty(count, np.float32)
    sums = np.empty(size, np.float32)
    for q in range(len(queries)):
        for block in range(count):
            bounds[block] = zero
        for column in range(columns):
            value = queries[q, column]
            for block in range(count):
                bounds[block] += min(max(max(lows[column, block] - value, value - highs[column, block]), zero), one)
        home = 0
        for block in range(count):
            if bounds[block] < bounds[home]:
                home = block
        # Outwards from the most promising block, so that the distance to beat falls early.
        for step in range(2 * max(home, count - home) + 1):
            block = home + (step + 1) // 2 * (1 if step % 2 else -1)
            worst = distances[q, last]
            if block < 0 or block >= count or bounds[block] >= worst:
                continue
            for row in range(size):
                sums[row] = zero
            for column in range(columns):
                value = queries[q, column]
                for row in range(size):
                    sums[row] += min(abs(blocks[block, column, row] - value), one)
            better = 0
            for row in range(size):
                better += sums[row] < worst
            for row in range(size if better else 0):
                label = labels[block * size + row]
                if sums[row] < distances[q, last] and label >= 0 and label != skip[q]:
                    place = last
                    while place and distances[q, place - 1] > sums[row]:
                        distances[q, place] = distances[q, place - 1]
                        place -= 1
                    distances[q, place] = sums[row]
                    if place == 0:
                        nearest[q] = block * size + row
