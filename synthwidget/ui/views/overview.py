"""The Overview tab, in stages from quickest to slowest: quick scores, differences, the verdict, the other scores."""

import hashlib
from functools import partial
from typing import Any, TypedDict

from synthwidget.evaluation import Comparison
from synthwidget.findings import Finding
from synthwidget.findings.history_evidence import OfHistories
from synthwidget.metrics.metric import Metric
from synthwidget.metrics.registry import METRICS
from synthwidget.ui.views.answers import Answer, VerdictWords, answers, verdict_words
from synthwidget.ui.views.conditions import WhereJson, narrowed, where_json
from synthwidget.ui.views.exhibits import Breakdown, Exhibit, Mark, breakdown, cited_lines, exhibits, marks
from synthwidget.ui.views.nouns import reworded
from synthwidget.ui.views.scores import Headline, headline
from synthwidget.ui.views.subject import by_entity
from synthwidget.ui.views.tab import Tab

_QUICK = [metric for metric in METRICS if metric.scores and metric.quick]
_SLOW = [metric for metric in METRICS if metric.scores and not metric.quick]
# The verdict has to wait for these anyway, so their scores come with it. Copying leads, since it flatters the rest.
_WITH_VERDICT = [
    metric
    for question in ("copying", "disclosure", "fidelity")
    for metric in _SLOW
    if metric.check and metric.check.question == question
]
# Each of the others has a view of its own, so that none waits for another.
_LATER: dict[str, Metric[Any]] = {f"{metric.name}_headline": metric for metric in _SLOW if not metric.check}


class Stage(TypedDict):
    """A view that gives a Headline after the verdict, with its metric's name and tab."""

    view: str
    metric: str
    tab: str | None


class OverviewView(Headline):
    left_out: list[tuple[str, str]]
    later: list[Stage]


class FindingCard(TypedDict):
    """`tab`, `where`, `columns` and `by_entity` lead to its evidence. `summary` is the histories' column it cites.

    There its `exhibits` are drawn, and its `marks` and the `lines` of a table are picked out.
    """

    id: str
    kind: str
    message: str
    fix: str
    serious: bool
    columns: list[str]
    where: WhereJson
    tab: str | None
    by_entity: bool
    summary: str | None
    exhibits: list[Exhibit]
    breakdown: Breakdown | None
    marks: list[Mark]
    lines: list[str]


class DifferencesView(TypedDict):
    findings: list[FindingCard]


class VerdictView(Headline, DifferencesView):
    words: VerdictWords
    answers: list[Answer]
    sentence: str
    caveats: list[str]


def overview(comparison: Comparison) -> OverviewView:
    quick = headline(comparison, *_QUICK)
    return {
        "scores": quick["scores"],
        "notes": [*comparison.schema.notes, *quick["notes"]],
        "left_out": [(str(name), reason) for name, reason in comparison.schema.left_out.items()],
        "later": [
            {"view": view, "metric": metric.name, "tab": metric.tab}
            for view, metric in _LATER.items()
            if metric in comparison.metrics
        ],
    }


def differences(comparison: Comparison) -> DifferencesView:
    return {"findings": [_finding(each, comparison) for each in comparison.differences]}


def verdict(comparison: Comparison) -> VerdictView:
    result = comparison.verdict
    return {
        "words": verdict_words(comparison),
        "answers": answers(comparison),
        "sentence": reworded(result.sentence, comparison.schema),
        "caveats": [reworded(each, comparison.schema) for each in result.caveats],
        "findings": [_finding(each, comparison) for each in comparison.findings],
        **headline(comparison, *_WITH_VERDICT),
    }


def _later(metric: Metric[Any], comparison: Comparison) -> Headline:
    return headline(comparison, metric)


def finding_id(finding: Finding) -> str:
    """The same in every list that has the finding, and after a reload."""
    return hashlib.sha256(finding.message.encode(errors="replace")).hexdigest()[:8]


def _finding(finding: Finding, comparison: Comparison) -> FindingCard:
    evidence, schema = finding.evidence, comparison.schema_for(finding.where)
    cited = evidence.part.columns if isinstance(evidence, OfHistories) else finding.columns
    if evidence.by_entity:
        columns = [str(name) for name in cited if name in by_entity(comparison).schema.names]
    else:
        columns = [str(name) for name in finding.columns if name in comparison.schema.names]
    named = marks(evidence, comparison)
    if evidence.tab == "heatmap":
        # The pair on show is the one that the sentence gives its example from.
        example = {each["column"] for each in named}
        columns.sort(key=lambda name: len(example) == 2 and name not in example)
    return {
        "id": finding_id(finding),
        "kind": finding.kind.capitalize(),
        "message": finding.message,
        "fix": finding.fix,
        "serious": finding.serious,
        "columns": columns,
        "where": where_json(narrowed(finding.where, comparison.filters, schema), schema),
        "tab": _evidence_tab(evidence.tab, columns),
        "by_entity": evidence.by_entity,
        "summary": str(cited[0]) if isinstance(evidence, OfHistories) and cited else None,
        "exhibits": exhibits(evidence),
        "breakdown": breakdown(evidence),
        "marks": named,
        "lines": cited_lines(evidence),
    }


def _evidence_tab(tab: str, columns: list[str]) -> str | None:
    """The heatmap needs two scored columns to show, and the distributions one."""
    if tab == "heatmap" and len(columns) < 2:
        tab = "distributions"
    return None if tab == "distributions" and not columns else tab


TAB = Tab(
    working="Counting rows",
    aggregates={
        "overview": overview,
        "differences": differences,
        "verdict": verdict,
        **{view: partial(_later, metric) for view, metric in _LATER.items()},
    },
    slow=("differences", "verdict", *_LATER),
)
