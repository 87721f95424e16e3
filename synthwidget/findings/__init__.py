"""Turn counts and metrics into the few things to fix, and a verdict."""

from synthwidget.findings.causes import differences
from synthwidget.findings.finding import Finding
from synthwidget.findings.verdict import Verdict, all_findings, verdict

__all__ = ["Finding", "Verdict", "all_findings", "differences", "verdict"]
