"""An exported file as someone without Python reads it: on a phone, or after it was cut off on the way."""

import re

import cases
import pytest
from harness import Tab
from playwright.sync_api import expect

import synthwidget as sw


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    original, synthetic = cases.shop(600)
    original.loc[:1, "plan"] = "Secret"
    names = "gaussian_copula_with_{}_marginals_on_the_whole_table"
    tables = {names.format("beta"): synthetic, names.format("gamma"): synthetic[::-1]}
    return sw.rank(original, tables).to_html(tmp_path_factory.mktemp("sent") / "report.html")


def test_on_a_phone(browser, exported):
    with Tab(browser, 368, 740, has_touch=True, is_mobile=True) as tab:
        widget = tab.open_file(exported)
        expect(widget.panel.get_by_role("rowheader").last).to_contain_text("gamma_marginals_on_the_whole_table")
        widget.chart("Fidelity against").press("ArrowRight")
        expect(widget.tooltip.locator("dt")).to_have_count(2)
        for name in widget.root.get_by_role("tab").all_text_contents():
            text = widget.open(name).panel.inner_text()
            assert not re.findall(r"\w=|report\.\w|\w\(\w*\)|--\w", text), name
            assert tab.page.evaluate("document.documentElement.scrollWidth <= 368"), name

        widget.open("Distributions").root.get_by_role("searchbox").fill("plan")
        expect(widget.panel).to_contain_text("“(rare 1)” stands for")
        widget.settled().charts.tap()
        expect(widget.tooltip).to_contain_text("rows)")

        widget.root.get_by_role("searchbox").fill("age")
        expect(widget.chart("Distribution of age")).to_be_visible()
        widget.settled().charts.press("ArrowRight")
        expect(widget.tooltip).to_contain_text(re.compile(r"[1-9]\d* rows\) in all of"))
        tab.check()


@pytest.mark.parametrize("kept", [0.1, 0.99])
def test_cut_off_file_says_so(tab, exported, tmp_path, kept):
    whole = exported.read_bytes()
    (tmp_path / "cut.html").write_bytes(whole[: int(kept * len(whole))])
    tab.page.goto((tmp_path / "cut.html").as_uri())
    expect(tab.page.get_by_role("alert")).to_contain_text("cut off")
