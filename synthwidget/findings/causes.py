"""From every difference beyond chance to a short list of causes."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from synthwidget.findings.columns import column_finding
from synthwidget.findings.finding import Finding, worst_first
from synthwidget.findings.orders import order_finding
from synthwidget.findings.pairs import pair_faults
from synthwidget.findings.relations import group_pairs, relation_finding
from synthwidget.findings.rivals import Faults
from synthwidget.findings.rows import Rows
from synthwidget.findings.search import Search
from synthwidget.findings.subgroups import choose_subgroups, subgroup_findings
from synthwidget.findings.wording import listing
from synthwidget.tables import Counts, Table

# Single columns listed one by one; the rest are told together.
_COLUMNS_LISTED = 5
# Past this many findings, only a serious one or the first of its kind is listed.
_LISTED = 8


def differences(original: Table, synthetic: Table) -> list[Finding]:
    """The findings that come from counts, worst first."""
    if not original.rows or not synthetic.rows:
        return []
    schema, real, made = original.schema, original.counts, synthetic.counts
    columns = {j: found for j in range(len(schema.columns)) if (found := column_finding(original, synthetic, j))}
    rows = Rows.of(original, synthetic)
    thinning = sum(codes.shape[1] for codes in rows.sides) / (real.rows + made.rows)
    faults = Faults(len(schema.columns), columns, pair_faults(schema, real, made), thinning)
    groups, faults = choose_subgroups(Search(rows, real, made), faults)
    columns, pairs = faults.columns, faults.pairs

    # A column that is wrong by itself drags its relations with it.
    sizes = np.array([columns[j].size if j in columns else 0 for j in range(len(schema.columns))])
    pairs = [pair for pair in pairs if pair.change == "flipped" or pair.size > max(sizes[pair.a], sizes[pair.b]) / 4]
    # A broken order says more than that the same pair's relation has changed.
    order = order_finding(original, synthetic)
    told = {schema.position(name) for name in order.columns[:2]} if order else set()
    pairs = [pair for pair in pairs if {pair.a, pair.b} != told or pair.change in ("lost", "flipped")]
    findings = [
        *filter(None, [order]),
        *_shortened(_rounding_as_one(_without_twins(columns, real))),
        *(relation_finding(original, synthetic, group) for group in group_pairs(pairs)),
        *subgroup_findings(original, synthetic, rows, groups),
    ]
    findings = worst_first(findings)
    kinds = [finding.kind for finding in findings]
    return [each for i, each in enumerate(findings) if i < _LISTED or each.serious or kinds.index(each.kind) == i]


def _without_twins(columns: dict[int, Finding], real: Counts) -> list[Finding]:
    """One finding for columns that are the same thing coded twice."""
    kept: dict[int, Finding] = {}
    for j in sorted(columns, key=lambda j: (columns[j].kind == "distribution", -columns[j].size)):
        twin = next((i for i in list(kept)[: 4 * _COLUMNS_LISTED] if _same_thing(real.pair(i, j))), None)
        if twin is None or not 0.5 < columns[j].size / max(kept[twin].size, 1e-9) < 2:
            kept[j] = columns[j]
        else:
            name = columns[j].columns[0]
            message = f"{kept[twin].message} {name}, which codes the same thing, is off too."
            kept[twin] = replace(kept[twin], columns=(*kept[twin].columns, name), message=message)
    return sorted(kept.values(), key=lambda finding: -finding.size)


def _same_thing(grid: np.ndarray) -> bool:
    return bool(np.count_nonzero(grid) == grid.any(axis=0).sum() == grid.any(axis=1).sum() > 2)


def _rounding_as_one(findings: list[Finding]) -> list[Finding]:
    unrounded = [each for each in findings if each.kind == "not rounded"]
    if len(unrounded) < 2:
        return findings
    first, *others = unrounded
    names = [name for each in others for name in each.columns]
    message = f"{first.message} Nor {'is' if len(names) == 1 else 'are'} {listing(names)} rounded as in the original."
    merged = replace(first, columns=(*first.columns, *names), message=message)
    return [merged if each is first else each for each in findings if each not in others]


def _shortened(findings: list[Finding]) -> list[Finding]:
    """The worst few columns, the worst of each other kind of fault, and the rest in one line."""
    listed = findings[:_COLUMNS_LISTED]
    rest: list[Finding] = []
    for finding in findings[_COLUMNS_LISTED:]:
        (rest if any(finding.kind == each.kind for each in listed) else listed).append(finding)
    if len(rest) < 2:
        return listed + rest
    names: list[Hashable] = [name for finding in rest for name in finding.columns]
    message = f"{len(names):,} more columns are off: {listing(names, 6)}. The worst: {rest[0].message}"
    return [*listed, Finding(rest[0].kind, tuple(names), message, rest[0].size, any(each.serious for each in rest))]
