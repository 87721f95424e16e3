"""The Heatmap tab: three scores for every pair of columns, and one pair's 2-D histograms."""

from typing import TypedDict

import numpy as np
import pandas as pd

from synthwidget.evaluation import Comparison
from synthwidget.metrics.fidelity.accuracy import Accuracy
from synthwidget.metrics.fidelity.correlation import Correlation
from synthwidget.metrics.fidelity.jensen_shannon import Fidelity
from synthwidget.metrics.metric import Score
from synthwidget.metrics.registry import metric_of
from synthwidget.stats.cells import excess_shares
from synthwidget.tables import design_of
from synthwidget.ui.views.plain import Both, row_counts, scores
from synthwidget.ui.views.scores import ScoreCard, card
from synthwidget.ui.views.tab import Tab

# Past this, a cell would be under four pixels wide.
_MOST_COLUMNS = 120
# The gap beyond chance that gets the strongest colour is half of a figure's range, from 0 or -1 to 1.
_FULL_SCORE_GAP, _FULL_CORRELATION_GAP = 0.5, 1.0

# Only this tab shows it. A metric's own scores are on Overview too.
_CORRELATION: Score[Correlation] = Score(
    "Correlation difference",
    lambda result: result.mean,
    lambda result: result.expected,
    "The mean gap between the tables’ Pearson correlations of numbers and dates. 0 is none.",
    scale=(0, 0.3),
)


class MeasureHeading(TypedDict):
    name: str
    score: ScoreCard
    notes: list[str]


class BlankMeasure(MeasureHeading):
    reason: str


class Measure(MeasureHeading):
    """One way of scoring pairs. `gaps` and each of the `facts` hold the lower triangle, row by row.

    A gap is how far a cell is beyond chance, and `full` the gap that gets the strongest colour.
    """

    reason: None
    columns: list[str]
    worst_first: list[int]
    gaps: list[float | None]
    full: float
    facts: list[tuple[str, list[float | None]]]


class Pair(TypedDict):
    """Row counts, with the first column's levels down. `excess` is their difference in shares, beyond chance."""

    columns: tuple[str, str]
    rows: Both[int]
    original: list[list[int]]
    synthetic: list[list[int]]
    excess: list[list[float]]


class HeatmapView(TypedDict):
    measures: list[Measure | BlankMeasure]
    rows: Both[int]
    worst: Pair


def heatmap(comparison: Comparison) -> HeatmapView:
    measures = []
    for result in (comparison.result(Fidelity), comparison.result(Accuracy)):
        score = card(metric_of(type(result)).scores[0], result, comparison.schema)
        figures = {score["name"]: result.matrix, "Expected": result.expected_matrix}
        # Only fidelity can tell anything from a column paired with itself.
        diagonal = isinstance(result, Fidelity)
        measures.append(_measure(score, result.beyond_chance, _FULL_SCORE_GAP, figures, diagonal=diagonal))
    correlation = comparison.result(Correlation)
    figures = {
        "Original − synthetic": correlation.difference,
        "Expected size": correlation.expected_matrix,
        "Original": correlation.original,
        "Synthetic": correlation.synthetic,
    }
    gaps = correlation.beyond_chance.abs()
    score = card(_CORRELATION, correlation, comparison.schema)
    measures.append(_measure(score, gaps, _FULL_CORRELATION_GAP, figures, diagonal=False))
    worst = pair(comparison, *worst_pairs(comparison)[0])
    return {"measures": measures, "rows": row_counts(comparison), "worst": worst}


def _measure(
    score: ScoreCard, gaps: pd.DataFrame, full: float, figures: dict[str, pd.DataFrame], *, diagonal: bool
) -> Measure | BlankMeasure:
    """`figures` are what a cell's tooltip lists, beginning with its score and its expected score."""
    heading = MeasureHeading(name=score["name"], score=score, notes=[])
    if reason := score["reason"]:
        return BlankMeasure(**heading, reason=reason)
    cells = np.nan_to_num(gaps.to_numpy())
    observed, expected = (matrix.abs().to_numpy() for matrix in list(figures.values())[:2])
    surprise = np.nan_to_num(np.abs(observed - expected)).sum(axis=1)
    # A column's worst cell counts as well as its average, so that one broken pair stays in sight.
    order = np.lexsort((-surprise, -cells.max(axis=1) - cells.mean(axis=1)))[:_MOST_COLUMNS]
    kept = np.sort(order)
    down, across = (kept[side] for side in np.tril_indices(len(kept)))
    if len(kept) < len(gaps):
        heading["notes"] = [f"The heatmap holds the {len(kept)} worst of {len(gaps):,} columns; the score covers all."]
    scored = (down != across) | diagonal

    def triangle(matrix: pd.DataFrame) -> list[float | None]:
        return scores(np.where(scored, matrix.to_numpy(dtype=float)[down, across], np.nan))

    return {
        **heading,
        "reason": None,
        "columns": [str(name) for name in gaps.index[kept]],
        "worst_first": np.searchsorted(kept, order).tolist(),
        "gaps": triangle(gaps),
        "full": full,
        "facts": [(name, triangle(matrix)) for name, matrix in figures.items()],
    }


def worst_pairs(comparison: Comparison) -> np.ndarray:
    """The positions of every pair of columns, a pair a row, furthest beyond chance first."""
    result, width = comparison.result(Fidelity), len(comparison.schema.columns)
    if width == 1:
        return np.zeros((1, 2), dtype=int)
    upper = np.triu_indices(width, 1)
    beyond = np.nan_to_num(result.beyond_chance.to_numpy()[upper], nan=-1)
    shortfall = np.nan_to_num(result.expected_matrix.to_numpy()[upper] - result.matrix.to_numpy()[upper])
    return np.column_stack(upper)[np.lexsort((-shortfall, -beyond))]


def pair(comparison: Comparison, a: int, b: int) -> Pair:
    return pairs(comparison, [(a, b)])[0]


def pairs(comparison: Comparison, positions: list[tuple[int, int]]) -> list[Pair]:
    differing = comparison.result(Fidelity).beyond_chance.to_numpy() > 0
    return [_grids(comparison, a, b, differing[a, b]) for a, b in positions]


def _grids(comparison: Comparison, a: int, b: int, differs: bool) -> Pair:
    tables, names = (comparison.original, comparison.synthetic), comparison.schema.names
    original, synthetic = (table.counts.pair(a, b) for table in tables)
    rows = row_counts(comparison)
    shares = original / rows["original"], synthetic / rows["synthetic"]
    return {
        "columns": (str(names[a]), str(names[b])),
        "rows": rows,
        "original": original.tolist(),
        "synthetic": synthetic.tolist(),
        # Adding zero turns -0.0 into 0.0.
        "excess": (excess_shares(*shares, design_of(*tables), differs=differs) + 0.0).round(5).tolist(),
    }


TAB = Tab(working="Scoring every pair of columns", aggregates={"heatmap": heatmap}, of_columns={"pair": pair})
