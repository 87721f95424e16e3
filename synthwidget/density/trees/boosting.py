"""Gradient-boosted trees for one yes-or-no outcome, by Newton steps on its log odds.

Every split must gain enough log-likelihood, and boosting ends when none does. So no rows are held out to stop it, and
the trees learn only what many rows show: that is what keeps a model from remembering its rows.
"""

# ruff: noqa: NPY002 (compiled code has a generator of its own for each thread)

from dataclasses import dataclass

import numpy as np

from synthwidget.compiled import njit
from synthwidget.density.data.binning import CODES
from synthwidget.density.trees.linear import simple_logistic
from synthwidget.density.trees.nodes import LEFT, MASK, PREDICTOR, START, STOP, mask_of, split_node

# Room for interactions of several predictors. The gain that a split needs keeps most trees far smaller.
_DEPTH = 6
# Log odds from fewer rows are mostly noise, and would pull draws towards those rows.
_LEAF = 8
# The part of each Newton step that is taken. A lower one overshoots less, and needs more rounds.
_LEARNING_RATE = 0.25
# A normal prior on each leaf's step, as so much information: that of eight rows at even odds.
_RIDGE = 2.0
# Each tree sees this share of the predictors, which saves time and spreads an effect over those that carry it.
_SHARE_TRIED = 0.6
# Bounds the time. Few outcomes need a third of these.
_MOST_ROUNDS = 100
# Boosting ends after so many trees in a row without a split. All miss a predictor 6 times in 100.
_PATIENCE = 3
# The spread of a normal prior on the share by which steps are lengthened. It keeps that finite for separable outcomes.
_LENGTHENING = 0.5


@dataclass(frozen=True, eq=False)
class Boosted:
    """Trees, and the step in log odds that each leaf gives."""

    nodes: np.ndarray
    roots: np.ndarray
    steps: np.ndarray
    constant: float

    @property
    def parameters(self) -> float:
        """About how many free numbers it amounts to. A split chooses two, and takes a part of its step."""
        return len(self.nodes) * _LEARNING_RATE

    def add_to(self, odds: np.ndarray, codes: np.ndarray, rows: np.ndarray) -> None:
        """Add to the log odds of some rows, in place."""
        _add_steps(self.nodes, self.steps, self.roots, codes, rows, odds)
        odds += self.constant


