"""Structural zeros: the codes of a predictor at which one of two outcomes never occurs, far beyond chance.

Log odds only approach infinity, so boosting alone would leave a few draws where no real row is.
"""

from dataclasses import dataclass

import numpy as np

from synthwidget.compiled import njit
from synthwidget.density.data.binning import CODES


@dataclass(frozen=True, eq=False)
class Zero:
    """Rows whose `predictor` has one of the `codes`, which is a mask, always have the `outcome`."""

    predictor: int
    codes: np.ndarray
    outcome: bool

    def holds(self, codes: np.ndarray) -> np.ndarray:
        return self.codes[codes[self.predictor]]


def find_zeros(
    codes: np.ndarray, unordered: np.ndarray, outcome: np.ndarray, min_gain: float
) -> tuple[list[Zero], np.ndarray]:
    """A decision list, surest first, and the rows that it leaves open."""
    zeros: list[Zero] = []
    rows = np.arange(len(outcome))
    while True:
        predictor, mask, side = _surest(codes, unordered, outcome, min_gain)
        if predictor < 0:
            return zeros, rows
        zeros.append(Zero(predictor, mask, bool(side)))
        left = ~zeros[-1].holds(codes)
        codes, outcome, rows = codes.compress(left, axis=1), outcome[left], rows[left]


@njit(cache=True, nogil=True)
def _entropy(these: int, others: int) -> float:
    """Minus the log-likelihood of so many rows of each outcome, at their own rate."""
    total = these + others
    return these * np.log(total / these) + others * np.log(total / others) if these and others else 0.0


@njit(cache=True, nogil=True)
def _surest(codes: np.ndarray, unordered: np.ndarray, outcome: np.ndarray, best: float) -> tuple[int, np.ndarray, int]:
    """The run of codes, or set of labels, with one outcome that gains most log-likelihood, and more than `best`."""
    counts, mask = np.zeros((2, CODES), np.int64), np.zeros(CODES, np.bool_)
    chosen, chosen_side, ones = -1, 0, int(np.count_nonzero(outcome))
    for predictor in range(len(codes)):
        counts[:] = 0
        for row in range(len(outcome)):
            counts[np.uint8(outcome[row]), codes[predictor, row]] += 1
        for side in range(2):
            these, others = (ones, len(outcome) - ones) if side else (len(outcome) - ones, ones)
            pure = (counts[1 - side] == 0) & ((counts[side] > 0) | (not unordered[predictor]))
            start, rows, penalty = 0, 0, 0.0
            for code in range(CODES + 1):
                if code < CODES and pure[code]:
                    # Each label may be in the set or not, for which Bonferroni charges log 2.
                    rows, penalty = rows + counts[side, code], penalty + np.log(2) * unordered[predictor]
                elif code == CODES or not unordered[predictor]:
                    gain = _entropy(these, others) - _entropy(these - rows, others) - penalty if rows else 0.0
                    if gain > best:
                        best, chosen, chosen_side = gain, predictor, side
                        for each in range(CODES):
                            mask[each] = pure[each] and start <= each < code
                    start, rows = code + 1, 0
    return chosen, mask, chosen_side
