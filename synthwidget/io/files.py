"""Read a table from a CSV, TSV, Parquet or xlsx file."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from lzma import LZMAError
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, PasswordError

from synthwidget.errors import InputError, suggestion
from synthwidget.io.delimited import OPENERS, read_delimited
from synthwidget.io.parquet import Piece, open_parquet, read_pieces
from synthwidget.io.workbook import read_workbook

__all__ = ["OPENERS", "read_file", "read_folder"]

PARQUET = {".parquet", ".pq"}
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_OTHER_FORMATS = {".json", ".jsonl", ".feather", ".arrow", ".pkl", ".pickle", ".html", ".xml", ".zip"}
_DAMAGE = (UnicodeError, EOFError, zlib.error, LZMAError, BadZipFile, ParseError, CalamineError, pa.ArrowException)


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
        If the file is missing, damaged, past a limit or not a table.
    """
    with _as_input_error(path):
        return _read(Path(path).expanduser())


def read_folder(path: str | os.PathLike[str]) -> Any:
    """A Dask frame over the Parquet files in a folder."""
    import dask.dataframe

    # Workers have working folders of their own.
    folder = Path(path).expanduser().resolve()
    with _as_input_error(path):
        schema, pieces = open_parquet(folder)
    # Dask would otherwise make text of every column of objects, such as decimals and long whole numbers.
    with dask.config.set({"dataframe.convert-string": False}):
        read = partial(_read_piece, str(path), schema)
        return dask.dataframe.from_map(read, pieces, meta=read_pieces([], schema), enforce_metadata=False)


@contextmanager
def _as_input_error(path: str | os.PathLike[str]) -> Iterator[None]:
    """Report whatever is wrong with a file as one line that names it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot read {path}: {error}") from None
    except MemoryError:
        raise
    except PasswordError:
        raise InputError(f"Cannot read {path}: it has a password. Save a copy without one.") from None
    except _DAMAGE as error:
        detail = " ".join(str(error).split())
        raise InputError(f"Cannot read {path}: it is damaged, cut short or misnamed ({detail}).") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error


def _read(file: Path) -> pd.DataFrame:
    suffix = file.suffix.lower()
    if not file.exists():
        neighbours = [each.name for each in file.parent.glob(f"*{file.suffix}")]
        raise InputError(f"there is no such file. {suggestion(file.name, neighbours) if neighbours else ''}".strip())
    if file.is_dir() or suffix in PARQUET:
        schema, pieces = open_parquet(file.resolve())
        return read_pieces(pieces, schema)
    if suffix in WORKBOOKS:
        return read_workbook(file)
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{suffix} files are not supported. Save the table as CSV, TSV, Parquet or xlsx.")
    return read_delimited(file)


def _read_piece(path: str, schema: pa.Schema, piece: Piece) -> pd.DataFrame:
    with _as_input_error(path):
        return read_pieces([piece], schema)