def fit_boosted(
    codes: np.ndarray,
    unordered: np.ndarray,
    outcome: np.ndarray,
    odds: np.ndarray,
    min_gain: float,
    random: np.random.Generator,
) -> Boosted | None:
    """Improve the log `odds` in place, if any split gains enough. `codes` is predictors x rows.

    Boosting stops short of each effect, just where what is left could be chance. So all steps are then lengthened by
    the likeliest factor, as a relaxed lasso undoes its shrinkage. That one number removes most of what a detector sees.
    """
    before = odds.copy()
    nodes, steps, roots = _boost(codes, unordered, outcome, odds, float(min_gain), int(random.integers(2**31)))
    if not len(roots):
        return None
    constant, more = simple_logistic(odds - before, outcome, odds, _LENGTHENING)
    return Boosted(nodes, roots, steps * (1 + more), constant)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _boost(
    codes: np.ndarray, unordered: np.ndarray, outcome: np.ndarray, odds: np.ndarray, min_gain: float, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Improves the log odds in place. Returns the nodes, their steps and the roots."""
    np.random.seed(seed)
    most = _MOST_ROUNDS * 2 ** (_DEPTH + 1)
    nodes, steps, depths = np.empty((most, 5), np.int64), np.empty(most), np.zeros(most, np.int8)
    roots, rows = np.zeros(_MOST_ROUNDS, np.int64), np.zeros(len(outcome), np.int32)
    slopes, own = np.zeros((len(rows), 2), np.float32), np.zeros((len(rows), 2), np.float32)
    trees, used, idle, tried = 0, 0, 0, np.ones(len(codes), np.bool_)
    while trees < _MOST_ROUNDS and idle < _PATIENCE:
        for row in range(0 if idle else len(rows)):
            chance = 1 / (1 + np.exp(-max(odds[row], -30.0)))
            rows[row], slopes[row, 0], slopes[row, 1] = row, outcome[row] - chance, chance * (1 - chance)
        node, root, used = used, used, used + 1
        nodes[root, START], nodes[root, STOP] = 0, len(rows)
        while node < used:
            inside, gradient, information = rows[nodes[node, START] : nodes[node, STOP]], 0.0, 0.0
            for place in range(len(inside)):
                own[place, 0], own[place, 1] = slopes[inside[place], 0], slopes[inside[place], 1]
                gradient, information = gradient + own[place, 0], information + own[place, 1]
            predictor, mask, steps[node], nodes[node, :START] = -1, 0, 0.0, 0
            if depths[node] < _DEPTH and len(inside) >= 2 * _LEAF:
                predictor, mask = _best_split(codes, unordered, tried, inside, own, gradient, information, min_gain)
            if predictor >= 0:
                nodes[node, PREDICTOR] = predictor
                split_node(nodes, node, used, rows, codes[predictor], mask)
                depths[used] = depths[used + 1] = depths[node] + 1
                used += 2
            elif node > root:
                # Far from the optimum a Newton step is too long: 4 is already odds of 55 to 1.
                steps[node] = _LEARNING_RATE * max(-4.0, min(4.0, gradient / (information + _RIDGE)))
                for row in inside:
                    odds[row] += steps[node]
            node += 1
        if used == root + 1:
            # The first tree sees every predictor, so there is no use in trying again.
            used, idle = root, idle + 1 if trees else _PATIENCE
        else:
            roots[trees], trees, idle = root, trees + 1, 0
        for predictor in range(len(tried)):
            tried[predictor] = np.random.random() < _SHARE_TRIED
    return nodes[:used].copy(), steps[:used].copy(), roots[:trees].copy()


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _best_split(
    codes: np.ndarray,
    unordered: np.ndarray,
    tried: np.ndarray,
    rows: np.ndarray,
    slopes: np.ndarray,
    gradient: float,
    information: float,
    best: float,
) -> tuple[int, int]:
    """The predictor and mask that gain most, and more than `best`, after a penalty for choosing among the cuts."""
    sums, sizes = np.zeros((CODES, 2), np.float32), np.zeros(CODES, np.int32)
    seen, steps = np.zeros(CODES, np.int32), np.zeros(CODES)
    before, chosen, mask = gradient**2 / (information + _RIDGE), -1, 0
    for predictor in range(len(codes)):
        if not tried[predictor]:
            continue
        column = codes[predictor]
        sums[:], sizes[:] = 0, 0
        for place in range(len(rows)):
            code = column[np.uint32(rows[place])]
            sums[code, 0] += slopes[place, 0]
            sums[code, 1] += slopes[place, 1]
            sizes[code] += 1
        found = 0
        for code in range(CODES):
            seen[found] = code
            found += sizes[code] > 0
        # Half of Bonferroni's charge, as neighbouring cuts are nearly the same test.
        penalty = np.log(max(found - 1, 1)) / 2
        if unordered[predictor] and found > 2:
            # Labels are cut in the order of their own steps. By chance, the best cut gains a third for each label.
            penalty = (found - 2) / 3
            for index in range(found):
                code, place = seen[index], index
                step = (sums[code, 0] - gradient / (information + _RIDGE) * sums[code, 1]) / (sums[code, 1] + _RIDGE)
                while place and step < steps[place - 1]:
                    steps[place], seen[place], place = steps[place - 1], seen[place - 1], place - 1
                steps[place], seen[place] = step, code
        left, weight, taken, cut = 0.0, 0.0, 0, 0
        for index in range(found - 1):
            left, weight, taken = left + sums[seen[index], 0], weight + sums[seen[index], 1], taken + sizes[seen[index]]
            after = left**2 / (weight + _RIDGE) + (gradient - left) ** 2 / (information - weight + _RIDGE)
            if (after - before) / 2 - penalty > best and _LEAF <= taken <= len(rows) - _LEAF:
                best, cut = (after - before) / 2 - penalty, index + 1
        if cut:
            chosen, mask = predictor, mask_of(seen, sizes, found, cut, unordered[predictor])
    return chosen, mask


@njit(cache=True, nogil=True)
def _add_steps(
    nodes: np.ndarray, steps: np.ndarray, roots: np.ndarray, codes: np.ndarray, rows: np.ndarray, odds: np.ndarray
) -> None:
    for root in roots:
        for row in rows:
            node = np.uint32(root)
            while nodes[node, LEFT]:
                goes_left = (nodes[node, MASK] >> codes[np.uint32(nodes[node, PREDICTOR]), row]) & 1
                node = np.uint32(nodes[node, LEFT] + 1 - goes_left)
            odds[row] += steps[node]
