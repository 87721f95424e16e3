"""From every difference beyond chance to a short list of causes."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from synthwidget.findings.columns import column_finding, level_evidence
from synthwidget.findings.evidence import proportions
from synthwidget.findings.finding import Finding
from synthwidget.findings.pairs import PairFault, pair_faults
from synthwidget.findings.relations import group_pairs, group_size, hub_of, relation_finding
from synthwidget.findings.rows import Rows
from synthwidget.findings.search import Lead, Search
from synthwidget.findings.subgroups import choose_subgroups, subgroup_findings
from synthwidget.findings.wording import listing
from synthwidget.tables import Counts, Table

# Single columns listed one by one; the rest are told together.
_COLUMNS_LISTED = 5
# Past this many findings, only a serious one or the first of its kind is listed.
_LISTED = 8
_STILL_THERE = 1e-3
# The kinds of column finding that a subgroup can account for.
_OF_LEVELS = ("distribution", "missing rate")


def differences(original: Table, synthetic: Table) -> list[Finding]:
    """The findings that come from counts, largest first."""
    if not original.rows or not synthetic.rows:
        return []
    schema, real, made = original.schema, original.counts, synthetic.counts
    columns = {
        j: found for j in range(len(schema.columns)) if (found := column_finding(original, synthetic, j))
    }
    pairs = pair_faults(schema, real, made)

    rows = Rows.of(original, synthetic)
    # Two-condition leads and misfits are measured on the samples, and their rivals on all rows.
    thinning = sum(codes.shape[1] for codes in rows.sides) / (real.rows + made.rows)
    rivals = _rivals(len(schema.columns), columns, pairs)
    groups, outside = choose_subgroups(Search(rows, real, made), lambda lead: _rival(rivals, lead, thinning))
    if groups and all(codes.shape[1] for codes in outside.sides):
        columns, pairs = _still_wrong(outside, thinning, groups, columns, pairs)

    # A column that is wrong by itself drags its relations with it.
    sizes = np.array([columns[j].size if j in columns else 0 for j in range(len(schema.columns))])
    pairs = [
        pair
        for pair in pairs
        if pair.change == "flipped" or pair.size > max(sizes[pair.a], sizes[pair.b]) / 4
    ]
    findings = [
        *_shortened(_without_twins(columns, real)),
        *(relation_finding(original, synthetic, group) for group in group_pairs(pairs)),
        *subgroup_findings(original, synthetic, rows, groups),
    ]
    findings.sort(key=lambda finding: -finding.size)
    kinds = [finding.kind for finding in findings]
    return [
        each for i, each in enumerate(findings) if i < _LISTED or each.serious or kinds.index(each.kind) == i
    ]


def _rivals(width: int, columns: dict[int, Finding], pairs: list[PairFault]) -> np.ndarray:
    """The evidence that a subgroup of column a, wrong in column b, must match to be a cause of its own."""
    rivals = np.zeros((width, width))
    for group in group_pairs(pairs):
        for pair in group:
            # A subgroup's fault shows in its pair as well, so it needs only half the pair's evidence.
            shared = group[0].size if pair.change == group[0].change == "lost" else pair.size
            rivals[pair.a, pair.b] = rivals[pair.b, pair.a] = max(rivals[pair.a, pair.b], shared / 2)
        if (hub := hub_of(group)) is not None:
            rivals[hub] = rivals[:, hub] = np.maximum(rivals[hub], 0.6 * group_size(group))
    for j, finding in columns.items():
        rivals[:, j] = np.maximum(rivals[:, j], finding.size)
        rivals[j] = np.maximum(rivals[j], finding.size / 2)
    return rivals


def _rival(rivals: np.ndarray, lead: Lead, thinning: float) -> float:
    positions = [span.position for span in lead.spans]
    if lead.target >= len(rivals):
        # Any fault in a row can make its other values look out of place.
        return thinning * max(rivals[lead.target - len(rivals)].max(), rivals.max() / 2)
    if len(positions) == 1:
        return float(rivals[positions[0], lead.target])
    # A broken relation between the two conditions also changes who is in the subgroup.
    return thinning * max(rivals[positions, lead.target].max(), rivals[positions[0], positions[1]] / 2)


def _still_wrong(
    outside: Rows,
    thinning: float,
    groups: list[list[Lead]],
    columns: dict[int, Finding],
    pairs: list[PairFault],
) -> tuple[dict[int, Finding], list[PairFault]]:
    """The column and pair faults that the subgroups do not account for."""
    schema, (real, made) = outside.schema, outside.counts
    targets = {lead.target % outside.width for group in groups for lead in group}

    def remains(j: int) -> bool:
        mine, theirs = real.column(j), made.column(j)
        single = proportions(mine, mine.sum(), theirs, theirs.sum()).p.min() * len(mine)
        return bool(min(level_evidence(schema.columns[j], mine, theirs).p, single) < _STILL_THERE)

    left = {(pair.a, pair.b): pair.size for pair in pair_faults(schema, real, made)} if pairs else {}
    return (
        {
            j: found
            for j, found in columns.items()
            if j not in targets or found.kind not in _OF_LEVELS or remains(j)
        },
        [
            pair
            for pair in pairs
            if left.get((pair.a, pair.b), 0) > thinning * pair.size / 2 or not targets & {pair.a, pair.b}
        ],
    )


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
    return [
        *listed,
        Finding("distribution", tuple(names), message, rest[0].size, any(each.serious for each in rest)),
    ]
