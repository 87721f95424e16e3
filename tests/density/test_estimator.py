"""The contract of a joint model, and that its users need nothing beyond it."""

import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import synthwidget as sw
from synthwidget.density.data.training import TrainingSet
from synthwidget.density.data.values import ValueSet
from synthwidget.density.defaults import scoring_model, synthesis_model
from synthwidget.density.estimator import JointModel, no_step


class Independent(JointModel):
    """A second estimator, which resamples each column on its own."""

    def __init__(self, columns=None):
        self.columns = columns

    def fit(self, training, random, step=no_step):
        self.columns = list(training.values)
        return self

    def sample(self, rows, random, step=no_step):
        return np.array([random.choice(column, rows) for column in self.columns])

    def score_samples(self, values):
        shares = [(own[:, None] == column).mean(axis=1) for own, column in zip(values, self.columns, strict=False)]
        return np.log(np.maximum(shares, 1e-9)).sum(axis=0)

    def condition(self, allowed, random, step=no_step):
        return Independent([c[allowed[j].contains(c)] if j in allowed else c for j, c in enumerate(self.columns)])

    def impute(self, values, random, step=no_step):
        return np.where(np.isnan(values), self.sample(values.shape[1], random)[: len(values)], values)

    def clone(self):
        return Independent()


def rng(seed=0):
    return np.random.default_rng(seed)


def labels(seed):
    """Two related columns of three labels, and an indicator."""
    random = rng(seed)
    first = random.choice(3, 600, p=[0.5, 0.3, 0.2])
    second = np.where(random.random(600) < 0.6, first, random.integers(3, size=600))
    values = np.array([first, second, random.random(600) < 0.2 + 0.3 * second], float)
    return TrainingSet.of(values, [None] * 3, indicators=1)


EVERY_ROW = np.array(list(product(range(3), range(3), range(2))), float).T


@pytest.fixture(scope="module", params=[synthesis_model, scoring_model, Independent])
def model(request):
    return request.param().fit(labels(0), rng())


def test_probabilities_sum_to_one(model):
    assert np.exp(model.score_samples(EVERY_ROW)).sum() == pytest.approx(1, abs=1e-5)


def test_leaving_out_an_indicator_marginalises_it(model):
    summed = np.exp(model.score_samples(EVERY_ROW)).reshape(9, 2).sum(axis=1)
    np.testing.assert_allclose(np.exp(model.score_samples(EVERY_ROW[:2, ::2])), summed, rtol=1e-5)


def test_draws_follow_the_scores(model):
    drawn = model.sample(20_000, rng())
    shares = (drawn[:, None, :] == EVERY_ROW[:, :, None]).all(axis=0).mean(axis=1)
    # In total variation. A forest's scores are shrunk towards independence, and its draws are not.
    assert np.abs(shares - np.exp(model.score_samples(EVERY_ROW))).sum() / 2 < 0.1


def test_unseen_values_score_low_but_finite(model):
    scores = model.score_samples(np.array([[-1, 0], [0, np.nan]]))
    assert np.isfinite(scores).all()
    assert scores.max() < model.score_samples(EVERY_ROW).min()


def test_the_generator_alone_decides_the_draws(model):
    first = model.sample(50, rng(1))
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).sample(50, rng(1)), first)
    assert (model.sample(50, rng(2)) != first).any()
    assert model.sample(0, rng()).shape == (3, 0)


def test_conditioning_agrees_with_rejection_sampling(model):
    chosen = np.array([0.0, 2.0])
    drawn = model.condition({1: ValueSet(chosen, chosen, missing=False)}, rng()).sample(5000, rng())
    assert drawn.shape == (3, 5000)
    assert set(drawn[1]) == {0, 2}
    free = model.sample(20_000, rng())
    kept = np.bincount(free[0, free[1] != 1].astype(int))
    np.testing.assert_allclose(np.bincount(drawn[0].astype(int)) / 5000, kept / kept.sum(), atol=0.03)


def test_imputing_fills_the_gaps_of_a_copy(model):
    gaps = rng().random((2, 600)) < 0.3
    holed = np.where(gaps, np.nan, labels(1).values[:2])
    filled = model.impute(holed, rng())
    np.testing.assert_array_equal(np.isnan(holed), gaps)
    np.testing.assert_array_equal(filled[~gaps], holed[~gaps])
    assert set(filled[gaps]) == {0, 1, 2}


def test_clones_and_alternatives_are_fitted_apart(model):
    before = model.score_samples(EVERY_ROW)
    for other in filter(None, [model.clone(), model.sharper(), *model.smoother()]):
        assert other.fit(labels(1), rng()) is other
        assert not np.allclose(other.score_samples(EVERY_ROW), before)
    np.testing.assert_array_equal(model.score_samples(EVERY_ROW), before)


def test_another_estimator_serves_the_synthesizer_and_the_report(monkeypatch):
    monkeypatch.setattr("synthwidget.synthesis.synthesizer.synthesis_model", Independent)
    monkeypatch.setattr("synthwidget.density.crossfit.scoring_model", Independent)
    side = rng().choice(["left", "right"], 400)
    table = pd.DataFrame({"hand": side, "foot": np.where(np.arange(400) % 10, side, side[::-1])})
    model = sw.Synthesizer().fit(table)
    rows = model.sample(400, where={"hand": "left"})
    assert set(rows["hand"]) == {"left"}
    # The chain would have kept the two columns alike.
    assert stats.binomtest(int((rows["foot"] == "left").sum()), 400, (side == "left").mean()).pvalue > 0.001
    assert set(model.impute(rows.assign(foot=None))["foot"]) == {"left", "right"}
    np.testing.assert_allclose(model.score_samples(rows), np.log(1 / 4), atol=0.3)
    np.testing.assert_allclose(sw.compare(table, rows).likelihood.original, np.log(4), atol=0.5)
