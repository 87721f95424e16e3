"""Smooths the histogram of a number, whose chance bumps are where its own rows lie.

Bins stay narrow, so that other columns can place a value closely. But neighbouring bins whose densities differ by no
more than chance are given one density.
"""

from dataclasses import replace

import numpy as np

from synthwidget.density.chain.discretiser import Discretiser

# So many bins at each end keep their own shares. They have too few rows to show a step, but carry the mean.
_TAIL_BINS = 3


def smoothing_weights(discretiser: Discretiser, counts: np.ndarray, min_gain: float) -> np.ndarray:
    """For each state, its smoothed count over its real one."""
    weights = np.ones(len(counts), np.float32)
    for number, component in enumerate(discretiser.components, 1):
        states = np.flatnonzero(discretiser.component == number)[_TAIL_BINS:-_TAIL_BINS]
        if component.binned and len(states):
            points = discretiser.points[states]
            block = blocks(counts[states], points, min_gain)
            density = np.bincount(block, counts[states]) / np.bincount(block, points)
            weights[states] = density[block] * points / counts[states].clip(min=1)
    return weights


def blocks(counts: np.ndarray, widths: np.ndarray, min_gain: float) -> np.ndarray:
    """Each bin's block in the likeliest histogram, if each block costs `min_gain`. By dynamic programming."""
    best, starts = np.zeros(len(counts) + 1), np.zeros(len(counts) + 1, int)
    for stop in range(1, len(best)):
        rows, width = (np.cumsum(each[:stop][::-1])[::-1] for each in (counts, widths))
        scores = best[:stop] + rows * np.log(rows.clip(min=1) / width) - min_gain
        best[stop], starts[stop] = scores.max(), scores.argmax()
    first, stop = np.zeros(len(counts), int), len(counts)
    while stop := starts[stop]:
        first[stop] = 1
    return np.cumsum(first)


def with_true_tails(discretiser: Discretiser, units: np.ndarray, values: np.ndarray, states: np.ndarray) -> Discretiser:
    """Shortens the outermost bins until each has its rows' mean. Evenly out to the furthest row, it would have more."""
    components, rest = [], np.clip(units, discretiser.marginal.low, discretiser.marginal.high)
    for number, each in enumerate(discretiser.components, 1):
        low, high = each.low.copy(), each.high.copy()
        if each.binned and len(low) > 2:
            own = units - each.offset.units(values, discretiser.marginal) if each.offset.columns else rest
            least, most = (
                own[states == state].mean() for state in np.flatnonzero(discretiser.component == number)[[0, -1]]
            )
            low[0] = np.clip(np.rint((2 * least - high[0]) / each.stride) * each.stride, low[0], high[0])
            high[-1] = np.clip(np.rint((2 * most - low[-1]) / each.stride) * each.stride, low[-1], high[-1])
        components.append(replace(each, low=low, high=high))
    return replace(discretiser, components=tuple(components))
