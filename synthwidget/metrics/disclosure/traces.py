"""Real identifiers that come back reformatted or inside other text, and single people whose identifiers come back.

A value is reduced to tokens that survive reformatting: its long numbers, mailboxes, codes and pairs of words.
"""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse, special

from synthwidget.metrics.disclosure.reuse import Reuse
from synthwidget.stats import budget
from synthwidget.stats.rates import Rate, RateTest
from synthwidget.tables import Chunk, Table
from synthwidget.tables.schema import MIN_CELL_COUNT

# Rows read from each table, and the characters read of each text. Each is a step in Python.
_ROWS, _CHARACTERS = 5000, 300
_MAILBOX = re.compile(r"([^\s@<(:]+)@\S+")
_NUMBER = re.compile(r"\d(?:[-. ()/x]{0,2}\d){5,}")
# Letters among digits, as in a hash. A prefix and a number may be a running key.
_CODE = re.compile(r"(?=\w{8})\w*\d[^\W\d_]+\d\w*")
_WORD = re.compile(r"[^\W\d_]+")
_MARKS = re.compile(r"[\W_]")
# A number goes by its last digits, since a country code may come or go.
_DIGITS = 10
# Words come together by chance more often than a few thousand rows can show, so no less than this is assumed.
_WORDS_CHANCE = 0.01
# A column whose values are real by chance more often than this says nothing about one person.
_TELLING = 0.05
# The numbers of people that are tested. More show in the rates.
_PEOPLE = (1, 2, 3, 6)


def tokens(text: str) -> set[str]:
    text = text[:_CHARACTERS].lower()
    found = {"@" + _MARKS.sub("", each) for each in _MAILBOX.findall(text)}
    text = _MAILBOX.sub(" ", text)
    found |= {str(int(re.sub(r"\D", "", each)[-_DIGITS:])) for each in _NUMBER.findall(text)}
    found |= set(_CODE.findall(text))
    return found | {" ".join(sorted(pair)) for pair in pairwise(_WORD.findall(_CODE.sub(" ", text)))}


@dataclass(frozen=True, eq=False)
class _Texts:
    """One column's distinct pairs of a unit and a text, and the tokens of each."""

    units: np.ndarray
    texts: np.ndarray
    tokens: list[set[str]]

    @classmethod
    def of(cls, rows: Chunk, j: int) -> "_Texts":
        pairs = pd.DataFrame({"unit": rows.units.keys, "text": rows.identifiers[j].to_numpy(zero_copy_only=False)})
        pairs = pairs.dropna().drop_duplicates()
        return cls(pairs["unit"].to_numpy(), pairs["text"].to_numpy(), list(map(tokens, pairs["text"])))


class _Source:
    """A real column, by the tokens that few of its texts have."""

    def __init__(self, real: _Texts) -> None:
        counts = pd.Series([token for each in real.tokens for token in each], dtype=object).value_counts()
        self.real, self._common = real, set(counts.index[counts >= MIN_CELL_COUNT])
        self._places = {token: place for place, token in enumerate(counts.index[counts < MIN_CELL_COUNT])}
        self._matrix, self._sizes = self._encoded(real)
        numbers = np.unique([int(token) for token in self._places if token.isdigit()])
        self.numeric = 2 * len(numbers) > len(real.texts) and len(numbers) > 1
        # How often a number like these is a real one by chance: twice their density, where they are typically dense.
        gaps = np.diff(numbers)
        self.density = min(2 * np.gcd.reduce(gaps) / float(np.median(gaps)), 1.0) if len(gaps) else 0.0
        self.own = self.matches(real, real=True)

    def _encoded(self, texts: _Texts) -> tuple[sparse.csr_array, np.ndarray]:
        rows = [[self._places[token] for token in each if token in self._places] for each in texts.tokens]
        ends, places = np.cumsum([0, *map(len, rows)]), np.array([place for row in rows for place in row], dtype=int)
        matrix = sparse.csr_array((np.ones(len(places)), places, ends), shape=(len(rows), len(self._places)))
        return matrix, np.array([len(each - self._common) for each in texts.tokens])

    def matches(self, texts: _Texts, real: bool = False) -> pd.DataFrame:
        """The texts that have most of one real text's rare tokens, or whose own are mostly that one's."""
        matrix, sizes = self._encoded(texts)
        shared = (matrix @ self._matrix.T).tocoo()
        kept = 2 * shared.data > np.minimum(sizes[shared.row], self._sizes[shared.col])
        kept &= ~(real & (texts.units[shared.row] == self.real.units[shared.col]))
        rows, sources = shared.row[kept], shared.col[kept]
        return pd.DataFrame({"text": texts.texts[rows], "unit": texts.units[rows], "source": self.real.units[sources]})

    @property
    def chance(self) -> float:
        """How often a text like these matches by chance."""
        repeats = self.own["unit"].nunique() / max(len(self.real.units), 1)
        return max(repeats, self.density if self.numeric else _WORDS_CHANCE)


