"""Build each scored column from what the tables hold."""

import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from itertools import combinations, count, pairwise

import numpy as np
import pandas as pd

from synthwidget.personal import OF_THINGS, holds_personal_texts, is_filler, is_personal, topic_of
from synthwidget.tables.bins import cut_by_clocks, cut_into_bins, density_grid, rare_extremes, widened
from synthwidget.tables.cells import folded
from synthwidget.tables.parser import Parser
from synthwidget.tables.profile import Frequencies, Profile, pooled_texts
from synthwidget.tables.rounding import resolution, round_to_step
from synthwidget.tables.schema import FEWEST_ROWS, MIN_CELL_COUNT, REAL, Column, Kind, Level

# More labels would show more of the tail, but crowd a bar chart and leave the cells of a pair with few rows.
_TOP_LABELS = 20
# "Other" is not worth a level unless it stands for several labels.
_ALL_SHOWN = 24
# So many labels give a share to within a standard error of 4 points.
_FOREIGN_TRIED = 200
# A shorter word or code is part of many labels by coincidence; and a label is read no further than so many words.
_SHORTEST_PART, _MOST_WORDS = 4, 20
_MARKS = re.compile(r"[\W_]+")
# A column's scale leaves out a thousandth of each tail, and, as a short column has no such share, whatever lies
# more than ten times the range of its middle 96% from the median. A wrong code such as 999999 then does not set it.
_TAIL, _BULK_TAIL, _OUTLIER_RANGES = 0.001, 0.02, 10


def ordered_column(
    name: Hashable,
    kind: Kind,
    tallies: Mapping[str, Frequencies],
    real: list[Frequencies],
    has_missing: bool,
    unit: str | None,
    zone: str | None = None,
) -> Column:
    """A numeric or datetime column. The holdout has no say in the levels, so giving one changes no score."""
    is_date = kind == "datetime"
    original = tallies["original"]
    pooled = _pooled(original, [tally for table, tally in tallies.items() if table not in REAL])
    step = resolution(pooled.values, is_date)
    # A generator that only fails to round as the original does is told so once, not by every count.
    rounding = resolution(original.values, is_date) if original.total >= FEWEST_ROWS and not is_date else 0.0
    rounding = rounding if rounding > step else 0.0
    if rounding:
        pooled = Frequencies.pooled([Frequencies(round_to_step(pooled.values, rounding) + 0.0, pooled.counts)])
    if zone and zone != "UTC":
        cuts, levels, zone = cut_by_clocks(pooled, real, zone)
    else:
        cuts, levels = cut_into_bins(pooled, real, rounding or step, is_date)
    if rounding:
        cuts, levels = widened(cuts, levels, rounding, step)
    if unit:
        levels = [
            replace(each, label=f"{each.label} {unit}", public=each.public and f"{each.public} {unit}")
            for each in levels
        ]
    column = Column(
        name,
        kind,
        _finished(levels, has_missing),
        cuts=cuts,
        unit=unit,
        zone=zone,
        step=step,
        rounding=rounding,
        rare_extremes=rare_extremes(real),
    )
    if not original.total:
        return column
    bottom, centre, top = original.quantiles([_TAIL, 0.5, 1 - _TAIL])
    low, high = original.values[[0, -1]]
    return replace(
        column,
        low=float(low),
        high=float(high),
        centre=float(centre),
        scale=_winsorised_sd(original, bottom, centre, top) or float(high - low) or 1.0,
        grid=density_grid(pooled, original, rounding or step),
    )


