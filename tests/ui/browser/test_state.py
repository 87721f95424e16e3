"""What the mouse chooses is one state, which Python, a reload and an exported file all agree on."""

import re

import checks
import pytest
from harness import wait_until
from playwright.sync_api import expect


@pytest.fixture
def widget(lab):
    lab.do("small = globals().get('small') or sw.compare(*cases.shop())")
    return lab.show("widget = sw.SynthWidget(small)\nwidget")


def chips(widget):
    return widget.root.get_by_role("list", name="Conditions")


def exported_from(lab, widget, tab, folder):
    lab.page.evaluate("document.body.addEventListener('click', (event) => window.saved ||= event.target.download)")
    with lab.page.expect_download() as download:
        widget.button("Export").click()
    assert lab.page.evaluate("window.saved") == "synthwidget-report.html"
    download.value.save_as(folder / "report.html")
    return tab.open_file(folder / "report.html")


def test_choices_reach_python_and_the_export(lab, widget, tab, tmp_path):
    score = widget.panel.locator(".sw-score", has_text="Utility")
    before = widget.open("Utility").panel.locator(".sw-scores").inner_text()
    widget.button("Use as target: spend").click()
    lab.expect("widget.targets == ('spend',) and widget.report.about.options['target'] == ['spend']")
    retained = float(lab.python("small.utility_for('spend').retained"))
    expect(score).to_contain_text(f"Utility{round(100 * retained, 1 + (retained < 0.01)):g}%")
    widget.button("Remove as target: spend").click()
    expect(widget.panel.locator(".sw-scores")).to_have_text(before, use_inner_text=True)
    lab.expect("widget.report is small")
    widget.button("Use as target: spend").click()

    widget.open("Clusters").button("Cluster 2").click()
    widget.open("Heatmap").button("Accuracy").click()
    expect(widget.open("Clusters").button("Cluster 2")).to_have_attribute("aria-pressed", "true")
    expect(widget.panel).to_contain_text("chance")
    lab.expect("(widget.cluster, widget.measure) == (2, 'accuracy')")

    lab.do("widget.tab = 'heatmap'; widget.where = {'age': (17, 60), 'country': ['c00', 'c01', 'c02']}")
    expect(chips(widget)).to_contain_text("17 to 60")
    counts = widget.settled().root.locator(".sw-counts").inner_text()
    sent = exported_from(lab, widget, tab, tmp_path).expect_tab("Heatmap")
    # Only one real customer is 17.
    expect(chips(sent)).to_have_text("age: (hidden) to 60country: c00 or c01 or c02")
    expect(sent.root.locator(".sw-counts")).to_have_text(counts, use_inner_text=True)
    expect(sent.chart("Accuracy heatmap")).to_be_visible()
    expect(tab.page.locator("footer")).to_contain_text('target=["spend"]')
    assert re.search(r"Accuracy0\.\d+expected", checks.printed_texts(tab.page.pdf(), "Heatmap"))


def test_evidence_keeps_the_filter_and_closes_when_it_no_longer_holds(lab, widget, tab, tmp_path):
    lab.do("widget.where = {'age': [(18, 24), (28, 33), (50, 70)]}")
    expect(widget.root).to_contain_text("kept")
    widget.settled().button("Where age is").click()
    widget.expect_tab("Distributions")
    lab.expect("widget.finding and widget.report.rows[0] == widget.finding.evidence.rows")
    share = float(lab.python("float(widget.finding.evidence.contrast.synthetic)"))
    expect(widget.root.get_by_role("figure")).to_contain_text(f"Synthetic{share:.0%}")
    expect(widget.panel.locator(".sw-marked .sw-cited")).to_be_in_viewport(ratio=1)

    sentence = widget.root.locator(".sw-evidence > p").inner_text()
    sent = exported_from(lab, widget, tab, tmp_path).expect_tab("Distributions")
    expect(sent.root.locator(".sw-evidence > p")).to_have_text(sentence)
    assert "Isitfaithful" in checks.printed_texts(tab.page.pdf(), "Syntheticdatareport")
    expect(sent.open("Overview").root.get_by_role("combobox", name="Subset")).to_have_value("Filtered")
    expect(sent.button("Is it faithful")).to_be_visible()
    tab.page.go_back()
    tab.page.reload()
    expect(sent.expect_tab("Distributions").root.locator(".sw-evidence > p")).to_have_text(sentence)

    widget.button("Back to the findings").click()
    widget.expect_tab("Overview").button("between income and spend").click()
    expect(widget.expect_tab("Heatmap").chart("histograms of")).to_be_in_viewport(ratio=1)
    widget.pick("First column", "country")
    expect(widget.root.locator(".sw-evidence")).to_be_hidden()
    lab.expect("widget.finding is None")


