"""The Rules tab: what always holds in the original, and the synthetic rows that break it."""

from typing import TypedDict

from synthwidget.evaluation import Comparison
from synthwidget.findings.rules import Checked
from synthwidget.metrics.rules.rules import Rules
from synthwidget.ui.views.plain import Both, Reason, both, number
from synthwidget.ui.views.rows import SHOWN_ROWS, RowTable, cell_texts, line, row_heading, shown_frame
from synthwidget.ui.views.tab import Tab

# Each may take a pass over the synthetic table, so only the worst rules' rows are fetched.
_RULES_WITH_ROWS = 30
# A rule's own columns come first, then as many others as help to recognise a row.
_SHOWN_COLUMNS = 12
_KINDS = {
    "declared": "Your rule",
    "formula": "Formula",
    "dependency": "Lookup",
    "order": "Order",
    "combination": "Combination that never occurs",
    "missing together": "Missing values",
    "one of": "Block of flags",
    "digits": "Time or date in digits",
    "unique": "Key",
    "static": "Fixed within a history",
    "rising": "Rising within a history",
}


class RuleLine(TypedDict):
    """`breaks` of each table's `rows` break the rule. `listed` is whether the view of violations has some of them."""

    text: str
    kind: str
    declared: bool
    columns: list[str]
    broken: bool
    breaks: Both[int]
    rows: Both[int]
    expected: float | None
    listed: bool


class RulesView(TypedDict):
    rules: list[RuleLine]
    problems: list[str]
    note: str | None


class ViolationsView(TypedDict):
    """Some rows that break each rule, by its place in the list."""

    tables: dict[str, RowTable]


def _listed(result: Rules) -> list[int]:
    return [i for i, each in enumerate(result.checked) if each.synthetic.breaks][:_RULES_WITH_ROWS]


def _line(rule: Checked, listed: bool) -> RuleLine:
    return {
        "text": rule.text,
        "kind": _KINDS[rule.kind],
        "declared": rule.kind == "declared",
        "columns": [str(name) for name in rule.columns],
        "broken": rule.broken,
        "breaks": both(rule.original.breaks, rule.synthetic.breaks),
        "rows": both(rule.original.rows, rule.synthetic.rows),
        "expected": number(rule.expected, 1),
        "listed": listed,
    }


def rules(comparison: Comparison) -> RulesView | Reason:
    result = comparison.result(Rules)
    if result.reason:
        return Reason(reason=result.reason)
    listed = _listed(result)
    return {
        "rules": [_line(each, i in listed) for i, each in enumerate(result.checked)],
        "problems": list(result.problems),
        "note": (result.note or "").removeprefix(" ".join(result.problems)).strip() or None,
    }


def violations(comparison: Comparison) -> ViolationsView:
    result = comparison.result(Rules)
    return {"tables": {str(i): _rows(comparison, result, i) for i in _listed(result)}}


def _rows(comparison: Comparison, result: Rules, i: int) -> RowTable:
    own, frame = list(result.checked[i].columns), result.violations(i, SHOWN_ROWS)
    names = [*own, *[name for name in frame.columns if name not in own][: max(_SHOWN_COLUMNS - len(own), 0)]]
    lines = [
        line(row_heading("synthetic", position, comparison.schema), "synthetic", cell_texts(row))
        for position, *row in shown_frame(frame[names], comparison.schema).itertuples()
    ]
    for each in lines:
        each["marked"] = [name in own for name in names]
    return {"columns": [str(name) for name in names], "lines": lines}


TAB = Tab(working="Checking rules", aggregates={"rules": rules}, records={"violations": violations}, switches=False)
