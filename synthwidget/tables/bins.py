"""Cut a numeric or datetime column into levels: quantile bins with round edges, and a level for each point mass."""

import math
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import numpy as np

from synthwidget.io.formats.durations import DAY
from synthwidget.tables.cells import date_text, instant
from synthwidget.tables.clocks import on_clocks, with_offsets
from synthwidget.tables.profile import Frequencies
from synthwidget.tables.rounding import resolution, round_15_digits, roundest, upper_date_text, value_text
from synthwidget.tables.schema import MIN_CELL_COUNT, Level

# More bins would show finer differences, but a pair has the square of this many cells, and each needs rows.
_BINS = 12
# Up to this many values each get a level, as the labels of a categorical column do.
_FEW_VALUES = 20
# A value that fills three quarters of a bin would leave the bins around it very uneven, so it gets its own level.
_POINT_MASS_SHARE = 1 / 16
# Where point masses hold nearly all rows, this keeps the rest from being cut into bins too small to compare.
_SMALLEST_BIN_SHARE = 0.015
# A density curve has at most about this many bins: more would be noisier, and fewer would show corners.
_GRID_BINS = 64
# A value with more of the rows than this would be one peak that flattens the rest of the curve.
_GRID_PEAK_SHARE = 1 / 4


def cut_into_bins(
    pooled: Frequencies, real: list[Frequencies], step: float, is_date: bool
) -> tuple[np.ndarray, list[Level]]:
    """The cuts and levels of a column, from its values in all compared tables.

    Pooling treats the tables alike, which the chance levels rely on. `real` only decides what is masked.
    """
    values = pooled.values
    if len(values) <= _FEW_VALUES:
        return values[1:], [_point(value, real, is_date) for value in values]
    masses = _point_masses(pooled, real)
    starts = _starts(pooled, masses, step, is_date)
    cuts = np.array([starts[first] for first in sorted(starts)])
    extremes = rare_extremes(real)
    levels = []
    for first, after in pairwise([0, *sorted(starts), len(values)]):
        if first in masses:
            levels.append(_point(values[first], real, is_date))
            continue
        low = starts.get(first)
        high = _just_below(starts[after], values[after - 1], values[after], step, is_date) if after in starts else None
        level = _range(low, high, step, is_date)
        if not step and high is not None:
            # Among continuous values the exact bound is long and tells no more than the cut does.
            high = starts[after]
            label = _range(low, high, step, is_date).label.replace("≤", "<")
            level = replace(level, label=label, public=label)
        levels.append(replace(level, public="") if low in extremes or high in extremes else level)
    return cuts, levels


def cut_by_clocks(pooled: Frequencies, real: list[Frequencies], zone: str) -> tuple[np.ndarray, list[Level], str]:
    """The same for instants, with edges that are round in a zone, and the zone in which they are.

    That is UTC where the zone's clocks would put a level's edge, or its rows, out of order.
    """

    def local(tally: Frequencies) -> Frequencies:
        return Frequencies.pooled([Frequencies(on_clocks(tally.values, zone), tally.counts)])

    shown = local(pooled)
    cuts, levels = cut_into_bins(shown, list(map(local, real)), resolution(shown.values, True), True)
    with suppress(ValueError):
        instants = np.array([instant(with_offsets((date_text(cut), None), zone)[0]) for cut in cuts])
        by_clocks = np.searchsorted(cuts, on_clocks(pooled.values, zone), "right")
        if np.array_equal(by_clocks, np.searchsorted(instants, pooled.values, "right")):
            return instants, [replace(level, where=with_offsets(level.where, zone)) for level in levels], zone
    return *cut_into_bins(pooled, real, resolution(pooled.values, True), True), "UTC"


def widened(cuts: np.ndarray, levels: list[Level], rounding: float, step: float) -> tuple[np.ndarray, list[Level]]:
    """Levels made from rounded values, stretched to take in every value that rounds into them."""

    def lowest(value: float) -> float:
        return round_15_digits((math.ceil(round_15_digits(value / rounding)) - 0.5) * rounding)

    stretched = []
    for level in levels:
        low, high = level.ends
        where = (
            None if low is None else lowest(low),
            None if high is None else round_15_digits(lowest(high + rounding) - step),
        )
        stretched.append(replace(level, where=where))
    return np.array([lowest(cut) for cut in cuts]), stretched


def rare_extremes(real: list[Frequencies]) -> tuple[float, ...]:
    """The lowest and highest real values, unless they are common."""
    ends = [(tally.values[end], tally.counts[end]) for tally in real if tally.total for end in (0, -1)]
    return tuple(float(value) for value, count in ends if count < MIN_CELL_COUNT)


def _is_rare(values: np.ndarray, real: list[Frequencies]) -> np.ndarray:
    frequency = np.zeros(len(values), dtype=np.int64)
    for tally in real:
        frequency = np.where(frequency > 0, frequency, tally.count_of(values))
    return (frequency > 0) & (frequency < MIN_CELL_COUNT)


