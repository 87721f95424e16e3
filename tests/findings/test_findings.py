"""Each planted fault is named once, and honest samples get no finding."""

import numpy as np
import pandas as pd
import pytest
from people import people
from scipy import stats

import synthwidget as sw

ROWS = 4000


@pytest.fixture(scope="module")
def original():
    return people(ROWS, 1)


def shuffled(cells, seed=0):
    return np.random.default_rng(seed).permutation(cells.to_numpy())


def upside_down(cells):
    return np.sort(cells.to_numpy())[::-1][cells.rank(method="first").astype(int) - 1]


FAULTS = {
    "group": (
        lambda t: t.assign(owner=t.owner ^ (t.job == "farmer")),
        "subgroup",
        "owner",
        {"job": "farmer"},
    ),
    "two conditions": (
        lambda t: t.assign(owner=t.owner ^ ((t.job == "nurse") & (t.region == "east"))),
        "subgroup",
        "owner",
        {"job": "nurse", "region": "east"},
    ),
    "group missing": (
        lambda t: t.assign(pay=t.pay.mask(t.job == "cook")),
        "subgroup",
        "pay",
        {"job": "cook"},
    ),
    "shift": (lambda t: t.assign(pay=t.pay * 1.2), "distribution", "pay", {}),
    "dropped": (lambda t: t[t.job != "pilot"], "never generated", "job", {}),
    "invented": (
        lambda t: t.assign(region=t.region.mask(t.index % 40 == 0, "centre")),
        "invented",
        "region",
        {},
    ),
    "missing": (lambda t: t.assign(hours=t.hours.mask(t.index % 33 == 0)), "missing rate", "hours", {}),
    "range": (lambda t: t.assign(age=t.age.mask(t.index % 100 == 0, -1)), "out of range", "age", {}),
    "unrounded": (
        lambda t: t.assign(age=t.age + np.random.default_rng(0).uniform(-0.49, 0.49, len(t))),
        "not rounded",
        "age",
        {},
    ),
    "spelling": (lambda t: t.assign(job=t.job.replace("cook", "Cook ")), "spelling", "job", {}),
    "lost": (lambda t: t.assign(pay=shuffled(t.pay)), "relation lost", "pay", {}),
    "flipped": (lambda t: t.assign(hours=upside_down(t.hours)), "relation flipped", "hours", {}),
    "made up": (
        lambda t: t.sort_values("age").assign(region=np.sort(t.region.to_numpy())),
        "relation invented",
        "region",
        {},
    ),
    "no column": (lambda t: t.drop(columns="sex"), "missing column", "sex", {}),
    "extra column": (lambda t: t.assign(note=1), "extra column", "note", {}),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_planted_fault_is_the_one_finding(original, name):
    plant, kind, column, where = FAULTS[name]
    (finding,) = sw.compare(original, plant(people(ROWS, 2))).differences
    assert (finding.kind, finding.where) == (kind, where)
    assert column in finding.columns and column in finding.message
    assert finding.test is None if kind.endswith("column") else finding.p_value < finding.alpha <= 0.006
    assert finding.serious == (finding.effect.value >= finding.effect.limit)


def test_a_finding_holds_its_test_and_numbers(original):
    synthetic = people(ROWS, 2).assign(hours=lambda t: t.hours.mask(t.index % 40 == 0))
    (finding,) = sw.compare(original, synthetic).differences
    reference = stats.chi2_contingency([[0, 4000], [100, 3900]], correction=False, lambda_="log-likelihood")
    assert finding.p_value == pytest.approx(reference.pvalue, rel=1e-6, abs=0)
    assert (finding.test, finding.alpha) == ("G-test of two proportions", 0.002 / 8)
    assert (finding.evidence.contrast.original, finding.evidence.contrast.synthetic) == (0, 0.025)
    assert (finding.effect.value, finding.effect.limit, finding.serious) == (0.025, 0.1, False)


def test_a_subgroup_finding_has_the_subgroups_own_numbers(original):
    synthetic = FAULTS["group"][0](people(ROWS, 2))
    report = sw.compare(original, synthetic)
    real, made = (table[table["job"] == "farmer"]["owner"] for table in (original, synthetic))
    assert report.findings[0].message == (
        f"Where job is farmer ({len(real)} rows), owner is True in {made.mean():.0%} of synthetic rows "
        f"and {real.mean():.0%} of original rows."
    )
    assert report.filter(report.findings[0].where).rows == (len(real), len(made))
    assert report.verdict.fidelity == "poor"


def test_a_fault_that_changes_no_count_in_its_subgroup_is_found(original):
    synthetic = people(ROWS, 2)
    nurses = synthetic["job"] == "nurse"
    synthetic.loc[nurses, "hours"] = upside_down(synthetic.loc[nurses, "hours"])
    finding = sw.compare(original, synthetic).differences[0]
    assert (finding.kind, finding.where, finding.columns[0]) == (
        "relation in subgroup",
        {"job": "nurse"},
        "hours",
    )


def test_separate_faults_are_all_named(original):
    synthetic = people(ROWS, 2)
    for name in ("group", "invented", "missing"):
        synthetic = FAULTS[name][0](synthetic)
    assert {each.kind for each in sw.compare(original, synthetic).findings} == {
        "subgroup",
        "invented",
        "missing rate",
    }


def test_a_small_real_difference_is_close(original):
    verdict = sw.compare(original, FAULTS["missing"][0](people(ROWS, 2))).verdict
    assert (verdict.fidelity, verdict.copying) == ("close", "none found")


def test_a_difference_finer_than_the_levels_is_still_found():
    real, made = (pd.DataFrame(np.random.default_rng(seed).random((2000, 2)), columns=["x", "y"]) for seed in (1, 2))
    report = sw.compare(real, made.assign(y=(np.floor(made["y"] * 100) + 0.5) / 100))
    assert [(finding.kind, finding.columns) for finding in report.findings] == [("detectable", ("y",))]


def test_a_copy_leads_with_the_copying(original):
    report = sw.compare(original, original)
    assert [finding.kind for finding in report.findings] == ["copied rows"]
    assert report.verdict.sentence.startswith("The synthetic table copies") and "flattered" in report.verdict.sentence


def test_a_few_absurd_values_are_found(original):
    synthetic = people(ROWS, 2)
    synthetic.loc[:3, "hours"] = 9999
    (finding,) = sw.compare(original, synthetic).differences
    assert (finding.kind, finding.serious) == ("out of range", True) and "4 of them" in finding.message


def test_a_broken_order_is_found():
    def shipped(seed, earliest):
        table = people(2000, seed)
        return table.assign(shipped=table["joined"] + pd.to_timedelta(table.index % 8 + earliest, unit="D"))

    report = sw.compare(shipped(1, 0), shipped(2, -2))
    assert report.findings[0].kind == "relation out of order"
    assert report.findings[0].message.startswith('500 synthetic rows (25%) break the rule "joined <= shipped"')
    assert report.utility.candidates.set_index("target").loc["shipped", "score"] > 0.95


def test_float_error_is_no_difference():
    def discounted(seed):
        return people(1000, seed).assign(discount=np.random.default_rng(seed).choice([0, 0.05, 0.1, 0.15], 1000))

    original, honest = discounted(1), discounted(2)
    for dusty in (1 - (1 - original["discount"]), original["discount"].astype("float32").astype(float)):
        assert sw.compare(original.assign(discount=dusty), honest).differences == []
        assert sw.compare(original, original.assign(discount=dusty)).similarity.exact_copies == 1000
