"""The Histories tab: how long the histories are, and how one column moves along them."""

import math
from collections.abc import Hashable
from typing import TypedDict

import numpy as np

from synthwidget.evaluation import Comparison
from synthwidget.metrics.fidelity import courses
from synthwidget.metrics.fidelity.histories import METRIC
from synthwidget.metrics.fidelity.jensen_shannon import Fidelity
from synthwidget.tables import Column
from synthwidget.tables.entities.sample import EntitySample
from synthwidget.tables.rounding import round_15_digits, upper_date_text, value_text
from synthwidget.tables.schema import MIN_CELL_COUNT
from synthwidget.ui.views.axes import Tick, ticks
from synthwidget.ui.views.distributions import worst_first
from synthwidget.ui.views.heatmap import Pair
from synthwidget.ui.views.plain import TABLES, Both, Reason, both, number, numbers
from synthwidget.ui.views.rows import RowTable, cell_texts, line, row_heading, shown_frame
from synthwidget.ui.views.scores import Headline, headline
from synthwidget.ui.views.subject import by_entity, first_comparison
from synthwidget.ui.views.tab import Tab

# Each label gets a chart of its own, and this many fill two lines. The quartiles of a column with no more numbers
# than that would hardly move, so it gets shares too.
_CHARTED_LEVELS = 6
# As many lines as the eye can follow in one plot, and as many rows of each as can be pointed at.
_DRAWN_HISTORIES, _DRAWN_ROWS = 8, 40
# In a table each history takes up to a screen.
_LISTED_HISTORIES, _LISTED_ROWS = 3, 25
# Quartiles are kept to a hundredth of their column's standard deviation, or finer: about a pixel.
_DIGITS = 2
_NO_HISTORIES = "These rows belong to no history."


class Followed(TypedDict):
    """A column of the rows, and the histories' columns that sum it up, worst first."""

    name: str
    summaries: list[str]


class HistoriesView(TypedDict):
    """The columns, worst first. `length` is the histories' column that counts their rows."""

    columns: list[Followed]
    length: str
    mean_length: Both[float | None]
    notes: list[str]


class Scale(TypedDict):
    range: tuple[float, float]
    ticks: list[Tick]


class Track(TypedDict):
    """One table's line and the band around it, with each point in words."""

    low: list[float | None]
    middle: list[float | None]
    high: list[float | None]
    words: list[str | None]


class Series(TypedDict):
    """The share of a `level` in its 95% interval, or with no level the median between the quartiles."""

    level: int | None
    y: Scale
    tracks: Both[Track]


class CourseOver(TypedDict):
    """A course over position or time. Each band has a centre, its ends in words, and the entities behind it."""

    x: Scale
    centres: list[float]
    width: float
    bands: list[str]
    entities: Both[list[int]]
    series: list[Series]


class CourseView(TypedDict):
    """`unchanged` is the share of steps that stay on one level."""

    position: CourseOver | Reason
    time: CourseOver | Reason | None
    steps: Pair | Reason
    unchanged: Both[float | None] | None


class ExampleHistory(TypedDict):
    """`values` are empty where the column is drawn by its levels."""

    values: list[float | None]
    levels: list[int]
    words: list[str]


class ExampleView(TypedDict):
    x: Scale
    y: Scale | None
    histories: Both[list[ExampleHistory]]


def histories(comparison: Comparison) -> HistoriesView | Reason:
    whole = by_entity(comparison)
    if not all(whole.rows):
        return Reason(reason=_NO_HISTORIES)
    summaries: dict[Hashable, list[str]] = {}
    for j in worst_first(whole.result(Fidelity), len(whole.schema.columns)):
        name = whole.schema.names[j]
        summaries.setdefault(comparison.origins[name].source, []).append(str(name))
    (length,) = summaries.pop(comparison.schema.entity)
    summaries |= {name: [] for name in comparison.schema.names if name not in summaries}
    notes = list(whole.schema.notes[1:])
    if comparison.filters:
        notes.append("These are the whole histories of the entities that have any row in the filter.")
    return {
        "columns": [{"name": str(name), "summaries": own} for name, own in summaries.items()],
        "length": length,
        "mean_length": both(*(_mean_length(sample) for sample in _samples(comparison))),
        "notes": notes,
    }


