"""The Distributions tab: every column's counts, with curves for those that have many values."""

from typing import TypedDict

import numpy as np

from synthwidget.evaluation import Comparison
from synthwidget.io.formats.durations import DAY
from synthwidget.metrics.fidelity.distributions import density
from synthwidget.metrics.fidelity.distributions import histogram as binned
from synthwidget.metrics.fidelity.jensen_shannon import Fidelity
from synthwidget.stats.cells import many_outside_range
from synthwidget.tables import Column, design_of
from synthwidget.tables.clocks import zoned_text
from synthwidget.tables.rounding import round_15_digits, upper_date_text, value_text
from synthwidget.tables.schema import MIN_CELL_COUNT
from synthwidget.ui.views.axes import BinBounds, Histogram, column_ticks
from synthwidget.ui.views.plain import Both, both, number, numbers, row_counts
from synthwidget.ui.views.tab import Tab

# A histogram's axis leaves out the far tails on purpose, so a share up to this is not worth a remark.
_OFF_AXIS_SHARE = 0.005
# A curve may smooth away noise, but not a spike or a hole. So the bins are drawn as they are where one value has a
# level to itself, or a bin is this many standard errors from the curve, beside the few rows moved in from a tail.
_SMOOTHED_Z = 4


class Distribution(TypedDict):
    """`beyond` is whether the column differs beyond chance, and `remarks` say what its plot cannot show."""

    name: str
    counts: Both[list[int]]
    rows: Both[int]
    score: float | None
    expected: float | None
    beyond: bool
    histogram: Histogram | None
    remarks: list[str]


class DistributionsView(TypedDict):
    columns: list[Distribution]


def distributions(comparison: Comparison) -> DistributionsView:
    result, width = comparison.result(Fidelity), len(comparison.schema.columns)
    scores, expected, beyond = _diagonals(result, width)
    tables = comparison.original, comparison.synthetic
    return {
        "columns": [
            {
                "name": str(comparison.schema.names[j]),
                "counts": both(*(table.counts.column(j).tolist() for table in tables)),
                "rows": row_counts(comparison),
                "score": number(scores[j]),
                "expected": number(expected[j]),
                "beyond": bool(beyond[j] > 0),
                "histogram": _histogram(comparison, j),
                "remarks": _remarks(comparison, j),
            }
            for j in worst_first(result, width)
        ]
    }


def worst_first(result: Fidelity, width: int) -> list[int]:
    """The columns' positions, furthest beyond chance first."""
    scores, expected, beyond = _diagonals(result, width)
    return np.lexsort((np.nan_to_num(scores - expected), -np.nan_to_num(beyond, nan=-1))).tolist()


def _diagonals(result: Fidelity, width: int) -> list[np.ndarray]:
    return [
        np.diagonal(matrix.to_numpy(dtype=float)) if len(matrix) else np.full(width, np.nan)
        for matrix in (result.matrix, result.expected_matrix, result.beyond_chance)
    ]


def _histogram(comparison: Comparison, position: int) -> Histogram | None:
    column, tables = comparison.schema.columns[position], (comparison.original, comparison.synthetic)
    if not column.ordered or column.grid is None:
        return None
    curves, counts = density(*tables, position), [binned(table, position) for table in tables]
    smooth = np.array([curves.original, curves.synthetic]) * np.array(comparison.rows)[:, None]
    spiked = any(level.role == "value" for level in column.levels)
    faithful = not spiked and np.all(np.abs(counts - smooth) <= _SMOOTHED_Z * np.sqrt(smooth) + MIN_CELL_COUNT)
    return {
        "edges": column.grid.tolist(),
        "ticks": column_ticks(column.grid[0], column.grid[-1], column),
        "counts": both(*(each.tolist() for each in counts)),
        "curves": both(numbers(curves.original, 5), numbers(curves.synthetic, 5)) if faithful else None,
        "rows": row_counts(comparison),
        **_bounds(column, column.grid),
    }


def _remarks(comparison: Comparison, position: int) -> list[str]:
    column, tables = comparison.schema.columns[position], (comparison.original, comparison.synthetic)
    if not column.ordered:
        return []
    details, rows = [table.details[position] for table in tables], np.array(comparison.rows)
    remarks = []
    outside = (details[1].below + details[1].above) / rows[1]
    # The range is that of the whole original, under any filter.
    if many_outside_range(outside, design_of(comparison.original.whole, comparison.synthetic)):
        remarks.append(f"Outside the real range: {_percent(outside)} of synthetic {comparison.schema.noun}.")
    if column.grid is None:
        return remarks

    missing = np.array([table.counts.column(position)[-1] * column.has_missing for table in tables])
    unseen = rows - missing - [detail.counts.sum() for detail in details]
    for name, shares, least in (("Missing", missing / rows, 0), ("Off the axis", unseen / rows, _OFF_AXIS_SHARE)):
        if shares.max() > least:
            remarks.append(f"{name}: {_percent(shares[0])} original, {_percent(shares[1])} synthetic.")
    return remarks + [f"In {column.unit}."] * bool(column.unit)


def _percent(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.001 else f"{share:.1%}"


def _bounds(column: Column, edges: np.ndarray) -> BinBounds:
    """Edges lie halfway between possible values."""
    is_date, step = column.kind == "datetime", column.step
    if step:
        edges = np.ceil(edges / step) * step
    lows, highs = edges[:-1].tolist(), (edges[1:] - step).tolist()
    if column.zone not in (None, "UTC"):
        starts, ends = ([zoned_text(each, str(column.zone)) for each in side] for side in (lows, highs))
        return {"lows": starts, "highs": ends}
    if is_date:
        upper = [upper_date_text(high) if step < DAY else value_text(high, True) for high in highs]
        return {"lows": [value_text(low, True) for low in lows], "highs": upper}
    return {"lows": [round_15_digits(low) for low in lows], "highs": [round_15_digits(high) for high in highs]}


TAB = Tab(working="Counting rows", aggregates={"distributions": distributions})
