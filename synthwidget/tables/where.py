"""The one language of conditions: for filters, findings, export subsets and generation."""

import datetime
import numbers
import reprlib
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from synthwidget.errors import InputError, suggestion
from synthwidget.io.formats.durations import DAY
from synthwidget.io.limits import check_nesting
from synthwidget.tables.cells import as_text, instant, without_float_error
from synthwidget.tables.chunk import Chunk
from synthwidget.tables.parser import BOOLEAN_LABELS
from synthwidget.tables.schema import SECONDS, Column, Schema

Where = Mapping[Any, Any]

# A suggestion compares the text with each label in turn, so only the commonest are searched.
_SUGGESTED_AMONG = 1000


@dataclass(frozen=True)
class Condition:
    """What one column may hold: any of these inclusive ranges, labels or levels, or a missing value.

    An exact number is a range of no width. Labels are positions in the column's vocabulary.
    """

    position: int
    ranges: tuple[tuple[float, float], ...] = ()
    labels: tuple[int, ...] = ()
    levels: tuple[int, ...] = ()
    missing: bool = False

    def __or__(self, other: "Condition") -> "Condition":
        return Condition(
            self.position,
            self.ranges + other.ranges,
            self.labels + other.labels,
            self.levels + other.levels,
            self.missing or other.missing,
        )

    def mask(self, values: np.ndarray, codes: np.ndarray) -> np.ndarray:
        mask = np.zeros(len(values), dtype=bool)
        for low, high in self.ranges:
            mask |= (values >= low) & (values <= high)
        if self.labels:
            mask |= np.isin(values, self.labels, kind="sort")
        if self.levels:
            mask |= np.isin(codes, self.levels, kind="sort")
        if self.missing:
            mask |= np.isnan(values) if values.dtype.kind == "f" else values < 0
        return mask


def parse_where(where: Where, schema: Schema) -> tuple[Condition, ...]:
    """Check a `where` against the columns. A label that no table holds is allowed, and matches nothing."""
    if not isinstance(where, Mapping):
        raise InputError(
            f"A condition must be a dict such as {{'sex': 'Female', 'age': (30, None)}}, not a {type(where).__name__}."
        )
    return tuple(_condition(entry, schema.position(name), schema[name]) for name, entry in where.items())


def matching(conditions: tuple[Condition, ...], chunk: Chunk) -> np.ndarray:
    """Which rows meet all the conditions."""
    masks = (each.mask(chunk.values[each.position], chunk.codes[each.position]) for each in conditions)
    return reduce(np.logical_and, masks, np.ones(len(chunk), dtype=bool))


def matching_function(function: Callable[[pd.DataFrame], Any], schema: Schema, chunk: Chunk) -> np.ndarray:
    """Which rows a user's function keeps. A missing answer drops the row."""
    if not len(chunk):
        return np.zeros(0, dtype=bool)
    frame = chunk.frame(schema)
    answer = function(frame)
    if isinstance(answer, pd.Series) and len(answer) == len(frame):
        answer = answer.reindex(frame.index)
    if np.shape(answer) != (len(frame),) or pd.api.types.infer_dtype(answer) not in ("boolean", "empty"):
        raise InputError("A filter function must return one True or False for each row, as in lambda t: t.age > 30.")
    return pd.array(answer, dtype="boolean").to_numpy(dtype=bool, na_value=False)


def unknown_labels(where: Where, schema: Schema) -> list[str]:
    """A sentence for each label in a condition that no table holds, to explain an empty subset."""
    return [
        f"No table has {entry!r} in {column.name!r}. "
        + suggestion(entry, column.vocabulary[~column.rare][:_SUGGESTED_AMONG])
        for name, entries in where.items()
        if not (column := schema[name]).ordered and not column.rare.all()
        for entry in alternatives(entries)
        if _condition(entry, 0, column) == Condition(0)
    ]


def alternatives(entry: Any, depth: int = 0) -> list[Any]:
    """An entry as a list of the values and ranges that it allows."""
    check_nesting(depth, "A condition")
    is_list = pd.api.types.is_list_like(entry) and not isinstance(entry, tuple | Mapping)
    return [each for part in entry for each in alternatives(part, depth + 1)] if is_list else [entry]


