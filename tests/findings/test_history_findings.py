"""With several rows an entity, real samples are left alone and each fault in the histories is named."""

import json

import numpy as np
import pandas as pd
import pytest
from patients import patients
from scipy import stats

import synthwidget as sw
from benchmarks.entities import calibration, faults
from synthwidget.stats.budget import FAMILY_WISE_ALPHA

pytestmark = pytest.mark.usefixtures("few_trees")


@pytest.fixture(scope="module")
def original():
    return patients(500, 0)


@pytest.mark.parametrize("name", faults.FAULTS)
def test_a_planted_fault_is_named_first(original, name):
    panel = faults.Panel(original, patients(500, 1), "patient_id", "day", "sex")
    table, kinds, column = faults.FAULTS[name](panel, np.random.default_rng(0))
    report = sw.compare(original, table)
    assert faults.named(report, kinds, column) and "history" in report.findings[0].kind + report.findings[-1].kind
    assert report.verdict.fidelity == "poor" or report.verdict.copying == "found"


def test_false_alarms_are_rare_on_real_panels():
    small = [each for each in calibration.real_panels(shared=False) if each[1].size < 12_000][:20]
    lines = calibration.false_alarms(small, 20, seed=1, given=True)
    assert lines["alarm"].sum() <= stats.binom.ppf(0.995, len(lines), FAMILY_WISE_ALPHA) < len(lines) / 4
    assert abs(lines["gap"].mean()) < 0.01


def test_counting_rows_would_raise_a_false_alarm(original):
    fresh = patients(500, 1)
    assert sw.compare(original, fresh, entity=False).differences
    report = sw.compare(original, fresh)
    assert (report.entity, report.findings, report.verdict.copying) == ("patient_id", [], "none found")


@pytest.mark.parametrize(
    "lose",
    [
        lambda t: t.drop(columns="patient_id"),
        lambda t: t.assign(patient_id=None),
        lambda t: t.assign(patient_id=range(len(t))),
        lambda t: t.assign(patient_id="same"),
    ],
    ids=["absent", "empty", "one row each", "one key"],
)
def test_a_table_without_usable_keys_has_lost_its_histories(lose):
    report = sw.compare(patients(100, 0), lose(patients(100, 1))).compute()
    assert report.verdict.fidelity == "poor" and "history lost" in [each.kind for each in report.findings[:2]]
    assert "failed" not in json.dumps(report.to_dict(), allow_nan=False)


def test_real_static_values_under_new_keys_are_copying(original):
    fresh = patients(500, 1)
    people = original.drop_duplicates("patient_id")[["sex", "born", "height"]][:25]
    given = people.set_axis(fresh["patient_id"].unique()[:25]).reindex(fresh["patient_id"]).reset_index(drop=True)
    first = sw.compare(original, given.combine_first(fresh)).findings[0]
    assert (first.kind, first.columns) == ("history static copied", ("sex", "born", "height"))
    assert first.evidence.share == 0.05


def test_a_wrong_column_is_not_told_again_for_its_histories(original):
    findings = sw.compare(original, patients(500, 1).assign(cost=lambda t: (t.cost * 2).round(2))).findings
    assert [(each.kind, each.columns) for each in findings] == [("distribution", ("cost",))]


def test_a_filter_may_name_the_histories_columns(original):
    report = sw.compare(original, patients(500, 1))
    subset = report.filter({"number of rows": (10, None), "ward": "A"})
    kept = original[(original.groupby("patient_id")["day"].transform("size") >= 10) & (original["ward"] == "A")]
    assert (subset.rows[0], subset.units[0], subset.histories.rows[0]) == (
        len(kept),
        *[kept["patient_id"].nunique()] * 2,
    )
    assert subset.to_dict()["histories"]["filters"] == [{"number of rows": {"min": 10, "max": None}, "ward": "A"}]


def test_rows_without_a_key_get_a_note_and_no_history(original):
    gaps = [each.assign(patient_id=each.patient_id.mask(each.index % 20 == 0)) for each in (original, patients(500, 1))]
    report = sw.compare(*gaps)
    assert report.histories.rows[0] == gaps[0]["patient_id"].nunique() and "is missing in" in " ".join(report.notes)
    assert not report.findings


def test_a_table_with_scrambled_histories_ranks_below_a_real_one(original):
    fresh = patients(500, 1)
    scrambled = fresh.assign(weight=np.random.default_rng(0).permutation(fresh["weight"]))
    table = sw.rank(original, {"scrambled": scrambled, "real": fresh}).table
    assert table["verdict"].to_dict() == {"real": "indistinguishable", "scrambled": "poor"}
    assert table.loc["scrambled", "history_auc"] > 0.8 > 0.6 > table.loc["real", "history_auc"]


