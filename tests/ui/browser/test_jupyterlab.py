import json
import re

import checks
import pytest
from cases import MARKERS, TABS
from harness import wait_until
from playwright.sync_api import expect


@pytest.fixture
def widget(lab):
    return lab.show("widget = sw.SynthWidget(report)\nwidget")


def test_every_tab_shows_results(widget):
    expect(widget.root).to_contain_text("Copying: found")
    checks.every_tab_has_results(widget)
    assert widget.page.evaluate("window.Bokeh") is None


def test_heatmap_cell_picks_the_pair_and_grid_cell_filters(lab, widget):
    widget.open("Heatmap")
    expect(widget.chart("histograms of support_calls and satisfaction")).to_be_visible()
    widget.hover(widget.chart("Fidelity heatmap"), 0.6, 0.13)
    for fact in ("Fidelity", "Expected", "beyond chance", "1,500 original"):
        expect(widget.tooltip).to_contain_text(fact)
    a, b = widget.click(widget.chart("Fidelity heatmap"), 0.6, 0.13)
    expect(widget.chart(f"histograms of {a} and {b}")).to_be_visible()
    lab.expect(f"widget.pair == {(a, b)} and widget.tab == 'heatmap'")

    lab.do("widget.pair = ('plan', 'left')")
    grids = widget.chart("histograms of plan and left")
    expect(grids).to_be_visible()
    titles = widget.settled().click(grids, 0.2, 0.3)
    plan, left = (title.split(": ")[1] for title in titles)
    lab.expect(f"widget.where == {{'plan': {plan!r}, 'left': {left}}}")


def test_bar_filters_every_tab(lab, widget):
    before = {name: widget.open(name).panel.inner_text() for name in TABS}
    widget.open("Distributions").root.get_by_role("searchbox").fill("plan")
    expect(widget.charts).to_have_count(1)
    label = widget.settled().click(widget.charts, 0.5, 0.15)[0].removeprefix("plan: ")
    lab.expect(f"widget.where == {{'plan': {label!r}}}")
    rows = int(lab.python(f"int((original.plan == {label!r}).sum())"))
    assert lab.python("widget.report.rows[0]") == str(rows)
    expect(widget.root).to_contain_text(f"{rows} rows{rows / 1500:.1%}".removesuffix(".0%"))
    expect(widget.root).to_contain_text(f"where = {{'plan': {label!r}}}")
    widget.root.get_by_role("searchbox").fill("")
    for name in TABS:
        assert widget.open(name).panel.inner_text() != before[name]
    widget.button("Remove the filter on plan").click()
    lab.expect("widget.where == {}")


def test_brushing_a_curve_sets_a_range(lab, widget):
    widget.open("Distributions").root.get_by_role("searchbox").fill("age")
    expect(widget.charts).to_have_count(1)
    widget.settled().drag(widget.charts, (0.4, 0.5), (0.7, 0.5))
    lab.expect("'age' in widget.where and 25 < widget.where['age'][0] < widget.where['age'][1] < 75")
    lab.expect("widget.report.rows[0] == original.age.between(*widget.where['age']).sum()")


def test_python_moves_the_view(lab, widget):
    lab.do("widget.tab = 'heatmap'; widget.pair = ('age', 'income'); widget.where = {'age': (30, None)}")
    widget.expect_tab("Heatmap")
    expect(widget.chart("histograms of age and income")).to_be_visible()
    expect(widget.root.get_by_role("list", name="Conditions")).to_contain_text("age: ≥ 30")
    expect(widget.root).to_contain_text(f"{int(lab.python('int((original.age >= 30).sum())')):,} rows")


def test_two_widgets_are_independent(lab):
    first = lab.show("one, two = sw.SynthWidget(report), sw.SynthWidget(report)\ndisplay(one, two)")
    second = lab.widget(1).settled()
    first.open("Distributions").click(first.charts.first, 0.5, 0.15)
    second.open("Heatmap")
    lab.expect("one.where and not two.where and (one.tab, two.tab) == ('distributions', 'heatmap')")
    first.expect_tab("Distributions")
    expect(second.root).not_to_contain_text("kept")


