"""Functional dependencies together with their values: one or two columns, or a part of a date, give another.

Candidates are screened on rows that share a key. As in TANE (Huhtala et al., 1999), a dependency's error is the fewest
rows that would have to go for it to hold.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product

import numpy as np
import pandas as pd

from synthwidget.io.formats.durations import DAY
from synthwidget.rules.rule import SLIPS, SUPPORT, Field, Rule, Values, listed
from synthwidget.rules.sample import Sample

# Rows that repeat an earlier row's key are looked for among so many, and so many of them are compared with it.
_SEARCHED_ROWS, _COMPARED_ROWS = 4000, 300
# Pairs are tried among so many columns, which makes about 400 of them.
_PAIRED_COLUMNS = 28
# Measurements repeat when the thing that was measured does, and then seem to determine all else about it. So numbers
# are keys only if they are as few as labels, or are whole and fill this much of their range, as years and codes do.
_FEW_VALUES, _FILLED = 24, 0.3
# A key of two columns must repeat in this share of the rows. Any two columns are nearly unique if they are fine enough.
_REPEATED = 0.3
# Bounds the time on a table in which everything determines everything.
_MOST_FITTED = 300


def _calendar(unit: str, seconds: np.ndarray) -> np.ndarray:
    whole = np.nan_to_num(seconds).clip(-1e15, 1e15).astype("datetime64[s]").astype(f"datetime64[{unit}]")
    return np.where(np.isnan(seconds), np.nan, whole.astype(np.int64))


def _day_of(unit: str, seconds: np.ndarray) -> np.ndarray:
    start = np.nan_to_num(_calendar(unit, seconds)).astype(f"datetime64[{unit}]").astype("datetime64[D]")
    return seconds // DAY - start.astype(np.int64)


# The coarsest first, since a column that follows from the quarter follows from the month as well.
PARTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "year": lambda seconds: _calendar("Y", seconds),
    "quarter": lambda seconds: _calendar("M", seconds) % 12 // 3,
    "month": lambda seconds: _calendar("M", seconds) % 12,
    "weekday": lambda seconds: seconds // DAY % 7,
    "hour": lambda seconds: seconds // 3600 % 24,
    "day of the month": lambda seconds: _day_of("M", seconds),
    "minute": lambda seconds: seconds // 60 % 60,
    "year and month": lambda seconds: _calendar("M", seconds),
    "day of the year": lambda seconds: _day_of("Y", seconds),
    "time of day": lambda seconds: seconds % DAY,
    "day": lambda seconds: seconds // DAY,
}
# The first so many have few values, which the original shows nearly all of. A new row may have a new one of the rest.
_COARSE = 7


@dataclass(frozen=True, eq=False)
class Determined(Rule):
    """The `dependent` has the value that the original has for the same `determinants`, or the same `part` of one.

    It says nothing of a key that the original lacks. `checked` is the share of the original's rows that repeat a key,
    and so could have contradicted it. `mutual` is whether the dependent gives its determinant too.
    """

    kind = "dependency"
    determinants: tuple[int, ...]
    dependent: int
    part: str | None
    keys: pd.Index = field(repr=False)
    answers: np.ndarray = field(repr=False)
    checked: float
    mutual: bool

    @property
    def columns(self) -> tuple[int, ...]:
        return self.dependent, *self.determinants

    @property
    def derives(self) -> int:
        return self.dependent

    def derive(self, values: Values) -> np.ndarray:
        return np.append(self.answers, np.nan)[self.keys.get_indexer(self.key(values))]

    def key(self, values: Values) -> np.ndarray:
        return _keys(values, self.determinants, self.part)

    def applies(self, values: Values) -> np.ndarray:
        return ~np.isnan(self.derive(values) + values[self.dependent])

    def violations(self, values: Values) -> np.ndarray:
        return np.abs(self.derive(values) - values[self.dependent]) > 0

    def trials(self, count: float, own: bool) -> float:
        return count * self.checked if own else count

    def text(self, fields: Sequence[Field]) -> str:
        given, dependent = listed([fields[j].name for j in self.determinants]), fields[self.dependent].name
        if self.part:
            return f"the {self.part} of {given} determines {dependent}"
        if self.mutual:
            return f"{given} and {dependent} determine each other"
        return f"{given} {'determine' if len(self.determinants) > 1 else 'determines'} {dependent}"


def _keys(values: Values, determinants: Sequence[int], part: str | None) -> np.ndarray:
    """One number for each row's key, which is NaN if any of it is missing."""
    first = values[determinants[0]]
    if len(determinants) == 1:
        return PARTS[part](first) if part else first
    # Two floats are exactly one complex number, which numpy and pandas hash and sort like any other.
    return first + 1j * values[determinants[1]]


def key_columns(sample: Sample) -> list[int]:
    """The columns whose values name things, labels first, then by how many values they have."""

    def names_things(j: int) -> bool:
        distinct = sample.distinct(j)
        if sample.fields[j].kind != "numeric" or len(distinct) <= _FEW_VALUES:
            return len(distinct) > 1
        return not np.any(distinct % 1) and len(distinct) >= _FILLED * np.ptp(distinct)

    return sorted(filter(names_things, sample.columns), key=lambda j: sample.fields[j].ordered)


