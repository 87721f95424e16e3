"""The distribution of one column, given some others."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from synthwidget.density.chain.balance import BalancedSampler
from synthwidget.density.chain.discretiser import Discretiser
from synthwidget.density.chain.predictors import Predictors
from synthwidget.density.chain.smoothing import smooth
from synthwidget.density.chain.truncation import allowed_fractions, draw_within
from synthwidget.density.data.values import ValueSet
from synthwidget.density.trees.boosting import BoostedCorrection
from synthwidget.density.trees.forest import Forest
from synthwidget.rules import Order, bounds

# Rows times states handled at once: 16 MB an array.
_BLOCK_CELLS = 2_000_000
# Draws are balanced in groupings of at most this many groups, as time and memory grow with them.
_BALANCED_CLASSES = 80
# The probability of a label, a code or a missing value that the training rows never had. It is far below the share of
# any one training row, and keeps scores finite.
_UNSEEN = 1e-8
# The prior's weight beside the forest: so small that it counts only where a condition leaves nothing else.
_BACK_OFF = 1e-18


@dataclass(frozen=True, eq=False)
class Conditional:
    """A model of column `target`. Its methods take the values and codes of all columns, as columns x rows."""

    target: int
    predictors: Predictors
    discretiser: Discretiser
    forest: Forest
    bandwidth: float
    orders: tuple[Order, ...]
    correction: BoostedCorrection | None = None

    @property
    def score(self) -> float:
        """The mean log probability of training rows, each under trees that did not see it."""
        return self.forest.score - self.forest.prior @ np.log(self.discretiser.points)

    def sample(
        self, values: np.ndarray, codes: np.ndarray, allowed: ValueSet, random: np.random.Generator
    ) -> np.ndarray:
        """A value for each row, from the allowed part of its distribution."""
        sampler = BalancedSampler(
            self.forest.coarser(_BALANCED_CLASSES), self.predictors.unordered, len(self.forest.nodes)
        )
        drawn = np.empty(values.shape[1])
        for rows, inputs, leaves, probs in self._blocks(values, codes, int(random.integers(2**31))):
            offsets, limits = self._offsets_and_bounds(values[:, rows])
            fractions = allowed_fractions(allowed, self.discretiser, offsets, limits)
            probs = (probs + _BACK_OFF * self.forest.prior) * fractions
            probs /= probs.sum(axis=1, keepdims=True).clip(min=1e-300)
            states = sampler.pick(probs, inputs, leaves, random)
            drawn[rows] = draw_within(allowed, self.discretiser, offsets, limits, states, random)
        return drawn

    def probability_of(self, values: np.ndarray, codes: np.ndarray, allowed: ValueSet) -> np.ndarray:
        """For each row, the probability that an unconditional draw would be an allowed one."""
        found = []
        for rows, _, _, probs in self._blocks(values, codes, 0):
            fractions = allowed_fractions(allowed, self.discretiser, *self._offsets_and_bounds(values[:, rows]))
            found.append((probs * fractions).sum(axis=1))
        return np.concatenate(found)

    def score_samples(self, values: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """The log probability of each row's value, or its log density if the column is unrounded."""
        marginal = self.discretiser.marginal
        units = marginal.grid.to_units(values[self.target])
        leaves = self.forest.leaves(self.predictors(values, codes))
        found, atom = np.zeros(len(units)), np.isnan(units)
        for rows, states in self.discretiser.states_of(units, values):
            if len(rows):
                found[rows] += self.forest.probability(leaves[:, rows], states) / self.discretiser.points[states]
                atom[rows] |= (self.discretiser.points[states] == 1) | (self.discretiser.stride[states] > 1)
        # A fresh value falls outside the range of n others about 2 times in n. That much goes to the tails.
        outside = 2 / (marginal.counts.sum() + 2) if marginal.quantitative else _UNSEEN
        with np.errstate(divide="ignore"):
            score = np.logaddexp(np.log(found * (1 - outside)), self._log_tail(units, outside))
        return score - np.log(marginal.grid.step / marginal.grid.scale) * ~atom if marginal.grid.unrounded else score

    def out_of_bag_probs(self, inputs: np.ndarray, states: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """Training rows x classes: what the forest would give each row, had it not seen it."""
        starts = np.flatnonzero(np.diff(classes, prepend=-1))
        blocks = (self.forest.out_of_bag_probs(inputs, states, rows) for rows in self._slices(len(states)))
        probs = np.concatenate([np.add.reduceat(self._smoothed(block), starts, axis=1) for block in blocks])
        # Boosting multiplies, and could never raise a zero. A trace of the prior lets it.
        probs += 1e-4 * np.add.reduceat(self.forest.prior, starts).astype(np.float32)
        return probs / probs.sum(axis=1, keepdims=True)

    def _offsets_and_bounds(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.discretiser.offsets(values), bounds(self.orders, self.target, values)

    def _smoothed(self, probs: np.ndarray) -> np.ndarray:
        for bins in self.discretiser.bin_slices if self.bandwidth else []:
            smooth(probs[:, bins], self.forest.prior[bins], self.bandwidth)
        return probs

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
    ) -> Iterator[tuple[slice, np.ndarray, np.ndarray, np.ndarray]]:
        """A few rows at a time: their inputs, their leaves, and the probability of each state."""
        for rows in self._slices(values.shape[1]):
            inputs = self.predictors(values[:, rows], codes[:, rows])
            leaves = self.forest.leaves(inputs, (seed + rows.start) % 2**31)
            probs = self._smoothed(self.forest.probs(leaves))
            if self.correction:
                probs = self.correction.apply(probs, inputs)
            yield rows, inputs, leaves, probs
