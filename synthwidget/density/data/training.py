"""The rows that a joint model learns from, and how their columns depend on each other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from synthwidget.density.data.cycles import Cycle
from synthwidget.density.data.grid import Grid
from synthwidget.density.data.marginal import Marginal, describe
from synthwidget.rules import Rule
from synthwidget.stats.counts import Counts
from synthwidget.tables import Chunk
from synthwidget.tables.schema import FEWEST_ROWS

# Association only ranks predictors, so a sample serves: from 1 to 40 rows for each cell of a pair's table.
_ASSOCIATION_ROWS = (100, 4000)
# Rows times columns squared, which bounds the time on a wide table.
_ASSOCIATION_CELLS = 2e8
# Enough to show a curved relation, and few enough to fill a pair's table.
ASSOCIATION_LEVELS = 10
# Two quantities are close if they lie within 2 percentiles of each other in a tenth more rows than by chance. So many
# rows and candidates a column show that, and bound the time.
_CLOSE_RANKS, _CLOSE_SHARE, _CLOSE_ROWS, _CLOSE_CANDIDATES = 0.02, 0.1, 2000, 12
# Pairs of rows that give an intraclass correlation to within 0.02, and the standard errors from which one counts.
_PAIRS, _CLEAR_Z = 2500, 3.5


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Rows in random order. `values` is columns x rows, with labels by number and NaN for missing.

    The last `indicators` columns are not the table's own: they mark rows, such as those that lack an identifier.
    Draws should keep the `rules`, each of which judges single rows. The columns of `cycles` are never drawn or scored.
    """

    values: np.ndarray
    marginals: tuple[Marginal, ...]
    codes: np.ndarray
    indicators: int = 0
    rules: tuple[Rule, ...] = ()
    cycles: tuple[Cycle, ...] = ()

    @classmethod
    def of(cls, values: np.ndarray, grids: Sequence[Grid | None], indicators: int = 0) -> "TrainingSet":
        marginals = tuple(map(describe, values, grids))
        return cls(values, marginals, encode(values, marginals), indicators)

    @property
    def columns(self) -> int:
        return len(self.marginals)

    @property
    def rows(self) -> int:
        return self.values.shape[1]

    def take(self, rows: np.ndarray | slice) -> "TrainingSet":
        """Some of the rows, described as all were."""
        return replace(self, values=self.values[:, rows], codes=self.codes[:, rows])

    def without(self, rows: int) -> "TrainingSet":
        """All but the first so many rows, described anew, so that nothing is known of those."""
        grids = [None if marginal.categorical else marginal.grid for marginal in self.marginals]
        rest = TrainingSet.of(self.values[:, rows:].copy(), grids)
        return replace(self, values=rest.values, marginals=rest.marginals, codes=rest.codes)

    def with_indicator(self, indicator: np.ndarray) -> "TrainingSet":
        """These rows with one more column, of true and false."""
        extra = TrainingSet.of(indicator[None].astype(float), [None])
        return replace(
            self,
            values=np.concatenate([self.values, extra.values]),
            marginals=self.marginals + extra.marginals,
            codes=np.concatenate([self.codes, extra.codes]),
            indicators=self.indicators + 1,
        )

    @cached_property
    def association(self) -> np.ndarray:
        """Columns x columns: Pearson's chi-square less its degrees of freedom, on a few levels of each column."""
        count, size = len(self.marginals), ASSOCIATION_LEVELS
        rows = int(np.clip(_ASSOCIATION_CELLS / count**2, *_ASSOCIATION_ROWS))
        levels = np.array([_few_levels(codes) for codes in self.codes[:, :rows]])
        counts = Counts.of(levels, np.full(count, size))
        totals = counts.levels.reshape(count, size)
        inverse, freedom = 1 / totals.clip(min=1), (totals > 0).sum(axis=1) - 1
        found = np.zeros((count, count))
        for a, strip in enumerate(counts.strips):
            ratios = (inverse[a] @ strip.astype(float) ** 2).reshape(-1, size) * inverse[a + 1 :]
            found[a, a + 1 :] = counts.rows * (ratios.sum(axis=1) - 1) - freedom[a] * freedom[a + 1 :]
        return found + found.T

    def with_parts(self, columns: Sequence[int]) -> list[int]:
        """Some columns, and the parts of the dates among them."""
        return [*columns, *(cycle.column for cycle in self.cycles if cycle.source in columns)]

    @cached_property
    def close_pairs(self) -> list[tuple[int, int]]:
        """Quantities that are nearly equal far more often than by chance. No pair follows from others."""
        quantities = [column for column, marginal in enumerate(self.marginals) if marginal.quantitative]
        values, distances = self.values[:, :_CLOSE_ROWS], np.zeros((self.columns, self.columns))
        for first in quantities:
            others, own = self.by_association(first, quantities)[:_CLOSE_CANDIDATES], np.sort(values[first])
            ranks, theirs = np.searchsorted(own, values[first]), np.searchsorted(own, values[others])
            usable = (theirs > 0) & (values[others] < np.nanmax(own, initial=-np.inf))
            near, chance = (
                ((np.abs(theirs - each) < _CLOSE_RANKS * len(own)) & usable).mean(axis=1)
                for each in (ranks, np.roll(ranks, 1))
            )
            distances[first, others] = np.where(near - chance > _CLOSE_SHARE, 2 - near + chance, 0)
        return [(int(a), int(b)) for a, b in zip(*minimum_spanning_tree(distances).nonzero(), strict=True)]

    @cached_property
    def intraclass(self) -> np.ndarray:
        """Columns x columns: how alike the second is in two rows that share a label of the first, or 0 if by chance.

        It is the correlation of their ranks, and sees what `association` cannot: thousands of labels of a few rows.
        """
        found, ranks = np.zeros((self.columns, self.columns)), np.empty(self.values.shape, np.float32)
        for line, own in zip(ranks, self.values, strict=True):
            line[:] = standard_ranks(own)
        for column, (marginal, labels) in enumerate(zip(self.marginals, self.values, strict=True)):
            if marginal.categorical and len(marginal.distinct) > ASSOCIATION_LEVELS:
                rows = np.argsort(labels, kind="stable")
                paired = np.flatnonzero(np.diff(labels[rows]) == 0)
                # The rows are in random order, so the first ones are a sample.
                paired = paired[np.argsort(rows[paired])[:_PAIRS]]
                if len(paired) >= FEWEST_ROWS:
                    first, second = ranks[:, rows[paired]], ranks[:, rows[paired + 1]]
                    own = 2 * (first * second).sum(axis=1) / ((first**2 + second**2).sum(axis=1) + 1e-9)
                    found[column] = own * (own > _CLEAR_Z / np.sqrt(len(paired)))
        np.fill_diagonal(found, 0)
        return found

    def by_association(self, target: int, others: Sequence[int]) -> list[int]:
        """The other columns, those most related to the target first."""
        related = np.array([other for other in others if other != target], dtype=int)
        return related[np.argsort(-self.association[target, related], kind="stable")].tolist()


def standard_ranks(values: np.ndarray) -> np.ndarray:
    """Mid-ranks from -0.5 to 0.5. Missing ranks last."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return ((np.cumsum(counts) - counts / 2) / len(values) - 0.5)[places]


def _few_levels(codes: np.ndarray) -> np.ndarray:
    """Merge neighbouring codes. The root of the counts keeps a spike from using up the levels."""
    weights = np.sqrt(np.bincount(codes))
    return ((np.cumsum(weights) - weights / 2) / weights.sum() * (ASSOCIATION_LEVELS - 1e-9)).astype(np.uint8)[codes]


def encode(values: np.ndarray, marginals: Sequence[Marginal]) -> np.ndarray:
    """The codes that trees split on, as columns x rows."""
    return np.array([marginal.binner(column) for marginal, column in zip(marginals, values, strict=True)])


def as_matrix(chunk: Chunk) -> np.ndarray:
    """The scored columns of some rows, as `TrainingSet` holds them."""
    return np.array([each if each.dtype.kind == "f" else np.where(each < 0, np.nan, each) for each in chunk.values])
