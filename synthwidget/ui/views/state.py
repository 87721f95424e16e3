"""What is on screen. A notebook keeps it in the widget's traits, and an exported file in the browser's history."""

from typing import Literal, TypedDict

from synthwidget.ui.views.conditions import WhereJson
from synthwidget.ui.views.registry import tabs_of
from synthwidget.ui.views.subject import By, Subject, first_comparison

MeasureName = Literal["fidelity", "accuracy", "correlation"]


class OpenEvidence(TypedDict):
    """A finding's `id`, and the view that lists it. Traits are saved, so its figures stay out."""

    id: str
    where: WhereJson
    by: By


class State(TypedDict):
    """`SynthWidget` says what each part holds."""

    tab: str
    pair: tuple[str, str] | None
    where: WhereJson
    generator: str | None
    by: By
    history: str | None
    targets: list[str]
    measure: MeasureName
    cluster: int | None
    evidence: OpenEvidence | None


def first_state(subject: Subject) -> State:
    comparison = first_comparison(subject)
    return {
        "tab": next(iter(tabs_of(subject))),
        "pair": None,
        "where": {},
        "generator": None,
        "by": "row",
        "history": None,
        "targets": [str(name) for name in comparison.target_names],
        "measure": "fidelity",
        "cluster": None,
        "evidence": None,
    }
