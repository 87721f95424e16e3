"""The Utility tab's forest plot: each model's effects in both tables."""

import math
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from synthwidget.evaluation import Comparison
from synthwidget.metrics.utility.effects.effects import METRIC, Effects
from synthwidget.stats.conclusions import chance_range
from synthwidget.ui.views.plain import Both, Reason, both, number
from synthwidget.ui.views.scores import Headline, headline


class EffectInterval(TypedDict):
    value: float
    low: float
    high: float


class EffectLine(TypedDict):
    """A table has no interval for a term that it cannot estimate."""

    term: str
    estimates: Both[EffectInterval | None]
    overlap: float | None
    changed: str | None


class EffectModel(TypedDict):
    """Changed terms come first. With a `ratio`, estimates are the logarithms of that. `hidden` terms are private."""

    name: str
    outcome: str
    method: str
    ratio: str | None
    retained: float | None
    chance: tuple[float, float] | None
    lines: list[EffectLine]
    hidden: int


class EffectsView(Headline):
    models: list[EffectModel]
    problems: list[str]


def effects(comparison: Comparison) -> EffectsView | Reason:
    result = comparison.result(Effects)
    if result.reason:
        return Reason(reason=result.reason)
    table, shared = result.table, result.shared_table
    models = [
        _model(line, shared[shared["model"] == line["model"]], int((table["model"] == line["model"]).sum()))
        for line in result.models.to_dict("records")
    ]
    return {**headline(comparison, METRIC), "models": models, "problems": list(result.problems)}


def _model(line: dict[Any, Any], shown: pd.DataFrame, terms: int) -> EffectModel:
    # The user's own terms keep their order. Of the others, the clearest come first.
    clarity = (shown["original"] / (shown["original_high"] - shown["original_low"])).abs().to_numpy()
    order = np.lexsort((-clarity * (not line["given"]), shown["changed"].isna()))
    low, high = chance_range(line["expected"], line["error"])
    return {
        "name": line["model"],
        "outcome": str(line["outcome"]),
        "method": line["method"],
        "ratio": line["ratio"],
        "retained": number(line["retained"]),
        "chance": (float(low), float(high)) if math.isfinite(high) else None,
        "lines": [_line(each) for each in shown.iloc[order].to_dict("records")],
        "hidden": terms - len(shown),
    }


def _line(line: dict[Any, Any]) -> EffectLine:
    def interval(table: str) -> EffectInterval | None:
        value, low, high = (float(line[table + end]) for end in ("", "_low", "_high"))
        return {"value": value, "low": low, "high": high} if math.isfinite(value + low + high) else None

    estimates = both(interval("original"), interval("synthetic"))
    return {
        "term": line["term"],
        "estimates": estimates,
        "overlap": number(line["overlap"]),
        "changed": line["changed"],
    }
