"""Gaps: the difference of two columns that lie so close together that their bins hide it, as a stay's two dates do."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from synthwidget.tables.chunk import Chunk
from synthwidget.tables.rounding import number_text, round_to_step
from synthwidget.tables.schema import FEWEST_ROWS, SECONDS, Column, Schema

# Enough rows for a median, and enough columns for all but the widest tables. Each gap is tested against every column.
_ROWS, _COLUMNS, _MOST = 400, 40, 6
# A column has about ten bins, so a third of its values span about three.
_CLOSE = 1 / 3
_BINS = 8


@dataclass(frozen=True, eq=False)
class Gap:
    """The `second` column less the `first`, in a `unit`, and in bins that each start at one of the `cuts`."""

    first: tuple[int, Column]
    second: tuple[int, Column]
    unit: str | None
    cuts: np.ndarray
    part: Literal["gap"] = "gap"

    @property
    def names(self) -> tuple[Hashable, ...]:
        return self.second[1].name, self.first[1].name

    @property
    def subject(self) -> str:
        return f"the gap from {self.first[1].name} to {self.second[1].name}"

    @property
    def size(self) -> int:
        return len(self.cuts) + 1

    @property
    def labels(self) -> tuple[str, ...]:
        """A short name for each bin."""
        cuts = [number_text(cut) for cut in self.cuts]
        names = f"< {cuts[0]}", *(f"{low} – {high}" for low, high in pairwise(cuts)), f"≥ {cuts[-1]}"
        return tuple(f"{name} {self.unit}" if self.unit else name for name in names)

    def of(self, rows: Chunk) -> np.ndarray:
        """Each row's bin, or -1 if it lacks either column."""
        gaps = _difference(self.first, self.second, rows.values)
        gaps = gaps / SECONDS[self.unit] if self.first[1].kind == "datetime" and self.unit else gaps
        return np.where(np.isnan(gaps), -1, np.searchsorted(self.cuts, gaps.round(9), "right"))

    def text(self, first: int, last: int) -> str:
        """A run of bins, as it reads after "is"."""
        ends = [f"at least {number_text(self.cuts[first - 1])}"] if first else []
        ends += [f"under {number_text(self.cuts[last])}"] if last < len(self.cuts) else []
        return " and ".join(ends) + (f" {self.unit}" if self.unit else "")


def gaps_of(schema: Schema, pooled: Chunk) -> list[Gap]:
    """Each column with its closest one, if that is close. Both tables' rows choose them, to favour none."""
    ranged = [(j, each) for j, each in enumerate(schema.columns) if any(level.role == "range" for level in each.levels)]
    ranged = sorted(ranged, key=lambda each: each[1].kind != "datetime")[:_COLUMNS]
    if len(ranged) < 2 or len(pooled) < _BINS * FEWEST_ROWS:
        return []
    head = np.array([pooled.values[j][:: len(pooled) // _ROWS + 1] for j, _ in ranged])
    own = _spread(head)
    with np.errstate(all="ignore"):
        closeness = np.nan_to_num(_spread(head - head[:, None]) / np.minimum(own, own[:, None]), nan=np.inf)
    scales = np.array([f"{column.kind} {column.unit}" for _, column in ranged])
    closeness[(scales != scales[:, None]) | np.eye(len(ranged), dtype=bool)] = np.inf
    pairs = {
        (min(a, b), max(a, b)) for a, b in enumerate(closeness.argmin(axis=1).tolist()) if closeness[a, b] < _CLOSE
    }
    chosen = sorted(pairs, key=lambda pair: (closeness[pair], pair))[:_MOST]
    return [gap for a, b in chosen if (gap := _binned(ranged[a], ranged[b], pooled))]


def _spread(values: np.ndarray) -> np.ndarray:
    """The shortest range that holds a third of the values, along the last axis; NaN where there are too few."""
    ranked, counts = np.sort(values), np.count_nonzero(~np.isnan(values), axis=-1, keepdims=True)
    ends = (np.arange(values.shape[-1]) + counts // 3).clip(max=values.shape[-1] - 1)
    widths = np.take_along_axis(ranked, ends, axis=-1) - ranked
    shortest = np.fmin.reduce(widths[..., : 2 * values.shape[-1] // 3], axis=-1)
    return np.where(counts[..., 0] >= FEWEST_ROWS, shortest, np.nan)


def _difference(first: tuple[int, Column], second: tuple[int, Column], values: tuple[np.ndarray, ...]) -> np.ndarray:
    """Of the values as the original would round them, since a lack of rounding is another finding."""
    before, after = (
        round_to_step(values[j], column.rounding) if column.rounding else values[j] for j, column in (first, second)
    )
    return after - before


def _binned(first: tuple[int, Column], second: tuple[int, Column], pooled: Chunk) -> Gap | None:
    gaps = _difference(first, second, pooled.values)
    gaps, unit = gaps[np.isfinite(gaps)], first[1].unit
    if len(gaps) < _BINS * FEWEST_ROWS:
        return None
    if np.count_nonzero(gaps < 0) > np.count_nonzero(gaps > 0):
        first, second, gaps = second, first, -gaps
    if first[1].kind == "datetime":
        unit = next((name for name, seconds in SECONDS.items() if np.quantile(gaps, 0.9) >= seconds), "seconds")
        gaps = gaps / SECONDS[unit]
    # Cuts have two digits, so that none is one row's own value. A gap that many rows share gets a bin of its own.
    gaps = np.sort(gaps.round(9))
    quantiles = gaps[len(gaps) * np.arange(1, _BINS) // _BINS]
    shared = quantiles[np.append(np.diff(quantiles) == 0, False)]
    after = gaps.take(np.searchsorted(gaps, shared, "right"), mode="clip")
    cuts = np.unique([float(f"{each:.2g}") + 0.0 for each in (*quantiles, *after)])
    cuts = cuts[(cuts > gaps[0]) & (cuts <= gaps[-1])]
    return Gap(first, second, unit, cuts) if len(cuts) else None
