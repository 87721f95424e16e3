"""One thing to fix, as data."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import singledispatch
from typing import Any, Literal, NoReturn, TypeVar

from synthwidget.findings.thresholds import Effect
from synthwidget.stats.budget import Outcome

# The parts of the verdict.
Question = Literal["fidelity", "copying", "disclosure"]


class Evidence:
    """The numbers behind one kind of finding. Each kind is a frozen dataclass, with a `sentence` and a `remedy`."""

    # The name that users see.
    kind: str
    # The part of the verdict that it counts against, and the tab that shows it, by row or by entity.
    question: Question = "fidelity"
    tab: str = "distributions"
    by_entity: bool = False
    # Whether a model of the rows can see it, and whether it is told only when no such finding accounts for it.
    visible: bool = True
    fallback: bool = False
    # Whether only a finding on one of its first two columns can account for it.
    local: bool = False
    # Whether it is a fault in how rows are put together, which may be the cause of any fault in the rows themselves.
    structural: bool = False
    # Whether it says that a conclusion about its columns changes, and whether that is one that the user asked about.
    conclusive: bool = False
    chosen: bool = False


_Kind = TypeVar("_Kind", bound=Evidence)


@singledispatch
def sentence(evidence: Evidence, rows: str) -> str:
    """The evidence in words. `rows` is what the tables hold: "rows" or "histories"."""
    raise NotImplementedError(f"No sentence is registered for {type(evidence).__name__}.")


@singledispatch
def remedy(evidence: Evidence) -> str:
    """What to do about it, in a sentence."""
    raise NotImplementedError(f"No remedy is registered for {type(evidence).__name__}.")


def fixed_by(text: str) -> Callable[[type[_Kind]], type[_Kind]]:
    """Decorates a kind of evidence whose remedy is always the same."""

    def register(kind: type[_Kind]) -> type[_Kind]:
        remedy.register(kind, lambda _: text)
        return kind

    return register


class FrozenDict(dict):
    """A dict that a cached result can hand out."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("This dict belongs to a cached result. Change a copy: dict(it).")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple:
        return FrozenDict, (dict(self),)


@dataclass(frozen=True, repr=False)
class Finding:
    """A difference beyond chance. Every part of it is safe to share.

    Attributes
    ----------
    evidence : Evidence
        The counts and shares that `message` puts in words.
    columns : tuple
        The columns that are wrong, the worst column or pair first.
    outcome : Outcome or None
        The test that found it, or its first part if it is several told as one; see `test`, `p_value` and `alpha`.
        None for a plain fact, such as a missing column.
    effect : Effect
        How large its gravest part is: a `.measure`, its `.value`, and the `.limit` from which it is `serious`.
    weight : float
        The weight of evidence, on the scale of a likelihood-ratio statistic. Findings are listed by it.
    where : dict
        The subgroup, for `Report.filter`; empty for the whole table.
    """

    evidence: Evidence
    columns: tuple[Hashable, ...]
    outcome: Outcome | None
    effect: Effect
    weight: float
    where: Mapping[Hashable, Any] = field(default_factory=FrozenDict)
    noun: str = "rows"

    @property
    def kind(self) -> str:
        """What sort of fault it is; docs/methods.md lists them."""
        return self.evidence.kind

    @property
    def message(self) -> str:
        """The finding in a sentence or two, with numbers."""
        return sentence(self.evidence, self.noun)

    @property
    def fix(self) -> str:
        """What to do about it."""
        return remedy(self.evidence)

    @property
    def serious(self) -> bool:
        """Whether it is large enough to change an analysis."""
        return self.effect.serious

    @property
    def test(self) -> str | None:
        """The standard name of the test that found it."""
        return self.outcome.method or self.outcome.test.name if self.outcome else None

    @property
    def p_value(self) -> float:
        """That test's p-value, before correction."""
        return self.outcome.p_value if self.outcome else math.nan

    @property
    def alpha(self) -> float:
        """The Bonferroni-corrected level that the p-value had to be below."""
        return self.outcome.alpha if self.outcome else math.nan

    def __repr__(self) -> str:
        return f"Finding({self.kind}: {self.message})"

    def __str__(self) -> str:
        return self.message


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """Copying and disclosure, serious structural findings, other serious ones, and the rest; each by its weight."""

    def place(finding: Finding) -> tuple[bool, bool, bool, float]:
        cause = finding.serious and finding.evidence.structural
        return finding.evidence.question == "fidelity", not finding.serious, not cause, -finding.weight

    return sorted(findings, key=place)
