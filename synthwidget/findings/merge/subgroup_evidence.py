"""The evidence for the chosen subgroups: shares of levels from all rows, and of large residuals from the samples."""

from collections.abc import Hashable
from functools import partial

import numpy as np

from synthwidget.findings import thresholds
from synthwidget.findings.detect import residuals
from synthwidget.findings.detect.samples import Samples
from synthwidget.findings.detect.search import Candidate, Search
from synthwidget.findings.detect.selectors import Selector, covered, sharpest_contrast
from synthwidget.findings.evidence import Conditional, Contrast, Subgroup, SubgroupRelation
from synthwidget.findings.finding import Finding, FrozenDict
from synthwidget.findings.merge.relation_evidence import clearest_conditional
from synthwidget.stats.contingency import g_test
from synthwidget.stats.counts import level_offsets
from synthwidget.stats.units import Design
from synthwidget.tables import Chunk, Schema, Table
from synthwidget.tables.summaries import add_each

# By the rule of three, what none of so many rows has is had by under 3% of their like.
_NEVER = 100


def subgroup_findings(
    original: Table, synthetic: Table, search: Search, groups: list[list[Candidate]]
) -> list[Finding]:
    if not groups:
        return []
    asked = [(group[0].selectors, group[0].target % search.samples.width) for group in groups]
    counts = (table.reduce(partial(_level_counts, original.schema, asked), add_each) for table in (original, synthetic))
    return [_finding(search, original.rows, *each) for each in zip(groups, *counts, strict=True)]


def _finding(search: Search, rows: int, group: list[Candidate], real: np.ndarray, synthetic: np.ndarray) -> Finding:
    schema, first, width = search.schema, group[0], search.samples.width
    selectors = [
        (each, schema.columns[each.position]) for each in sorted(first.selectors, key=lambda each: each.position)
    ]
    conditions = tuple(selector.clause(column) for selector, column in selectors)
    names = tuple(schema.names[each.target % width] for each in group)
    evidence: Subgroup | SubgroupRelation
    if first.target < width:
        contrast = sharpest_contrast(schema.columns[first.target], real, synthetic)
        evidence = Subgroup(conditions, int(real.sum()), contrast, names[1:])
    else:
        evidence = SubgroupRelation(conditions, int(real.sum()), *_large_residuals(search.samples, first))
        names += (evidence.partner,)
    # The largest standard error that a difference between two shares can have.
    effect_of_design = search.samples.design_effect(first.target)
    error = np.sqrt(Design(max(real.sum(), 1), max(synthetic.sum(), 1)).variance * effect_of_design / 4)
    large = real.sum() >= thresholds.SUBGROUP_SHARE * rows
    effect = (thresholds.SUBGROUP_GAP if large else thresholds.SMALL_SUBGROUP_GAP)(evidence.contrast.gap - error)
    if isinstance(evidence, Subgroup) and not evidence.contrast.original and real.sum() >= _NEVER:
        share = evidence.contrast.synthetic * synthetic.sum() / search.counts[1].rows
        effect = thresholds.gravest(effect, thresholds.IMPOSSIBLE_ROWS(share))
    weight = max(*(each.weight for each in group), float(g_test(real, synthetic).deflated(effect_of_design).weight))
    where = FrozenDict({column.name: selector.where(column) for selector, column in selectors})
    return Finding(evidence, names, search.outcome(first), effect, weight, where)


def _large_residuals(samples: Samples, candidate: Candidate) -> tuple[Contrast, Hashable, Conditional | None]:
    """Each table's share of large residuals in a subgroup, the column against which they show most, and an example."""
    masks, j, names = samples.inside(candidate.selectors), candidate.target % samples.width, samples.schema.names
    shares = (each[residuals.LARGE :].sum() / max(each.sum(), 1) for each in samples.levels(candidate.target, masks))
    grids = samples.grids(j, masks)
    by_level = g_test(*grids)
    starts = level_offsets(samples.schema.sizes)[:-1]
    excess = np.add.reduceat(by_level.statistic - by_level.df * (by_level.statistic > 0), starts)
    excess[j] = -np.inf
    partner, columns = int(np.argmax(excess)), samples.schema.columns
    codes, keys = samples.sides[0][partner, masks[0]], samples.units[0].keys[masks[0]]

    def units(firsts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        runs = zip(firsts, stops, strict=True)
        return np.array([samples.original.count_units(keys[(codes >= a) & (codes < b)], True) for a, b in runs])

    own = [grid[starts[partner] :][: len(columns[partner].levels)] for grid in grids]
    example = clearest_conditional(columns[partner], columns[j], own, units)[1]
    return Contrast(names[j], None, *shares), names[partner], example if example and example.contrast.clause else None


def _level_counts(
    schema: Schema, asked: list[tuple[tuple[Selector, ...], int]], chunk: Chunk
) -> tuple[np.ndarray, ...]:
    return tuple(
        np.bincount(chunk.codes[target][covered(selectors, chunk.codes)], minlength=schema.sizes[target])
        for selectors, target in asked
    )