def traced_reuse(original: Table, synthetic: Table) -> list[Reuse]:
    """What is found. A column may be in it more than once."""
    schema = original.schema
    if not schema.identifiers or schema.summarised:
        return []
    real, made = (
        {name: _Texts.of(table.sample(_ROWS), j) for j, name in enumerate(schema.identifiers)}
        for table in (original.whole, synthetic)
    )
    sources = {name: _Source(texts) for name, texts in real.items() if any(texts.tokens)}
    personal = {name: each for name, each in sources.items() if name in schema.surely_personal}
    return [each for each in (*_altered(sources, real, made), *_people(personal, made)) if each.found]


def _altered(
    sources: dict[Hashable, _Source], real: dict[Hashable, _Texts], made: dict[Hashable, _Texts]
) -> Iterator[Reuse]:
    """Each synthetic column's matches in each real one, against those of the real column of its name."""
    for name, source in sources.items():
        for other, texts in made.items():
            # Values that are unchanged have a test of their own.
            hits = source.matches(texts).loc[lambda pairs, real=source.real: ~pairs["text"].isin(real.texts)]
            if count := min(hits["text"].nunique(), hits["source"].nunique()):
                rows, distinct = len(real[other].texts), len(set(texts.texts))
                own = source.own if other == name else source.matches(real[other], real=True)
                chance = max(own["text"].nunique() / max(len(set(real[other].texts)), 1), source.density)
                # A repeat is a hit for two texts.
                test = RateTest(Rate(count, distinct), Rate(chance * rows, rows, 2))
                outcome = budget.ALTERED_IDENTIFIERS.outcome(test.p, len(sources) * len(made))
                yield Reuse(name, count / distinct, chance, outcome, None if other == name else other, altered=True)


def _people(sources: dict[Hashable, _Source], made: dict[Hashable, _Texts]) -> Iterator[Reuse]:
    """Units that match one real person in a long number, or in several columns, which chance would hardly give."""
    sources = {name: each for name, each in sources.items() if each.chance < _TELLING}
    hits = {name: source.matches(made[name]) for name, source in sources.items()}
    if not any(map(len, hits.values())):
        return
    found, own = _chances(sources, hits), _chances(sources, {name: each.own for name, each in sources.items()})
    units, real_units = (
        max(len(each.units) for each in side) for side in (made.values(), [s.real for s in sources.values()])
    )
    outcomes = []
    for people in (k for k in _PEOPLE if k <= len(found)):
        chance = found.iloc[people - 1]
        p_value = float(special.gammainc(people, units * chance))
        # A real table may have the same person twice. An honest sample then has them too.
        if repeats := int((own <= _WORDS_CHANCE * np.sqrt(chance)).sum()):
            p_value = max(p_value, RateTest(Rate(people, units), Rate(repeats, real_units, 2)).p)
        outcomes.append(budget.REAL_PEOPLE.outcome(p_value))
    for name, pairs in hits.items():
        if pairs["source"].isin(found.index[:1]).any():
            share = pairs["text"].nunique() / len(set(made[name].texts))
            yield Reuse(name, share, min(sources[name].chance, share), budget.strongest(*outcomes))


def _chances(sources: dict[Hashable, _Source], hits: dict[Hashable, pd.DataFrame]) -> pd.Series:
    """For each real unit that is matched, the chance that one given unit would match any so well. Least first."""
    people = max(len(each.real.units) for each in sources.values())
    # An e-mail address or a login follows from a name, so all words together count once.
    pairs = pd.concat(
        each.assign(kind=place if sources[name].numeric else -1, chance=sources[name].chance / people)
        for place, (name, each) in enumerate(hits.items())
    )
    each_kind = pairs.groupby(["source", "unit", "kind"])["chance"].min()
    return (people * each_kind.groupby(["source", "unit"]).prod().groupby("source").min()).sort_values()