def test_filter_that_matches_nothing_says_so(lab, widget):
    lab.do("widget.where = {'job': 'Studnet'}")
    for name in TABS:
        expect(widget.open(name).panel.get_by_role("status")).to_contain_text(["No rows match this filter."])
    expect(widget.panel).to_contain_text("Did you mean 'Student'?")
    lab.do("widget.where = {'payment': 'Cheque'}")
    expect(widget.panel).to_contain_text("No synthetic rows match this filter")
    widget.button("Show all rows").click()
    expect(widget.charts.first).to_be_visible()


def test_finding_opens_its_evidence(lab, widget):
    widget.button("Where job is Student").click()
    widget.expect_tab("Distributions")
    expect(widget.panel.get_by_role("heading").first).to_have_text("left")
    lab.expect("widget.where == {'job': 'Student'}")
    widget.button("Back to the findings").click()
    widget.expect_tab("Overview").button("support_calls and satisfaction").click()
    widget.expect_tab("Heatmap")
    lab.expect("widget.where == {} and widget.pair == ('support_calls', 'satisfaction')")


def test_keyboard_alone(lab, widget):
    keys = lab.page.keyboard
    widget.root.get_by_role("tab", name="Overview").focus()
    keys.press("ArrowRight")
    widget.expect_tab("Heatmap")
    keys.type("ddb")  # in a notebook, these keys would delete the cell and add one
    keys.press("Shift+Tab")
    keys.press("Enter")
    keys.type("age\n")
    keys.type("30")
    keys.press("Tab")
    keys.type("50\n")
    lab.expect("widget.where == {'age': (30, 50)}")
    keys.press("Enter")
    keys.type("plan\n ")
    keys.press("Tab")
    keys.type(" \n")
    lab.expect("widget.where == {'age': (30, 50), 'plan': list(report.univariate('plan').index[:2])}")

    widget.settled().chart("Fidelity heatmap").focus()
    for key in ("ArrowRight", "ArrowRight", "ArrowDown", "ArrowDown", "Enter"):
        keys.press(key)
    lab.expect("widget.pair == ('region', 'job')")
    keys.press("Tab")
    keys.type("inc\n")
    lab.expect("widget.pair == ('income', 'job')")
    expect(lab.page.locator(".jp-Cell")).to_have_count(1)


def test_links_within_tabs(widget):
    def picture(chart):
        return chart.screenshot()

    cluster_map = widget.open("Clusters").chart("Map of the original")
    plain = picture(cluster_map)
    widget.button("Cluster 2").click()
    wait_until(lambda: picture(cluster_map) != plain)

    widget.open("Utility").button("Use as target: age").click()
    expect(widget.panel.get_by_role("group", name="Targets").get_by_role("rowheader").first).to_contain_text("age")

    widget.open("Similarity").button("Show the closest pairs").click()
    expect(widget.panel.locator("mark")).to_have_text([re.compile(r"S\d{6}")] * 25)

    widget.open("Likelihood").button("Show the least likely").click()
    expect(widget.panel.get_by_role("rowheader")).to_have_count(10)
    widget.button("3-D").click()
    widget.panel.get_by_role("combobox", name="Colour").select_option("plan")
    expect(widget.panel).to_contain_text("Premium")
    original, synthetic = widget.settled().chart("Points of the").all()
    still = picture(synthetic)
    widget.drag(original, (0.3, 0.5), (0.6, 0.6))
    wait_until(lambda: picture(synthetic) != still)


def test_hostile_text_stays_text(lab):
    checks.hostile_text_stays_text(lab.show("sw.compare(*cases.hostile())"))


def test_one_failing_view_costs_one_tab(lab):
    lab.do("patch = mock.patch('synthwidget.ui.views.clusters._density', lambda _: 1 / 0); patch.start()")
    try:
        widget = lab.show("sw.compare(original[:300], synthetic[:300])")
        expect(widget.open("Clusters").panel).to_contain_text("ZeroDivisionError")
    finally:
        lab.do("patch.stop()")
    expect(widget.open("Overview").panel).to_contain_text("The synthetic table")
    expect(widget.open("Similarity").charts).to_have_count(1)


