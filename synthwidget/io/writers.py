"""Write a table as a CSV, TSV, Parquet or xlsx file."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path

import pandas as pd

from synthwidget.errors import InputError
from synthwidget.io.delimited import OPENERS
from synthwidget.io.formulas import is_formula, with_formulas_marked

# A sheet has 2**20 rows, and the header takes one.
_SHEET_ROWS = 2**20 - 1
# All rows are in memory at once, and so many take tens of gigabytes a column while they are made.
_MOST_ROWS = 10**9
# With no time stamp or file name inside, the same rows give the same bytes.
_COMPRESSIONS = {".gz": {"method": "gzip", "mtime": 0, "filename": ""}, ".bz2": "bz2", ".xz": "xz"}


def keeps_types(path: Path) -> bool:
    """Whether a file of this name stores numbers and dates as such, and not as text."""
    return path.suffix.lower() in (".parquet", ".xlsx")


def table_writer(path: Path, rows: int) -> Callable[[pd.DataFrame, Path], None]:
    """The function that writes the format that `path` names. Ask before making the rows, to be refused early."""
    suffix = path.suffix.lower()
    if rows > _MOST_ROWS:
        raise InputError(f"The limit is {_MOST_ROWS:,} rows a file. Ask for fewer, and make several with other seeds.")
    text = Path(path.stem).suffix.lower() if suffix in OPENERS else suffix
    if separator := {".csv": ",", ".tsv": "\t"}.get(text):
        return partial(_write_text, separator, _COMPRESSIONS.get(suffix))
    if suffix == ".parquet":
        return lambda table, file: table.to_parquet(file, index=False)
    if suffix != ".xlsx":
        raise InputError(f"Cannot tell which format {path} is. End it in .csv, .tsv, .csv.gz, .parquet or .xlsx.")
    if rows > _SHEET_ROWS:
        raise InputError(f"An xlsx sheet holds at most {_SHEET_ROWS:,} rows. Write a .csv or .parquet file.")
    return _write_workbook


def _write_text(separator: str, compression: object, table: pd.DataFrame, file: Path) -> None:
    with file.open("wb") as stream:
        with_formulas_marked(table).to_csv(stream, sep=separator, index=False, compression=compression)


def _write_workbook(table: pd.DataFrame, file: Path) -> None:
    from openpyxl.utils.exceptions import IllegalCharacterError

    # Spreadsheets have no time zones.
    zoned = table.select_dtypes("datetimetz")
    table = table.assign(**{name: zoned[name].dt.tz_convert(None) for name in zoned})
    durations = [dtype.kind == "m" for dtype in table.dtypes]
    try:
        with pd.ExcelWriter(file, engine="openpyxl") as writer:
            table.to_excel(writer, index=False)
            for cell in chain.from_iterable(writer.book.active.iter_rows()):
                if isinstance(cell.value, str):
                    cell.data_type = "s"  # so that a label such as "=1+1" is not run as a formula
                    if is_formula(cell.value):
                        cell.quotePrefix = True  # nor once someone has edited it
                elif durations[cell.column - 1]:
                    cell.number_format = "[h]:mm:ss"  # pandas writes a bare number of days
    except IllegalCharacterError:
        raise InputError("A label holds a control character, which xlsx forbids. Write a .csv file.") from None
