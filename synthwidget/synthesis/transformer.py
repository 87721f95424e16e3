"""The original's columns as the user holds them: from tables to the model's matrix, and back."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from synthwidget.density.data.grid import Grid, grid_of, restricted
from synthwidget.density.data.training import TrainingSet, as_matrix
from synthwidget.errors import InputError
from synthwidget.io.sources import is_lazy, match_columns, open_table
from synthwidget.rules import Digits, Rule
from synthwidget.synthesis.features import Features
from synthwidget.synthesis.made_up import Issuer, Stock, fingerprints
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
from synthwidget.tables.parser import Parser
from synthwidget.tables.preparation import Prepared
from synthwidget.tables.table import SAMPLE_ROWS

# So many made-up values of one column.
MakeUp = Callable[[Stock, int], np.ndarray]

# Identifiers are keys, and so must not repeat, if this share of their real values differ.
_KEYS = 0.9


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

    @classmethod
    def of(cls, original: Any, kinds: Any, seed: int, declared: Any = None) -> "TableTransformer":
        frame = open_table(original, "original")
        if is_lazy(frame):
            frame = frame.sample(frac=min(1, SAMPLE_ROWS / max(len(frame), 1)), random_state=seed).compute()
        prepared = prepare({"original": frame}, kinds, seed)
        schema, table = prepared.schema, prepared.tables["original"]
        chunk = table.sample()
        frame, real = frame.iloc[chunk.positions].reset_index(drop=True).copy(), as_matrix(chunk)
        examples = dict(frame.items())
        zones = [time_zone(examples[name]) for name in schema.names]
        rare = find_rare(schema.columns, real, chunk.units)
        values = merge_rare(real, rare)
        rules = rules_of(declared, table, (real, values))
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
        parsers, stocks = prepared.parsers["original"], _stocks(table, rare)
        return cls(frame, schema, parsers, real, rare, features, tuple(rules), training, stocks, tuple(gaps))

    def inverse_transform(self, values: np.ndarray, make_up: MakeUp | None = None) -> pd.DataFrame:
        """A table like the original. With no `make_up`, its made-up values are unique only within it."""
        make_up = make_up or partial(Issuer(random := np.random.default_rng(0)).values, random=random)
        rows, columns, first_indicator = values.shape[1], [], len(self.schema.columns) + len(self.features)
        for name, example in self.frame.items():
            if name in self.schema.identifiers:
                cells = restore_made_up(make_up(self.stocks[name], rows), example)
                if name in self.incomplete_identifiers:
                    cells = cells.mask(np.isnan(values[first_indicator + self.incomplete_identifiers.index(name)]))
            elif name in self.schema.left_out:
                cells = example[:0].reindex(range(rows))
            else:
                j = self.schema.position(name)
                cells = self._cells(j, values[j], make_up)
            columns.append(cells)
        return pd.concat(columns, axis=1).set_axis(self.frame.columns, axis=1)

    def _cells(self, j: int, values: np.ndarray, make_up: MakeUp) -> pd.Series:
        column = self.schema.columns[j]
        example = self.frame[column.name]
        if column.ordered:
            return restore_ordered(values, column, self.parsers[column.name], example)
        if j not in self.rare:
            return restore_labels(values, self.real[j], example)
        merged = values == self.rare[j].merged
        # Any real label holds their places, so that whole numbers stay whole.
        cells = restore_labels(np.where(merged, self.rare[j].labels[0], values), self.real[j], example)
        fresh = restore_made_up(make_up(self.stocks[column.name], int(merged.sum())), example)
        cells = filled_in(cells, np.flatnonzero(merged), fresh) if merged.any() else cells
        return without_categories(cells, example[np.isin(self.real[j], self.rare[j].labels)])

    def prepare_with(self, frame: pd.DataFrame, held_out: int = 0) -> Prepared:
        """The scored columns of the real rows and of a "given" table, with the kinds that the model has.

        So many of the first real rows are `held_out`, as a "holdout".
        """
        kinds = {column.name: column.kind for column in self.schema.columns}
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


def _grids(
    schema: Schema, values: np.ndarray, zones: Sequence[tzinfo | None], rules: Sequence[Rule]
) -> list[Grid | None]:
    grids = list(map(grid_of, schema.columns, values, zones))
    for rule in rules:
        if isinstance(rule, Digits) and (grid := grids[rule.column]):
            grids[rule.column] = restricted(grid, values[rule.column], rule.valid)
    return grids


def _stocks(table: Table, rare: Mapping[int, RareLabels]) -> dict[Hashable, Stock]:
    """What to make up values from. None may be a real identifier of any column, in any row of the whole table."""
    schema, parts = table.schema, table.reduce(lambda part: [part.identifiers])
    cells = {
        name: pd.concat([part[i].drop_null().to_pandas() for part in parts])
        for i, name in enumerate(schema.identifiers)
    }
    texts = {name: each.drop_duplicates() for name, each in cells.items()}
    real = np.concatenate([np.empty(0, np.uint64), *map(fingerprints, texts.values())])
    stocks = {
        name: Stock(
            name, own, real, name in schema.personal, name == schema.entity or len(own) >= _KEYS * len(cells[name])
        )
        for name, own in texts.items()
    }
    for each in rare.values():
        name, labels = each.column.name, each.column.vocabulary.to_series()
        stocks[name] = Stock(
            name, labels.iloc[each.labels], np.append(real, fingerprints(labels)), personal=False, distinct=True
        )
    return stocks
