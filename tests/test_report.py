"""The Report and the Ranking as objects: laziness, immutability, repeatability and what they share."""

import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from people import people

import synthwidget as sw
from synthwidget.metrics.fidelity.distributions import histogram


@pytest.fixture(scope="module")
def report():
    return sw.compare(people(300, 1), people(400, 2))


def test_results_are_cached_and_cannot_be_changed(report):
    assert report.fidelity is report.fidelity
    matrix, counts = report.fidelity.matrix, report.univariate("sex")
    matrix.iloc[0, 0] = counts.iloc[0, 0] = -1
    assert report.fidelity.matrix.iloc[0, 0] > 0 and report.univariate("sex").iloc[0, 0] > 0
    with pytest.raises(AttributeError):
        report.fidelity.mean = 1
    with pytest.raises(ValueError, match="read-only"):
        report.similarity.synthetic[0] = 0


def test_another_process_gets_the_same_numbers_and_loads_only_what_it_needs(report, tmp_path):
    code = (
        "import json, sys, synthwidget as sw; from people import people;"
        "report = sw.compare(people(300, 1), people(400, 2)); report.fidelity, report.differences;"
        "assert not {'numba', 'sklearn'} & set(sys.modules);"
        "print(json.dumps(report.to_dict()));"
        "assert len(report.effects.table); report.to_html(sys.argv[1]);"
        "assert not {'bokeh', 'anywidget', 'dask', 'statsmodels', 'formulaic'} & set(sys.modules)"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", code, tmp_path / "report.html"],
        cwd=Path(__file__).parent,
        env=os.environ | {"PYTHONHASHSEED": "7"},
    )
    assert json.loads(printed) == json.loads(json.dumps(report.to_dict(), allow_nan=False))
    assert report.to_dict()["format"] == 1


def test_a_report_survives_pickling(report):
    assert pickle.loads(pickle.dumps(report.compute())).fidelity.mean == report.fidelity.mean


def test_one_failing_metric_costs_only_its_result(monkeypatch):
    def broken(*_):
        raise KeyError("a private value")

    monkeypatch.setattr("synthwidget.metrics.fidelity.clusters._fits", broken)
    report = sw.compare(people(100, 1), people(100, 2))
    assert np.isnan(report.clusters.homogeneity) and isinstance(report.clusters.failure, KeyError)
    written = report.to_dict()
    assert "KeyError" in written["clusters"]["reason"] and "private" not in json.dumps(written)
    assert written["fidelity"]["mean"] > 0.5


def test_nothing_private_is_written_even_when_the_synthetic_table_repeats_it():
    original = people(300, 1).assign(email=[f"person{i}@example.org" for i in range(300)])
    original.loc[0, ["job", "pay", "hours"]] = ["lighthouse keeper", 98765432.0, -7654321.0]
    synthetic = pd.concat([original, original.loc[[0] * 200]], ignore_index=True)
    synthetic.loc[400:, "job"] = "Lighthouse Keeper"
    report = sw.compare(original, synthetic)
    subsets = [
        report.filter({"job": ["lighthouse keeper", "clerk"]}),
        report.filter({"pay": (None, 98765432)}),
    ]
    for each in (report, *subsets):
        text = (json.dumps(each.to_dict()) + str(each) + repr(each)).lower().replace(",", "")
        assert not any(marker in text for marker in ("lighthouse", "98765432", "7654321", "example.org"))
    assert report.univariate("job").loc["lighthouse keeper"].tolist() == [1, 101]


def test_a_small_subset_is_computed_but_not_shared(report):
    subset = report.filter({"age": 30})
    assert 0 < subset.rows[0] < 20 and subset.fidelity.mean > 0
    assert "fidelity" not in subset.to_dict() and "fewer than 20" in subset.to_dict()["withheld"]
    assert str(subset) == subset.withheld


@pytest.fixture(scope="module")
def ranking():
    original, random = people(1500, 1), np.random.default_rng(0)
    tables = {
        "copy": original,
        "shuffled": people(1500, 4).apply(lambda cells: random.permutation(cells.to_numpy())),
        "small": people(300, 2),
        "large": people(4000, 3),
        "too few": people(3, 5),
    }
    return sw.rank(original, tables)


def test_copies_rank_last_and_honest_tables_tie_whatever_their_size(ranking):
    table = ranking.table
    assert table["rank"].to_dict() == {"small": 1, "large": 1, "shuffled": 3, "too few": 4, "copy": 5}
    assert table["tied"].tolist() == [True, True, False, False, False]
    assert table.loc["copy", "fidelity"] == 1 == table.loc["copy", "copied_share"]


def test_a_ranking_shares_levels_and_work_on_the_original(ranking):
    women = ranking.filter({"sex": "F"})
    assert women["small"].original is women["large"].original
    assert women["small"].rows == ranking["small"].filter({"sex": "F"}).rows
    assert women["small"].univariate("pay").index.equals(ranking["copy"].univariate("pay").index)
    written = json.loads(json.dumps(women.to_dict(), allow_nan=False))
    assert [line["name"] for line in written["table"]] == women.table.index.tolist()


def test_ranking_errors_name_the_mend(ranking):
    with pytest.raises(sw.InputError, match="Did you mean 'large'"):
        ranking["lrage"]
    with pytest.raises(sw.InputError, match="by name"):
        sw.rank(people(30, 1), [people(30, 2)])


def test_one_odd_table_does_not_clear_the_others():
    def scaled(rows, seed, factor):
        table = people(rows, seed)
        return table.assign(pay=table["pay"] * factor)

    tables = {
        "bad": scaled(1000, 3, 1.3),
        "lacks": people(1000, 1).drop(columns="pay"),
        "huge": scaled(20_000, 4, 100),
    }
    ranking = sw.rank(people(1000, 1), tables | {"good": people(1000, 2)})
    assert ranking.table["verdict"].to_dict() == {
        "good": "indistinguishable",
        "bad": "poor",
        "huge": "poor",
        "lacks": "poor",
    }
    assert ranking["bad"].findings[0].columns == ("pay",)
    assert ranking["lacks"].verdict.copying != "none found"
    assert [finding.kind for finding in ranking["lacks"].differences] == ["missing column"]


def test_no_curve_marks_an_extreme_value():
    ages = np.random.default_rng(1).normal(55, 8, (2, 200)).round()
    report = sw.compare(*(pd.DataFrame({"age": each}) for each in ages))
    counts, centres = histogram(report.original, 0), report.density("age").x
    assert counts.sum() == 200
    assert centres[counts > 0][[0, -1]].tolist() == np.sort(ages[0])[[4, -5]].tolist()


def test_a_table_that_copies_elsewhere_does_not_win_a_segment():
    original, fresh = people(800, 1), people(800, 2)
    copier = pd.concat([original[original["sex"] == "M"], fresh[fresh["sex"] == "F"]])
    women = sw.rank(original, {"copier": copier, "honest": people(800, 3)}).filter({"sex": "F"})
    assert women.table["copying"].to_dict() == {"honest": "none found", "copier": "found"}
