import json
import re

import cases
import numpy as np
import pandas as pd
import pytest

import synthwidget as sw
from synthwidget import demo
from synthwidget.ui.views import histories, stored
from synthwidget.ui.views.excerpt import excerpt

pytestmark = pytest.mark.usefixtures("few_trees")

OPTIONS = {"entity": "patient_id", "order": "day"}


@pytest.fixture(scope="module")
def report():
    return sw.compare(*demo.visits(), **OPTIONS)


def test_demo_has_its_two_faults(report):
    serious = {(each.kind, each.columns[0]) for each in report.findings if each.serious}
    # Scrambled weights no longer fall with the day.
    assert serious == {("history steps", "weight"), ("relation lost", "day"), ("history static change", "blood_group")}


def test_default_export_holds_no_key_and_no_history(tmp_path):
    marked = sw.compare(*cases.visits(), **OPTIONS)
    html = marked.to_html(tmp_path / "a.html", subsets={"Late": {"day": (400, None)}}).read_text(encoding="utf-8")
    text = cases.content_text(html)
    assert not [marker for marker in cases.MARKERS if marker in text] and not re.search(r"\b[PS]\d{5}\b", text)
    views = {name for subset in json.loads(text)["subsets"] for name in subset["payloads"]}
    assert "courses" in views and not {"examples", "history_rows"} & views
    payloads = stored.content(marked, {}, records=True)["subsets"][0]["payloads"]
    assert re.search(r"\bP\d{5}\b", json.dumps(payloads["history_rows"])) and payloads["examples"]


def test_traits_follow_the_entity(report):
    widget = sw.SynthWidget(report)
    widget.by, widget.where, widget.history = "entity", {"day": (500, None), "weight (mean)": (None, 80)}, "weight"
    assert widget.report.rows == report.filter(widget.where).units
    assert widget.get_state(["by", "history"]) == {"by": "entity", "history": "weight"}
    assert "600 and 600 entities, by patient_id" in widget._repr_mimebundle_()[0]["text/html"]


@pytest.mark.parametrize(
    ("trait", "value", "message"),
    [
        ("by", "patient", "'row' or 'entity'"),
        ("history", "wieght", "Did you mean 'weight'"),
        ("pair", ("weight", "weight (mean)"), "one of each"),
        ("where", {"weight (mena)": 1}, r"Did you mean 'weight \(mean\)'"),
    ],
)
def test_traits_refuse_bad_values(report, trait, value, message):
    with pytest.raises(sw.InputError, match=message):
        setattr(sw.SynthWidget(report), trait, value)


@pytest.mark.parametrize(("trait", "value"), [("by", "entity"), ("history", "age"), ("tab", "histories")])
def test_without_an_entity_there_is_nothing_to_switch_to(trait, value):
    with pytest.raises(sw.InputError, match=r"no entity|no tab"):
        setattr(sw.SynthWidget(*demo.tables(50), entity=False), trait, value)


def test_an_excerpt_has_the_same_counts_and_scores(report):
    part, names = report.filter({"sex": "Male"}), ["day", "weight"]
    cut = excerpt(part, names)
    assert cut.units == part.units
    assert cut.bivariate(*names).synthetic.equals(part.bivariate(*names).synthetic)
    assert np.allclose(cut.fidelity.matrix, part.fidelity.matrix.loc[names, names])


def odd(name):
    original, synthetic = demo.visits(40)
    both = (original, synthetic)
    if name == "no key":
        synthetic["patient_id"] = None
    elif name == "one row each":
        synthetic["patient_id"] = np.arange(len(synthetic)).astype(str)
    elif name == "three entities":
        return original.head(15), synthetic.head(15)
    for table in both:
        if name == "dates":
            table["day"] = pd.Timestamp("2020") + pd.to_timedelta(table["day"], "D")
            table["seen"] = table["day"] + pd.to_timedelta(table["pressure"], "min")
            table["wait"] = pd.to_timedelta(table["pressure"], "h")
        elif name == "gaps":
            table["day"] = table["day"].where(table.index % 3 > 0) / 7e6
            table["weight"] = table["weight"].where((table is original) & (table.index % 2 > 0))
            table["same"] = 7
    return both


@pytest.mark.parametrize("name", ["no key", "one row each", "three entities", "dates", "gaps"])
def test_odd_histories_are_drawn_or_explained(name):
    report = sw.compare(*odd(name), **OPTIONS)
    listed = histories.histories(report)
    assert {each["name"] for each in listed["columns"]} == set(report.schema.names)
    for j in range(len(report.schema.columns)):
        json.dumps([histories.course(report, j), histories.example(report, j)], allow_nan=False)
    assert histories.history_rows(report)["lines"]
