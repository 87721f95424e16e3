"""How cost grows with rows in memory, and a table beyond memory on a Dask cluster.

python -m benchmarks.scale [growth] [cluster] [--rows 20000000]
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import synthwidget as sw
from benchmarks.contestants import peak_megabytes
from benchmarks.peers import timed
from benchmarks.real_tables import read
from benchmarks.shapes import jittered, tall

_FILE_ROWS = 500_000
_COPIED_SHARE = 0.01


def growth(folder: Path) -> None:
    for rows in (10_000, 100_000, 1_000_000, 10_000_000):
        for name, table in zip(("original", "synthetic"), tall(rows), strict=True):
            table.to_parquet(folder / f"{name}.parquet")
        del table
        figures = timed(Path(sys.executable), "synthwidget_report", folder, 1, 900)
        print("{:>10,} rows: {:6.1f} s {:6.0f} MB".format(rows, *figures), flush=True)


def _partition(seed: int) -> pd.DataFrame:
    """Jittered Adult with a continuous weight, so that honest rows are near each other but never equal."""
    table = jittered(read("adult/original"), _FILE_ROWS, seed)
    return table.assign(fnlwgt=table["fnlwgt"] + np.random.default_rng([seed, 1]).random(_FILE_ROWS))


def cluster(folder: Path, rows: int) -> None:
    import dask.dataframe as dd
    from distributed import Client, LocalCluster

    for name in ("original", "synthetic"):
        (folder / name).mkdir()
    copies = int(_COPIED_SHARE * _FILE_ROWS)
    for i in range(rows // _FILE_ROWS):
        original = _partition(2 * i)
        original.to_parquet(folder / "original" / f"{i:03}.parquet")
        synthetic = pd.concat([original[:copies], _partition(2 * i + 1)[copies:]], ignore_index=True)
        synthetic.to_parquet(folder / "synthetic" / f"{i:03}.parquet")
    settings = {"n_workers": 2, "threads_per_worker": 1, "memory_limit": "1.5GB", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(host="127.0.0.1", **settings) as workers, Client(workers) as client:
        start = time.perf_counter()
        report = sw.compare(dd.read_parquet(folder / "original"), dd.read_parquet(folder / "synthetic"))
        report.compute(progress=lambda step: print(f"{time.perf_counter() - start:6.1f} s  {step}", flush=True))
        report.to_html(folder / "report.html")
        print(f"{time.perf_counter() - start:6.1f} s  written\n{report}\n{report.similarity}")
        print(
            "not computed:",
            [name for name, part in report.to_dict().items() if isinstance(part, dict) and part.get("reason")],
        )
        peaks = ", ".join(f"{peak:.0f}" for peak in client.run(peak_megabytes).values())
        print(
            f"planted {copies * (rows // _FILE_ROWS):,} copies; peak MB: workers {peaks}, client {peak_megabytes():.0f}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["growth", "cluster"])
    parser.add_argument("--rows", type=int, default=20_000_000)
    options = parser.parse_args()
    for part in options.parts:
        with tempfile.TemporaryDirectory() as scratch:
            growth(Path(scratch)) if part == "growth" else cluster(Path(scratch), options.rows)
