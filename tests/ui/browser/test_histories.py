"""The Histories tab and the switch, live and exported."""

import checks
import pypdfium2
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import synthwidget as sw
from synthwidget import demo

OPTIONS = {"entity": "patient_id", "order": "day"}


@pytest.fixture
def widget(lab):
    lab.do(f"if 'visits' not in dir(): visits = sw.compare(*demo.visits(), **{OPTIONS})")
    return lab.show("widget = sw.SynthWidget(visits)\nwidget")


@pytest.fixture(scope="module")
def report():
    return sw.compare(*demo.visits(), **OPTIONS)


@pytest.fixture(scope="module")
def exported(report, tmp_path_factory):
    subsets = {"Long": {"number of rows": (6, None)}}
    return report.to_html(tmp_path_factory.mktemp("export") / "visits.html", subsets=subsets)


def test_live_tab(lab, widget):
    checks.histories_tab_follows_a_column(widget)
    lab.expect("(widget.tab, widget.history) == ('histories', 'treatment')")
    expect(widget.chart("treatment in 8 whole")).to_have_count(2)
    widget.button("Show the rows of a few histories").click()
    expect(widget.panel.get_by_role("group", name="Rows of a few")).to_contain_text("P00")
    lab.do("widget.history = 'pressure'")
    expect(widget.chart("Median of pressure")).to_be_visible()

    (title,) = widget.settled().click(widget.chart("Distribution of number of rows"), 0.3, 0.4)
    lab.expect("list(widget.where) == ['number of rows']")
    length = int(title.split(": ")[1])
    entities = int(lab.python(f"int((demo.visits()[0].groupby('patient_id').size() == {length}).sum())"))
    assert lab.python("widget.report.rows[0]") == str(entities * length)
    expect(widget.root.locator(".sw-counts")).to_contain_text(f"of {entities} entities")
    expect(widget.panel).to_contain_text(f"Original: {length}.0 on average")


def test_live_evidence(lab, widget):
    checks.history_findings_open_their_evidence(widget)
    lab.expect("widget.history == 'blood_group'")


def test_live_switch(lab, widget):
    expect(widget.root).to_contain_text("Each patient_id is an entity. Its rows, in the order of day,")
    lab.do("widget.pair = ('day', 'weight')")
    widget.button("By entity").click()
    lab.expect("widget.by == 'entity' and widget.report is visits.histories")
    checks.every_tab_speaks_of_histories(widget)

    widget.open("Heatmap").pick("First column", "pressure (mean)")
    lab.expect("widget.pair[0] == 'pressure (mean)'")
    widget.button("Add filter").click()
    widget.pick("Column to filter", "weight (mean)")
    widget.root.get_by_role("spinbutton", name="From").fill("85")
    widget.button("Set filter").click()
    lab.expect("widget.where == {'weight (mean)': (85, None)}")
    expect(widget.root).to_contain_text("where = {'weight (mean)': (85, None)}")
    entities = int(lab.python("widget.report.rows[0]"))
    assert 0 < entities < 600

    lab.do("widget.by = 'row'")
    expect(widget.button("By row")).to_have_attribute("aria-pressed", "true")
    expect(widget.chart("histograms of day and weight")).to_be_visible()
    expect(widget.root.get_by_role("list", name="Conditions")).to_contain_text("weight (mean): ≥ 85")
    lab.expect(f"widget.report.units[0] == {entities} < widget.report.rows[0]")


def test_histories_alone_have_no_switch(lab, widget):
    alone = lab.show("sw.SynthWidget(visits.filter({'day': (200, None)}).histories)")
    expect(alone.root.locator(".sw-counts")).to_contain_text("histories")
    expect(alone.root).to_contain_text("Already filtered by day: ≥ 200")
    expect(alone.button("By entity")).to_have_count(0)
    expect(alone.root.get_by_role("tab", name="Histories")).to_have_count(0)


def test_exported_tab(tab, exported):
    widget = tab.open_file(exported)
    checks.histories_tab_follows_a_column(widget)
    expect(widget.chart("whole")).to_have_count(0)
    checks.history_findings_open_their_evidence(widget)


def test_exported_switch(tab, exported, report):
    widget = tab.open_file(exported)
    widget.button("By entity").click()
    checks.every_tab_speaks_of_histories(widget)
    widget.open("Overview").root.get_by_role("combobox", name="Subset").select_option("Long")
    long = report.filter({"number of rows": (6, None)})
    expect(widget.panel).to_contain_text(f"Fidelity{long.histories.fidelity.mean:.3f}")
    widget.button("By row").click()
    expect(widget.panel).to_contain_text(f"Fidelity{long.fidelity.mean:.3f}")


def test_evidence_by_entity_moves_the_switch_and_back(tab, tmp_path):
    original, synthetic = demo.visits()[0], demo.visits(seed=1)[0]
    # Two columns swing widely in the same patients in one table, and in different patients in the other.
    for table, same in ((original, True), (synthetic, False)):
        number = table["patient_id"].str[1:].astype(int)
        swing = table.groupby("patient_id").cumcount() % 2 * 2 - 1
        table["weight"] += 9 * swing * (number % 2)
        table["pressure"] += 30 * swing.sample(frac=1, random_state=0).to_numpy() * (number // (2 - same) % 2)
    synthetic["patient_id"] = synthetic["patient_id"].str.replace("P", "S")
    widget = tab.open_file(sw.compare(original, synthetic, **OPTIONS).to_html(tmp_path / "swings.html"))
    widget.button("History relation").first.click()
    expect(widget.expect_tab("Heatmap").button("By entity")).to_have_attribute("aria-pressed", "true")
    expect(widget.chart("2-D histograms of pressure (").or_(widget.chart("2-D histograms of weight ("))).to_be_visible()
    widget.button("Back to the findings").click()
    expect(widget.expect_tab("Overview").button("By row")).to_have_attribute("aria-pressed", "true")


def test_exported_tab_is_accessible_and_prints(tab, exported):
    widget = tab.open_file(exported).open("Histories")
    violations = Axe().run(tab.page).response["violations"]
    assert not [each["id"] for each in violations if each["impact"] in ("serious", "critical")]
    widget.button("By entity").click()
    pages = pypdfium2.PdfDocument(tab.page.pdf())
    text = "".join("".join(page.get_textpage().get_text_bounded().split()) for page in pages)
    assert "Howweightdevelops" in text and "Copiedhistories" in text and "HistoryAUC" in text


def test_ranking_with_records(tab, tmp_path):
    original, faulty = demo.visits(150)
    ranking = sw.rank(original, {"faulty": faulty, "honest": demo.visits(150, seed=1)[0]}, **OPTIONS)
    widget = tab.open_file(ranking.to_html(tmp_path / "rank.html", records=True))
    widget.button("By entity").click()
    board = widget.settled().panel.get_by_role("group", name="Leaderboard")
    expect(board.get_by_role("columnheader", name="History AUC")).to_be_visible()
    expect(board.get_by_role("rowheader")).to_have_count(2)
    expect(widget.open("Histories").chart("in 8 whole")).to_have_count(2)
