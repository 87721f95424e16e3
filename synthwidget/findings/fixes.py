"""What to do about each kind of finding. Findings about rules and effects have theirs beside their sentences."""

from synthwidget.findings import evidence as kinds
from synthwidget.findings import history_evidence as histories
from synthwidget.findings.finding import Evidence, fixed_by, remedy
from synthwidget.findings.phrases import listing

CHANGES = {
    "lost": "An analysis would miss it: have the generator draw these columns together.",
    "flipped": "An analysis would conclude the opposite: look for swapped codes or a changed sign.",
    "invented": "An analysis would report it as real: look for a step that ties these columns together.",
}
_RELATIONS = {
    "lost": "Have the generator draw these columns together.",
    "flipped": "Look for swapped codes or a changed sign.",
    "invented": "Look for a step that ties these columns together.",
    "combination": "Have the generator draw these columns as one, so that only real combinations occur.",
    "changed": "Have the generator draw one of these columns given the other, with less smoothing.",
}
_AS_HISTORIES = "Have the generator draw each row given its entity and the rows before it."
_ASPECTS = {
    "length": "Draw each entity's number of rows from the original's lengths.",
    "gaps": "Generate the gap since the row before, and add the gaps up.",
}
_LIKELY_CAUSES = {
    "spread": "Rows may be scrambled across entities.",
    "steps": "Rows may be out of order within each history.",
}
_PLAIN: dict[type[Evidence], str] = {
    kinds.MissingColumns: "Generate every column, under the original's names.",
    kinds.ExtraColumns: "Drop what the original lacks before sharing the table.",
    kinds.BlankIdentifiers: "Fill in made-up values, or drop the column from both tables.",
    kinds.MissingRate: "Have the generator treat missing as a value, and look for a step that fills or blanks cells.",
    kinds.Distribution: "Check the column's type and unit in the generator, or fit it more closely.",
    kinds.Tail: "Look for a step that clips or drops extremes, or generate the column on a log or quantile scale.",
    kinds.OutOfRange: "Check the column's unit, and give the generator its limits.",
    kinds.GapDistribution: "Generate the first column and the gap, and add them up.",
    kinds.UnknownValues: "Tell the generator that the column holds labels, or move each value to the nearest real one.",
    kinds.Unrounded: "Round the values as the original does.",
    kinds.Respelled: "Restore the original's case and padding.",
    kinds.SubgroupRelation: "Fit the generator for longer, or generate this subgroup by itself.",
    histories.LostHistories: "Use a generator for sequences, and tell it which column is the key.",
    histories.KeylessRows: "Give every row the key of its entity.",
    histories.KeylessValues: "Generate the rows that have no key by themselves.",
    histories.RepeatedHistories: "Draw each history afresh, and look for a seed that is used twice.",
    histories.StaticChanges: "Draw it once for each entity, and repeat it down the history.",
    histories.Transitions: _AS_HISTORIES,
    histories.CopiedStatic: "Do not share the table. Generate new entities, not only new rows for real ones.",
}
for _kind, _text in _PLAIN.items():
    fixed_by(_text)(_kind)


@remedy.register
def _absent_labels(fault: kinds.AbsentLabels) -> str:
    if fault.kind == "invented":
        return "Map such labels back to the original's, or tell the generator that the column holds labels."
    return "Look for a step that drops or merges labels, or generate rows with them under a condition."


@remedy.register
def _facet_distribution(fault: kinds.FacetDistribution) -> str:
    if fault.part == "labels":
        return "Have the generator learn each rarer label's share, not merge them into one."
    return f"Generate the {fault.part} as a column of its own, and build the date from it."


@remedy.register
def _facet_relations(fault: kinds.FacetRelations) -> str:
    part = "rarer labels" if fault.part == "labels" else fault.part
    given = fault.subject if part == "gap" else f"the {part} of {fault.subject}"
    return f"Have the generator draw {listing(fault.partners)} given {given}."


@remedy.register
def _relations(fault: kinds.Relations) -> str:
    return (CHANGES if fault.conclusive and fault.change in CHANGES else _RELATIONS)[fault.change]


@remedy.register
def _subgroup(fault: kinds.Subgroup) -> str:
    return CHANGES[fault.undoes[2]] if fault.undoes else _PLAIN[kinds.SubgroupRelation]


@remedy.register
def _merged(merged: kinds.Merged) -> str:
    parts = merged.parts if isinstance(merged, kinds.SameColumn) else merged.parts[:1]
    return " ".join(dict.fromkeys(part.fix for part in parts[: kinds.SameColumn.LISTED]))


@remedy.register
def _of_histories(fault: histories.OfHistories) -> str:
    if fault.question != "fidelity":
        return fault.part.fix
    cause = _LIKELY_CAUSES.get(fault.aspect) if fault.direction > 0 and fault.part.serious else None
    return " ".join(filter(None, [cause, _ASPECTS.get(fault.aspect, _AS_HISTORIES)]))