class _Search:
    def __init__(self, sample: Sample) -> None:
        self.sample, self.left = sample, _MOST_FITTED
        self.values = np.array([sample.values[j][:_SEARCHED_ROWS] for j in sample.columns])
        self.units = sample.units.numbers[:_SEARCHED_ROWS]

    def disagreement(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """How often each column differs between two units with one key, and with any two of those keys.

        The last figure is the share of rows that repeat a key.
        """
        codes = pd.factorize(keys)[0]
        rows = np.flatnonzero(codes >= 0)
        first = np.zeros(len(codes), dtype=np.intp)
        first[codes[rows[::-1]]] = rows[::-1]
        repeats = rows[self.units[first[codes[rows]]] != self.units[rows]]
        compared = repeats[:: len(repeats) // _COMPARED_ROWS + 1]
        own = self.values[:, compared]
        gaps = (np.abs(own - other) for other in (self.values[:, first[codes[compared]]], np.roll(own, 1, axis=1)))
        within, between = ((gap > 0).sum(axis=1) / np.maximum((gap >= 0).sum(axis=1), 1) for gap in gaps)
        return within, between, len(repeats) / max(len(rows), 1)

    def rules(
        self, determinants: tuple[int, ...], part: str | None, within: np.ndarray, chance: np.ndarray
    ) -> Iterator[Determined]:
        # A slip in a key's first row makes all its others disagree, so the screen is far looser than the rule.
        for j in np.flatnonzero((within <= 10 * SLIPS * chance) & (chance > 0)).tolist():
            if j not in determinants and self.left > 0:
                self.left -= 1
                if rule := _fitted(self.sample, determinants, j, part, float(chance[j])):
                    yield rule


def propose_date_parts(sample: Sample, fine: bool = False) -> list[Determined]:
    """For each column that a part of a date gives, the coarsest such part, among the `fine` ones or the others."""
    dates, found = [j for j in sample.columns if sample.fields[j].kind == "datetime"], list[Determined]()
    search = _Search(sample)
    for j, part in product(dates[:_PAIRED_COLUMNS], list(PARTS)[_COARSE:] if fine else list(PARTS)[:_COARSE]):
        if part == "day" and not np.any(sample.distinct(j) % DAY):
            continue
        within, chance, _ = search.disagreement(PARTS[part](search.values[j]))
        chance[[rule.dependent for rule in found if rule.determinants == (j,)]] = 0
        found += search.rules((j,), part, within, chance)
    return found


def propose_mappings(sample: Sample) -> list[Determined]:
    """Those of single columns, and then of pairs."""
    search, keys = _Search(sample), key_columns(sample)
    singles, alone = list[Determined](), {}
    for j in keys:
        alone[j], chance, _ = search.disagreement(search.values[j])
        singles += search.rules((j,), None, alone[j], chance)
    found = sorted(singles, key=lambda rule: _step(rule, sample))
    recoded = {
        rule.dependent for rule in singles if rule.mutual and rule.dependent in keys[keys.index(rule.sources[0]) :]
    }
    for a, b in combinations([j for j in keys if j not in recoded][:_PAIRED_COLUMNS], 2):
        codes = [sample.codes(j)[:_SEARCHED_ROWS].astype(float) for j in (a, b)]
        pairs = np.where(np.minimum(*codes) < 0, np.nan, codes[0] * len(sample.distinct(b)) + codes[1])
        within, chance, repeated = search.disagreement(pairs)
        if repeated >= _REPEATED:
            chance[[rule.dependent for rule in singles if rule.sources[0] in (a, b)]] = 0
            # What either column does by itself is no credit to the pair.
            found += search.rules((a, b), None, within, np.minimum(chance, np.minimum(alone[a], alone[b])))
    return found


def _step(rule: Determined, sample: Sample) -> tuple:
    """A town's county and the county's state imply the town's state, so the shortest steps come first."""
    numbered = sample.fields[rule.sources[0]].ordered
    return not rule.mutual, numbered, len(rule.keys), -len(sample.distinct(rule.dependent))


def _fitted(
    sample: Sample, determinants: tuple[int, ...], dependent: int, part: str | None, chance: float
) -> Determined | None:
    """Each key's commonest value, if few rows have another. `chance` is how often they would without the rule."""
    keys, answers = _keys(sample.values, determinants, part), sample.codes(dependent)
    rows = np.flatnonzero(~np.isnan(keys) & (answers >= 0))
    codes, distinct = pd.factorize(keys[rows])
    size = len(sample.distinct(dependent))
    cells, counts = np.unique(codes * size + answers[rows], return_counts=True)
    by_count = np.argsort(counts, kind="stable")
    commonest = np.zeros(len(distinct), dtype=np.intp)
    commonest[cells[by_count] // size] = cells[by_count] % size
    slips = np.count_nonzero(commonest[codes] != answers[rows])
    # An entity that repeats its own key and value shows nothing new.
    seen = len(pd.unique(codes * sample.rows + sample.units.numbers[rows])) if sample.clustered else len(rows)
    if (seen - len(distinct)) * chance < SUPPORT or slips > SLIPS * chance * (len(rows) - len(distinct)):
        return None
    mutual = len(determinants) == 1 and len(np.unique(commonest)) == len(distinct)
    found = sample.distinct(dependent)[commonest]
    return Determined(determinants, dependent, part, pd.Index(distinct), found, 1 - len(distinct) / seen, mutual)
