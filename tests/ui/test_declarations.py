import json
import re
from dataclasses import replace
from typing import Generic, Literal, NotRequired, TypedDict, TypeVar

import cases
import pytest

import synthwidget as sw
from synthwidget import demo
from synthwidget.ui import assets
from synthwidget.ui.typescript import Declarations, declarations
from synthwidget.ui.views import registry
from synthwidget.ui.views.tab import Tab

pytestmark = pytest.mark.usefixtures("few_trees")

T = TypeVar("T")


@pytest.fixture(scope="module")
def report():
    return sw.compare(*demo.tables(200))


def content(subject, path, **options):
    html = subject.to_html(path / "report.html", **options).read_text(encoding="utf-8")
    return json.loads(cases.content_text(html))


def test_tabs_keep_their_order(report):
    names = ["overview", "heatmap", "distributions", "clusters", "utility", "similarity", "likelihood"]
    assert [name for name in registry.tabs_of(report) if name in names] == names
    assert "ranking" not in registry.tabs_of(report)


def test_every_tab_is_linked():
    script = assets.script("widget.js", tuple(registry.TABS))
    assert [name for name in registry.TABS if f"return {{ {name}Tab }};" not in script] == []


def test_quick_views_are_those_of_quick_metrics():
    assert {"overview", "heatmap", "pair", "distributions"} <= registry.QUICK_VIEWS
    assert not {"differences", "verdict", "standing", "utility_headline", "closest"} & registry.QUICK_VIEWS


def test_only_aggregates_reach_a_default_export(report, tmp_path):
    tabs = registry.tabs_of(report).values()
    aggregates = {"subset", "pairs", *(name for tab in tabs for name in tab.aggregates)}
    rows = {name for tab in tabs for name in tab.records}
    assert set(content(report, tmp_path)["subsets"][0]["payloads"]) == aggregates
    assert set(content(report, tmp_path, records=True)["subsets"][0]["payloads"]) == aggregates | rows


def test_overview_has_every_declared_score(report, tmp_path):
    payloads = content(report, tmp_path)["subsets"][0]["payloads"]
    stages = ["overview", "verdict", *(stage["view"] for stage in payloads["overview"]["later"])]
    shown = [card["name"] for view in stages for card in payloads[view]["scores"]]
    assert sorted(shown) == sorted(score.name for metric in report.metrics for score in metric.scores)
    assert payloads["verdict"]["scores"][0]["name"] == "Copied rows"


def test_a_tab_that_does_not_apply_is_nowhere(report, tmp_path, monkeypatch):
    monkeypatch.setitem(registry.TABS, "likelihood", replace(registry.TABS["likelihood"], applies=lambda _: False))
    stored = content(report, tmp_path)
    assert "likelihood" not in [tab["name"] for tab in stored["outline"]["tabs"]]
    assert "likelihood" not in stored["subsets"][0]["payloads"]
    with pytest.raises(sw.InputError, match="no tab"):
        sw.SynthWidget(report).tab = "likelihood"


def test_a_view_of_rows_cannot_share_a_name_with_an_aggregate():
    with pytest.raises(ValueError, match="more than once: points"):
        registry.check_names([Tab(working="", aggregates={"points": dict}), Tab(working="", records={"points": dict})])


def test_typed_dicts_become_interfaces():
    class Box(TypedDict, Generic[T]):
        held: T

    class Shape(TypedDict):
        side: Literal["a", "b"]
        points: list[tuple[int, float | None]]
        boxes: NotRequired[dict[str, Box[bool]]]

    found = Declarations()
    assert found.translate(Shape | None) == "Shape | null"
    assert [" ".join(each.split()) for each in found.interfaces] == [
        "interface Box<T> { held: T; }",
        'interface Shape { side: "a" | "b"; points: Array<[number, number | null]>; '
        "boxes?: Record<string, Box<boolean>>; }",
    ]
    with pytest.raises(TypeError, match="only what JSON carries"):
        found.translate(set[int])


def test_every_view_has_a_named_type():
    views = re.search(r"interface Views \{(.*?)\}", declarations(), re.DOTALL)[1]
    assert "clusters: ClustersView | Reason;" in views
    assert "unknown" not in views
