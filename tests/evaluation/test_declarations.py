"""What the metrics declare is what a Report does."""

import json

import numpy as np
import pytest
from people import people

import synthwidget as sw
from synthwidget.findings import Evidence, remedy, sentence
from synthwidget.metrics.registry import METRICS


@pytest.fixture(scope="module")
def report():
    return sw.compare(people(200, 1), people(200, 2))


@pytest.mark.parametrize("metric", METRICS, ids=lambda metric: metric.name)
def test_only_the_allow_list_is_written(report, metric):
    written = report.to_dict()
    if metric.shared is None:
        assert metric.name not in written
    else:
        allowed = {key for entry in metric.shared for key in ([entry] if isinstance(entry, str) else entry)}
        assert set(written[metric.name]) == allowed | {"reason", "note"}
        assert isinstance(getattr(report, metric.name), metric.result)


@pytest.mark.parametrize("metric", METRICS, ids=lambda metric: metric.name)
def test_a_result_with_only_a_reason_has_no_score_and_no_finding(metric):
    result = metric.result(reason="Too few rows.")
    assert all(np.isnan(score.value(result)) for score in metric.scores)
    assert not (metric.check and metric.check.findings(result))


@pytest.mark.parametrize(
    ("broken", "part"),
    [("fidelity.differences.find_differences", "fidelity"), ("disclosure.proximity.find_neighbours", "copying")],
)
def test_a_check_that_fails_never_clears_the_table(monkeypatch, broken, part):
    monkeypatch.setattr(f"synthwidget.metrics.{broken}", lambda *_: 1 / 0)
    verdict = json.loads(json.dumps(sw.compare(people(200, 1), people(200, 2)).to_dict()))["verdict"]
    assert verdict[part] == "not assessed" and "ZeroDivisionError" in verdict["reason"]


def test_every_kind_of_finding_has_a_sentence_and_a_remedy():
    def leaves(kind):
        return [each for child in kind.__subclasses__() for each in leaves(child)] or [kind]

    for words in (sentence, remedy):
        assert [kind for kind in leaves(Evidence) if words.dispatch(kind) is words.dispatch(object)] == []
