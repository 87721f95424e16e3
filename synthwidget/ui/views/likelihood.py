"""The Likelihood tab: how probable the rows are, and on request the rows themselves as points."""

from typing import TypedDict

import numpy as np

from synthwidget.evaluation import Comparison
from synthwidget.metrics.fidelity.likelihood import METRIC, Likelihood
from synthwidget.metrics.metric import Score
from synthwidget.tables import Chunk, Column
from synthwidget.ui.views.axes import Histogram, Tick, column_ticks, histogram
from synthwidget.ui.views.plain import Both, Reason, both, numbers
from synthwidget.ui.views.rows import SHOWN_ROWS, RowTable, cell_texts, line, row_heading, shown_frame
from synthwidget.ui.views.scores import Headline, card, headline
from synthwidget.ui.views.tab import Tab

# More points would hide each other. A wide table gets fewer, to keep the message small, but enough to show a shape.
_POINTS, _FEWEST_POINTS = 1000, 100
_CELLS = 60_000
# The conventional tail. It only describes the rows, and raises no finding.
_TAIL = 0.05
# The part of an axis that is set aside for missing values: room for their jitter, and a gap.
_MISSING_BAND = 0.14


class LikelihoodView(Headline):
    histogram: Histogram


class PointAxis(TypedDict):
    """`named` is whether its ticks are the names of levels."""

    ticks: list[Tick]
    named: bool


class Points(TypedDict):
    """`places` and `levels` hold a list for each column."""

    places: list[list[float]]
    levels: list[list[int]]
    scores: list[float]
    rarity: list[float]


class LikelihoodPoints(TypedDict):
    axes: list[PointAxis]
    suggested: list[str]
    tables: Both[Points]


def likelihood(comparison: Comparison) -> LikelihoodView | Reason:
    result = comparison.result(Likelihood)
    if result.reason:
        return Reason(reason=result.reason)
    heading = headline(comparison, METRIC)
    scores = _scores(*np.quantile(result.original, [_TAIL, 1 - _TAIL]))
    heading["scores"] += [card(score, result, comparison.schema) for score in scores]
    return {**heading, "histogram": histogram(result.original, result.synthetic)}


def _scores(low: float, high: float) -> list[Score[Likelihood]]:
    """Scores that only this tab shows, given where the original's two tails begin."""
    return [
        Score(
            "Unlikely rows",
            lambda result: float(np.mean(result.synthetic > high)),
            lambda result: float(np.mean(result.original > high)),
            f"The share of synthetic rows that are less probable than {1 - _TAIL:.0%} of real rows.",
            scale=(0, 0.5),
            percent=True,
        ),
        Score(
            "Typical surprise",
            lambda result: float(np.median(result.synthetic)),
            lambda result: float(np.median(result.original)),
            "The median negative log probability. Higher means strange rows; lower, bland ones.",
            scale=(np.floor(low), np.floor(high) + 1),
        ),
    ]


def likelihood_points(comparison: Comparison) -> LikelihoodPoints | Reason:
    """Every column of a sample of rows, so that changing the axes needs no further request."""
    result, columns = comparison.result(Likelihood), comparison.schema.columns
    if result.reason:
        return Reason(reason=result.reason)
    sides = (result.original_rows, result.original), (result.synthetic_rows, result.synthetic)
    # Equal numbers of points, or the larger table would look denser.
    size = min(_POINTS, max(_CELLS // len(columns), _FEWEST_POINTS), *(len(scores) for _, scores in sides))
    random = np.random.default_rng(0)

    def points(chunk: Chunk | None, scores: np.ndarray) -> Points:
        assert chunk is not None, "a result without a reason has rows"
        sample, surprise = chunk.take(slice(size)), scores[:size]
        rank = np.searchsorted(np.sort(result.original), surprise) / len(result.original)
        return {
            "places": [numbers(_places(sample, j, column, random)) for j, column in enumerate(columns)],
            "levels": sample.codes.tolist(),
            "scores": numbers(surprise, 2),
            # Cubed, so that only the tail stands out.
            "rarity": numbers(rank**3, 2),
        }

    smooth_first = sorted(columns, key=lambda column: (column.grid is None, not column.ordered))
    return {
        "axes": [_axis(column) for column in columns],
        "suggested": [str(column.name) for column in (smooth_first * 3)[:3]],
        "tables": both(points(*sides[0]), points(*sides[1])),
    }


def _scaled(values: np.ndarray, column: Column, grid: np.ndarray) -> np.ndarray:
    start = _MISSING_BAND * column.has_missing
    return start + (1 - start) * ((values - grid[0]) / (grid[-1] - grid[0])).clip(0, 1)


def _places(sample: Chunk, position: int, column: Column, random: np.random.Generator) -> np.ndarray:
    """From 0 to 1 along an axis. Rows of one level are spread out, or they would hide each other."""
    jitter = random.uniform(-0.3, 0.3, len(sample))
    if column.grid is None:
        return (sample.codes[position] + 0.5 + jitter) / len(column.levels)
    values = sample.values[position]
    return np.where(np.isnan(values), (0.3 + jitter / 2) * _MISSING_BAND, _scaled(values, column, column.grid))


def _axis(column: Column) -> PointAxis:
    if column.grid is None:
        size = len(column.levels)
        return {
            "ticks": [((i + 0.5) / size, level.label) for i, level in enumerate(column.levels)],
            "named": True,
        }
    marks = column_ticks(column.grid[0], column.grid[-1], column)
    places = _scaled(np.array([value for value, _ in marks]), column, column.grid).tolist()
    missing = [(0.3 * _MISSING_BAND, "missing")] * column.has_missing
    return {"ticks": missing + list(zip(places, (label for _, label in marks), strict=True)), "named": False}


def outliers(comparison: Comparison) -> RowTable | Reason:
    result = comparison.result(Likelihood)
    if result.reason:
        return Reason(reason=result.reason)
    frame = shown_frame(result.outliers(SHOWN_ROWS), comparison.schema)
    lines = [
        line(
            row_heading("synthetic", position, comparison.schema),
            "synthetic",
            [f"{row.iloc[-1]:.1f}", *cell_texts(row.iloc[:-1])],
        )
        for position, row in frame.iterrows()
    ]
    return {"columns": ["Surprise", *map(str, frame.columns[:-1])], "lines": lines}


TAB = Tab(
    working="Fitting a model of the original",
    aggregates={"likelihood": likelihood},
    records={"likelihood_points": likelihood_points, "outliers": outliers},
)
