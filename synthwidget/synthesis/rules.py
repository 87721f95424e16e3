"""The checker's rules as the generator keeps them, and the drawing of rows that keep them all."""

import warnings
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from synthwidget.errors import InputError, RuleWarning
from synthwidget.metrics.rules.found import declared_rules, fields_of, found_rules
from synthwidget.rules import Declared, Determined, Field, Rule, Unchecked, Values
from synthwidget.rules.rule import listed
from synthwidget.synthesis.rare import carried
from synthwidget.synthesis.solving import solved
from synthwidget.tables import Schema, Table
from synthwidget.tables.codes import listed_values
from synthwidget.tables.rounding import round_to_points
from synthwidget.tables.values import MatrixValues

# Where this share of the real rows repeat a lookup's key, a new key would be rare (Good-Turing), and has no answer.
_CLOSED = 0.9
# A batch this large shows a rule that one row in a thousand keeps. The most bounds the memory.
_FEWEST_TRIED, _MOST_TRIED = 4000, 200_000
# Drawing stops when fewer rows than this share pass. Filling a whole grid of keys takes its logarithm in batches.
_HOPELESS, _MOST_BATCHES = 0.0002, 40


@dataclass(frozen=True, eq=False)
class KnownKey(Rule):
    """A lookup's key is one of the original's `keys`, as a flight's two airports are one of its routes."""

    kind = "known key"
    lookup: Determined
    keys: pd.Index = field(repr=False)

    @property
    def columns(self) -> tuple[int, ...]:
        return self.lookup.determinants

    def violations(self, values: Values) -> np.ndarray:
        return self.applies(values) & (self.keys.get_indexer(self.lookup.key(values)) < 0)

    def text(self, fields: Sequence[Field]) -> str:
        return f"only values of {listed([fields[j].name for j in self.columns])} that the original has"


@dataclass(frozen=True, eq=False)
class Listed(Rule):
    """The `codes` that a number keeps to. A draw is moved to the nearest, but any value may be asked for."""

    kind = "listed"
    column: int
    codes: np.ndarray = field(repr=False)

    @property
    def columns(self) -> tuple[int, ...]:
        return (self.column,)

    @property
    def derives(self) -> int:
        return self.column

    def derive(self, values: Values) -> np.ndarray:
        return round_to_points(values[self.column], self.codes)

    def violations(self, values: Values) -> np.ndarray:
        return np.zeros(len(values[self.column]), dtype=bool)

    def text(self, fields: Sequence[Field]) -> str:
        return f"only values of {fields[self.column].name} that the original has"


@dataclass(frozen=True, eq=False)
class OnMatrix(Rule):
    """A declared rule, which reads columns as users know them, on the model's numbers."""

    kind = "declared"
    rule: Declared
    schema: Schema

    @property
    def columns(self) -> tuple[int, ...]:
        # A function that misses no one column may read any.
        return self.rule.columns or tuple(range(len(self.schema.columns)))

    @property
    def derives(self) -> int | None:
        return self.rule.derives

    def derive(self, values: Values) -> np.ndarray:
        return self.rule.derive(MatrixValues(values, self.schema, self.sources or self.columns))

    def violations(self, values: Values) -> np.ndarray:
        return self.rule.violations(MatrixValues(values, self.schema, self.columns))

    def text(self, fields: Sequence[Field]) -> str:
        return self.rule.text(fields)


