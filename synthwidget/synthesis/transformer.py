"""The original's columns as the user holds them: from tables to the model's matrix, and back."""

import operator
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from synthwidget.density.data.grid import Grid, grid_of, restricted
from synthwidget.density.data.training import TrainingSet, as_matrix
from synthwidget.errors import InputError
from synthwidget.findings.phrases import listing
from synthwidget.io.indexes import with_named_levels
from synthwidget.io.sources import is_lazy, match_columns, open_table
from synthwidget.rules import Digits, Rule
from synthwidget.synthesis.features import Features
from synthwidget.synthesis.histories.lists import shared_lists
from synthwidget.synthesis.histories.panel import Structure, panel_of
from synthwidget.synthesis.made_up import Issuer, Stock, fingerprints
from synthwidget.synthesis.owners import blurred, find_owners
from synthwidget.synthesis.rare import RareLabels, find_rare, merge_rare
from synthwidget.synthesis.restoring import (
    filled_in,
    restore_labels,
    restore_made_up,
    restore_ordered,
    time_zone,
    without_categories,
)
from synthwidget.synthesis.rules import rules_of
from synthwidget.tables import Chunk, Schema, Table, prepare
from synthwidget.tables.inference import check_kinds
from synthwidget.tables.parser import Parser
from synthwidget.tables.parts import DaskParts
from synthwidget.tables.preparation import Prepared

# So many made-up values of one column.
MakeUp = Callable[[Stock, int], np.ndarray]

# Identifiers are keys, and so must not repeat, if this share of their real values differ.
_KEYS = 0.9
_LIST = "{!r} keeps its real values, since many entities share each. Make it an identifier with kinds= to replace them."
_OWNED = (
    "The values of {} belong to people who have several rows, so they are blurred or made up, and do not repeat. "
    "To keep those people's rows together, give them a key and set entity= to it."
)


