"""Which columns a term of the user's own model is made from, and whether its name or estimate exposes anyone."""

import math
import re
from collections.abc import Hashable

import numpy as np
import pandas as pd

from synthwidget.cache import Cache, cached
from synthwidget.rules.rule import HIDDEN, is_round
from synthwidget.stats.units import Units
from synthwidget.tables import Chunk, Column, Schema
from synthwidget.tables.cells import folded
from synthwidget.tables.schema import MIN_CELL_COUNT

_WORD = re.compile(r"[^\W_]+|\S")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")
_QUOTED = re.compile(r"""(['"])(.*?)\1""")
# The label in `site[T.a]`, or in the `site_a` and `site=a` of one-hot columns, once the column's name is cut out.
_LABEL = re.compile(r"\[(?:T\.)?(.*)\]|\0[_=](.*)", re.DOTALL)
# The number of a spline's or a polynomial's column is no label.
_BASIS = re.compile(r"\b(?:bs|cr|cc|poly)(\([^()]*\))\[\d+\]")
# Shorter texts, such as T or 12, are in many terms by coincidence, unless the term names their column.
_SHORTEST = 3


class Secrets:
    """The values that may not be shared: rare and personal labels, identifiers, and numbers that few units hold."""

    def __init__(self, schema: Schema, original: Chunk) -> None:
        self.schema, self.rows, self.cache = schema, original, Cache()
        self._names = {str(name): name for name in sorted(schema.kinds, key=lambda name: -len(str(name)))}
        self._pattern = re.compile(rf"(?<![^\W_])({'|'.join(map(re.escape, self._names))})(?![^\W_])")

    def columns_in(self, text: str) -> tuple[Hashable, ...]:
        """The columns that a term names, outside its labels."""
        found = self._pattern.findall(re.sub(r"\[[^\]]*\]", "", text))
        return tuple(dict.fromkeys(self._names[name] for name in found))

    def shown_in(self, term: str) -> bool:
        """Whether a term's name holds a secret."""
        named = self.columns_in(term)
        if term in self._names:
            return False
        if self._holds_text(term, named) or any(map(self._is_extreme, _NUMBER.findall(term))):
            return True
        label = "".join(map("".join, _LABEL.findall(self._pattern.sub("\0", _BASIS.sub(r"\1", term)))))
        if label and any(name in self.schema.identifiers or name in self.schema.personal for name in named):
            return True
        ordered = [self.schema[name] for name in named if self.schema.has(name) and self.schema[name].ordered]
        return any(self._holds_value(label, column) for column in ordered)

    def hidden_from(self, formula: str) -> str:
        """A formula without the secrets that it quotes."""
        named = self.columns_in(formula)

        def shown(quoted: re.Match[str]) -> str:
            return repr(HIDDEN) if quoted[2] not in self._names and self._holds_text(quoted[2], named) else quoted[0]

        return _NUMBER.sub(lambda each: HIDDEN if self._is_extreme(each[0]) else each[0], _QUOTED.sub(shown, formula))

    def _is_extreme(self, text: str) -> bool:
        """Whether a number is an end of any column that few rows hold. Bins widen their ends a little."""
        number, extremes = float(text), (end for column in self.schema.columns for end in column.rare_extremes)
        return not is_round(number) and any(math.isclose(number, end, rel_tol=1e-3) for end in extremes)

    def _holds_text(self, text: str, named: tuple[Hashable, ...]) -> bool:
        text = text.lower()
        words = [match.span() for match in _WORD.finditer(text)]
        runs = {text[start:stop] for i, (start, _) in enumerate(words) for _, stop in words[i:]}
        runs -= {str(name).lower() for name in named}
        # Whole numbers are written with a point in a column that has gaps.
        runs |= {run.removesuffix(".0") for run in runs}
        long = {run for run in runs if len(run) >= _SHORTEST and not _NUMBER.fullmatch(run)}
        public = {each.public.lower() for name in named if self.schema.has(name) for each in self.schema[name].levels}
        return any(
            not self._texts(name).isdisjoint((runs if name in named else long) - self._within(public, runs))
            for name in self.schema.kinds
        )

    @staticmethod
    def _within(public: set[str], runs: set[str]) -> set[str]:
        """The runs that a public label in the same term accounts for, as "New York" does for a rare "York"."""
        labels = public & runs
        return {run for run in runs if any(run in label for label in labels)} | {"t", "c"}

    @cached
    def _texts(self, name: Hashable) -> frozenset[str]:
        if name in self.schema.identifiers:
            held = self.rows.identifiers[self.schema.identifiers.index(name)]
            texts = pd.Index(held.drop_null().unique().to_pylist())
        else:
            column = self.schema[name]
            texts = column.vocabulary[column.rare | (name in self.schema.personal)]
        return frozenset(folded(texts.astype(str)))

    def _holds_value(self, label: str, column: Column) -> bool:
        """Whether a label made from numbers or dates, such as the end of a bin, is a value that few units hold."""
        if column.kind == "datetime" or column.unit:
            return bool(re.search(r"\d-\d\d-\d|\d:\d\d", label))
        values = self.rows.values[self.schema.position(column.name)]
        masked = (*(level.where for level in column.levels if level.masked), *column.rare_extremes)
        numbers = map(float, _NUMBER.findall(label))
        return any(each in masked or 0 < self.rows.units.count(values == each) < MIN_CELL_COUNT for each in numbers)


def too_few_behind(names: pd.Index, design: np.ndarray, units: Units) -> np.ndarray:
    """Which terms set a few units apart, or are measured against a few. Such an estimate tells their outcome."""

    def few(rows: np.ndarray) -> bool:
        return 0 < units.count(rows) < MIN_CELL_COUNT

    exposed = np.array([few(each != np.median(each)) for each in design.T], dtype=bool)
    factors = np.array([re.sub(r"\[[^\]]*\]", "[]", name) for name in names], dtype=object)
    for factor in {each for each in factors if "[]" in each}:
        if np.isin(own := design[:, factors == factor], (0, 1)).all():
            exposed[factors == factor] |= few(own.sum(axis=1) == 0)
    return exposed
