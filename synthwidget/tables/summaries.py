"""Sums besides the count tables that also add up across chunks."""

from dataclasses import astuple, dataclass

import numpy as np

from synthwidget.stats.units import Units
from synthwidget.tables.chunk import Chunk
from synthwidget.tables.rounding import round_to_step
from synthwidget.tables.schema import Column, Schema

# Cells per step, so that the work stays in the processor's cache.
_BLOCK = 1 << 17
# Beyond this, squares would overflow.
HUGE = 1e100
# The distances beyond the original's range at which values are counted, in widths of that range.
FAR = np.array([1, 3, 10, 100, 1000])


@dataclass(frozen=True, eq=False)
class Moments:
    """Sums over the rows where both of two ordered columns are present; entry [a, b] sums column a."""

    rows: np.ndarray
    sums: np.ndarray
    squares: np.ndarray
    products: np.ndarray

    @classmethod
    def of(cls, chunk: Chunk, schema: Schema) -> "Moments":
        width = len(schema.ordered)
        rows, sums, squares, products = np.zeros((4, width, width))
        centres = np.array([[schema.columns[j].centre] for j in schema.ordered])
        scales = np.array([[schema.columns[j].scale] for j in schema.ordered])
        step = max(_BLOCK // max(width, 1), 1024)
        for start in range(0, len(chunk) if width else 0, step):
            block = np.array([chunk.values[j][start : start + step] for j in schema.ordered])
            block -= centres
            block /= scales
            block.clip(-HUGE, HUGE, out=block)
            missing = np.isnan(block)
            if missing.any():
                block[missing] = 0
                present = (~missing).astype(np.float64)
                rows += present @ present.T
                sums += block @ present.T
                squares += (block * block) @ present.T
                products += block @ block.T
            else:
                crossed = block @ block.T
                rows += block.shape[1]
                sums += block.sum(axis=1, keepdims=True)
                squares += crossed.diagonal()[:, None]
                products += crossed
        return cls(rows, sums, squares, products)

    def pearson(self) -> np.ndarray:
        """The correlation matrix; NaN where a column does not vary by more than rounding error."""
        with np.errstate(all="ignore"):
            spread = self.squares - self.sums**2 / self.rows
            spread = np.sqrt(np.where(spread > 1e-12 * self.squares, spread, np.nan))
            return ((self.products - self.sums * self.sums.T / self.rows) / (spread * spread.T)).clip(-1, 1)

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(
            self.rows + other.rows, self.sums + other.sums, self.squares + other.squares, self.products + other.products
        )


@dataclass(frozen=True, eq=False)
class Detail:
    """One column, more finely than its levels.

    `counts` has the rows per label of the vocabulary, or per bin of the density grid. `below`, `above` and
    `outside` count rows outside the original's range, and `unrounded` those that are not rounded as the original's are.
    """

    counts: np.ndarray
    below: int = 0
    above: int = 0
    outside: int = 0
    unrounded: int = 0
    # Rows that lie further outside the original's range than each of FAR times its width.
    far: np.ndarray | int = 0

    @classmethod
    def of(cls, values: np.ndarray, column: Column, units: Units | None = None) -> "Detail":
        """Given the rows' `units`, it counts those instead of rows. Such counts do not add up."""

        def count(rows: np.ndarray) -> int:
            return int(np.count_nonzero(rows)) if units is None else units.count(rows)

        def tally(cells: np.ndarray, size: int) -> np.ndarray:
            """Cells run from 1 to `size`, with one more at each end for what is left out."""
            cells = cells if units is None else np.unique(units.numbers * (size + 2) + cells) % (size + 2)
            return np.bincount(cells, minlength=size + 2)[1:-1]

        if not column.ordered:
            return cls(tally(values.clip(max=len(column.vocabulary)) + 1, len(column.vocabulary)))
        counts = np.zeros(0, dtype=np.int64)
        if column.grid is not None:
            bins = len(column.grid) - 1
            places = (values - column.grid[0]) * (bins / (column.grid[-1] - column.grid[0])) + 1
            counts = tally(np.fmin(np.fmax(places, 0), bins + 1).astype(np.intp), bins)
        rounded = round_to_step(values, column.rounding) if column.rounding else values
        below, above = rounded < column.low, rounded > column.high
        unrounded = count(np.abs(rounded - values) > column.rounding * 1e-6) if column.rounding else 0
        outside, far = count(below | above), np.zeros(len(FAR), dtype=np.int64)
        if outside:
            beyond = np.where(below, column.low - values, np.where(above, values - column.high, -np.inf))
            far[:] = [count(beyond >= widths * (column.high - column.low)) for widths in FAR]
        return cls(counts, count(below), count(above), outside, unrounded, far)

    def __add__(self, other: "Detail") -> "Detail":
        return Detail(*add_each(astuple(self), astuple(other)))


def add_each(first: tuple, second: tuple) -> tuple:
    """Merge two tuples of things that add."""
    return tuple(mine + theirs for mine, theirs in zip(first, second, strict=True))
