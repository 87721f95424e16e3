"""The Synthesizer measures its own risk, and takes the most faithful fit that is safe."""

import pickle

import numpy as np
import pandas as pd
import pytest

import synthwidget as sw
from synthwidget.density.estimator import JointModel, no_step
from synthwidget.errors import DisclosureWarning

pytestmark = pytest.mark.usefixtures("measured")
TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(450, 3)).round(5), columns=list("abc"))


class Leaky(JointModel):
    """Draws a share of its cells from the real column, which copies no row but tells who was there."""

    def __init__(self, share, *smoother_shares):
        self.share, self.smoother_shares = share, smoother_shares

    def fit(self, training, random, step=no_step):
        self.values = training.values
        return self

    def sample(self, rows, random, step=no_step):
        real = np.array([random.choice(column, rows) for column in self.values])
        return np.where(random.random(real.shape) < self.share, real, random.normal(size=real.shape).round(5))

    def clone(self):
        return Leaky(self.share)

    def smoother(self):
        return [Leaky(share) for share in self.smoother_shares]

    score_samples = condition = impute = None


def fitted(monkeypatch, *shares):
    monkeypatch.setattr("synthwidget.synthesis.synthesizer.synthesis_model", lambda: Leaky(*shares))
    return sw.Synthesizer().fit(TABLE)


def real_share(model):
    return model.sample(2000)["a"].isin(TABLE["a"]).mean()


def test_a_safe_fit_reports_its_risk_on_rows_set_aside():
    model = pickle.loads(pickle.dumps(sw.Synthesizer().fit(TABLE)))
    low, high = model.disclosure.membership.auc_interval
    assert low < 0.55 and high > 0.5
    assert (model.disclosure.found, model.disclosure.people, model.notes) == (False, (300, 150), [])


def test_a_fit_that_gives_members_away_yields_to_a_smoother_one(monkeypatch):
    model = fitted(monkeypatch, 1, 0, 1)
    assert not model.disclosure.found
    assert real_share(model) < 0.05
    assert "smoothed" in model.notes[0]


def test_where_none_is_safe_the_safest_is_taken_with_a_warning(monkeypatch):
    with pytest.warns(DisclosureWarning, match=r"membership AUC 0\.\d{3}") as caught:
        model = fitted(monkeypatch, 1, 0.5)
    assert model.disclosure.found
    assert real_share(model) == pytest.approx(0.5, abs=0.05)
    assert model.notes[0] == str(caught[0].message)


@pytest.mark.parametrize("sharper_share", [0, 1])
def test_a_poor_fit_yields_to_a_sharper_one_only_if_that_is_safe(monkeypatch, sharper_share):
    class Shifted(Leaky):
        def sample(self, rows, random, step=no_step):
            return super().sample(rows, random) + 1

        def sharper(self):
            return Leaky(sharper_share)

    monkeypatch.setattr("synthwidget.synthesis.synthesizer.synthesis_model", lambda: Shifted(0))
    model = sw.Synthesizer().fit(TABLE)
    assert model.sample(500)["a"].mean() == pytest.approx(sharper_share, abs=0.2)
    assert ["fidelity was poor" in note for note in model.notes] == [True] * sharper_share


def test_too_few_rows_leave_the_risk_unmeasured():
    assert "60 rows" in sw.Synthesizer().fit(TABLE[:40]).disclosure.reason