def test_long_tab_shows_progress_and_survives_an_interrupt(lab):
    lab.do(
        "from synthwidget.ui.views import axes, likelihood\n"
        "gate = threading.Event()\n"
        "patch = mock.patch.object(likelihood, 'histogram', lambda *scores: gate.wait() and axes.histogram(*scores))\n"
        "patch.start()"
    )
    try:
        widget = lab.show("sw.compare(original[:300], synthetic[:300])")
        widget.root.get_by_role("tab", name="Likelihood").click()
        expect(widget.panel).to_contain_text(re.compile(r"Fitting a model of the original…\d+ s"))
        lab.server.api(f"kernels/{lab.kernel}/interrupt", "POST")
        expect(widget.open("Heatmap").charts).to_have_count(2)
        expect(widget.open("Similarity").charts).to_have_count(1)
    finally:
        lab.do("gate.set(); patch.stop()")
    expect(widget.open("Likelihood").charts).to_have_count(3)


def test_dask_filters_on_apply(lab):
    widget = lab.show(
        "import dask.dataframe as dd\n"
        "widget = sw.SynthWidget(dd.from_pandas(original[:400], 2), dd.from_pandas(synthetic[:400], 2))\n"
        "widget.tab = 'distributions'\nwidget"
    )
    widget.click(widget.charts.first, 0.5, 0.15)
    expect(widget.root.get_by_role("list", name="Conditions")).to_be_visible()
    assert lab.python("widget.where") == "{}"
    widget.button("Apply").click()
    expect(widget.root).to_contain_text("kept")
    lab.expect("len(widget.where) == 1")


def test_ranking(lab):
    widget = lab.show(
        "widget = sw.SynthWidget(sw.rank(*cases.generators()))\nwidget.where = {'age': (20, None)}\nwidget"
    )
    checks.ranking_switch_keeps_the_view(widget)
    lab.expect("widget.generator == 'copy' and widget.where == {'age': (20, None)}")
    lab.expect("widget.report.verdict.copying == 'found'")


def test_export_button_gives_the_same_numbers(lab, widget, tab, tmp_path):
    lab.do("widget.where = {'plan': 'Basic'}")
    expect(widget.root).to_contain_text("kept")
    with lab.page.expect_download() as download:
        widget.button("Export").click()
    download.value.save_as(tmp_path / "report.html")
    exported = tab.open_file(tmp_path / "report.html")
    exported.root.get_by_role("combobox", name="Subset").select_option("Filtered")
    for name in TABS:
        live, stored = (
            each.open(name).panel.locator(".sw-figures, .sw-bar").all_text_contents() for each in (widget, exported)
        )
        assert live
        assert live == stored


def test_saved_notebook_holds_aggregates_only(lab):
    widget = lab.show("widget = sw.SynthWidget(*cases.marked())\nwidget")
    widget.open("Similarity").button("Show the closest pairs").click()
    expect(widget.panel).to_contain_text(MARKERS[1])
    widget.open("Likelihood").button("Show the least likely").click()
    widget.open("Distributions").root.get_by_role("searchbox").fill("region")
    expect(widget.charts).to_have_count(1)
    assert widget.settled().click(widget.charts, 0.5, 0.8) == [f"region: {MARKERS[0]}"]
    lab.expect("widget.report.rows == (1, 1)")
    lab.do("widget.where = {'region': cases.MARKERS[0], 'age': (1, None)}")
    expect(widget.root).to_contain_text("age: ≥ 1")
    widget.button("Export").click()
    expect(widget.root.get_by_role("alert")).to_contain_text("fewer than 20")

    summary = lab.page.locator("[class^=synthwidget-]")
    expect(summary).to_contain_text("Copying: found")
    expect(summary).to_be_hidden()
    lab.command("docmanager:save")
    text = (lab.server.folder / lab.name).read_text()
    assert "Copying: found" in text
    assert not [marker for marker in MARKERS if marker in text]
    states = json.loads(text)["metadata"]["widgets"]["application/vnd.jupyter.widget-state+json"]["state"]
    assert len(json.dumps(states[lab.python("widget.model_id").strip("'")])) < 250_000


def test_follows_the_theme(lab, widget):
    expect(widget.root).to_have_attribute("data-theme", "light")
    lab.command("apputils:change-theme", {"theme": "JupyterLab Dark"})
    expect(widget.root).to_have_attribute("data-theme", "dark")
    expect(lab.page.locator("#jupyterlab-splash")).to_have_count(0)


def test_page_reload(lab, widget):
    widget.open("Heatmap")
    lab.do("widget.where = {'plan': 'Basic'}")
    lab.command("docmanager:save")
    lab.page.reload()
    lab.wait_for_kernel()
    expect(widget.expect_tab("Heatmap").root).to_contain_text("kept")
    checks.responds(widget)
