import datetime
import json
from importlib.metadata import version

import dask.dataframe as dd
import pytest
from people import people

import synthwidget as sw
from synthwidget.evaluation import about
from synthwidget.ui.record import about_dict, record_html

pytestmark = pytest.mark.usefixtures("few_trees")


def test_a_comparison_names_its_tables_and_options(tmp_path):
    original, path = people(200, 0), tmp_path / "a<b>.csv"
    people(150, 1).assign(extra=1).to_csv(path, index=False)
    report = sw.compare(original, path, target="age", entity=False, kinds={}, seed=3)
    written, width = report.filter({"sex": "F"}).to_dict()["about"], original.shape[1]
    assert [tuple(each.values()) for each in written["tables"]] == [
        ("original", None, None, 200, width, sw.content_hash(original)),
        ("synthetic", None, "a<b>.csv", 150, width + 1, sw.content_hash(path)),
    ]
    assert (written["version"], written["seed"]) == (version("synthwidget"), 3)
    given = {name: value for name, value in written["options"].items() if value is not None}
    assert given == {"target": "age", "entity": False}
    days = [datetime.datetime.now(datetime.UTC).date()]
    html = record_html(report)
    days.append(datetime.datetime.now(datetime.UTC).date())
    assert "a&lt;b&gt;.csv" in html and "entity=False" in html and any(str(day) in html for day in days)
    assert tmp_path.name not in html + json.dumps(written)


def test_a_ranking_names_every_table():
    tables = [people(100, seed) for seed in range(4)]
    ranking = sw.rank(tables[0], {"a": tables[1], "b": dd.from_pandas(tables[2], 3)}, holdout=tables[3])
    listed = about_dict(ranking)["tables"]
    assert [each["name"] or each["role"] for each in listed] == ["original", "a", "b", "holdout"]
    assert [each["sha256"] for each in listed] == list(map(sw.content_hash, tables))
    assert about_dict(ranking["b"])["tables"] == [listed[0], *listed[2:]]


@pytest.mark.parametrize("form", [lambda frame: frame, lambda frame: dd.from_pandas(frame, 2)])
def test_later_changes_are_not_on_record(form):
    frame, kinds = people(100, 0), {"age": "numeric"}
    given = form(frame)
    report = sw.compare(given, people(100, 1), kinds=kinds)
    frame.loc[0, "age"] += 1
    given["hours"] = 0
    kinds.clear()
    written = about_dict(report)
    assert written["tables"][0]["sha256"] == sw.content_hash(people(100, 0))
    assert written["options"]["kinds"] == {"age": "numeric"}


def test_each_table_is_hashed_once_and_only_when_asked(monkeypatch):
    calls = []
    monkeypatch.setattr(about, "digest", lambda *_: calls.append(1) or "hash")
    ranking = sw.rank(people(100, 0), {"a": people(100, 1), "b": people(100, 2)})
    assert str(ranking["a"]) and not calls
    assert about_dict(ranking) and about_dict(ranking["a"]) and len(calls) == 3
