"""One thing to fix."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn

# A fault is serious when it touches this share of the rows.
SERIOUS_SHARE = 0.1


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
    kind : str
        What sort of fault it is; docs/verdict.md lists them.
    columns : tuple
        The columns that are wrong, the worst column or pair first.
    where : dict
        The subgroup, for `Report.filter`; empty for the whole table.
    message : str
        The finding in a sentence or two, with numbers.
    size : float
        The evidence beyond chance, on the scale of a likelihood-ratio statistic.
    serious : bool
        Whether it is large enough to change an analysis.
    """

    kind: str
    columns: tuple[Hashable, ...]
    message: str
    size: float
    serious: bool = False
    where: Mapping[Hashable, Any] = field(default_factory=FrozenDict)

    def __repr__(self) -> str:
        return f"Finding({self.kind}: {self.message})"

    def __str__(self) -> str:
        return self.message


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """Serious findings before the others, and each lot by its evidence."""
    return sorted(findings, key=lambda finding: (not finding.serious, -finding.size))
