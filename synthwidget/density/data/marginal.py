"""The marginal distribution of one column: its range, spikes, heaping and sample uniques."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from synthwidget.density.data.binning import CODES, HEAVY_ONE_IN, Binner, quantile_binner
from synthwidget.density.data.grid import Grid
from synthwidget.tables.schema import MIN_CELL_COUNT

# Each spike is a state of its own, so this bounds time and memory. The commonest are kept.
_MOST_SPIKES = 200
# Up to this many distinct numbers, as with months or ratings, are treated as a list of codes.
_MOST_CODES = 12
# From this many distinct numbers up, a column is smoothed as a continuous one. It leaves out ages and percentages,
# whose exact values many rows share, so that smoothing would mostly distort them.
_FEWEST_CONTINUOUS = 250
# Below this share of the rows, it is not worth a predictor to tell which of them are on a spike.
_HEAPED_SHARE = 0.02
# The rows at each end that show how long a tail is. They give its index to within a fifth.
_TAIL_ROWS = 30


@dataclass(frozen=True, eq=False)
class Marginal:
    """One column of the training rows. Values are in units of `grid`, apart from `median`."""

    categorical: bool
    grid: Grid
    binner: Binner
    distinct: np.ndarray
    counts: np.ndarray
    # Point masses: values that are drawn as they are. Every label is one.
    spikes: np.ndarray
    # Values that give away the one row that carries them, and are not drawn.
    sample_uniques: np.ndarray
    # The coarser rounding that a part of the values has, as when some people report thousands, or 1.
    heaping: float = 1.0
    # The range to draw in.
    low: float = -np.inf
    high: float = np.inf
    median: float = 0.0

    @property
    def quantitative(self) -> bool:
        """Whether this is a quantity, which may be related to others by arithmetic."""
        return not self.categorical and len(self.distinct) > _MOST_CODES

    @property
    def continuous(self) -> bool:
        """Whether this is a quantity of so many values that a draw seldom repeats a real one."""
        return not self.categorical and len(self.distinct) >= _FEWEST_CONTINUOUS

    @cached_property
    def heaped(self) -> bool:
        """Whether a good part of a continuous column is on lesser spikes, such as round sums."""
        lesser = np.isin(self.distinct, np.setdiff1d(self.spikes, self.heavy_spikes))
        return self.continuous and bool(self.counts[lesser].sum() >= self.counts.sum() * _HEAPED_SHARE)

    @property
    def heavy_spikes(self) -> np.ndarray:
        """The spikes that hold a good part of all rows, such as a zero for "none"."""
        return np.intersect1d(
            self.distinct[self.counts >= self.counts.sum() / HEAVY_ONE_IN], self.spikes, assume_unique=True
        )


def describe(values: np.ndarray, grid: Grid | None) -> Marginal:
    """Describe numbers on a grid or, with no grid, the numbers of labels. NaN is missing."""
    present = values[~np.isnan(values)]
    distinct, counts = np.unique(grid.to_units(present) if grid else present, return_counts=True)
    if grid is None or not len(distinct):
        # The commonest labels get a code each. Two codes are kept for missing and for all other labels.
        binner = Binner(np.sort(distinct[np.argsort(-counts, kind="stable")[: CODES - 2]]), unordered=True)
        sample_uniques = distinct[(counts == 1) & (counts.max(initial=0) > 1)]
        return Marginal(grid is None, grid or Grid(), binner, distinct, counts, distinct, sample_uniques)
    spikes = distinct[counts > 1] if len(distinct) <= _MOST_CODES else _find_spikes(distinct, counts)
    heaping = _find_heaping(distinct[~np.isin(distinct, spikes)], grid)
    gaps = np.diff(distinct, prepend=-np.inf, append=np.inf)
    # Where the grid is crowded, as with ages or round sums, draws are bound to hit a value seen once.
    isolated = (counts == 1) & (np.minimum(gaps[:-1], gaps[1:]) > 1) & ((distinct % heaping != 0) | (heaping == 1))
    low, high = _find_limits(distinct, counts)
    median = float(np.median(present))
    return Marginal(
        False,
        grid,
        quantile_binner(values),
        distinct,
        counts,
        spikes,
        distinct[isolated],
        heaping,
        low,
        high,
        median,
    )


def _find_spikes(distinct: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Values that several rows carry, and far more than carry the points of the grid around them."""
    ranks = np.concatenate([[0], np.cumsum(counts)])
    around = ranks[np.searchsorted(distinct, distinct + 2, "right")] - ranks[np.searchsorted(distinct, distinct - 2)]
    expected = (around - counts) / 4
    # `expected` is the mean count of the four nearest points. A smooth peak does not reach three times that, and
    # three Poisson standard deviations allow for noise.
    found = np.flatnonzero((counts >= MIN_CELL_COUNT) & (counts > 3 * expected + 3 * np.sqrt(expected)))
    return np.sort(distinct[found[np.argsort(-counts[found], kind="stable")[:_MOST_SPIKES]]])


def _find_heaping(units: np.ndarray, grid: Grid) -> float:
    """The power of ten, in units, that more values are multiples of than chance allows, or 1."""
    # A few values cannot show heaping. Nor can floats too large or too small to have both whole and fractional
    # values.
    if grid.origin or len(units) < 4 * MIN_CELL_COUNT or (grid.unrounded and not 1e-12 < grid.scale < 1):
        return 1.0
    candidates = 10.0 ** np.arange(4) * grid.scale / grid.step if grid.unrounded else 10.0 ** np.arange(1, 5)
    observed, expected = np.mean(units % candidates[:, None] == 0, axis=1), 1 / candidates
    # The share of multiples, less its expectation and three standard errors.
    excess = observed - expected - 3 * np.sqrt(expected / len(units))
    # An excess below 4% is not worth a second set of bins. Multiples of 1,000 are multiples of 100 too, so take the
    # coarsest rounding that explains most (60%) of the largest excess.
    good = candidates[excess >= max(0.04, 0.6 * excess.max())]
    return float(good[-1]) if len(good) else 1.0


def _find_limits(distinct: np.ndarray, counts: np.ndarray) -> tuple[float, float]:
    """The real range, less an end that one row holds, and trimmed of outliers."""
    low, high = distinct[0], distinct[-1]
    if high - low >= 2:
        low, high = low + (counts[0] == 1), high - (counts[-1] == 1)
    if len(distinct) <= _MOST_CODES:
        return low, high
    # Fences one range beyond the third least and third greatest rows, so that two outliers a side cannot stretch it.
    # A long tail has them further out, or its mean would come out low.
    ends = np.arange(2, min(_TAIL_ROWS, counts.sum() // 4))
    bottom, middle, top = (
        distinct[np.searchsorted(np.cumsum(counts), places, "right")]
        for places in (np.append(2, ends), counts.sum() // 2, counts.sum() - 1 - np.append(2, ends))
    )
    span = top[0] - bottom[0]
    return (
        max(low, min(bottom[0] - span, middle - _reach(middle - bottom[1:]))),
        min(high, max(top[0] + span, middle + _reach(top[1:] - middle))),
    )


def _reach(tail: np.ndarray) -> float:
    """How far a long tail may well go, from the distances of its third furthest row and the next.

    Hill's estimator gives its index. In a Pareto tail, the furthest row lies beyond this 1 time in 75.
    """
    tail = tail[tail > 0]
    if len(tail) < MIN_CELL_COUNT:
        return 0.0
    index = np.mean(-np.diff(np.log(tail)) * np.arange(3, len(tail) + 2))
    return float(np.floor(tail[0] * np.exp(5 * min(index, 1))))
