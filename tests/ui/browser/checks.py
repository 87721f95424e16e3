"""What must hold of the widget and of the exported file alike."""

import re

import pypdfium2
from cases import HOSTILE, TABS
from playwright.sync_api import expect

COLOURS_IN = """(chart) => {
    const colours = new Set();
    const visit = (node) => {
        if (node.tagName === "CANVAS" && node.width && node.height) {
            const pixels = node.getContext("2d").getImageData(0, 0, node.width, node.height).data;
            for (const pixel of new Uint32Array(pixels.buffer)) colours.add(pixel);
        }
        for (const child of [...(node.shadowRoot?.children ?? []), ...node.children]) visit(child);
    };
    visit(chart);
    return colours.size;
}"""
PICTURE_OF = """(chart) => {
    const visit = (node) => node.tagName === "CANVAS"
        ? node.toDataURL()
        : [...(node.shadowRoot?.children ?? []), ...node.children].map(visit).join("");
    return visit(chart);
}"""


def _text(page):
    return "".join(page.get_textpage().get_text_bounded().split())


def printed_texts(pdf, start):
    """The text, without spaces, of the page that starts so."""
    return next(text for text in map(_text, pypdfium2.PdfDocument(pdf)) if text.startswith(start))


def paper_has_every_tab(pdf):
    """Of the demo's tables."""
    pages = list(pdf)
    texts = list(map(_text, pages))
    starts = {name: page for text, page in zip(texts, pages, strict=True) for name in TABS if text.startswith(name)}
    assert set(starts) == set(TABS[1:])
    assert "copiesrealdata" in texts[0]
    assert "Whatwascompared" in texts[-1] and "Signature" in texts[-1]
    for name in ("Heatmap", "Distributions", "Similarity", "Likelihood"):
        pixels = starts[name].render().to_numpy()[..., :3]
        # Text alone tints under a twentieth of a page, and a dark theme nearly all of it.
        assert 0.06 < (pixels.min(axis=2) < 250).mean() < 0.6, name


def every_tab_has_results(widget):
    charts = {"Heatmap": 2, "Distributions": 8, "Clusters": 3, "Similarity": 1}
    for name in TABS:
        widget.open(name)
        expect(widget.panel.locator(".sw-notice")).to_be_hidden()
        # There is no holdout, which only the membership attack needs.
        blank = widget.panel.locator(".sw-figures", has_text=re.compile("Not assessed"))
        expect(blank).to_have_text(["Membership AUCNot assessed"] if name == "Overview" else [])
        expect(widget.panel).to_contain_text("expected")
        assert widget.charts.count() == charts.get(name, 0) or name == "Likelihood"
        for chart in widget.charts.all():
            assert len(chart.get_attribute("aria-label")) > 20
            assert chart.evaluate(COLOURS_IN) > 10, f"a chart on {name} is blank"


def hostile_text_stays_text(widget):
    expect(widget.panel).to_contain_text(HOSTILE[0])
    for name in TABS:
        widget.open(name)
        expect(widget.panel.locator(".sw-notice")).to_be_hidden()
    widget.open("Distributions")
    assert sorted(widget.panel.get_by_role("heading").all_text_contents()) == sorted(HOSTILE)
    for name in HOSTILE:
        chart = (
            widget.panel.locator(".sw-card")
            .filter(has=widget.page.get_by_role("heading", name=name))
            .get_by_role("img")
        )
        titles = set()
        for _ in HOSTILE:
            chart.press("ArrowDown")
            titles.add(widget.tooltip.locator("strong").text_content())
        assert titles == {f"{name}: {label}" for label in HOSTILE}
    assert widget.root.evaluate("(root) => root.scrollWidth <= root.clientWidth")
    assert widget.root.locator("img, script, mjx-container").count() == 0
    assert widget.page.evaluate("window.hacked") is None


def ranking_switch_keeps_the_view(widget):
    board = widget.panel.get_by_role("group", name="Leaderboard")
    expect(board.get_by_role("rowheader")).to_have_text(["honest", "shuffled", "copy"])
    expect(board.get_by_role("row").last.locator(".sw-badge").nth(1)).to_have_text("found")
    assert widget.chart("Fidelity against").evaluate(COLOURS_IN) > 10
    switch = widget.root.get_by_role("combobox", name="Synthetic table")
    expect(switch).to_have_value("honest")

    widget.open("Heatmap")
    widget.pick("First column", "support_calls")
    widget.pick("Second column", "satisfaction")
    expect(widget.chart("histograms of support_calls and satisfaction in both tables. 0 of")).to_be_visible()
    switch.select_option("copy")
    expect(widget.panel).to_contain_text("Fidelity 1.000")
    widget.expect_tab("Heatmap")
    expect(widget.chart("histograms of support_calls and satisfaction")).to_be_visible()
    widget.open("Overview")
    expect(widget.panel.locator(".sw-verdict")).to_contain_text("copies real data")
    expect(widget.panel.locator(".sw-score").first).to_contain_text("Copied rows")
    expect(widget.root.locator(".sw-badges .sw-badge").first).to_have_text("Copying: found")


def histories_tab_follows_a_column(widget):
    """On `demo.visits`."""
    widget.open("Histories")
    expect(widget.root.get_by_role("combobox", name="Column to follow")).to_have_value("weight")
    expect(widget.panel).to_contain_text("History AUC")
    for description in ("of number of rows", "Median of weight", "weight (typical step)", "previous weight and next"):
        assert widget.chart(description).evaluate(COLOURS_IN) > 10, description
    widget.button("Over day").click()
    widget.hover(widget.chart("Median of weight, across: day"), 0.2, 0.5)
    expect(widget.tooltip).to_contain_text("middle half")
    widget.pick("Column to follow", "treatment")
    expect(widget.chart("Share with treatment")).to_have_count(3)
    expect(widget.chart("previous treatment and next treatment in both tables. 0 of")).to_be_visible()
    widget.hover(widget.settled().chart("previous treatment"), 0.2, 0.4)
    expect(widget.tooltip).to_contain_text("steps)")


def history_findings_open_their_evidence(widget):
    """On `demo.visits`. What the sentence cites is the first plot under it."""
    widget.open("Overview").button("Values jump too much").click()
    widget.expect_tab("Histories")
    expect(widget.charts.first).to_have_accessible_name(re.compile(r"Distribution of weight \(\w+ step\)"))
    widget.button("Back to the findings").click()
    widget.expect_tab("Overview").button("blood_group should stay the same").click()
    widget.expect_tab("Histories")
    expect(widget.charts.first).to_have_accessible_name(re.compile(r"previous blood_group .* [1-9] of 16 cells"))


def every_tab_speaks_of_histories(widget):
    for name in TABS:
        widget.open(name)
        expect(widget.panel.locator(".sw-notice")).to_be_hidden()
        expect(widget.panel).to_contain_text("expected")
        text = re.sub("number of rows|judge rows and histories|Each row is one", "", widget.panel.inner_text())
        left = re.findall(r".*\b[Rr]ows?\b.*", text)
        assert not left, (name, left)
        assert all(chart.evaluate(COLOURS_IN) > 10 for chart in widget.charts.all())


def responds(widget):
    """A click reaches the kernel, and its answer is drawn."""
    widget.open("Distributions")
    counts = widget.root.locator(".sw-counts")
    before = counts.inner_text()
    widget.click(widget.charts.first, 0.5, 0.15)
    expect(counts).not_to_have_text(before, use_inner_text=True)
    assert widget.settled().charts.first.evaluate(COLOURS_IN) > 10
