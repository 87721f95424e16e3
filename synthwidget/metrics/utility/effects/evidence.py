"""What each kind of finding about effects holds, and its sentence."""

import math
from dataclasses import dataclass
from typing import Literal

from synthwidget.findings import Evidence, remedy, sentence
from synthwidget.findings.fixes import CHANGES
from synthwidget.findings.phrases import listing

_ADVICE = {
    "lost": "An analysis would miss it: have the generator draw the outcome given this column.",
    "reversed": CHANGES["flipped"],
    "invented": CHANGES["invented"],
    "resized": "An analysis would report the wrong size: have the generator fit this outcome more closely.",
}


@dataclass(frozen=True)
class ChangedEffect(Evidence):
    """One term's estimates in a model of an `outcome`, which are the logarithms of a `ratio` if it has one."""

    change: Literal["lost", "reversed", "invented", "resized"]
    outcome: str
    term: str
    ratio: str | None
    original: float
    synthetic: float
    others: tuple[str, ...]
    fallback: bool = False
    tab = "utility"

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", f"effect {self.change}")
        object.__setattr__(self, "conclusive", self.change != "resized")
        object.__setattr__(self, "chosen", not self.fallback)


@dataclass(frozen=True)
class EffectSizes(Evidence):
    """All the effects on an `outcome` together are too small or too large."""

    outcome: str
    retained: float
    expected: float
    fallback: bool = False
    tab = "utility"

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", "effects shrunk" if self.retained < self.expected else "effects inflated")


def effect_text(estimate: float, ratio: str | None) -> str:
    """An estimate to three digits, as a ratio if it is the logarithm of one."""
    return f"{math.exp(min(estimate, 700)):.3g}" if ratio else f"{estimate:+.3g}"


@sentence.register
def _changed_effect(fault: ChangedEffect, rows: str) -> str:
    after, before = (effect_text(each, fault.ratio) for each in (fault.synthetic, fault.original))
    verb = "has another size" if fault.change == "resized" else f"is {fault.change}"
    others = f" {listing(fault.others)} changed too." if fault.others else ""
    return (
        f"In the model of {fault.outcome}, the effect of {fault.term} {verb}: the {fault.ratio or 'coefficient'} is "
        f"{after} in the synthetic table and {before} in the original.{others}"
    )


@remedy.register
def _keep_effect(fault: ChangedEffect) -> str:
    return _ADVICE[fault.change]


@sentence.register
def _effect_sizes(fault: EffectSizes, rows: str) -> str:
    return (
        f"In the model of {fault.outcome}, effects have {max(fault.retained, 0):.0%} of their size in the original, "
        f"where an honest sample would keep {fault.expected:.0%}."
    )


@remedy.register
def _keep_sizes(fault: EffectSizes) -> str:
    if fault.retained < fault.expected:
        return "An analysis would understate them: have the generator smooth or regularise less."
    return "An analysis would overstate them: have the generator add more noise to this outcome."
