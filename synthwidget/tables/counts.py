"""One- and two-column count tables. The counts of two chunks add up to the counts of both."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

# Cells per step, so that the work stays in the processor's cache.
_BLOCK = 1 << 16


@dataclass(frozen=True, eq=False)
class Counts:
    """Rows per level and per pair of levels.

    `levels` lays all columns' levels end to end. `strips[a]` has a row for each level of column a, and a
    column for each level of every later column, so that all of a's pairs are worked on at once.
    """

    rows: int
    sizes: np.ndarray
    levels: np.ndarray
    strips: tuple[np.ndarray, ...]

    @classmethod
    def of(cls, codes: np.ndarray, sizes: np.ndarray) -> "Counts":
        columns, rows = codes.shape
        offsets = np.concatenate([[0], sizes.cumsum()])
        strips = [
            np.zeros((offsets[-1] - offsets[a + 1]) * sizes[a], dtype=np.int32) for a in range(columns - 1)
        ]
        step = max(_BLOCK // max(columns, 1), 2048)
        for start in range(0, rows, step):
            block = codes[:, start : start + step] + offsets[:-1, None]
            for a, strip in enumerate(strips):
                width = offsets[-1] - offsets[a + 1]
                cells = block[a + 1 :] + ((block[a] - offsets[a]) * width - offsets[a + 1])
                strip += np.bincount(cells.ravel(), minlength=len(strip))
        grids = tuple(strip.reshape(sizes[a], -1) for a, strip in enumerate(strips))
        first = np.bincount(codes[0], minlength=sizes[0])
        return cls(rows, sizes, np.concatenate([first, *(grid.sum(axis=0) for grid in grids[:1])]), grids)

    def __add__(self, other: "Counts") -> "Counts":
        strips = tuple(mine + theirs for mine, theirs in zip(self.strips, other.strips, strict=True))
        return Counts(self.rows + other.rows, self.sizes, self.levels + other.levels, strips)

    @cached_property
    def offsets(self) -> np.ndarray:
        """Where each column's levels start in `levels`, and where the last one's end."""
        return np.concatenate([[0], self.sizes.cumsum()])

    def starts(self, a: int) -> np.ndarray:
        """Where each later column starts in `strips[a]`."""
        return self.offsets[a + 1 : -1] - self.offsets[a + 1]

    def column(self, a: int) -> np.ndarray:
        return self.levels[self.offsets[a] : self.offsets[a + 1]]

    def pair(self, a: int, b: int) -> np.ndarray:
        """The grid with a's levels down and b's across."""
        if a == b:
            return np.diag(self.column(a))
        if a > b:
            return self.pair(b, a).T
        start = self.offsets[b] - self.offsets[a + 1]
        return self.strips[a][:, start : start + self.sizes[b]]

    def against(self, b: int) -> np.ndarray:
        """The grid with every column's levels down and b's across."""
        later = [strip.T for strip in self.strips[b : b + 1]]
        return np.concatenate([*(self.pair(a, b) for a in range(b + 1)), *later])
