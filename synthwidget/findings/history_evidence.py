"""The kinds of finding about histories, and their sentences. Every kind has the word "history" in it."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal

from synthwidget.findings.evidence import Conditional
from synthwidget.findings.finding import Evidence, Finding, sentence
from synthwidget.findings.phrases import also_off, listing, percent, shares
from synthwidget.findings.wording import example_text

# What each aspect's finding opens with, when the synthetic summaries are the lower and when they are the higher.
_OPENINGS = {
    "length": ("Histories are too short", "Histories are too long"),
    "gaps": ("Rows are spaced differently in time",) * 2,
    "spread": ("Values vary too little within a history", "Values vary too much within a history"),
    "steps": ("Values move too little from one row to the next", "Values jump too much from one row to the next"),
}
_FALLS = ("Values fall too little from one row to the next", "Values fall too far from one row to the next")


@dataclass(frozen=True)
class LostHistories(Evidence):
    """The synthetic table has no `key`, another in every row, or the same in all. `length` is the original's mean."""

    kind, tab, visible, structural = "history lost", "histories", False, True
    key: Hashable
    cause: Literal["no key", "one row each", "one key"]
    length: float


@dataclass(frozen=True)
class KeylessRows(Evidence):
    """The share of each table's rows whose `key` is missing or a placeholder."""

    kind, tab, visible, structural = "history keyless rows", "histories", False, True
    key: Hashable
    original: float
    synthetic: float


@dataclass(frozen=True)
class KeylessValues(Evidence):
    """Some `columns` differ among the rows that have no `key`. Those may be one person's, so no figure is given."""

    kind, tab, visible = "history keyless values", "histories", False
    key: Hashable
    columns: tuple[Hashable, ...]


@dataclass(frozen=True)
class RepeatedHistories(Evidence):
    """The share of so many `histories` of each table that repeat an earlier one under another `key`."""

    kind, tab, visible, structural = "history repeated", "histories", False, True
    key: Hashable
    original: float
    synthetic: float
    histories: int


@dataclass(frozen=True)
class StaticChanges(Evidence):
    """The share of each table's histories in which the first of some static `columns` changes."""

    kind, tab, visible, structural = "history static change", "histories", False, True
    columns: tuple[Hashable, ...]
    original: float
    synthetic: float


@dataclass(frozen=True)
class Transitions(Evidence):
    """A column's value goes with its value in the next row differently, and so do some `others`'."""

    kind, tab, visible = "history transitions", "histories", False
    column: Hashable
    example: Conditional | None
    others: tuple[Hashable, ...] = ()


@dataclass(frozen=True)
class OfHistories(Evidence):
    """A finding among the histories, as one about their rows' columns. `part` is that finding.

    `direction` is 1 if the synthetic summaries are plainly the higher, -1 if the lower, and otherwise 0.
    `others` are more columns that are wrong in the same `aspect`.
    With `falls`, the summaries are steps below zero, and the direction is that of their size.
    """

    aspect: str
    part: Finding
    direction: int = 0
    others: tuple[Hashable, ...] = ()
    falls: bool = False
    visible = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", f"history {self.aspect}")
        object.__setattr__(self, "question", self.part.evidence.question)
        object.__setattr__(self, "structural", self.aspect in (*_OPENINGS, "copied"))
        # The Histories tab shows how values move. All else is seen in the other tabs, by entity.
        object.__setattr__(self, "by_entity", self.aspect not in _OPENINGS)
        object.__setattr__(self, "tab", self.part.evidence.tab if self.by_entity else "histories")


@dataclass(frozen=True)
class CopiedStatic(Evidence):
    """The share of synthetic entities whose static `columns` are all those of one real entity, and chance's share."""

    kind, question, tab, by_entity = "history static copied", "copying", "similarity", True
    structural = True
    columns: tuple[Hashable, ...]
    share: float
    expected: float


@sentence.register
def _keyless(fault: KeylessRows, _: str) -> str:
    found = shares(fault.synthetic, fault.original, "rows")
    return f"Some rows belong to no history: {fault.key} is missing, or has far too many rows for one entity, {found}."


@sentence.register
def _keyless_values(fault: KeylessValues, _: str) -> str:
    return f"The rows that have no {fault.key} differ from the original's such rows in {listing(fault.columns)}."


@sentence.register
def _repeated(fault: RepeatedHistories, _: str) -> str:
    return (
        f"The synthetic table repeats its own histories: of {fault.histories:,}, {percent(fault.synthetic)} are "
        f"another one again under a new {fault.key}, against {percent(fault.original)} in the original."
    )


@sentence.register
def _lost(fault: LostHistories, _: str) -> str:
    cause = {
        "no key": f"every synthetic {fault.key} is missing or has far too many rows",
        "one row each": f"every synthetic row has a {fault.key} of its own",
        "one key": f"all synthetic rows have the same {fault.key}",
    }[fault.cause]
    return f"The histories are lost: {cause}, where the original has {fault.length:,.1f} rows for each."


@sentence.register
def _static_changes(fault: StaticChanges, _: str) -> str:
    first, *others = fault.columns
    also = f" So {'does' if len(others) == 1 else 'do'} {listing(others)}." if others else ""
    found = shares(fault.synthetic, fault.original, "histories")
    return f"{first} should stay the same within a history, but it changes {found}.{also}"


@sentence.register
def _transitions(fault: Transitions, _: str) -> str:
    text = f"{fault.column} moves differently from one row to the next: {example_text(fault.example, 'steps')}."
    return text + also_off(fault.others)


@sentence.register
def _of_histories(fault: OfHistories, _: str) -> str:
    text = sentence(fault.part.evidence, "histories")
    if fault.aspect in _OPENINGS and fault.direction:
        text = f"{(_FALLS if fault.falls else _OPENINGS[fault.aspect])[fault.direction > 0]}: {text}"
    if fault.falls:
        text += " A step below 0 is a fall."
    return text + also_off(fault.others)


@sentence.register
def _copied_static(fault: CopiedStatic, _: str) -> str:
    return (
        f"{percent(fault.share)} of synthetic entities have exactly one real entity's {listing(fault.columns)}, "
        f"whatever their keys, where chance explains {percent(fault.expected)}."
    )
