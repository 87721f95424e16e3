"""Labels that would give someone away. The model sees them as one label, and each draw of that gets a made-up one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from synthwidget.personal import OF_THINGS, is_personal, topic_of
from synthwidget.tables import Column
from synthwidget.tables.schema import MIN_CELL_COUNT
from synthwidget.tables.where import Condition

# The digits of a local phone number or a date, and the words of a remark that are searched.
_LONG_NUMBER, _REMARK_WORDS = 6, 30


@dataclass(frozen=True, eq=False)
class RareLabels:
    """One column's sample uniques and personal labels, by their numbers in its vocabulary."""

    column: Column
    labels: np.ndarray

    @property
    def merged(self) -> int:
        """The number that stands for them all."""
        return len(self.column.vocabulary)

    def meeting(self, condition: Condition) -> np.ndarray:
        return self.labels[condition.mask(self.labels, self.column.codes(self.labels))]

    def resolve(self, values: np.ndarray, condition: Condition, random: np.random.Generator) -> np.ndarray:
        """Put in the labels that a condition names, in place, and say which rows stand for others that it bars."""
        rows, meeting = np.flatnonzero(values == self.merged), self.meeting(condition)
        # Beside common labels, each rare one must keep its small share.
        drawn = random.choice(meeting if len(rows) == len(values) else self.labels, len(rows))
        values[rows] = np.where(np.isin(drawn, condition.labels), drawn, self.merged)
        return rows[~np.isin(drawn, meeting)]


def carried(values: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Some rows' values, each once for every unit that carries it. `owners` numbers the rows' units."""
    return values[~pd.DataFrame({"value": values, "owner": owners}).duplicated().to_numpy()]


def find_rare(columns: Sequence[Column], values: np.ndarray, owners: Sequence[np.ndarray]) -> dict[int, RareLabels]:
    """By position. Each column's `owners` number the people of its rows.

    True and false have nothing to be made up as, so a lone one is only never drawn.
    """
    found = {}
    for j, column in enumerate(columns):
        if not column.ordered and (column.typed is None or not isinstance(column.typed[0], bool | np.bool_)):
            present = ~np.isnan(values[j])
            owned = carried(values[j, present], owners[j][present]).astype(np.int64)
            carriers = np.bincount(owned, minlength=len(column.vocabulary))
            if len(labels := np.flatnonzero((carriers == 1) | _personal(column, carriers)).astype(np.int32)):
                found[j] = RareLabels(column, labels)
    return found


def _personal(column: Column, carriers: np.ndarray) -> np.ndarray:
    """The labels that point to a person, such as an e-mail address among other sources, however often they repeat."""
    # A report masks a common label for no other reason.
    personal, few = column.rare & (carriers >= MIN_CELL_COUNT), np.flatnonzero(column.rare & (carriers > 1))
    things = topic_of(column.name) in OF_THINGS
    personal[few] |= np.array([_mentions_someone(label, things) for label in column.vocabulary[few]], dtype=bool)
    return personal


def _mentions_someone(label: str, things: bool) -> bool:
    """Whether a label is personal, or is a remark with a name, an address or a long number in it."""
    words = label.split()[:_REMARK_WORDS]
    if things or len(words) < 3:
        return is_personal(label, things)
    phrases = (" ".join(words[start : start + size]) for size in (2, 3, 4) for start in range(len(words) - 1))
    return is_personal(label) or sum(map(str.isdigit, label)) >= _LONG_NUMBER or any(map(is_personal, phrases))


def merge_rare(values: np.ndarray, rare: Mapping[int, RareLabels]) -> np.ndarray:
    merged = values.copy()
    for j, each in rare.items():
        merged[j, np.isin(values[j], each.labels)] = each.merged
    return merged
