"""What frames every tab: the list of tabs, the columns and their levels, and the size of the subset on screen."""

import re
from collections.abc import Mapping
from typing import NotRequired, TypedDict

import pandas as pd

from synthwidget.evaluation import Comparison, Leaderboard
from synthwidget.tables.schema import Column, Kind, Level
from synthwidget.tables.where import Where, unknown_labels
from synthwidget.ui.assets import bokeh_version
from synthwidget.ui.sharing import public_where
from synthwidget.ui.views.conditions import Entry, WhereJson, entry_json, where_code
from synthwidget.ui.views.plain import TABLES, Both, both, row_counts
from synthwidget.ui.views.ranking import ScoreColumn, score_columns
from synthwidget.ui.views.registry import tabs_of
from synthwidget.ui.views.subject import Subject, comparisons_of, first_comparison

# The commonest labels that the filter's search covers: about a megabyte.
_MOST_LABELS = 50_000


class LevelOutline(TypedDict):
    label: str
    where: Entry


class ColumnOutline(TypedDict):
    """`pooled` is whether it has labels inside `(other)`, and `zone` the time zone in which its times are shown."""

    pooled: bool
    zone: str | None
    name: str
    kind: Kind
    levels: list[LevelOutline]


class TabOutline(TypedDict):
    name: str
    working: str
    switches: bool


class EntityOutline(TypedDict):
    key: str
    order: str | None


class NamedSubset(TypedDict):
    name: str
    where: WhereJson
    withheld: str | None


class Outline(TypedDict):
    """What stays the same under every filter and generator.

    `records` is whether single rows can be fetched, `lazy` whether a filter costs a pass over the files, and `base`
    the filters that the subject came with, None being a function.
    Only a live widget has a `pace`, which multiplies its pauses
    before slow work, and only an exported file has `subsets`. `noun` is what the tables hold: rows or histories.
    """

    tabs: list[TabOutline]
    columns: list[ColumnOutline]
    noun: str
    entity: EntityOutline | None
    generators: list[str]
    score_columns: list[ScoreColumn]
    records: bool
    lazy: bool
    base: list[WhereJson | None]
    bokeh: str
    pace: NotRequired[float]
    subsets: NotRequired[list[NamedSubset]]


class SubsetView(TypedDict):
    """The rows that the filter keeps, their entities, their share of each table, and the same filter in Python."""

    rows: Both[int]
    entities: Both[int] | None
    kept: Both[float]
    code: str


class LabelsView(TypedDict):
    """The labels inside a column's `(other)`, commonest first."""

    labels: list[str]


def outline(subject: Subject, records: bool) -> Outline:
    """This is the only payload that holds rare labels, so `records` alone decides whether they show."""
    comparison = first_comparison(subject)
    schema = comparison.schema
    order = None if schema.order is None else str(schema.order)
    filters = [
        public_where(each, comparison.schema_for(each)) if isinstance(each, Mapping) else None
        for each in comparison.filters
    ]
    columns: list[ColumnOutline] = [
        {
            "name": str(column.name),
            "kind": column.kind,
            "pooled": any(level.role == "other" for level in column.levels),
            "zone": column.zone,
            "levels": [
                {
                    "label": _label(level, column, records),
                    "where": entry_json(level.public_where, column),
                }
                for level in column.levels
            ],
        }
        for column in schema.columns
    ]
    return {
        "tabs": [
            {"name": name, "working": tab.working, "switches": tab.switches} for name, tab in tabs_of(subject).items()
        ],
        "columns": columns,
        "noun": schema.noun,
        "entity": None if schema.entity is None else {"key": str(schema.entity), "order": order},
        "generators": subject.names if isinstance(subject, Leaderboard) else [],
        "score_columns": score_columns(comparison),
        "records": records,
        "lazy": any(each.lazy for each in comparisons_of(subject).values()),
        "base": filters,
        "bokeh": bokeh_version(),
    }


def labels(column: Column) -> LabelsView:
    """A filter is saved with the notebook, so rare labels are not offered."""
    listed = sum(level.role == "value" for level in column.levels)
    return {"labels": column.vocabulary[listed:][~column.rare[listed:]][:_MOST_LABELS].tolist()}


def _label(level: Level, column: Column, records: bool) -> str:
    """A range of whole years or whole months is written without its days."""
    label = level.label if records else level.public
    if column.kind != "datetime" or level.role != "range" or ":" in label:
        return label
    start, end = (pd.Timestamp(each) if each else None for each in level.where)
    if (start is None or start.is_year_start) and (end is None or end.is_year_end):
        label = re.sub(r"-\d\d-\d\d", "", label)
    elif (start is None or start.is_month_start) and (end is None or end.is_month_end):
        label = re.sub(r"(-\d\d)-\d\d", r"\1", label)
    return " – ".join(dict.fromkeys(label.split(" – ")))


def subset(comparison: Comparison, where: Where) -> SubsetView:
    return {
        "rows": row_counts(comparison),
        "entities": None if comparison.schema.entity is None else both(*comparison.units),
        "kept": both(*comparison.kept),
        "code": where_code(where, comparison.schema_for(where)),
    }


def emptiness(comparison: Comparison, where: Where) -> str | None:
    """What to say in place of every tab when a filter leaves nothing to compare."""
    if all(comparison.rows):
        return None
    noun = comparison.schema.noun
    if not any(comparison.rows):
        return " ".join([f"No {noun} match this filter.", *unknown_labels(where, comparison.schema_for(where))])
    empty, other = TABLES if comparison.rows[1] else TABLES[::-1]
    return f"No {empty} {noun} match this filter, against {max(comparison.rows):,} in the {other} table."
