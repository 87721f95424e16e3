"""Pairs of tables of many shapes and sizes, each an original and a table to judge against it."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris

from benchmarks.real_tables import read

Pair = tuple[pd.DataFrame, pd.DataFrame]


def jittered(table: pd.DataFrame, rows: int, seed: int) -> pd.DataFrame:
    """Adult resampled, with noise on three of its numbers so that rows do not repeat."""
    random = np.random.default_rng(seed)
    drawn = table.sample(rows, replace=True, random_state=random, ignore_index=True)
    for column, reach in (("age", 2), ("fnlwgt", 20_000), ("hours-per-week", 1)):
        drawn[column] = (drawn[column] + random.integers(-reach, reach + 1, rows)).clip(lower=1)
    return drawn


def tall(rows: int) -> Pair:
    return jittered(read("adult/original"), rows, 1), jittered(read("adult/synthetic_mostlyai"), rows, 2)


def wide(rows: int, columns: int) -> Pair:
    """Independent samples of Adult side by side."""

    def widened(table: pd.DataFrame, seed: int) -> pd.DataFrame:
        random = np.random.default_rng(seed)
        blocks = [table.sample(rows, random_state=random, ignore_index=True) for _ in range(-(-columns // 15))]
        return pd.concat([block.add_suffix(f"_{i}") for i, block in enumerate(blocks)], axis=1).iloc[:, :columns]

    return widened(read("adult/original"), 1), widened(read("adult/synthetic_mostlyai"), 2)


def iris() -> Pair:
    data = load_iris(as_frame=True)
    table = data.data.assign(species=data.target_names[data.target])
    noise = np.random.default_rng(0).normal(0, 0.2, data.data.shape)
    return table, table.assign(**(data.data + noise).round(1))


def _simulated(rows: int, columns: int, dress: Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame]) -> Pair:
    random = np.random.default_rng(0)
    factors = random.normal(size=(2 * rows, 5)) @ random.normal(size=(5, columns))
    table = dress(pd.DataFrame(factors + random.normal(size=factors.shape)).add_prefix("c"), random)
    return table[:rows], table[rows:]


def _labels(table: pd.DataFrame, _: np.random.Generator) -> pd.DataFrame:
    return table.apply(lambda column: "label " + (column * 400).round().astype(int).astype(str))


def _holes(table: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    return table.mask(random.random(table.shape) < 0.4)


def _dates(table: pd.DataFrame, _: np.random.Generator) -> pd.DataFrame:
    dates = table.apply(lambda column: pd.Timestamp("2020") + pd.to_timedelta((column * 1e7).round(), unit="s"))
    return dates.astype(dict.fromkeys(table.columns[::2], str))


SHAPES: dict[str, Callable[[], Pair]] = {
    "iris": iris,
    "adult": lambda: (read("adult/original"), read("adult/synthetic_mostlyai")),
    "1M x 15": lambda: tall(1_000_000),
    "10k x 100": lambda: wide(10_000, 100),
    "numbers 200k x 30": lambda: _simulated(200_000, 30, lambda table, _: table),
    "categories 100k x 20": lambda: _simulated(100_000, 20, _labels),
    "missing 50k x 40": lambda: _simulated(50_000, 40, _holes),
    "dates 100k x 10": lambda: _simulated(100_000, 10, _dates),
    "2k x 1000": lambda: wide(2000, 1000),
}
