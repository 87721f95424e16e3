"""Round positions and short labels for axes, and histograms of per-row scores."""

import math
from collections.abc import Sequence
from typing import TypedDict

import numpy as np
import pandas as pd

from synthwidget.io.formats.durations import DAY
from synthwidget.tables import Column
from synthwidget.tables.cells import as_dates
from synthwidget.tables.clocks import on_clocks
from synthwidget.tables.rounding import round_15_digits
from synthwidget.ui.views.plain import Both, both

# About as many labels as fit under the narrowest chart.
_TICKS = 5
# Fewer bins would hide a histogram's shape, and more would be too thin to point at.
_FEWEST_BINS, _MOST_BINS = 12, 70
# The quantiles at which a histogram ends, so that a few far scores do not squeeze the rest into one bin.
_ENDS = (0.005, 0.99)
# The longest span in seconds, the unit of a tick, and how it is written.
_DATE_STEPS = (
    (240, "s", "%H:%M:%S"),
    (4 * 3600, "m", "%H:%M"),
    (3 * DAY, "h", "%d %b %H:%M"),
    (100 * DAY, "D", "%d %b %Y"),
    (1100 * DAY, "M", "%b %Y"),
    (math.inf, "Y", "%Y"),
)

# A position on an axis, and its label.
Tick = tuple[float, str]


class BinBounds(TypedDict):
    """Each bin's first and last value, as a filter takes them. None is an open end."""

    lows: Sequence[str | float | None]
    highs: Sequence[str | float | None]


class Histogram(BinBounds):
    """Row counts in even bins. `curves` are smoothed shares, one a bin; without them the bins are drawn as steps."""

    edges: list[float]
    ticks: list[Tick]
    counts: Both[list[int]]
    curves: Both[list[float]] | None
    rows: Both[int]


def round_step(span: float, most: int) -> float:
    """The smallest of 1, 2 or 5 times a power of ten that cuts a span into at most so many parts."""
    power = 10.0 ** math.floor(math.log10(span / most))
    return next(factor * power for factor in (1, 2, 5, 10) if span / (factor * power) <= most + 1e-9)


def ticks(low: float, high: float, is_date: bool = False) -> list[Tick]:
    """Positions between two ends, with their labels."""
    if is_date:
        return _date_ticks(low, high)
    step = round_step(high - low, _TICKS + 1)
    values = [
        round_15_digits(index * step)
        for index in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    ]
    # Thousands are shortened only when they cannot be years.
    units = [(size, suffix) for size, suffix in ((1e9, "bn"), (1e6, "M"), (1e3, "k")) if step >= size / 10]
    size, suffix = units[0] if units and 1e4 <= max(-low, high) < 1e13 else (1, "")
    return [(value, f"{value / size:.12g}{suffix if value else ''}".replace("-", "−")) for value in values]


def column_ticks(low: float, high: float, column: Column) -> list[Tick]:
    """The same for a column's values. Dates are round on the clocks of its zone."""
    start, end = on_clocks(np.array([low, high]), column.zone).tolist()
    local = ticks(start, max(end, start + (high - low) / 2), column.kind == "datetime")
    places = np.array([place for place, _ in local], dtype=float)
    # The first guess may lie across a change of the clocks.
    guess = places - (on_clocks(places, column.zone) - places)
    instants = places - (on_clocks(guess, column.zone) - guess)
    return [(place, label) for place, (_, label) in zip(instants.tolist(), local, strict=True)]


def _date_ticks(low: float, high: float) -> list[Tick]:
    unit, style = next((unit, style) for longest, unit, style in _DATE_STEPS if high - low <= longest)
    first, last = as_dates(np.array([low, high])).astype(f"datetime64[{unit}]").astype(np.int64).tolist()
    steps = {"Y": (1, 2, 5, 10, 20, 50, 100, 500), "D": (1, 2, 7, 14, 28)}.get(unit, (1, 2, 3, 6, 12, 30, 60))
    step = next((each for each in steps if (last - first) / each <= _TICKS), steps[-1])
    # Years are counted from 1970, and should be round as they are written.
    counts = [count for count in range(first, last + 1) if (count + 1970 * (unit == "Y")) % step == 0]
    dates = np.array(counts, dtype=np.int64).astype(f"datetime64[{unit}]").astype("datetime64[s]")
    placed = zip(dates.astype(np.int64).tolist(), pd.DatetimeIndex(dates).strftime(style), strict=True)
    return [(seconds, label) for seconds, label in placed if seconds >= low]


def histogram(original: np.ndarray, synthetic: np.ndarray, top: float | None = None) -> Histogram:
    """Both tables' scores in the same round bins. The end bins are open, and take in the far tails."""
    ends = np.array([np.quantile(each, _ENDS) for each in (original, synthetic)])
    low, high = ends[:, 0].min(), ends[:, 1].max() if top is None else top
    low = min(low, high - 0.01)
    # Few rows make a ragged histogram, unless the bins are few too.
    bins = np.clip(1.3 * math.sqrt(min(len(original), len(synthetic))), _FEWEST_BINS, _MOST_BINS)
    width = round_step(high - low, int(bins))
    edges = [
        round_15_digits(index * width) for index in range(math.floor(low / width), math.ceil(high / width - 1e-9) + 1)
    ]
    counts = [np.histogram(each.clip(edges[0], edges[-1]), edges)[0].tolist() for each in (original, synthetic)]
    return {
        "edges": edges,
        "ticks": ticks(edges[0], edges[-1]),
        "counts": both(*counts),
        "curves": None,
        "rows": both(len(original), len(synthetic)),
        "lows": [None, *edges[1:-1]],
        "highs": [*edges[1:-1], top],
    }
