"""Read a table from a CSV, TSV, Parquet or xlsx file."""

import os
import zlib
from lzma import LZMAError
from pathlib import Path
from zipfile import BadZipFile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError

from synthwidget.errors import InputError, suggestion
from synthwidget.tables.files.delimited import read_delimited
from synthwidget.tables.files.workbook import read_workbook
from synthwidget.tables.limits import check_width

__all__ = ["read_file"]

PARQUET = {".parquet", ".pq"}
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_OTHER_FORMATS = {".json", ".jsonl", ".feather", ".arrow", ".pkl", ".pickle", ".html", ".xml", ".zip"}
_DAMAGE = (EOFError, zlib.error, LZMAError, BadZipFile, CalamineError, pa.ArrowException)


def read_file(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Read the table in a file, or in a folder of Parquet files.

    Returns
    -------
    pandas.DataFrame
        From a text file, every cell as typed, with empty cells missing. Parquet files and workbooks keep
        their types. ``attrs["notes"]`` lists whatever was in the file but is not in the table.

    Raises
    ------
    InputError
        If the file is missing, damaged, too wide or not a table.
    """
    file = Path(path).expanduser()
    try:
        return _read(file)
    except InputError as error:
        raise InputError(f"Cannot read {path}: {error}") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except _DAMAGE as error:
        detail = " ".join(str(error).split())
        raise InputError(f"Cannot read {path}: it is damaged, cut short or misnamed ({detail}).") from error


def _read(file: Path) -> pd.DataFrame:
    suffix = file.suffix.lower()
    if not file.exists():
        neighbours = [each.name for each in file.parent.glob(f"*{file.suffix}")]
        raise InputError(
            f"there is no such file. {suggestion(file.name, neighbours) if neighbours else ''}".strip()
        )
    if file.is_dir() or suffix in PARQUET:
        return _read_parquet(file)
    if suffix in WORKBOOKS:
        return read_workbook(file)
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{suffix} files are not supported. Save the table as CSV, TSV, Parquet or xlsx.")
    return read_delimited(file)


def _read_parquet(file: Path) -> pd.DataFrame:
    dataset = pq.ParquetDataset(file)
    if not dataset.files:
        raise InputError("the folder holds no Parquet files.")
    index = (dataset.schema.pandas_metadata or {}).get("index_columns", [])
    check_width(sum(name not in index for name in dataset.schema.names))
    frame = dataset.read().to_pandas()
    frame.attrs = {"notes": []}
    return frame
