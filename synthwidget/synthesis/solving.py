"""Chooses the column that each formula is solved for, so that no column has two and none follows from itself."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from synthwidget.rules import Field, Rule, Values
from synthwidget.rules.formula import Formula

# A formula of finer numbers hardly ever lands on one of so few values.
_COARSE = 12


@dataclass(frozen=True, eq=False)
class Solved(Rule):
    """A formula, solved for a `column` that is in one of its terms."""

    kind = "formula"
    formula: Formula
    column: int

    @property
    def columns(self) -> tuple[int, ...]:
        return self.formula.columns

    @property
    def derives(self) -> int:
        return self.column

    def derive(self, values: Values) -> np.ndarray:
        (power,), unit = _powers(self.formula, self.column), self.formula.scales[self.column].divisor
        known = {j: values[j] for j in self.sources}
        # The residual is linear in that power of the column, so two points give its root.
        first, second = (
            self.formula.residuals(known | {self.column: np.full(len(known[self.sources[0]]), unit * x ** (1 / power))})
            for x in (1.0, 2.0)
        )
        with np.errstate(all="ignore"):
            root = unit * (1 + first / (first - second)) ** (1 / power)
        return np.where(np.isfinite(root), root, np.nan)

    def violations(self, values: Values) -> np.ndarray:
        return self.formula.violations(values)

    def text(self, fields: Sequence[Field]) -> str:
        return self.formula.text(fields)


def solved(rules: Sequence[Rule], values: np.ndarray) -> list[Rule]:
    """The same rules. A formula that has a column to itself takes that, which may leave another with one to itself."""
    sources = {rule.derives: set(rule.sources) for rule in rules if not isinstance(rule, Formula)}

    def ancestors(columns: set[int]) -> set[int]:
        found: set[int] = set()
        while columns := {j for column in columns for j in sources.get(column, ())} - found:
            found |= columns
        return found

    def free(rule: Formula) -> list[int]:
        return [j for j in options[rule] if j not in sources and j not in ancestors(set(rule.columns) - {j})]

    options = {rule: _solvable(rule, values) for rule in rules if isinstance(rule, Formula)}
    chosen: dict[Rule, Rule] = {}
    while left := [rule for rule in options if rule not in chosen and free(rule)]:
        uses = Counter(j for rule in left for j in rule.columns)
        rule, j = min(
            ((rule, j) for rule in left for j in free(rule)),
            key=lambda each: (uses[each[1]] > 1, options[each[0]].index(each[1])),
        )
        sources[j], chosen[rule] = set(rule.columns) - {j}, rule if j == rule.target else Solved(rule, j)
    return [chosen.get(rule, rule) if isinstance(rule, Formula) else rule for rule in rules]


def _solvable(formula: Formula, values: np.ndarray) -> list[int]:
    """The columns that it can give, best first: its target, then the finest. A root needs a positive column."""
    sizes = {j: len(np.unique(values[j])) for j in formula.columns}
    once = [
        j
        for j in formula.sources
        if len(powers := _powers(formula, j)) == 1 and (abs(powers[0]) == 1 or not np.any(values[j] < 0))
    ]
    fine = sorted((j for j in once if sizes[j] > _COARSE), key=lambda j: -sizes[j])
    return [formula.target, *fine] if sizes[formula.target] > _COARSE else [*fine, formula.target]


def _powers(formula: Formula, column: int) -> list[int]:
    return [power for term in formula.terms for j, power in term if j == column]