def rules_of(
    declared: Any, original: Table, values: Sequence[np.ndarray], owners: np.ndarray, blurred: Set[int]
) -> list[Rule]:
    """Those that the rows must keep, declared ones first. `values` are the real rows, in each form that draws take.

    `owners` numbers the rows' units. A value that repeats only within one entity makes no list of values.
    A `blurred` column is never looked up, which would give its real values back.
    """
    schema, width = original.schema, len(original.schema.columns)
    rules: list[Rule] = []
    for rule in declared_rules(declared, original):
        if isinstance(rule, Unchecked):
            raise InputError(f'The rule "{rule.public}" cannot be kept: {rule.why}')
        if named := [schema.identifiers[j - width] for j in rule.columns if j >= width]:
            raise InputError(
                f'The rule "{rule.public}" cannot be kept: {named[0]!r} is an identifier, and gets made-up values. '
                "Drop the rule, or give that column another kind."
            )
        rules.append(OnMatrix(rule, schema))
    # Made-up identifiers are unique by themselves.
    found = [rule for rule in found_rules(original, ()) if rule.scope != "history" and max(rule.columns) < width]
    found = [
        rule for rule in found if not isinstance(rule, Determined) or rule.part or blurred.isdisjoint(rule.columns)
    ]
    rules = solved([*rules, *found], values[0])
    free = set(schema.ordered) - {rule.derives for rule in rules}
    return [*rules, *_known_keys(found, values, owners), *_lists(sorted(free), values[0], owners)]


def _lists(columns: Sequence[int], values: np.ndarray, owners: np.ndarray) -> Iterator[Listed]:
    """A code that one unit carries is left off the list."""
    for j in columns:
        if listed_values(owned := carried(values[j], owners)) is not None:
            codes, counts = np.unique(owned[~np.isnan(owned)], return_counts=True)
            yield Listed(j, codes[counts > 1])


def _known_keys(rules: Sequence[Rule], values: Sequence[np.ndarray], owners: np.ndarray) -> Iterator[KnownKey]:
    closed = (rule for rule in rules if isinstance(rule, Determined) and not rule.part and rule.checked >= _CLOSED)
    for rule in {rule.determinants: rule for rule in closed}.values():
        keys = rule.key(values[0])
        if pd.Index(carried(np.asarray(keys), owners)).duplicated(keep=False).mean() >= _CLOSED:
            yield KnownKey(rule, pd.Index(np.concatenate([rule.key(each) for each in values])).unique())


def draw_keeping(
    draw: Callable[[int], np.ndarray], rows: int, rules: Sequence[Rule], schema: Schema, conditioned: bool
) -> np.ndarray:
    """One row or more that break no rule, by rejection sampling. `draw` may give fewer rows than it is asked for.

    A found rule that cannot be kept, such as a key with too few values for these rows, is given up with a warning.
    """
    kept, size = np.empty((0, 0)), rows
    for _ in range(_MOST_BATCHES):
        before, batch = kept.shape[1], draw(size)
        broken = {rule: rule.violations(batch) for rule in rules if rule.scope == "row"}
        valid = ~np.any([np.zeros(batch.shape[1], bool), *broken.values()], axis=0)
        kept = np.hstack([kept, batch[:, valid]]) if before else batch[:, valid]
        for rule in (rule for rule in rules if rule.scope == "table"):
            broken[rule] = rule.violations(kept)
            kept = kept[:, ~broken[rule]]
        if kept.shape[1] >= rows:
            return kept[:, :rows]
        share = (kept.shape[1] - before) / size
        if share < _HOPELESS and size >= _FEWEST_TRIED:
            break
        # A fifth more than it should take, so that one more batch is mostly enough.
        size = int(min(1.2 * (rows - kept.shape[1]) / share + 10, max(rows, _MOST_TRIED))) if share else _FEWEST_TRIED
    worst = max(broken, key=lambda rule: broken[rule].sum())
    text = worst.text(fields_of(schema))
    if worst.scope == "row" and (conditioned or isinstance(worst, OnMatrix)):
        cause = "meet the conditions and keep" if conditioned else "be like the original's and keep"
        raise InputError(f'No row can {cause} the rule "{text}". Widen or drop one of them.')
    warnings.warn(f'Not all {rows:,} rows could keep the rule "{text}".', RuleWarning, stacklevel=3)
    others = [rule for rule in rules if rule is not worst]
    return np.hstack([kept, draw_keeping(draw, rows - kept.shape[1], others, schema, conditioned)])
