"""The one type of rule."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import ClassVar, Literal

import numpy as np
import pandas as pd

from synthwidget.io.formats.durations import DAY

# Each column's values, by position: a matrix of columns by rows, or a chunk's arrays. Labels are numbered, dates are
# seconds since 1970, and NaN is missing.
Values = np.ndarray | Sequence[np.ndarray] | Mapping[int, np.ndarray]
# What a rule must see to judge a row: that row, all the rows, or whole histories with their rows in order.
Scope = Literal["row", "table", "history"]

HIDDEN = "(hidden)"
# Real tables have slips. A rule may have one for every hundred rows that would break it by chance: few enough to be
# errors and not a minority, however rare the rows are that the rule is about.
SLIPS = 0.01
# Where many like candidates miss that by less than this factor, the few that meet it are lucky ones. They get no slips.
NEAR_MISS = 5
# So many units must break a rule when its columns are unrelated. None then does with probability exp(-15), which is
# small even among the hundred thousand candidates of a wide table.
SUPPORT = 15


@dataclass(frozen=True, eq=False)
class Field:
    """What rules know of a column.

    `labels` are those of its numbered categories, and `rare` marks the ones that no shared text may hold. `secrets`
    are the numbers that none may hold, and a `personal` column has no value that may be shared.
    """

    name: str
    kind: str = "numeric"
    unit: str | None = None
    labels: pd.Index = field(default_factory=lambda: pd.Index([]), repr=False)
    rare: np.ndarray = field(default_factory=lambda: np.zeros(0, dtype=bool), repr=False)
    secrets: tuple[float, ...] = field(default=(), repr=False)
    personal: bool = False

    @property
    def ordered(self) -> bool:
        return self.kind in ("numeric", "datetime")

    @property
    def code(self) -> str:
        """Its name in an expression."""
        return self.name if self.name.isidentifier() else f"`{self.name}`"

    def text(self, value: float) -> str:
        """One of its common values, for sharing."""
        if self.personal or value in self.secrets:
            return HIDDEN
        if self.ordered:
            return f"{value:.10g}"
        return self.labels[int(value)] if value < len(self.labels) and not self.rare[int(value)] else HIDDEN

    def conceals(self, text: str) -> bool:
        """Whether some text is a rare label of this column, or one of its secret numbers or dates.

        A round one, such as 18 or the first of a month, is a bound that anyone might set, and is no secret.
        """
        if not self.ordered:
            return text.strip().casefold() in {label.strip().casefold() for label in self.labels[self.rare]}
        try:
            if self.kind == "numeric":
                number = abs(float(text))
                return number in map(abs, self.secrets) and not is_round(number)
            date = pd.Timestamp(text)
            return date.day > 1 and date.timestamp() // DAY in (each // DAY for each in self.secrets)
        except ValueError:
            return False


class Rule(ABC):
    """A statement about some columns that each row either keeps or breaks."""

    kind: ClassVar[str]
    scope: ClassVar[Scope] = "row"

    @property
    @abstractmethod
    def columns(self) -> tuple[int, ...]:
        """The positions of the columns that it speaks of."""

    @abstractmethod
    def violations(self, values: Values) -> np.ndarray:
        """Which rows break it."""

    @abstractmethod
    def text(self, fields: Sequence[Field]) -> str:
        """The rule in a line that is safe to share."""

    @property
    def derives(self) -> int | None:
        """The column that follows from its others, if one does. Any other rule only restricts its columns."""
        return None

    @property
    def sources(self) -> tuple[int, ...]:
        """The columns from which it derives one."""
        return () if self.derives is None else tuple(j for j in self.columns if j != self.derives)

    def derive(self, values: Values) -> np.ndarray:
        """That column's value in each row, from the `sources`. It is NaN where the rule does not say."""
        raise NotImplementedError(f"{type(self).__name__} derives no column.")

    def applies(self, values: Values) -> np.ndarray:
        """Which rows could break it. Most rules say nothing of a row in which one of their values is missing."""
        return ~reduce(np.logical_or, (np.isnan(values[j]) for j in self.columns))

    def among(self, known: Collection[int]) -> "Rule | None":
        """What it already asks of some columns, while its others are still to be drawn."""
        return self if all(j in known for j in self.columns) else None

    def trials(self, count: float, own: bool) -> float:
        """How many chances so many rows or units have to break it. Its `own` are those that it was learned from."""
        return count

    def holds(self, values: Values) -> bool:
        return not self.violations(values).any()

    def chance_violations(self, values: Values, column: int, lag: int) -> np.ndarray:
        """Which rows would break it if one column were unrelated to the others.

        Rows must be in random order: each takes that column's value from the row `lag` places before it. A rule
        that such rows keep as well follows from the columns' own ranges, and says nothing about their relation.
        """
        return self.violations({j: np.roll(values[j], lag) if j == column else values[j] for j in self.columns})


def is_round(number: float) -> bool:
    """Whether it has two significant digits at most."""
    return number == float(f"{number:.2g}")


def listed(texts: Sequence[str], last: str = "and", most: int = 6) -> str:
    """Names or values as they read in a rule."""
    texts = list(texts) if len(texts) <= most else [*texts[: most - 1], f"{len(texts) - most + 1} more"]
    return f" {last} ".join(filter(None, [", ".join(texts[:-1]), texts[-1]]))
