"""A `where` in its two forms: as Python has it, and as JSON carries it."""

import datetime
from collections.abc import Hashable, Iterable, Mapping
from itertools import product
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from synthwidget.tables import Column, Schema
from synthwidget.tables.clocks import zoned_text
from synthwidget.tables.schema import SECONDS
from synthwidget.tables.where import Where, alternatives, as_range, named, parse_where
from synthwidget.ui.sharing import HIDDEN, plain, public_where


class Bounds(TypedDict):
    """A range. None leaves an end open."""

    min: str | float | None
    max: str | float | None


_Alternative = str | float | bool | Bounds | None
Entry = _Alternative | list[_Alternative]
WhereJson = dict[str, Entry]


def where_json(where: Where, schema: Schema) -> WhereJson:
    """Ranges become {"min": ..., "max": ...}. Traits are saved, so masked levels go by public labels."""
    return {str(name): entry_json(entry, schema[name]) for name, entry in named(where, schema).items()}


def entry_json(entry: Any, column: Column) -> Any:
    if isinstance(entry, list):
        return [entry_json(each, column) for each in alternatives(entry)]
    text = _json(entry, column)
    masked = (level for level in column.levels if level.masked and _json(level.where, column) == text)
    return next((level.public for level in masked), text)


def _json(entry: Any, column: Column) -> Any:
    if column.zone not in (None, "UTC"):
        return _local(entry, column)
    if ends := as_range(entry):
        return {"min": _json(ends[0], column), "max": _json(ends[1], column)}
    if column.unit and isinstance(entry, datetime.timedelta | np.timedelta64):
        return pd.Timedelta(entry).total_seconds() / SECONDS[column.unit]
    return plain(entry)


def _local(entry: Any, column: Column) -> Any:
    """Dates as the same instants on the clocks of their column's zone, which is how the front end shows them."""
    ranges = parse_where({column.name: entry}, Schema((column,), (), {}, {}, ()))[0].ranges
    if not ranges:
        return plain(entry)
    # A whole day ends just short of the next, which a microsecond cannot show.
    low, high = (
        zoned_text(end, str(column.zone)) if np.isfinite(end) else None
        for end in (ranges[0][0], ranges[0][1] - 1e-6 * (0 < -ranges[0][1] % 1 < 5e-7))
    )
    return low if low == high and not as_range(entry) else {"min": low, "max": high}


def narrowed(where: Where, filters: Iterable[object], schema: Schema) -> dict[Hashable, Any]:
    """A subgroup's conditions, cut to those of the filters in force, whose place they take in the filter bar."""
    where = named(where, schema)
    for each in filters:
        for name, entry in each.items() if isinstance(each, Mapping) else ():
            if name in where and schema[name].ordered:
                pairs = product(alternatives(entry), alternatives(where[name]))
                parts = list(dict.fromkeys(part for pair in pairs for part in _overlap(*pair, name, schema)))
                where[name] = parts[0] if len(parts) == 1 else parts
    return where


def _overlap(outer: Any, inner: Any, name: Hashable, schema: Schema) -> list[Any]:
    """What a filter's value or range leaves of a subgroup's, if anything."""
    column = schema[name]
    wide, own = (parse_where({name: each}, schema)[0] for each in (outer, inner))
    if not own.ranges:
        return [inner]
    # A masked level goes by its label, and stands for its own range.
    ends = (parse_where({name: column.levels[wide.levels[0]].where}, schema)[0] if wide.levels else wide).ranges
    if not ends or ends[0][0] > own.ranges[0][1] or ends[0][1] < own.ranges[0][0]:
        return []
    if not as_range(inner):
        return [inner]
    # A value that may not be shared must not reach a finding this way.
    public = public_where({name: outer}, schema)[str(name)]
    if not as_range(outer):
        return [column.levels[column.codes(np.array(ends[0][:1]))[0]].public_where if public == HIDDEN else outer]
    cuts = ends[0][0] > own.ranges[0][0], ends[0][1] < own.ranges[0][1]
    sides = zip(cuts, public.values(), as_range(outer) or (), as_range(inner) or (), strict=True)
    return [tuple(theirs if cut and shown != HIDDEN else mine for cut, shown, theirs, mine in sides)]


def where_code(where: Where, schema: Schema) -> str:
    """The filter in Python. It names no variable, since only the notebook knows what its Report is called."""
    conditions: dict[Hashable, Any] = named(where, schema)
    return f"where = {conditions!r}" if conditions else ""
