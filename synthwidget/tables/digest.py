"""A SHA-256 digest of a table's content, whatever its dtypes and partitions. `docs/record.md` gives the recipe.

It is a hash list: blocks of rows are hashed apart, so that workers can share them, and then their digests together.
"""

import datetime
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from synthwidget.io.arrow import to_pandas
from synthwidget.io.indexes import content_levels
from synthwidget.io.limits import check_nesting
from synthwidget.io.sources import is_lazy, load_table
from synthwidget.tables.cells import LARGEST_EXACT, TICKS_PER_SECOND
from synthwidget.tables.parts import DaskParts, Parts

# Part of the recipe, so it never changes. A block that spans two partitions is sent whole, which keeps it short.
_BLOCK_ROWS = 4096
# A thread's share of a table in memory. It bounds the memory that one column's bytes take.
_PART_ROWS = 64 * _BLOCK_ROWS
_MISSING, _NUMBER, _TEXT, _DATE, _DURATION = range(5)


def content_hash(table: Any) -> str:
    """The SHA-256 digest by which a report's record names a table. It takes any table or path that `compare` does."""
    return digest(load_table(table, "given"))


def digest(frame: Any, lengths: Sequence[int] | None = None) -> str:
    """The `lengths` of a Dask frame's partitions spare it a pass."""
    if is_lazy(frame):
        parts: Parts = DaskParts(frame.to_delayed())
        lengths = lengths or parts.reduce(lambda part: [len(part)], list.__add__)
    else:
        parts = Parts([frame.iloc[start : start + _PART_ROWS] for start in range(0, len(frame) or 1, _PART_ROWS)])
        lengths = [len(part) for part in parts.pieces]
    levels = content_levels(frame)
    blocks = parts.map(partial(_blocks, list(levels)), np.cumsum([0, *lengths[:-1]]).tolist()).reduce(list, _joined)
    names = json.dumps([str(name) for name in (*levels.values(), *frame.columns)]).encode()
    return hashlib.sha256(b"".join([names, *(_closed(block) for block in blocks)])).hexdigest()


class _Column(NamedTuple):
    """Each cell's kind, number and text. A text's number is its length in bytes."""

    kinds: np.ndarray
    numbers: np.ndarray
    texts: pa.Array | None = None

    def take(self, rows: np.ndarray) -> "_Column":
        """Row -1 is a missing cell."""
        texts = None if self.texts is None else self.texts.take(pa.array(rows, mask=rows < 0)).fill_null(b"")
        return _Column(np.append(self.kinds, np.uint8(_MISSING))[rows], np.append(self.numbers, 0.0)[rows], texts)

    def streams(self, start: int, stop: int) -> list[bytes]:
        texts = b""
        if self.texts is not None:
            _, offsets, data = self.texts.buffers()
            ends = np.frombuffer(offsets, np.int64)[self.texts.offset :]
            texts = data[int(ends[start]) : int(ends[stop])].to_pybytes() if data else b""
        return [self.kinds[start:stop].tobytes(), self.numbers[start:stop].astype("<f8").tobytes(), texts]


@dataclass(frozen=True)
class _Fragment:
    """Some rows of a block, which wait for the rest. It has three streams a column."""

    start: int
    stop: int
    streams: list[bytes]


def _blocks(levels: list[int], frame: pd.DataFrame, start: int) -> list[bytes | _Fragment]:
    """The digests of a partition's whole blocks, and the fragments at its ends."""
    cuts = sorted({0, *range(-start % _BLOCK_ROWS, len(frame), _BLOCK_ROWS), len(frame)})
    spans = list(pairwise(cuts))
    hashers = {a: hashlib.sha256() for a, b in spans if b - a == _BLOCK_ROWS}
    fragments = {a: _Fragment(start + a, start + b, []) for a, b in spans if a not in hashers}
    index = (pd.Series(frame.index.get_level_values(level)) for level in levels)
    for series in chain(index, (series for _, series in frame.items())):
        column = _column(series)
        for a, b in spans:
            if a in hashers:
                hashers[a].update(b"".join(column.streams(a, b)))
            else:
                fragments[a].streams.extend(column.streams(a, b))
    return [hashers[a].digest() if a in hashers else fragments[a] for a, _ in spans]


def _joined(first: list[bytes | _Fragment], second: list[bytes | _Fragment]) -> list[bytes | _Fragment]:
    a, b = first[-1] if first else None, second[0] if second else None
    if not (isinstance(a, _Fragment) and isinstance(b, _Fragment) and a.stop % _BLOCK_ROWS):
        return first + second
    both = _Fragment(a.start, b.stop, [x + y for x, y in zip(a.streams, b.streams, strict=True)])
    return [*first[:-1], _closed(both) if both.stop - both.start == _BLOCK_ROWS else both, *second[1:]]


