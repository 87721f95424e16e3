"""Read the table in a spreadsheet."""

import datetime
import re
from contextlib import closing
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from synthwidget.errors import InputError
from synthwidget.io.header import HEAD_ROWS, extract_table, find_header
from synthwidget.io.limits import check_unpacked
from synthwidget.io.xlsx import check_sheet

_XML = (".xlsx", ".xlsm")
# The day before a spreadsheet's day 1.
_DAY_ZERO = datetime.date(1899, 12, 31)


def read_workbook(file: Path) -> pd.DataFrame:
    """The table on the first visible sheet that has one."""
    if is_zipfile(file):
        with ZipFile(file) as archive:
            check_unpacked(sum(part.file_size for part in archive.infolist()), file.stat().st_size)
    with CalamineWorkbook.from_path(file) as workbook:
        names = [
            sheet.name
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ]
        sheet = _first_table_sheet(file, workbook, names)
    rows = sheet.to_python(skip_empty_area=False)
    if file.suffix.lower() in _XML and any(datetime.time in map(type, row) for row in rows):
        _restore_early_dates(rows, file, sheet.name)
    head = [[_text(cell) for cell in row] for row in rows[:HEAD_ROWS]]
    number = find_header(head)
    # A cell merged down several rows shows its value beside each of them, but stores it once.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if _has_merges(file) else ():
        if top > number and left < len(head[number]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]

    body = pd.DataFrame(rows[number + 1 :], columns=range(len(head[number])), dtype=object)
    table = extract_table(body.mask(body == ""), head[:number], head[number])
    notes = table.attrs["notes"]
    for place in range(table.shape[1]):
        table.isetitem(place, _typed(table.iloc[:, place]))
    if not _has_merges(file) and _spans_rows(file):
        notes.append("Cells are merged down several rows, and in an .ods file only the first of those has the value.")
    if len(names) > 1:
        notes.insert(0, f"Read the sheet {sheet.name!r}, one of {len(names)}.")
    table.attrs = {"notes": notes}
    return table


def _first_table_sheet(file: Path, workbook: CalamineWorkbook, names: list[str]) -> CalamineSheet:
    """Pass over cover sheets, which hold a column of remarks, unless there is nothing else."""
    narrow = []
    for name in names:
        sheet = _load(file, workbook, name)
        if sheet.height > 1 and sheet.width > 1:
            return sheet
        if sheet.height:
            narrow.append(sheet)
    if not narrow:
        raise InputError("it is empty.")
    return max(narrow, key=lambda sheet: sheet.height)


def _load(file: Path, workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    if file.suffix.lower() in _XML:
        check_sheet(file, name)
    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=_has_merges(file))
    except CalamineError as error:
        if "limit exceeded" not in str(error):
            raise
        raise InputError(
            f"sheet {name!r} is too large ({error}). Delete any stray cells outside the table, or save it as CSV."
        ) from None


def _has_merges(file: Path) -> bool:
    """Whether the reader can tell which cells are merged."""
    return file.suffix.lower() != ".ods"


def _spans_rows(file: Path) -> bool:
    with ZipFile(file) as archive:
        return re.search(rb'number-rows-spanned="(?!1")', archive.read("content.xml")) is not None


def _restore_early_dates(rows: list[list[Any]], file: Path, sheet: str) -> None:
    """The fast reader gives a date before 1900 as a bare time of day. A slower one tells the two apart."""
    import openpyxl

    with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as workbook:
        exact = workbook[sheet].iter_rows(1, len(rows), 1, len(rows[0]), values_only=True)
        for row, cells in zip(rows, exact, strict=False):
            row[:] = [new if isinstance(old, datetime.time) else old for old, new in zip(row, cells, strict=True)]


def _text(cell: object) -> str:
    # A spreadsheet keeps every number as a float, but shows 12 and not 12.0.
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _dated(cell: object) -> object:
    # Among dates, a bare time is on the spreadsheet's day zero.
    return datetime.datetime.combine(_DAY_ZERO, cell) if isinstance(cell, datetime.time) else cell


def _typed(column: pd.Series) -> pd.Series:
    """A column of one type keeps it. A mixed one becomes text, to be read as it would be from a CSV file."""
    types = set(map(type, column.dropna()))
    if types <= {int, float}:
        numbers = column.astype("float64")
        # Above 2**53 every float is whole, whatever was typed.
        whole = ((numbers % 1 == 0) & (numbers.abs() <= 2**53)).all()
        return numbers.astype("int64") if whole else numbers
    if types == {bool}:
        return column.astype("boolean" if column.hasnans else "bool")
    if types != {datetime.time} and types <= {datetime.date, datetime.datetime, datetime.time}:
        return column.map(_dated).astype("datetime64[us]")
    if types == {datetime.timedelta}:
        return column.astype("timedelta64[us]")
    return column.map(_text, na_action="ignore").astype("string[pyarrow]")