def _point_masses(pooled: Frequencies, real: list[Frequencies]) -> set[int]:
    """Positions of the values that hold so many rows that each gets a level of its own."""
    # In small tables, twice the count at which a value may be shared, since the pool usually holds two tables.
    common = np.flatnonzero(pooled.counts >= max(_POINT_MASS_SHARE * pooled.total, 2 * MIN_CELL_COUNT))
    # A rare real value that a generator repeats stays inside a bin, where no bound gives it away.
    return set(common[~_is_rare(pooled.values[common], real)].tolist())


def _starts(pooled: Frequencies, masses: set[int], step: float, is_date: bool) -> dict[int, float]:
    """For each level but the first: the position of its first value, and a round number at which it starts."""
    values, running = pooled.values, np.concatenate([[0], pooled.counts.cumsum()])
    rest = pooled.total - pooled.counts[list(masses)].sum()
    # Point masses use up bins, but the other values keep at least half of them.
    bin_rows = max(rest / max(_BINS - len(masses), _BINS / 2), _SMALLEST_BIN_SHARE * pooled.total)
    starts: dict[int, float] = {}
    bounds = sorted({0, len(values), *masses, *(mass + 1 for mass in masses)})
    for first, after in pairwise(bounds):
        if first in masses and first:
            starts[first] = float(values[first])
        elif first:
            mass = values[first - 1]
            starts[first] = round_15_digits(mass + step) if step else _between(mass, values[first], is_date)
        rows = running[after] - running[first]
        bins = max(1, round(rows / bin_rows))
        for i in range(1, bins if after - first > 1 else 1):
            # A quantile may move by a quarter of a bin to land on a round number.
            targets = running[first] + rows * (i + np.array([-0.25, 0, 0.25])) / bins
            low, near, high = (np.searchsorted(running, targets) - 1).clip(first, after - 1)
            if low == high:
                low, high = (low - 1, high) if high == after - 1 else (low, high + 1)
            cut = roundest(values[low], values[high], values[near], is_date)
            starts.setdefault(int(np.searchsorted(values, cut)), cut)
    return starts


def _between(low: float, high: float, is_date: bool) -> float:
    middle = low + (high - low) / 2
    return roundest(low, middle, middle, is_date) if low < middle else float(high)


def _just_below(cut: float, last: float, following: float, step: float, is_date: bool) -> float:
    """An inclusive upper bound that takes in `last` but not `following`, the next level's first value."""
    if step:
        return max(round_15_digits((math.ceil(round_15_digits(cut / step)) - 1) * step), last)
    return cut if cut < following else min(_between(last, following, is_date), math.nextafter(following, last))


def _where_value(value: float, is_date: bool) -> object:
    return value_text(value, True) if is_date else int(value) if float(value).is_integer() else float(value)


def _point(value: float, real: list[Frequencies], is_date: bool) -> Level:
    label = value_text(value, is_date)
    where = upper_date_text(value) if is_date and (value + 1) % DAY else _where_value(value, is_date)
    return Level(label, "" if _is_rare(np.array([value]), real)[0] else label, where, "value")


def _range(low: float | None, high: float | None, step: float, is_date: bool) -> Level:
    start = None if low is None else value_text(low, is_date)
    end = None if high is None else upper_date_text(high) if is_date and step < DAY else value_text(high, is_date)
    if start is None:
        label = "any value" if end is None else f"≤ {end}"
    elif end is None:
        label = f"≥ {start}"
    else:
        label = start if start == end else f"{start} – {end}"
    where = (start, end) if is_date else tuple(None if x is None else _where_value(x, False) for x in (low, high))
    return Level(label, label, where, "range")


def density_grid(pooled: Frequencies, original: Frequencies, step: float) -> np.ndarray | None:
    """Even bin edges over the bulk of a column, or None where a few values hold so much that a curve would mislead."""
    if len(pooled.values) <= _FEW_VALUES or pooled.counts.max() > _GRID_PEAK_SHARE * pooled.total:
        return None
    # All but the outer 0.2% of each tail, cut short where a tail is longer than the middle 90% is wide.
    low, inner_low, inner_high, high = pooled.quantiles([0.002, 0.05, 0.95, 0.998])
    reach = inner_high - inner_low
    low, high = max(low, inner_low - reach), min(high, inner_high + reach)
    ideal = (high - low) / _GRID_BINS
    width = max(step, roundest(ideal, 2 * ideal, ideal, False))
    width = math.ceil(round_15_digits(width / step)) * step if step else width
    # The ends are rounded outwards to a multiple of four bins, so they tell no row's exact value.
    edges = np.arange(4 * math.ceil(low / width / 4) - 4, 4 * math.floor(high / width / 4) + 6) * width - step / 2
    if len(original.values) and np.isin(edges, original.values[[0, -1]]).any():
        edges += width / 7  # off the extreme value; a seventh lands on no round number
    return edges if np.all(np.diff(edges) > 0) else None
