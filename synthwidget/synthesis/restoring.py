"""From the model's numbers back to columns of the dtypes and formats that the user gave."""

import datetime
import decimal

import numpy as np
import pandas as pd
from pandas.api import types

from synthwidget.tables import Column
from synthwidget.tables.cells import as_text, read_cells
from synthwidget.tables.parser import Parser


def restore_labels(values: np.ndarray, real: np.ndarray, example: pd.Series) -> pd.Series:
    """Each label as the cell of a real row that carries it. `real` holds the label numbers of `example`."""
    labels, rows = np.unique(np.nan_to_num(real, nan=-1), return_index=True)
    rows = np.where(np.isnan(values), -1, rows[np.searchsorted(labels, np.nan_to_num(values, nan=-1))])
    return pd.Series(example.array.take(rows, allow_fill=True), dtype=object if example.dtype == object else None)


def without_categories(cells: pd.Series, held_back: pd.Series) -> pd.Series:
    """A categorical dtype's list travels with the table, and would name the labels that were not drawn."""
    if not isinstance(cells.dtype, pd.CategoricalDtype):
        return cells
    return cells.cat.remove_categories(list(set(held_back) - set(cells.unique())))


def restore_ordered(values: np.ndarray, column: Column, parser: Parser, example: pd.Series) -> pd.Series:
    """Numbers, dates or durations, held the way `example` holds them."""
    if isinstance(example.dtype, pd.CategoricalDtype):
        plain = example.cat.categories.to_series()
        return restore_ordered(values, column, parser, plain).astype(pd.CategoricalDtype(ordered=example.dtype.ordered))
    if parser.format:
        texts = pd.Series(
            parser.format.write(np.round(values * parser.divisor, 6) if column.unit else values),
            dtype=object,
        )
        if isinstance(_first(example), datetime.time):
            texts = texts.map(
                lambda text: (datetime.datetime.min + pd.Timedelta(text).to_pytimedelta()).time(),
                na_action="ignore",
            )
        return texts.astype(example.dtype)
    cells = pd.Series(column.decode(values))
    if isinstance(example.dtype, pd.PeriodDtype):
        return cells.dt.to_period(example.dtype.freq)
    if zone := time_zone(example):
        cells = cells.dt.tz_localize("UTC").dt.tz_convert(zone)
    if example.dtype == object:
        return _as_objects(cells, _first(example))
    if types.is_integer_dtype(example.dtype) and not _fit_whole(values, example.dtype):
        return cells
    return cells.astype(example.dtype)


def _fit_whole(values: np.ndarray, dtype: object) -> bool:
    present = values[~np.isnan(values)]
    limits = np.iinfo(getattr(dtype, "numpy_dtype", getattr(dtype, "subtype", dtype)))
    return bool(np.all((present % 1 == 0) & (present >= limits.min) & (present <= limits.max)))


def _as_objects(cells: pd.Series, like: object) -> pd.Series:
    def converted(value: float) -> object:
        if isinstance(like, decimal.Decimal):
            return decimal.Decimal(as_text(value))
        return int(value) if isinstance(like, int) and value.is_integer() else value

    if type(like) is datetime.date:
        cells = cells.dt.date
    elif cells.dtype.kind == "f":
        cells = pd.Series([converted(value) for value in cells.tolist()], dtype=object).where(cells.notna())
    return cells.astype(object).where(cells.notna(), None)


def _first(example: pd.Series) -> object:
    return next(iter(example.dropna().iloc[:1]), None)


def time_zone(example: pd.Series) -> datetime.tzinfo | None:
    return getattr(_first(example), "tzinfo", None)


def restore_made_up(texts: np.ndarray, example: pd.Series) -> pd.Series:
    """Made-up texts as numbers if `example` holds numbers, in its dtype where that can hold them."""
    cells = pd.Series(texts, dtype=object)
    if isinstance(example.dtype, pd.CategoricalDtype):
        example = example.cat.categories.to_series()
    if not types.is_numeric_dtype(example.dtype) and read_cells(example.dropna()[:100]).form != "number":
        return cells.astype(example.dtype) if types.is_string_dtype(example.dtype) else cells
    numbers = pd.to_numeric(cells) if len(cells) else cells.astype(np.int64)
    if types.is_integer_dtype(example.dtype):
        fits = _fit_whole(numbers.to_numpy(dtype=float), example.dtype)
    else:
        # Floats hold whole numbers exactly up to their 24 or 53 bits of precision.
        fits = (
            example.dtype.kind == "O" or not (numbers.abs() >= 2 ** (24 if example.dtype.itemsize == 4 else 53)).any()
        )
    return numbers.astype(example.dtype) if fits else numbers


def filled_in(given: pd.Series, rows: np.ndarray, cells: pd.Series) -> pd.Series:
    """A column with the cells at some positions replaced, in its own dtype where that can hold them."""
    merged = given.to_numpy(dtype=object, copy=True)
    merged[rows] = cells.to_numpy(dtype=object)
    result = pd.Series(merged, index=given.index, dtype=object)
    if isinstance(given.dtype, pd.CategoricalDtype):
        known = given.cat.categories
        added = [label for label in cells.dropna().unique() if label not in known]
        return result.astype(given.cat.add_categories(added).dtype)
    if len(rows) == len(given):
        return result.astype(cells.dtype)
    if given.dtype in (cells.dtype, object) or (given.dtype.kind == "f" and cells.dtype.kind in "iuf"):
        return result.astype(given.dtype)
    return result.infer_objects()
