"""Headline scores as cards, made from what the metrics declare."""

import math
from typing import Any, TypedDict

from synthwidget.evaluation import Comparison
from synthwidget.metrics.metric import Metric, R, Score
from synthwidget.tables import Schema
from synthwidget.ui.views.nouns import reworded
from synthwidget.ui.views.plain import number

# A gauge takes in a share's chance range up to this. Any further, and the score itself would be squeezed.
_WIDEST = 1.5


class ScoreCard(TypedDict):
    """A score beside its expected value. `reason` is shown in place of a missing value.

    `chance` is where most honest samples would score, if that is known.
    """

    name: str
    value: float | None
    expected: float | None
    chance: tuple[float, float] | None
    scale: tuple[float, float]
    percent: bool
    help: str
    reason: str | None


class Headline(TypedDict):
    """Scores, and notes on the rows that were sampled for them."""

    scores: list[ScoreCard]
    notes: list[str]


def card(score: Score[R], result: R, schema: Schema) -> ScoreCard:
    """The gauge widens, to the next tenth, only to take in a value that lies off the score's own scale."""
    value, expected, reason = score.value(result), score.expected(result), score.reason(result)
    low, high = score.chance(result) if score.chance else (math.nan, math.nan)
    shown = [*score.scale, *(each for each in (value, expected, min(high, _WIDEST)) if math.isfinite(each))]
    return {
        "name": reworded(score.name, schema),
        "value": number(value),
        "expected": number(expected),
        "chance": (round(low, 6), round(high, 6)) if math.isfinite(low + high) else None,
        "scale": (math.floor(min(shown) * 10 + 1e-9) / 10, math.ceil(max(shown) * 10 - 1e-9) / 10),
        "percent": score.percent,
        "help": reworded(f"{score.help} {score.remark(result)}".strip(), schema),
        "reason": reason and reworded(reason, schema),
    }


def headline(comparison: Comparison, *metrics: Metric[Any]) -> Headline:
    """The scores of those metrics that apply to this comparison."""
    found = Headline(scores=[], notes=[])
    for metric in (each for each in metrics if each in comparison.metrics):
        result = comparison.result(metric.result)
        found["scores"] += [card(score, result, comparison.schema) for score in metric.scores]
        if note := reworded(result.note or "", comparison.schema):
            found["notes"].append(f"{metric.name.replace('_', ' ').capitalize()}: {note[0].lower()}{note[1:]}")
    return found
