"""Truncates a discretised distribution to a set of values, and draws uniformly within a state.

`offsets` are the discretiser's for some rows, and `limits` is 2 x rows: the least and the most that each row's other
columns leave room for.
"""

from typing import Any

import numpy as np

from synthwidget.compiled import njit
from synthwidget.density.chain.discretiser import MISSING, Discretiser
from synthwidget.density.data.marginal import Marginal
from synthwidget.density.data.values import ValueSet

# Rejection sampling of sample uniques. Each has free neighbours, so about half of a bin's points at most are
# rejected, and a few draws in a thousand at worst are left on one.
_REDRAWS = 8


def allowed_fractions(
    allowed: ValueSet, discretiser: Discretiser, offsets: np.ndarray, limits: np.ndarray
) -> np.ndarray:
    """The share of each state that is allowed, for each row, or in one line that holds for all rows."""
    if discretiser.marginal.categorical:
        return allowed.contains(discretiser.low)[None].astype(np.float32)
    if not offsets.any() and np.isinf(limits).all():
        offsets, limits = offsets[:, :1], limits[:, :1]
    low, high = _units(allowed, discretiser.marginal, limits)
    states = discretiser.component, discretiser.low, discretiser.stride, discretiser.points
    fractions = _fractions(*states, *map(np.ascontiguousarray, (offsets.T, low, high)))
    fractions[:, MISSING] = allowed.missing
    return fractions


@njit(cache=True, nogil=True, error_model="numpy")
def _fractions(
    components: np.ndarray,
    firsts: np.ndarray,
    strides: np.ndarray,
    points: np.ndarray,
    offsets: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
) -> np.ndarray:
    """Rows x states. Most states lie wholly inside a range or outside it, and need no division."""
    fractions = np.zeros((len(offsets), len(firsts)))
    for row in range(len(offsets)):
        for each in range(low.shape[1]):
            least, most = low[row, each], high[row, each]
            for state in range(MISSING + 1, len(firsts)):
                start, stride = firsts[state] + offsets[row, components[state]], strides[state]
                end = start + (points[state] - 1) * stride
                if least <= start and end <= most:
                    fractions[row, state] = 1
                elif least <= end and start <= most:
                    fractions[row, state] += (
                        _compiled_overlap(start, stride, points[state], least, most)[1] / points[state]
                    )
    return fractions


def draw_within(
    allowed: ValueSet,
    discretiser: Discretiser,
    offsets: np.ndarray,
    limits: np.ndarray,
    states: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    """An allowed value of each row's state or, if it has none, any allowed value."""
    marginal, drawn = discretiser.marginal, discretiser.low[states]
    if marginal.categorical or not len(allowed.low):
        return drawn
    rows = np.flatnonzero((states != MISSING) | (not allowed.missing))
    states, limits = states[rows], limits[:, rows]
    # Other columns may leave no room at all, and then what was asked for comes first.
    limits[:, ~np.less_equal(*_units(allowed, marginal, limits)).any(axis=1)] = [[-np.inf], [np.inf]]
    low, high = _units(allowed, marginal, limits)
    starts, stride = drawn[rows] + offsets[discretiser.component[states], rows], discretiser.stride[states]
    firsts, counts = _overlap(starts[:, None], stride[:, None], discretiser.points[states, None], low, high)
    empty = ~(counts.sum(axis=1) > 0)
    firsts[empty], counts[empty], stride[empty] = low[empty], (high - low + 1)[empty].clip(min=0), 1
    running = counts.cumsum(axis=1)
    ranges = (running > random.random((len(rows), 1)) * running[:, -1:]).argmax(axis=1)
    first, count = firsts[np.arange(len(rows)), ranges], counts[np.arange(len(rows)), ranges]
    units, again = first.copy(), np.arange(len(rows))
    for _ in range(_REDRAWS):
        units[again] = first[again] + stride[again] * np.floor(random.random(len(again)) * count[again])
        again = again[np.isin(units[again], marginal.sample_uniques) & (count[again] > 1)]
    drawn[rows] = np.clip(marginal.grid.to_values(units), allowed.low[ranges], allowed.high[ranges])
    return drawn


def _units(allowed: ValueSet, marginal: Marginal, limits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows x ranges: the first and last point of the grid. A range between two points gets the next."""
    first, last = marginal.grid.within(allowed.low, allowed.high)
    least, most = marginal.grid.within(*limits)
    return np.maximum(first, least[:, None]), np.minimum(np.maximum(first, last), most[:, None])


def _overlap(
    starts: np.ndarray, strides: np.ndarray, points: np.ndarray, low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The first point that each state has in a range, and how many it has there."""
    skipped = np.maximum(0, np.ceil((low - starts) / strides))
    last = np.minimum(points - 1, np.floor((high - starts) / strides))
    return starts + skipped * strides, np.maximum(0, last - skipped + 1)


_compiled_overlap: Any = njit(cache=True, nogil=True, error_model="numpy")(_overlap)
