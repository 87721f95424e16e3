"""Findings about a categorical column's labels, including those too rare to be levels."""

import numpy as np

from synthwidget.findings.evidence import one_sided_labels, proportions
from synthwidget.findings.finding import SERIOUS_SHARE, Finding
from synthwidget.findings.wording import counted, listing, percent
from synthwidget.tables import Column


def label_faults(
    column: Column, real: np.ndarray, made: np.ndarray, rows: tuple[int, int], alarm: float
) -> tuple[list[Finding | None], np.ndarray]:
    """Labels that are respelled, never generated or invented, and which labels those findings account for."""
    respelled, misspelled = _respelled(column, real, made, rows, alarm)
    faults, explained = [respelled], [misspelled]
    real, made = real.copy(), made.copy()
    real[misspelled] = made[misspelled] = 0
    for kind, mine, theirs, own_rows in (("never generated", real, made, rows[0]), ("invented", made, real, rows[1])):
        labels = _one_sided(mine, theirs, own_rows / sum(rows), alarm)
        if len(labels):
            faults.append(_one_sided_finding(kind, column, labels, int(mine[labels].sum()), own_rows, sum(rows)))
            explained.append(labels)
    return faults, np.concatenate(explained)


def _one_sided(mine: np.ndarray, theirs: np.ndarray, share: float, alarm: float) -> np.ndarray:
    """The labels that only one table has, commonest first, if they are more than chance gives."""
    labels = np.flatnonzero((mine > 0) & (theirs == 0))
    labels = labels[np.argsort(-mine[labels], kind="stable")]
    if not len(labels) or not theirs.any():
        return labels[:0]
    plain = labels[mine[labels] * np.log(share) < np.log(alarm / np.count_nonzero(mine + theirs))]
    rest = mine + theirs
    rest[plain] = 0
    many = one_sided_labels(rest, int(mine[labels].sum() - mine[plain].sum()), share) < alarm
    return labels if many else plain


def _one_sided_finding(kind: str, column: Column, labels: np.ndarray, found: int, rows: int, all_rows: int) -> Finding:
    shown = [repr(str(label)) for label in column.vocabulary[labels[~column.rare[labels]][:3]]]
    if others := len(labels) - len(shown):
        shown.append(counted(others, "other label" if shown else "rare label"))
    share = f"{percent(found / rows)} of {'synthetic' if kind == 'invented' else 'original'} rows"
    if kind == "invented":
        message = f"{column.name} has {listing(shown)} in {share}, invented: the original never does."
    else:
        message = f"{column.name} has {listing(shown)} in {share}, never generated in the synthetic table."
    size = proportions(np.array(found), np.array(rows), np.array(0), np.array(all_rows - rows)).size
    return Finding(kind, (column.name,), message, float(size), found / rows >= SERIOUS_SHARE / 2)


def _respelled(
    column: Column, real: np.ndarray, made: np.ndarray, rows: tuple[int, int], alarm: float
) -> tuple[Finding | None, np.ndarray]:
    if column.spelled_as is None:
        return None, np.empty(0, dtype=np.intp)
    new = np.flatnonzero((made > 0) & (column.spelled_as != np.arange(len(made))))
    old = column.spelled_as[new]
    # Real data has stray spellings too. Where the original has some, a fault must be too common to be one.
    tidy_original = column.vocabulary[real > 0].str.strip().str.lower().is_unique
    faulty = tidy_original | (made[new] * np.log(rows[1] / sum(rows)) < np.log(alarm))
    new, old = new[faulty], old[faulty]
    if not len(new):
        return None, new
    found = int(made[new].sum())
    public = np.flatnonzero(~column.rare[old])
    example = "".join(f", such as {column.vocabulary[new[i]]!r} for {column.vocabulary[old[i]]!r}" for i in public[:1])
    message = (
        f"{column.name} has labels that differ from the original's only in case or padding{example}, "
        f"in {percent(found / rows[1])} of synthetic rows."
    )
    size = float(proportions(np.array(0), np.array(rows[0]), np.array(found), np.array(rows[1])).size)
    return Finding("spelling", (column.name,), message, 2 * size, found / rows[1] >= SERIOUS_SHARE), np.union1d(
        new, old
    )
