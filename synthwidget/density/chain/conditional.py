"""The distribution of one column, given some others."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from synthwidget.density.chain.balance import BalancedSampler
from synthwidget.density.chain.calibration import Tilt
from synthwidget.density.chain.discretiser import Discretiser
from synthwidget.density.chain.predictors import Predictors
from synthwidget.density.chain.truncation import allowed_fractions, draw_within
from synthwidget.density.data.values import ValueSet, support
from synthwidget.density.trees.dichotomies import Dichotomies
from synthwidget.density.trees.forest import Forest
from synthwidget.rules import Order, bounds

# Rows times states handled at once: 16 MB an array.
_BLOCK_CELLS = 2_000_000
# The probability of a label, a code or a missing value that the training rows never had. It is far below the share of
# any one training row, and keeps scores finite.
_UNSEEN = 1e-8
# The prior's weight beside the classifier: so small that it counts only where a condition leaves nothing else.
_BACK_OFF = 1e-18


@dataclass(frozen=True, eq=False)
class Conditional:
    """A model of column `target`. Its methods take the values and codes of all columns, as columns x rows."""

    target: int
    predictors: Predictors
    discretiser: Discretiser
    classifier: Dichotomies | Forest
    groupings: np.ndarray
    orders: tuple[Order, ...]
    tilt: Tilt | None = None

    def sample(
        self, values: np.ndarray, codes: np.ndarray, allowed: ValueSet, random: np.random.Generator
    ) -> np.ndarray:
        """A value for each row, from the allowed part of its distribution."""
        discretiser = self.discretiser
        if not (discretiser.is_long_list and isinstance(self.classifier, Dichotomies)) or self.orders:
            return self._sample_balanced(values, codes, allowed, random)
        states = self.classifier.draw(self.predictors(values, codes), random)
        offsets, limits = self._offsets_and_bounds(values)
        drawn = draw_within(support(discretiser.marginal), discretiser, offsets, limits, states, random)
        again = np.flatnonzero(~allowed.contains(drawn))
        drawn[again] = self._sample_balanced(values[:, again], codes[:, again], allowed, random)
        return drawn

    def _sample_balanced(
        self, values: np.ndarray, codes: np.ndarray, allowed: ValueSet, random: np.random.Generator
    ) -> np.ndarray:
        """As `sample`, from the probability of every state in every row."""
        sampler = BalancedSampler(self.groupings, self.predictors.unordered)
        drawn = np.empty(values.shape[1])
        for rows, inputs, probs in self._blocks(values, codes, int(random.integers(2**31))):
            offsets, limits = self._offsets_and_bounds(values[:, rows])
            fractions = allowed_fractions(allowed, self.discretiser, offsets, limits)
            probs = (probs + _BACK_OFF * self.classifier.prior) * fractions
            probs /= probs.sum(axis=1, keepdims=True).clip(min=1e-300)
            states = sampler.pick(probs, inputs, random)
            drawn[rows] = draw_within(allowed, self.discretiser, offsets, limits, states, random)
        return drawn

    def probability_of(self, values: np.ndarray, codes: np.ndarray, allowed: ValueSet) -> np.ndarray:
        """For each row, the probability that an unconditional draw would be an allowed one."""
        found = []
        for rows, _, probs in self._blocks(values, codes, 0):
            fractions = allowed_fractions(allowed, self.discretiser, *self._offsets_and_bounds(values[:, rows]))
            found.append((probs * fractions).sum(axis=1))
        return np.concatenate(found)

    def score_samples(self, values: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """The log probability of each row's value, or its log density if the column is unrounded."""
        marginal = self.discretiser.marginal
        units = marginal.grid.to_units(values[self.target])
        inputs = self.predictors(values, codes)
        found, atom = np.zeros(len(units)), np.isnan(units)
        for rows, states in self.discretiser.states_of(units, values):
            if len(rows):
                own = self.classifier.probability(inputs.take(rows, axis=1), states)
                found[rows] += own / self.discretiser.points[states]
                atom[rows] |= (self.discretiser.points[states] == 1) | (self.discretiser.stride[states] > 1)
        # A fresh value falls outside the range of n others about 2 times in n. That much goes to the tails.
        outside = 2 / (marginal.counts.sum() + 2) if marginal.quantitative else _UNSEEN
        with np.errstate(divide="ignore"):
            score = np.logaddexp(np.log(found * (1 - outside)), self._log_tail(units, outside))
        return score - np.log(marginal.grid.step / marginal.grid.scale) * ~atom if marginal.grid.unrounded else score

    def _offsets_and_bounds(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.discretiser.offsets(values), bounds(self.orders, self.target, values)

    def _slices(self, rows: int) -> list[slice]:
        step = _BLOCK_CELLS // len(self.discretiser.low) + 1
        return [slice(start, start + step) for start in range(0, rows, step)]

    def _log_tail(self, units: np.ndarray, weight: float) -> np.ndarray:
        """A background that is uniform within the range, with Pareto tails, so that further out scores lower."""
        marginal = self.discretiser.marginal
        if marginal.categorical or not len(marginal.distinct):
            return np.full(len(units), np.log(_UNSEEN))
        width = marginal.high - marginal.low + 1
        # Each cubic tail holds `scale / 2`, so with a twentieth of the width the tails get about 5% of the
        # background.
        scale = width / 20 + 1
        outside = np.abs(units - np.clip(units, marginal.low, marginal.high))
        tail = np.log(weight / (width + scale)) - 3 * np.log1p(outside / scale)
        return np.where(np.isnan(units), np.log(_UNSEEN), tail)

    def _blocks(
        self, values: np.ndarray, codes: np.ndarray, seed: int
    ) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        """A few rows at a time: their inputs, and the probability of each state."""
        for rows in self._slices(values.shape[1]):
            inputs = self.predictors(values[:, rows], codes[:, rows])
            probs = self.classifier.predict(inputs, (seed + rows.start) % 2**31)
            if self.tilt:
                probs = self.tilt.apply(probs, inputs, values[:, rows])
            yield rows, inputs, probs
