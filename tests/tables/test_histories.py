"""The table with one row an entity, against pandas."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from patients import patients

import synthwidget as sw


def frame_of(report):
    table = report.histories.original
    return table.sample().frame(table.schema).set_index("patient_id").sort_index()


def test_summaries_match_pandas_whatever_the_rows_order():
    real = patients(300, 0)
    real.loc[real.index % 9 == 0, "weight"] = np.nan
    found = frame_of(
        sw.compare(real.sample(frac=1, random_state=0), patients(300, 1), entity="patient_id", order="day")
    )
    by, present = real.groupby("patient_id"), real.dropna(subset="weight").groupby("patient_id")["weight"]
    expected = {
        "number of rows": by.size(),
        "height": by["height"].first(),
        "weight (first)": by["weight"].first(),
        "weight (last)": by["weight"].last(),
        "weight (mean)": by["weight"].mean(),
        "weight (spread)": by["weight"].std(),
        "weight (typical step)": present.agg(lambda each: each.diff().abs().mean()),
        "weight (lowest step)": present.agg(lambda each: each.diff().min()),
        "weight (share missing)": by["weight"].agg(lambda each: each.isna().mean()),
        "day (typical gap)": by["day"].agg(lambda each: each.diff().mean()),
        "day (longest gap)": by["day"].agg(lambda each: each.diff().max()),
        "ward (distinct values)": by["ward"].nunique(),
        "ward (share of changes)": by["ward"].apply(lambda each: (each != each.shift())[1:].mean()).astype(float),
    }
    for name, values in expected.items():
        # Summaries are rounded to a thousandth of their column's standard deviation, or so.
        np.testing.assert_allclose(found[name], values.reindex(found.index), atol=0.051 if "day" in name else 0.0051)
    assert found["ward (last)"].tolist() == by["ward"].last().tolist()
    assert "height (mean)" not in found and "sex (first)" not in found


def test_entities_may_span_dask_partitions():
    real, fresh = (patients(150, seed).sample(frac=1, random_state=0, ignore_index=True) for seed in (0, 1))
    fresh["patient_id"] = np.random.default_rng(0).permutation(fresh["patient_id"])
    eager = sw.compare(real, fresh)
    lazy = sw.compare(*(dd.from_pandas(each, npartitions=3) for each in (real, fresh)))
    assert (lazy.entity, lazy.order, lazy.units) == ("patient_id", "day", (150, 150))
    pd.testing.assert_frame_equal(frame_of(lazy), frame_of(eager))
    for first, second in [(lazy, eager), (lazy.filter({"ward": "A"}), eager.filter({"ward": "A"}))]:
        assert [each.message for each in first.findings] == [each.message for each in second.findings] != []
        assert first.fidelity.expected == pytest.approx(second.fidelity.expected)


@pytest.mark.parametrize("partitions", [0, 3])
@pytest.mark.usefixtures("few_trees")
def test_what_one_entity_carries_is_not_shared_however_many_rows_it_has(partitions):
    real = patients(100, 0)
    one = pd.concat([real.iloc[:1]] * 60).assign(patient_id="Pffffffff", ward="Quarantine", height=231.7, day=range(60))
    real = pd.concat([real, one]).sample(frac=1, random_state=0, ignore_index=True)
    tables = [dd.from_pandas(each, npartitions=partitions) if partitions else each for each in (real, patients(100, 1))]
    report = sw.compare(*tables, entity="patient_id")
    written = str(report.to_dict()) + str(report.filter({"height": (150, 231.7)}).to_dict())
    assert "Quarantine" not in written and "231.7" not in written and "Pffffffff" not in written
    assert "20 original entities" in report.filter({"ward": "Quarantine"}).withheld
    assert not report.findings


def test_a_large_table_is_sampled_by_whole_entities(monkeypatch):
    monkeypatch.setattr("synthwidget.tables.entities.sample._CELLS", 14_000)
    real = patients(1000, 0)
    report = sw.compare(real, patients(1000, 1), entity="patient_id")
    found = frame_of(report)
    assert 256 <= len(found) < 500 and "drawn at random" in " ".join(report.histories.notes)
    assert found["number of rows"].tolist() == real.groupby("patient_id").size()[found.index].tolist()
    assert report.units == (1000, 1000) and not report.findings
