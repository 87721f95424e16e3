"""The chain of conditionals on numbers, against distributions and rules that are known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from synthwidget.density.chain.model import SequentialModel
from synthwidget.density.chain.settings import DEFAULT
from synthwidget.density.data.grid import Grid
from synthwidget.density.data.training import TrainingSet
from synthwidget.density.data.values import ValueSet
from synthwidget.rules import Field, Order, Sample, discover
from synthwidget.stats.units import Units

# Standard deviations of 100 on whole numbers, with a correlation of 0.8.
NORMAL = stats.multivariate_normal([0, 0], 1e4 * np.array([[1, 0.8], [0.8, 1]]))


def rng(seed=0):
    return np.random.default_rng(seed)


def fitted(values, grids, order=None):
    values = np.array(values, float)
    fields = [Field(str(j), "numeric" if grid else "categorical") for j, grid in enumerate(grids)]
    rules = discover(Sample(values, fields, Units.of_rows(np.arange(values.shape[1])))) if len(grids) > 2 else []
    training = replace(TrainingSet.of(values, grids), rules=tuple(rule for rule in rules if rule.scope == "row"))
    return SequentialModel(DEFAULT, order).fit(training, rng())


def between(low, high):
    return ValueSet(np.array([low], float), np.array([high], float), missing=False)


@pytest.fixture(scope="module")
def normal():
    return fitted(NORMAL.rvs(3000, random_state=0).T.round(), [Grid(), Grid()])


def test_a_number_with_a_spike_heaping_and_gaps_sums_to_one():
    random = rng()
    amounts, kind = random.integers(1, 3000, 800), random.integers(4, size=800)
    model = fitted([np.choose(kind, [0, amounts.round(-2), amounts, np.nan])], [Grid()])
    every = np.append(np.arange(-20_000.0, 20_000), np.nan)
    probabilities = np.exp(model.score_samples(every[None]))
    assert probabilities.sum() == pytest.approx(1, abs=1e-3)
    assert probabilities[every == 0] == pytest.approx(0.25, abs=0.04)
    assert probabilities[every % 100 == 0].sum() == pytest.approx(0.5, abs=0.04)


def test_draws_match_scores():
    first = rng().integers(3, size=2000)
    model = fitted([first, np.where(rng(1).random(2000) < 0.6, first, rng(2).integers(3, size=2000))], [None, None])
    every, counts = np.unique(model.sample(20_000, rng()), axis=1, return_counts=True)
    np.testing.assert_allclose(counts / 20_000, np.exp(model.score_samples(every)), atol=0.01)


def test_scores_are_near_the_true_log_density(normal):
    fresh = NORMAL.rvs(4000, random_state=1).round()
    divergence = np.mean(NORMAL.logpdf(fresh) - normal.score_samples(fresh.T))
    # Ignoring the correlation would cost 0.51.
    assert 0 < divergence < 0.1


@pytest.mark.parametrize("given", [0, 1])
def test_a_conditional_of_a_normal_is_recovered(normal, given):
    drawn = normal.condition({given: between(100, 100)}, rng()).sample(2000, rng())
    assert (drawn[given] == 100).all()
    assert stats.kstest(drawn[1 - given], stats.norm(80, 60).cdf).statistic < 0.08


def test_a_range_gives_the_truncated_normal(normal):
    drawn = normal.condition({1: between(50, 200)}, rng()).sample(2000, rng())
    assert stats.kstest(drawn[1], stats.truncnorm(0.5, 2, scale=100).cdf).statistic < 0.05


@pytest.mark.parametrize("order", [[0, 1, 2, 3], [3, 2, 1, 0]])
def test_rules_are_kept_whichever_column_comes_first(order):
    town, times = rng().integers(100, size=900), np.sort(rng(1).integers(1000, size=(2, 900)), axis=0)
    drawn = fitted([town, town % 9, *times], [None, None, Grid(), Grid()], order).sample(3000, rng())
    assert (drawn[0] % 9 == drawn[1]).all()
    assert Order(2, 3).holds(drawn)


def test_a_total_is_drawn_after_its_terms_and_equals_their_sum():
    terms = rng().integers(1000, size=(2, 600))
    model = fitted([terms.sum(axis=0), *terms], [Grid()] * 3)
    total, first, second = model.sample(1000, rng())
    assert model.order[-1] == 0
    assert (total == first + second).mean() > 0.99


def test_each_column_is_one_step_of_progress():
    steps, training = [], TrainingSet.of(rng().integers(3, size=(4, 50)).astype(float), [None] * 4)
    model = SequentialModel(DEFAULT).fit(training, rng(), lambda: steps.append("fit"))
    model.sample(5, rng(), lambda: steps.append("sample"))
    assert steps == ["fit"] * 4 + ["sample"] * 4


def test_weak_effects_keep_their_size_whichever_column_comes_first():
    age = rng().normal(size=1500)
    treated = rng(1).random(1500) < stats.logistic.cdf(age - 1)
    values = np.array(
        [(10 * age).round(), treated, (10 * (0.4 * treated - 0.3 * age + rng(2).normal(size=1500))).round()]
    )

    def effects(values):
        return np.linalg.lstsq(np.vstack([values[:2], np.ones(values.shape[1])]).T, values[2])[0][:2]

    for order in ([0, 1, 2], [2, 0, 1]):
        drawn = fitted(values, [Grid(), None, Grid()], order).sample(10_000, rng())
        np.testing.assert_allclose(effects(drawn), effects(values), rtol=0.08)


@pytest.mark.parametrize("seed", range(3))
def test_a_long_tail_keeps_its_mean(seed):
    amounts = (100 * rng(seed).pareto(1.3, 1000)).round()
    assert fitted([amounts], [Grid()]).sample(20_000, rng()).mean() == pytest.approx(amounts.mean(), rel=0.07)


def test_a_number_stays_near_the_centre_of_its_label_among_hundreds():
    centres, town = rng().integers(10**6, size=500), rng(1).integers(500, size=2500)
    place, drawn_town = fitted([centres[town] + rng(2).normal(0, 30, 2500).round(), town], [Grid(), None]).sample(
        2000, rng()
    )
    assert (np.abs(place - centres[drawn_town.astype(int)]) < 200).mean() > 0.99
    assert len(set(drawn_town)) > 400


def test_labels_beyond_the_codes_keep_their_effect():
    rates, shop = rng().choice([0.1, 0.9], 150), rng(1).integers(150, size=2000)
    shop, sold = fitted([shop, rng(2).random(2000) < rates[shop]], [None, None]).sample(3000, rng())
    assert sold[rates[shop.astype(int)] > 0.5].mean() == pytest.approx(0.9, abs=0.04)
