"""The values that a draw may take, and how much of each symbol lies among them."""

from dataclasses import dataclass

import numpy as np

from synthwidget.model.alphabet import MISSING, Alphabet
from synthwidget.model.axis import Axis

_REDRAWS = 8


@dataclass(frozen=True, eq=False)
class Allowed:
    """Inclusive ranges, in order and apart, and whether a value may be missing. A label is a range of no width."""

    low: np.ndarray
    high: np.ndarray
    missing: bool

    @property
    def pinned(self) -> bool:
        """Whether this leaves a single value."""
        return len(self.low) + self.missing == 1 and bool(np.all(self.low == self.high))

    def holds(self, values: np.ndarray) -> np.ndarray:
        inside = values <= np.append(-np.inf, self.high)[np.searchsorted(self.low, values, "right")]
        return np.where(np.isnan(values), self.missing, inside)

    def units(self, axis: Axis) -> tuple[np.ndarray, np.ndarray]:
        """The first and last point of the grid in each range, or the nearest one if it holds none."""
        grid = axis.grid
        low, high = grid.to_units(self.low), grid.to_units(self.high)
        first, last = low + (grid.to_values(low) < self.low), high - (grid.to_values(high) > self.high)
        return np.where(first <= last, first, low), np.where(first <= last, last, low)

    def shares(self, alphabet: Alphabet, offsets: np.ndarray) -> np.ndarray:
        """The share of each symbol that is allowed, for each row, or in one line that holds for all rows."""
        if alphabet.axis.categorical:
            return self.holds(alphabet.low)[None].astype(float)
        starts = alphabet.low + (offsets[alphabet.family].T if offsets.any() else np.zeros((1, 1)))
        shares = np.zeros(starts.shape)
        for low, high in zip(*self.units(alphabet.axis), strict=True):
            shares += _overlap(starts, alphabet.stride, alphabet.points, low, high)[1]
        shares[:, MISSING] = self.missing
        return shares / alphabet.points

    def draw(
        self, alphabet: Alphabet, offsets: np.ndarray, symbols: np.ndarray, random: np.random.Generator
    ) -> np.ndarray:
        """An allowed value of each row's symbol or, if it has none, of a range picked at random."""
        axis = alphabet.axis
        drawn = alphabet.low[symbols]
        if axis.categorical or not len(self.low):
            return drawn if axis.categorical else np.full(len(symbols), np.nan)
        rows = np.flatnonzero((symbols != MISSING) | (not self.missing))
        symbols, (low, high) = symbols[rows], self.units(axis)
        starts = drawn[rows] + offsets[alphabet.family[symbols], rows]
        stride = alphabet.stride[symbols]
        firsts, counts = _overlap(starts[:, None], stride[:, None], alphabet.points[symbols, None], low, high)
        empty = ~(counts.sum(axis=1) > 0)
        firsts[empty], counts[empty], stride[empty] = low, high - low + 1, 1
        running = counts.cumsum(axis=1)
        ranges = (
            (running <= random.random((len(rows), 1)) * running[:, -1:]).sum(axis=1).clip(max=len(low) - 1)
        )
        first, count = firsts[np.arange(len(rows)), ranges], counts[np.arange(len(rows)), ranges]
        units, again = first.copy(), np.arange(len(rows))
        for _ in range(_REDRAWS):
            units[again] = first[again] + stride[again] * np.floor(random.random(len(again)) * count[again])
            again = again[np.isin(units[again], axis.singling) & (count[again] > 1)]
        drawn[rows] = np.clip(axis.grid.to_values(units), self.low[ranges], self.high[ranges])
        return drawn


def _overlap(
    starts: np.ndarray, strides: np.ndarray, points: np.ndarray, low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The first point that each symbol has in a range, and how many it has there."""
    skipped = np.maximum(0, np.ceil((low - starts) / strides))
    last = np.minimum(points - 1, np.floor((high - starts) / strides))
    return starts + skipped * strides, np.maximum(0, last - skipped + 1)


def anything(axis: Axis, missing: bool = True) -> Allowed:
    """What a free draw may give: no label that singles out a row, and no number beyond the limits."""
    if axis.categorical or not len(axis.distinct):
        labels = np.setdiff1d(axis.distinct, axis.singling, assume_unique=True)
        return Allowed(labels, labels, missing)
    return Allowed(*axis.grid.to_values(np.array([[axis.low], [axis.high]])), missing)