def _mean_length(sample: EntitySample) -> float | None:
    return number(sample.lengths.mean(), 1) if len(sample.lengths) >= MIN_CELL_COUNT else None


def history_scores(comparison: Comparison) -> Headline:
    return headline(comparison, METRIC)


def course(comparison: Comparison, j: int) -> CourseView:
    """Aggregates only."""
    schema, name = comparison.schema, str(comparison.schema.names[j])
    timed = schema.order is not None and schema.position(schema.order) != j
    found: CourseView = {
        "position": _over(comparison, j, None),
        "time": _over(comparison, j, schema[schema.order]) if timed else None,
        "steps": Reason(reason=f"It takes {MIN_CELL_COUNT} histories of two or more rows in each table."),
        "unchanged": None,
    }
    if steps := courses.transitions(comparison.original, comparison.synthetic, j):
        grids = steps.original, steps.synthetic
        found["unchanged"] = both(*(number(grid.trace() / grid.sum()) for grid in grids))
        found["steps"] = {
            "columns": (name, name),
            "rows": both(*(int(grid.sum()) for grid in grids)),
            "original": steps.original.tolist(),
            "synthetic": steps.synthetic.tolist(),
            "excess": (steps.excess.round(5) + 0.0).tolist(),
        }
    return found


def _by_level(column: Column) -> bool:
    values = [level for level in column.levels if level.role != "missing"]
    return not column.ordered or (len(values) <= _CHARTED_LEVELS and all(each.role == "value" for each in values))


def _over(comparison: Comparison, j: int, order: Column | None) -> CourseOver | Reason:
    column, tables = comparison.schema.columns[j], (comparison.original, comparison.synthetic)
    bands = courses.bands_of(tables[1], tables[0], order is not None)
    trends = (courses.shares if _by_level(column) else courses.quartiles)(*tables, j, bands)
    shown = np.flatnonzero(trends[0].entities + trends[1].entities)
    if not len(shown):
        return Reason(reason="Too few entities have a value at any one point to draw a course.")
    figures = np.array([trend.figures[..., shown] for trend in trends])
    entities = np.array([trend.entities[shown] for trend in trends])
    lows, highs = bands.edges[shown], bands.edges[shown + 1] - bands.step
    width, is_date = float(bands.edges[1] - bands.edges[0]), order is not None and order.kind == "datetime"
    centres = (lows + highs) / 2
    return {
        "x": _stepped(centres[0] - width / 2, centres[-1] + width / 2, bands.step, is_date),
        "centres": centres.tolist(),
        "width": width,
        "bands": [_band_words(*ends, bands.step, is_date) for ends in zip(lows, highs, strict=True)],
        "entities": both(*entities.tolist()),
        "series": _share_series(figures, entities) if _by_level(column) else [_quartile_series(figures, column)],
    }


def _stepped(low: float, high: float, step: float, is_date: bool = False) -> Scale:
    """An axis with no tick between possible values."""
    whole = is_date or step != 1
    return {"range": (low, high), "ticks": [each for each in ticks(low, high, is_date) if whole or each[0] % 1 == 0]}


def _band_words(low: float, high: float, step: float, is_date: bool) -> str:
    start = value_text(round_15_digits(low), is_date)
    end = upper_date_text(high) if is_date and step == 1 else value_text(round_15_digits(high), is_date)
    return start if start == end else f"{start} to {end}"


def _scale(values: np.ndarray, column: Column) -> Scale:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    margin = (high - low) / 12 or 10.0 ** math.ceil(math.log10(max(column.scale, abs(high) / 1000)))
    return {
        "range": (low - margin, high + margin),
        "ticks": ticks(low - margin, high + margin, column.kind == "datetime"),
    }


