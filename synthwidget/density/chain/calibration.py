"""Calibration: tilts a number's distribution until its regression on the predictors is the real rows' own.

The classifier works on ranks, and its trees shrink what they learn. An exponential tilt is the least change, in
Kullback-Leibler divergence, that gives the number its real mean and its real covariance with each term. Least squares
needs no more than those, so the effects that it finds in the draws have their full size.
"""

from dataclasses import dataclass

import numpy as np

from synthwidget.density.chain.discretiser import MISSING, Discretiser
from synthwidget.density.trees.dichotomies import Dichotomies
from synthwidget.density.trees.linear import Linear, Terms, newton_step

# Rows times states, which bounds the memory to 80 MB an array. A larger table is calibrated on some of its rows.
_CELLS = 20_000_000
# Numbers count up to so many standard deviations, or a few outliers would decide the tilt of every row.
_REACH = 6.0
# Times that reach, it keeps the weights of states within the range of 32-bit floats.
_STEEPEST = 8.0
# A normal prior on each weight, as the information of one row.
_RIDGE = 1.0
# Newton's method ends when a step would gain less log-likelihood than this, or after so many.
_TOLERANCE, _MOST_STEPS = 0.02, 10


@dataclass(frozen=True, eq=False)
class Scale:
    """Standardises the numbers of a discretiser's states."""

    discretiser: Discretiser
    mean: float
    spread: float

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """States x rows, or x 1 if all rows have the same."""
        return ((_numbers(self.discretiser, values) - self.mean) / self.spread).clip(-_REACH, _REACH).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Tilt:
    """Multiplies each state's probability by e to the power of its number times a regression. Missing is left be."""

    scale: Scale
    linear: Linear

    def apply(self, probs: np.ndarray, inputs: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Tilt rows x states, in place."""
        present = probs.T[MISSING + 1 :]
        tilted, totals = _tilted(present, self.scale(values), self.linear(inputs))
        present[:] = tilted * (present.sum(axis=0) / totals)
        return probs


def fit_tilt(
    classifier: Dichotomies,
    terms: Terms,
    discretiser: Discretiser,
    inputs: np.ndarray,
    values: np.ndarray,
    states: np.ndarray,
) -> Tilt | None:
    """The likeliest tilt, by Newton's method. None if there is nothing to calibrate."""
    rows, most = np.flatnonzero(states != MISSING), _CELLS // len(discretiser.low)
    if len(rows) < 2:
        return None
    inputs, values, states = inputs.take(rows[:most], axis=1), values[:, rows[:most]], states[rows[:most]]
    own = (
        discretiser.middle[states] + discretiser.offsets(values)[discretiser.component[states], np.arange(len(states))]
    )
    if not own.std():
        return None
    scale = Scale(discretiser, own.mean(), own.std())
    observed, numbers = ((own - scale.mean) / scale.spread).clip(-_REACH, _REACH), scale(values)
    terms = terms.take(terms.plain).select(inputs, observed)
    design, probs = terms.design(inputs), classifier.predict(inputs).T[MISSING + 1 :]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        powers = (weights @ design).clip(-_STEEPEST, _STEEPEST)
        tilted, totals = _tilted(probs, numbers, powers)
        tilted *= numbers
        means = tilted.sum(axis=0) / totals
        tilted *= numbers
        total = np.log(totals, dtype=float).sum() - powers @ observed + _RIDGE / 2 * weights @ weights
        return total, means, (tilted.sum(axis=0) / totals - means**2).clip(min=0)

    weights = np.zeros(len(design))
    lowest, means, variances = loss(weights)
    for _ in range(_MOST_STEPS):
        gradient = design @ (observed - means) - _RIDGE * weights
        step = newton_step(design, variances, gradient, _RIDGE)
        while step @ gradient > _TOLERANCE and (tried := loss(weights + step))[0] > lowest:
            step /= 2
        weights += step
        if step @ gradient <= _TOLERANCE:
            break
        lowest, means, variances = tried
    return Tilt(scale, terms.combined(weights))


def _numbers(discretiser: Discretiser, values: np.ndarray) -> np.ndarray:
    middles = discretiser.middle[MISSING + 1 :, None]
    return middles if discretiser.fixed.all() else middles + discretiser.offsets(values)[discretiser.component[1:]]


def _tilted(probs: np.ndarray, numbers: np.ndarray, powers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """States x rows, and each row's total."""
    tilted = np.exp(numbers * powers.clip(-_STEEPEST, _STEEPEST).astype(np.float32))
    tilted *= probs
    return tilted, tilted.sum(axis=0) + np.float32(1e-35)
