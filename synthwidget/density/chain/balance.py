"""Balanced sampling: variance reduction that keeps a whole sample close to its expected counts.

The model carries the sampling noise of the real table, and independent draws would add as much again. So each row's
distribution is tilted exponentially against the states that have come up too often among rows like it.
"""

import numpy as np

from synthwidget.compiled import njit
from synthwidget.density.data.binning import CODES

# The fall in log probability for each surplus row. More holds counts tighter, and bends single rows further.
_TILT_PER_ROW = 0.3
# No weight changes by more than e^2, about 7 times, so an unlikely state stays unlikely.
_LARGEST_TILT = 2.0
# Draws are balanced in groupings of at most this many groups, as time and memory grow with them.
_MOST_GROUPS = 80
# Codes to a wider bin, which makes about deciles. Small samples fill those where they leave single codes empty.
_WIDE_BIN = 6


class BalancedSampler:
    """Picks states, and remembers the surplus of each group of states in each cell of rows.

    The cells are the whole sample, each code of each predictor, and wider bins of numbers.
    """

    def __init__(self, groupings: np.ndarray, unordered: np.ndarray) -> None:
        few = groupings[:-1][groupings[:-1, -1] < _MOST_GROUPS]
        groupings = few if len(few) else groupings[-2:-1].clip(max=_MOST_GROUPS - 1)
        sizes = groupings.max(axis=1) + 1
        self._groups = (groupings + (np.cumsum(sizes) - sizes)[:, None]).astype(np.int32)
        self._ordered = ~unordered
        self._surplus = np.zeros((CODES * (2 * len(unordered) + 1), sizes.sum()), np.float32)

    def pick(self, probs: np.ndarray, codes: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """One state for each row of `probs`, which add up to 1."""
        codes = codes % CODES
        bins = np.concatenate([np.zeros((1, len(probs)), np.uint8), codes, codes[self._ordered] // _WIDE_BIN])
        cells = CODES * np.arange(len(bins))[:, None] + bins
        return _pick(
            np.ascontiguousarray(probs, np.float32),
            np.ascontiguousarray(cells.T, np.int32),
            self._groups,
            self._surplus,
            random.random(len(probs)),
        )


@njit(cache=True, nogil=True, fastmath=True)
def _pick(
    probs: np.ndarray, cells: np.ndarray, groups: np.ndarray, surplus: np.ndarray, uniforms: np.ndarray
) -> np.ndarray:
    picked = np.zeros(len(probs), np.int32)
    tilts, change = np.zeros(surplus.shape[1], np.float32), np.zeros(surplus.shape[1], np.float32)
    running = np.zeros(probs.shape[1])
    for row in range(len(probs)):
        tilts[:] = 0
        change[:] = 0
        for cell in cells[row]:
            for group in range(len(tilts)):
                tilts[group] += surplus[cell, group]
        for group in range(len(tilts)):
            tilts[group] = np.exp(-max(-_LARGEST_TILT, min(_LARGEST_TILT, tilts[group] * _TILT_PER_ROW)) / len(groups))
        total = 0.0
        for state in range(len(running)):
            share = probs[row, state]
            if share:
                weight = share
                for grouping in range(len(groups)):
                    weight *= tilts[groups[grouping, state]]
                    change[groups[grouping, state]] -= share
                total += weight
            running[state] = total
        state = 0
        while state < len(running) - 1 and running[state] <= uniforms[row] * total:
            state += 1
        picked[row] = state
        for grouping in range(len(groups)):
            change[groups[grouping, state]] += 1
        for cell in cells[row]:
            for group in range(len(change)):
                surplus[cell, group] += change[group]
    return picked
