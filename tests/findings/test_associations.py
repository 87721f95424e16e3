"""A clear association that is gone, reversed or new is serious, with no option."""

import numpy as np
import pandas as pd
import pytest
from patients import patients
from trials import trial

import synthwidget as sw
from synthwidget.findings.detect.associations import associations_of
from synthwidget.metrics.fidelity.differences import Differences


@pytest.mark.parametrize(
    ("before", "after", "kind"), [(0.3, 0, "lost"), (0.25, -0.25, "flipped"), (0, 0.3, "invented")]
)
def test_a_weak_association_is_serious_and_told_once(before, after, kind):
    report = sw.compare(trial(6000, 1, before), trial(6000, 2, after))
    (finding,) = report.findings
    assert {*finding.columns, *finding.where} >= {"treat", "score"} and f" is {kind}" in finding.message
    assert report.verdict.fidelity == "poor" and "An analysis would" in finding.fix


def pair(seed, related, shape):
    random, rows = np.random.default_rng(seed), 20_000
    x, label = random.normal(size=rows), random.choice(list("abcd"), rows, p=[0.5, 0.3, 0.19, 0.01])
    effect = {"rare label": 0.7 * (label == "d"), "bend": 0.1 * (x**2 - 1), "negligible": 0.03 * x}[shape]
    return pd.DataFrame({"x": x, "label": label, "y": related * effect + random.normal(size=rows)})


@pytest.mark.parametrize(("shape", "column"), [("rare label", "label"), ("bend", "x")])
def test_its_shape_and_its_share_of_the_rows_do_not_matter(shape, column):
    (finding,) = sw.compare(pair(1, True, shape), pair(2, False, shape)).differences
    assert finding.serious and {*finding.columns, *finding.where} == {column, "y"}


def test_a_negligible_or_merely_weaker_association_is_not_serious():
    faint = sw.compare(*(pd.concat([pair(seed + k, not seed, "negligible") for k in range(5)]) for seed in (0, 9)))
    weaker = sw.compare(trial(20_000, 1, 0.5), trial(20_000, 2, 0.3))
    assert faint.differences and weaker.differences
    assert not any(each.serious for each in (*faint.differences, *weaker.differences))


def test_entities_are_the_units():
    """Static columns have chance correlations that would be clear if rows were independent."""
    for seed in range(0, 24, 2):
        report = sw.compare(patients(80, seed, 25), patients(80, seed + 1, 25), entity="patient_id")
        assert not associations_of(report.synthetic, report.original).faults()


def test_a_clean_verdict_gives_the_faults_that_are_found_four_times_in_five():
    def table(seed, correlation=0.0, shift=0.0):
        values = np.random.default_rng(seed).normal(size=(3, 600))
        values[1] = correlation * values[0] + np.sqrt(1 - correlation**2) * values[1] + shift
        return pd.DataFrame(values.T, columns=list("abc"))

    report = sw.compare(table(0), table(1))
    least = report.result(Differences).sensitivity
    assert f"a correlation under {least.correlation:.2g} could pass" in " ".join(report.verdict.caveats)
    lost = [sw.compare(table(seed, least.correlation * 1.05), table(99 - seed)).differences for seed in range(25)]
    shifted = [sw.compare(table(seed), table(99 - seed, shift=least.shift)).differences for seed in range(25)]
    assert 15 <= sum(map(bool, lost)) <= 24 and 15 <= sum(map(bool, shifted)) <= 24
