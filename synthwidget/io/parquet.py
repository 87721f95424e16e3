"""Read a Parquet file or folder. Whether in memory or on Dask, each piece goes through the same conversion."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from synthwidget.errors import InputError
from synthwidget.io.arrow import to_pandas
from synthwidget.io.limits import check_width

# Dask's own size for a partition.
_PIECE_BYTES = 256 << 20
# What Hive, Spark and Arrow, and what DuckDB, call the folder of a missing key.
_MISSING_KEYS = ("__HIVE_DEFAULT_PARTITION__", "NULL")
# Without a leading zero, and short enough for 64 bits.
_WHOLE_NUMBER = re.compile(r"0|-?[1-9]\d{0,17}")
# In pandas's description of a file, this leaves a column's dtype to its Arrow type.
_ANY_DTYPE = {"pandas_type": "object", "numpy_type": "object", "metadata": None}
_DASK_INDEX = "__null_dask_index__"


@dataclass(frozen=True)
class Piece:
    """Some row groups of a file. `keys` are the values that its folders give, as in `year=2020/`."""

    file: Path
    groups: list[int]
    keys: dict[str, str | None]

    def read(self, schema: pa.Schema) -> pa.Table:
        with pq.ParquetFile(self.file) as file:
            table = file.read_row_groups(self.groups)
            before = sum(file.metadata.row_group(group).num_rows for group in range(min(self.groups, default=0)))
            table = _with_range_index(table.replace_schema_metadata(file.schema_arrow.metadata), before)
        if table.schema == schema:
            return table.replace_schema_metadata(schema.metadata)
        stored = dict(zip(table.column_names, table.columns, strict=True))
        return pa.table([self._column(field, stored.get(field.name), len(table)) for field in schema], schema=schema)

    def _column(self, field: pa.Field, cells: pa.ChunkedArray | None, rows: int) -> Any:
        if cells is None and (key := self.keys.get(field.name)) is not None:
            return pa.repeat(pa.scalar(key).cast(field.type), rows)
        if cells is None or cells.null_count == rows:
            return pa.nulls(rows, field.type)
        try:
            return cells.cast(field.type)
        except pa.ArrowInvalid:
            raise InputError(
                f"column {field.name!r} is {cells.type} in {self.file.name}, with values that the other files' "
                f"{field.type} cannot hold exactly. Write all files with one type."
            ) from None


def open_parquet(path: Path) -> tuple[pa.Schema, list[Piece]]:
    """A schema that holds every file's columns, and the pieces in order. Only the files' footers are read."""
    # The listing leaves out markers such as _SUCCESS, whatever the data files are called.
    files = sorted(map(Path, ds.dataset(path, pa.schema([]), format="parquet").files), key=_natural)
    if not files:
        raise InputError("the folder holds no Parquet files.")
    schemas, pieces = {}, []
    for file in files:
        with pq.ParquetFile(file) as opened:
            schemas[file] = _with_range_index(opened.schema_arrow.empty_table(), 0).schema
            # Only the folders inside the one that was named are partitions.
            keys = _keys(file.relative_to(path).parts[:-1])
            pieces += [Piece(file, groups, keys) for groups in _batches(opened.metadata)]
    schema = _with_keys(_common_schema(schemas), pieces)
    described = schema.pandas_metadata or {}
    check_width(sum(name not in described.get("index_columns", []) for name in schema.names))
    if described:
        # pandas would cast each column back to the dtype that it had in the first file.
        first = {field.name: field.type for field in schemas[files[0]]}
        widened = {field.name for field in schema if field.type != first.get(field.name)}
        for column in described["columns"]:
            if column.get("field_name") in widened:
                column.update(_ANY_DTYPE)
        schema = schema.with_metadata({"pandas": json.dumps(described)})
    return schema, pieces


def read_pieces(pieces: Sequence[Piece], schema: pa.Schema) -> pd.DataFrame:
    frame = to_pandas(pa.concat_tables([piece.read(schema) for piece in pieces] or [schema.empty_table()]))
    if frame.index.name == _DASK_INDEX:
        frame.index.name = None
    frame.attrs = {"notes": []}
    return frame


def _with_range_index(table: pa.Table, before: int) -> pa.Table:
    """A named index of running numbers as a stored column. pandas saves only its ends, which fit only a whole file."""
    described = table.schema.pandas_metadata or {}
    index = next(iter(described.get("index_columns", [])), None)
    if not isinstance(index, dict) or index["name"] is None or (name := str(index["name"])) in table.column_names:
        return table
    described["index_columns"] = [name]
    described["columns"].append({"name": name, "field_name": name, **_ANY_DTYPE})
    numbers = index["start"] + index["step"] * np.arange(before, before + len(table))
    return table.append_column(name, pa.array(numbers)).replace_schema_metadata({"pandas": json.dumps(described)})


def _natural(file: Path) -> list[Any]:
    """Puts part.10 after part.9."""
    return [int(text) if place % 2 else text for place, text in enumerate(re.split(r"(\d+)", str(file)))]


def _keys(folders: Sequence[str]) -> dict[str, str | None]:
    pairs = (folder.split("=", 1) for folder in folders if "=" in folder)
    return {unquote(name): None if value in _MISSING_KEYS else unquote(value) for name, value in pairs}


def _batches(footer: pq.FileMetaData) -> Iterator[list[int]]:
    groups: list[int] = []
    size = 0
    for group in range(footer.num_row_groups):
        if size >= _PIECE_BYTES:
            yield groups
            groups, size = [], 0
        groups.append(group)
        size += footer.row_group(group).total_byte_size
    yield groups


def _common_schema(schemas: dict[Path, pa.Schema]) -> pa.Schema:
    first = next(iter(schemas.values()))
    if all(schema == first for schema in schemas.values()):
        return first
    columns: dict[str, dict[Path, pa.DataType]] = {}
    for file, schema in schemas.items():
        for field in schema:
            columns.setdefault(field.name, {})[file] = field.type
    return pa.schema([(name, _common_type(name, held)) for name, held in columns.items()], first.metadata)


def _common_type(name: str, held: dict[Path, pa.DataType]) -> pa.DataType:
    """The narrowest type that holds a column of every file."""
    if len(set(held.values())) == 1:
        return next(iter(held.values()))
    # A writer that sees no value in a column gives it any type.
    examples = {
        each.value_type if pa.types.is_dictionary(each) else each: file
        for file, each in held.items()
        if not _is_blank(file, name)
    }
    schemas = [pa.schema([(name, each)]) for each in (pa.null(), *examples)]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        found = " and ".join(f"{each} in {file.name}" for each, file in examples.items())
        raise InputError(f"column {name!r} is {found}. Write all files with one type.") from None


def _is_blank(file: Path, name: str) -> bool:
    """Whether a file's statistics say that it has no value in a column."""
    footer = pq.read_metadata(file)
    places = [place for place in range(footer.num_columns) if footer.schema.column(place).path == name]
    chunks = (footer.row_group(group).column(place) for group in range(footer.num_row_groups) for place in places)
    return bool(places) and all(
        not chunk.num_values or (chunk.is_stats_set and chunk.statistics.null_count == chunk.num_values)
        for chunk in chunks
    )


def _with_keys(schema: pa.Schema, pieces: Sequence[Piece]) -> pa.Schema:
    """Keys are whole numbers or else text, which is then read as a text file's is."""
    for name in dict.fromkeys(name for piece in pieces for name in piece.keys if name not in schema.names):
        whole = all(_WHOLE_NUMBER.fullmatch(key) for piece in pieces if (key := piece.keys.get(name)) is not None)
        schema = schema.append(pa.field(name, pa.int64() if whole else pa.string()))
    return schema
