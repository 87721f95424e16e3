"""The model's statistical parts, each against scipy or a case worked by hand."""

import numpy as np
import pytest
from scipy import stats

from synthwidget.density.chain.balance import BalancedSampler
from synthwidget.density.data.grid import Grid
from synthwidget.density.data.marginal import describe
from synthwidget.density.data.training import TrainingSet
from synthwidget.density.trees.forest import fit_forest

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


def test_balanced_counts_are_right_and_vary_less_than_independent_ones():
    probs, nothing = np.tile([0.7, 0.3, 0], (1000, 1)), np.zeros((0, 1000), np.uint8)
    counts = []
    for seed in range(40):
        sampler = BalancedSampler(np.array([[0, 1, 2], [0, 0, 0]]), np.zeros(0, bool))
        counts.append(np.bincount(sampler.pick(probs, nothing, rng(seed)), minlength=3))
    np.testing.assert_allclose(np.mean(counts, axis=0), [700, 300, 0], atol=1)
    assert np.std(counts, axis=0)[0] < stats.binom(1000, 0.7).std() / 3