@dataclass(frozen=True, eq=False)
class TableTransformer:
    """`frame` holds the rows of `training`, in the same order, and `real` their scored columns as numbers.

    The model's matrix has those with the `rare` labels merged, then the `features`, and then a missingness indicator
    for each identifier that has gaps. `rules` are all that drawn rows must keep.
    """

    frame: pd.DataFrame
    schema: Schema
    parsers: Mapping[Hashable, Parser]
    real: np.ndarray
    rare: Mapping[int, RareLabels]
    features: Features
    rules: tuple[Rule, ...]
    training: TrainingSet
    stocks: Mapping[Hashable, Stock]
    incomplete_identifiers: tuple[Hashable, ...]
    structure: Structure | None

    @classmethod
    def of(
        cls, original: Any, kinds: Any, seed: int, declared: Any = None, entity: Any = False, order: Any = None
    ) -> "TableTransformer":
        frame = open_table(original, "original")
        prepared = prepare_original(frame, kinds, seed, entity, order)
        schema, table = prepared.schema, prepared.tables["original"]
        chunk, panel = (table.sample(), None) if schema.entity is None else panel_of(table, np.random.default_rng(seed))
        frame, real = _rows_at(frame, chunk.positions, prepared), as_matrix(chunk)
        examples = dict(frame.items())
        zones = [time_zone(examples[name]) for name in schema.names]
        units, owners = chunk.units.numbers, find_owners(schema, chunk, real)
        rare = find_rare(schema.columns, real, [owners.get(j, units) for j in range(len(real))])
        unmerged = blurred(real, list(owners), schema.columns, zones, units, np.random.default_rng([seed, 23]))
        values = merge_rare(unmerged, rare)
        rules = rules_of(declared, table, (unmerged, values), units, {j for j in owners if schema.columns[j].ordered})
        if owners:
            note = _OWNED.format(listing([repr(schema.names[j]) for j in sorted(owners)]))
            schema = replace(schema, notes=(*schema.notes, note))
        features = Features.of(schema, rules, zones)
        gaps = {
            name: np.where(texts.is_null(), np.nan, 0.0)
            for name, texts in zip(schema.identifiers, chunk.identifiers, strict=True)
            if texts.null_count
        }
        grids = _grids(schema, values, zones, rules) + [None] * (len(features) + len(gaps))
        training = replace(
            TrainingSet.of(np.vstack([features.appended(values), *gaps.values()]), grids, indicators=len(gaps)),
            rules=(*(rule for rule in rules if rule.scope == "row"), *features.rules(values)),
            cycles=features.cycles,
        )
        structure = None
        if panel:
            training = panel.by_entity(training)
            structure = Structure.of(table, chunk, panel, training, rare)
        parsers, stocks = prepared.parsers["original"], _stocks(table, rare, structure.own if structure else ())
        return cls(frame, schema, parsers, real, rare, features, tuple(rules), training, stocks, tuple(gaps), structure)

    def inverse_transform(self, values: np.ndarray, make_up: MakeUp | None = None) -> pd.DataFrame:
        """A table like the original. With no `make_up`, its made-up values are unique only within it.

        With a `structure`, the last line of `values` numbers each row's entity.
        """
        make_up = make_up or partial(Issuer(random := np.random.default_rng(0)).values, random=random)
        rows, columns, first_indicator = values.shape[1], [], len(self.schema.columns) + len(self.features)
        entities = None if self.structure is None else values[-1]
        for name, example in self.frame.items():
            if name in self.schema.identifiers:
                cells = self._made_up(name, np.ones(rows, dtype=bool), entities, make_up)
                if name in self.incomplete_identifiers:
                    cells = cells.mask(np.isnan(values[first_indicator + self.incomplete_identifiers.index(name)]))
            elif name in self.schema.left_out:
                cells = example[:0].reindex(range(rows))
            else:
                j = self.schema.position(name)
                cells = self._cells(j, values[j], make_up, entities)
            columns.append(cells)
        return pd.concat(columns, axis=1).set_axis(self.frame.columns, axis=1)

    def _made_up(self, name: Hashable, rows: np.ndarray, entities: np.ndarray | None, make_up: MakeUp) -> pd.Series:
        """A value for each row under a mask, or one for each entity where the real entities have one."""
        if entities is None or self.structure is None or name not in self.structure.own:
            entities = np.arange(len(rows))
        owners, which = np.unique(entities[rows], return_inverse=True)
        return restore_made_up(make_up(self.stocks[name], len(owners))[which], self.frame[name])

    def _cells(self, j: int, values: np.ndarray, make_up: MakeUp, entities: np.ndarray | None = None) -> pd.Series:
        column = self.schema.columns[j]
        example = self.frame[column.name]
        if column.ordered:
            return restore_ordered(values, column, self.parsers[column.name], example)
        if j not in self.rare:
            return restore_labels(values, self.real[j], example)
        merged = values == self.rare[j].merged
        # Any real label holds their places, so that whole numbers stay whole.
        cells = restore_labels(np.where(merged, self.rare[j].labels[0], values), self.real[j], example)
        fresh = self._made_up(column.name, merged, entities, make_up)
        cells = filled_in(cells, np.flatnonzero(merged), fresh) if merged.any() else cells
        return without_categories(cells, example[np.isin(self.real[j], self.rare[j].labels)])

    @property
    def kinds(self) -> dict[Hashable, str]:
        """A `kinds=` under which any table's scored columns are read as the original's were."""
        return {each.name: self.schema.date_orders.get(each.name, each.kind) for each in self.schema.columns}

    def prepare_with(self, frame: pd.DataFrame, held_out: int = 0) -> Prepared:
        """The scored columns of the real rows and of a "given" table, with the kinds that the model has.

        So many of the first real rows are `held_out`, as a "holdout".
        """
        kinds = self.kinds
        real = self.frame.loc[:, list(kinds)]
        holdout = {"holdout": real.iloc[:held_out]} if held_out else {}
        return prepare({"original": real.iloc[held_out:], "given": frame, **holdout}, kinds)

    def transform(self, table: Any) -> "Transformed":
        """Another table, read as the original was."""
        frame = open_table(table, "given")
        frame = frame.compute() if is_lazy(frame) else frame
        names = match_columns(self.schema.names, list(frame.columns))
        if absent := [name for name in self.schema.names if name not in names]:
            raise InputError(f"The given table has no column {absent[0]!r}. It needs every column that the model has.")
        prepared = self.prepare_with(frame)
        if absent := [name for name in self.schema.names if name not in prepared.schema.names]:
            raise InputError(
                f"Column {absent[0]!r} of the given table cannot be used: {prepared.schema.left_out[absent[0]]}"
            )
        rows = prepared.tables["given"].reduce(lambda part: [part])
        values = as_matrix(Chunk.concatenate(rows))[[prepared.schema.position(name) for name in self.schema.names]]
        for column, own in zip(self.schema.columns, values, strict=True):
            if not column.ordered:
                # A label that the original lacks becomes -1, which is none of the model's.
                numbers = column.vocabulary.get_indexer(prepared.schema[column.name].vocabulary)
                own[~np.isnan(own)] = numbers[own[~np.isnan(own)].astype(int)]
        return Transformed(frame, names, prepared, self.features.appended(merge_rare(values, self.rare)))

    def fill(self, given: "Transformed", values: np.ndarray, make_up: MakeUp) -> pd.DataFrame:
        """A copy of the given table, with its missing cells taken from `values`."""
        result = given.frame.copy()
        for j, column in enumerate(self.schema.columns):
            rows = np.flatnonzero(np.isnan(given.values[j]) & ~np.isnan(values[j]))
            if not len(rows):
                continue
            own = given.frame[given.names[column.name]]
            if column.ordered and len(rows) < len(own):
                cells = restore_ordered(values[j, rows], column, given.prepared.parsers["given"][column.name], own)
            else:
                cells = self._cells(j, values[j, rows], make_up)
            result.isetitem(result.columns.get_loc(own.name), filled_in(own, rows, cells))
        return result


