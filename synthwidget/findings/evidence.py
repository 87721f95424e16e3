"""What each kind of finding from the count tables holds. Labels in it are public ones, and shares run from 0 to 1."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal

from synthwidget.findings.finding import Evidence, Finding
from synthwidget.tables.facets import Part

Change = Literal["flipped", "lost", "invented", "combination", "changed"]
Names = tuple[Hashable, ...]


@dataclass(frozen=True)
class Clause:
    """Some values of a column: one `label`, or the range from `low` to `high`, where None leaves an end open."""

    column: Hashable
    label: str | None = None
    low: float | str | None = None
    high: float | str | None = None
    unit: str | None = None


@dataclass(frozen=True)
class Contrast:
    """Each table's share of the rows that meet a clause. There is none if what differs is too rare to name."""

    column: Hashable
    clause: Clause | None = None
    original: float = 0.0
    synthetic: float = 0.0

    @property
    def gap(self) -> float:
        return float(abs(self.synthetic - self.original))


@dataclass(frozen=True)
class MissingColumns(Evidence):
    kind = "missing column"
    columns: Names


@dataclass(frozen=True)
class ExtraColumns(Evidence):
    kind, visible = "extra column", False
    columns: Names


@dataclass(frozen=True)
class BlankIdentifiers(Evidence):
    kind, visible = "missing identifiers", False
    columns: Names


@dataclass(frozen=True)
class MissingRate(Evidence):
    kind = "missing rate"
    contrast: Contrast


@dataclass(frozen=True)
class Distribution(Evidence):
    kind = "distribution"
    contrast: Contrast
    constant: bool


@dataclass(frozen=True)
class Tail(Evidence):
    """The `upper` tail, or the lower, has too many rows or too few. With it go the tables' means."""

    kind = "tail"
    contrast: Contrast
    upper: bool
    original: float
    synthetic: float


@dataclass(frozen=True)
class Tally:
    """Each table's counts of a facet's values among so many sampled `rows`, and the places of the `named` values."""

    labels: tuple[str, ...]
    original: tuple[int, ...]
    synthetic: tuple[int, ...]
    rows: tuple[int, int]
    named: tuple[int, ...]


@dataclass(frozen=True)
class FacetDistribution(Evidence):
    """Labels have no `tally`, since some are rare."""

    kind = "distribution"
    part: Part
    contrast: Contrast
    tally: Tally | None = None


class GapDistribution(FacetDistribution):
    """Either of a gap's columns moves it, if that is wrong by itself."""

    kind, tab, fallback, local = "gap", "heatmap", True, True


@dataclass(frozen=True)
class UnknownValues(Evidence):
    """A `share` of the synthetic rows have numbers that the original lacks, though it repeats its own like codes."""

    kind = "invented"
    column: Hashable
    share: float


@dataclass(frozen=True)
class OutOfRange(Evidence):
    """`far` of the rows lie outside by `widths` times the original's range; 0 unless that is itself beyond chance.

    `negative` is the share of rows that are below 0, if no real value is.
    """

    kind = "out of range"
    column: Hashable
    dates: bool
    share: float
    below: int
    above: int
    far: int
    widths: int
    negative: float


@dataclass(frozen=True)
class Unrounded(Evidence):
    kind, visible = "not rounded", False
    column: Hashable
    share: float
    step: float


@dataclass(frozen=True)
class AbsentLabels(Evidence):
    """So many `labels`, in a share of one table's rows, that the other table lacks."""

    kind: Literal["never generated", "invented"]
    column: Hashable
    share: float
    labels: int
    examples: tuple[str, ...]


@dataclass(frozen=True)
class Respelled(Evidence):
    """`example` is a synthetic label and the original's."""

    kind = "spelling"
    column: Hashable
    share: float
    example: tuple[str, str] | None


@dataclass(frozen=True)
class Correlations:
    method: Literal["correlation", "rank correlation"]
    original: float
    synthetic: float


@dataclass(frozen=True)
class Conditional:
    given: Clause
    contrast: Contrast


@dataclass(frozen=True)
class Relations(Evidence):
    """So many `pairs` among some `columns`, the worst pair first. `hub` is the column in them all, if any.

    It is `conclusive` if a clear association is gone, reversed or new.
    """

    kind: str
    change: Change
    columns: Names
    pairs: int
    hub: Hashable | None
    example: Correlations | Conditional | None
    conclusive: bool = False
    tab = "heatmap"


@dataclass(frozen=True)
class FacetRelations(Evidence):
    """A `part` of a `subject`, in a `share` of the rows, relates differently to some `partners`, the worst first.

    `agreement` is how often two rows with the same part agree in that one, in the original and the synthetic table.
    """

    kind: str
    change: Change
    part: Part
    subject: Hashable
    partners: Names
    share: float
    example: Conditional | None
    agreement: tuple[float, float]
    tab, fallback, local = "heatmap", True, True


@dataclass(frozen=True)
class Subgroup(Evidence):
    """In the `rows` that meet some `conditions`, one column's shares differ, and so do some `others`'.

    `undoes` has a pair of those columns, and its change, if that makes a clear association gone, reversed or new.
    """

    kind = "subgroup"
    conditions: tuple[Clause, ...]
    rows: int
    contrast: Contrast
    others: Names
    undoes: tuple[Hashable, Hashable, Change] | None = None


@dataclass(frozen=True)
class SubgroupRelation(Evidence):
    """In a subgroup, one column has too many large residuals: `contrast` has their shares.

    They show most against the `partner`, as in the `example`.
    """

    kind, tab = "relation in subgroup", "heatmap"
    conditions: tuple[Clause, ...]
    rows: int
    contrast: Contrast
    partner: Hashable
    example: Conditional | None


@dataclass(frozen=True)
class Merged(Evidence):
    """Findings told as one, which takes after the first. Each of the `parts` keeps its own test and effect."""

    parts: tuple[Finding, ...]

    def __post_init__(self) -> None:
        for name in ("kind", "tab", "visible"):
            object.__setattr__(self, name, getattr(self.parts[0].evidence, name))


class SameColumn(Merged):
    """All that is wrong with one column."""

    # As many of its parts as read easily in one finding.
    LISTED = 3


class Recoded(Merged):
    """A column, and one that codes the same thing."""


class AllUnrounded(Merged):
    """Every column that is not rounded."""


class MoreColumns(Merged):
    """The columns that are too many to list one by one."""
