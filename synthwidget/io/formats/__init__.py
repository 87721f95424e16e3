"""Recognise numbers, dates and durations that arrive as text, whatever format each table uses."""

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from synthwidget.io.formats.durations import infer_durations
from synthwidget.io.formats.infer_dates import date_candidates, resolve_date_formats
from synthwidget.io.formats.infer_numbers import number_candidates, resolve_number_formats
from synthwidget.io.formats.texts import Format, TextCounts

__all__ = ["Format", "infer_formats"]


def infer_formats(
    texts: Mapping[Any, Mapping[str, pd.Series]],
    forced: Mapping[Any, str] | None = None,
    orders: Mapping[Any, str] | None = None,
) -> dict[Hashable, dict[str, Format]]:
    """Find the text columns that hold numbers or dates, and how each table writes them.

    Parameters
    ----------
    texts
        For each column and each table, the original first: row counts, indexed by distinct text.
    forced
        Columns already known to be ``"numeric"``, ``"datetime"`` or ``"duration"``. They get a format
        in every table.
    orders
        Columns whose dates are ``"day-first"`` or ``"month-first"`` in a table where they fit both.

    Returns
    -------
    dict
        Column to table to format. A column of labels or codes is absent, and so is a table that
        holds labels where the original holds numbers or dates.

    Raises
    ------
    InputError
        If a text fits two formats and nothing in any table decides between them.
    """
    numbers, dates = {}, {}
    formats: dict[Hashable, Mapping[str, Format]] = {}
    for column, counts in texts.items():
        kind = (forced or {}).get(column)
        tables = {name: TextCounts.of(each) for name, each in counts.items()}
        if kind != "datetime" and (as_durations := infer_durations(tables, forced=kind == "duration")):
            formats[column] = as_durations
        elif kind != "numeric" and (as_dates := date_candidates(tables, forced=kind == "datetime")):
            dates[column] = as_dates
        elif as_numbers := number_candidates(tables, forced=kind == "numeric"):
            numbers[column] = as_numbers
    formats.update(resolve_number_formats(numbers))
    formats.update(resolve_date_formats(dates, orders or {}))
    return {column: dict(formats[column]) for column in texts if column in formats}
