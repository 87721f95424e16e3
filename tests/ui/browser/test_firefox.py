"""The exported file in Firefox, which prints without letting promises settle first."""

import checks
import pypdfium2
import pytest
from cases import TABS
from firefox import EXECUTABLE, Firefox
from harness import wait_until

import synthwidget as sw
from synthwidget import demo

pytestmark = pytest.mark.skipif(not EXECUTABLE, reason="Firefox is not installed")


def test_tabs_evidence_turning_and_printing(tmp_path):
    path = sw.compare(*demo.tables(600)).to_html(tmp_path / "report.html", records=True)
    with Firefox(tmp_path) as firefox:
        firefox.open(path)
        firefox.settled()
        findings = firefox.evaluate("$$('button.sw-finding').length")
        assert findings >= 3
        for index in range(findings):
            firefox.click("button.sw-finding", index=index)
            assert firefox.evaluate("$$('.sw-evidence').length && $$('.sw-chart').length")
            firefox.click("button", "Back to the findings")

        for name in TABS:
            firefox.click("[role=tab]", name)
            assert firefox.evaluate("$$('[role=tabpanel]')[0].ariaLabel") == name
            assert not firefox.evaluate("$$('.sw-notice').length")
            assert all(colours > 10 for colours in firefox.evaluate(f"$$('.sw-chart').map({checks.COLOURS_IN})"))

        firefox.click("button", "3-D")
        original, synthetic = (f"$$('.sw-turnable')[{side}]" for side in (0, 1))
        still = firefox.evaluate(f"({checks.PICTURE_OF})({synthetic})")
        firefox.drag(original, 60, 20)
        wait_until(lambda: firefox.evaluate(f"({checks.PICTURE_OF})({synthetic})") != still)

        ready = "document.querySelector('.sw-paper .sw-chart') && !document.querySelector('.sw-paper [aria-busy]')"
        wait_until(lambda: firefox.evaluate(ready))
        (tmp_path / "report.pdf").write_bytes(firefox.pdf())
        checks.paper_has_every_tab(pypdfium2.PdfDocument(tmp_path / "report.pdf"))
        assert not firefox.problems
