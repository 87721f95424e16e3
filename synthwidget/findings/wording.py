"""The sentence for each kind of evidence. Nothing here tests or decides anything."""

import re

from synthwidget.findings import evidence as kinds
from synthwidget.findings.evidence import Clause, Conditional, Contrast, Correlations
from synthwidget.findings.finding import sentence
from synthwidget.findings.phrases import also_off, counted, listing, percent, shares
from synthwidget.tables.rounding import number_text

# As much as reads easily in one finding.
_LISTED_COLUMNS = 6
# Only the worst 400 pairs are examined, so a count near that is a floor.
_COUNTED_PAIRS = 300
# A whole day is written without its first or last moment, and a local time without its offset.
_DAY_ENDS = re.compile(r" 00:00:00$|( 00:00:00| 23:59:59\.9+)?[-+]\d\d:\d\d$")
_VERBS = {
    "flipped": "flipped",
    "lost": "lost or much weaker",
    "invented": "invented or much stronger",
    "combination": "different",
    "changed": "different",
}
_PARTS = {
    "labels": "rarer labels",
    "values": "values",
    "hour": "times of day",
    "weekday": "weekdays",
    "month": "months",
}


def clause_text(clause: Clause) -> str:
    """Such as "age is 30 to 44"."""
    if clause.label is not None:
        return f"{clause.column} is {clause.label}"
    ends = clause.low, clause.high
    dates, unit = any(isinstance(end, str) for end in ends), f" {clause.unit}" if clause.unit else ""
    low, high = (
        _DAY_ENDS.sub("", end) if isinstance(end, str) else None if end is None else number_text(end) for end in ends
    )
    if low is None:
        return f"{clause.column} is {high}{unit} or {'earlier' if dates else 'less'}"
    if high is None:
        return f"{clause.column} is {low}{unit} or {'later' if dates else 'more'}"
    return f"{clause.column} is {low if low == high else f'{low} to {high}'}{unit}"


def _contrast(contrast: Contrast, rows: str) -> str:
    if contrast.clause is None:
        return f"{contrast.column} is spread differently over its values"
    return f"{clause_text(contrast.clause)} {shares(contrast.synthetic, contrast.original, rows)}"


@sentence.register
def _missing_columns(fault: kinds.MissingColumns, rows: str) -> str:
    verb = "is" if len(fault.columns) == 1 else "are"
    return f"{listing(fault.columns, _LISTED_COLUMNS)} {verb} missing from the synthetic table's columns."


@sentence.register
def _extra_columns(fault: kinds.ExtraColumns, rows: str) -> str:
    names = listing(fault.columns, _LISTED_COLUMNS)
    return f"The synthetic table has {counted(len(fault.columns), 'extra column')}: {names}."


@sentence.register
def _blank_identifiers(fault: kinds.BlankIdentifiers, rows: str) -> str:
    return f"Every synthetic value of {listing(fault.columns, _LISTED_COLUMNS)} is missing."


@sentence.register
def _missing_rate(fault: kinds.MissingRate, rows: str) -> str:
    return f"{_contrast(fault.contrast, rows)}."


@sentence.register
def _distribution(fault: kinds.Distribution, rows: str) -> str:
    opening = f"{fault.contrast.column} is constant in the synthetic table: " if fault.constant else ""
    return f"{opening}{_contrast(fault.contrast, rows)}."


@sentence.register
def _tail(fault: kinds.Tail, rows: str) -> str:
    contrast, end = fault.contrast, "upper" if fault.upper else "lower"
    weight = "heavy" if contrast.synthetic > contrast.original else "light" if contrast.synthetic else "short"
    made, real = (number_text(float(f"{each:.3g}")) for each in (fault.synthetic, fault.original))
    means = "" if made == real else f" Its mean is {made}, against {real} in the original."
    return f"The {end} tail of {contrast.column} is too {weight}: {_contrast(contrast, rows)}.{means}"


@sentence.register
def _facet_distribution(fault: kinds.FacetDistribution, rows: str) -> str:
    example = f": {_contrast(fault.contrast, rows)}" if fault.contrast.clause else ""
    return f"The {_PARTS[fault.part]} of {fault.contrast.column} come in the wrong shares{example}."


@sentence.register
def _gap_distribution(fault: kinds.GapDistribution, rows: str) -> str:
    return f"T{_contrast(fault.contrast, rows)[1:]}."


@sentence.register
def _unknown_values(fault: kinds.UnknownValues, rows: str) -> str:
    return (
        f"{fault.column} has values that the original never does in {percent(fault.share)} of synthetic {rows}, "
        "though the original keeps to a fixed list of them."
    )


@sentence.register
def _facet_relations(fault: kinds.FacetRelations, rows: str) -> str:
    column, (worst, *others), (before, after) = fault.subject, fault.partners, fault.agreement
    subject = str(column) if fault.part == "gap" else f"the {_PARTS[fault.part]} of {column}"
    if fault.part == "labels":
        subject += f" ({percent(fault.share)} of {rows})"
    same = column if fault.part in ("labels", "values") else fault.part
    example = (
        example_text(fault.example, rows)
        if fault.example
        else f"two {rows} with the same {same} are alike in {worst} {percent(after)} of the time in the synthetic "
        f"table, and {percent(before)} in the original"
    )
    return f"The relation between {subject} and {worst} is {_VERBS[fault.change]}: {example}.{also_off(others)}"


