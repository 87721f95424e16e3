"""Reduce a column of any dtype to one of two plain forms: float64 numbers, or codes into distinct texts."""

import datetime
import unicodedata
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from synthwidget.io.arrow import to_pandas
from synthwidget.io.formats.durations import DAY
from synthwidget.io.formulas import MARKED, unmarked

Form = Literal["number", "date", "duration", "text", "nested"]

# A float64 has 53 bits, so it holds every whole number up to here.
LARGEST_EXACT = 2**53
_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal"}
TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}

# The longest decimals that are restored. With more, truly continuous values would often lie near one by chance.
_SHORT_DECIMALS = 4
# One continuous value in a thousand, at most, lies as near to a decimal with so few significant digits.
_BRIEF_DIGITS = 4
# The relative error of rounding to float32, 2**-24.
_FLOAT32_ERROR = 6e-8
# Below this, float32 values are at most 2**-16 apart, so each short decimal has one of its own, with several between.
_FLOAT32_RANGE = 256
# What a few dozen float64 operations can leave (2e-16 each), but never over a thousandth of the last short decimal.
_ARITHMETIC_ERROR, _LARGEST_ARITHMETIC_ERROR = 1e-14, 1e-7


@dataclass(frozen=True)
class Cells:
    """One column of one partition.

    `values` are float64 with NaN for missing (dates and durations in seconds), or, in the text form,
    positions in `texts` with -1 for missing. They never share memory with the caller's table.
    """

    form: Form
    values: np.ndarray
    texts: pd.Index = field(default_factory=lambda: pd.Index([], dtype=object))
    infinite: int = 0
    declared_categorical: bool = False


def read_cells(series: pd.Series) -> Cells:
    """The cells of a series, whatever its dtype or backend."""
    dtype = series.dtype
    if isinstance(dtype, pd.SparseDtype):
        return read_cells(series.sparse.to_dense())
    if isinstance(dtype, pd.ArrowDtype) and not types.is_string_dtype(dtype):
        return read_cells(to_pandas(pa.chunked_array(pa.array(series))))
    if isinstance(dtype, pd.CategoricalDtype):
        categories = read_cells(pd.Series(dtype.categories))
        return replace(_by_row(categories, series.cat.codes.to_numpy()), declared_categorical=True)
    if isinstance(dtype, pd.PeriodDtype):
        return read_cells(series.dt.to_timestamp())
    if dtype.kind in "mM":
        return Cells("date" if dtype.kind == "M" else "duration", _seconds(series))
    if dtype.kind in "iuf":
        cells = _numbers(series)
        if dtype.kind == "f" or not _too_long(cells.values):
            return cells
    if types.is_object_dtype(dtype) and types.infer_dtype(series) in ("mixed", "mixed-integer"):
        # True equals 1 in Python, but they are different labels.
        series = series.map(lambda value: str(value) if isinstance(value, bool | np.bool_) else value)
    try:
        codes, distinct = pd.factorize(series)
    except TypeError:
        return Cells("nested", np.full(len(series), np.nan))
    return _by_row(_distinct_cells(distinct), codes)


def _too_long(whole_numbers: np.ndarray) -> bool:
    """Whole numbers that a float would round are codes, not quantities."""
    return max(np.fmax.reduce(whole_numbers, initial=0), -np.fmin.reduce(whole_numbers, initial=0)) >= LARGEST_EXACT


def _numbers(series: pd.Series) -> Cells:
    values = np.array(series.to_numpy(dtype=np.float64, na_value=np.nan))
    if series.dtype.kind in "iu":
        return Cells("number", values)
    if series.dtype.itemsize == 4:
        # A float32 0.1 stands for the decimal 0.1, so it must equal the other table's float64 0.1.
        fractional = np.flatnonzero(np.isfinite(values) & (values != np.floor(values)))
        decimals = pa.array(values[fractional].astype(np.float32)).cast(pa.string()).cast(pa.float64())
        values[fractional] = decimals.to_numpy()
    infinite = np.isinf(values)
    values[infinite] = np.nan
    return Cells("number", without_float_error(values), infinite=int(infinite.sum()))


