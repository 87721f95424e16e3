"""Keeps a table's rules while its columns are drawn one by one."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from synthwidget.density.data.cycles import Propose
from synthwidget.density.data.training import TrainingSet
from synthwidget.density.data.values import ValueSet, support
from synthwidget.rules import Determined, Rule
from synthwidget.tables.rounding import round_to_points

# A model that has half learned a rule fails so many draws in one row of 250.
_REDRAWS = 8
# For the rows that are left, rows times real values tried at once, and the most values of one column.
_TRIED_CELLS, _TRIED_VALUES = 1_000_000, 5000


@dataclass(frozen=True, eq=False)
class Constraints:
    """The rules that bear on a `target`, which is the last of the `known` columns to be drawn.

    `asked` has the conditions of a `where`. In rows that are `unfinished`, a missing value may yet be filled in.
    """

    training: TrainingSet
    target: int
    known: Collection[int]
    asked: Mapping[int, ValueSet]
    unfinished: bool = False

    def draw(self, values: np.ndarray, propose: Propose, random: np.random.Generator) -> None:
        """Fill in the target. It is derived where a rule gives it, and drawn again where it breaks one.

        A row that no value can mend is left as it is, for the caller to drop.
        """
        rows = np.arange(values.shape[1])
        values[self.target] = propose(rows)
        if not self._columns:
            return
        for attempt in range(_REDRAWS + 1):
            cells = values[np.array(self._columns)[:, None], rows]
            broken = self._settle(dict(zip(self._columns, cells, strict=True)))
            values[np.array(self._columns)[:, None], rows] = cells
            if not len(rows := rows[broken]):
                return
            if attempt < _REDRAWS:
                again = propose(rows)
                values[self.target, rows] = np.where(
                    np.isnan(again) & ~self._may_vanish, values[self.target, rows], again
                )
        self._search(values, rows, random)

    def allowed(self, column: int) -> ValueSet:
        return self.asked.get(column) or support(self.training.marginals[column], missing=not self.unfinished)

    @cached_property
    def _checked(self) -> list[Rule]:
        rules = (rule.among(self.known) for rule in self.training.rules if self.target in rule.columns)
        return [rule for rule in rules if rule]

    @cached_property
    def _may_vanish(self) -> np.bool_:
        """Whether a rule may ask for a missing value. Any other would be dodged by one, and gaps would grow."""
        return np.isin([rule.kind for rule in self._checked], ("missing together", "combination", "declared")).any()

    @cached_property
    def _derivations(self) -> list[tuple[int, Rule]]:
        """Those of the target, and those whose last source it is, so that no dead end is drawn."""
        return [
            (rule.derives, rule)
            for rule in self.training.rules
            if rule.derives is not None
            and self.target in rule.columns
            and all(j in self.known for j in rule.sources)
            and (rule.derives == self.target or rule.derives in self.asked or rule.derives not in self.known)
            and (rule.sources or not self.allowed(rule.derives).single)
        ]

    @cached_property
    def _columns(self) -> list[int]:
        return sorted({j for rule in [*self._checked, *(rule for _, rule in self._derivations)] for j in rule.columns})

    def _settle(self, cells: dict[int, np.ndarray]) -> np.ndarray:
        """Derive what can be, in place, and say which rows still break a rule."""
        broken = np.zeros(len(cells[self.target]), dtype=bool)
        for column, rule in self._derivations:
            marginal = self.training.marginals[column]
            allowed, derived = self.allowed(column), rule.derive(cells)
            given = ~np.isnan(derived)
            if isinstance(rule, Determined):
                # A value that is looked up for one real row would give that row away.
                usable = (column in self.asked) | ~np.isin(marginal.grid.to_units(derived), marginal.sample_uniques)
            else:
                derived = self._rounded(rule, column, derived, cells)
                usable = ~rule.violations(cells | {column: derived})
            usable &= allowed.contains(derived)
            if column in self.known:
                given &= ~np.isnan(cells[column])
                np.copyto(cells[column], derived, where=given & usable)
            broken |= given & ~usable
        for rule in self._checked:
            whole = ~np.isnan([cells[j] for j in rule.columns]).any(axis=0) if self.unfinished else True
            broken |= rule.violations(cells) & whole
        return broken

    def _rounded(self, rule: Rule, column: int, derived: np.ndarray, cells: dict[int, np.ndarray]) -> np.ndarray:
        """A result as the column holds it. Rounding may leave it just past a limit, or just off a spike."""
        marginal, allowed = self.training.marginals[column], self.allowed(column)
        derived = marginal.grid.to_values(marginal.grid.to_units(derived))
        derived = derived.clip(allowed.low.min(initial=np.inf), allowed.high.max(initial=-np.inf))
        if not (marginal.grid.unrounded and len(spikes := marginal.grid.to_values(marginal.spikes))):
            return derived
        nearest = round_to_points(derived, spikes)
        close = np.isclose(derived, nearest, atol=1e-6) & ~rule.violations(cells | {column: nearest})
        return np.where(close, nearest, derived)

    def _search(self, values: np.ndarray, rows: np.ndarray, random: np.random.Generator) -> None:
        """Try the column's real values, each as likely as it is common, where the model offers none that will do."""
        marginal = self.training.marginals[self.target]
        shown = np.flatnonzero(~np.isin(marginal.distinct, marginal.sample_uniques))
        shown = shown[np.argsort(-marginal.counts[shown], kind="stable")[:_TRIED_VALUES]]
        candidates = np.append(marginal.grid.to_values(marginal.distinct[shown]), np.nan)
        weights = np.append(marginal.counts[shown], (self.training.rows - marginal.counts.sum()) * self._may_vanish)
        usable = self.allowed(self.target).contains(candidates) & (weights > 0)
        candidates, weights = candidates[usable], weights[usable]
        step = _TRIED_CELLS // max(len(candidates), 1)
        for start in range(0, len(rows) * bool(len(candidates)), step):
            block = rows[start : start + step]
            cells = {j: np.repeat(values[j, block], len(candidates)) for j in self._columns}
            cells[self.target] = np.tile(candidates, len(block))
            running = (~self._settle(cells).reshape(len(block), -1) * weights).cumsum(axis=1)
            mended = np.flatnonzero(running[:, -1])
            chosen = (running[mended] > random.random((len(mended), 1)) * running[mended, -1:]).argmax(axis=1)
            for j in self._columns:
                values[j, block[mended]] = cells[j][mended * len(candidates) + chosen]
            if not len(mended):
                # The fault lies in earlier columns.
                return
