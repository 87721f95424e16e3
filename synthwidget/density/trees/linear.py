"""Linear and logistic regression on the predictors' codes.

Trees pull weak effects towards zero, and spend many steps on a straight line. A regression has one number for each
effect, which it need not shrink. Every term is a function of one code, so a fitted one is a table to look up.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, ndtri

from synthwidget.compiled import njit
from synthwidget.density.data.binning import CODES, HEAVY_ONE_IN
from synthwidget.tables.schema import MIN_CELL_COUNT

# The coefficients that a whole chain may have for each row, before terms must earn their place. Members then fit it
# better than others by about this many nats at most, which is too little to tell them by.
_FREE_PER_ROW = 0.1
# A term that an analyst would not use, or that rests on a few rows, needs this F-to-enter at least (p = 0.005).
_DOUBTFUL_F, _FEW_ROWS = 8.0, 20
# Bounds the time. The rest is left to the trees.
_MOST_TERMS = 64
# The information of about one row, which keeps a coefficient finite where a term separates the outcomes.
_RIDGE = 0.25
# Newton's method ends when a step would gain less log-likelihood than this, or after so many.
_TOLERANCE, _MOST_STEPS = 0.01, 25


@dataclass(frozen=True, eq=False)
class Terms:
    """Term `i` is `tables[i]` at the code of `predictors[i]`.

    The `plain` ones are those of an analyst's regression: numbers as they are, and a dummy for each label. The others
    are normal scores, and dummies for a number's commonest values.
    """

    predictors: np.ndarray
    tables: np.ndarray
    plain: np.ndarray
    # The regressions in the whole chain, and the share by which each F-to-enter is raised.
    columns: int
    caution: float
    # Whether even plain terms must be clear to enter.
    strict: bool = False

    @classmethod
    def of(cls, codes: np.ndarray, levels: np.ndarray, columns: int, caution: float) -> "Terms":
        """`levels` is predictors x codes: the number that each code stands for, or NaN."""
        found: list[tuple[int, np.ndarray, bool]] = []
        for predictor, (own, level) in enumerate(zip(codes, levels, strict=True)):
            counts = np.bincount(own, minlength=CODES)
            weights = counts * ~np.isnan(level)
            numbers = np.count_nonzero(weights)
            if numbers > 1:
                found.append((predictor, _standardised(level, weights), True))
            if numbers > 2:
                ranks = (np.cumsum(weights) - weights / 2).clip(0.5, weights.sum() - 0.5) / weights.sum()
                found.append((predictor, _standardised(ndtri(ranks) + 0 * level, weights), False))
            dummies = np.where(weights, (counts > len(own) / HEAVY_ONE_IN) & (numbers > 2), counts > 0)
            dummies[counts.argmax()] &= numbers > 0
            for code in np.flatnonzero(dummies & (counts >= MIN_CELL_COUNT)):
                found.append((predictor, np.arange(CODES) == code, not weights[code]))
        predictors, tables, plain = zip(*found, strict=True) if found else ((), (), ())
        shaped = np.array(tables, np.float32).reshape(-1, CODES)
        return cls(np.array(predictors, int), shaped, np.array(plain, bool), columns, caution)

    def take(self, terms: np.ndarray) -> "Terms":
        return replace(self, predictors=self.predictors[terms], tables=self.tables[terms], plain=self.plain[terms])

    def design(self, codes: np.ndarray) -> np.ndarray:
        """A row of ones, and then terms x rows."""
        design = np.ones((len(self.tables) + 1, codes.shape[1]), np.float32)
        for line, table, predictor in zip(design[1:], self.tables, self.predictors, strict=True):
            table.take(codes[predictor], out=line, mode="clip")
        return design

    def select(self, codes: np.ndarray, outcome: np.ndarray) -> "Terms":
        """Forward stepwise least squares. With many rows for each term, every plain one enters, however weak."""
        design, rows = self.design(codes), len(outcome)
        rare = np.count_nonzero(design[1:], axis=1) < _FEW_ROWS
        design[0] = (outcome - outcome.mean()) / (outcome.std() or 1)
        design -= design.mean(axis=1, keepdims=True)
        products = (design @ design.T).astype(float)
        # The risk inflation criterion's 2 log p, where p counts the terms in units of those that are free.
        needed = 2 * np.log(max(1, self.plain.sum() * self.columns / rows / _FREE_PER_ROW))
        needed = max(0, needed + self.caution * (needed + 2))
        needed = np.where(self.plain & ~rare & (not self.strict), needed, max(needed, _DOUBTFUL_F))
        # What is left of a term below this is the rounding error of 32-bit floats.
        least, chosen = 1e-4 * products.diagonal()[1:] + 1e-6, list[int]()
        while len(chosen) < min(_MOST_TERMS, len(needed), rows // MIN_CELL_COUNT) and products[0, 0] > 1e-4 * rows:
            norms = products.diagonal()[1:]
            explained = products[0, 1:] ** 2 / np.where(norms > least, norms, np.inf)
            margins = explained * (rows - len(chosen) - 2) / (products[0, 0] - explained).clip(min=1e-9) - needed
            if margins.max() <= 0:
                break
            chosen.append(int(margins.argmax()))
            pivot = products[chosen[-1] + 1]
            products = products - np.outer(pivot, pivot / pivot[chosen[-1] + 1])
        return self.take(np.array(chosen, int))

    def combined(self, weights: np.ndarray) -> "Linear":
        """The sum of the `design` under these weights."""
        predictors, places = np.unique(self.predictors, return_inverse=True)
        tables = np.zeros((len(predictors), CODES))
        np.add.at(tables, places, self.tables * weights[1:, None])
        return Linear(float(weights[0]), predictors, tables)


@dataclass(frozen=True, eq=False)
class Linear:
    """A fitted regression: a constant, plus an entry from the table of each predictor."""

    constant: float
    predictors: np.ndarray
    tables: np.ndarray

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        total = np.full(codes.shape[1], self.constant)
        for predictor, table in zip(self.predictors, self.tables, strict=True):
            total += table.take(codes[predictor], mode="clip")
        return total


def _standardised(level: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """With mean 0 and variance 1 over the rows. A code that is no number gets the mean."""
    known = ~np.isnan(level)
    level = np.where(known, level / np.abs(level[known]).max(), 0)
    level = (level - np.average(level, weights=weights)) * known
    return level / (np.sqrt(np.average(level**2, weights=weights)) or 1)


def least_squares(design: np.ndarray, outcome: np.ndarray) -> np.ndarray:
    return newton_step(design, np.ones(len(outcome)), design @ outcome)


def newton_step(design: np.ndarray, variances: np.ndarray, gradient: np.ndarray, ridge: float = 1e-3) -> np.ndarray:
    weighted = design * np.sqrt(variances, dtype=np.float32)
    return np.linalg.solve(weighted @ weighted.T + ridge * np.eye(len(design)), gradient)


def logistic(design: np.ndarray, outcome: np.ndarray, offset: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The likeliest weights, by Newton's method from those given. The constant is not shrunk."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = offset + weights.astype(np.float32) @ design
        return np.logaddexp(0, np.where(outcome, -odds, odds)).sum() + _RIDGE / 2 * weights[1:] @ weights[1:], odds

    lowest, odds = loss(weights)
    for _ in range(_MOST_STEPS):
        chances = expit(odds)
        gradient = design @ (outcome - chances).astype(np.float32) - _RIDGE * np.append(0, weights[1:])
        step = newton_step(design, chances * (1 - chances), gradient, _RIDGE)
        while step @ gradient > _TOLERANCE and (tried := loss(weights + step))[0] > lowest:
            step /= 2
        weights = weights + step
        if step @ gradient <= _TOLERANCE:
            break
        lowest, odds = tried
    return weights


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def simple_logistic(term: np.ndarray, outcome: np.ndarray, odds: np.ndarray, spread: float) -> tuple[float, float]:
    """Add the likeliest constant and multiple of `term` to the log odds, in place, and return the two.

    The multiple has a normal prior around 0 with that `spread`. It is compiled, since each column needs hundreds.
    """
    constant, slope, precision = 0.0, 0.0, 1 / (spread**2 + 1e-12)
    for _ in range(_MOST_STEPS):
        rest, along, total, first, second, largest = 0.0, -precision * slope, _RIDGE, 0.0, precision, 0.0
        for row in range(len(odds)):
            chance = 1 / (1 + np.exp(-max(odds[row], -30.0)))
            error, variance = outcome[row] - chance, chance * (1 - chance)
            rest, along, total = rest + error, along + error * term[row], total + variance
            first, second = first + variance * term[row], second + variance * term[row] ** 2
        turn = (along - rest * first / total) / (second - first**2 / total)
        shift = (rest - first * turn) / total
        if shift * rest + turn * along <= _TOLERANCE:
            break
        for row in range(len(odds)):
            largest = max(largest, abs(shift + turn * term[row]))
        # Steps of at most 2 in any row's log odds cannot overshoot far, so they need no line search.
        shift, turn = shift * min(1.0, 2 / largest), turn * min(1.0, 2 / largest)
        for row in range(len(odds)):
            odds[row] += shift + turn * term[row]
        constant, slope = constant + shift, slope + turn
    return constant, slope
