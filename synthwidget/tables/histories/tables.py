"""The tables with one row an entity, on levels that all of them share."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from synthwidget.cache import Cache, cached
from synthwidget.tables.chunk import Chunk
from synthwidget.tables.columns import ordered_column
from synthwidget.tables.entities.sample import EntitySample
from synthwidget.tables.histories import summaries
from synthwidget.tables.histories.summaries import Aspect, Course, Summary
from synthwidget.tables.parts import Parts
from synthwidget.tables.profile import Frequencies
from synthwidget.tables.schema import REAL, SECONDS, Column, Level, Schema
from synthwidget.tables.table import Table
from synthwidget.threads import in_threads

# A column is static if no more than this share of the original's histories change it, as slips in real data do.
STATIC_SLIPS = 0.02
# Time grows with the square of the columns, so a wide table gets only its most telling summaries.
_MOST_COLUMNS = 200
# Histories have several times the rows' columns, so their models and searches get fewer of them.
_SAMPLED = 10_000
_FLAGS = ("no", "yes")
# Summaries are kept to a thousandth of their column's standard deviation, and shares to a hundredth.
_DIGITS, _SHARE_DIGITS = 3, 2


@dataclass(frozen=True)
class Origin:
    """The column that a history's column sums up, and in what aspect."""

    source: Hashable
    aspect: Aspect


def moving_columns(schema: Schema, origins: Mapping[Hashable, Origin]) -> tuple[int, ...]:
    """Where the rows' columns are that change within a history, other than the order."""
    still = {schema.order, *(origin.source for origin in origins.values() if origin.aspect == "static")}
    return tuple(j for j, name in enumerate(schema.names) if name not in still)


@dataclass(frozen=True, eq=False)
class _Feature:
    column: Column
    origin: Origin
    values: dict[str, np.ndarray]


class Histories:
    """The histories of some tables that have an entity. They are worked out when first asked for."""

    def __init__(self, tables: Mapping[str, Table]) -> None:
        self._tables, self._rows, self.cache = dict(tables), tables["original"].schema, Cache()

    @property
    def schema(self) -> Schema:
        return self._built()[0]["original"].schema

    @property
    def origins(self) -> dict[Hashable, Origin]:
        return self._built()[1]

    @property
    @cached
    def joint_schema(self) -> Schema:
        """The columns of the rows and then those of the histories, either of which a filter may name."""
        own = tuple(column for column in self.schema.columns if column.name not in self._rows.names)
        return replace(self._rows, columns=self._rows.columns + own)

    def of(self, table: Table) -> Table:
        """The whole histories of the entities that have any row in a table, which may be filtered."""
        whole = next(self._built()[0][name] for name, each in self._tables.items() if each is table.whole)
        return whole if table is table.whole else _kept(table, whole)

    @cached
    def _built(self) -> tuple[dict[str, Table], dict[Hashable, Origin]]:
        rows, samples = self._rows, {name: table.histories for name, table in self._tables.items()}
        lengths = {name: sample.lengths.astype(float) for name, sample in samples.items()}
        counted = _measured(_unused("number of rows", rows), lengths, "numeric", None)
        by_column = in_threads(partial(_features, rows, samples), range(len(rows.columns)))
        ranked = sorted((rank, j) for j, features in enumerate(by_column) for rank in range(len(features)))
        kept = sorted((j, rank) for rank, j in ranked[: max(_MOST_COLUMNS, len(by_column))])
        features = [
            _Feature(counted, Origin(rows.entity, "length"), lengths),
            *(by_column[j][rank] for j, rank in kept),
        ]

        notes = [f"Each row is one history of {rows.entity!r}."]
        if len(kept) < len(ranked):
            notes.append(f"The table is wide, so only the {len(kept):,} most telling summaries are kept.")
        for name, table in self._tables.items():
            if len(table.entity_sample.starts) < len(table.entities.values):
                notes.append(f"{len(table.entity_sample.starts):,} of the {name} table's entities are drawn at random.")
        schema = Schema(
            columns=tuple(each.column for each in features),
            identifiers=(rows.entity,),
            kinds={rows.entity: "identifier", **{each.column.name: each.column.kind for each in features}},
            left_out={rows.entity: rows.left_out[rows.entity]},
            notes=tuple(notes),
            noun="histories",
            derived=tuple(j for j, each in enumerate(features) if each.origin.aspect not in ("length", "static")),
        )
        tables = {name: self._table(name, schema, features) for name in samples}
        return tables, {each.column.name: each.origin for each in features}

    def _table(self, name: str, schema: Schema, features: list[_Feature]) -> Table:
        """A history stands at the position of its first row."""
        table, values = self._tables[name], tuple(each.values[name] for each in features)
        first = table.histories.rows.take(table.histories.starts)
        codes = np.array([each.column.codes(own) for each, own in zip(features, values, strict=True)])
        keys = first.identifiers[self._rows.identifiers.index(self._rows.entity)]
        return Table(
            schema,
            Parts([Chunk(values, codes, (keys,), first.positions, first.entities)]),
            table.salt,
            len(first),
            most_sampled=_SAMPLED,
        )


