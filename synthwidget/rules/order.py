"""One number or date never exceeds another, as a start never follows its end."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from synthwidget.rules.rule import SLIPS, Field, Rule, Values
from synthwidget.rules.sample import Sample, step_of

# An order is a rule, not a side effect of two scales, if this share of randomly paired values would break it.
_OVERLAP = 0.1
# Enough rows to rule out nearly every pair that has no order.
_SCREENED_ROWS = 300
# So many orders are weighed in all, and for each column. In a wide table of running totals every pair has one.
_MOST, _MOST_ABOVE = 300, 30
# Within a tenth of the median gap of the bound lie 5% of evenly spread gaps, and under 0.5% of normal ones.
_NEAR, _NEAR_SHARE, _NEAR_ROWS = 0.1, 0.02, 5
# One or two values may equal their bound by coincidence.
_ON_BOUND = 3
# A lowest, a mean and a highest value make three columns in order. More than two such sets are a family of series.
_FAMILY = 6


@dataclass(frozen=True)
class Order(Rule):
    """Column `low` is at most column `high`, wherever both are present."""

    kind = "order"
    low: int
    high: int

    @property
    def columns(self) -> tuple[int, ...]:
        return self.low, self.high

    def text(self, fields: Sequence[Field]) -> str:
        return f"{fields[self.low].code} <= {fields[self.high].code}"

    def violations(self, values: Values) -> np.ndarray:
        return values[self.low] > values[self.high]


def find_orders(values: np.ndarray, lows: Iterable[int], highs: Iterable[int], slips: int = 0) -> list[Order]:
    """The orders that at most `slips` rows break, from some columns to some others. `values` is columns by rows."""
    highs = list(highs)
    above = values[highs]
    kept = ((low, highs[i]) for low in lows for i in np.flatnonzero((values[low] > above).sum(axis=1) <= slips))
    return [Order(low, high) for low, high in kept if low != high]


def propose_orders(sample: Sample) -> list[Order]:
    """Orders between columns of one kind whose ranges overlap, those that overlap most first.

    Columns that merely move together keep an order too, but seldom come near breaking it. Such an order is taken only
    between columns that are rounded alike, and not where a whole family of series keep one; or if some rows are on it.
    """
    overlaps = _overlaps(sample)
    ranked = sorted((rule for rule in overlaps if overlaps[rule] >= _OVERLAP), key=lambda rule: -overlaps[rule])[:_MOST]
    slack = [rule for rule in ranked if sample.fields[rule.low].kind != "datetime" and not _is_tight(rule, sample.head)]
    steps = {j: step_of(sample.distinct(j)) for j in {j for rule in slack for j in rule.columns}}

    def meant(rule: Order) -> bool:
        if steps[rule.low] == steps[rule.high]:
            return len(steps) <= _FAMILY
        # Numbers that are rounded differently are hardly ever equal by chance.
        low, high = sample.values[rule.low], sample.values[rule.high]
        return bool(np.count_nonzero((low == high) & (high != 0)) >= _ON_BOUND)

    chance = {rule for rule in slack if not meant(rule)}
    return [rule for rule in ranked if rule not in chance]


def _overlaps(sample: Sample) -> dict[Order, float]:
    """For each order that the first rows keep, the share of randomly paired values that would break it."""
    values, fields = sample.head[:, :_SCREENED_ROWS], sample.fields
    # An order of two flags is a combination that never occurs.
    columns = [j for j in sample.columns if fields[j].ordered and len(sample.distinct(j)) > 2]
    ranked = {j: each for j in columns if len(each := np.sort(sample.head[j][~np.isnan(sample.head[j])]))}
    overlaps: dict[Order, float] = {}
    for low, lows in ranked.items():
        scale, top = (fields[low].kind, fields[low].unit), lows[-1]
        highs = [j for j, each in ranked.items() if each[0] < top and (fields[j].kind, fields[j].unit) == scale]
        for rule in find_orders(values, [low], highs, int(2 * SLIPS * values.shape[1]))[:_MOST_ABOVE]:
            above = ranked[rule.high]
            overlaps[rule] = np.searchsorted(above, lows[:: len(lows) // 100 + 1]).mean() / len(above)
    return overlaps


def _is_tight(rule: Order, values: np.ndarray) -> bool:
    """Whether the rows go right up to the bound, as they do when something stops them there."""
    low, high = (values[j][rule.applies(values) & (values[rule.high] != 0)] for j in rule.columns)
    gaps = (high - low) / (np.abs(high) + np.abs(low))
    near = np.count_nonzero(gaps <= _NEAR * np.median(gaps)) if len(gaps) else 0
    sitting = (gaps == 0).sum() >= max(_ON_BOUND, near / 2)
    return bool(sitting or near >= max(_NEAR_ROWS, _NEAR_SHARE * len(gaps)))


def bounds(orders: Sequence[Order], column: int, values: np.ndarray) -> np.ndarray:
    """The least and the most that a column may be in each row, as 2 x rows. A missing value bounds nothing."""
    below = [order.low for order in orders if order.high == column]
    above = [order.high for order in orders if order.low == column]
    return np.array([np.fmax.reduce(values[below], initial=-np.inf), np.fmin.reduce(values[above], initial=np.inf)])
