"""Facets: what a column's levels hide. They are the labels inside `(other)`, and a date's hour, weekday and month."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from synthwidget.io.formats.durations import DAY
from synthwidget.tables.chunk import Chunk
from synthwidget.tables.clocks import on_clocks
from synthwidget.tables.schema import Column, Schema

# The "values" are those of an identifier, which has no levels at all, and a "gap" lies between two columns.
Part = Literal["labels", "values", "gap", "hour", "weekday", "month"]

# Each part's period in seconds, and its number of values.
_CYCLES: dict[Part, tuple[float, int]] = {"hour": (DAY, 24), "weekday": (7 * DAY, 7), "month": (365 * DAY, 12)}
# Until a cycle has come round twice, its values are only stretches of time, which the levels show.
_TURNS = 2
# 1 January 1970 was a Thursday.
_FIRST_WEEKDAY = 3
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


@dataclass(frozen=True)
class Facet:
    """One `part` of the `column` at a `position`."""

    position: int
    column: Column
    part: Part

    @property
    def names(self) -> tuple[Hashable, ...]:
        return (self.column.name,)

    @property
    def subject(self) -> Hashable:
        """What a sentence about one of its values is about."""
        return self.column.name

    @property
    def size(self) -> int:
        return len(self.column.vocabulary) if self.part == "labels" else _CYCLES[self.part][1]

    @property
    def labels(self) -> tuple[str, ...]:
        """A short name for each value of a cycle."""
        names = _WEEKDAYS if self.part == "weekday" else _MONTHS
        return tuple(f"{i:02}" if self.part == "hour" else names[i][:3] for i in range(self.size))

    def of(self, rows: Chunk) -> np.ndarray:
        """A date's parts go by the clocks of its own time zone."""
        return self.values(on_clocks(rows.values[self.position], self.column.zone))

    def values(self, cells: np.ndarray) -> np.ndarray:
        """Each cell's value, from 0 up; -1 where it is missing, or a label that has a level of its own."""
        if self.part == "labels":
            labels, shown = self.column.canonical(cells), sum(each.role == "value" for each in self.column.levels)
            return np.where((labels >= shown) & (labels < self.size), labels, -1)
        seconds = np.nan_to_num(cells).astype(np.int64)
        if self.part == "month":
            turns = seconds.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)
        else:
            turns = seconds // 3600 if self.part == "hour" else seconds // int(DAY) + _FIRST_WEEKDAY
        return np.where(np.isnan(cells), -1, turns % self.size)

    def text(self, first: int, last: int) -> str:
        """A label, or a run of a cycle's values, as it reads after "is"."""
        if self.part == "labels":
            return str(self.column.vocabulary[first])
        if self.part == "hour":
            return f"between {first:02}:00 and {last:02}:59"
        names, opening = (_WEEKDAYS, "on a") if self.part == "weekday" else (_MONTHS, "in")
        joint = "or" if (last - first) % self.size == 1 else "to"
        return f"{opening} {names[first]}" + ("" if first == last else f" {joint} {names[last]}")


def facets_of(schema: Schema) -> list[Facet]:
    return [Facet(j, column, part) for j, column in enumerate(schema.columns) for part in _parts(column)]


def _parts(column: Column) -> list[Part]:
    if column.kind != "datetime":
        return ["labels"] * any(level.role == "other" for level in column.levels)
    span = column.high - column.low
    return [part for part, (period, _) in _CYCLES.items() if span >= _TURNS * period and column.step < period]
