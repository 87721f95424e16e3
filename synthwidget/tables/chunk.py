"""Some rows of one table, clean and encoded."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from synthwidget.cache import Cache
from synthwidget.stats.hashing import splitmix64
from synthwidget.stats.units import Units
from synthwidget.tables.schema import Column, Schema


@dataclass(frozen=True, eq=False)
class Chunk:
    """Rows by column.

    `values[j]` is float64 with NaN for numbers and dates, and int32 positions in the vocabulary with -1 for
    categories. `codes[j]` is each row's level. `positions` are the rows' places in the user's table.
    With an entity, `entities` has a hash of each row's key, or its position if it has none.
    """

    values: tuple[np.ndarray, ...]
    codes: np.ndarray
    identifiers: tuple[pa.Array, ...]
    positions: np.ndarray
    entities: np.ndarray | None = None
    cache: Cache = field(default_factory=Cache, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.positions)

    @cached_property
    def units(self) -> Units:
        """The independent unit of each row."""
        return Units.of_rows(self.positions) if self.entities is None else Units(self.entities)

    def take(self, rows: np.ndarray | slice) -> "Chunk":
        """The rows at some positions, in a slice, or under a boolean mask."""
        if isinstance(rows, slice):
            codes, identifiers = self.codes[:, rows], tuple(texts[rows] for texts in self.identifiers)
        else:
            rows = np.flatnonzero(rows) if rows.dtype == bool else rows
            codes, identifiers = (self.codes.take(rows, axis=1), tuple(texts.take(rows) for texts in self.identifiers))
        entities = None if self.entities is None else self.entities[rows]
        return Chunk(tuple(values[rows] for values in self.values), codes, identifiers, self.positions[rows], entities)

    @staticmethod
    def concatenate(chunks: Sequence["Chunk"]) -> "Chunk":
        return Chunk(
            tuple(np.concatenate(parts) for parts in zip(*(chunk.values for chunk in chunks), strict=True)),
            np.concatenate([chunk.codes for chunk in chunks], axis=1),
            tuple(
                pa.concat_arrays(list(parts)) for parts in zip(*(chunk.identifiers for chunk in chunks), strict=True)
            ),
            np.concatenate([chunk.positions for chunk in chunks]),
            None if chunks[0].entities is None else np.concatenate([chunk.units.keys for chunk in chunks]),
        )

    @staticmethod
    def either(condition: np.ndarray, if_true: "Chunk", if_false: "Chunk") -> "Chunk":
        """Row by row, from one of two chunks of the same length."""
        return Chunk.concatenate([if_false, if_true]).take(np.arange(len(condition)) + len(condition) * condition)

    def frame(self, schema: Schema) -> pd.DataFrame:
        """The rows as users know them, identifiers as text, indexed by position."""
        columns = {each.name: each.decode(values) for each, values in zip(schema.columns, self.values, strict=True)}
        columns |= {
            name: texts.to_pandas().array for name, texts in zip(schema.identifiers, self.identifiers, strict=True)
        }
        return pd.DataFrame({name: columns[name] for name in schema.kinds}, copy=True).set_axis(self.positions)

    def canonical(self, schema: Schema) -> "Chunk":
        """The rows with labels spelled as in the original."""
        return replace(self, values=tuple(map(Column.canonical, schema.columns, self.values)))

    def identifier_codes(self, i: int) -> np.ndarray:
        """An identifier's values, numbered from 0 within these rows; -1 where missing."""
        return self.identifiers[i].dictionary_encode().indices.fill_null(-1).to_numpy().astype(np.int64)

    def hashes(self, columns: Sequence[int] | None = None) -> np.ndarray:
        """A 64-bit fingerprint of each row's exact values in some of the scored columns, or in all."""
        hashes = np.zeros(len(self), dtype=np.uint64)
        for values in self.values if columns is None else (self.values[j] for j in columns):
            bits = np.where(np.isnan(values), np.inf, values) if values.dtype.kind == "f" else values.astype(np.int64)
            hashes = splitmix64(hashes ^ bits.view(np.uint64))
        return hashes
