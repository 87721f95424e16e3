"""The columns that all tables of a comparison share, and their levels."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from synthwidget.errors import InputError, suggestion
from synthwidget.io.formats.durations import DAY
from synthwidget.tables.cells import as_dates

Kind = Literal["numeric", "categorical", "datetime", "identifier"]
Role = Literal["value", "range", "other", "missing"]

# A label or value is shared only if no real row, or at least this many, carry it. This is a minimum cell size,
# as in statistical disclosure control: a larger one hides small groups better, and masks more of the labels.
MIN_CELL_COUNT = 5
# A subset is shared, or judged, only if it has this many original rows. With fewer, one row moves a share by
# over 5 points, so a score would say more about individuals than about the table.
FEWEST_ROWS = 20
# The tables that hold real rows.
REAL = ("original", "holdout")
SECONDS = {"days": DAY, "hours": 3600.0, "minutes": 60.0, "seconds": 1.0}


@dataclass(frozen=True)
class Level:
    """One bin or category. `public` is its label for anything saved, and `where` the entry that selects it."""

    label: str
    public: str
    where: Any
    role: Role

    @property
    def masked(self) -> bool:
        return self.label != self.public

    @property
    def ends(self) -> tuple:
        """The lowest and highest value of an ordered column's level; None for an open end."""
        return self.where if isinstance(self.where, tuple) else (self.where, self.where)

    @property
    def public_where(self) -> Any:
        """An entry that selects this level without naming a rare value."""
        return self.public if self.masked else self.where


@dataclass(frozen=True, eq=False)
class Column:
    """A scored column. Missing, where any table has it, is the last level."""

    name: Hashable
    kind: Kind
    levels: tuple[Level, ...]

    # Categories. The vocabulary is commonest first, so its first entries are the levels.
    vocabulary: pd.Index = field(default_factory=lambda: pd.Index([], dtype=object))
    rare: np.ndarray = field(default_factory=lambda: np.zeros(0, dtype=bool))
    # For each label, the original's label that it is but for case and padding; None if no label is respelled.
    canonical_labels: np.ndarray | None = None
    # What each label stands for, where that is not text: booleans, or numbers taken as categories.
    typed: np.ndarray | None = None

    # Numbers and dates. Level i + 1 starts at cuts[i].
    cuts: np.ndarray = field(default_factory=lambda: np.empty(0))
    # The original's exact extremes, which are never shared.
    low: float = np.nan
    high: float = np.nan
    # The original's median, and its standard deviation without the far tails.
    centre: float = 0.0
    scale: float = 1.0
    # Even bin edges for density curves; None where bars of the levels say more.
    grid: np.ndarray | None = None
    unit: str | None = None
    # The original's time zone, by name or as an offset. Values are instants; levels are cut and written by its clocks.
    zone: str | None = None
    # The coarsest step of which every value is a multiple; 0 for continuous values.
    step: float = 0.0
    # The original's step, where a synthetic table is finer. Levels and detection then go by rounded values.
    rounding: float = 0.0
    # The real extremes that fewer than MIN_CELL_COUNT rows hold.
    rare_extremes: tuple[float, ...] = ()

    @property
    def ordered(self) -> bool:
        return self.kind != "categorical"

    @property
    def has_missing(self) -> bool:
        return self.levels[-1].role == "missing"

    def codes(self, values: np.ndarray) -> np.ndarray:
        """The level of each value."""
        last = len(self.levels) - 1
        if self.ordered:
            codes = np.zeros(len(values), dtype=np.uint8)
            for cut in self.cuts:  # several times faster than a binary search among so few
                codes += (values >= cut).view(np.uint8)
        else:
            codes = values.clip(0, max(last - self.has_missing, 0)).astype(np.uint8)
        if self.has_missing:
            codes[self.is_missing(values)] = last
        return codes

    def canonical(self, values: np.ndarray) -> np.ndarray:
        """Values with each respelled label replaced by the original's, since a copy is a copy in any case."""
        if self.canonical_labels is None:
            return values
        listed = (values >= 0) & (values < len(self.canonical_labels))
        return np.where(listed, self.canonical_labels.take(values, mode="clip"), values).astype(np.int32)

    def is_missing(self, values: np.ndarray) -> np.ndarray:
        return np.isnan(values) if self.ordered else values < 0

    def decode(self, values: np.ndarray) -> Any:
        """Values as users know them: numbers, UTC dates, durations or labels."""
        if self.kind == "datetime":
            return as_dates(values)
        if self.unit:
            return pd.to_timedelta(np.round(values * SECONDS[self.unit], 6), unit="s")
        if self.ordered:
            return values
        known = self.vocabulary.to_numpy(dtype=object) if self.typed is None else self.typed
        labels = np.append(known, np.array(["(other)", None], dtype=object)).take(values.clip(max=len(known)))
        return pd.Series(labels).infer_objects().array


@dataclass(frozen=True, eq=False)
class Schema:
    """The scored columns, in the original's order, and what became of the rest."""

    columns: tuple[Column, ...]
    identifiers: tuple[Hashable, ...]
    kinds: Mapping[Hashable, Kind]
    # Why each unscored column, identifiers included, is not scored.
    left_out: Mapping[Hashable, str]
    # What was converted or skipped on the way in. Safe to share.
    notes: tuple[str, ...]
    # The columns that may hold people's names, addresses or numbers, and those of them that surely do.
    personal: tuple[Hashable, ...] = ()
    surely_personal: tuple[Hashable, ...] = ()
    # The identifier that is the entity's key, and the column that orders each entity's rows, if there are such.
    entity: Hashable | None = None
    order: Hashable | None = None
    # What the rows are, in a sentence.
    noun: str = "rows"
    # Positions of the columns that are summaries of others. These are related by their very making, so they are not
    # searched for subgroups, residuals or orders.
    derived: tuple[int, ...] = ()
    # The columns that `kinds=` called day-first or month-first.
    date_orders: Mapping[Hashable, str] = field(default_factory=dict)

    @cached_property
    def names(self) -> tuple[Hashable, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def summarised(self) -> bool:
        """Whether each row sums up a history. What the rows themselves show is then checked on those."""
        return self.noun != "rows"

    def scaled(self, budget: int) -> int:
        """A limit on some work that only describes the tables, or lists their faults, for tables of this sort."""
        # Histories have several summaries of each column, which repeat each other and cost several times as much.
        return budget // 4 if self.derived else budget

    @property
    def unit_noun(self) -> str:
        """What the independent units are, in a sentence."""
        return self.noun if self.entity is None else "entities"

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.array([len(column.levels) for column in self.columns], dtype=np.intp)

    @cached_property
    def ordered(self) -> tuple[int, ...]:
        """Positions of the numeric and datetime columns."""
        return tuple(j for j, column in enumerate(self.columns) if column.ordered)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {str(name): j for j, name in enumerate(self.names)}

    def has(self, name: Hashable) -> bool:
        return str(name) in self._positions

    def position(self, name: Hashable) -> int:
        """Where a scored column is. Its name as text will do, since that is how JSON carries it."""
        if str(name) in self._positions:
            return self._positions[str(name)]
        for other, reason in self.left_out.items():
            if str(other) == str(name):
                raise InputError(f"Column {name!r} is not scored: {reason}")
        raise InputError(f"There is no column {name!r}. {suggestion(name, self.names)}")

    def __getitem__(self, name: Hashable) -> Column:
        return self.columns[self.position(name)]
