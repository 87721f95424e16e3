"""From tests to the few things to fix: detect the differences, merge symptoms of one cause, and word them last."""

from synthwidget.findings import fixes, wording  # noqa: F401 (give each kind of evidence its remedy and sentence)
from synthwidget.findings.finding import Evidence, Finding, Question, fixed_by, remedy, sentence
from synthwidget.findings.verdict import Verdict

__all__ = ["Evidence", "Finding", "Question", "Verdict", "fixed_by", "remedy", "sentence"]
