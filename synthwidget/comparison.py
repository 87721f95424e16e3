"""From the user's tables to a Report."""

from collections.abc import Mapping
from typing import Any

from synthwidget.findings.verdict import column_mismatches
from synthwidget.report import Report, target_positions
from synthwidget.tables import prepare
from synthwidget.tables.preparation import Prepared


def report_on(prepared: Prepared, table: str, target: Any, seed: int) -> Report:
    """The Report of one of the prepared synthetic tables."""
    tables = prepared.tables
    mismatches = tuple(column_mismatches(prepared.lacking[table], prepared.extra[table], prepared.blank[table]))
    targets = target_positions(target, prepared.schema)
    return Report(tables["original"], tables[table], tables.get("holdout"), targets, int(seed), mismatches)


def compare(
    original: Any,
    synthetic: Any,
    *,
    holdout: Any = None,
    kinds: Mapping[Any, str] | None = None,
    target: Any = None,
    seed: int = 0,
) -> Report:
    """Judge a synthetic table against the original.

    Parameters
    ----------
    original, synthetic : table
        A pandas, Polars, Arrow or Dask frame, or the path of a CSV, TSV, Parquet or xlsx file.
    holdout : table, optional
        Real rows that the generator never saw. They sharpen the copy test and test the utility models.
    kinds : dict, optional
        Corrects a guess: column -> "numeric", "categorical", "datetime" or "identifier".
    target : column or list of columns, optional
        Columns to include in the utility table.
    seed : int
        The same input and seed give the same numbers.

    Raises
    ------
    InputError
        If a table or option cannot be used. The message names the cause and the mend.
    """
    tables = {"original": original, "synthetic": synthetic} | ({} if holdout is None else {"holdout": holdout})
    return report_on(prepare(tables, kinds, seed), "synthetic", target, seed)
