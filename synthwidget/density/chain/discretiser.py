"""Discretises a column into states: missing, labels, spikes, equalities with other columns, and narrow bins."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from synthwidget.density.chain.offsets import Offset
from synthwidget.density.data.binning import cosine_quantiles, wide_gaps
from synthwidget.density.data.marginal import Marginal
from synthwidget.tables.schema import MIN_CELL_COUNT

MISSING = 0
# The sizes of the coarser groupings, each about a third of the one before, so that few span all resolutions.
_GROUPS = (40, 12, 4)
# A number within this share of one that it often equals is binned by their difference. A wider band would take rows
# that are near only by chance.
_NEAR = 0.1
# More than a number's spikes can be. Up to here, a table of rows by states is as quick as one of bins.
_LONG_LIST = 400


@dataclass(frozen=True, eq=False)
class Component:
    """A mixture component: states that are each uniform on `low, low + stride, ... high`, plus an offset.

    They are in order and do not overlap. Those of different components may.
    """

    offset: Offset
    stride: float
    low: np.ndarray
    high: np.ndarray
    # Whether the states are neighbouring bins, rather than single values.
    binned: bool


@dataclass(frozen=True, eq=False)
class Discretiser:
    """The states of one column: `MISSING`, then those of each component. Everything is in units of its grid."""

    marginal: Marginal
    components: tuple[Component, ...]

    @cached_property
    def component(self) -> np.ndarray:
        """Each state's component, counted from 1."""
        return np.repeat(np.arange(len(self.components) + 1), [1, *(len(each.low) for each in self.components)])

    @cached_property
    def low(self) -> np.ndarray:
        return np.concatenate([[np.nan], *(each.low for each in self.components)])

    @cached_property
    def stride(self) -> np.ndarray:
        return np.array([1.0, *(each.stride for each in self.components)])[self.component]

    @cached_property
    def points(self) -> np.ndarray:
        """How many values each state spreads over."""
        return np.concatenate([[1], *((each.high - each.low) / each.stride + 1 for each in self.components)])

    @property
    def is_long_list(self) -> bool:
        """Whether there are too many single values, such as labels, to give each row a probability of each."""
        return sum(len(each.low) for each in self.components if not each.binned) > _LONG_LIST

    @cached_property
    def middle(self) -> np.ndarray:
        return self.low + (self.points - 1) * self.stride / 2

    @cached_property
    def fixed(self) -> np.ndarray:
        """The states that have no offset."""
        return np.array([True, *(not each.offset.columns for each in self.components)])[self.component]

    @cached_property
    def alone(self) -> np.ndarray:
        """The states that are unlike their neighbours: missing, and a quantity's heavy spikes."""
        heavy = self.fixed & (self.points == 1) & np.isin(self.low, self.marginal.heavy_spikes)
        return np.isnan(self.low) | (heavy & self.marginal.quantitative)

    def parts(self) -> list[np.ndarray]:
        """The states in runs of one kind, each in order of size: those with no offset, and those of each offset."""
        plain = np.flatnonzero(self.fixed & ~self.alone)
        offset = [np.flatnonzero(self.component == each) for each in np.unique(self.component[~self.fixed])]
        return [*np.flatnonzero(self.alone)[:, None], *offset, plain[np.argsort(self.middle[plain], kind="stable")]]

    def gaps(self) -> np.ndarray:
        """Whether some values lie between each state and those before it in its part."""
        found = np.zeros(len(self.low), bool)
        for part in self.parts():
            ends = np.maximum.accumulate(2 * self.middle[part] - self.low[part] + self.stride[part])
            # The margin is for the rounding error of numbers that have no steps.
            found[part[1:]] = self.low[part[1:]] > ends[:-1] + 1e-9 * np.abs(ends[:-1])
        return found

    def offsets(self, values: np.ndarray) -> np.ndarray:
        """Components x rows: where each component's states start from."""
        return np.array(
            [np.zeros(values.shape[1]), *(each.offset.units(values, self.marginal) for each in self.components)]
        )

    def states_of(self, units: np.ndarray, values: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each component in turn, the rows whose value one of its states holds, and those states."""
        missing = np.flatnonzero(np.isnan(units))
        yield missing, np.full(len(missing), MISSING)
        first = 1
        for each in self.components:
            rest = units - each.offset.units(values, self.marginal)
            if each.offset.columns:
                rest[each.offset.matches(values, units, self.marginal)] = 0
            place = np.searchsorted(each.low, rest, "right") - 1
            held = (place >= 0) & (rest <= each.high[place])
            rows = np.flatnonzero(held & (rest % each.stride == 0) if each.stride > 1 else held)
            yield rows, first + place[rows]
            first += len(each.low)

    def groupings(self, states: np.ndarray) -> np.ndarray:
        """Ever coarser ways to merge neighbouring states, from none to all. Heavy spikes stay apart."""
        count = len(self.low)
        found = [np.arange(count)]
        if self.marginal.quantitative:
            alone = self.alone
            counts = np.bincount(states, minlength=count) * ~alone
            ranks = (np.cumsum(counts) - counts / 2) / max(1, counts.sum())
            borders = (np.diff(self.component) != 0) | alone[1:] | alone[:-1]
            found += [
                np.concatenate([[0], np.cumsum(borders | (np.diff(np.floor(ranks * groups)) != 0))])
                for groups in _GROUPS
                # A grouping that merges less than this is nearly the same as none.
                if 1.5 * groups < count
            ]
        return np.array([*found, np.zeros(count)], np.int32)


def discretise(
    marginal: Marginal, units: np.ndarray, values: np.ndarray, equalities: Sequence[Offset], trend: Offset, bins: int
) -> tuple[Discretiser, np.ndarray]:
    """The discretiser of a column, and the state of each training row: that of the first component to fit it."""
    states, free = np.full(len(units), MISSING, np.int32), ~np.isnan(units)
    components: list[Component] = []
    inside = np.clip(units, marginal.low, marginal.high)

    def take(rows: np.ndarray, rest: np.ndarray, offset: Offset, stride: float = 1.0, binned: bool = False) -> None:
        rows = rows & free
        if rows.any():
            rest = rest[rows] / stride
            low, high = _bin_edges(rest, bins) if binned else [np.unique(rest)] * 2
            states[rows] = sum(len(each.low) for each in components) + np.searchsorted(low, rest, "right")
            components.append(Component(offset, stride, low * stride, high * stride, binned))
            free[rows] = False

    if equalities:
        take(np.isin(units, marginal.heavy_spikes), units, Offset())
    for equality in equalities:
        take(equality.matches(values, units, marginal), np.zeros(len(units)), equality)
    # Round numbers that follow a trend closely, such as degrees converted from another scale, stay with it.
    take(np.isin(units, marginal.heavy_spikes if trend.columns else marginal.spikes), units, Offset())
    if equalities and marginal.continuous and not trend.columns:
        # A number that often equals another is often close to it too: a ridge too sharp for bins.
        rest = units - equalities[0].units(values, marginal)
        take(np.abs(rest) < _NEAR * np.abs(units), rest, equalities[0], binned=True)
    if marginal.heaping > 1 and not trend.columns:
        take(inside % marginal.heaping == 0, inside, Offset(), marginal.heaping, binned=True)
    if trend.columns:
        take(trend.known(values), units - trend.units(values, marginal), trend, binned=True)
    take(free, inside, Offset(), binned=True)
    return Discretiser(marginal, tuple(components)), states


def _bin_edges(units: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The ends of bins of a few rows or more. A value that fills a bin has it to itself."""
    distinct, counts = np.unique(units, return_counts=True)
    edges = len(units) * cosine_quantiles(min(len(units) // MIN_CELL_COUNT, most))
    # Cosine spacing would leave one or two rows in the outermost bins, which would give their values away.
    edges = edges[(edges >= 3) & (edges <= len(units) - 3)]
    # With more values than bins, it takes half a bin's share of the rows to fill one.
    full = np.flatnonzero(counts >= max(MIN_CELL_COUNT, len(units) / most / 2 * (len(distinct) > most)))
    first = np.unique(
        np.concatenate(
            [[0], np.searchsorted(np.cumsum(counts), edges, "right"), full, full + 1, wide_gaps(distinct) + 1]
        )
    )
    first = first[first < len(distinct)]
    low, high = distinct[first], distinct[np.append(first[1:], len(distinct)) - 1]
    sizes = np.add.reduceat(counts, first)
    # A bin reaches towards its neighbours, so that its ends are not real values, but it crosses no wide gap. A lone
    # value has no spacing to go by, and is hidden in a band a quarter of its size wide.
    usual = np.median(np.diff(distinct)) if len(distinct) > 1 else abs(distinct[0]) / 4
    reach = np.where((low == high) & (sizes >= MIN_CELL_COUNT), 0, np.floor(np.maximum(high - low, usual / 2)))
    middles, ends = np.floor(high[:-1] / 2 + low[1:] / 2), np.floor(reach / np.maximum(1, sizes - 1))
    return (
        np.maximum(low - reach, np.append(low[0] - ends[0], np.minimum(middles + 1, low[1:]))),
        np.minimum(high + reach, np.append(middles, high[-1] + ends[-1])),
    )
