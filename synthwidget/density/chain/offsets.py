"""Finds offsets for a number: the columns that it equals, is worked out from, or follows linearly."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from synthwidget.density.data.marginal import Marginal

# Bounds the time. The rarest equality that is kept still shows in ten of these rows.
_SEARCH_ROWS = 2000
# Each equality is a further component to work out for every row drawn.
_MOST_EQUALITIES = 6
# The share of rows, as one in so many, below which an equality is not worth that.
_RAREST_ONE_IN = 200
# The steps of the greedy search for a sum; a regression may have twice as many terms. More would find longer
# formulas, more slowly.
_MOST_TERMS = 5
# Products are tried for every pair, so only among the closest columns.
_MOST_FACTORS = 10
# Fewer equal rows may be coincidence, among the many offsets tried.
_FEWEST_ROWS = 10
# In nats a row: a term or a trend must shrink the typical residual by 3%, or the trees do without it.
_LEAST_GAIN = 0.03


@dataclass(frozen=True)
class Offset:
    """A weighted sum of other columns, from which a number is measured, as a regression's offset is.

    With no terms it is zero. In a `product` the weights are powers. A missing value counts as its column's entry in
    `fills`.
    """

    columns: tuple[int, ...] = ()
    weights: tuple[float, ...] = ()
    fills: tuple[float, ...] = ()
    constant: float = 0.0
    product: bool = False

    def __call__(self, values: np.ndarray) -> np.ndarray:
        terms, weights = values[list(self.columns)], np.array(self.weights)[:, None]
        terms = np.where(np.isnan(terms), np.array(self.fills)[:, None], terms)
        with np.errstate(all="ignore"):
            total = (terms**weights).prod(axis=0) if self.product else (terms * weights).sum(axis=0)
        return np.where(np.isfinite(total), total + self.constant, 0)

    def known(self, values: np.ndarray) -> np.ndarray:
        """The rows that have every term."""
        return ~np.isnan(values[list(self.columns)]).any(axis=0)

    def units(self, values: np.ndarray, marginal: Marginal) -> np.ndarray:
        """The offset on the grid of the column that is measured from it."""
        return marginal.grid.to_units(self(values)) if self.columns else np.zeros(values.shape[1])

    def matches(self, values: np.ndarray, units: np.ndarray, marginal: Marginal) -> np.ndarray:
        """The rows whose number is the offset itself, but for the last three of a float's 16 digits."""
        return np.abs(units - self.units(values, marginal)) <= 1e-13 * np.abs(units)


@dataclass(frozen=True)
class Relations:
    """`equalities` give the number exactly in some rows. `trends`, best first, leave a residual to model."""

    equalities: tuple[Offset, ...] = ()
    trends: tuple[Offset, ...] = ()


def find_relations(
    values: np.ndarray, target: int, others: Sequence[int], marginals: Sequence[Marginal], thorough: bool
) -> Relations:
    """Search shuffled rows for arithmetic between `target` and `others`, which are closest first."""
    marginal, values = marginals[target], values[:, :_SEARCH_ROWS]
    if not marginal.quantitative or not others:
        return Relations()
    units = marginal.grid.to_units(values[target])
    usable = ~np.isnan(units) & ~np.isin(units, marginal.heavy_spikes)
    # Rows that lack the closest relative would hide a trend that is exact in the others.
    usable &= ~np.isnan(values[others[0]])
    if usable.sum() < 2 * _FEWEST_ROWS:
        return Relations()
    values, units = values[:, usable], units[usable]

    def offset(columns: Sequence[int], weights: Iterable[float]) -> Offset:
        terms = {column: float(weight) for column, weight in zip(columns, weights, strict=True) if weight}
        return Offset(tuple(terms), tuple(terms.values()), tuple(marginals[column].median for column in terms))

    own = values[target]
    terms = np.where(np.isnan(values[others]), [[marginals[other].median] for other in others], values[others])
    # Squares of huge numbers would overflow.
    size = np.abs(terms).max() + np.abs(own).max()
    # The least residual that counts: the rounding, or for unrounded numbers the error of the arithmetic.
    unit = max(marginal.grid.step / marginal.grid.scale, 1e-9 * np.median(np.abs(own)), 1e-100 * size)

    def cost(weights: np.ndarray) -> np.ndarray:
        """The description length of each set of weights' residuals: about the nats a row that they take."""
        rest = own - weights @ terms
        return np.log(np.abs(rest - np.median(rest, axis=-1, keepdims=True)) + unit).mean(axis=-1)

    fitted = _forward_selection(terms / size, own / size)
    whole = min(np.rint(fitted), _integer_weights(len(others), cost) if thorough else 0 * fitted, key=cost)
    exact = [offset([other], [1]) for other in others] + [offset(others, whole)]
    if thorough:
        exact += [replace(offset(pair, powers), product=True) for pair, powers in _factors(terms, own, unit, others)]
    equalities, left = _choose_equalities(exact, values, units, marginal)
    trends = [
        replace(offset(others, weights), constant=np.mean(own - weights @ terms) if weights is fitted else 0)
        for weights in sorted((whole, fitted), key=cost)
        # Where equalities give nine rows in ten, too few are left for a trend to matter.
        if left > 0.1 and cost(weights) < cost(0 * weights) - _LEAST_GAIN and _is_additive(own, weights @ terms)
    ]
    return Relations(equalities, tuple(trends))


