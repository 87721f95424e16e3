"""The values that a column's rounding allows, numbered by whole units."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import tzinfo

import numpy as np
import pandas as pd

from synthwidget.io.formats.durations import DAY
from synthwidget.tables.cells import as_dates
from synthwidget.tables.schema import SECONDS, Column

# Numbers with more decimals than a nanosecond has count as unrounded.
_MOST_DECIMALS = 9
# Unrounded numbers lie on a grid too, so fine that every float not far below the largest is on it.
_FINEST = 2.0**-400
# Fewer dates could all be weekdays by chance. For this many, that chance is (5/7)^25, or 1 in 4,500.
_FEWEST_WEEKDAYS = 25
# Fewer values share a step by chance, and would leave nothing new between them. Eight are all odd or all even 1 time
# in 128.
_FEWEST_FOR_STEP = 8
# Five centuries of dates as digits, in 40 MB.
_MOST_LISTED = 5_000_000


@dataclass(frozen=True, eq=False)
class Grid:
    """The values `(origin + step * unit) / scale`."""

    origin: float = 0.0
    step: float = 1.0
    scale: float = 1.0

    @property
    def unrounded(self) -> bool:
        return self.step < 1

    def to_units(self, values: np.ndarray) -> np.ndarray:
        """The nearest point of the grid."""
        return np.rint((values * self.scale - self.origin) / self.step)

    def to_values(self, units: np.ndarray) -> np.ndarray:
        return (units * self.step + self.origin) / self.scale

    def within(self, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The units of the first and the last point in each range."""
        first, last = self.to_units(low), self.to_units(high)
        return first + (self.to_values(first) < low), last - (self.to_values(last) > high)


@dataclass(frozen=True, eq=False, kw_only=True)
class Calendar(Grid):
    """Instants at uneven steps, such as weekdays or the ends of months. Beyond them the steps are even."""

    points: np.ndarray

    def to_units(self, values: np.ndarray) -> np.ndarray:
        beyond = values - np.clip(values, self.points[0], self.points[-1])
        return np.rint(np.interp(values, self.points, np.arange(len(self.points))) + beyond / self.step)

    def to_values(self, units: np.ndarray) -> np.ndarray:
        beyond = units - np.clip(units, 0, len(self.points) - 1)
        return np.interp(units, np.arange(len(self.points)), self.points) + beyond * self.step


def grid_of(column: Column, values: np.ndarray, zone: tzinfo | None = None) -> Grid | None:
    """The grid of a column of numbers, durations or dates. Labels have none."""
    if column.kind == "datetime":
        return _date_grid(values, zone)
    if column.unit:
        # Whole minutes are no round number of hours, but they are one of seconds. Six decimals keep microseconds and
        # drop the error of the conversion.
        grid = grid_of_numbers(np.round(values * SECONDS[column.unit], 6))
        return replace(grid, scale=grid.scale * SECONDS[column.unit])
    return grid_of_numbers(values) if column.ordered else None


def restricted(grid: Grid, values: np.ndarray, valid: Callable[[np.ndarray], np.ndarray]) -> Grid:
    """Only the `valid` points among some values, so that 1300 follows 1259 where the digits are a time."""
    first, last = grid.to_units(np.array([np.nanmin(values), np.nanmax(values)]))
    if not last - first < _MOST_LISTED:
        return grid
    points = grid.to_values(np.arange(first, last + 1))
    return Calendar(step=grid.step / grid.scale, points=points[valid(points)])


def grid_of_numbers(values: np.ndarray) -> Grid:
    """The coarsest even grid that holds all of these values."""
    distinct = np.unique(values[~np.isnan(values)])
    if not len(distinct):
        return Grid()
    largest = np.abs(distinct).max()
    for scale in 10.0 ** np.arange(_MOST_DECIMALS + 1):
        # Past 13 digits, any float passes for a rounded one.
        if largest >= (2.0**53 if scale == 1 else 1e13 / scale):
            break
        whole = np.rint(distinct * scale)
        # The tolerance is some 20 rounding errors of a float, so that sums of rounded numbers count as rounded.
        if np.all(np.abs(distinct * scale - whole) <= 4e-15 * np.abs(whole)):
            offset = whole[0] if len(whole) >= _FEWEST_FOR_STEP else 0
            step = float(max(1, np.gcd.reduce((whole - offset).astype(np.int64)))) if len(whole) > 2 else 1.0
            return Grid(float(offset % step), step, float(scale))
    return Grid(step=_FINEST, scale=2.0 ** -int(np.frexp(largest)[1]))


def _date_grid(seconds: np.ndarray, zone: tzinfo | None) -> Grid:
    """As `grid_of_numbers`, but midnights in `zone`, weekdays, and first or last days of a period stay so."""
    distinct, even = np.unique(seconds[~np.isnan(seconds)]), grid_of_numbers(seconds)
    if not len(distinct):
        return even
    local = pd.DatetimeIndex(as_dates(distinct)).tz_localize("UTC").tz_convert(zone).tz_localize(None)
    if not local.is_normalized:
        return even
    days = pd.date_range(local[0], local[-1], freq="D", unit="s")
    marks = [f"is_{period}_{end}" for period in ("year", "quarter", "month") for end in ("start", "end")]
    kept = next((getattr(days, mark) for mark in marks if getattr(local, mark).all()), None)
    if kept is None:
        if even.step > DAY and len(distinct) >= _FEWEST_FOR_STEP:
            return even
        weekdays = len(distinct) >= _FEWEST_WEEKDAYS and local.day_of_week.max() < 5
        kept = days.day_of_week < (5 if weekdays else 7)
    midnights = days[kept].tz_localize(zone, ambiguous=True, nonexistent="shift_forward")
    return Calendar(step=DAY, points=midnights.asi8.astype(float))
