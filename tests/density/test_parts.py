"""The model's statistical parts, each against scipy or a case worked by hand."""

from itertools import product

import numpy as np
import pytest
from scipy import special, stats
from sklearn.linear_model import LogisticRegression

from synthwidget.density.chain.balance import BalancedSampler
from synthwidget.density.chain.smoothing import blocks
from synthwidget.density.data.grid import Grid
from synthwidget.density.data.marginal import describe
from synthwidget.density.data.training import TrainingSet
from synthwidget.density.trees.boosting import fit_boosted
from synthwidget.density.trees.forest import fit_forest
from synthwidget.density.trees.linear import logistic
from synthwidget.density.trees.zeros import find_zeros

RATES = np.array([0.1, 0.8, 0.1, 0.5])


def rng(seed=0):
    return np.random.default_rng(seed)


def trials():
    """A predictor of four labels that sets the rate of an outcome, and one that is noise."""
    codes = rng().integers(1, 5, (2, 4000)).astype(np.uint8)
    return codes, np.ones(2, bool), (rng(1).random(4000) < RATES[codes[0] - 1]).astype(np.int32)


def test_association_is_chi_square_less_its_degrees_of_freedom():
    codes, _, outcome = trials()
    expected = stats.chi2_contingency(stats.contingency.crosstab(codes[0], outcome).count)
    association = TrainingSet.of(np.array([codes[0], outcome], float), [None, None]).association
    assert association[0, 1] == association[1, 0] == pytest.approx(expected.statistic - expected.dof)


def test_a_marginal_finds_its_spike_and_sample_uniques():
    marginal = describe(np.array([*np.repeat(np.arange(20), 6), *[7] * 50, 25, 30, np.nan]), Grid())
    assert marginal.spikes.tolist() == [7]
    assert marginal.sample_uniques.tolist() == [25, 30]
    assert (marginal.low, marginal.high) == (0, 29)


def test_a_forest_recovers_known_rates():
    codes, unordered, outcome = trials()
    forest, score = fit_forest(codes, unordered, outcome, np.array([[0, 1], [0, 0]], np.int32), 24, rng())
    np.testing.assert_allclose(forest.predict(codes)[:, 1], RATES[codes[0] - 1], atol=0.04)
    assert score == pytest.approx(-stats.bernoulli(RATES).entropy().mean(), abs=0.03)


def test_boosting_recovers_known_rates_and_finds_nothing_in_noise():
    codes, unordered, outcome = trials()
    odds, again = np.zeros((2, 4000))
    fit_boosted(codes, unordered, outcome > 0, odds, 2, rng()).add_to(again, codes, np.arange(4000))
    np.testing.assert_allclose(again, odds, atol=1e-6)
    assert np.abs(special.expit(odds) - RATES[codes[0] - 1]).mean() < 0.02
    even = np.full(4000, special.logit(outcome.mean()))
    assert fit_boosted(codes[1:], unordered[1:], outcome > 0, even, 4, rng()) is None


def test_logistic_regression_agrees_with_scikit_learn():
    design = np.vstack([np.ones(500), rng().normal(size=(2, 500))]).astype(np.float32)
    outcome = rng(1).random(500) < special.expit([-1, 2, 0.3] @ design)
    reference = LogisticRegression(C=4, tol=1e-8).fit(design[1:].T, outcome)
    weights = logistic(design, outcome, np.zeros(500), np.zeros(3))
    np.testing.assert_allclose(weights, [*reference.intercept_, *reference.coef_[0]], atol=0.01)


def test_a_zero_is_found_only_where_chance_cannot_explain_it():
    codes, unordered, outcome = trials()
    assert not find_zeros(codes, unordered, outcome > 0, 10.0)[0]
    (zero,), left = find_zeros(codes, unordered, (outcome > 0) & (codes[1] != 3), 10.0)
    assert (zero.predictor, np.flatnonzero(zero.codes).tolist(), zero.outcome) == (1, [3], False)
    np.testing.assert_array_equal(left, np.flatnonzero(codes[1] != 3))


@pytest.mark.parametrize("seed", range(5))
def test_blocks_are_the_best_of_all_partitions(seed):
    counts, widths = rng(seed).integers(1, 40, 7), rng(seed + 9).uniform(1, 3, 7)

    def score(block):
        rows, width = np.bincount(block, counts), np.bincount(block, widths)
        return rows @ np.log(rows / width) - 2 * len(rows)

    best = max((np.cumsum([0, *cuts]) for cuts in product((0, 1), repeat=6)), key=score)
    np.testing.assert_array_equal(blocks(counts, widths, 2), best)


def test_balanced_counts_are_right_and_vary_less_than_independent_ones():
    probs, nothing = np.tile([0.7, 0.3, 0], (1000, 1)), np.zeros((0, 1000), np.uint8)
    counts = []
    for seed in range(40):
        sampler = BalancedSampler(np.array([[0, 1, 2], [0, 0, 0]]), np.zeros(0, bool))
        counts.append(np.bincount(sampler.pick(probs, nothing, rng(seed)), minlength=3))
    np.testing.assert_allclose(np.mean(counts, axis=0), [700, 300, 0], atol=1)
    assert np.std(counts, axis=0)[0] < stats.binom(1000, 0.7).std() / 3
