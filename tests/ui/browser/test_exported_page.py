import itertools
import re

import cases
import checks
import pypdfium2
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import synthwidget as sw
from synthwidget import demo

pytestmark = pytest.mark.usefixtures("few_trees")

SUBSETS = {"Basic plan": {"plan": "Basic"}, "Long calls": lambda table: table["support_calls"] > 2}


@pytest.fixture(scope="module")
def report():
    return sw.compare(*demo.tables(1500))


@pytest.fixture(scope="module")
def exported(report, tmp_path_factory):
    return report.to_html(tmp_path_factory.mktemp("export") / "report.html", subsets=SUBSETS)


def test_every_tab_works_offline(tab, exported):
    tab.context.set_offline(True)
    widget = tab.open_file(exported)
    checks.every_tab_has_results(widget)
    expect(widget.root).not_to_contain_text("contains real rows")
    expect(widget.panel).to_contain_text("Single rows are left out")


def test_drills_into_every_pair(tab, exported, report):
    widget = tab.open_file(exported).open("Heatmap")
    names = report.schema.names
    seen = widget.root.evaluate(
        """async (root, pairs) => {
            const seen = [];
            for (const pair of pairs) {
                for (const [place, input] of root.querySelectorAll(".sw-pair input").entries()) {
                    input.value = pair[place];
                    input.dispatchEvent(new Event("input"));
                    input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
                    await new Promise(setTimeout);
                }
                const section = root.querySelector(".sw-pair").closest("section");
                seen.push(section.innerText + section.querySelector("[role=img]:not([hidden])").ariaLabel);
            }
            return seen;
        }""",
        pairs := list(itertools.combinations(names, 2)),
    )
    for (a, b), text in zip(pairs, seen, strict=True):
        assert f"histograms of {a} and {b} " in text
        assert f"Fidelity {report.fidelity.matrix.loc[a, b]:.3f}" in text
    widget.pick("First column", names[-1])
    expect(widget.chart(f"Distribution of {names[-1]}")).to_be_visible()


def test_switches_subsets(tab, exported, report):
    widget = tab.open_file(exported)
    for name, where in SUBSETS.items():
        subset = report.filter(where)
        widget.root.get_by_role("combobox", name="Subset").select_option(name)
        expect(widget.root).to_contain_text(f"Original{subset.rows[0]:,} rows")
        expect(widget.panel).to_contain_text(f"Fidelity{subset.fidelity.mean:.3f}")


@pytest.mark.parametrize("subset", ["All rows", *SUBSETS])
def test_every_finding_has_its_evidence(tab, exported, subset):
    widget = tab.open_file(exported)
    widget.root.get_by_role("combobox", name="Subset").select_option(subset)
    findings = widget.settled().button("Evidence")
    assert findings.count()
    for index in range(findings.count()):
        message = findings.nth(index).inner_text()
        findings.nth(index).click()
        expect(widget.charts.first).to_be_visible()
        if "Where job is Student" in message:
            expect(widget.root.get_by_role("list", name="Conditions")).to_contain_text("job: Student")
            expect(widget.panel.get_by_role("heading").first).to_have_text("left")
        widget.button("Back to the findings").click()
        expect(widget.expect_tab("Overview").root.get_by_role("combobox", name="Subset")).to_have_value(subset)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_no_serious_accessibility_fault(tab, exported, scheme):
    tab.page.emulate_media(color_scheme=scheme)
    widget = tab.open_file(exported)
    expect(widget.root).to_have_attribute("data-theme", scheme)
    for name in cases.TABS:
        widget.open(name)
        # The theme changes only colours.
        rules = {"runOnly": ["color-contrast", "link-in-text-block"]} if scheme == "dark" else {}
        violations = Axe().run(tab.page, options={"resultTypes": ["violations"], **rules}).response["violations"]
        assert not [
            (name, each["id"], each["nodes"][0]) for each in violations if each["impact"] in ("serious", "critical")
        ]


def test_prints_every_tab(tab, exported):
    tab.page.emulate_media(color_scheme="dark")
    widget = tab.open_file(exported)
    checks.paper_has_every_tab(pypdfium2.PdfDocument(tab.page.pdf()))
    expect(widget.root).to_have_count(1)


def test_records_come_under_a_banner(tab, tmp_path):
    widget = tab.open_file(sw.compare(*cases.marked()).to_html(tmp_path / "rows.html", records=True))
    expect(widget.root.get_by_text("This file contains real rows")).to_be_visible()
    widget.open("Similarity").button("Show the closest pairs").click()
    expect(widget.panel).to_contain_text(cases.MARKERS[1])
    expect(widget.open("Likelihood").chart("Points of the")).to_have_count(2)


def test_hostile_text_stays_text(tab, tmp_path):
    subsets = {cases.HOSTILE[1]: {cases.HOSTILE[0]: cases.HOSTILE[0]}}
    widget = tab.open_file(sw.compare(*cases.hostile()).to_html(tmp_path / "hostile.html", subsets=subsets))
    checks.hostile_text_stays_text(widget)
    widget.root.get_by_role("combobox", name="Subset").select_option(cases.HOSTILE[1])
    expect(widget.root.get_by_role("list", name="Conditions")).to_contain_text(cases.HOSTILE[0])


def test_ranking(tab, tmp_path):
    checks.ranking_switch_keeps_the_view(tab.open_file(sw.rank(*cases.generators()).to_html(tmp_path / "rank.html")))


def test_hundred_columns_can_be_navigated(tab, tmp_path):
    widget = tab.open_file(sw.compare(*cases.wide()).to_html(tmp_path / "wide.html")).open("Heatmap")
    expect(widget.chart("histograms of measure_098 and measure_099")).to_be_visible()
    expect(widget.panel).to_contain_text(re.compile(r"only the [\d,]+ worst of 4,950 pairs"))
    widget.button("Show all 100").click()
    heatmap = widget.settled().chart("Fidelity heatmap")
    widget.drag(heatmap, (0.5, 0.1), (0.6, 0.2))
    expect(widget.panel).to_contain_text("Zoomed in")
    row, column = widget.settled().click(heatmap, 0.5, 0.4)
    assert 10 <= int(row[-3:]) <= 25
    assert 40 <= int(column[-3:]) <= 55
    expect(widget.root.get_by_role("combobox", name="First column")).to_have_value(row)
