"""The distribution of one column, given some others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from synthwidget.synthesis.allowed import Allowed
from synthwidget.synthesis.alphabet import Alphabet, spell
from synthwidget.synthesis.axis import Coder, number_coder
from synthwidget.synthesis.balance import Balancer
from synthwidget.synthesis.boosting import Correction, fit_correction
from synthwidget.synthesis.forest import Forest, fit_forest, P
from synthwidget.synthesis.relations import Base, find_relations
from synthwidget.synthesis.training import Training

_BLOCK_CELLS = 2_000_000
_SEARCH_ROWS = 2000
_TRIAL_ROWS = 4000
_FEWEST_BOOSTED = 500
_BOOSTED_CLASSES = 32
_BALANCED_CLASSES = 80
# The probability of a label, a code or a missing value that the training rows never had.
_UNSEEN = 1e-8
# The weight of a fallback, against that of the distribution before it.
_LAST_RESORT = 1e-9


@dataclass(frozen=True)
class Effort:
    """How much work a fit is given. A `thorough` one looks for sums, products and exact ties, and tries its trends."""

    trees: int
    rounds: int
    predictors: int
    bins: int
    thorough: bool


FULL = Effort(trees=P("T", 16), rounds=60, predictors=24, bins=128, thorough=True)
QUICK = Effort(trees=4, rounds=0, predictors=10, bins=32, thorough=False)


@dataclass(frozen=True, eq=False)
class Tie:
    """The symbols seen with each value of a column that determines the target, or that the target determines."""

    column: int
    keys: np.ndarray
    seen: sparse.csr_array

    def mask(self, values: np.ndarray) -> np.ndarray:
        wanted = np.nan_to_num(values[self.column], nan=np.inf)
        places = np.searchsorted(self.keys, wanted).clip(max=len(self.keys) - 1)
        counts = self.seen[places].toarray()
        # What a single row shows is no rule, and would give that row away.
        return (counts > 0) | ((self.keys[places] != wanted) | (counts.sum(axis=1) < 2))[:, None]


@dataclass(frozen=True, eq=False)
class Conditional:
    """A model of column `target`. Its methods take the values and codes of all columns, as columns x rows."""

    target: int
    predictors: list[int]
    unordered: np.ndarray
    trend: Base
    trend_coder: Coder
    alphabet: Alphabet
    forest: Forest
    # The mean log probability of held-out training rows.
    score: float
    correction: Correction | None = None
    ties: tuple[Tie, ...] = ()

    def draw(
        self, values: np.ndarray, codes: np.ndarray, allowed: Allowed, random: np.random.Generator
    ) -> np.ndarray:
        """A value for each row, from the allowed part of its distribution."""
        balancer = Balancer(self._classes(_BALANCED_CLASSES), self.unordered, len(self.forest.nodes))
        drawn = np.empty(values.shape[1])
        for rows, inputs, leaves, shares in self._blocks(values, codes, int(random.integers(2**31))):
            offsets = self.alphabet.offsets(values[:, rows])
            shares = (shares + _LAST_RESORT**2 * self.forest.overall) * allowed.shares(self.alphabet, offsets)
            shares /= shares.sum(axis=1, keepdims=True).clip(min=1e-300)
            symbols = balancer.pick(shares, inputs, leaves, random)
            drawn[rows] = allowed.draw(self.alphabet, offsets, symbols, random)
        return drawn

    def mass(self, values: np.ndarray, codes: np.ndarray, allowed: Allowed) -> np.ndarray:
        """For each row, the probability that a free draw would be an allowed one."""
        return np.concatenate(
            [
                (shares * allowed.shares(self.alphabet, self.alphabet.offsets(values[:, rows]))).sum(axis=1)
                for rows, _, _, shares in self._blocks(values, codes, 0)
            ]
        )

    def log_probability(self, values: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """The log probability of each row's value, or its log density if the column is unrounded."""
        axis = self.alphabet.axis
        units = axis.grid.to_units(values[self.target])
        leaves = self.forest.leaves(_inputs(self.predictors, self.trend, self.trend_coder, values, codes))
        found, atom = np.zeros(len(units)), np.isnan(units)
        for rows, symbols in self.alphabet.holding(units, values):
            if len(rows):
                found[rows] += (
                    self.forest.probability(leaves[:, rows], symbols) / self.alphabet.points[symbols]
                )
                atom[rows] |= (self.alphabet.points[symbols] == 1) | (self.alphabet.stride[symbols] > 1)
        beyond = 2 / (axis.counts.sum() + 2) if axis.measured else _UNSEEN
        with np.errstate(divide="ignore"):
            score = np.logaddexp(np.log(found * (1 - beyond)), self._log_tail(units, beyond))
        return score - np.log(axis.grid.step / axis.grid.scale) * ~atom if axis.grid.continuous else score

    def _log_tail(self, units: np.ndarray, weight: float) -> np.ndarray:
        """A heavy-tailed spread over the whole grid, so that the further out a number is, the lower it scores."""
        axis = self.alphabet.axis
        if axis.categorical or not len(axis.distinct):
            return np.full(len(units), np.log(_UNSEEN))
        scale = (axis.high - axis.low) / 2 + 1
        reach = np.abs(units - (axis.low / 2 + axis.high / 2)) + scale
        return np.where(np.isnan(units), np.log(_UNSEEN), np.log(weight * scale / 2) - 2 * np.log(reach))

    def _blocks(
        self, values: np.ndarray, codes: np.ndarray, seed: int
    ) -> Iterator[tuple[slice, np.ndarray, np.ndarray, np.ndarray]]:
        """A few rows at a time: their inputs, their leaves, and the share of each symbol."""
        step = _BLOCK_CELLS // len(self.alphabet.low) + 1
        for start in range(0, values.shape[1], step):
            rows = slice(start, start + step)
            inputs = _inputs(self.predictors, self.trend, self.trend_coder, values[:, rows], codes[:, rows])
            leaves = self.forest.leaves(inputs, seed + start // step)
            shares = self.forest.shares(leaves)
            if self.correction:
                shares = self.correction.apply(shares, inputs)
            if self.ties:
                tied = np.logical_and.reduce([tie.mask(values[:, rows]) for tie in self.ties])
                shares = (shares + _LAST_RESORT * self.forest.overall) * tied
                shares /= shares.sum(axis=1, keepdims=True).clip(min=1e-300)
            yield rows, inputs, leaves, shares

    def _classes(self, most: int) -> np.ndarray:
        """The groupings of the symbols that have no more than so many groups, finest first."""
        groupings = self.forest.groupings[:-1]
        few = groupings[groupings[:, -1] < most]
        return few if len(few) else groupings[-1:].clip(max=most - 1)


def _inputs(
    predictors: list[int], trend: Base, coder: Coder, values: np.ndarray, codes: np.ndarray
) -> np.ndarray:
    """What the trees split on: the predictors, and the trend if there is one."""
    return np.vstack([codes[predictors], coder(trend(values))]) if trend.columns else codes[predictors]


def fit_conditional(
    training: Training,
    target: int,
    given: Sequence[int],
    effort: Effort,
    random: np.random.Generator,
    doubtful: Sequence[int] = (),
) -> Conditional:
    """Model a column on those `given` that matter most. The `doubtful` ones may be unknown when it is drawn."""
    given = training.closest(target, given)
    sure = [column for column in given if column not in doubtful]
    predictors, axis = given[: effort.predictors], training.axes[target]
    tied = [
        c
        for c in sure
        if effort.thorough and (training.determines[c, target] or training.determines[target, c])
    ]
    if any(training.determines[column, target] for column in tied):
        # Its values are then a list to look up, such as the price of each product.
        axis = replace(axis, spikes=np.union1d(axis.spikes, axis.distinct[axis.counts > 1]))
        sure = []
    numbers = [column for column in sure if not training.axes[column].categorical][: 2 * effort.predictors]
    relations = find_relations(
        training.values[:, :_SEARCH_ROWS], target, numbers, training.axes, effort.thorough
    )

    def fit(trend: Base, rows: Training, trees: int) -> tuple[Conditional, np.ndarray, np.ndarray]:
        coder = number_coder(trend(rows.values) if trend.columns else np.zeros(1))
        inputs = np.ascontiguousarray(_inputs(predictors, trend, coder, rows.values, rows.codes))
        unordered = np.array([training.axes[c].coder.unordered for c in predictors] + [False], dtype=bool)[
            : len(inputs)
        ]
        alphabet, symbols = spell(
            axis, axis.grid.to_units(rows.values[target]), rows.values, relations.twins, trend, effort.bins
        )
        forest = fit_forest(inputs, unordered, symbols, alphabet.groupings(symbols), trees, random)
        score = forest.score - np.log(alphabet.points[symbols]).mean()
        return (
            Conditional(target, predictors, unordered, trend, coder, alphabet, forest, score),
            inputs,
            symbols,
        )

    trends = [*relations.trends, Base()]
    if effort.thorough and relations.trends:
        trial = training.take(slice(_TRIAL_ROWS))
        trends = [max(trends, key=lambda trend: fit(trend, trial, 8)[0].score)]
    model, inputs, symbols = fit(trends[0], training, effort.trees)
    if effort.rounds and training.rows >= _FEWEST_BOOSTED and len(inputs):
        classes = model._classes(_BOOSTED_CLASSES)[0]
        shares = model.forest.held_out_shares(inputs, symbols, classes)
        correction = fit_correction(inputs, model.unordered, symbols, classes, shares, effort.rounds, random)
        model = replace(model, correction=correction)
    return replace(
        model, ties=tuple(_tie(training.values[c], c, symbols, len(model.alphabet.low)) for c in tied)
    )


def _tie(values: np.ndarray, column: int, symbols: np.ndarray, alphabet: int) -> Tie:
    keys, places = np.unique(np.nan_to_num(values, nan=np.inf), return_inverse=True)
    seen = sparse.csr_array(
        (np.ones(len(symbols), np.float32), (places, symbols)), shape=(len(keys), alphabet)
    )
    return Tie(column, keys, seen)
