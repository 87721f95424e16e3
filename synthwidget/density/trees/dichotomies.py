"""Nested dichotomies: the states are halved again and again, and each halving has a yes-or-no model of its own.

A state's probability is the product of the chances on the way to it. Each model starts from a regression, and boosted
trees correct that. Where the rows show nothing it is a constant, so fine detail is learned only where there is some.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from synthwidget.density.data.binning import CODES
from synthwidget.density.trees.boosting import Boosted, fit_boosted
from synthwidget.density.trees.linear import Linear, Terms, least_squares, logistic, simple_logistic
from synthwidget.density.trees.zeros import Zero, find_zeros

# Fewer rows cannot show anything, and their states keep their shares of all rows.
_FEWEST_ROWS = 10
# A halving of labels gets a regression if it has this share of the rows. That bounds their number, and so the time.
_REGRESSED_SHARE = 0.02
# Below this share of the rows, the search ends at the first halving that shows nothing. That bounds its time too.
_PURSUED_SHARE = 0.01
# A cut may be so much further from the middle if it falls in a gap, as between two species, which one split explains.
_UNEVEN_AT_GAP = 0.35
# Halvings of less than one row in so many are numerous, and most of them have nothing to find. So their splits must
# gain more, by the logarithm of their number.
_MAIN_HALVINGS = 8
# Nothing later can undo a zero, so it must gain far more than a split. Beyond a small table's rows that rises with
# their logarithm: chance zeros then grow in number, and the trees need them less.
_ZERO_GAIN, _ZERO_ROWS, _ZERO_GAIN_PER_LOG = 10.0, 150, 4.0
# An index is cut into so many codes a standard deviation, so that they span three to each side.
_CODES_PER_SPREAD = 10
# Log odds are about so many times a normal score.
_PROBIT = 1.7
# A row that is less likely than this to come to a halving is not worth its trees' time.
_NEGLIGIBLE = 1e-5
# The share of a score that is left to the prior, as a fresh row may fall on a structural zero. It is in rows.
_SURPRISES = 2


@dataclass(frozen=True, eq=False)
class Index:
    """A regression of the normal scores of ordered states, which all halvings among them share."""

    linear: Linear
    # The standard deviations of what it explains, and of what it leaves.
    spread: float
    error: float

    def inputs(self, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's index, and the codes with the index as one more predictor."""
        index = self.linear(codes)
        own = (index / self.spread * _CODES_PER_SPREAD + CODES / 2).clip(0, CODES - 1).astype(np.uint8)
        return index, np.vstack([codes, own])


