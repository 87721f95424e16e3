"""The findings of the copy test."""

from collections.abc import Hashable
from dataclasses import dataclass

from synthwidget.findings import Evidence, fixed_by, sentence
from synthwidget.findings.phrases import listing, percent
from synthwidget.metrics.disclosure.reuse import Reuse

# As many columns as read easily in one finding.
_LISTED = 3
# The copied columns are what was given away, so more of them are named.
_NAMED = 10
# So few copies are told by their number, since their share would round to nothing.
_COUNTED = 20


@fixed_by("Do not share the table. Fit the generator less closely, and look for a step that passes real rows on.")
@dataclass(frozen=True)
class CopiedRows(Evidence):
    """The `share` of so many synthetic `rows` are copies. They keep some columns; `changed` are the others."""

    kind, question, tab = "copied rows", "copying", "similarity"
    share: float
    rows: int
    exact: float
    expected_exact: float
    kept: tuple[Hashable, ...]
    changed: tuple[Hashable, ...]


@fixed_by("Do not share the table. Replace these values with made-up ones.")
@dataclass(frozen=True)
class ReusedIdentifiers(Evidence):
    kind, question, tab = "reused identifiers", "copying", "similarity"
    columns: tuple[Reuse, ...]


@sentence.register
def _copied_rows(fault: CopiedRows, rows: str) -> str:
    count = max(round(fault.share * fault.rows), 1)
    if count == 1:
        found = f"One of the synthetic {rows} is a copy or near copy of a real one, beyond chance."
    else:
        many = f"{count} of the" if count < _COUNTED else f"{percent(fault.share)} of"
        found = f"About {many} synthetic {rows} are copies or near copies of real {rows}, beyond chance."
    exact = f"Exact copies: {fault.exact:,}, where an honest sample would have about {fault.expected_exact:,.0f}."
    return f"{found} {_columns(fault)}{exact}"


def _columns(fault: CopiedRows) -> str:
    if not fault.kept:
        return "The copied columns differ from one to the next. "
    if not fault.changed:
        return ""
    if len(fault.changed) <= _LISTED < len(fault.kept):
        return f"Every column is copied but {listing(fault.changed)}. "
    return f"The copied columns are {listing(fault.kept, _NAMED)}. "


@sentence.register
def _reused_identifiers(fault: ReusedIdentifiers, rows: str) -> str:
    return " ".join(
        f"{percent(each.share)} of the distinct synthetic values of {_copied(each)}, "
        f"where chance explains {percent(each.expected)}."
        for each in fault.columns[:_LISTED]
    )


def _copied(reuse: Reuse) -> str:
    how = " in another form" if reuse.altered else ""
    if reuse.held_in is None:
        return f"{reuse.column} are copied from the original{how}"
    return f"{reuse.held_in} are copied from the original's {reuse.column}{how}"
