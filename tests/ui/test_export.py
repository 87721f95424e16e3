import json
import re

import cases
import numpy as np
import pandas as pd
import pytest

import synthwidget as sw
from synthwidget import demo

pytestmark = pytest.mark.usefixtures("few_trees")


def exported(subject, path, **options):
    """All of a file's text, decompressed, and its payloads."""
    html = subject.to_html(path / "report.html", **options).read_text(encoding="utf-8")
    content = cases.content_text(html)
    return html + content, json.loads(content)


@pytest.fixture(scope="module")
def marked():
    return sw.compare(*cases.marked())


def test_markers_leave_only_with_records(marked, tmp_path):
    subsets = {
        "With the rare label": {"region": ["North", cases.MARKERS[0]]},
        "Up to the extreme": {"income": (None, int(cases.MARKERS[2]))},
    }
    text, content = exported(marked, tmp_path, subsets=subsets)
    assert not [marker for marker in cases.MARKERS if marker in text]
    assert not re.search(r'"[CS]\d{6}"', text)
    assert all("heatmap" in subset["payloads"] for subset in content["subsets"][:3])
    text, _ = exported(marked, tmp_path, records=True)
    assert cases.MARKERS[0] in text and cases.MARKERS[1] in text


def test_markers_stay_out_of_a_filtered_report_and_a_ranking(marked, tmp_path):
    original, synthetic = cases.marked()
    for subject in (
        marked.filter({"region": ["North", cases.MARKERS[0]]}),
        sw.rank(original, {"one": synthetic}),
    ):
        text, _ = exported(subject, tmp_path)
        assert not [marker for marker in cases.MARKERS if marker in text]


def test_small_subset_is_withheld_with_a_warning(marked, tmp_path):
    with pytest.warns(UserWarning, match="'Few' is left out.*fewer than 20"):
        text, content = exported(marked, tmp_path, subsets={"Few": {"income": (123_456, None)}})
    assert content["subsets"][1]["payloads"] == {}
    assert "123456" not in cases.content_text(text)


def test_small_filtered_report_holds_nothing(marked, tmp_path):
    with pytest.warns(UserWarning, match="fewer than 20"):
        _, content = exported(marked.filter({"age": 19}), tmp_path)
    assert [subset["payloads"] for subset in content["subsets"]] == [{}]


def test_numbers_are_the_reports(marked, tmp_path):
    payloads = exported(marked, tmp_path)[1]["subsets"][0]["payloads"]
    scores = {score["name"]: score["value"] for payload in payloads.values() for score in payload.get("scores", [])}
    assert scores["Fidelity"] == pytest.approx(marked.fidelity.mean, abs=1e-6)
    assert scores["Detection AUC"] == pytest.approx(marked.detection.auc, abs=1e-6)
    assert scores["Similarity"] == pytest.approx(marked.similarity.s_max, abs=1e-6)
    assert len(payloads["pairs"]) == 55
    for grids in payloads["pairs"].values():
        assert grids["synthetic"] == marked.bivariate(*grids["columns"]).synthetic.to_numpy().tolist()


def test_same_input_gives_the_same_file(tmp_path):
    first, second = (exported(sw.compare(*demo.tables(100)), tmp_path)[0] for _ in range(2))
    assert first == second


def test_one_failing_view_costs_one_tab(marked, tmp_path, monkeypatch):
    def fail(*_):
        raise KeyError(cases.MARKERS[0])

    monkeypatch.setattr("synthwidget.ui.views.clusters._density", fail)
    text, content = exported(marked, tmp_path)
    payloads = content["subsets"][0]["payloads"]
    assert [name for name, payload in payloads.items() if payload.get("reason")] == ["clusters"]
    assert cases.MARKERS[0] not in text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"subsets": {"job": "Student"}}, "gives each filter a name"),
        ({"subsets": {"Young": {"aeg": 20}}}, "'Young'.*Did you mean 'age'"),
        ({"records": "no"}, "True or False"),
    ],
)
def test_bad_options_leave_an_earlier_file(marked, tmp_path, options, message):
    (tmp_path / "report.html").write_text("earlier")
    with pytest.raises(sw.InputError, match=message):
        exported(marked, tmp_path, **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    "column",
    [
        [1.5],
        ["a", "b"],
        [7] * 30,
        np.linspace(0, 1e-9, 60),
        [*np.linspace(0, 1, 59), 1e15],
        pd.date_range("2020", periods=60, freq="ms"),
    ],
    ids=["one row", "two rows", "constant", "tiny", "outlier", "milliseconds"],
)
def test_no_view_fails_on_odd_tables(column, tmp_path):
    table = pd.DataFrame({0: column})
    text, _ = exported(sw.compare(table, table), tmp_path, records=True)
    assert "failed with" not in cases.content_text(text)


def test_adult_holds_every_pair_in_a_small_file(real, tmp_path):
    _, content = exported(sw.compare(real("adult/original"), real("adult/synthetic_ctgan")), tmp_path)
    assert len(content["subsets"][0]["payloads"]["pairs"]) == 105
    assert (tmp_path / "report.html").stat().st_size < 1_500_000