@cached
def _kept(table: Table, histories: Table) -> Table:
    return histories.of_entities(table.entities.values)


def _features(schema: Schema, samples: Mapping[str, EntitySample], j: int) -> list[_Feature]:
    """A column's summaries, without those that are the same in every history of every table."""
    column = schema.columns[j]
    courses = {name: Course(sample, j, column) for name, sample in samples.items()}
    wanted: tuple[Summary, ...] = summaries.OF_NUMBERS if column.ordered else summaries.OF_LABELS
    several = courses["original"].counts > 1
    if column.name == schema.order:
        wanted = summaries.OF_ORDER
    elif several.any() and courses["original"].varies()[several].mean() <= STATIC_SLIPS:
        wanted = summaries.OF_STATIC
    features = []
    for summary in wanted:
        values = {name: summary.compute(course) for name, course in courses.items()}
        pooled = np.concatenate([each for name, each in values.items() if name != "holdout"])
        if np.fmin.reduce(pooled) < np.fmax.reduce(pooled) or summary is summaries.STATIC:
            name = _unused(f"{column.name} ({summary.words})", schema) if summary.words else column.name
            features.append(_Feature(*_column(name, column, summary, values)))
    return features


def _column(
    name: Hashable, source: Column, summary: Summary, values: dict[str, np.ndarray]
) -> tuple[Column, Origin, dict[str, np.ndarray]]:
    """A summary's column, and its values as that column holds them."""
    origin = Origin(source.name, summary.aspect)
    if summary.scale == "own":
        return replace(source, name=name), origin, values
    if summary.scale == "flag":
        levels = tuple(Level(label, label, label, "value") for label in _FLAGS)
        return Column(name, "categorical", levels, pd.Index(_FLAGS), np.zeros(2, dtype=bool)), origin, values
    on_scale = summary.scale in ("point", "distance")
    unit, divisor = source.unit if on_scale else None, 1.0
    if source.kind == "datetime" and summary.scale == "distance":
        typical = np.nanmedian(np.append(np.abs(values["original"]), 0))
        unit = next((unit for unit, size in SECONDS.items() if max(typical, source.step) >= size), "seconds")
        divisor = SECONDS[unit]
    digits = _DIGITS - int(np.floor(np.log10(source.scale / divisor))) if on_scale else _SHARE_DIGITS
    # Whole steps must stay apart, however wide the column's range.
    values = {table: (each / divisor).round(np.clip(digits, 0, 300)) + 0.0 for table, each in values.items()}
    return _measured(name, values, source.kind if summary.scale == "point" else "numeric", unit), origin, values


def _measured(name: Hashable, values: Mapping[str, np.ndarray], kind: str, unit: str | None) -> Column:
    tallies = {table: Frequencies.of(each) for table, each in values.items()}
    missing = any(np.isnan(each).any() for each in values.values())
    real = [tallies[table] for table in REAL if table in tallies]
    return ordered_column(name, "datetime" if kind == "datetime" else "numeric", tallies, real, missing, unit)


def _unused(name: str, schema: Schema) -> str:
    taken = {str(each) for each in (*schema.kinds, *schema.left_out)}
    while name in taken:
        name += "'"
    return name
