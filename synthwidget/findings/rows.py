"""The sampled rows that the subgroup search works on, with how well each value fits the rest of its row."""

from functools import cached_property

import numpy as np

from synthwidget.findings.columns import level_evidence
from synthwidget.findings.evidence import Evidence, homogeneity, shift
from synthwidget.findings.spans import Span, within
from synthwidget.tables import Counts, Schema, Table
from synthwidget.tables.counts import level_offsets

# A value's misfit is graded by these quantiles; from ODD_GRADE up it is at odds with its row.
_GRADES = (0.5, 0.7, 0.85, 0.95)
ODD_GRADE = 3
# The model of misfit inverts a matrix of all levels by all levels.
_MOST_LEVELS = 2500
_RIDGE_ROWS = 10
_BLOCK = 1 << 21


class Rows:
    """Both tables' samples, as arrays of targets by rows.

    The first `width` targets are the columns' levels. The rest, if any, grade each column's misfit: swapping two
    equally common labels in a subgroup changes no count there, but it does put them in the wrong rows.
    """

    def __init__(self, schema: Schema, real: np.ndarray, made: np.ndarray) -> None:
        self.schema, self.sides, self.width = schema, (real, made), len(schema.columns)
        self.sizes = np.pad(schema.sizes, (0, len(real) - self.width), constant_values=len(_GRADES) + 1)

    @classmethod
    def of(cls, original: Table, synthetic: Table) -> "Rows":
        schema, real = original.schema, original.sample().codes
        codes = np.hstack([real, synthetic.sample().codes])
        if len(codes) > 2 and schema.sizes.sum() <= _MOST_LEVELS:
            codes = np.vstack([codes, _misfits(schema, original.counts + synthetic.counts, codes)])
        return cls(schema, *np.hsplit(codes, [real.shape[1]]))

    def inside(self, spans: tuple[Span, ...]) -> list[np.ndarray]:
        return [within(spans, codes) for codes in self.sides]

    def where(self, masks: list[np.ndarray]) -> "Rows":
        return Rows(self.schema, *(codes.compress(mask, axis=1) for codes, mask in zip(self.sides, masks, strict=True)))

    def levels(self, target: int, masks: list[np.ndarray]) -> list[np.ndarray]:
        """Each table's counts of one target, over the masked rows."""
        both = zip(self.sides, masks, strict=True)
        return [np.bincount(codes[target].compress(mask), minlength=self.sizes[target]) for codes, mask in both]

    def grids(self, target: int, masks: list[np.ndarray] | None = None) -> list[np.ndarray]:
        """Each table's counts with every column's levels down and the target's across."""
        size, offsets = int(self.sizes[target]), level_offsets(self.schema.sizes)
        grids = []
        for i, codes in enumerate(self.sides):
            rows = slice(None) if masks is None else np.flatnonzero(masks[i])
            cells = codes[: self.width, rows] * np.int32(size) + codes[target, rows]
            cells += (offsets[:-1, None] * size).astype(np.int32)
            grids.append(np.bincount(cells.ravel(order="K"), minlength=offsets[-1] * size).reshape(-1, size))
        return grids

    def compare(self, target: int, real: np.ndarray, made: np.ndarray) -> Evidence:
        if target < self.width:
            return level_evidence(self.schema.columns[target], real, made)
        return homogeneity(real, made).stronger(shift(real, made))

    def evidence(self, target: int, masks: list[np.ndarray]) -> Evidence:
        return self.compare(target, *self.levels(target, masks))

    @cached_property
    def counts(self) -> list[Counts]:
        return [Counts.of(codes[: self.width], self.schema.sizes) for codes in self.sides]


def _misfits(schema: Schema, pooled: Counts, codes: np.ndarray) -> np.ndarray:
    """Grade each cell by its squared error under a linear model of its column on the levels of all the others.

    One inverse gives every column's model. It is fitted on both tables together, so it favours neither.
    """
    offsets, shares = pooled.offsets, pooled.levels / pooled.rows
    covariance = np.hstack([pooled.against(j) for j in range(len(codes))]) / pooled.rows - np.outer(shares, shares)
    precision = np.linalg.inv(covariance + np.eye(len(shares)) * _RIDGE_ROWS / pooled.rows)
    maps = []
    for j, column in enumerate(schema.columns):
        own = slice(offsets[j], offsets[j + 1])
        errors = np.linalg.solve(precision[own, own], precision[own])
        # An ordered column's error is in its rank, with missing values in the middle.
        ranks = np.where(
            [level.role == "missing" for level in column.levels], 0.5, shares[own].cumsum() - shares[own] / 2
        )
        maps.append((ranks - ranks @ shares[own])[None] @ errors if column.ordered else errors)
    weights = np.vstack(maps).astype(np.float32)
    centre, stops = (weights @ shares).astype(np.float32)[:, None], np.cumsum([len(each) for each in maps])

    squares = np.empty(codes.shape, dtype=np.float32)
    step = _BLOCK // len(shares)
    for start in range(0, codes.shape[1], step):
        block = codes[:, start : start + step]
        levels = np.zeros((len(shares), block.shape[1]), dtype=np.float32)
        levels[block + offsets[:-1, None], np.arange(block.shape[1])] = 1
        squares[:, start : start + step] = [
            part.sum(axis=0) for part in np.split((weights @ levels - centre) ** 2, stops[:-1])
        ]
    limits = np.quantile(squares[:, :: 1 + codes.shape[1] // 20_000], _GRADES, axis=1)
    # The margin keeps equal rows, whose errors differ by rounding alone, in one grade.
    return (squares > limits[:, :, None] * 1.0001 + 1e-9).sum(axis=0, dtype=np.uint8)
