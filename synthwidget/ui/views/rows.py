"""Single rows as text. These are only ever sent on request, or exported with records=True."""

from collections.abc import Iterable
from typing import Any, TypedDict

import pandas as pd

from synthwidget.tables import Schema
from synthwidget.tables.cells import as_text
from synthwidget.ui.views.plain import TableName

# Enough to see a pattern at a glance. The results' own methods give any number.
SHOWN_ROWS = 10


class RowLine(TypedDict):
    """`starts` is false for a line that belongs with the one above."""

    heading: str
    table: TableName
    cells: list[str]
    marked: list[bool]
    starts: bool


class RowTable(TypedDict):
    columns: list[str]
    lines: list[RowLine]


def shown_frame(frame: pd.DataFrame, schema: Schema) -> pd.DataFrame:
    """Cleaned rows as objects, with times on the clocks of their column's zone."""
    shown = frame.astype(object)
    for column in (each for each in schema.columns if each.zone and each.name in frame):
        local = frame[column.name].dt.tz_localize("UTC").dt.tz_convert(column.zone)
        shown[column.name] = local.map(lambda moment: moment.isoformat(" "), na_action="ignore").astype(object)
    return shown


def cell_texts(row: Iterable[Any]) -> list[str]:
    return [_text(cell) for cell in row]


def _text(cell: Any) -> str:
    return "(missing)" if pd.isna(cell) else as_text(cell)


def row_heading(table: TableName, position: object, schema: Schema) -> str:
    """A history goes by the position of its first row."""
    return f"{table.capitalize()} {'history from row' if schema.summarised else 'row'} {position}"


def line(
    heading: str, table: TableName, cells: list[str], *, against: list[str] | None = None, starts: bool = True
) -> RowLine:
    """One line of a table of rows, with the cells marked that differ from another row's."""
    marked = [mine != theirs for mine, theirs in zip(cells, against or cells, strict=True)]
    return {"heading": heading, "table": table, "cells": cells, "marked": marked, "starts": starts}
