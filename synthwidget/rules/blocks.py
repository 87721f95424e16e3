"""Rules about a block of columns: they are missing together, or exactly one of them is set."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from synthwidget.rules.combinations import Forbidden
from synthwidget.rules.rule import NEAR_MISS, SLIPS, SUPPORT, Field, Rule, Values, listed
from synthwidget.rules.sample import Sample

_SET = ("1", "true", "yes", "y", "t")
# Blocks are looked for in so many rows, in which a column that is set once in a thousand rows still shows.
_SEARCHED_ROWS = 10_000


@dataclass(frozen=True)
class MissingTogether(Rule):
    """A row has all of the `block` or none of it. If it is `led`, only the first one's absence binds the rest."""

    kind = "missing together"
    block: tuple[int, ...]
    led: bool = False

    @property
    def columns(self) -> tuple[int, ...]:
        return self.block

    def applies(self, values: Values) -> np.ndarray:
        return np.ones(len(values[self.block[0]]), dtype=bool)

    def violations(self, values: Values) -> np.ndarray:
        missing = np.array([np.isnan(values[j]) for j in self.block])
        return (missing.sum(axis=0) % len(self.block) > 0) & (missing[0] | (not self.led))

    def among(self, known: Collection[int]) -> Rule | None:
        block = tuple(j for j in self.block if j in known)
        return replace(self, block=block) if len(block) > 1 and (self.block[0] in known or not self.led) else None

    def text(self, fields: Sequence[Field]) -> str:
        first, *rest = names = [fields[j].name for j in self.block]
        if self.led:
            return f"where {first} is missing, so {'is' if len(rest) == 1 else 'are'} {listed(rest)}"
        return f"{listed(names)} are missing together"


@dataclass(frozen=True)
class OneOf(Rule):
    """At most one of a `block` of flags is at its value in `on`, and `exactly` one if that is so."""

    kind = "one of"
    block: tuple[int, ...]
    on: tuple[float, ...]
    exactly: bool

    @property
    def columns(self) -> tuple[int, ...]:
        return self.block

    def violations(self, values: Values) -> np.ndarray:
        count = np.sum([values[j] == on for j, on in zip(self.block, self.on, strict=True)], axis=0)
        return self.applies(values) & ((count != 1) if self.exactly else (count > 1))

    def text(self, fields: Sequence[Field]) -> str:
        names = listed([fields[j].name for j in self.block])
        return f"{'exactly' if self.exactly else 'at most'} one of {names} is {fields[self.block[0]].text(self.on[0])}"


def propose_missing_together(sample: Sample) -> Iterator[MissingTogether]:
    gaps = {j: sample.codes(j)[:_SEARCHED_ROWS] < 0 for j in sample.columns}
    columns = [j for j, missing in gaps.items() if missing.any() and not missing.all()]
    masks = np.array([gaps[j] for j in columns], dtype=np.float32).reshape(
        len(columns), min(sample.rows, _SEARCHED_ROWS)
    )
    both = masks @ masks.T
    counts = both.diagonal()
    apart = counts + counts[:, None] - 2 * both
    allowed = SLIPS * np.minimum(counts, masks.shape[1] - counts)
    crowded = ((apart > allowed) & (apart <= NEAR_MISS * allowed)).sum(axis=1, keepdims=True) > 1
    alike = apart <= allowed * ~crowded
    free = np.ones(len(columns), dtype=bool)
    for i in range(len(columns)):
        if free[i] and len(block := np.flatnonzero(alike[i] & free)) > 1:
            free[block] = False
            yield MissingTogether(tuple(columns[k] for k in block))


def with_gaps_joined(rules: Sequence[Rule]) -> list[Rule]:
    """The same rules, with one for all the columns that are missing wherever one column, or its block, is."""
    firsts = {j: rule.block[0] for rule in rules if isinstance(rule, MissingTogether) for j in rule.block}
    followers: dict[int, list[int]] = defaultdict(list)
    others = []
    for rule in rules:
        tests = [state.test for cell in rule.cells for state in cell] if isinstance(rule, Forbidden) else []
        if sorted(tests) == ["missing", "present"]:
            leader, follower = rule.columns if tests[0] == "missing" else rule.columns[::-1]
            followers[firsts.get(leader, leader)].append(follower)
        else:
            others.append(rule)
    return [*others, *(MissingTogether((j, *sorted(set(rest))), led=True) for j, rest in sorted(followers.items()))]


def _on(sample: Sample, j: int) -> float | None:
    """The value at which a column of two values is set."""
    distinct, field = sample.distinct(j), sample.fields[j]
    if len(distinct) != 2 or (field.ordered and sorted(distinct) != [0, 1]):
        return None
    return next((value for value in distinct.tolist() if field.text(value).strip().lower() in _SET), None)


def propose_one_of(sample: Sample) -> Iterator[OneOf]:
    """From each flag, a block takes in the later ones that are never set with it, until every row has one set."""
    flags = [(j, on) for j in sample.columns if (on := _on(sample, j)) is not None]
    if len(flags) < 3:
        return
    masks = np.array([sample.values[j][:_SEARCHED_ROWS] == on for j, on in flags], dtype=np.float32)
    both, rows = masks @ masks.T, masks.shape[1]
    counts, free = both.diagonal(), np.ones(len(flags), dtype=bool)
    for start in range(len(flags)):
        if not free[start]:
            continue
        known = np.count_nonzero(sample.codes(flags[start][0])[:rows] >= 0)
        block, overlap, total = [start], both[start].copy(), counts[start]
        apart = free & (both[start] <= SLIPS * counts)
        later = (np.flatnonzero(apart[start + 1 :]) + start + 1).tolist()
        # A flag that a small block could miss by chance is tried again when the block has grown.
        for i in later * 2:
            expected = total * counts[i] / max(known, 1)
            # A rare flag misses the others by chance, so it must be their neighbour, or fill the last gap.
            belongs = expected >= SUPPORT or i - 1 in block or total + counts[i] == known
            if total < known and i not in block and belongs and overlap[i] <= SLIPS * expected:
                block.append(i)
                overlap, total = overlap + both[i], total + counts[i]
        if len(block) > 2:
            free[block] = False
            columns, settings = zip(*(flags[i] for i in sorted(block)), strict=True)
            chance = known * (1 - (counts[block] / known) @ (counts[block] / known))
            yield OneOf(columns, settings, bool(known - total <= SLIPS * chance / 2))
