"""The Utility tab: models trained on one table and tested on the other, and the effects in both."""

from typing import Any, TypedDict

from synthwidget.evaluation import Comparison
from synthwidget.metrics.utility.prediction import METRIC, Utility
from synthwidget.ui.views.effects import effects
from synthwidget.ui.views.plain import Reason, number
from synthwidget.ui.views.scores import Headline, headline
from synthwidget.ui.views.tab import Tab


class Candidate(TypedDict):
    """A column, with the scores of guessing it and of a model that is trained and tested on the original."""

    target: str
    task: str
    baseline: float | None
    original: float | None
    remark: str | None


class Target(Candidate):
    """`synthetic` scores that model on synthetic rows, and `trained_on_synthetic` the reverse (TSTR)."""

    synthetic: float | None
    trained_on_synthetic: float | None


class UtilityView(Headline):
    targets: list[Target]
    candidates: list[Candidate]


def utility(comparison: Comparison) -> UtilityView | Reason:
    result = comparison.result(Utility)
    if result.reason:
        return Reason(reason=result.reason)
    return {
        **headline(comparison, METRIC),
        "targets": [_target(line) for line in result.table.to_dict("records")],
        "candidates": [_candidate(line) for line in result.candidates.to_dict("records")],
    }


def _line(line: dict[Any, Any], original: float, remark: str | None) -> Candidate:
    return {
        "target": str(line["target"]),
        "task": f"{line['task']}, {line['metric']}" if line["task"] else "",
        "baseline": number(line["baseline"]),
        "original": number(original),
        "remark": remark,
    }


def _target(line: dict[Any, Any]) -> Target:
    return {
        **_line(line, line["original"], line["reason"]),
        "synthetic": number(line["synthetic"]),
        "trained_on_synthetic": number(line["trained_on_synthetic"]),
    }


def _candidate(line: dict[Any, Any]) -> Candidate:
    withheld = ", ".join(map(str, line["withheld"]))
    return _line(line, line["score"], line["reason"] or (withheld and f"Without {withheld}, which gives it away."))


TAB = Tab(
    working="Training a model for each column",
    aggregates={"utility": utility, "effects": effects},
)
