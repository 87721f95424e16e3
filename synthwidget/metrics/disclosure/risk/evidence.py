"""The findings of disclosure. Their sentences also serve where nothing is found."""

from collections.abc import Hashable
from dataclasses import dataclass

from synthwidget.findings import Evidence, fixed_by, sentence
from synthwidget.findings.phrases import listing, percent

_OVERFITTED = "Do not share the table. Fit the generator less closely: stop it sooner, smooth more or add noise."


@fixed_by(_OVERFITTED)
@dataclass(frozen=True)
class MembersTold(Evidence):
    kind, question, tab = "membership disclosure", "disclosure", "disclosure"
    auc: float
    tpr: float


@fixed_by(_OVERFITTED)
@dataclass(frozen=True)
class AttributesGuessed(Evidence):
    """The figures are those of the first of the `columns`."""

    kind, question, tab = "attribute disclosure", "disclosure", "disclosure"
    columns: tuple[Hashable, ...]
    members: float
    holdout: float


@fixed_by(_OVERFITTED)
@dataclass(frozen=True)
class SingledOut(Evidence):
    kind, question, tab = "singling out", "disclosure", "disclosure"
    members: float
    holdout: float


@sentence.register
def _members_told(fault: MembersTold, rows: str) -> str:
    return (
        f"Given their records, an attacker picks out {percent(fault.tpr, 1)} of the original's members while wrongly "
        f"picking 1% of non-members. The AUC is {fault.auc:.2f}, where a coin gets 0.50."
    )


@sentence.register
def _attributes_guessed(fault: AttributesGuessed, rows: str) -> str:
    first, *rest = fault.columns
    return f"From the synthetic table, {first} is guessed right for {_both(fault)}." + (
        f" Members' {listing(rest)} can be guessed better too." if rest else ""
    )


@sentence.register
def _singled_out(fault: SingledOut, rows: str) -> str:
    return f"Descriptions that each fit one synthetic row single out {_both(fault)}."


def _both(fault: AttributesGuessed | SingledOut) -> str:
    return f"{percent(fault.members, 1)} of members and {percent(fault.holdout, 1)} of non-members"