def _choose_equalities(
    offsets: list[Offset], values: np.ndarray, units: np.ndarray, marginal: Marginal
) -> tuple[tuple[Offset, ...], float]:
    """The offsets that the number equals far more often than by chance, and the share of rows left over."""
    equal = np.array([offset.matches(values, units, marginal) for offset in offsets])
    shifted = np.roll(units, len(units) // 2)
    for offset, rows in zip(offsets, equal, strict=True):
        if offset.weights == (1,):
            # A finer number that only rounds to this one would put it on every point of its grid, heaped or not.
            rows &= np.isclose(offset(values), marginal.grid.to_values(units), rtol=1e-9, atol=0)
        if rows.sum() >= _FEWEST_ROWS:
            # Rows paired at random give the matches by chance. Four times as many keeps those a small part of the
            # state.
            rows &= rows.sum() >= 4 * offset.matches(values, shifted, marginal).sum() + _FEWEST_ROWS
    equalities: list[Offset] = []
    left = len(units)
    while len(equalities) < _MOST_EQUALITIES and (counts := equal.sum(axis=1)).max() >= max(
        _FEWEST_ROWS, len(units) / _RAREST_ONE_IN
    ):
        equalities.append(offsets[counts.argmax()])
        left -= counts.max()
        equal &= ~equal[counts.argmax()]
    return tuple(equalities), left / len(units)


def _factors(
    terms: np.ndarray, own: np.ndarray, unit: float, others: Sequence[int]
) -> list[tuple[list[int], list[int]]]:
    """The pairs of columns, with their powers, whose product or ratio is the number in most rows."""
    # A hundred rows tell a majority from next to none. `_choose_equalities` then checks on all.
    terms, own = terms[:_MOST_FACTORS, :100], own[:100]
    with np.errstate(all="ignore"):
        return [
            ([others[a], others[b]], [1, power])
            for a, b in permutations(range(len(terms)), 2)
            for power in (1, -1)
            if np.mean(np.abs(terms[a] * terms[b] ** power - own) <= unit) > 0.5
        ]


def _is_additive(own: np.ndarray, offset: np.ndarray) -> bool:
    """Whether other rows' residuals rebuild the column's distribution, by a weighted Kolmogorov-Smirnov distance.

    They do not where the residual grows with the offset: a small bill, less the change in a large one, is negative.
    """
    rebuilt = np.sort(offset + np.roll(own - offset, len(own) // 2))
    own = np.sort(own)
    ranks = np.arange(len(own))
    below, above = np.searchsorted(own, rebuilt, "left"), np.searchsorted(own, rebuilt, "right")
    # Weighted like a binomial's error, since the harm shows in the tails. A tenth of the rows keeps the weight finite
    # at the ends.
    gaps = np.maximum(below - ranks, ranks - above) / np.sqrt(ranks * ranks[::-1] + (len(own) / 10) ** 2)
    # 2.5 standard errors for noise, and a distortion of about 4% of the rows at the median for the trees to correct.
    return bool(gaps.max() < 0.08 + 2.5 / np.sqrt(len(own)))


def _integer_weights(count: int, cost: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Greedy coordinate descent over whole weights, raised or lowered by one at a time."""
    weights, steps = np.zeros(count), np.concatenate([np.eye(count), -np.eye(count)])
    for _ in range(_MOST_TERMS):
        costs = cost(weights + steps)
        if costs.min() > cost(weights) - _LEAST_GAIN:
            break
        weights = weights + steps[costs.argmin()]
    return weights


def _forward_selection(terms: np.ndarray, own: np.ndarray) -> np.ndarray:
    """Least squares with forward stepwise selection. Tolerances stop at an exact fit and skip collinear terms."""
    terms, own = terms - terms.mean(axis=1, keepdims=True), own - own.mean()
    left, rest, sizes = terms.copy(), own.copy(), (terms**2).sum(axis=1)
    chosen: list[int] = []
    while len(chosen) < 2 * _MOST_TERMS and rest @ rest > 1e-20 * (own @ own):
        norms = (left**2).sum(axis=1)
        gains = (left @ rest) ** 2 / np.where(norms > 1e-12 * sizes, norms, np.inf)
        best = int(gains.argmax())
        # A term must explain 0.5% of what is left, and have an F-to-enter of about 8 (p = 0.005), as dozens are
        # tried.
        if gains[best] <= (rest @ rest) * max(0.005, 8 / len(own)):
            break
        chosen.append(best)
        direction = left[best] / np.sqrt(norms[best])
        rest -= direction * (direction @ rest)
        left -= np.outer(left @ direction, direction)
    weights = np.zeros(len(terms))
    if chosen:
        scale = np.sqrt(sizes[chosen])
        weights[chosen] = np.linalg.lstsq(terms[chosen].T / scale, own)[0] / scale
    return weights
