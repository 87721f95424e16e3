"""The real histories: which rows are whose, and what stays, rises or falls in them."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from synthwidget.density.data.marginal import Marginal, describe
from synthwidget.density.data.training import TrainingSet
from synthwidget.metrics.rules.found import found_rules
from synthwidget.rules import OnePerStep, Rising
from synthwidget.rules.rule import SUPPORT
from synthwidget.synthesis.rare import RareLabels, carried
from synthwidget.tables import Chunk, Table
from synthwidget.tables.histories.tables import STATIC_SLIPS
from synthwidget.tables.schema import MIN_CELL_COUNT

# Whole entities are learned from, up to so many rows. Time grows with them.
MOST_ROWS = 160_000


@dataclass(frozen=True, eq=False)
class Panel:
    """`rows` are positions in a training set: each entity's together and in order, the entities in random order."""

    rows: np.ndarray
    lengths: np.ndarray

    @cached_property
    def starts(self) -> np.ndarray:
        return self.lengths.cumsum() - self.lengths

    @cached_property
    def entities(self) -> np.ndarray:
        """The number of each of those rows' entity."""
        return np.arange(len(self.lengths)).repeat(self.lengths)

    def steps(self, column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The entity and the size of each step from one of a column's values to the next. Gaps are passed over."""
        present = ~np.isnan(values := column[self.rows])
        within = np.diff(self.entities[present]) == 0
        return self.entities[present][1:][within], np.diff(values[present])[within]

    def keeps(self, column: np.ndarray) -> bool:
        """Whether a column is static, by the checker's measure."""
        entities, steps = self.steps(column)
        return len(steps) > 0 and len(np.unique(entities[steps != 0])) <= STATIC_SLIPS * len(np.unique(entities))

    def by_entity(self, training: TrainingSet) -> TrainingSet:
        """The rows, described so that a value is only as common as the entities that carry it are."""
        return replace(training, marginals=tuple(map(self._by_entity, training.marginals, training.values)))

    def _by_entity(self, marginal: Marginal, column: np.ndarray) -> Marginal:
        owned = describe(carried(column[self.rows], self.entities), None if marginal.categorical else marginal.grid)
        common = owned.distinct[owned.counts >= (MIN_CELL_COUNT if marginal.quantitative else 2)]
        spikes = marginal.spikes if marginal.categorical else np.intersect1d(marginal.spikes, common)
        return replace(marginal, spikes=spikes, sample_uniques=owned.sample_uniques, low=owned.low, high=owned.high)


def identifier_codes(chunk: Chunk) -> list[np.ndarray]:
    """Each identifier's values by number, with NaN for missing."""
    return [np.where(codes < 0, np.nan, codes) for codes in map(chunk.identifier_codes, range(len(chunk.identifiers)))]


def panel_of(table: Table, random: np.random.Generator) -> tuple[Chunk, Panel]:
    """Some whole histories' rows in random order, and where each is among them. Rows without a key are in none."""
    sample, schema = table.histories, table.schema
    sample = sample.take(sample.starts < MOST_ROWS)
    # Rows that tie in the order keep the table's, which may mean something.
    times = [] if schema.order is None else [sample.rows.values[schema.position(schema.order)]]
    ranked = np.lexsort([sample.rows.positions, *times, sample.starts.repeat(sample.lengths)])
    shuffled = random.permutation(len(ranked))
    return sample.rows.take(ranked[shuffled]), Panel(np.argsort(shuffled), sample.lengths)


@dataclass(frozen=True, eq=False)
class Structure:
    """How the columns of a training set behave within a history.

    A `static` column has one value an entity. A column that is both `rising` and `falling` has one too, with gaps.
    One that is only `rising_in_time` may fall between rows that tie in the order.
    The `order` is `strict` if no two rows of an entity tie in it. An entity has one identifier, or one rare label,
    in each of the columns named in `own`. `keyless` is the share of the table's rows that had no key.
    """

    panel: Panel
    static: frozenset[int]
    rising: frozenset[int]
    rising_in_time: frozenset[int]
    falling: frozenset[int]
    order: int | None
    strict: bool
    own: frozenset[Hashable]
    keyless: float

    @classmethod
    def of(
        cls, table: Table, chunk: Chunk, panel: Panel, training: TrainingSet, rare: Mapping[int, RareLabels]
    ) -> "Structure":
        schema, values, rules = table.schema, training.values, found_rules(table, ())
        order = None if schema.order is None else schema.position(schema.order)
        static = {j for j, column in enumerate(values) if panel.keeps(np.nan_to_num(column, nan=-1e300))}
        held = {j for j, column in enumerate(values) if j != order and panel.keeps(column)}
        steps = {j: panel.steps(values[j])[1] for j, each in enumerate(training.marginals) if not each.categorical}
        rising, in_time = _never_falling(steps), {rule.column for rule in rules if isinstance(rule, Rising)}
        falling = _never_falling({j: -each for j, each in steps.items()})
        strict = order is not None and (steps[order].all() or any(isinstance(rule, OnePerStep) for rule in rules))
        own = {
            name for name, each in zip(schema.identifiers, identifier_codes(chunk), strict=True) if panel.keeps(each)
        }
        for j, each in rare.items():
            own |= (
                {schema.names[j]} if panel.keeps(np.where(values[j] == each.merged, chunk.values[j], np.nan)) else set()
            )
        return cls(
            panel,
            frozenset(static & held),
            frozenset(rising | held | steps.keys() & {order} | (in_time if order is None else set())),
            frozenset(in_time),
            frozenset(falling | held),
            order,
            bool(strict),
            frozenset(own),
            1 - table.keyed.rows / table.rows,
        )

    def first(self, entities: int, training: TrainingSet) -> tuple[np.ndarray, TrainingSet, "Structure"]:
        """The rows of the first so many entities, and those as a training set that knows nothing of the others."""
        if entities == len(self.panel.lengths):
            return np.arange(training.rows), training, self
        rows, places = np.unique(self.panel.rows[: self.panel.starts[entities]], return_inverse=True)
        panel = Panel(places, self.panel.lengths[:entities])
        return rows, panel.by_entity(training.take(rows).without(0)), replace(self, panel=panel)


def _never_falling(steps: dict[int, np.ndarray]) -> set[int]:
    """The columns that rise often and never fall, in a panel that may have too few entities to make that a rule."""
    return {j for j, each in steps.items() if np.count_nonzero(each) >= SUPPORT and each.min() >= 0}
