"""From Arrow to pandas, the same way for every source."""

from typing import Any

import pyarrow as pa


def to_pandas(data: pa.Table | pa.ChunkedArray) -> Any:
    """A frame or a series, in which a missing cell does not turn long whole numbers into rounded floats."""
    if isinstance(data, pa.Table):
        schema = pa.schema([field.with_type(_signed(field.type)) for field in data.schema], data.schema.metadata)
        data = data if schema == data.schema else data.cast(schema)
    else:
        data = data.cast(_signed(data.type))
    return data.to_pandas(integer_object_nulls=True, date_as_object=False)


def _signed(held: pa.DataType) -> pa.DataType:
    """DuckDB's enums and Polars's categories have unsigned codes, which older Arrow cannot convert."""
    if pa.types.is_dictionary(held) and pa.types.is_unsigned_integer(held.index_type):
        return pa.dictionary(pa.int64(), held.value_type, held.ordered)
    return held
