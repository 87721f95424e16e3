"""One call's draws: rows or whole histories that meet its conditions and keep the rules."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from synthwidget.density.estimator import Sampler, Step
from synthwidget.rules import Rule
from synthwidget.synthesis.conditions import with_named_labels
from synthwidget.synthesis.histories.model import HistoryModel, Openings
from synthwidget.synthesis.rules import draw_keeping
from synthwidget.synthesis.transformer import TableTransformer
from synthwidget.tables.where import Condition

# A tenth more openings than it should take, so that one batch is mostly enough.
_SPARE = 1.1


@dataclass(frozen=True, eq=False)
class Drawing:
    transformer: TableTransformer
    conditions: Sequence[Condition]
    random: np.random.Generator
    step: Step

    def rows(self, sampler: Sampler, count: int, rules: Sequence[Rule] = ()) -> np.ndarray:
        """So many rows, which keep some further `rules` too."""

        def draw(rows: int) -> np.ndarray:
            return self._named(sampler.sample(rows, self.random, self.step), self.conditions)

        transformer = self.transformer
        return draw_keeping(draw, count, [*transformer.rules, *rules], transformer.schema, bool(self.conditions))

    def histories(self, model: HistoryModel, openings: Sampler, count: int, whole: bool) -> np.ndarray:
        """So many `whole` histories, or else so many rows of histories. The last line numbers each row's entity."""
        rules = model.rules_under([each.position for each in self.conditions])
        if whole:
            return self._followed(model, openings, self.rows(openings, count, rules))
        found, typical = np.empty((model.training.columns + 1, 0)), model.structure.panel.lengths.mean()
        while (wanted := count - found.shape[1]) > 0:
            first = self.rows(openings, int(np.ceil(wanted / typical * _SPARE)), rules)
            # Following is the slow part, so no more is followed than is wanted.
            first = first[:, : np.searchsorted(first[-1].cumsum(), wanted) + 1]
            rows = self._followed(model, openings, first)
            rows[-1] += found[-1].max(initial=-1) + 1
            # One row is always kept, so that this ends even if the unique values have run out.
            found = self._distinct(np.hstack([found, rows]), found.shape[1] + 1)
            typical = rows.shape[1] / first.shape[1]
        return found[:, :count]

    def _followed(self, model: HistoryModel, openings: Sampler, first: np.ndarray) -> np.ndarray:
        asked = openings.asked if isinstance(openings, Openings) else {}
        later = model.steps.follow(first[:-1], first[-1].astype(int), asked, self.random)
        later = self._named(later, [each for each in self.conditions if each.position not in model.structure.static])
        rows = np.hstack([np.vstack([first[:-1], np.arange(first.shape[1])]), later])
        rows = self._distinct(rows, first.shape[1])
        return rows[:, np.argsort(rows[-1], kind="stable")]

    def _distinct(self, rows: np.ndarray, kept: int) -> np.ndarray:
        """Without the rows that repeat a unique value, such as a timestamp, unless they are among the first `kept`."""
        for rule in (rule for rule in self.transformer.rules if rule.scope == "table"):
            rows = rows[:, ~rule.violations(rows) | (np.arange(rows.shape[1]) < kept)]
        return rows

    def _named(self, values: np.ndarray, conditions: Sequence[Condition]) -> np.ndarray:
        return with_named_labels(values, conditions, self.transformer.rare, self.transformer.rules, self.random)