@dataclass(frozen=True, eq=False)
class Dichotomy:
    """The log odds of the upper half: `slope` times the index, a regression and trees, unless a zero holds."""

    constant: float
    slope: float = 0.0
    linear: Linear | None = None
    trees: Boosted | None = None
    zeros: Sequence[Zero] = ()

    @property
    def is_constant(self) -> bool:
        return not (self.slope or self.linear or self.trees or self.zeros)

    def odds(self, codes: np.ndarray, index: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """Only the `wanted` rows are put through the trees."""
        odds = self.constant + (self.linear(codes) if self.linear else self.slope * index)
        if self.trees:
            self.trees.add_to(odds, codes, np.flatnonzero(wanted))
        for zero in reversed(self.zeros):
            odds[zero.holds(codes)] = np.inf if zero.outcome else -np.inf
        return odds


@dataclass(frozen=True, eq=False)
class Branch:
    """Some `states`. With no `halves`, they are as likely as in the prior. An `index` serves all branches below."""

    states: np.ndarray
    dichotomy: Dichotomy | None = None
    halves: tuple["Branch", ...] = ()
    index: Index | None = None


@dataclass(frozen=True, eq=False)
class Dichotomies:
    """A classifier of states. `prior` is each state's share of the `rows` that it was fitted on.

    The `weights` multiply the probabilities of the states.
    """

    root: Branch
    prior: np.ndarray
    rows: int
    weights: np.ndarray

    def predict(self, codes: np.ndarray, seed: int = 0) -> np.ndarray:
        """Rows x states. The `seed` is for a forest's sake: no predictor is ever unknown here."""
        probs = np.empty((len(self.prior), codes.shape[1]), np.float32)
        for states, shares, chances in self._ends(codes):
            probs[states] = shares[:, None].astype(np.float32) * chances
        probs /= probs.sum(axis=0)
        return probs.T

    def probability(self, codes: np.ndarray, states: np.ndarray) -> np.ndarray:
        """That of one state a row, which is above 0 for any state that the training rows had."""
        found, totals, within = np.zeros(len(states)), np.zeros(len(states)), np.zeros(len(self.prior))
        for own, shares, chances in self._ends(codes):
            within[own] = shares
            found, totals = found + within[states] * chances, totals + shares.sum() * chances
            within[own] = 0
        return (found / totals * self.rows + self.prior[states] * _SURPRISES) / (self.rows + _SURPRISES)

    def draw(self, codes: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """A state for each row, by tossing a coin at each halving: quick for many states, but without `weights`."""
        drawn = np.zeros(codes.shape[1], np.int32)
        waiting = [(self.root, np.arange(len(drawn)), np.zeros(len(drawn)), codes)]
        while waiting:
            branch, rows, index, codes = waiting.pop()
            if branch.dichotomy is None:
                prior = self.prior[branch.states]
                drawn[rows] = random.choice(branch.states, len(rows), p=prior / prior.sum())
                continue
            if branch.index:
                index, codes = branch.index.inputs(codes)
            upper = random.logistic(size=len(rows)) < branch.dichotomy.odds(codes, index, np.ones(len(rows), bool))
            for half, own in zip(branch.halves, (~upper, upper), strict=True):
                if own.any():
                    waiting.append((half, rows[own], index[own], codes.compress(own, axis=1)))
        return drawn

    def _ends(self, codes: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each branch that is not halved: its states, their shares of it, and each row's chance of it."""
        waiting = [(self.root, np.zeros(codes.shape[1]), codes, np.ones(codes.shape[1], np.float32))]
        while waiting:
            branch, index, codes, chances = waiting.pop()
            if branch.dichotomy is None:
                prior = self.prior[branch.states]
                yield branch.states, prior / (prior.sum() or 1) * self.weights[branch.states], chances
                continue
            if branch.index:
                index, codes = branch.index.inputs(codes)
            odds = branch.dichotomy.odds(codes, index, chances > _NEGLIGIBLE).astype(np.float32)
            with np.errstate(over="ignore"):
                for half, against in zip(branch.halves, (odds, -odds), strict=True):
                    waiting.append((half, index, codes, chances / (1 + np.exp(against))))


def fit_dichotomies(
    codes: np.ndarray,
    unordered: np.ndarray,
    terms: Terms,
    states: np.ndarray,
    parts: Sequence[np.ndarray],
    gaps: np.ndarray | None,
    min_gain: float,
    random: np.random.Generator,
) -> tuple[Dichotomies, float]:
    """The classifier, and the log-likelihood to expect of a fresh row's state, by Akaike's criterion.

    `parts` holds every state once. The parts are told apart first, and then each is halved in its own order. For
    numbers, `gaps` marks the states that are parted from the one before. Labels have none, and no order that matters.
    """
    counts = np.bincount(states, minlength=sum(map(len, parts)))
    fitter = _Fitter(unordered, terms, counts, gaps, min_gain, random)
    parts = [part[counts[part] > 0] for part in parts if counts[part].any()]
    root = fitter.branch(parts, codes, states)
    unused = Branch(np.flatnonzero(counts == 0))
    if len(unused.states):
        root = Branch(np.arange(len(counts)), Dichotomy(np.inf), (unused, root))
    return Dichotomies(root, counts / len(states), len(states), np.ones(len(counts))), fitter.score / len(states)


@dataclass(eq=False)
class _Fitter:
    """Grows the branches of one classifier, and adds up their `score`."""

    unordered: np.ndarray
    terms: Terms
    counts: np.ndarray
    gaps: np.ndarray | None
    min_gain: float
    random: np.random.Generator
    score: float = 0.0

    def __post_init__(self) -> None:
        # Room to mark the states of one branch: those in its upper half, and their normal scores.
        self._upper = np.zeros(len(self.counts), bool)
        self._scores = np.zeros(len(self.counts))

    def branch(
        self,
        parts: Sequence[np.ndarray],
        codes: np.ndarray,
        states: np.ndarray,
        shared: tuple[Index | None, np.ndarray] | None = None,
    ) -> Branch:
        """The branch of some parts, from their rows. `shared` is the index of a branch above, and each row's."""
        own, index = np.concatenate(parts), None
        if len(own) < 2 or len(states) < _FEWEST_ROWS or not len(codes):
            self.score += self.counts[own] @ np.log(self.counts[own] / len(states))
            return Branch(own)
        if self.gaps is not None and len(parts) == 1 and len(own) > 2 and shared is None:
            index = self._index(own, codes, states)
            values, codes = index.inputs(codes) if index else (np.zeros(len(states)), codes)
            shared = index, values
        sizes = np.array([self.counts[part].sum() for part in parts]) if len(parts) > 1 else self.counts[own]
        uneven = np.abs(np.cumsum(sizes[:-1]) / len(states) - 0.5)
        if self.gaps is not None and len(parts) == 1:
            uneven -= _UNEVEN_AT_GAP * self.gaps[own[1:]]
        cut = int(uneven.argmin()) + 1
        halves = (parts[:cut], parts[cut:]) if len(parts) > 1 else ([own[:cut]], [own[cut:]])
        self._upper[own], self._upper[np.concatenate(halves[1])] = False, True
        upper = self._upper[states]
        before, dichotomy = self.score, self._dichotomy(codes, upper, states, shared)
        if dichotomy.is_constant and len(states) < _PURSUED_SHARE * self.counts.sum():
            self.score = before + self.counts[own] @ np.log(self.counts[own] / len(states))
            return Branch(own)
        below = tuple(
            self.branch(half, codes.compress(rows, axis=1), states[rows], shared and (shared[0], shared[1][rows]))
            for half, rows in zip(halves, (~upper, upper), strict=True)
        )
        if dichotomy.is_constant and not any(each.halves for each in below):
            return Branch(own)
        return Branch(own, dichotomy, below, index)

    def _index(self, own: np.ndarray, codes: np.ndarray, states: np.ndarray) -> Index | None:
        self._scores[own] = ndtri((np.cumsum(self.counts[own]) - self.counts[own] / 2) / len(states))
        scores = self._scores[states] - self._scores[states].mean()
        terms = self.terms.select(codes, scores)
        linear = terms.combined(least_squares(terms.design(codes), scores))
        fitted = linear(codes)
        self.score -= len(terms.tables)
        return Index(linear, fitted.std(), (scores - fitted).std() + 1e-3) if len(terms.tables) else None

    def _dichotomy(
        self, codes: np.ndarray, upper: np.ndarray, states: np.ndarray, shared: tuple[Index | None, np.ndarray] | None
    ) -> Dichotomy:
        unordered = np.append(self.unordered, False)[: len(codes)]
        rows = self.counts.sum()
        min_gain = self.min_gain + np.log(max(1, rows / len(upper) / _MAIN_HALVINGS))
        zero_gain = _ZERO_GAIN + _ZERO_GAIN_PER_LOG * np.log(max(1, rows / _ZERO_ROWS))
        zeros, left = find_zeros(codes, unordered, upper, max(zero_gain, self.min_gain))
        self.score -= len(zeros)
        if zeros:
            codes, upper, states = codes.take(left, axis=1), upper[left], states[left]
        ones = np.count_nonzero(upper)
        if ones in (0, len(upper)):
            return Dichotomy(np.inf if ones else -np.inf, zeros=zeros)
        start = np.log(ones / (len(upper) - ones))
        odds = np.full(len(upper), start)

        def boosted() -> Boosted | None:
            trees = fit_boosted(codes, unordered, upper, odds, min_gain, self.random)
            self.score -= trees.parameters if trees else 0
            return trees

        # Each regression is fitted again after the trees, so that they leave its effects at their full size.
        large = len(upper) >= _REGRESSED_SHARE * rows
        if not shared and large and len((terms := self.terms.select(codes, upper)).tables):
            design = terms.design(codes)
            weights = logistic(design, upper, odds, np.zeros(len(design)))
            odds += weights @ design
            if trees := boosted():
                odds -= weights @ design
                weights = logistic(design, upper, odds, weights)
                odds += weights @ design
            self.score -= len(terms.tables)
            found = Dichotomy(start, 0.0, terms.combined(weights), trees, zeros)
        else:
            index, slope = np.zeros(len(upper)), 0.0
            if shared and shared[0]:
                # Were the scores normal around the index, the slope would be this: a discriminant's between narrow
                # halves, and a probit's between wide ones. Half of it is the spread of its prior.
                scores, error, index = self._scores[states], shared[0].error, shared[1][left]
                slope = min((scores[upper].mean() - scores[~upper].mean()) / error, _PROBIT) / error
                start, odds = start - slope * index.mean(), odds + slope * (index - index.mean())
            line = np.add((start, slope), simple_logistic(index, upper, odds, slope / 2))
            if trees := boosted():
                line += simple_logistic(index, upper, odds, slope / 2)
            found = Dichotomy(line[0], line[1], None, trees, zeros)
        self.score -= np.logaddexp(0, np.where(upper, -odds, odds)).sum()
        return found