def without_float_error(values: np.ndarray) -> np.ndarray:
    """Short decimals as they were meant, where arithmetic or storage as float32 has left an error in them."""
    with np.errstate(over="ignore"):
        decimals = np.round(values, _SHORT_DECIMALS)
    size = np.abs(values)
    near = np.flatnonzero((np.abs(values - decimals) <= _FLOAT32_ERROR * size) & (values != decimals))
    as_float32 = values[near].clip(-_FLOAT32_RANGE, _FLOAT32_RANGE).astype(np.float32)
    tolerance = np.minimum(_ARITHMETIC_ERROR * size[near], _LARGEST_ARITHMETIC_ERROR)
    # A file may hold only 15 digits of a float32, or so few that only the shortness of the decimal tells.
    brief = np.round(decimals[near] * 10 ** (_BRIEF_DIGITS - 1 - np.floor(np.log10(size[near]))), 6) % 1 == 0
    was_float32 = (size[near] < _FLOAT32_RANGE) & (brief | (np.abs(values[near] - as_float32) <= tolerance))
    near = near[was_float32 | (np.abs(values[near] - decimals[near]) <= tolerance)]
    cleaned = values + 0.0  # a copy, in which -0.0 and 0.0 have the same bits
    cleaned[near] = decimals[near]
    return cleaned


def _seconds(series: pd.Series) -> np.ndarray:
    per_second = TICKS_PER_SECOND[series.dt.unit]
    whole, part = np.divmod(series.array.asi8, per_second)
    return np.where(series.isna(), np.nan, whole + np.round(part / per_second, 6))


def _distinct_cells(distinct: pd.Index) -> Cells:
    inferred = types.infer_dtype(distinct)
    if inferred in _NUMBERS:
        cells = _numbers(pd.Series(distinct).astype(np.float64))
        if inferred != "integer" or not _too_long(cells.values):
            return cells
    if inferred in ("date", "datetime", "datetime64"):
        return Cells("date", np.array([instant(value) for value in distinct]))
    if inferred in ("timedelta", "timedelta64"):
        return Cells("duration", _seconds(pd.Series(pd.to_timedelta(distinct))))
    if inferred == "string":
        positions, texts = _normalised(pd.Index(distinct, dtype="string[pyarrow]"))
    elif any(types.is_list_like(value) for value in distinct):
        return Cells("nested", np.full(len(distinct), np.nan))
    else:
        positions, texts = pd.factorize(pd.Index([as_text(value) for value in distinct], dtype=object))
    texts = pd.Index(texts, dtype="string[pyarrow]")
    blank = np.asarray(texts == "", dtype=bool)
    return Cells("text", np.where(blank[positions], -1, positions).astype(np.int32), texts)


def _normalised(texts: pd.Index) -> tuple[np.ndarray, pd.Index]:
    """One form for accents (Unicode NFC), and for labels with and without a spreadsheet's mark for text."""
    array, plain = pa.array(texts.array), texts
    if not pc.all(pc.string_is_ascii(array)).as_py():
        plain = plain.str.normalize("NFC")
    if pc.any(pc.starts_with(array, "'")).as_py():
        plain = plain.str.replace(MARKED, r"\1", regex=True)
    return (np.arange(len(texts)), texts) if plain is texts else pd.factorize(plain)


def _by_row(distinct: Cells, codes: np.ndarray) -> Cells:
    """The cells of every row, from those of the distinct values."""
    missing = np.array([-1 if distinct.form == "text" else np.nan], dtype=distinct.values.dtype)
    return replace(distinct, values=np.concatenate([distinct.values, missing]).take(codes))


def instant(value: object) -> float:
    """A date as UTC seconds since 1970. One without a time zone counts as UTC."""
    stamp = pd.Timestamp(value)
    ticks, per_second = int(stamp.asm8.view("i8")), TICKS_PER_SECOND[stamp.unit]
    return ticks // per_second + round(ticks % per_second / per_second, 6)


def as_text(value: object) -> str:
    """The canonical text of a value as a label, so that 1, 1.0 and "1" are the same category."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return date_text(instant(value))
    return unicodedata.normalize("NFC", unmarked(str(value)))


def folded(labels: pd.Index) -> pd.Index:
    """Labels without padding and in lower case, so that those that differ only in these ways are equal."""
    return labels.str.strip().str.lower()


def date_text(seconds: float) -> str:
    """ISO text for an instant, as short as it can be without losing anything."""
    unit = "D" if seconds % DAY == 0 else "s" if seconds % 1 == 0 else "us"
    return str(as_dates(np.array([seconds]))[0].astype(f"datetime64[{unit}]")).replace("T", " ")


def as_dates(seconds: np.ndarray) -> np.ndarray:
    """Seconds since 1970 as datetime64 in UTC."""
    present = ~np.isnan(seconds)
    part, whole = np.modf(np.where(present, seconds, 0))
    ticks = whole.astype(np.int64) * 10**6 + np.round(part * 1e6).astype(np.int64)
    return np.where(present, ticks.view("datetime64[us]"), np.datetime64("NaT", "us"))