def test_flat_tables_have_no_histories():
    rows = pd.DataFrame({"x": np.arange(200) % 37 * 0.5, "y": list("ab") * 100})
    report = sw.compare(rows, rows[::-1])
    assert report.entity is None and report.histories is None and report.to_dict()["histories"] is None


def test_a_cycle_that_runs_backwards_is_found_though_every_summary_is_right():
    def cycling(seed, direction):
        rows = patients(300, seed)
        turns = rows.groupby("patient_id").cumcount() * direction + rows["height"].mul(10).astype(int)
        return rows.assign(shift=np.array(["early", "late", "night"])[turns % 3])

    first = sw.compare(cycling(0, 1), cycling(1, -1)).findings[0]
    assert (first.kind, first.columns, first.serious) == ("history transitions", ("shift",), True)
    assert {first.evidence.example.contrast.original, first.evidence.example.contrast.synthetic} == {0, 1}


@pytest.mark.parametrize(("keys", "kind"), [(1, "history keyless rows"), (4, "history length")])
def test_copies_cannot_hide_under_a_few_keys(original, keys, kind):
    hidden = original.assign(patient_id=[f"Z{row % keys}" for row in range(len(original))])
    report = sw.compare(original, pd.concat([patients(500, 1), hidden]))
    assert report.verdict.copying == "found" and kind in [each.kind for each in report.findings]


def test_histories_that_lost_their_keys_are_found(original):
    fresh = patients(500, 1)
    keys = fresh["patient_id"]
    report = sw.compare(original, fresh.assign(patient_id=keys.where(keys.isin(keys.unique()[:250]))))
    assert report.verdict.fidelity == "poor" and "history keyless rows" in [each.kind for each in report.findings]


def test_a_few_copied_histories_are_found(original):
    longest = original["patient_id"].value_counts().index[:4]
    copies = original[original["patient_id"].isin(longest)].assign(
        patient_id=lambda t: "X" + t["patient_id"].astype(str)
    )
    report = sw.compare(original, pd.concat([patients(500, 1), copies]))
    assert [each.kind for each in report.findings][:1] == ["history copied"]


@pytest.mark.parametrize("days", [0, 3], ids=["same days", "moved in time"])
def test_a_table_that_repeats_its_own_histories_is_told_so_first(original, days):
    fresh = patients(125, 1)
    copies = [
        fresh.assign(patient_id=fresh["patient_id"].astype(str) + f"-{n}", day=fresh["day"] + n * days)
        for n in range(4)
    ]
    first = sw.compare(original, pd.concat(copies)).findings[0]
    assert (first.kind, first.serious, first.evidence.synthetic) == ("history repeated", True, 0.75)


def test_repeats_that_come_with_a_larger_table_are_no_finding():
    def tosses(entities, seed):
        values = np.random.default_rng(seed).choice(["heads", "tails"], (2, entities * 5))
        return pd.DataFrame({"id": np.arange(entities).repeat(5), "a": values[0], "b": values[1]})

    assert sw.compare(tosses(150, 0), tosses(3000, 1), entity="id").findings == []


def test_the_order_of_tied_rows_in_the_table_makes_no_difference(original):
    before, after = (each.assign(day=each["day"] // 200) for each in (original, patients(500, 1)))
    tables = after, after.sample(frac=1, random_state=0)
    plain, shuffled = (sw.compare(before, each, entity="patient_id", order="day") for each in tables)
    assert shuffled.findings == [] and shuffled.histories.fidelity.mean == pytest.approx(plain.histories.fidelity.mean)


@pytest.mark.parametrize(("real", "generated", "words"), [(0.1, 0.9, "fall too far"), (0.9, 0.1, "fall too little")])
def test_a_lowest_step_below_zero_is_told_as_a_fall(real, generated, words):
    def totals(falling, seed):
        random = np.random.default_rng(seed)
        steps = random.integers(5, 30, (400, 8))
        steps[random.random(400) < falling, -1] *= -1
        values = steps.cumsum(axis=1) + random.integers(2000, size=(400, 1))
        return pd.DataFrame({"id": np.arange(400).repeat(8), "total": values.ravel()})

    first = sw.compare(totals(real, 0), totals(generated, 1), entity="id", order=False).findings[0]
    assert words in first.message and "total (lowest step)" in first.message
