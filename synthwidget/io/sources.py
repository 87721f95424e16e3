"""Accept any kind of table, check its shape, and match its columns to the original's."""

import os
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from synthwidget.errors import InputError
from synthwidget.io.arrow import to_pandas
from synthwidget.io.formulas import unmarked
from synthwidget.io.limits import check_width


@dataclass(frozen=True)
class Loaded:
    """A frame that has been read from a path already."""

    frame: Any
    path: str


def file_name(table: Any) -> str | None:
    """The name of the file or folder that a table comes from. The folders above it may name people or projects."""
    path = table.path if isinstance(table, Loaded) else table
    return Path(os.path.abspath(path)).name if isinstance(path, str | os.PathLike) else None  # noqa: PTH100


def is_lazy(frame: object) -> bool:
    """Whether this is a Dask frame, asked without importing Dask."""
    return hasattr(frame, "to_delayed") and hasattr(frame, "columns")


def open_table(table: Any, name: str) -> Any:
    """The table as it is judged. `name` says which table it is in messages."""
    return _without_index_column(load_table(table, name))


def load_table(table: Any, name: str) -> Any:
    """The whole table as a pandas or Dask frame."""
    if isinstance(table, Loaded):
        table = table.frame
    elif isinstance(table, str | os.PathLike):
        from synthwidget.io.files import read_file

        table = read_file(table)
    elif not isinstance(table, pd.DataFrame) and not is_lazy(table):
        table = _from_other_library(table, name)
    _check_columns(list(table.columns), name)
    return table


def _without_index_column(frame: Any) -> Any:
    """Drop the row numbers that `to_csv` writes and `read_csv` names "Unnamed: 0"."""
    if is_lazy(frame) or len(frame.columns) < 2 or frame.columns[0] != "Unnamed: 0":
        return frame
    if frame.dtypes.iloc[0].kind not in "iu":
        return frame
    notes = [*frame.attrs.get("notes", []), "its first column, 'Unnamed: 0', is taken for row numbers and left out."]
    frame = frame.iloc[:, 1:]
    frame.attrs = {"notes": notes}
    return frame


def _from_other_library(table: Any, name: str) -> pd.DataFrame:
    import narwhals

    if type(table).__module__.startswith("pyarrow") and hasattr(table, "column_names"):
        _check_columns(table.column_names, name)
    frame = narwhals.from_native(table, pass_through=True)
    if not isinstance(frame, narwhals.DataFrame | narwhals.LazyFrame):
        raise InputError(
            f"The {name} table is of type {type(table).__name__}. Pass a pandas, Polars, Arrow or Dask frame, "
            "or the path of a CSV, TSV, Parquet or xlsx file."
        )
    _check_columns(frame.collect_schema().names(), name)
    if isinstance(frame, narwhals.LazyFrame):
        frame = frame.collect()
    return to_pandas(frame.to_arrow())


def _check_columns(columns: Sequence[Hashable], name: str) -> None:
    if not columns:
        raise InputError(f"The {name} table is empty: it has no columns.")
    check_width(len(columns), f"The {name} table")
    repeated = [column for column, count in Counter(map(str, columns)).items() if count > 1]
    if repeated:
        raise InputError(
            f"The {name} table has a duplicate column name, {repeated[0]!r}. Rename or drop one of those columns."
        )


def _normalised(name: object) -> str:
    """A name without its case, spaces, underscores and hyphens."""
    return re.sub(r"[\s_-]", "", unmarked(str(name))).casefold()


def match_columns(wanted: Sequence[Hashable], present: Sequence[Hashable]) -> dict[Hashable, Hashable]:
    """Each wanted name's column in another table: the same name, or the only one alike but for case and spacing."""
    by_text = {str(name): name for name in present}
    matches = {name: by_text[str(name)] for name in wanted if str(name) in by_text}
    taken = set(matches.values())
    unmatched = [name for name in wanted if name not in matches]
    spare = [name for name in present if name not in taken]
    claimants = Counter(map(_normalised, unmatched))
    for name in unmatched:
        alike = [other for other in spare if _normalised(other) == _normalised(name)]
        if len(alike) == 1 and claimants[_normalised(name)] == 1:
            matches[name] = alike[0]
    return matches
