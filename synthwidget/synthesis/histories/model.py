"""New entities and their histories: a joint model draws each one's opening, and `Steps` the later rows.

An opening is a history's first row, which has the static values, with the history's length as a further line.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from synthwidget.density.data.grid import Grid
from synthwidget.density.data.marginal import describe
from synthwidget.density.data.training import TrainingSet, encode
from synthwidget.density.data.values import ValueSet
from synthwidget.density.estimator import JointModel, Sampler, Step, no_step
from synthwidget.rules import Field, Rule, Values
from synthwidget.synthesis.histories.panel import Structure
from synthwidget.synthesis.histories.steps import Steps


@dataclass(frozen=True, eq=False)
class NewEntity(Rule):
    """The `static` values are none of those sets that exactly one real entity has, its `own`."""

    kind = "new entity"
    static: tuple[int, ...]
    own: pd.Index = field(repr=False)

    @classmethod
    def of(cls, real: np.ndarray, structure: Structure) -> list[Rule]:
        """The rule, if any entity has such a set. `real` are the scored columns, with rare labels as they were."""
        static, panel = tuple(sorted(j for j in structure.static if j < len(real))), structure.panel
        if not static or len(panel.lengths) < 2:
            return []
        keys = pd.Index(_hashes(real[:, panel.rows[panel.starts]], static))
        return [cls(static, own)] if len(own := keys[~keys.duplicated(keep=False)]) else []

    @property
    def columns(self) -> tuple[int, ...]:
        return self.static

    def violations(self, values: Values) -> np.ndarray:
        return self.own.get_indexer(_hashes(values, self.static)) >= 0

    def text(self, fields: Sequence[Field]) -> str:
        return "no real entity's own static values come back"


def _hashes(values: Values, columns: Sequence[int]) -> np.ndarray:
    cells = pd.DataFrame({j: np.nan_to_num(values[j], nan=np.inf) + 0.0 for j in columns})
    return pd.util.hash_pandas_object(cells, index=False).to_numpy()


@dataclass(frozen=True, eq=False)
class Openings(Sampler):
    """The openings of histories in which every row is as `asked`."""

    sampler: Sampler
    asked: Mapping[int, ValueSet]

    def sample(self, rows: int, random: np.random.Generator, step: Step = no_step) -> np.ndarray:
        return self.sampler.sample(rows, random, step)


@dataclass(frozen=True, eq=False)
class HistoryModel(Sampler):
    """As a sampler it gives openings, which must keep its `rules` as well as the table's."""

    training: TrainingSet
    structure: Structure
    rules: tuple[Rule, ...]
    opening: JointModel
    steps: Steps

    def sample(self, rows: int, random: np.random.Generator, step: Step = no_step) -> np.ndarray:
        return self.opening.sample(rows, random, step)

    def rules_under(self, conditioned: Collection[int]) -> list[Rule]:
        """Static values that were all asked for are the user's own, and give nobody away."""
        return [rule for rule in self.rules if not set(rule.columns) <= set(conditioned)]

    def condition(self, allowed: Mapping[int, ValueSet], random: np.random.Generator, step: Step = no_step) -> Openings:
        """A history is then the rows of an entity that meet the conditions, so it opens with the first of those."""
        opening = self.opening
        if not self.structure.static.issuperset(allowed) or len(self.rules_under(allowed)) < len(self.rules):
            opening = opening.clone().fit(self.openings(allowed), random, step)
        return Openings(opening.condition(allowed, random, step), allowed)

    def openings(self, allowed: Mapping[int, ValueSet] | None = None) -> TrainingSet:
        """The real ones. They are one row an entity, so whatever a model of them counts, it counts entities."""
        training, panel, allowed = self.training, self.structure.panel, allowed or {}
        moving = [j for j in allowed if j not in self.structure.static]
        met = sum((allowed[j].contains(training.values[j, panel.rows]) for j in moving), np.zeros(len(panel.rows), int))
        rows = panel.rows[np.lexsort([-met, panel.entities])[panel.starts]]
        lengths = np.bincount(panel.entities, met == len(moving)).clip(min=1)
        values = np.vstack([training.values[:, rows], lengths])
        marginals = [
            replace(describe(own, None if each.categorical else each.grid), sample_uniques=each.sample_uniques)
            for own, each in zip(values[:-1], training.marginals, strict=True)
        ]
        marginals.append(replace(describe(lengths, Grid()), sample_uniques=np.empty(0)))
        codes, rules = encode(values, marginals), (*training.rules, *self.rules_under(allowed))
        return replace(training, values=values, marginals=tuple(marginals), codes=codes, indicators=0, rules=rules)