def _closed(block: bytes | _Fragment) -> bytes:
    return block if isinstance(block, bytes) else hashlib.sha256(b"".join(block.streams)).digest()


def _column(series: pd.Series) -> _Column:
    """Unlike `read_cells`, this cleans nothing and drops nothing, so that any change shows."""
    dtype = series.dtype
    if isinstance(dtype, pd.SparseDtype):
        return _column(series.sparse.to_dense())
    if isinstance(dtype, pd.CategoricalDtype):
        return _column(pd.Series(dtype.categories)).take(series.cat.codes.to_numpy())
    inferred = types.infer_dtype(series) if types.is_object_dtype(dtype) else None
    if inferred == "string" or (inferred is None and types.is_string_dtype(dtype)):
        return _texts(pa.chunked_array(pa.array(series, from_pandas=True)).cast(pa.large_binary()).combine_chunks())
    if isinstance(dtype, pd.ArrowDtype):
        return _column(to_pandas(pa.chunked_array(pa.array(series))))
    if dtype.kind in "mM":
        return _times(series)
    if dtype.kind in "iuf":
        numbers = series.to_numpy(dtype=np.float64, na_value=np.nan)
        if dtype.kind == "f" or not np.any(np.abs(numbers) >= LARGEST_EXACT):
            present = ~np.isnan(numbers)
            return _Column(present * np.uint8(_NUMBER), np.where(present, numbers, 0) + 0.0)
    # Objects of several types may be equal, as True and 1 are, or have no hash.
    if inferred not in (None, "integer", "floating", "boolean", "date"):
        return _objects(series.tolist())
    rows, distinct = pd.factorize(series)
    return _objects(distinct.tolist()).take(rows)


def _texts(texts: pa.Array) -> _Column:
    present, texts = np.asarray(texts.is_valid()), texts.fill_null(b"")
    return _Column(present * np.uint8(_TEXT), np.asarray(pc.binary_length(texts), dtype=np.float64), texts)


def _times(series: pd.Series) -> _Column:
    present, per_second = series.notna().to_numpy(), TICKS_PER_SECOND[series.dt.unit]
    seconds, ticks = np.divmod(np.where(present, series.array.asi8, 0), per_second)
    rows, distinct = pd.factorize(ticks * (10**9 // per_second))
    digits = pc.utf8_lpad(pa.array(distinct).cast(pa.large_string()), 9, "0").cast(pa.large_binary())
    kind = np.uint8(_DATE if series.dtype.kind == "M" else _DURATION)
    return _Column(present * kind, seconds.astype(float), digits.take(pa.array(rows, mask=~present)).fill_null(b""))


def _objects(values: list[Any]) -> _Column:
    kinds, numbers, texts = zip(*map(_cell, values), strict=True) if values else ((), (), ())
    return _Column(np.array(kinds, np.uint8), np.array(numbers, np.float64), pa.array(texts, pa.large_binary()))


def _cell(value: Any) -> tuple[int, float, bytes]:
    if types.is_scalar(value) and pd.isna(value):
        return _MISSING, 0, b""
    if types.is_float(value) or (types.is_integer(value) and abs(int(value)) < LARGEST_EXACT):
        return _NUMBER, value + 0.0, b""
    if isinstance(value, datetime.date | datetime.timedelta | np.datetime64 | np.timedelta64):
        dated = isinstance(value, datetime.date | np.datetime64)
        time = pd.Timestamp(value) if dated else pd.Timedelta(value)
        seconds, ticks = divmod(int(time.asm8.view("i8")), TICKS_PER_SECOND[time.unit])
        return _DATE if dated else _DURATION, seconds, b"%09d" % (ticks * 10**9 // TICKS_PER_SECOND[time.unit])
    text = str(_listed(value)).encode()
    return _TEXT, len(text), text


def _listed(value: Any, depth: int = 0) -> Any:
    """Nested cells as plain lists and dicts. An array's own text is cut short, and a set's order varies."""
    check_nesting(depth, "A cell")
    if isinstance(value, Mapping):
        return {key: _listed(each, depth + 1) for key, each in value.items()}
    if isinstance(value, set | frozenset):
        return sorted((_listed(each, depth + 1) for each in value), key=str)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    return [_listed(each, depth + 1) for each in value] if isinstance(value, list | tuple) else value