def _quartile_series(figures: np.ndarray, column: Column) -> Series:
    """`figures` are tables, by low, middle and high, by series, by bands."""
    is_date, digits = column.kind == "datetime", max(_DIGITS - math.floor(math.log10(column.scale)), 0)
    step = column.step or 1
    figures = (figures[:, :, 0] / step).round() * step if is_date else figures[:, :, 0].round(digits)

    def words(low: float, middle: float, high: float) -> str | None:
        if np.isnan(middle):
            return None
        rest = "" if np.isnan(low) else f" (middle half {value_text(low, is_date)} to {value_text(high, is_date)})"
        return value_text(middle, is_date) + rest

    tracks = [_track(own, digits, [words(*each) for each in own.T.tolist()]) for own in figures]
    return {"level": None, "y": _scale(figures, column), "tracks": both(*tracks)}


def _share_series(figures: np.ndarray, entities: np.ndarray) -> list[Series]:
    """The levels on which the tables are furthest apart, in their own order."""
    middles = np.nan_to_num(figures[:, 1])
    gaps = np.abs(middles[0] - middles[1]) @ entities.min(axis=0)
    held = [level for level in np.argsort(-gaps, kind="stable").tolist() if middles[:, level].any()]
    found: list[Series] = []
    for level in sorted(held[:_CHARTED_LEVELS]):
        # The intervals of the emptiest bands may leave the plot, or they would flatten the lines.
        top = min(max(1.15 * middles[:, level].max(), np.nanmedian(figures[:, 2, level])), 1.0)
        tracks = [
            _track(own, 4, [None if np.isnan(share) else f"{share:.1%}" for share in own[1]])
            for own in figures[:, :, level]
        ]
        marks = [(share, f"{share * 100:g}%") for share, _ in ticks(0, top)]
        found.append(
            {"level": level, "y": {"range": (-top / 40, top * 1.025), "ticks": marks}, "tracks": both(*tracks)}
        )
    return found


def _track(figures: np.ndarray, digits: int, words: list[str | None]) -> Track:
    low, middle, high = numbers(figures, digits)
    return {"low": low, "middle": middle, "high": high, "words": words}


def _samples(comparison: Comparison) -> tuple[EntitySample, EntitySample]:
    return comparison.original.histories, comparison.synthetic.histories


def _first(sample: EntitySample, count: int, rows: int) -> list[slice]:
    """The first rows of a few histories. The sample is in random order."""
    spans = zip(sample.starts[:count].tolist(), sample.lengths[:count].tolist(), strict=True)
    return [slice(start, start + min(length, rows)) for start, length in spans]


def example(comparison: Comparison, j: int) -> ExampleView:
    """One column of a few histories. These are single rows."""
    column = comparison.schema.columns[j]
    drawn = [
        [
            (sample.rows.values[j][rows], sample.rows.codes[j][rows])
            for rows in _first(sample, _DRAWN_HISTORIES, _DRAWN_ROWS)
        ]
        for sample in _samples(comparison)
    ]
    every = [values for own in drawn for values, _ in own]
    pooled = np.concatenate([[np.nan], *every])
    lines = not _by_level(column) and not np.isnan(pooled).all()

    def history(values: np.ndarray, codes: np.ndarray) -> ExampleHistory:
        plotted = [None if math.isnan(value) else value for value in values.tolist()] if lines else []
        return {"values": plotted, "levels": codes.tolist(), "words": cell_texts(column.decode(values))}

    return {
        "x": _stepped(0.5, max(map(len, every), default=1) + 0.5, 1),
        "y": _scale(pooled, column) if lines else None,
        "histories": both(*([history(*each) for each in own] for own in drawn)),
    }


def history_rows(comparison: Comparison) -> RowTable:
    lines, schema = [], comparison.schema
    for table, sample in zip(TABLES, _samples(comparison), strict=True):
        for rows in _first(sample, _LISTED_HISTORIES, _LISTED_ROWS):
            frame = shown_frame(sample.rows.take(rows).frame(schema), schema)
            lines += [
                line(row_heading(table, position, schema), table, cell_texts(row), starts=not step)
                for step, (position, row) in enumerate(frame.iterrows())
            ]
    return {"columns": [str(name) for name in schema.kinds], "lines": lines}


TAB = Tab(
    working="Following each history",
    aggregates={"histories": histories, "history_scores": history_scores},
    records={"history_rows": history_rows},
    of_columns={"course": course, "example": example},
    applies=lambda subject: first_comparison(subject).schema.entity is not None,
    switches=False,
)
