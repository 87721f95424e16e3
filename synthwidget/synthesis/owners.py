"""People who have several rows without being the entity, as a doctor has, or a patient whose key was dropped.

Their own values repeat, so a model would learn them as it does list prices, and draw them again together.
"""

from collections.abc import Iterator, Sequence
from datetime import tzinfo

import numpy as np
import pandas as pd

from synthwidget.density.data.grid import grid_of
from synthwidget.personal import topic_of
from synthwidget.personal.headers import header_words
from synthwidget.tables import Chunk, Column, Schema

# Headers of dates and of numbers that are one person's own.
_BORN = frozenset(("dob", "born", "birth", "birthdate", "birthday", "dateofbirth"))
_PAID = frozenset(("salary", "income", "wage", "wages", "earnings", "pay"))
# People repeat if a tenth of the units have one who came before. A person's own column may have a few slips of entry.
_REPEATS, _STATIC = 0.1, 0.98
# A column tells people apart if it has this many values, and one for every two people. Their sex or region does not.
_FEWEST_VALUES, _PEOPLE_A_VALUE = 3, 2


def find_owners(schema: Schema, chunk: Chunk, values: np.ndarray) -> dict[int, np.ndarray]:
    """For each column that tells such people apart, a number for the person of each row."""
    found: dict[int, np.ndarray] = {}
    for source, people in _people(schema, chunk, values):
        known, count = people >= 0, people.max() + 1
        pairs = len(pd.unique(people[known] * len(people) + chunk.units.numbers[known]))
        if count < _FEWEST_VALUES or pairs - count < _REPEATS * pairs:
            continue
        own = [j for j in range(len(values)) if _is_own(values[j, known], people[known], count)]
        # Strangers share a birthday or a salary by chance, and then nothing but what follows from it.
        if any(source is None or not _is_monotone(values[source], values[j]) for j in own):
            found = dict.fromkeys(own, np.where(known, people, count + chunk.units.numbers)) | found
    return found


def _people(schema: Schema, chunk: Chunk, values: np.ndarray) -> Iterator[tuple[int | None, np.ndarray]]:
    """Each column that may stand for a person, with its position if it is scored, and its values numbered."""
    for i, name in enumerate(schema.identifiers):
        if name != schema.entity and (name in schema.personal or topic_of(name) == "person key"):
            yield None, chunk.identifier_codes(i)
    for j, column in enumerate(schema.columns):
        words = set(header_words(column.name))
        # A few values are bands, and a year of birth is many people's.
        banded = not any(level.role == "range" for level in column.levels)
        if words & _BORN if column.kind == "datetime" else words & _PAID and column.ordered and not banded:
            yield j, pd.factorize(values[j])[0]


def _is_own(values: np.ndarray, people: np.ndarray, count: int) -> bool:
    present = ~np.isnan(values)
    values, people = values[present], people[present]
    first = np.full(count, np.nan)
    first[people] = values
    repeats = len(people) - len(np.unique(people))
    fine = len(np.unique(values)) >= max(_FEWEST_VALUES, count / _PEOPLE_A_VALUE)
    return bool(fine and repeats and np.count_nonzero(values != first[people]) <= (1 - _STATIC) * repeats)


def _is_monotone(source: np.ndarray, values: np.ndarray) -> bool:
    present = ~np.isnan(source + values)
    steps = np.diff(values[present][np.argsort(source[present])])
    return not (steps.min(initial=0) < 0 < steps.max(initial=0))


def blurred(
    values: np.ndarray,
    owned: Sequence[int],
    columns: Sequence[Column],
    zones: Sequence[tzinfo | None],
    units: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    """A copy in which each unit's `owned` numbers and dates lie anywhere between their two real neighbours."""
    values = values.copy()
    for j in owned:
        if grid := grid_of(columns[j], values[j], zones[j]):
            present = ~np.isnan(values[j])
            distinct, places = np.unique(grid.to_units(values[j, present]), return_inverse=True)
            low, high = (distinct.take(places + step, mode="clip") for step in (-1, 1))
            values[j, present] = grid.to_values(
                np.rint(low + (high - low) * random.random(units.max() + 1)[units[present]])
            )
    return values
