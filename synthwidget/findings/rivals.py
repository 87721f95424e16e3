"""Whole-table faults as rival explanations for a subgroup, and what is left of them once one is set aside."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from synthwidget.findings.columns import level_evidence
from synthwidget.findings.evidence import proportions
from synthwidget.findings.finding import Finding
from synthwidget.findings.pairs import PairFault, pair_faults
from synthwidget.findings.relations import group_pairs, group_size, hub_of
from synthwidget.findings.rows import Rows
from synthwidget.findings.search import Lead

_STILL_THERE = 1e-3
# The kinds of column finding that a subgroup can account for.
_OF_LEVELS = ("distribution", "missing rate")


@dataclass(frozen=True)
class Faults:
    """The wrong columns, by position, and the wrong pairs.

    These are measured on all rows, but most leads on the samples, which hold the share `thinning` of them.
    """

    width: int
    columns: dict[int, Finding]
    pairs: list[PairFault]
    thinning: float

    def outweigh(self, lead: Lead) -> bool:
        """Whether these faults explain a lead at least as well as its subgroup does."""
        rivals, given = self._rivals, [span.position for span in lead.spans]
        if lead.target >= self.width:
            # Any fault in a row can make its other values look out of place.
            rival = self.thinning * max(rivals[lead.target - self.width].max(), rivals.max() / 2)
        elif len(given) == 1:
            rival = rivals[given[0], lead.target]
        else:
            # A broken relation between the two conditions also changes who is in the subgroup.
            rival = self.thinning * max(rivals[given, lead.target].max(), rivals[given[0], given[1]] / 2)
        return bool(rival > lead.size)

    @cached_property
    def _rivals(self) -> np.ndarray:
        """The evidence that a subgroup of column a, wrong in column b, must match to be a cause of its own."""
        rivals = np.zeros((self.width, self.width))
        for pair in self.pairs:
            # A subgroup's fault shows in its pair as well, so it needs only half the pair's evidence.
            rivals[pair.a, pair.b] = rivals[pair.b, pair.a] = pair.size / 2
        if len(lost := [pair for pair in self.pairs if pair.change == "lost"]) > 1:
            # With several relations lost, any subgroup of those columns is off in all the others.
            touched = sorted({j for pair in lost for j in (pair.a, pair.b)})
            among = np.ix_(touched, touched)
            rivals[among] = np.maximum(rivals[among], 2 * group_size(lost))
        for group in group_pairs(self.pairs):
            if (hub := hub_of(group)) is not None:
                rivals[hub] = rivals[:, hub] = np.maximum(rivals[hub], 0.6 * group_size(group))
        for j, finding in self.columns.items():
            rivals[:, j] = np.maximum(rivals[:, j], finding.size)
            rivals[j] = np.maximum(rivals[j], finding.size / 2)
        return rivals

    def among(self, rows: Rows) -> "Faults":
        """The faults that still show in these rows."""
        if not all(codes.shape[1] for codes in rows.sides) or not (self.columns or self.pairs):
            return self
        schema, (real, made) = rows.schema, rows.counts

        def remains(j: int, finding: Finding) -> bool:
            mine, theirs = real.column(j), made.column(j)
            single = proportions(mine, mine.sum(), theirs, theirs.sum()).p.min() * len(mine)
            p = min(level_evidence(schema.columns[j], mine, theirs).p, single)
            return bool(p < _STILL_THERE) or finding.kind not in _OF_LEVELS

        left = {(pair.a, pair.b): pair.size for pair in pair_faults(schema, real, made)} if self.pairs else {}
        columns = {j: finding for j, finding in self.columns.items() if remains(j, finding)}
        pairs = [pair for pair in self.pairs if left.get((pair.a, pair.b), 0) > self.thinning * pair.size / 2]
        return Faults(self.width, columns, pairs, self.thinning)
