"""The real tables that the benchmarks read, from the folder that SYNTHWIDGET_DATA names."""

import os
from functools import cache
from pathlib import Path

import pandas as pd

ADULT_GENERATORS = (
    "mostlyai",
    "mostlyai_dp",
    "synthpop",
    "bayesnet",
    "arf",
    "gretel",
    "ctgan",
    "tvae",
    "gaussian_copula",
)


@cache
def read(name: str) -> pd.DataFrame:
    """One table, such as "adult/original". docs/development.md describes the folder."""
    folder = os.environ.get("SYNTHWIDGET_DATA")
    if not folder:
        raise SystemExit("Set SYNTHWIDGET_DATA to the folder of real tables.")
    return pd.read_csv(Path(folder) / f"{name}.csv.gz")


def all_real(name: str) -> pd.DataFrame:
    """A data set's original and holdout rows together."""
    return pd.concat([read(f"{name}/original"), read(f"{name}/holdout")], ignore_index=True)
