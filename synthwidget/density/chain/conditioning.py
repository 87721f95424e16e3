"""Conditional sampling.

The chain is fitted again with the conditioned columns first, so all others are drawn given them, and no
row is ever rejected for missing a condition.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from synthwidget.density.chain.factorisation import Chain, fit_chain
from synthwidget.density.data.marginal import Marginal
from synthwidget.density.data.training import encode
from synthwidget.density.data.values import ValueSet
from synthwidget.density.estimator import IncompatibleConditions, Sampler, Step, no_step

# Particles for each row wanted, and in all, when several columns are left open and have to be weighted. More
# particles repeat fewer values after resampling, and cost time in proportion.
_PARTICLES_PER_ROW = 8
_FEWEST_PARTICLES = 4000
# Bounds the memory that the particles take.
_BLOCK_ROWS = 25_000
# Conditions are incompatible if none of this many rows could meet them. If 1% of all rows could, one is among these
# 99 times in 100.
_PROBED_ROWS = 500
# In judging that, a number is widened by this share of the rows on each side, as an exact value may fall between the
# bins of rows that are otherwise like it.
_NEAR = 0.02


@dataclass(frozen=True, eq=False)
class ConditionedChain(Sampler):
    """A chain that starts with the conditioned columns, and then an indicator for meeting every condition."""

    chain: Chain

    @property
    def allowed(self) -> Mapping[int, ValueSet]:
        return self.chain.asked

    def sample(self, rows: int, random: np.random.Generator, step: Step = no_step) -> np.ndarray:
        blocks = np.diff(np.append(np.arange(0, rows, _BLOCK_ROWS), rows))
        values = np.concatenate([self._sample_conditioned(int(block), random) for block in blocks], axis=1)
        values[-1] = 1
        self.chain.complete(values, len(self.allowed) + 1, random, step)
        return values[:-1]

    def _sample_conditioned(self, rows: int, random: np.random.Generator) -> np.ndarray:
        """Sequential importance resampling: weight particles by the chance of each condition, then draw within it.

        Without the weights, an earlier column would not respond to a later one's condition.
        """
        marginals, conditionals = self.chain.training.marginals, self.chain.conditionals[: len(self.allowed)]
        open_columns = sum(not allowed.single for allowed in self.allowed.values())
        particles = max(_PARTICLES_PER_ROW * rows, _FEWEST_PARTICLES) if open_columns > 1 else rows
        values = np.full((len(marginals), particles), np.nan)
        codes, varied = np.zeros(values.shape, np.uint8), False
        for place, conditional in enumerate(conditionals):
            allowed = self.allowed[conditional.target]
            if varied:
                kept = _resample(
                    conditional.probability_of(values, codes, allowed),
                    rows if conditional is conditionals[-1] else particles,
                    random,
                )
                values, codes = values[:, kept], codes[:, kept]
            self.chain.draw(place, values, codes, random)
            varied |= not allowed.single
        return values

    def first_incompatible(self, random: np.random.Generator) -> int | None:
        """The first column whose condition, as far as the model knows, never goes with those before it."""
        marginals = self.chain.training.marginals
        values = self._sample_conditioned(_PROBED_ROWS, random)
        codes = encode(values, marginals)
        for conditional in self.chain.conditionals[1 : len(self.allowed)]:
            if not conditional.probability_of(
                values, codes, _widened(self.allowed[conditional.target], marginals[conditional.target])
            ).any():
                return conditional.target
        return None


def _resample(weights: np.ndarray, rows: int, random: np.random.Generator) -> np.ndarray:
    """Systematic resampling, which repeats particles no more than their weights demand."""
    running = np.cumsum(weights if weights.any() else np.ones(len(weights)))
    marks = (random.random() + np.arange(rows)) / rows * running[-1]
    return random.permutation(np.searchsorted(running, marks, "right").clip(max=len(weights) - 1))


def _widened(allowed: ValueSet, marginal: Marginal) -> ValueSet:
    if not marginal.quantitative or not len(allowed.low):
        return allowed
    values, ranks = marginal.grid.to_values(marginal.distinct), np.cumsum(marginal.counts) / marginal.counts.sum()
    ends = np.interp([allowed.low[0], allowed.high[-1]], values, ranks) + np.array([-_NEAR, _NEAR])
    low, high = np.interp(ends, ranks, values)
    return ValueSet(np.minimum([low], allowed.low[0]), np.maximum([high], allowed.high[-1]), allowed.missing)


def fit_conditioned(
    chain: Chain, allowed: Mapping[int, ValueSet], random: np.random.Generator, step: Step
) -> ConditionedChain:
    """Fit a chain again for some conditions, or raise `IncompatibleConditions`."""
    training = chain.training
    meets = {column: each.contains(training.values[column]) for column, each in allowed.items()}
    # The rarest condition goes first, where it costs nothing: later ones are met by weighting.
    first = sorted(allowed, key=lambda column: (not allowed[column].single, meets[column].sum(), column))
    meets_all = np.logical_and.reduce(list(meets.values()))
    # With the indicator, one split finds the real rows that meet all conditions, however few they are.
    marked = training.with_indicator(meets_all)
    order = [*first, training.columns, *(column for column in chain.order if column not in allowed)]
    conditioned = ConditionedChain(replace(fit_chain(marked, order, chain.settings, random, step), asked=allowed))
    if not meets_all.any() and (column := conditioned.first_incompatible(random)) is not None:
        raise IncompatibleConditions(column, first[: first.index(column)])
    return conditioned