def as_range(entry: Any) -> tuple | None:
    """The ends of a range written as a tuple, or in JSON as {"min": ..., "max": ...}."""
    if isinstance(entry, Mapping) and set(entry) <= {"min", "max"}:
        return entry.get("min"), entry.get("max")
    return entry if isinstance(entry, tuple) else None


def _condition(entry: Any, position: int, column: Column) -> Condition:
    nothing = Condition(position)
    return reduce(Condition.__or__, (_alternative(each, nothing, column) for each in alternatives(entry)), nothing)


def _alternative(entry: Any, nothing: Condition, column: Column) -> Condition:
    if (ends := as_range(entry)) is not None:
        return _range(ends, nothing, column)
    if not pd.api.types.is_scalar(entry):
        raise InputError(f"The condition on {column.name!r} must be a value, a list, a (low, high) tuple or None.")
    if pd.isna(entry):
        return replace(nothing, missing=True)
    for i, level in enumerate(column.levels):
        if isinstance(entry, str) and entry == level.public and (level.masked or level.role != "value"):
            return replace(nothing, levels=(i,))
    if column.ordered:
        return _range((entry, entry), nothing, column)
    texts = [as_text(entry)]
    if column.typed is not None:
        texts += [BOOLEAN_LABELS.get(texts[0].lower(), "")]
    found = [int(place) for place in column.vocabulary.get_indexer(texts) if place >= 0]
    return replace(nothing, labels=tuple(found[:1]))


def _range(ends: tuple, nothing: Condition, column: Column) -> Condition:
    if len(ends) != 2 or not column.ordered:
        raise InputError(
            f"A tuple is a (low, high) range of numbers or dates, which does not fit {reprlib.repr(ends)} for the "
            f"{column.kind} column {column.name!r}. To allow several values, use a list."
        )
    low = -np.inf if ends[0] is None else _number(ends[0], column)
    high = np.inf if ends[1] is None else _number(ends[1], column)
    if column.kind == "datetime" and _is_whole_day(ends[1]):
        high = np.nextafter(high + DAY, high)
    if low > high:
        raise InputError(f"The range {ends!r} for {column.name!r} is backwards. Write the low end first.")
    return replace(nothing, ranges=((low, high),))


def _is_whole_day(value: object) -> bool:
    if isinstance(value, str):
        return ":" not in value
    return isinstance(value, datetime.date) and not isinstance(value, datetime.datetime)


def _number(value: Any, column: Column) -> float:
    try:
        if column.kind == "datetime":
            number = np.nan if isinstance(value, numbers.Number) else _date(value)
        elif column.unit and (isinstance(value, datetime.timedelta | np.timedelta64) or str(value)[-1:].isalpha()):
            number = pd.Timedelta(value).total_seconds() / SECONDS[column.unit]
        else:
            number = float(str(value) if isinstance(value, np.float32) else value)
            number = float(without_float_error(np.array([number]))[0]) if np.isfinite(number) else number
    except (TypeError, ValueError, OverflowError):
        number = np.nan
    if np.isnan(number):
        wanted = "a date such as '2021-03-31'" if column.kind == "datetime" else "a number"
        raise InputError(f"The condition on {column.name!r} needs {wanted}, not {reprlib.repr(value)}.")
    return number


def _date(value: Any) -> float:
    # Only ISO text is read, since 03/04/2021 could be either of two days; a year or month alone is not a day.
    if isinstance(value, str):
        value = datetime.datetime.fromisoformat(value.strip())
    return np.nan if pd.isna(value) else instant(value)


def named(where: Where, schema: Schema) -> dict[Hashable, Any]:
    """A private copy of a `where`, keyed by the columns' own names."""
    return {schema[name].name: _copied(entry) for name, entry in where.items()}


def _copied(entry: Any) -> Any:
    parts = [as_range(each) or each for each in alternatives(entry)]
    return parts[0] if pd.api.types.is_scalar(entry) or as_range(entry) else parts