def test_filter_editor(lab, widget):
    widget.open("Distributions").root.get_by_role("searchbox").fill("country")
    expect(widget.charts).to_have_count(1)
    widget.button("Add filter").click()
    widget.pick("Column to filter", "country")
    widget.root.get_by_role("searchbox", name="Search all labels").fill("ita")
    widget.root.get_by_role("checkbox", name="Italy").check()
    widget.button("Set filter").click()
    lab.expect("widget.where == {'country': 'Italy'}")
    chips(widget).get_by_text("Italy").click()
    widget.button("Clear").click()
    expect(widget.root.get_by_role("checkbox", checked=True)).to_have_count(0)

    lab.do("widget.where = {'age': small.schema['age'].levels[3].where, 'income': [(1, 2), (3, 4)]}")
    chips(widget).get_by_text("age").click()
    low = lab.python("widget.where['age'][0]")
    expect(widget.root.get_by_role("spinbutton", name="From")).to_have_value(low)
    chips(widget).get_by_text("income").click()
    expect(widget.root.get_by_role("checkbox", checked=True)).to_have_accessible_name("3 to 4")

    lab.do("widget.where = {'seen': ('2021-03-01 12:00', None)}")
    chips(widget).get_by_text("seen: ≥ 2021-03-01 07:00:00 (America/New_York time)").click()
    widget.root.get_by_label("To", exact=True).fill("2021-07-01T09:30")
    widget.button("Set filter").click()
    lab.expect("widget.where['seen'] == ('2021-03-01 07:00:00-05:00', '2021-07-01 09:30-04:00')")


def test_double_click_is_one_filter(lab, widget):
    widget.open("Distributions").hover(widget.charts.first, 0.5, 0.3)

    def click(count):
        lab.page.mouse.down(click_count=count)
        lab.page.mouse.up(click_count=count)
        expect(chips(widget)).to_be_visible()
        return chips(widget.settled()).inner_text()

    assert click(1) == click(2)


def test_charts_follow_styles_that_load_late(lab, widget):
    chart = widget.open("Heatmap").chart("heatmap")
    theme, before = widget.root.get_attribute("data-theme"), chart.evaluate(checks.PICTURE_OF)
    # No attribute changes, as when a theme's style sheet arrives after its name.
    colour = "#eee" if theme == "light" else "#111"
    style = lab.page.add_style_tag(content=f":has(> .sw) {{ color: {colour} !important }}")
    expect(widget.root).not_to_have_attribute("data-theme", theme)
    wait_until(lambda: chart.evaluate(checks.PICTURE_OF) != before)
    # Lab also hides the page as it switches, for less than a frame.
    style.evaluate(
        """(style) => {
            const root = document.querySelector(".sw");
            root.addEventListener("sw-theme", () => {
                root.style.display = "none";
                requestAnimationFrame(() => { root.style.display = ""; });
            }, { once: true });
            style.remove();
        }"""
    )
    wait_until(lambda: chart.evaluate(checks.PICTURE_OF) == before)


def test_widget_says_when_its_kernel_is_gone(lab, widget):
    widget.open("Distributions")
    # This is what the host does to each widget when the kernel restarts, which here would cost the other tests theirs.
    lab.page.evaluate(
        """async (id) => {
            const { rendermime } = jupyterapp.shell.currentWidget.content;
            const renderer = rendermime.createRenderer("application/vnd.jupyter.widget-view+json");
            (await (await renderer._manager.promise).get_model(id)).comm_live = false;
        }""",
        lab.python("widget.model_id").strip("'"),
    )
    widget.click(widget.charts.first, 0.5, 0.3)
    expect(widget.panel).to_contain_text("The kernel has restarted")
    expect(widget.root.locator(".sw-counts")).not_to_contain_text("rows")
    widget.button("Export").click()
    expect(widget.root.get_by_role("alert")).to_contain_text("Run its cell again")
