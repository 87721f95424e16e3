"""Search for subgroups, of one or two conditions, in which another column differs between the tables."""

from dataclasses import dataclass

import numpy as np

from synthwidget.findings.evidence import SUBGROUP_ALARM, Evidence
from synthwidget.findings.rows import Rows
from synthwidget.findings.spans import Span, span_sums, spans_of
from synthwidget.tables import Counts
from synthwidget.tables.schema import FEWEST_ROWS

# One of two conditions may be broad, but the subgroup itself is at most half of the table, or a third with two.
_BROADEST_CONDITION = 0.9
LARGEST_SUBGROUP = {1: 0.5, 2: 1 / 3}
# Cells that the second stage may count, and the bounds on how many leads it follows.
_BUDGET = 4e7
_LEADS = (16, 160)
_CLIMBED = 8


@dataclass(frozen=True)
class Lead:
    """A subgroup and the target that may be wrong in it: a column, or a column's misfit."""

    spans: tuple[Span, ...]
    target: int
    size: float
    p: float


class Search:
    """Scores every single condition from the count tables, then adds a second to the most promising."""

    def __init__(self, rows: Rows, real: Counts, made: Counts) -> None:
        self.rows, self.schema, self.counts = rows, rows.schema, (real, made)
        spans = [spans_of(column) for column in self.schema.columns]
        positions = np.repeat(np.arange(len(spans)), [each.shape[1] for each in spans])
        starts, stops = np.concatenate(spans, axis=1) + real.offsets[positions]
        share = span_sums(real.levels + made.levels, starts, stops) / (real.rows + made.rows)
        usable = (share <= _BROADEST_CONDITION) & (span_sums(real.levels, starts, stops) >= FEWEST_ROWS)
        self.positions, self.starts, self.stops = positions[usable], starts[usable], stops[usable]
        # Every subgroup that could have been named counts as tested, whether or not the search reached it.
        conditions, targets = max(len(self.positions), 1), len(rows.sizes)
        self.alarms = {1: SUBGROUP_ALARM / conditions / targets, 2: SUBGROUP_ALARM / (conditions**2 / 2) / targets}

    def leads(self) -> list[Lead]:
        """The subgroups that differ beyond chance, strongest first."""
        width = len(self.schema.columns)
        if not len(self.positions) or width < 2:
            return []
        cells = width * sum(codes.shape[1] for codes in self.rows.sides)
        followed = int(np.clip(_BUDGET / cells, *_LEADS))
        singles = _strongest(
            [lead for target in range(len(self.rows.sizes)) for lead in self._singles(target, followed)], followed
        )
        pairs = (
            _strongest([self._extended(lead.spans[0], lead.target) for lead in singles], followed) if width > 2 else []
        )
        # The first condition was chosen without the second, so it is chosen again given that.
        for _ in range(2 if pairs else 0):
            pairs = _strongest(
                [*pairs, *(self._extended(lead.spans[1], lead.target) for lead in pairs[:_CLIMBED])], followed
            )
        return [lead for lead in _strongest(singles + pairs, 2 * followed) if self.is_real(lead)]

    def is_real(self, lead: Lead) -> bool:
        return lead.p < self.alarms[len(lead.spans)]

    def _span(self, i: int) -> Span:
        position = int(self.positions[i])
        offset = self.counts[0].offsets[position]
        return Span(position, int(self.starts[i] - offset), int(self.stops[i] - offset))

    def _scores(
        self, grids: list[np.ndarray], target: int, barred: tuple[int, ...]
    ) -> tuple[Evidence, np.ndarray, np.ndarray]:
        """Every condition's evidence, its size, and its original rows, from grids of all levels by the target's."""
        real, made = (span_sums(grid, self.starts, self.stops) for grid in grids)
        evidence, real_rows = self.rows.compare(target, real, made), real.sum(axis=1)
        allowed = (real_rows >= FEWEST_ROWS) & (self.positions != barred[0]) & (self.positions != barred[-1])
        return evidence, np.where(allowed, evidence.size, 0), real_rows

    def _singles(self, target: int, most: int) -> list[Lead]:
        width = self.rows.width
        grids = [counts.against(target) for counts in self.counts] if target < width else self.rows.grids(target)
        evidence, sizes, real_rows = self._scores(grids, target, (target % width,))
        leads: list[Lead] = []
        taken: set[int] = set()
        for i in np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), 4 * most)].tolist():
            position = int(self.positions[i])
            # Overlapping ranges of one column say the same thing.
            if position not in taken and len(leads) < most / 3:
                small = real_rows[i] <= LARGEST_SUBGROUP[1] * grids[0].sum() / width
                leads.append(Lead((self._span(i),), target, float(sizes[i]), float(evidence[i].p) if small else 1.0))
                taken |= {position} if self.schema.columns[position].ordered else set()
        return leads

    def _extended(self, first: Span, target: int) -> Lead:
        grids = self.rows.grids(target, self.rows.inside((first,)))
        evidence, sizes, real_rows = self._scores(grids, target, (target % self.rows.width, first.position))
        sizes[real_rows > LARGEST_SUBGROUP[2] * self.rows.sides[0].shape[1]] = 0
        i = int(np.argmax(sizes))
        return Lead((first, self._span(i)), target, float(sizes[i]), float(evidence[i].p) if sizes[i] else 1.0)


def _strongest(leads: list[Lead], most: int) -> list[Lead]:
    distinct = {(frozenset(lead.spans), lead.target): lead for lead in leads if lead.size > 0}
    return sorted(distinct.values(), key=lambda lead: -lead.size)[:most]
