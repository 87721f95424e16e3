"""Find the rules of a table: gather the candidates, and keep those that have support and that no others imply."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice

import numpy as np

from synthwidget.rules.blocks import propose_missing_together, propose_one_of, with_gaps_joined
from synthwidget.rules.combinations import propose_combinations
from synthwidget.rules.digits import find_digits
from synthwidget.rules.formula import Formula
from synthwidget.rules.formula_fit import propose_formulas
from synthwidget.rules.mapping import propose_date_parts, propose_mappings
from synthwidget.rules.monotone import propose_monotone
from synthwidget.rules.order import Order, propose_orders
from synthwidget.rules.rule import SLIPS, SUPPORT, Rule
from synthwidget.rules.sample import Sample
from synthwidget.rules.unique import find_keys
from synthwidget.stats.units import Units

# The rules that say most come first, so that it is the weaker ones that are implied.
_PROPOSERS: tuple[Callable[[Sample], Iterable[Rule]], ...] = (
    propose_one_of,
    propose_missing_together,
    propose_formulas,
    propose_date_parts,
    propose_monotone,
    propose_mappings,
    partial(propose_date_parts, fine=True),
    propose_orders,
    propose_combinations,
)
# Of each kind, so many candidates are weighed and so many kept. These bound the time, and the list.
_MOST_WEIGHED, _MOST_KEPT = 300, 60
# Support is measured on so many rows.
_WEIGHED_ROWS = 10_000
# A rule is implied if the others catch all but this share of the rows that would break it.
_NEW = 0.1


def discover(sample: Sample, identifiers: Sequence[int] = ()) -> list[Rule]:
    """The rules that need no entity. `identifiers` are the columns that may be keys."""
    kept = _Kept(sample)
    for propose in _PROPOSERS:
        candidates: Iterable[Rule] = islice(propose(sample), _MOST_WEIGHED)
        list(islice(filter(kept.admit, candidates), _MOST_KEPT))
    return [*with_gaps_joined(kept.rules), *islice(find_digits(sample), _MOST_KEPT), *find_keys(sample, identifiers)]


class _Kept:
    """The rules so far. Each candidate is weighed by moving one column at a time to other units' rows."""

    def __init__(self, sample: Sample) -> None:
        self.sample, self.rules = sample, list[Rule]()
        # With an entity's rows together, a lag gives it the values of one other entity, as chance would have.
        rows = np.argsort(sample.units.numbers[:_WEIGHED_ROWS], kind="stable")
        self.values = {j: sample.values[j][rows] for j in sample.columns}
        self.units, self.lag = Units(sample.units.keys[rows]), len(rows) // 2
        # For each column, the rows that some rule catches when it is moved, and the columns that rules tie it to.
        self.caught = {j: np.zeros(len(rows), dtype=bool) for j in sample.columns}
        self.tied = {j: {j} for j in sample.columns}

    def admit(self, rule: Rule) -> bool:
        broken = {j: rule.chance_violations(self.values, j, self.lag) for j in rule.columns}
        if self._implied(rule, broken) or not self._supported(rule, broken):
            return False
        self.rules.append(rule)
        tied = set().union(*(self.tied[j] for j in rule.columns))
        self.tied |= dict.fromkeys(tied, tied)
        for j, rows in broken.items():
            self.caught[j] |= rows
        return True

    def _implied(self, rule: Rule, broken: dict[int, np.ndarray]) -> bool:
        """Rules can imply another only if they tie its columns together."""
        if not self.tied[rule.columns[0]].issuperset(rule.columns):
            return False
        if any(isinstance(each, Formula) and set(each.columns) == set(rule.columns) for each in self.rules):
            return True
        # Moved values seldom land between two that are close, as a day's open and close are. So none may be missed.
        spare = 0 if isinstance(rule, Order) else _NEW
        return all((rows & ~self.caught[j]).sum() <= spare * max(rows.sum(), 3 * SUPPORT) for j, rows in broken.items())

    def _supported(self, rule: Rule, broken: dict[int, np.ndarray]) -> bool:
        # The digits of a formula are no accident of a few entities.
        by_unit = self.sample.clustered and not isinstance(rule, Formula)
        counts = [self.units.count(rows) if by_unit else rows.sum() for rows in broken.values()]
        if (min(counts) if len(counts) == 2 else max(counts)) < SUPPORT:
            return False
        chance = max(rows.mean() for rows in broken.values())
        return bool(rule.violations(self.sample.values).mean() <= SLIPS * chance)
