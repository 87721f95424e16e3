"""Whether a column's dates say which time zone they are in."""

import pandas as pd

from synthwidget.io.formats import Format
from synthwidget.io.formats.dates import DateFormat


def has_zone(column: pd.Series, written: Format | None) -> bool:
    """`written` is the format of dates that are text. The column may be a Dask one, of which only the dtype is read."""
    if isinstance(written, DateFormat):
        return written.zoned
    dtype = column.dtype.categories.dtype if isinstance(column.dtype, pd.CategoricalDtype) else column.dtype
    if isinstance(column, pd.Series) and pd.api.types.is_object_dtype(dtype):
        return any(getattr(cell, "tzinfo", None) for cell in column.dropna().iloc[:1])
    return getattr(getattr(dtype, "pyarrow_dtype", dtype), "tz", None) is not None