@sentence.register
def _out_of_range(fault: kinds.OutOfRange, rows: str) -> str:
    lowest, highest = ("earliest", "latest") if fault.dates else ("lowest", "highest")
    sides = ((fault.below, f"below its {lowest}"), (fault.above, f"above its {highest}"))
    widths = "its whole width" if fault.widths == 1 else f"{fault.widths:,} times its width"
    negative = f" It is negative in {percent(fault.negative)}, and never in the original." if fault.negative else ""
    return (
        f"{fault.column} is outside the original's range in {percent(fault.share)} of synthetic {rows}: "
        f"{listing([f'{count:,} {side} value' for count, side in sides if count])}.{negative}"
    ) + (f" {fault.far:,} of them lie outside by {widths} or more." if fault.far else "")


@sentence.register
def _unrounded(fault: kinds.Unrounded, rows: str) -> str:
    steps = "whole numbers" if fault.step == 1 else f"multiples of {fault.step:g}"
    return (
        f"{fault.column} is not rounded in {percent(fault.share)} of synthetic {rows}, where the original has only "
        f"{steps}; its distribution is judged as if it were."
    )


@sentence.register
def _absent_labels(fault: kinds.AbsentLabels, rows: str) -> str:
    shown = [repr(label) for label in fault.examples]
    if others := fault.labels - len(shown):
        shown.append(counted(others, "other label" if shown else "rare label"))
    opening = f"{fault.column} has {listing(shown)} in {percent(fault.share)} of"
    if fault.kind == "invented":
        return f"{opening} synthetic {rows}, invented: the original never does."
    return f"{opening} original {rows}, never generated in the synthetic table."


@sentence.register
def _respelled(fault: kinds.Respelled, rows: str) -> str:
    example = ", such as {!r} for {!r}".format(*fault.example) if fault.example else ""
    return (
        f"{fault.column} has labels that differ from the original's only in case or padding{example}, "
        f"in {percent(fault.share)} of synthetic {rows}."
    )


@sentence.register
def _relations(fault: kinds.Relations, rows: str) -> str:
    pair, verb, example = "{} and {}".format(*fault.columns), _VERBS[fault.change], example_text(fault.example, rows)
    if fault.hub is not None:
        partners = listing([name for name in fault.columns if name != fault.hub])
        return f"The relations of {fault.hub} with {partners} are {verb}. Between {pair}, {example}."
    if fault.pairs > 1:
        pairs = f"over {_COUNTED_PAIRS}" if fault.pairs > _COUNTED_PAIRS else fault.pairs
        return (
            f"Relations between columns are {verb} in {pairs} pairs, among {len(fault.columns):,} columns. "
            f"The worst is {pair}: {example}."
        )
    if fault.change == "combination":
        return f"{pair} have combinations that one table never has: {example}."
    return f"The relation between {pair} is {verb}: {example}."


def example_text(example: Correlations | Conditional | None, rows: str) -> str:
    if example is None:
        return "their joint distribution differs by more than chance"
    if isinstance(example, Conditional):
        return f"where {clause_text(example.given)}, {_contrast(example.contrast, rows)}"
    return (
        f"the {example.method} is {example.synthetic:+z.2f} in the synthetic table "
        f"and {example.original:+z.2f} in the original"
    )


def _where(fault: kinds.Subgroup | kinds.SubgroupRelation, rows: str) -> str:
    return f"Where {' and '.join(map(clause_text, fault.conditions))} ({fault.rows:,} {rows})"


@sentence.register
def _subgroup(fault: kinds.Subgroup, rows: str) -> str:
    verb = "differs" if len(fault.others) == 1 else "differ"
    others = f" {listing(fault.others)} {verb} there too." if fault.others else ""
    if fault.undoes:
        first, second, change = fault.undoes
        others += f" So the relation between {first} and {second} is {_VERBS[change]}."
    return f"{_where(fault, rows)}, {_contrast(fault.contrast, rows)}.{others}"


@sentence.register
def _subgroup_relation(fault: kinds.SubgroupRelation, rows: str) -> str:
    opening = f"{_where(fault, rows)}, the relation between {fault.contrast.column} and {fault.partner} is different"
    return f"{opening}: {example_text(fault.example, rows)}." if fault.example else f"{opening}."


@sentence.register
def _same_column(merged: kinds.SameColumn, rows: str) -> str:
    return " ".join(sentence(part.evidence, rows) for part in merged.parts[: merged.LISTED])


@sentence.register
def _recoded(merged: kinds.Recoded, rows: str) -> str:
    first, other = merged.parts
    return f"{sentence(first.evidence, rows)} {other.columns[0]}, which codes the same thing, is off too."


@sentence.register
def _all_unrounded(merged: kinds.AllUnrounded, rows: str) -> str:
    names = [name for part in merged.parts[1:] for name in part.columns]
    verb = "is" if len(names) == 1 else "are"
    return f"{sentence(merged.parts[0].evidence, rows)} Nor {verb} {listing(names)} rounded as in the original."


@sentence.register
def _more_columns(merged: kinds.MoreColumns, rows: str) -> str:
    names = [name for part in merged.parts for name in part.columns]
    listed = listing(names, _LISTED_COLUMNS)
    return f"{len(names):,} more columns are off: {listed}. The worst: {sentence(merged.parts[0].evidence, rows)}"
