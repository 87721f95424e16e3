"""Several synthetic tables against one original, placed in order."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, Generic, Self

import numpy as np
import pandas as pd

from synthwidget.cache import Cache, cached
from synthwidget.errors import InputError, suggestion
from synthwidget.evaluation.comparison import C, Comparison, Filter, Progress, filter_all
from synthwidget.metrics.fidelity.jensen_shannon import Fidelity
from synthwidget.metrics.registry import METRICS
from synthwidget.stats.cells import excess_shares
from synthwidget.tables import design_of
from synthwidget.threads import in_threads

# Tables are grouped by the sum of these, so copying or disclosure outweighs any fidelity.
_FIDELITY_GROUPS = {"indistinguishable": 0, "close": 0, "poor": 1, "not assessed": 2}
_COPYING_GROUPS = {"none found": 0, "not assessed": 3, "found": 6}
# Gaps within this many standard errors of each other do not differ at the 5% level.
_TIE_Z = 2.0
# A table is placed with the poor ones once it surely has under half, or over twice, the segment that it should.
POOR_SHARE = 0.5

# The scores that have a column, by its name, each with its metric.
COLUMNS = {score.leaderboard: (metric, score) for metric in METRICS for score in metric.scores if score.leaderboard}


class Leaderboard(Generic[C]):
    """Comparisons by name, on one set of levels."""

    def __init__(self, comparisons: Mapping[str, C]) -> None:
        self._comparisons = dict(comparisons)
        self.cache = Cache()

    @property
    def names(self) -> list[str]:
        """The tables' names, in the order given."""
        return list(self._comparisons)

    def __iter__(self) -> Iterator[str]:
        return iter(self._comparisons)

    def __len__(self) -> int:
        return len(self._comparisons)

    def __getitem__(self, name: str) -> C:
        if str(name) not in self._comparisons:
            raise InputError(f"There is no table named {name!r}. {suggestion(name, self._comparisons)}")
        return self._comparisons[str(name)]

    @property
    def table(self) -> pd.DataFrame:
        """A line a table, best first.

        Faithful tables come first, then poor ones, then those that copy or give members away. Within
        each group the order is by `gap`: fidelity's shortfall from its expected value, plus that of the histories if
        there are such. Tables within noise of each other share a `rank`, and are marked `tied`.
        Under a filter, each table's `share` of rows in the segment counts too, against the `original_share`.
        """
        return self._table().copy()

    def filter(self, where: Filter) -> Self:
        """The same for the rows that meet a `where`, or that a function keeps."""
        comparisons = filter_all(list(self._comparisons.values()), where)
        return type(self)(dict(zip(self._comparisons, comparisons, strict=True)))

    def retargeted(self, targets: Sequence[Hashable]) -> Self:
        """The same as if `target=` had named just these columns."""
        changed = {name: each.retargeted(targets) for name, each in self._comparisons.items()}
        return self if changed == self._comparisons else type(self)(changed)

    def compute(self, *, progress: Progress | None = None) -> Self:
        """Compute every result of every table now. `progress` is told the name of each as it begins."""
        for name, each in self._comparisons.items():
            each.compute(progress=progress and (lambda step, name=name: progress(f"{name}: {step}")))  # type: ignore[misc]
        return self

    @cached
    def _table(self) -> pd.DataFrame:
        comparisons = list(self._comparisons.values())
        threaded = not comparisons[0].lazy
        lines = pd.DataFrame(in_threads(standing, comparisons, threaded), index=pd.Index(self.names, name="name"))
        lines = lines.sort_values(["group", "shortfall"], kind="stable")
        ranks, leader = [], lines.iloc[0]
        for place, (_, line) in enumerate(lines.iterrows(), 1):
            noise = _TIE_Z * np.hypot(line["error"], leader["error"])
            if place == 1 or line["group"] != leader["group"] or line["shortfall"] - leader["shortfall"] > noise:
                leader = line
                ranks.append(place)
            else:
                ranks.append(ranks[-1])
        lines.insert(0, "rank", ranks)
        lines.insert(1, "tied", lines["rank"].duplicated(keep=False))
        return lines.drop(columns=["group", "shortfall", "error"])


def leaks_elsewhere(comparison: Comparison) -> list[str]:
    """Which of copying and disclosure the whole table shows, though this segment of it does not."""
    own, whole = comparison.verdict, (comparison.unfiltered or comparison).verdict
    return [part for part in ("copying", "disclosure") if getattr(whole, part) == "found" != getattr(own, part)]


def share_gap(comparison: Comparison) -> float:
    """How far beyond chance a segment's two shares are apart, as a part of the larger: 1 if a table has none of it."""
    design, shares = design_of(comparison.original.whole, comparison.synthetic.whole), np.array(comparison.kept)
    return float(abs(excess_shares(shares[:1], shares[1:], design, differs=False)[0]) / (shares.max() or 1))


def _group(comparison: Comparison) -> int:
    own, whole = comparison.verdict, (comparison.unfiltered or comparison).verdict
    # What a segment has too few rows to show is taken from the whole table, so that no table gains by being unclear.
    fidelity = whole.fidelity if own.fidelity == "not assessed" else own.fidelity
    # Disclosure goes unassessed for want of a good holdout, which is no fault of any one table.
    leaks = "found" in (own.copying, own.disclosure, whole.disclosure)
    return (
        _COPYING_GROUPS["found" if leaks else whole.copying]
        + _FIDELITY_GROUPS["poor" if share_gap(comparison) >= POOR_SHARE else fidelity]
    )


def standing(comparison: Comparison) -> dict[str, Any]:
    """One table's figures, before it is placed among the others."""
    verdict, fidelity = comparison.verdict, comparison.result(Fidelity)
    metrics, parts = comparison.metrics, [each.result(Fidelity) for each in (comparison, comparison.histories) if each]
    shares = dict(zip(("original_share", "share"), comparison.kept, strict=True)) if comparison.filters else {}
    return {
        "verdict": verdict.fidelity,
        "copying": verdict.copying,
        "disclosure": verdict.disclosure,
        **dict.fromkeys(leaks_elsewhere(comparison), "found"),
        **shares,
        "fidelity": fidelity.mean,
        "expected": fidelity.expected,
        "gap": fidelity.gap,
        "group": _group(comparison),
        # Tables are placed by their rows' and their histories' gaps together, and one with no score has the widest.
        # Half the gap in shares is the total variation distance that it makes within the segment.
        "shortfall": np.nan_to_num([each.gap for each in parts], nan=1).sum() + share_gap(comparison) / 2,
        "error": float(np.linalg.norm(np.nan_to_num([each.error for each in parts]))),
        **{
            name: score.value(comparison.result(metric.result))
            for name, (metric, score) in COLUMNS.items()
            if metric in metrics
        },
    }
