import pytest

from synthwidget.metrics.disclosure.risk.disclosure import Disclosure
from synthwidget.synthesis import history_tuning, tuning

MEASURE, JUDGE = tuning._disclosure, tuning._judged


@pytest.fixture(scope="module", autouse=True)
def _no_twin():
    """Judging trials takes most of a small fit's time, so only the tests that ask for `measured` do it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tuning, "_disclosure", lambda *_: Disclosure(reason="Not measured in this test."))
        patch.setattr(tuning, "_judged", lambda *_: tuning.Judgement())
        patch.setattr(history_tuning, "is_judged", lambda _: False)
        yield


@pytest.fixture
def measured(monkeypatch):
    monkeypatch.setattr(tuning, "_disclosure", MEASURE)
    monkeypatch.setattr(tuning, "_judged", JUDGE)