@dataclass(frozen=True, eq=False)
class Transformed:
    """A table to score or fill. `names` holds its own name for each of the model's columns."""

    frame: pd.DataFrame
    names: Mapping[Hashable, Hashable]
    prepared: Prepared
    values: np.ndarray


def prepare_original(frame: Any, kinds: Any, seed: int, entity: Any, order: Any) -> Prepared:
    """As `compare` would, except that the keys of lists which many entities share are labels."""
    prepared = prepare({"original": frame}, kinds, seed, entity, order)
    if prepared.schema.entity is None:
        return prepared
    asked, date_orders = check_kinds({} if kinds is None else kinds, list(frame.columns))
    if not (lists := [name for name in shared_lists(prepared.tables["original"]) if name not in asked]):
        return prepared
    prepared = prepare(
        {"original": frame}, asked | date_orders | dict.fromkeys(lists, "categorical"), seed, entity, order
    )
    notes = (_LIST.format(name) for name in lists)
    return replace(prepared, schema=replace(prepared.schema, notes=(*prepared.schema.notes, *notes)))


def _rows_at(frame: Any, positions: np.ndarray, prepared: Prepared) -> pd.DataFrame:
    """Some rows of the original. A key or an order that is in its index becomes a column."""
    if is_lazy(frame):
        ranked, ends = np.sort(positions), np.cumsum(prepared.lengths["original"])
        wanted = zip(np.split(ranked, np.searchsorted(ranked, ends[:-1])), [0, *ends[:-1]], strict=True)
        parts = [part.take(rows - start) for part, (rows, start) in zip(frame.to_delayed(), wanted, strict=True)]
        frame, positions = (
            pd.concat(DaskParts(parts).reduce(lambda part: [part], operator.add)),
            np.searchsorted(ranked, positions),
        )
    rows = with_named_levels(frame.iloc[positions])
    names = [name for name in rows.columns if name in frame.columns or name in prepared.schema.kinds]
    return rows[names].reset_index(drop=True).copy()


def _grids(
    schema: Schema, values: np.ndarray, zones: Sequence[tzinfo | None], rules: Sequence[Rule]
) -> list[Grid | None]:
    grids = list(map(grid_of, schema.columns, values, zones))
    for rule in rules:
        if isinstance(rule, Digits) and (grid := grids[rule.column]):
            grids[rule.column] = restricted(grid, values[rule.column], rule.valid)
    return grids


def _stocks(table: Table, rare: Mapping[int, RareLabels], owned: Collection[Hashable]) -> dict[Hashable, Stock]:
    """What to make up values from. None may be a real identifier of any column, in any row of the whole table."""
    schema, parts = table.schema, table.reduce(lambda part: [part.identifiers])
    cells = {
        name: pd.concat([part[i].drop_null().to_pandas() for part in parts])
        for i, name in enumerate(schema.identifiers)
    }
    texts = {name: each.drop_duplicates() for name, each in cells.items()}
    real = np.concatenate([np.empty(0, np.uint64), *map(fingerprints, texts.values())])
    owners = {name: min(len(each), table.keyed.units) if name in owned else len(each) for name, each in cells.items()}
    stocks = {}
    for name, own in texts.items():
        key = name == schema.entity or len(own) >= _KEYS * owners[name]
        counts = None if key or name in owned else np.sort(cells[name].value_counts().to_numpy())
        stocks[name] = Stock(name, own, real, name in schema.personal, key, counts)
    for each in rare.values():
        name, labels = each.column.name, each.column.vocabulary.to_series()
        stocks[name] = Stock(
            name, labels.iloc[each.labels], np.append(real, fingerprints(labels)), personal=False, distinct=True
        )
    return stocks