def _pooled(original: Frequencies, synthetic: list[Frequencies]) -> Frequencies:
    """All compared rows. Among several tables, an unusually large one may not decide the levels for the rest."""
    totals = sorted(tally.total for tally in synthetic) or [0]
    most = max(original.total, totals[(len(totals) - 1) // 2], 1)
    capped = [
        Frequencies(each.values, each.counts * (most / each.total)) if each.total > most else each for each in synthetic
    ]
    return Frequencies.pooled([original, *capped])


def _winsorised_sd(tally: Frequencies, bottom: float, centre: float, top: float) -> float:
    """The standard deviation once the far tails are clipped. Dividing by `size` keeps the squares finite."""
    inner_low, inner_high = tally.quantiles([_BULK_TAIL, 1 - _BULK_TAIL])
    reach = _OUTLIER_RANGES * (inner_high - inner_low) or np.inf
    values = tally.values.clip(max(bottom, centre - reach), min(top, centre + reach)) - centre
    size = float(np.abs(values[[0, -1]]).max()) or 1.0
    mean = np.average(values / size, weights=tally.counts)
    return size * float(np.sqrt(np.average((values / size - mean) ** 2, weights=tally.counts)))


def categorical_column(
    name: Hashable, profiles: Mapping[str, Profile], parsers: Mapping[str, Parser], real: Mapping[str, Profile]
) -> Column:
    """A categorical column: the commonest labels of the compared tables, then "other"."""
    counts = {table: parsers[table].label_counts(profile) for table, profile in profiles.items()}
    pooled = pooled_texts([each * 0 if table == "holdout" else each for table, each in counts.items()]).sort_index()
    pooled = pooled.iloc[np.argsort(-pooled.to_numpy(), kind="stable")]
    vocabulary = pooled.index
    rare = _rare_labels(vocabulary, [parsers[table].label_counts(profile) for table, profile in real.items()])
    canonical_labels = _canonical_labels(vocabulary, counts["original"])
    if counts["original"].sum() < profiles["original"].present:
        # Too many labels to list them all: one that is not on the list may still be a rare real one.
        rare |= ~vocabulary.isin(counts["original"].index)
    rare[_personal_labels(name, vocabulary, rare, counts["original"])] = True
    rare[_revealing_labels(vocabulary, rare, counts["original"])] = True
    if canonical_labels is not None:
        rare |= rare[canonical_labels]  # a rare label in other case or padding gives as much away
    compared = int((pooled > 0).sum())
    shown = compared if compared <= _ALL_SHOWN else _TOP_LABELS
    typed = _typed_labels(vocabulary, profiles["original"], parsers["original"])
    labels = vocabulary[:shown].tolist()
    wheres = labels if typed is None else typed
    levels = [Level(label, "" if rare[i] else label, wheres[i], "value") for i, label in enumerate(labels)]
    if shown < len(vocabulary):
        other = _unused("(other)", vocabulary)
        levels.append(Level(other, other, other, "other"))
    has_missing = any(profile.present < profile.rows for profile in profiles.values())
    return Column(name, "categorical", _finished(levels, has_missing), vocabulary, rare, canonical_labels, typed)


def with_masked_labels(column: Column, places: Iterable[int]) -> Column:
    """A categorical column in which these labels of the vocabulary are not shared either."""
    rare = column.rare.copy()
    rare[list(places)] = True
    levels = [i for i, level in enumerate(column.levels) if level.role == "value" and rare[i]]
    return replace(_with_masked_levels(column, levels), rare=rare)


def with_masked_values(column: Column, places: list[int]) -> Column:
    """An ordered column without these levels' values, nor the bounds beside them that would give them away."""
    beside = [i for i, level in enumerate(column.levels) if level.role == "range" and {i - 1, i + 1} & set(places)]
    values = tuple(column.levels[i].where for i in places if isinstance(column.levels[i].where, int | float))
    return replace(_with_masked_levels(column, places + beside), rare_extremes=column.rare_extremes + values)


def _with_masked_levels(column: Column, places: list[int]) -> Column:
    levels = [replace(each, public="") if each.masked or i in places else each for i, each in enumerate(column.levels)]
    return replace(column, levels=_finished(levels, has_missing=False))


def _personal_labels(name: Hashable, vocabulary: pd.Index, rare: np.ndarray, original: pd.Series) -> list[int]:
    """The places of the labels that point to a person, among those that are not masked already."""
    places, labels = np.flatnonzero(~rare).tolist(), vocabulary.tolist()
    own = set(original.index.tolist())
    things = own if topic_of(name) in OF_THINGS else set()
    # Labels that the original lacks may be another column's, so they are judged as a column too.
    foreign = [place for place in places if labels[place] not in own and not is_filler(labels[place])]
    if holds_personal_texts(None, [labels[place].strip() for place in foreign[:_FOREIGN_TRIED]]):
        places = [place for place in places if labels[place] in own]
    else:
        foreign = []
    return foreign + [place for place in places if is_personal(labels[place], labels[place] in things)]


def _revealing_labels(vocabulary: pd.Index, rare: np.ndarray, original: pd.Series) -> list[int]:
    """The places of the labels that the original lacks, and that hold a masked one or something personal."""
    foreign = np.flatnonzero(~rare & ~vocabulary.isin(original.index)).tolist()
    if not foreign:
        return []
    shown, hidden = (
        {_MARKS.sub("", label.lower()) for label in vocabulary[mask]}
        for mask in (vocabulary.isin(original.index) & ~rare, rare)
    )

    def reveals(label: str) -> bool:
        words, marked = label.split(), [word for word in _MARKS.split(label.lower()) if word][:_MOST_WORDS]
        runs = {"".join(marked[start:stop]) for start, stop in combinations(range(len(marked) + 1), 2)}
        if "".join(marked) in shown:
            return False
        parts = [*words, *map(" ".join, pairwise(words))] if len(words) > 1 else []
        return any(len(run) >= _SHORTEST_PART for run in runs & hidden) or any(map(is_personal, parts))

    # Only the commonest are ever likely to be shown, so the others are masked unread.
    return [place for place in foreign[:_FOREIGN_TRIED] if reveals(vocabulary[place])] + foreign[_FOREIGN_TRIED:]


def _rare_labels(vocabulary: pd.Index, real: list[pd.Series]) -> np.ndarray:
    frequency = np.zeros(len(vocabulary), dtype=np.int64)
    for counts in reversed(real):
        frequency[vocabulary.get_indexer(counts.index)] = counts.to_numpy()
    return (frequency > 0) & (frequency < MIN_CELL_COUNT)


def _canonical_labels(vocabulary: pd.Index, original: pd.Series) -> np.ndarray | None:
    """For each label, the position of the original's label that differs from it only in case or padding."""
    if len(original) == len(vocabulary):
        return None
    known = vocabulary.isin(original.index)
    groups = pd.factorize(folded(vocabulary))[0]
    # Written backwards, so that the commonest of the original's variants is the one that stays.
    first = np.full(len(vocabulary), -1)
    first[groups[known][::-1]] = np.flatnonzero(known)[::-1]
    respelled = ~known & (first[groups] >= 0)
    return np.where(respelled, first[groups], np.arange(len(vocabulary))) if respelled.any() else None


def _typed_labels(vocabulary: pd.Index, original: Profile, parser: Parser) -> np.ndarray | None:
    if parser.boolean:
        return np.array([{"True": True, "False": False}.get(label, label) for label in vocabulary], dtype=object)
    if original.form != "number":
        return None
    numbers = pd.to_numeric(vocabulary.to_numpy(dtype=object), errors="coerce").astype(float).tolist()
    typed = [
        label if np.isnan(number) else int(number) if number.is_integer() else number
        for label, number in zip(vocabulary, numbers, strict=True)
    ]
    return np.array(typed, dtype=object)


def _finished(levels: list[Level], has_missing: bool) -> tuple[Level, ...]:
    """Number the masked levels, which come with an empty public label, and add the missing level."""
    taken = pd.Index([level.label for level in levels], dtype=object)
    numbers = count(1)
    levels = [
        each if each.public else replace(each, public=_unused(f"(rare {next(numbers)})", taken)) for each in levels
    ]
    if has_missing:
        label = _unused("(missing)", taken)
        levels.append(Level(label, label, None, "missing"))
    return tuple(levels)


def _unused(label: str, taken: pd.Index) -> str:
    while label in taken:
        label = f"({label})"
    return label
