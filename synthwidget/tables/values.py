"""A chunk's columns as rules read them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from synthwidget.tables.chunk import Chunk
from synthwidget.tables.rounding import round_to_step
from synthwidget.tables.schema import Schema


class ChunkValues(Mapping[int, np.ndarray]):
    """Each column by position, the scored ones and then the identifiers, as floats with NaN for missing.

    Labels are spelled as in the original, and numbers can be `rounded` as they are there, since each of those faults
    has a finding of its own. An identifier's numbers mean something only within one chunk.
    """

    def __init__(self, chunk: Chunk, schema: Schema, rounded: bool = False) -> None:
        self.chunk, self.schema, self._rounded = chunk, schema, rounded
        self.names = (*schema.names, *schema.identifiers)
        self._known: dict[int, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self)))

    def __getitem__(self, j: int) -> np.ndarray:
        if j not in self._known:
            self._known[j] = self._numbers(j)
        return self._known[j]

    def series(self, j: int) -> pd.Series:
        """A column as users know it."""
        width = len(self.schema.columns)
        if j >= width:
            return self.chunk.identifiers[j - width].to_pandas()
        return pd.Series(self.schema.columns[j].decode(self.chunk.values[j]))

    def frame(self) -> pd.DataFrame:
        return self.chunk.frame(self.schema)

    def _numbers(self, j: int) -> np.ndarray:
        width = len(self.schema.columns)
        if j >= width and self.names[j] == self.schema.entity:
            return self.chunk.units.numbers.astype(float)
        if j >= width:
            codes = self.chunk.identifier_codes(j - width)
            return np.where(codes < 0, np.nan, codes)
        column, values = self.schema.columns[j], self.chunk.values[j]
        if not column.ordered:
            return np.where(values < 0, np.nan, column.canonical(values))
        return round_to_step(values, column.rounding) if self._rounded and column.rounding else values


class MatrixValues(ChunkValues):
    """The same, from the floats of some of the `known` scored columns. All other columns are missing."""

    def __init__(self, values: Any, schema: Schema, known: Sequence[int]) -> None:
        rows = len(values[known[0]])
        floats = (values[j] if j in known else np.full(rows, np.nan) for j in range(len(schema.columns)))
        columns = tuple(
            each if column.ordered else np.nan_to_num(each, nan=-1).astype(np.int32)
            for column, each in zip(schema.columns, floats, strict=True)
        )
        blanks = (pa.nulls(rows, pa.large_string()),) * len(schema.identifiers)
        super().__init__(Chunk(columns, np.empty((0, rows), np.uint8), blanks, np.arange(rows)), schema)
