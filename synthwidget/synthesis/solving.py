"""Chooses the column that each formula is solved for, so that no column has two and none follows from itself."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from synthwidget.rules import Field, Rule, Values
from synthwidget.rules.formula import Formula

# A formula of finer numbers hardly ever lands on one of so few values.
_COARSE = 12


@dataclass(frozen=True, eq=False)
class Solved(Rule):
    """A formula, solved for a `column` that is in one of its terms, to the power of 1 or -1."""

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
            self.formula.residuals(known | {self.column: np.full(len(known[self.sources[0]]), unit * x**power)})
            for x in (1.0, 2.0)
        )
        with np.errstate(all="ignore"):
            root = unit * (1 + first / (first - second)) ** power
        return np.where(np.isfinite(root), root, np.nan)

    def violations(self, values: Values) -> np.ndarray:
        return self.formula.violations(values)

    def text(self, fields: Sequence[Field]) -> str:
        return self.formula.text(fields)


def solved(rules: Sequence[Rule], values: np.ndarray) -> list[Rule]:
    """A formula keeps its target if that is free and fine enough, and else takes its finest free term."""
    sources = {rule.derives: set(rule.sources) for rule in rules if not isinstance(rule, Formula)}

    def ancestors(columns: set[int]) -> set[int]:
        found: set[int] = set()
        while columns := {j for column in columns for j in sources.get(column, ())} - found:
            found |= columns
        return found

    def settled(rule: Formula) -> Rule:
        sizes = {j: len(np.unique(values[j])) for j in rule.columns}
        terms = sorted((j for j in rule.sources if _powers(rule, j) in ([1], [-1])), key=lambda j: -sizes[j])
        finer = [j for j in terms if sizes[rule.target] <= _COARSE < sizes[j]]
        for j in (*finer, rule.target, *terms):
            if j not in sources and j not in ancestors(others := set(rule.columns) - {j}):
                sources[j] = others
                return rule if j == rule.target else Solved(rule, j)
        return rule

    return [settled(rule) if isinstance(rule, Formula) else rule for rule in rules]


def _powers(formula: Formula, column: int) -> list[int]:
    return [power for term in formula.terms for j, power in term if j == column]
